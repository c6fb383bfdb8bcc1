"""The world is what surrounds the character: the current stage, and the bodies on it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from types import MappingProxyType

from bot.errors import quoted
from bot.geometry import Point, show_point
from bot.planner.checks import Faults
from bot.planner.clock import GameClock
from bot.planner.interface import Body
from bot.planner.motion.eight_way import EightWay
from bot.planner.readings import Sight
from bot.planner.timebase import Timebase
from bot.sequence.faults import Place
from bot.sequence.memory import Variable
from bot.sequence.model import Sequence
from bot.sequence.stage import Stage


class GameWorld:
    def __init__(self, sequence: Sequence, timebase: Timebase, clock: GameClock, faults: Faults) -> None:
        self._sequence, self._timebase, self._clock, self._faults = sequence, timebase, clock, faults
        self.memory: Mapping[str, Variable] = sequence.stage.memory
        """A sensor reads these addresses, which are those of the last stage that had any."""
        self.sight: Sight | None = None
        self.enter(sequence.stage)
        x_ms, y_ms = map(timebase.to_ms, self.motion.unit if self.motion else (1, 1))
        self._patrol_unit_ms = x_ms, y_ms
        self._collected: set[str] = set()
        self._placed: dict[str, Body] = {}
        self._sensed = [name for name, spec in sequence.bodies.items() if spec.sensed_names]
        self.bodies: Mapping[str, Body] = MappingProxyType({})
        """These are there now. The mapping is replaced, never changed."""
        self._place(sequence.bodies, {})

    def enter(self, stage: Stage) -> None:
        self.stage = stage
        self.motion = EightWay(stage, self._timebase) if stage.unit else None
        self.memory = stage.memory or self.memory
        if stage.screen:
            self.sight = Sight(stage.screen.after(self.sight.screen) if self.sight else stage.screen)

    def note_placing(self) -> None:
        """The character has been put somewhere, so a sensor that sees must look for it there."""
        self.sight = self.sight and Sight(self.sight.screen, is_placed=True)

    def locate(self, target: Point | str, where: Place) -> Point | None:
        """Give the point, checked against the current stage, or None if a fault leaves it unknown."""
        sequence, size = self._sequence, self.stage.size
        point = sequence.place(target, self.stage) if isinstance(target, str) else target
        if point is None:
            if any(sequence.place(str(target), other) for other in sequence.stages):
                message = f"the place {quoted(str(target))} is on another stage. Warp to that stage first."
                self._faults.error(where, "place", message)
        elif size and not (-1e-9 <= point[0] <= size[0] + 1e-9 and -1e-9 <= point[1] <= size[1] + 1e-9):
            message = f"{show_point(point)} is off the stage, whose size is {show_point(size)}."
            self._faults.error(where, "size", f"{message} Move the point, or enlarge `size`.")
        return point

    def see(self, values: Mapping[str, float]) -> None:
        """Move the bodies that a sensor places. One whose place is unknown stays where it was last seen."""
        self._place(self._sensed, values)

    def change_bodies(self, *, remove: Collection[str] = (), restore: Collection[str] = ()) -> None:
        collected = (self._collected | set(remove)) - set(restore)
        if collected != self._collected:
            self._collected = collected
            self._show_bodies()

    def _place(self, names: Iterable[str], values: Mapping[str, float]) -> None:
        moved = False
        for name in names:
            spec, old = self._sequence.bodies[name], self._placed.get(name)
            if (at := spec.placed(values)) and not (old and at == (*old.route[0], old.z)):
                self._placed[name] = Body(name, spec, at, self._patrol_unit_ms, lambda: self._clock.now_ms)
                moved = True
        if moved:
            self._show_bodies()

    def _show_bodies(self) -> None:
        self.bodies = MappingProxyType({n: body for n, body in self._placed.items() if n not in self._collected})
