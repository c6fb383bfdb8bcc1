"""`to` and `move`: walks. How the character gets there is in planner/motion/."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from bot.errors import quoted
from bot.gamepad import Button, PadState
from bot.geometry import Point, show_point
from bot.planner.motion.guided import GuidedWalk
from bot.planner.motion.reckoned import ReckonedWalk, WalkOrder
from bot.planner.records import Goal, Request, StepFailure, StepRun, Tripped
from bot.planner.task import Task
from bot.sequence import limits, values
from bot.sequence.bodies import BodySpec
from bot.sequence.faults import Misread
from bot.sequence.nodes import Node, Text, place_of
from bot.sequence.quantities import Duration
from bot.sequence.reading import Entries, Reading, accepts, key
from bot.sequence.steps import Step, bare_step, read_step, read_steps, step_kind
from bot.sequence.templates import has_dollar
from bot.steps.until import MayEndEarly, refuse_without_condition


@accepts(values.point, values.name)
def _destination(node: Node, reading: Reading) -> Point | str:
    if values.looks_like_point(node):
        return values.point(node, reading)
    return values.Mention("place or body")(node, reading)


@dataclass(slots=True, kw_only=True, eq=False)
class Walk(MayEndEarly):
    may_move: ClassVar[bool] = True

    hold: frozenset[Button] = key(values.buttons, "Buttons held for the whole walk.", frozenset())
    speed: float = key(values.Between(0.001, 1000), "How many times faster than `unit` this walk goes.", 1.0)
    during: list[Step] | None = key(read_steps, "Presses made alongside the walk.", None)
    within: float | None = key(values.Between(0, limits.NUMBER), "End the walk this many cells from its goal.", None)
    timeout: Duration | None = key(values.nonzero_duration, "Fail if the walk has not ended by then.", None)

    def target(self, waypoint: Point | None) -> Point | str | None:
        """Give the point or the name that it leads to from the last waypoint, which is None after a fault."""
        raise NotImplementedError

    def check(self, entries: Entries) -> None:
        if not self.until:
            refuse_without_condition(entries, "assume")

    def beside(self) -> list[Step] | None:
        return self.during

    @property
    def presses(self) -> PadState:
        return PadState(self.hold or frozenset())

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        return self._walk_until(task, run) if self.until else self._walk(task, run)

    def _walk_until(self, task: Task, run: StepRun) -> Iterator[Request]:
        awaited = yield from self.awaited(task, run)
        if (yield from awaited.is_met_at_once(is_whole=True)):
            return
        with awaited.limited(self.timeout), awaited.ending_the_block():
            yield from self._walk(task, run)
            yield from awaited.wait()

    def _walk(self, task: Task, run: StepRun) -> Iterator[Request]:
        world, actor = task.world, task.actor
        if not task.may_lead(self):
            return
        body = self._body(task)
        needs = task.readings.position_names + (body.sensed_names if body and task.readings.live else ())
        if needs:
            yield from task.await_values(needs, run, self.hold)
        if (target := self.target(actor.waypoint)) is None:
            return
        if not world.motion and world.stage.whole:
            message = "walking needs `unit`, the time to cross one cell. Add `stage: {unit: 100ms}` or the like."
            task.faults.error(world.stage.where or self.where, "unit", message)
        if not world.motion or not actor.waypoint:
            actor.stand(world.locate(target, self.where))
            return
        goal = self._following(task, str(target)) if body else self._reaching(task, target)
        actor.aim(goal.point if goal else None)
        if not goal:
            return
        run.target = goal.point
        order = WalkOrder(goal, self.hold, self.speed, self.timeout, needs, bool(self.until))
        walk = (GuidedWalk if task.readings.position_names else ReckonedWalk)(task, run, order).actions()
        try:
            yield from task.alongside(walk, self.during, run) if self.during else walk
        except (StepFailure, Tripped):  # a later `move` counts from where it stopped
            actor.aim(actor.position)
            raise
        finally:
            if body:
                run.target = actor.position
                actor.aim(actor.position)

    def _body(self, task: Task) -> BodySpec | None:
        name = self.point
        is_name = isinstance(name, str) and not task.sequence.place(name, task.world.stage)
        return task.sequence.bodies.find(str(name)) if is_name else None

    def _reaching(self, task: Task, target: Point | str) -> Goal | None:
        point = task.world.locate(target, self.where)
        return point and Goal(point, self.within or 0.0)

    def _following(self, task: Task, written: str) -> Goal:
        world, name = task.world, task.sequence.bodies.spelling(written)
        assert name and world.motion
        body = task.sequence.bodies[name]
        if body.sensed_names and not task.readings.live:
            task.checks.time_passed()  # only a sensor knows how far it is
        elif name not in world.bodies:
            message = f"{quoted(name)} has been collected, so there is nothing to follow. `restore` it first."
            task.faults.warn(self.where, "gone", message)
        one_tick = task.timebase.tick * self.speed / min(world.motion.unit)
        within = max(body.radius + world.stage.radius, one_tick) if self.within is None else self.within
        return Goal(task.actor.position, within, name)


@step_kind("to", reserved=True)
class To(Walk):
    to: Point | str = key(_destination, "Walk to a point [x, y] or a named place, or follow a body.")

    def target(self, waypoint: Point | None) -> Point | str:
        return self.to

    def words(self) -> str:
        return f"to {self.to if isinstance(self.to, str) else show_point(self.to)}{self.until_words}"

    @property
    def point(self) -> Point | str:
        return self.to


@step_kind("move", reserved=True)
class Move(Walk):
    move: Point = key(values.point, "Walk [dx, dy] from the last waypoint.")

    def target(self, waypoint: Point | None) -> Point | None:
        return waypoint and (waypoint[0] + self.move[0], waypoint[1] + self.move[1])

    def words(self) -> str:
        return f"move {show_point(self.move)}{self.until_words}"

    @property
    def offset(self) -> Point:
        return self.move


@bare_step
def _bare(node: Node, reading: Reading) -> Step:
    try:
        if not isinstance(node, Text) or not has_dollar(node, reading):
            return To(where=place_of(node), to=_destination(node, reading))
    except Misread:  # looking through every waypoint for a `$` first would slow a long route
        if not has_dollar(node, reading):
            raise
    return read_step(To, node, {"to": (Text(node.source, node.line, node.column, "to"), node)}, reading)
