"""How large a sequence may be. Each limit lies far above real use, and docs/format.md states them."""

FILE_BYTES = 48 * 2**20
VALUES = 6_000_000
"""Values, lists and mappings in one file, with aliases expanded."""
NESTING = 64
STEP_DEPTH = 64
"""Routines, loops and `during` lists inside one another."""
STAGE_FILES = 256
BODIES = 10_000
NUMBER = 1e9
FAULTS = 200
"""Reading stops after this many."""
