"""Pads: where states go.

A pad is any object with `send(state)`. It may also have:

- `set_rate(rate)`, called before `open()` with the stage's frames a second, or None.
- `open()`, which returns once a game would see a press. The run's clock starts after it.
- `close()`, called after the last, neutral state. It is safe to call twice, and `open()` may follow it. A PadError
  from it says that states did not arrive, and fails the run.
- `check()`, called while the player waits, to raise what has gone wrong in the background.
- `notes(rate)`, lines for the run's report.
- `queue(state, polls)` and `drain()`, if it counts the game's polls itself. `player/queueing.py` has the rest.
- `diagnose()`, a static method that gives `waypad doctor` its findings without pressing anything.

Its constructor takes the text after the colon in `--pad NAME:TEXT`, checks it, and touches no device.
"""

from __future__ import annotations

from typing import NamedTuple


class Finding(NamedTuple):
    """One line of `waypad doctor`."""

    spec: str
    """What to give `--pad`."""
    works: bool
    detail: str
    """What was found, and how to mend it if it does not work."""
