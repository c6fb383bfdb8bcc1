"""How large a sequence may be. Each limit lies far above real use, and docs/reference/format.md states them."""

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
WALLS = 10_000
SHAPE_POINTS = 10_000
TRAIL_POINTS = 5000
"""All the trails of a stage may have this many together."""
MAP_CELLS = 2**23
"""All the maps of a sequence may have this many together."""
NUMBER = 1e9
VARIABLES = 1000
SETTINGS = 100
OPTIONS = 1000
"""Of one setting."""
EXPRESSION = 1000
"""Characters in one expression."""
EXPRESSION_DEPTH = 50
RESULT = 10**20
"""No number in an expression or a variable is larger. All of a game's 64-bit numbers fit."""
TEXT = 10_000
IDLE_PASSES = 1000
COUNTING_PASSES = 100_000
"""A loop may make this many passes in no time if they change variables, and otherwise only `IDLE_PASSES`."""
SCREENS = 256
"""Under one `screens`."""
SCREEN_VALUES = 256
SETTLE_MS = 5000
SCREEN_SIDE = 4096
"""Pixels along a side of any picture but a `map`."""
MAP_SIDE = 8192
PICTURE_BYTES = 64 * 2**20
PICTURE_PIXELS = 200_000_000
"""All the pictures of a sequence may have this many together."""
POSES = 64
FAULTS = 200
"""Reading stops after this many."""

TOO_MANY_VALUES = f"the file passes the limit of {VALUES:,} values. Use routines and repeat."
TOO_MANY_ALIASED = f"aliases stand for more than the limit of {ALIASED:,} values. Use routines and repeat."
TOO_NESTED = f"this is nested deeper than the limit of {NESTING} levels. Check for unclosed brackets."
TOO_DEEP = f"routines and loops are nested deeper than the limit of {STEP_DEPTH}. Flatten some of them."
TOO_INVOLVED = (
    f"this expression is deeper than the limit of {EXPRESSION_DEPTH} levels. Work out a part of it with `set`."
)
TOO_LARGE = f"this number passes the limit of ±{RESULT:.0e}. Keep it smaller, with min() or %."
TOO_LONG = f"this text is longer than the limit of {TEXT:,} characters. Shorten it."
TOO_MANY_BODIES = f"there are more bodies than the limit of {BODIES:,}. Join neighbours into one."
