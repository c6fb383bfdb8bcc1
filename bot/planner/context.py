"""The context holds the parts that all the tasks of one plan share. Each is changed only through its own methods."""

from __future__ import annotations

from bot.planner.actor import Actor
from bot.planner.checks import Checks, Faults
from bot.planner.clock import GameClock
from bot.planner.excerpt import Excerpt, Progress
from bot.planner.held import Held
from bot.planner.readings import Readings
from bot.planner.timebase import Timebase
from bot.planner.world import GameWorld
from bot.sequence.model import Sequence


class Context:
    def __init__(
        self, sequence: Sequence, excerpt: Excerpt, *, cut_ms: float | None, keep_going: bool, sensed: bool
    ) -> None:
        self.sequence = sequence
        self.timebase = Timebase.of(sequence)
        self.clock = GameClock(self.timebase)
        self.faults = Faults(keep_going=keep_going)
        self.checks = Checks(self.faults)
        self.world = GameWorld(sequence, self.timebase, self.clock, self.faults)
        self.actor = Actor(self.timebase, self.clock)
        self.held = Held()
        self.readings = Readings(sensed=sensed)
        self.progress = Progress(sequence, excerpt, self.timebase, self.clock, cut_ms, self.readings.begin)
