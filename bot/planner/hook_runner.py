"""The hook runner asks the hooks, checks their answers, and settles them into one decision. It knows none by name.

Asking changes nothing in the plan. The decision lists the effects, and the scheduler carries them out.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from bot.errors import describe, printable, quoted, suggest
from bot.gamepad import Direction
from bot.planner.context import Context
from bot.planner.interface import Answer, Blocked, Do, GoRound, Hook, HookView, Skip, StageView, Steer, Stop, stage_view
from bot.planner.records import Action, PlanFailure
from bot.planner.timebase import INSTANT
from bot.plugins import own_method
from bot.sequence.faults import Misread
from bot.sequence.hooks import HookUse
from bot.sequence.loader import steps_from_python
from bot.sequence.steps import Step

if TYPE_CHECKING:
    from bot.planner.obstruction import Obstruction

_new = tuple.__new__  # a NamedTuple's own constructor takes a tenth of the time of a whole tick
_Methods = list[tuple[HookUse, Callable[[HookView], Answer]]]


@dataclass(slots=True)
class Decision:
    steered_by: str | None = None
    direction: Direction | None = None
    dos: tuple[tuple[float, list[Step]], ...] = ()
    """Each is a priority and steps, the highest first."""
    body_changes: tuple[tuple[list[str], list[str]], ...] = ()
    """Each is the bodies to remove, and those to restore."""
    go_round: frozenset[str] = frozenset()
    skip: bool = False
    stop: Stop | None = None
    stop_priority: float = -math.inf
    said: tuple[tuple[str, str], ...] = ()
    """Each is a hook's name and its answer in words, for the plan's events."""

    @property
    def has_steps(self) -> bool:
        return bool(self.dos) and any(steps for _, steps in self.dos)

    @property
    def priority(self) -> float:
        return self.dos[0][0]

    def before(self, later: Decision) -> Decision:
        """Join it with one of a lower priority that is still waiting."""
        return Decision(dos=self.dos + later.dos, skip=self.skip or later.skip, stop=self.stop or later.stop)


class _Nonsense(Exception):
    pass


def _fresh(value: Any) -> Any:
    """Copy a setting, so that one plan's hook cannot change the next one's."""
    if isinstance(value, list):
        return [_fresh(item) for item in value]
    return value if isinstance(value, Step) else copy.copy(value)


def _observe(method: Callable[[HookView], object], view: HookView) -> Answer:
    method(view)
    return None


class HookRunner:
    def __init__(self, context: Context) -> None:
        self._context = context
        hooks = [(use, self._build(use)) for use in context.sequence.hooks]
        self._all_deciders = [(use, method) for use, hook in hooks if (method := own_method(hook, Hook.decide))]
        self._all_arrivers = [(use, method) for use, hook in hooks if (method := own_method(hook, Hook.arrive))]
        self._observers: _Methods = [
            (use, partial(_observe, method)) for use, hook in hooks if (method := own_method(hook, Hook.observe))
        ]
        self._deciders, self._arrivers, self._above = self._all_deciders, self._all_arrivers, -math.inf
        self._did_at: dict[int, float] = {}
        self._steering: tuple[str, Direction | None] | None = None  # only a change of steering is an event
        self._unused: list[Decision | None] = []
        self._stage: object = None
        self._speed = 1.0
        self._stage_view: StageView

    @staticmethod
    def _build(use: HookUse) -> Any:
        try:
            return use.hook(**{name: _fresh(value) for name, value in use.settings.items()})
        except (Exception, SystemExit) as error:
            raise PlanFailure(use.where, f"the hook {quoted(use.name)} did not start: {describe(error)}") from error

    def above(self, priority: float) -> HookRunner | None:
        """From now on, ask only the hooks with a higher priority than this. The others may only observe.

        Return None if no hook would do either.
        """
        if priority != self._above:
            self._above = priority
            self._deciders = [pair for pair in self._all_deciders if pair[0].priority > priority]
            self._deciders += [pair for pair in self._observers if pair[0].priority <= priority]
            self._arrivers = [pair for pair in self._all_arrivers if pair[0].priority > priority]
        return self if self._deciders else None

    def decide(self, action: Action) -> Decision | None:
        if self._unused:
            return self._unused.pop()
        decision = self._ask(self._deciders, action, afresh=True)
        self._steering = (decision.steered_by, decision.direction) if decision and decision.steered_by else None
        return decision

    def has_changed(self, action: Action) -> bool:
        """Tell whether a steered walk has to be replanned. If a new answer is why, `decide` gives that next."""
        action.leg.direction = action.leg.way_on() if action.leg.way_on else None
        if not action.leg.direction:
            return True
        if (decision := self.decide(action)) and not (decision.said or decision.go_round):
            return False
        self._unused.append(decision)
        return True

    def arrive(self, action: Action) -> Decision | None:
        return self._ask(self._arrivers, action, afresh=False) if self._arrivers else None

    def _ask(self, methods: _Methods, action: Action, *, afresh: bool) -> Decision | None:
        context, clock, goal = self._context, self._context.clock, action.leg.goal
        world, actor, readings, timebase = context.world, context.actor, context.readings, context.timebase
        if self._stage is not world.stage or self._speed != action.leg.speed:
            self._stage, self._speed = world.stage, action.leg.speed
            self._stage_view = stage_view(world.stage, world.motion, action.leg.speed, timebase)
        obstruction = world.obstruction(goal.body if goal else None)
        is_open = obstruction and partial(self._is_open, obstruction)
        fields = [
            clock.now_ms,
            timebase.to_ms(timebase.until_tick(clock.now)),
            actor.position,
            actor.heading,
            action.leg.direction,
            False,
            goal.point if goal else None,
            goal.within if goal else 0.0,
            goal.body if goal else None,
            actor.trail(afresh=afresh),
            world.bodies,
            values := context.store.values,
            self._stage_view,
            readings.unknown,
            bool(readings.position_names),
            is_open,
            values.pending,
        ]
        view: HookView | None = None
        decision, walkable = None, self._stage_view.velocities
        for use, method in methods:
            try:
                view = view or _new(HookView, fields)
                answer = method(view)
                if answer is None:
                    continue
                if not isinstance(answer, Steer):
                    decision = self._settle(answer, decision, use, action)
                elif not (readings.unknown and readings.has_lost_position):  # with no position, nothing can steer
                    direction = answer.direction
                    if direction is not None and not (type(direction) is Direction and direction in walkable):
                        direction = self._direction(answer, view)
                    if is_open and direction and not is_open(direction):  # the walk leads instead
                        continue
                    decision = decision or Decision()
                    decision.steered_by, decision.direction = use.name, direction
                    fields[4], fields[5] = direction, True  # later hooks see them as `intent` and `steered`
                    view = None
            except _Nonsense as nonsense:
                raise PlanFailure(action.run.step.where, f"the hook {quoted(use.name)} {nonsense}") from None
            except Misread as misread:  # in an expression of its settings
                with context.faults.softened(when=context.is_unsure):
                    context.faults.error(misread.fault.place, "value", misread.fault.message)
            except (Exception, SystemExit) as error:
                message = f"the hook {quoted(use.name)} raised {printable(describe(error))}{_blame(error)}"
                raise PlanFailure(action.run.step.where, message) from error
        if decision and decision.dos:  # a Stop does not wait for the steps of a lower priority
            dos = (do for do in decision.dos if do[0] >= decision.stop_priority)
            decision.dos = tuple(sorted(dos, key=lambda do: -do[0]))
        if decision and decision.steered_by and (decision.steered_by, decision.direction) != self._steering:
            decision.said += ((decision.steered_by, f"steer {decision.direction or 'nowhere'}"),)
        return decision

    def _is_open(self, obstruction: Obstruction, direction: Direction) -> bool:
        (x, y), (x_speed, y_speed) = self._context.actor.position, self._stage_view.velocities[direction]
        return obstruction.allows(
            (x, y), (x + x_speed * self._stage_view.tick_ms, y + y_speed * self._stage_view.tick_ms)
        )

    @staticmethod
    def _direction(answer: Steer, view: HookView) -> Direction:
        try:
            direction = Direction(str(answer.direction))
        except ValueError:
            remedy = suggest(str(answer.direction), map(str, Direction), "directions")
            raise _Nonsense(f"steered {quoted(str(answer.direction))}, which is no direction. {remedy}") from None
        if direction not in view.stage.velocities:
            lack = "`diagonal: none`" if view.stage.unit_ms else "no `unit`"
            raise _Nonsense(f"steered {direction}, but the stage has {lack}.")
        return direction

    def _settle(self, answer: object, so_far: Decision | None, use: HookUse, action: Action) -> Decision | None:
        """Add any answer but a Steer to the decision."""
        decision, now = so_far or Decision(), self._context.clock.now
        if isinstance(answer, GoRound):
            decision.go_round |= answer.names
            return decision
        if isinstance(answer, Skip):
            decision.skip, words = True, "skip"
        elif isinstance(answer, Stop):
            reason, kind = printable(str(answer.reason)), Blocked if isinstance(answer, Blocked) else Stop
            text = reason if answer.fault else f"the hook {quoted(use.name)} stopped the run: {reason or 'no reason'}"
            decision.stop, words = decision.stop or kind(text, answer.fault), f"stop: {reason}" if reason else "stop"
            decision.stop_priority = max(decision.stop_priority, use.priority)
        elif not isinstance(answer, Do):
            raise _Nonsense(f"answered {quoted(repr(answer))}. Answer None, or a Steer(), Do(), Skip() or Stop().")
        elif now - self._did_at.get(id(use), -1) <= INSTANT:
            return so_far
        else:
            self._did_at[id(use)] = now
            remove, restore = self._bodies(answer.remove), self._bodies(answer.restore)
            try:
                steps = steps_from_python(answer.steps, self._context.sequence, action.run.step.where)
            except Misread as error:
                raise _Nonsense(f"answered Do with faulty steps: {error}") from None
            decision.dos += ((use.priority, steps),)
            decision.body_changes += ((remove, restore),)
            words = ", ".join(["do", *(f"remove {name}" for name in remove), *(f"restore {name}" for name in restore)])
        decision.said += ((use.name, words),)
        return decision

    def _bodies(self, names: Iterable[str]) -> list[str]:
        known = self._context.sequence.all_bodies
        listed = [names] if isinstance(names, str) else list(names)
        for name in listed:
            if name not in known:
                raise _Nonsense(f"named {quoted(str(name))}, which is no body. {suggest(str(name), known, 'bodies')}")
        return listed


def _blame(error: BaseException) -> str:
    """Give the plug-in's file and line, since its author gets no traceback."""
    trace = error.__traceback__ and error.__traceback__.tb_next
    return f" (in {trace.tb_frame.f_code.co_filename}, line {trace.tb_lineno})" if trace else ""
