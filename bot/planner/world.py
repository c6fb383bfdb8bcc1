"""What is true at the current instant of a plan."""

from __future__ import annotations

from bot.gamepad import CENTRE, Button
from bot.geometry import Point
from bot.planner.motion import Motion
from bot.planner.records import Cue
from bot.planner.timebase import Timebase
from bot.sequence import limits
from bot.sequence.faults import Fault, Place, SequenceError
from bot.sequence.model import Sequence
from bot.sequence.stage import Stage


class World:
    def __init__(self, sequence: Sequence, *, keep_going: bool) -> None:
        self.sequence = sequence
        self.timebase = Timebase.of(sequence)
        self.now: float = 0
        self.position: Point = (0, 0)
        """Where the presses so far have really taken the character."""
        self.waypoint: Point | None = None
        """Where they were meant to. None after a fault."""
        self.sync: float = 0
        """The game time from which `at` counts. It is not rounded, so a loop that syncs does not drift."""
        self.pressed: frozenset[Button] = frozenset()
        self.left = self.right = CENTRE
        self.unseen: dict[Button, Cue] = {}
        """Buttons that `press` has put down since time last passed."""
        self.idle_passes = 0
        """Loop passes and calls since time last passed."""
        self.faults: dict[tuple[int, int, int, str], Fault] = {}
        self._keep_going = keep_going
        self.enter(sequence.stage)

    def enter(self, stage: Stage) -> None:
        self.stage = stage
        self.motion = Motion(stage, self.timebase) if stage.unit else None

    def fault(self, place: Place, topic: str, message: str, *, warning: bool = False) -> None:
        """Note a fault, once for each place and topic. An error ends the plan unless it is to keep going."""
        fault = self.faults.setdefault(
            (id(place.source), place.line, place.column, topic), Fault(place, message, warning)
        )
        if warning:
            return
        if not self._keep_going:
            raise SequenceError([fault])
        if len(self.faults) >= 50 * limits.FAULTS:
            raise self.fatal(place, f"stopped checking after {len(self.faults):,} faults.")

    def fatal(self, place: Place, message: str) -> SequenceError:
        """The error for a fault that no plan can go past."""
        return SequenceError([*self.faults.values(), Fault(place, message)])
