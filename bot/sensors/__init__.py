"""Sensors: where a game's values come from.

A sensor is any object whose `read()` gives a mapping of names to numbers. It is called over and over from a thread of
its own, and may block. The names `x` and `y` are the character's position. A sensor may also have:

- `watch(memory)`, called before `open()` and whenever a warp changes the stage's `memory`. It maps each name to a
  variable with `address`, `size` and `decode(raw_bytes)`.
- `open()` and `close()`.

Its constructor takes the text after the colon in `--sensor NAME:TEXT`, checks it, and touches nothing.
"""
