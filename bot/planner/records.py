"""These are the records that the planner's parts hand to one another, and to the player."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from bot.errors import WaypadError
from bot.gamepad import Button, Direction, Hold, PadState, Stick
from bot.geometry import Point
from bot.planner.interface import Body
from bot.sequence.faults import Fault, Place
from bot.sequence.memory import Variable
from bot.sequence.stage import Stage
from bot.sequence.steps import Step


class Purpose(Enum):
    """A purpose says why time is spent, and so what the player may shorten after a stall."""

    WALK = auto()
    PRESS = auto()
    TAP = auto()
    GAP = auto()
    WAIT = auto()
    SLACK = auto()
    """The step is waiting for its `at` time."""
    ENTER = auto()
    """The step is waiting for a person. Its planned length is only what was assumed."""
    ARRIVE = auto()
    """A walk ends at this instant."""


class Cut(Enum):
    """This mark says whether an action may be cut in two, which would make two presses of one."""

    FREELY = auto()
    IF_LONG = auto()
    """A hook's steps may cut it, and so may a pause, unless it is nearly over."""
    NEVER = auto()


@dataclass(slots=True, eq=False)
class StepRun:
    """A step run is one performance of one step."""

    step: Step
    line: int
    """It is in the sequence file. A step from another file has the line of the step that led there."""
    number: int
    """This many steps have begun, this one included. Loops and calls do not count."""
    stage: Stage
    start: Point
    resume: Resume
    uncounted: bool
    """Whether it is inside a step that varies, where visits are not counted."""
    target: Point | None = None


@dataclass(slots=True, eq=False)
class Resume:
    """This is the nearest step that --from can name, and where the character stands as it begins."""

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
class Action:
    """With an action, a step asks the scheduler to push something, or nothing, for so many units of time."""

    run: StepRun
    remaining: float
    purpose: Purpose
    buttons: frozenset[Button] = frozenset()
    direction: Direction | None = None
    speed: float = 1.0
    goal: Goal | None = None
    opens_walk: bool = False
    ends_walk: bool = False
    joins: bool = False
    """Whether it is one tick of many, which a plan shows as one hold."""
    left_stick: Stick | None = None
    right_stick: Stick | None = None
    cut: Cut = Cut.FREELY
    asks_hooks: bool = True
    follows_game: bool = False
    """Whether it was chosen from the latest reading, so that it cannot be queued ahead of the game."""
    way_on: Callable[[], Direction | None] | None = None
    """While a hook steers a walk, this gives the direction that it would take now, or None if it is about to turn."""
    spent: float = 0
    disturbed: bool = False
    """The scheduler sets this when a hook has taken a walk off its plan."""


class Event(NamedTuple):
    """An event is something that a hook decided."""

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
    """The sequence is well written, but cannot be carried out."""

    def __init__(self, place: Place, message: str) -> None:
        self.fault = Fault(place, message)
        super().__init__(str(self.fault))


class StepFailure(PlanFailure):
    """The game did not do what a step needed. This is raised inside that step, so the steps round it can catch it."""


class Stopped(PlanFailure):
    """A hook has answered Stop. All that comes before it is played."""


class Skipped(Exception):
    """The scheduler throws this into a step that a hook has ended."""


@dataclass(slots=True)
class PlannedHold(Hold):
    """This is a hold with what the player and the views need to know about it."""

    run: StepRun
    purpose: Purpose
    direction: Direction | None
    start: Point
    end: Point
    events: tuple[Event, ...]
    """Hooks decided these as it began."""
    bodies: Mapping[str, Body]
    joins: bool
    steered_by: str | None
    """This hook chose its direction."""
    follows_game: bool
    rest: PadState
    """The pad shows this afterwards if the next hold is not ready: no direction, and no press that has ended."""
    uncut: tuple[tuple[float, float], ...]
    """Between each of these pairs of times, letting go of the pad would cut a press that must stay whole."""

    def __repr__(self) -> str:
        return f"<Hold {self.state} at {self.at_ms:.3f} ms for {self.ms:.3f} ms>"

    @property
    def end_ms(self) -> float:
        return self.at_ms + self.ms

    def may_cut_at(self, ms: float) -> bool:
        return not any(start + 1e-3 < ms < end - 1e-3 for start, end in self.uncut)

    def position_at(self, ms: float) -> Point:
        share = min(1.0, max(0.0, (ms - self.at_ms) / self.ms)) if self.ms else 1
        (x, y), (end_x, end_y) = self.start, self.end
        return x + (end_x - x) * share, y + (end_y - y) * share


@dataclass(slots=True)
class CutShort:
    """Something broke into the last hold. This shorter one takes its place."""

    hold: PlannedHold


@dataclass(slots=True)
class ReadingWanted:
    """The scheduler goes on once it is sent a reading for this instant."""

    at_ms: float
    memory: Mapping[str, Variable]
    """The reading must come from these addresses."""
    urgent: bool
    """Whether a step decides by it. Otherwise it is only for hooks, and one that was taken a little earlier will do."""
    rest: PadState
    """This stays down while no hold is ready."""


Message = PlannedHold | CutShort | ReadingWanted
"""This is what the scheduler gives out."""
