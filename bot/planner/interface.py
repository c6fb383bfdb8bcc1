"""What a hook sees, and what it may answer. docs/reference/plugins.md teaches it; built-in hooks get nothing more."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

from bot.errors import quoted
from bot.gamepad import Direction
from bot.geometry import Point
from bot.geometry.shapes import Shape
from bot.planner.motion.model import Motion
from bot.planner.timebase import Timebase
from bot.sequence.bodies import BodySpec
from bot.sequence.stage import Stage

READING_MS = 10_000
"""Text that is still being read is waited for this long, if the stage's `patience` is shorter."""


class Body:
    """A body is a sphere or a shape on the stage. A patrol walks in straight lines from game time 0."""

    def __init__(
        self, name: str, spec: BodySpec, at: tuple[float, float, float], unit_ms: Point, now_ms: Callable[[], float]
    ) -> None:
        x, y, z = at
        self._name, self._radius, self._z = name, spec.radius, z
        self._shape = shape = spec.shape
        if shape:
            xs, ys = zip(*shape.points, strict=True)
            x, y = shape.nearest((sum(xs) / len(xs), sum(ys) / len(ys)))
        self._route = tuple(spec.patrol or [(x, y)])
        self._now_ms = now_ms
        self._corners = (*self._route, self._route[0])
        legs = (
            math.hypot((b[0] - a[0]) * unit_ms[0], (b[1] - a[1]) * unit_ms[1]) / spec.speed
            for a, b in itertools.pairwise(self._corners)
        )
        self._times = [0, *itertools.accumulate(legs)]
        self._top_speed = spec.speed / min(unit_ms) if self._times[-1] else 0.0

    def __repr__(self) -> str:
        return f"<Body {self.name} at {self.position}>"

    @property
    def name(self) -> str:
        return self._name

    @property
    def radius(self) -> float:
        return self._radius

    @property
    def z(self) -> float:
        return self._z

    @property
    def shape(self) -> Shape | None:
        """A box, a line or a polygon has one."""
        return self._shape

    @property
    def route(self) -> tuple[Point, ...]:
        """A patrol's corners, or the one point where a fixed body stands."""
        return self._route

    @property
    def times_ms(self) -> tuple[float, ...]:
        """When a patrol is at each corner of its first round, and lastly when it is back at the start."""
        return tuple(self._times)

    @property
    def top_speed(self) -> float:
        """Cells a millisecond; 0 for a fixed body."""
        return self._top_speed

    @property
    def position(self) -> Point:
        return self.position_at(self._now_ms())

    def nearest(self, point: Point) -> Point:
        """Give the point of the body's core that is nearest to this one. A sphere's core is its centre."""
        return self._shape.nearest(point) if self._shape else self.position

    def position_at(self, time_ms: float) -> Point:
        if not self._top_speed:
            return self._route[0]
        times = self._times
        time_ms %= times[-1]
        leg = bisect.bisect_right(times, time_ms, hi=len(times) - 1) - 1
        (x0, y0), (x1, y1) = self._corners[leg], self._corners[leg + 1]
        share = (time_ms - times[leg]) / (times[leg + 1] - times[leg] or 1)
        return x0 + (x1 - x0) * share, y0 + (y1 - y0) * share


class StageView(NamedTuple):
    """The stage, and how the character moves on it during the current step."""

    size: Point | None
    radius: float
    """The character's."""
    unit_ms: Point | None
    """The time to cross a cell in x and in y, at this step's `speed`."""
    diagonal: float | None
    """How much slower each axis is on a diagonal. None if the character cannot walk one."""
    up: int
    """1 if pressing up makes y grow, else -1."""
    tick_ms: float
    velocities: Mapping[Direction, Point]
    """Cells a millisecond. Only the directions that can be walked are there."""
    leg: Callable[[Point, Point], list[tuple[Direction, float]]]
    """The directions and milliseconds that the planner would press between two points."""
    patience_ms: float = 3000
    """How long a value that is needed may stay unknown."""
    turns_freely: bool = True
    """False if a turn must wait for a step to end, or costs a wind-up."""


def stage_view(stage: Stage, motion: Motion | None, speed: float, timebase: Timebase) -> StageView:
    tick_ms, unit = timebase.to_ms(timebase.tick), timebase.to_ms(1)
    up = 1 if stage.origin == "bottom-left" else -1
    patience_ms = timebase.to_ms(timebase.exact(stage.patience))
    if motion is None:
        still: Mapping[Direction, Point] = MappingProxyType({})
        return StageView(stage.size, stage.radius, None, None, up, tick_ms, still, lambda start, end: [], patience_ms)
    return StageView(
        stage.size,
        stage.radius,
        (motion.unit[0] * unit / speed, motion.unit[1] * unit / speed),
        motion.slowdown,
        up,
        tick_ms,
        MappingProxyType({way: (x * speed / unit, y * speed / unit) for way, (x, y) in motion.velocities.items()}),
        lambda start, end: [(way, time * unit) for way, time in motion.leg(start, end, speed)],
        patience_ms,
        not (motion.is_stepwise or motion.windup),
    )


class HookView(NamedTuple):
    """One instant of the plan, in stage axes."""

    time_ms: float
    tick_ms: float
    """Until the next tick: how long a `Steer` lasts."""
    position: Point
    heading: Direction | None
    """The direction last walked."""
    intent: Direction | None
    """The direction about to be pressed, after earlier hooks' steering."""
    steered: bool
    """Whether an earlier hook has steered this tick."""
    target: Point | None
    """Where the current walk leads."""
    within: float
    """How near to the target the walk ends."""
    following: str | None
    """The name of the body that is the target."""
    trail: tuple[tuple[float, Point], ...]
    """Times and positions, joined by straight lines, since the last view. A warp or a `Do` starts it anew."""
    bodies: Mapping[str, Body]
    """Those that are there. It stays the same object until one goes or comes back."""
    values: Mapping[str, float]
    """The variables, and what a sensor has read. A value that is unknown is left out."""
    stage: StageView
    unknown: frozenset[str] = frozenset()
    """The names of the values that the sensor has, but cannot tell now."""
    sensed: bool = False
    """Whether the position comes from a sensor."""
    is_open: Callable[[Direction], bool] | None = None
    """Among walls, this tells whether a tick in a direction keeps clear of them."""
    pending: frozenset[str] = frozenset()
    """The names of the values that are unknown only because their text is still being read."""


def unknown_for(names: list[str], time: str) -> str:
    """Say that values have stayed unknown for too long."""
    return (
        f"{' and '.join(map(quoted, names))} {'has' if len(names) == 1 else 'have'} been unknown for {time}. "
        "Try the sensor with `waypad look`, or give the stage a longer `patience`."
    )


@dataclass(frozen=True)
class Steer:
    """Press this direction for the tick, or with None stand still."""

    direction: Direction | str | None


@dataclass(frozen=True)
class Do:
    """Take bodies away, bring bodies back, and then run steps, written as in the file."""

    steps: Iterable[Any] = ()
    remove: Iterable[str] = ()
    restore: Iterable[str] = ()


@dataclass(frozen=True)
class Skip:
    """End the current step."""


@dataclass(frozen=True)
class Stop:
    """End the run here. With `fault`, the sequence itself is wrong: `check` reports it, and `run` presses nothing."""

    reason: str = ""
    fault: bool = False


class Blocked(Stop):
    """A walk cannot get to its goal. That is a fault, unless a `try` is there to catch it."""


@dataclass(frozen=True)
class GoRound:
    """From now on, walks go round these fixed bodies as they do round walls."""

    names: frozenset[str]


Answer = Steer | Do | Skip | Stop | GoRound | None


class Hook:
    """A hook decides at every tick. It need not derive from this class: any class with `decide` will do.

    Its settings come as keyword arguments, and are checked by its pydantic model `Settings` if it has one. A sequence
    may be planned more than once, and ahead of the game, so a hook takes the time from the view and does no I/O.
    """

    def decide(self, view: HookView) -> Answer:
        """Answer for one tick. Also asked when a walk starts between two ticks."""
        raise NotImplementedError

    def observe(self, view: HookView) -> None:
        """Look on, at a tick when `decide` is not asked since steps of its own priority or higher have the pad."""

    def arrive(self, view: HookView) -> Answer:
        """Answer Do, Stop or None, at the instant when a walk ends."""
        return None
