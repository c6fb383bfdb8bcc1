"""`plan --watch`."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable
from pathlib import Path

from bot.api import load
from bot.cli.messages import say, say_error
from bot.errors import WaypadError
from bot.files import await_change, stamp
from bot.sequence.faults import SequenceError
from bot.sequence.loader import read_sequence
from bot.sequence.model import Sequence
from bot.sequence.source import read_source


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
            files += _involved(file, error) if isinstance(error, SequenceError) else []
        stamps = {path: stamp(path) for path in files} | stamps
        say(f"Watching {file}. Ctrl+C ends this.")
        await_change(stamps)


def _involved(file: Path, error: SequenceError) -> list[Path]:
    """The files that have faults, and the stage files that the sequence names, even if they are missing."""
    files = [fault.place.source.path for fault in error.faults]
    with contextlib.suppress(WaypadError):
        files += read_sequence(read_source(file))[0].files
    return files
