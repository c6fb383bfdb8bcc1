"""The walks of a calibration. They are ordinary sequences, so the player releases everything however one ends."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from bot.errors import WaypadError
from bot.gamepad import Direction, PadState
from bot.planner.schedule import Schedule
from bot.player.play import Options, play
from bot.player.report import RunError
from bot.player.run import Pad
from bot.sequence.faults import SequenceError, Source
from bot.sequence.loader import read_sequence
from bot.sequence.stage import Stage

REST_MS = 200
WAYS = Direction.RIGHT, Direction.LEFT, Direction.UP, Direction.DOWN, Direction.UP_RIGHT, Direction.DOWN_LEFT
"""Each way and back. Wherever the walls are, the first four leave room to the right and above, for the diagonal."""


class _KeptOpen:
    """A pad that stays open from one run to the next, since a game may not find it again."""

    def __init__(self, pad: Pad) -> None:
        self._pad = pad
        self._opened = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pad, name)

    def open(self) -> None:
        if not self._opened:
            self._opened = True
            getattr(self._pad, "open", lambda: None)()

    def send(self, state: PadState) -> object:
        return self._pad.send(state)

    def close(self) -> None:
        pass

    def let_go(self) -> None:
        if self._opened:
            self._opened = False
            with contextlib.suppress(Exception):  # it is neutral already, and the measurement is worth more
                getattr(self._pad, "close", lambda: None)()


class Walker:
    """Close it to close the pad."""

    def __init__(self, pad: Pad, stage: Stage, walk_ms: float, options: Options) -> None:
        self.stage = stage
        self.options = options
        frame_ms = 1000 / float(stage.rate or 1000)
        self.walk_ms = max(1, round(walk_ms / frame_ms)) * frame_ms
        self._pad = _KeptOpen(pad)

    def close(self) -> None:
        self._pad.let_go()

    def walk(self, ways: Iterable[Direction], **changes: Any) -> None:
        """Walk each way, with a rest before and after. `changes` are to the player's options."""
        rest = f"wait: {REST_MS}ms"
        steps = [rest, *(step for way in ways for step in (self._step(way), rest)), rest]
        stage = f"{{rate: {self.stage.rate}}}" if self.stage.rate else "{}"
        text = f"stage: {stage}\nsteps:\n" + "".join(f"- {step}\n" for step in steps)
        sequence, faults = read_sequence(Source(Path("calibration"), text))
        if faults:
            raise SequenceError(faults)
        sequence.stage.memory = self.stage.memory
        options = replace(self.options, **changes)
        self.options = replace(self.options, countdown_ms=0)
        try:
            play(Schedule(sequence, sensed=bool(options.sensor)), self._pad, options)
        except RunError as error:
            # There is no file whose line to name, and no step to carry on from.
            report, cause = error.report, error.__cause__
            report.error = f"waypad: {cause if isinstance(cause, WaypadError) else 'interrupted.'} Nothing was written."
            report.notes = [note for note in report.notes if "--from" not in note]
            raise RunError(report) from cause

    def _step(self, way: Direction) -> str:
        if self.stage.walk == "dpad":
            return f"{{hold: [{', '.join(way.buttons)}], for: {self.walk_ms:.6f}ms}}"
        return f"{{stick: {{left: [{way.x}, {way.y}]}}, for: {self.walk_ms:.6f}ms}}"
