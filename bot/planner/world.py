"""The world is what surrounds the character: the current stage, and the bodies on it."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING

from bot.errors import quoted
from bot.geometry import Point, show_point
from bot.geometry.shapes import Shape
from bot.planner.checks import Faults
from bot.planner.clock import GameClock
from bot.planner.interface import Body
from bot.planner.motion.estimate import MotionEstimate
from bot.planner.motion.model import motion_of
from bot.planner.readings import Sight
from bot.planner.timebase import Timebase
from bot.sequence.bodies import BodySpec
from bot.sequence.faults import Place
from bot.sequence.game_screens import Move
from bot.sequence.memory import Variable
from bot.sequence.model import Sequence
from bot.sequence.spelling import Names
from bot.sequence.stage import Stage

if TYPE_CHECKING:
    from bot.geometry.trails import Trails
    from bot.planner.obstruction import Obstruction

_TRAIL_TICKS, _TRAIL_TILES = 3, 0.45  # of travel: how far from its line a trail counts as free


class GameWorld:
    def __init__(self, sequence: Sequence, timebase: Timebase, clock: GameClock, faults: Faults) -> None:
        self._sequence, self._timebase, self._clock, self._faults = sequence, timebase, clock, faults
        self.memory: Mapping[str, Variable] = sequence.stage.memory
        """A sensor reads these addresses, which are those of the last stage that had any."""
        self.sight: Sight | None = None
        self.screens = sequence.screens
        """The screens that are looked for: the sequence's own, and those of the last stage that had any."""
        self.lost: Move | None = None
        self.collected: frozenset[str] = frozenset()
        self._placed: dict[str, Body] = {}
        self._trails: dict[Stage, Trails] = {}
        self._avoided: set[str] = set()
        self._obstructions: dict[Stage, tuple[tuple[object, ...], Obstruction]] = {}
        x_ms, y_ms = (
            (timebase.to_ms(timebase.exact(unit)) for unit in sequence.stage.unit) if sequence.stage.unit else (1, 1)
        )
        self._patrol_unit_ms = x_ms, y_ms
        self.specs: Names[BodySpec] = Names()
        """The bodies that belong on this stage."""
        self.bodies: Mapping[str, Body] = MappingProxyType({})
        """The bodies that are there now. The mapping is replaced, never changed."""
        self.entered: tuple[Stage, ...] = ()
        """The stages that the plan has been on, the present one last."""
        self.enter(sequence.stage)

    def enter(self, stage: Stage) -> None:
        self.stage, self.entered = stage, (*(other for other in self.entered if other is not stage), stage)
        self.motion = motion_of(stage, self._timebase)
        self.estimate = MotionEstimate()
        self.memory = stage.memory or self.memory
        self.screens = self._sequence.screens_on(stage) if stage.screens else self.screens
        self.lost = self._sequence.lost or stage.lost or self.lost
        if stage.screen:
            self.sight = Sight(stage.screen.after(self.sight.screen) if self.sight else stage.screen)
        if (specs := self._sequence.bodies_on(stage)) is not self.specs:
            self._placed = {name: body for name, body in self._placed.items() if name in self._sequence.bodies}
            self.specs, self._sensed = specs, [name for name, spec in specs.items() if spec.sensed_names]
            self._place(specs, {})
            self._show_bodies()

    def note_placing(self) -> None:
        """The character has been put somewhere, so a sensor that sees must look for it there."""
        self.sight = self.sight and Sight(self.sight.screen, is_placed=True)

    def forget_placing(self) -> None:
        """The character may be anywhere, so a sensor that sees must search for it."""
        self.sight = self.sight and Sight(self.sight.screen)

    def bodies_on(self, stage: Stage) -> list[Body]:
        """Give the bodies of a stage as a plan begins, for a picture."""
        specs = self._sequence.bodies_on(stage).items()
        return [self._body(name, spec, at) for name, spec in specs if (at := spec.placed({}))]

    def _body(self, name: str, spec: BodySpec, at: tuple[float, float, float]) -> Body:
        return Body(name, spec, at, self._patrol_unit_ms, lambda: self._clock.now_ms)

    def go_round(self, names: Iterable[str]) -> None:
        self._avoided.update(names)

    def obstruction(self, followed: str | None = None) -> Obstruction | None:
        """Give what a walk has to go round, if there is anything."""
        stage, motion = self.stage, self.motion
        if not (stage.walls or self._avoided) or not motion:
            return None
        known = self._obstructions.get(stage)
        key = followed, len(self._avoided), self.bodies if self._avoided else None
        if not (known and known[0][:2] == key[:2] and known[0][2] is key[2]):
            from bot.planner.obstruction import Obstruction

            avoided = (body for name, body in self.bodies.items() if name in self._avoided and name != followed)
            shapes = {body.name: shape for body in avoided if (shape := _footprint(body, stage.radius))}
            is_same = known and known[1].bodies == shapes
            made = known[1] if known and is_same else Obstruction(stage, shapes, motion)
            known = self._obstructions[stage] = key, made
        return known[1] if stage.walls or known[1].bodies else None

    def trails_on(self, stage: Stage) -> Trails | None:
        """Return the network of a stage's trails, which takes a while the first time."""
        if stage.trails and stage.unit and stage not in self._trails:
            from bot.geometry.trails import Trails

            step = self._timebase.tick / min(map(self._timebase.exact, stage.unit))
            self._trails[stage] = Trails(stage.trails, _TRAIL_TILES if stage.tiles else _TRAIL_TICKS * step)
        return self._trails.get(stage)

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
        if self.motion:
            self.motion.see(values)

    def change_bodies(self, *, remove: Collection[str] = (), restore: Collection[str] = ()) -> None:
        collected = (self.collected | set(remove)) - set(restore)
        if collected != self.collected:
            self.collected = collected
            self._show_bodies()

    def _place(self, names: Iterable[str], values: Mapping[str, float]) -> None:
        moved = False
        for name in names:
            spec, old = self.specs[name], self._placed.get(name)
            if (at := spec.placed(values)) and not (old and (not values or at == (*old.route[0], old.z))):
                self._placed[name] = self._body(name, spec, at)
                moved = True
        if moved:
            self._show_bodies()

    def _show_bodies(self) -> None:
        self.bodies = MappingProxyType({n: body for n, body in self._placed.items() if n not in self.collected})


def _footprint(body: Body, radius: float) -> Shape | None:
    """Give what a character of this radius must keep clear of. Exact contact is a touch, and is judged in float32."""
    shape, reach = body.shape or Shape(body.route, radius=body.radius), body.radius + radius
    if reach < abs(body.z):
        return None
    noise = 1e-6 * (reach + max(abs(part) for point in shape.points for part in point) + 1)
    return shape._replace(radius=math.sqrt(reach**2 - body.z**2) - radius + noise)
