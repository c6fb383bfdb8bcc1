"""What the planner's parts hand to one another, and to the player."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from bot.errors import WaypadError
from bot.gamepad import Button, Direction, Hold, Stick
from bot.geometry import Point
from bot.planner.interface import Body
from bot.sequence.faults import Fault, Place
from bot.sequence.stage import Stage
from bot.sequence.steps import Step


class Purpose(Enum):
    """Why time is spent. It tells the player what may be shortened after a stall."""

    WALK = auto()
    PRESS = auto()
    TAP = auto()
    GAP = auto()
    WAIT = auto()
    SLACK = auto()
    """Waiting for an `at` time."""
    ENTER = auto()
    """Waiting for a person. Its planned length is only what was assumed."""
    ARRIVE = auto()
    """No time: the instant at which a walk ends."""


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
    uncounted: bool
    target: Point | None = None
    skipped: bool = False


@dataclass(slots=True, eq=False)
class Resume:
    """The nearest step that --from can name, and where the character stands as it begins."""

    name: str | int
    visit: int
    position: Point

    def __str__(self) -> str:
        return f"{self.name}@{self.visit}" if self.visit > 1 else str(self.name)


@dataclass(slots=True)
class Goal:
    point: Point
    within: float = 0.0
    body: str | None = None


@dataclass(slots=True, eq=False)
class Span:
    """A performer's request: push this for so many units of time."""

    cue: Cue
    length: float
    purpose: Purpose
    buttons: frozenset[Button] = frozenset()
    direction: Direction | None = None
    speed: float = 1.0
    left_stick: Stick | None = None
    right_stick: Stick | None = None
    goal: Goal | None = None
    opens_walk: bool = False
    ends_walk: bool = False
    joins: bool = False
    """Whether it is one tick of many, to be joined with its like."""
    spent: float = 0
    disturbed: bool = False
    """Set by the timeline when a hook has taken a walk off its plan."""

    @property
    def left(self) -> float:
        return self.length - self.spent


class Event(NamedTuple):
    """What a hook decided."""

    at_ms: float
    hook: str
    answer: str
    position: Point

    def __str__(self) -> str:
        return f"{self.hook}: {self.answer}"

    @property
    def steers(self) -> bool:
        return self.answer.startswith("steer ")


class PlanFailure(WaypadError):
    """The sequence is well written but cannot be carried out: a hook has failed, or a walk does not arrive."""

    def __init__(self, place: Place, message: str) -> None:
        self.fault = Fault(place, message)
        super().__init__(str(self.fault))


class Stopped(PlanFailure):
    """A hook has answered Stop. All that comes before it is played."""


@dataclass(slots=True)
class PlannedHold(Hold):
    """A hold, with what the player and the views need to know about it."""

    cue: Cue
    purpose: Purpose
    direction: Direction | None
    start: Point
    end: Point
    events: tuple[Event, ...]
    """What hooks decided as it began."""
    bodies: Mapping[str, Body]
    joins: bool
    steered_by: str | None
    """The hook that chose its direction."""

    def __repr__(self) -> str:
        return f"<Hold {self.state} at {self.at_ms:.3f} ms for {self.ms:.3f} ms>"

    def position_at(self, ms: float) -> Point:
        share = min(1.0, max(0.0, (ms - self.at_ms) / self.ms)) if self.ms else 1
        (x, y), (end_x, end_y) = self.start, self.end
        return x + (end_x - x) * share, y + (end_y - y) * share
