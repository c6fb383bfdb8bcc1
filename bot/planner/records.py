"""What the planner's parts hand to one another, and to the player."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from bot.gamepad import Button, Direction, Hold, Stick
from bot.geometry import Point
from bot.sequence.stage import Stage
from bot.sequence.steps import Step


class Purpose(Enum):
    """Why time is spent. It tells the player what may be shortened after a stall."""

    WALK = auto()
    PRESS = auto()
    WAIT = auto()
    SLACK = auto()
    """Waiting for an `at` time."""
    ENTER = auto()
    """Waiting for a person. Its planned length is only what was assumed."""


@dataclass(slots=True, eq=False)
class Cue:
    """One performance of one step."""

    step: Step
    line: int
    """In the sequence file: for a step from another file, the line of the step that led there."""
    number: int
    """How many steps have begun, this one included. Loops and calls do not count."""
    stage: Stage
    start: Point
    resume: Resume
    target: Point | None = None


@dataclass(slots=True, eq=False)
class Resume:
    """The nearest step that --from can name, and where the character stands as it begins."""

    name: str | int
    visit: int
    position: Point

    def __str__(self) -> str:
        return f"{self.name}@{self.visit}" if self.visit > 1 else str(self.name)


@dataclass(slots=True, eq=False)
class Span:
    """A performer's request: push this for so many units of time."""

    cue: Cue
    length: float
    purpose: Purpose
    buttons: frozenset[Button] = frozenset()
    direction: Direction | None = None
    speed: float = 1.0
    left: Stick | None = None
    right: Stick | None = None


@dataclass(slots=True)
class PlannedHold(Hold):
    """A hold, with what the player and the views need to know about it."""

    cue: Cue
    purpose: Purpose
    direction: Direction | None
    start: Point
    end: Point

    def __repr__(self) -> str:
        return f"<Hold {self.state} at {self.at_ms:.3f} ms for {self.ms:.3f} ms>"

    def position_at(self, ms: float) -> Point:
        share = min(1.0, max(0.0, (ms - self.at_ms) / self.ms)) if self.ms else 1
        (x, y), (end_x, end_y) = self.start, self.end
        return x + (end_x - x) * share, y + (end_y - y) * share
