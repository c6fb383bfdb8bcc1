"""How large a sequence may be. Each limit lies far above real use, and docs/format.md states them."""

FILE_BYTES = 48 * 2**20
VALUES = 6_000_000
"""In one file, counted as its lines, commas, colons and opening brackets, which takes no parsing."""
ALIASED = 1_000_000
"""Values that the aliases of one file stand for."""
NESTING = 64
STEP_DEPTH = 64
"""Routines, loops and `during` lists inside one another."""
STAGE_FILES = 256
BODIES = 10_000
NUMBER = 1e9
FAULTS = 200
"""Reading stops after this many."""

TOO_MANY_VALUES = f"the file passes the limit of {VALUES:,} values. Use routines and repeat."
TOO_MANY_ALIASED = f"aliases stand for more than the limit of {ALIASED:,} values. Use routines and repeat."
TOO_NESTED = f"this is nested deeper than the limit of {NESTING} levels. Check for unclosed brackets."
TOO_DEEP = f"routines and loops are nested deeper than the limit of {STEP_DEPTH}. Flatten some of them."
TOO_MANY_BODIES = f"there are more bodies than the limit of {BODIES:,}. Join neighbours into one."
