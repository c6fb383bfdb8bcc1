"""The records that the planner's parts hand to one another, and to the player."""

from __future__ import annotations

from collections.abc import Callable, Generator, Hashable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from bot.errors import WaypadError, printable
from bot.gamepad import Button, Direction, Hold, PadState, Stick
from bot.geometry import Point
from bot.planner.interface import Body
from bot.planner.motion.model import Push
from bot.planner.readings import Outage, Sight
from bot.sequence.faults import Fault, Place
from bot.sequence.memory import Variable
from bot.sequence.stage import Stage
from bot.sequence.steps import Step
from bot.sequence.variables import Value

T = TypeVar("T")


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
    """Whether an action may be cut in two, which would make two presses of one."""

    FREELY = auto()
    IF_LONG = auto()
    """A hook's steps may cut it, and so may a pause, unless it is nearly over."""
    NEVER = auto()


class StepState(NamedTuple):
    """How far a loop, a call or a `try` has come with its steps."""

    passes: int = 0
    """So many are over."""
    total: int | None = None
    began_ms: float = 0
    parameters: Mapping[str, Value] | None = None

    def copy(self) -> StepState:
        """Return it as it is now, since steps may change the parameters."""
        return self._replace(parameters=dict(self.parameters)) if self.parameters else self


class Level(NamedTuple):
    """One step on the way down to a checkpoint."""

    step: Step
    state: StepState
    among: list[Step]
    """The list that it stands in."""
    earlier: StepRun | None = None
    """The run in which the search for --from came through it."""


@dataclass(slots=True, eq=False)
class StepRun:
    """A step run is one performance of one step."""

    step: Step
    """Once its `$` values are worked out, this is the step that they make."""
    written: Step
    line: int
    """In the sequence file. A step from another file has the line of the step that led there."""
    number: int
    """How many steps have begun, this one included. Loops and calls do not count."""
    stage: Stage
    start: Point
    resume: Resume
    uncounted: bool
    """Whether it is inside a step that varies, where visits are not counted."""
    among: list[Step]
    """The list that it stands in."""
    wait: Wait | None
    """The innermost wait that is under way, in this step or round it."""
    is_blind: bool = False
    """Whether it is a walk for which the run's sensors gave no position."""
    target: Point | None = None
    state: StepState = StepState()  # noqa: RUF009 - it cannot be changed
    enters: list[Step] | None = None
    """The list in it that has the checkpoint from which the plan starts, until that list is begun."""
    catches: bool = False
    """Whether it would catch a failure just now."""
    memory: dict[Hashable, Any] | None = None

    def recall(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """Work something out for the steps inside this one. A plan that starts among those has it from the search."""
        self.memory = memory = self.memory or {}
        if not (self.enters and key in memory):
            memory[key] = work_out()
        known: T = memory[key]
        return known


@dataclass(slots=True, eq=False)
class Resume:
    """A step run as --from names it, and where the character stands as it begins."""

    name: str | int
    visit: int
    position: Point
    outer: Resume | None = None
    """The step that it lies directly in. `visit` is then that step's pass."""

    def __str__(self) -> str:
        return f"{self.outer}/" * bool(self.outer) + str(self.name) + f"@{self.visit}" * (self.visit > 1)


class Wait(NamedTuple):
    """A step with no length of its own is waiting for a condition."""

    where: Place
    line: int
    began_ms: float
    """In game time, from the sequence's very beginning."""
    words: Callable[[], str]
    """Says what it waits for, and what the values are."""
    outer: Wait | None


class Checkpoint(NamedTuple):
    """checkpoints.py says what this is for."""

    path: tuple[Level, ...]
    """The last of these is the labelled step."""
    variables: Mapping[str, Value]
    stages: tuple[Stage, ...]
    """Warps have led to these, the present one last."""
    position: Point | None
    """None if neither the file nor a sensor has told it yet."""
    waypoint: Point | None
    held: PadState
    at_ms: float
    sync_ms: float
    collected: frozenset[str]


class Caught(NamedTuple):
    """A `try` has caught this failure."""

    fault: Fault
    is_retried: bool

    @property
    def place(self) -> str:
        """The file's name and the line, by which failures are counted."""
        return f"{printable(self.fault.place.source.path.name)}:{self.fault.place.line}"


@dataclass(slots=True)
class Goal:
    point: Point
    within: float = 0.0
    body: str | None = None


@dataclass(slots=True, eq=False)
class Leg:
    """What an action does as part of a walk."""

    direction: Direction | None = None
    push: Push | None = None
    """How its direction is walked, unless a hook steers."""
    speed: float = 1.0
    goal: Goal | None = None
    is_first: bool = False
    is_last: bool = False
    way_on: Callable[[], Direction | None] | None = None
    """While a hook steers, returns the direction that the walk would take now, or None if it is about to turn."""
    is_disturbed: bool = False
    """Set by the scheduler when a hook has taken the walk off its plan."""


_STANDING = Leg()


@dataclass(slots=True, eq=False)
class Action:
    """A step's request to push something, or nothing, for so many units of time."""

    run: StepRun
    remaining: float
    purpose: Purpose
    buttons: frozenset[Button] = frozenset()
    leg: Leg = _STANDING
    sticks: tuple[Stick | None, Stick | None] = None, None
    cut: Cut = Cut.FREELY
    joins: bool = False
    """Whether it is one tick of many, which a plan shows as one hold."""
    asks_hooks: bool = True
    follows_game: bool = False
    """Whether it was chosen from the latest reading, so that it cannot be queued ahead of the game."""
    awaits_side: bool = False
    """Whether it only waits for the action of a task beside it, and so ends early if that does."""
    spent: float = 0


class Sighting(NamedTuple):
    """One stage of a `reach`, for the report."""

    goal: str
    what: Literal["began", "saw", "restarted", "arrived", "was there", "failed"]
    screen: str = ""
    """Empty if no screen was met."""


class Event(NamedTuple):
    """An event is something that a hook or a step decided."""

    at_ms: float
    hook: str
    """The hook's name, or the step's word."""
    answer: str
    position: Point
    line: int | None = None
    """Only a step's event has one."""
    is_guess: bool = False
    is_spoken: bool = False
    caught: Caught | None = None
    where: Place | None = None
    """The place of its step, in whichever file."""
    sighting: Sighting | None = None

    def __str__(self) -> str:
        return f"{self.hook}: {self.answer}"

    @property
    def steers(self) -> bool:
        return self.line is None and self.answer.startswith("steer ")


class PlanFailure(WaypadError):
    """The sequence is well written, but cannot be carried out."""

    def __init__(self, place: Place, message: str) -> None:
        self.fault = Fault(place, message)
        super().__init__(str(self.fault))


class StepFailure(PlanFailure):
    """The game did not do what a step needed. This is raised inside that step, so the steps round it can catch it."""

    was_caught = False
    """Whether a `try` has counted it already, and passed it on."""


class Failed(StepFailure):
    """A `fail` step has been reached. Unless it is caught, all that comes before it is played."""


class GameFailure(StepFailure):
    """The game has closed, crashed or frozen, and has not been restarted since."""

    def __init__(self, place: Place, outage: Outage) -> None:
        remedy = " To carry on, the `else` of a `try` needs `restart: game` or a `reach`." * bool(outage.caught_by)
        super().__init__(place, outage.reason + remedy)
        self.outage = outage


class Stopped(PlanFailure):
    """A hook has answered Stop. All that comes before it is played."""


class Skipped(Exception):
    """The scheduler throws this into a step that a hook has ended."""


class EarlyExit(Exception):
    """A step ends more than itself, with no failure."""


class Finishing(EarlyExit):
    """A `finish` step ends the run."""


class Leaving(EarlyExit):
    """A `leave` step ends a step that it is in, or only the present pass or call of it."""

    def __init__(self, run: StepRun | None, *, only_once: bool) -> None:
        self.run, self.only_once = run, only_once


@dataclass(eq=False)
class Tripwire:
    """From `time` on, a tripwire is asked at every tick and as each action starts. Any answer ends its block."""

    time: float
    ask: Callable[[], StepFailure | bool | None]
    needs_reading: bool
    works_blind: bool
    is_urgent: bool = False
    """`ReadingWanted` says what this means."""
    spares_hooks: bool = False
    """Whether it waits while a hook's steps have broken in. Otherwise it cancels them."""
    between_steps: bool = False
    """Whether it is asked after each step too."""
    spare: float = 0
    """Hooks' steps put `time` off by as long as they take, up to this much in all."""


class Tripped(Exception):
    """A tripwire has answered. This passes the steps inside its block, so that only those round it see a failure."""

    def __init__(self, tripwire: Tripwire, answer: StepFailure | bool) -> None:
        self.tripwire, self.answer = tripwire, answer


class Order(NamedTuple):
    """An order asks the sensor's emulator to `load` or `save` a state, or is one of the two below."""

    word: str
    slot: int = 0


RESTART, RECOVER = Order("restart"), Order("recover")
"""Each asks the player to restart the game: as a matter of course, or since something has gone wrong."""


@dataclass(frozen=True)
class Look:
    """A request for a reading of the present instant. `ReadingWanted` says what `urgent` means."""

    urgent: bool
    order: Order | None = None


@dataclass(frozen=True)
class Start(Generic[T]):
    """Asks for a task to be run beside the one that asks."""

    task: T


Request = Action | Look | Start[Any]
"""What a task yields to the scheduler."""
Asking = Generator[Request, None, T]
"""Work that may take readings or time before it returns its answer."""
Script = Asking[None]


@dataclass(slots=True)
class PlannedHold(Hold):
    """A hold, with what the player and the views need to know about it."""

    run: StepRun
    purpose: Purpose
    direction: Direction | None
    start: Point
    end: Point
    events: tuple[Event, ...]
    """What was decided as the hold began."""
    variables: Mapping[str, Value]
    checkpoint: Checkpoint | None
    laps: int
    bodies: Mapping[str, Body]
    joins: bool
    steered_by: str | None
    """The name of the hook that chose the direction."""
    follows_game: bool
    rest: PadState
    """The pad shows this afterwards if the next hold is not ready: no direction, and no press that has ended."""
    uncut: tuple[tuple[float, float], ...]
    """Between each of these pairs of times, letting go of the pad would cut a press that must stay whole."""
    side_taps: tuple[tuple[float, frozenset[Button]], ...] = ()
    """The taps of a `during` that are down, each until its time."""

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
    """What stays down while no hold is ready."""
    order: Order | None = None
    sight: Sight | None = None
    position: Point = (0, 0)
    """The character should be here."""
    wanted: frozenset[str] = frozenset()
    """Something has asked for these values, which are read only on demand."""


Message = PlannedHold | CutShort | ReadingWanted
"""What the scheduler gives out."""
