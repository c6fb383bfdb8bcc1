"""Asks the hooks, checks their answers, and settles them into one verdict. It knows no hook by name."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from bot.errors import describe, printable, quoted, suggest
from bot.gamepad import Direction
from bot.geometry import Point
from bot.planner.interface import Do, Skip, StageView, Steer, Stop, View, stage_view
from bot.planner.records import Event, PlanFailure, Span
from bot.planner.timebase import INSTANT
from bot.planner.world import World
from bot.sequence.hooks import HookUse
from bot.sequence.loader import steps_from_python
from bot.sequence.steps import Step

_new = tuple.__new__  # a NamedTuple's own constructor takes a tenth of the time of a whole tick


@dataclass(slots=True)
class Verdict:
    steered_by: str | None = None
    direction: Direction | None = None
    dos: list[list[Step]] = field(default_factory=list)
    skip: bool = False
    stop: Stop | None = None


class _Nonsense(Exception):
    pass


def _fresh(value: Any) -> Any:
    """A copy of a setting, so that one plan's hook cannot change the next one's."""
    if isinstance(value, list):
        return [_fresh(item) for item in value]
    return value if isinstance(value, Step) else copy.copy(value)


class Referee:
    def __init__(self, world: World) -> None:
        self._world = world
        self._timebase = world.timebase
        self._hooks = [(use, self._build(use)) for use in world.sequence.hooks]
        self._methods = {
            method: [(use, getattr(hook, method)) for use, hook in self._hooks if hasattr(hook, method)]
            for method in ("decide", "arrive")
        }
        self._did_at: dict[int, float] = {}
        self._steering: tuple[str, Direction | None] | None = None  # only a change of steering is an event
        self._ahead: list[Verdict | None] = []
        self._stage_key: object = None
        self._stage_view: StageView

    @staticmethod
    def _build(use: HookUse) -> Any:
        try:
            return use.hook(**{name: _fresh(value) for name, value in use.settings.items()})
        except (Exception, SystemExit) as error:
            raise PlanFailure(use.where, f"the hook {quoted(use.name)} did not start: {describe(error)}") from error

    def scan(self, span: Span, length: float) -> tuple[float, Verdict | None]:
        """Ask at each tick of the next `length` of a span. Gives how long all were silent, and what broke it."""
        world, tick = self._world, self._timebase.tick
        now, (x, y) = world.now, world.position
        x_speed, y_speed = world.velocity(span.direction, span.speed)
        index = math.ceil(now / tick - INSTANT)
        if self._ahead:
            if verdict := self._ahead.pop():
                return 0, verdict
            index += 1
        elif (
            span.opens_walk
            and index * tick > now + INSTANT
            and (verdict := self.ask(span, now, (x, y), span.direction))
        ):
            return 0, verdict
        while (passed := max(0, index * tick - now)) < length - INSTANT:
            if passed > INSTANT and span.direction:
                world.heading = span.direction
            if verdict := self.ask(span, now + passed, (x + x_speed * passed, y + y_speed * passed), span.direction):
                return passed, verdict
            index += 1
        return length, None

    def scan_steered(self, span: Span, steer: Verdict, length: float) -> float:
        """How much of `length` the hooks go on steering a walk the same way. The next `scan` gives what they said then.

        This is only quicker than coming back for each tick, which a steered hour does 200,000 times.
        """
        world, tick = self._world, self._timebase.tick
        now, (x, y) = world.now, world.position
        x_speed, y_speed = world.velocity(steer.direction, span.speed)
        world.heading = steer.direction or world.heading
        passed = self._timebase.until_tick(now)
        while span.goal and world.motion and passed + tick <= length:
            position = x + x_speed * passed, y + y_speed * passed
            leg = world.motion.leg(position, span.goal.point, span.speed)
            if not leg or leg[0][1] <= tick:
                break
            verdict = self.ask(span, now + passed, position, leg[0][0])
            if world.events or verdict != steer:
                self._ahead.append(verdict)
                break
            passed += tick
        return passed

    def ask(
        self, span: Span, time: float, position: Point, intent: Direction | None, method: str = "decide"
    ) -> Verdict | None:
        world, cue = self._world, span.cue
        if not self._methods[method]:
            return None
        world.seen_ms = time_ms = self._timebase.to_ms(time)
        if self._stage_key != (world.stage, span.speed):
            self._stage_key = world.stage, span.speed
            self._stage_view = stage_view(world.stage, world.motion, span.speed, self._timebase)
        if world.trail and world.trail[-1][0] > time_ms - INSTANT:
            world.trail.pop()
        trail = (*world.trail, (time_ms, position))
        goal = span.goal
        fields = (
            time_ms,
            self._timebase.to_ms(self._timebase.until_tick(time)),
            position,
            world.heading,
            intent,
            False,
            goal.point if goal else None,
            goal.within if goal else 0.0,
            goal.body if goal else None,
            trail,
            world.bodies,
            world.values,
            self._stage_view,
        )
        view = _new(View, fields)
        world.trail = [trail[-1]] if method == "decide" else list(trail)
        verdict, steering = None, None
        for use, decide in self._methods[method]:
            try:
                answer = decide(view)
                if answer is None:
                    continue
                verdict = verdict or Verdict()
                if isinstance(answer, Steer):
                    verdict.steered_by, verdict.direction = use.name, self._direction(answer, view)
                    view = _new(View, (*fields[:4], verdict.direction, True, *fields[6:]))  # intent, steered
                    steering = use.name, verdict.direction
                elif said := self._settle(answer, verdict, use, span, time):
                    world.events.append(Event(time, use.name, said, position))
            except _Nonsense as nonsense:
                raise PlanFailure(cue.step.where, f"the hook {quoted(use.name)} {nonsense}") from None
            except (Exception, SystemExit) as error:
                message = f"the hook {quoted(use.name)} raised {printable(describe(error))}{_blame(error)}"
                raise PlanFailure(cue.step.where, message) from error
        if steering and steering != self._steering:
            world.events.append(Event(time, steering[0], f"steer {steering[1] or 'nowhere'}", position))
        if method == "decide":
            self._steering = steering
        return verdict if verdict and (verdict.steered_by or verdict.dos or verdict.skip or verdict.stop) else None

    @staticmethod
    def _direction(answer: Steer, view: View) -> Direction | None:
        if answer.direction is None or (
            type(answer.direction) is Direction and answer.direction in view.stage.velocities
        ):
            return answer.direction
        try:
            direction = Direction(answer.direction)
        except ValueError:
            remedy = suggest(str(answer.direction), map(str, Direction), "directions")
            raise _Nonsense(f"steered {quoted(str(answer.direction))}, which is no direction. {remedy}") from None
        if direction not in view.stage.velocities:
            lack = "`diagonal: none`" if view.stage.unit_ms else "no `unit`"
            raise _Nonsense(f"steered {direction}, but the stage has {lack}.")
        return direction

    def _settle(self, answer: object, verdict: Verdict, use: HookUse, span: Span, time: float) -> str | None:
        """Add an answer to the verdict, and give its words for the record."""
        if isinstance(answer, Skip):
            verdict.skip = True
            return "skip"
        if isinstance(answer, Stop):
            reason = printable(str(answer.reason))
            text = reason if answer.fault else f"the hook {quoted(use.name)} stopped the run: {reason or 'no reason'}"
            verdict.stop = verdict.stop or Stop(text, answer.fault)
            return f"stop: {reason}" if reason else "stop"
        if not isinstance(answer, Do):
            raise _Nonsense(f"answered {quoted(repr(answer))}. Answer None, or a Steer(), Do(), Skip() or Stop().")
        if time - self._did_at.get(id(use), -1) <= INSTANT:
            return None
        self._did_at[id(use)] = time
        remove, restore = self._bodies(answer.remove), self._bodies(answer.restore)
        try:
            verdict.dos.append(steps_from_python(answer.steps, self._world.sequence, span.cue.step.where))
        except ValueError as error:
            raise _Nonsense(f"answered Do with faulty steps: {error}") from None
        self._world.change_bodies(remove=remove, restore=restore)
        return ", ".join(["do", *(f"remove {name}" for name in remove), *(f"restore {name}" for name in restore)])

    def _bodies(self, names: Iterable[str]) -> list[str]:
        known = self._world.sequence.bodies
        listed = [names] if isinstance(names, str) else list(names)
        for name in listed:
            if name not in known:
                raise _Nonsense(f"named {quoted(str(name))}, which is no body. {suggest(str(name), known, 'bodies')}")
        return listed


def _blame(error: BaseException) -> str:
    """The plug-in's file and line, since its author gets no traceback."""
    trace = error.__traceback__ and error.__traceback__.tb_next
    return f" (in {trace.tb_frame.f_code.co_filename}, line {trace.tb_lineno})" if trace else ""
