"""`plan --watch`."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from pathlib import Path

from bot.api import load
from bot.cli.messages import say, say_error
from bot.errors import WaypadError
from bot.files import stamp
from bot.sequence.faults import SequenceError
from bot.sequence.model import Sequence

_EVERY_S = 0.1


def redraw_on_save(file: Path, draw: Callable[[Sequence], None]) -> None:
    """A fault is shown in place of the plan, and the watching goes on."""
    from rich.console import Console

    stamps: dict[Path, object] = {file: None}
    while True:
        stamps = {path: stamp(path) for path in stamps}  # before reading, so that no save is missed
        if sys.stdout.isatty():
            Console().clear()
        files: list[Path] = []
        try:
            sequence = load(file)
            files = sequence.files
            draw(sequence)
        except WaypadError as error:
            say_error(error)
            files += [fault.place.source.path for fault in error.faults] if isinstance(error, SequenceError) else []
        stamps = {path: stamp(path) for path in files} | stamps
        say(f"Watching {file}. Ctrl+C ends this.")
        while all(stamp(path) == old for path, old in stamps.items()):
            time.sleep(_EVERY_S)
        time.sleep(_EVERY_S)  # some editors save in several steps
