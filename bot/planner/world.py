"""What is true at the current instant of a plan."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from types import MappingProxyType

from bot.gamepad import CENTRE, Button, Direction
from bot.geometry import Point
from bot.planner.interface import Body
from bot.planner.motion import Motion
from bot.planner.records import Cue, Event
from bot.planner.timebase import INSTANT, Timebase
from bot.planner.tracking import Tracker
from bot.sequence import limits
from bot.sequence.faults import Fault, Place, SequenceError
from bot.sequence.model import Sequence
from bot.sequence.stage import Stage
from bot.sequence.steps import Step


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
        self.released: set[Button] = set()
        """Those that `release` has let go of since then."""
        self.idle_passes = 0
        """Loop passes and calls since time last passed."""
        self.unassumed: dict[Step, None] = {}
        """Steps whose length was not known and had no `assume`."""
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
        self.tracker: Tracker | None = None
        self.travelled: Point = (0, 0)
        """The sum of all presses, whatever came of them."""
        self.deadlines: list[Callable[[], None]] = []
        """Each is called with every reading, and raises if its step has run out of time."""
        x_ms, y_ms = map(self.timebase.to_ms, self.motion.unit if self.motion else (1, 1))
        self._patrol_unit_ms = x_ms, y_ms
        self._collected: set[str] = set()
        self._placed: dict[str, Body] = {}
        self._sensed_bodies = [name for name, spec in sequence.bodies.items() if spec.is_sensed]
        self.bodies: Mapping[str, Body] = MappingProxyType({})
        self._place(sequence.bodies)

    def _place(self, names: Iterable[str]) -> None:
        moved = False
        for name in names:
            spec, old = self.sequence.bodies[name], self._placed.get(name)
            if (at := spec.placed(self.values)) and not (old and at == (*old.route[0], old.z)):
                self._placed[name] = Body(name, spec, at, self._patrol_unit_ms, lambda: self.seen_ms)
                moved = True
        if moved:
            self._show_bodies()

    def _show_bodies(self) -> None:
        self.bodies = MappingProxyType({n: body for n, body in self._placed.items() if n not in self._collected})

    def observe(self) -> None:
        """Take the latest reading, if there is a sensor."""
        if self.tracker:
            self.values = self.tracker.observe(self.now, self.stage.memory)
            self.position = self.tracker.position() or self.position
            self._place(self._sensed_bodies)
            for check in self.deadlines:
                check()

    def velocity(self, direction: Direction | None, speed: float) -> Point:
        x, y = self.motion.velocities[direction] if direction and self.motion else (0, 0)
        return x * speed, y * speed

    def advance(self, length: float, direction: Direction | None, speed: float) -> None:
        if direction:
            x_speed, y_speed = self.velocity(direction, speed)
            self.position = self.position[0] + x_speed * length, self.position[1] + y_speed * length
            self.heading = direction
            if self.tracker and self.motion:
                self.travelled = self.travelled[0] + x_speed * length, self.travelled[1] + y_speed * length
                slowdown = self.motion.slowdown if direction.x and direction.y else None
                self.tracker.pushed(self.now, self.now + length, (x_speed, y_speed), slowdown or 1)
        self.now += length
        self.note_time_passing()
        if self.trail and (now_ms := self.timebase.to_ms(self.now)) > self.trail[-1][0] + INSTANT:
            self.trail.append((now_ms, self.position))

    def note_time_passing(self) -> None:
        self.idle_passes = 0
        self.unseen.clear()
        self.released.clear()

    def jump(self, point: Point) -> None:
        self.position, self.heading, self.trail = point, None, []
        if self.tracker:
            self.tracker.forget()

    def change_bodies(self, *, remove: Collection[str] = (), restore: Collection[str] = ()) -> None:
        collected = (self._collected | set(remove)) - set(restore)
        if collected != self._collected:
            self._collected = collected
            self._show_bodies()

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

    @property
    def has_errors(self) -> bool:
        return any(not fault.warning for fault in self.faults.values())

    def fatal(self, place: Place, message: str) -> SequenceError:
        """The error for a fault that no plan can go past."""
        return SequenceError([*self.faults.values(), Fault(place, message)])
