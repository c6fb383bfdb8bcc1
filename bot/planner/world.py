"""What is true at the current instant of a plan."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from types import MappingProxyType

from bot.gamepad import CENTRE, Button, Direction
from bot.geometry import Point
from bot.planner.interface import Body
from bot.planner.motion import Motion
from bot.planner.records import Cue, Event
from bot.planner.timebase import INSTANT, Timebase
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
        self.heading: Direction | None = None
        self.trail: list[tuple[float, Point]] = []
        self.seen_ms = 0.0
        """The time of the view that hooks are looking at, which runs ahead of `now`."""
        self.events: list[Event] = []
        """Since the last hold. Their times are still in units."""
        self.values: Mapping[str, float] = MappingProxyType({})
        x_ms, y_ms = map(self.timebase.to_ms, self.motion.unit if self.motion else (1, 1))
        self._all_bodies = {
            name: Body(name, spec, (x_ms, y_ms), lambda: self.seen_ms) for name, spec in sequence.bodies.items()
        }
        self.bodies: Mapping[str, Body] = MappingProxyType(self._all_bodies)

    def velocity(self, direction: Direction | None, speed: float) -> Point:
        x, y = self.motion.velocities[direction] if direction and self.motion else (0, 0)
        return x * speed, y * speed

    def advance(self, length: float, direction: Direction | None, speed: float) -> None:
        if direction:
            x_speed, y_speed = self.velocity(direction, speed)
            self.position = self.position[0] + x_speed * length, self.position[1] + y_speed * length
            self.heading = direction
        self.now += length
        self.idle_passes = 0
        self.unseen.clear()
        if self.trail and (now_ms := self.timebase.to_ms(self.now)) > self.trail[-1][0] + INSTANT:
            self.trail.append((now_ms, self.position))

    def jump(self, point: Point) -> None:
        self.position, self.heading, self.trail = point, None, []

    def change_bodies(self, *, remove: Collection[str] = (), restore: Collection[str] = ()) -> None:
        there = (self.bodies.keys() - remove) | set(restore)
        if there != self.bodies.keys():
            self.bodies = MappingProxyType({name: body for name, body in self._all_bodies.items() if name in there})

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
