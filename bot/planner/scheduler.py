"""The scheduler owns game time. It runs tasks, asks the hooks, and gives out holds.

How it works
------------
Steps never touch the clock or the pad. A *task* performs a list of them as a generator, and yields an *action* for each
stretch of time: "push this for so long". The scheduler spends the action, and then resumes the task.

Tasks stand in a stack, with the sequence's own at the bottom. When a hook answers `Do`, its steps become a task on top,
and the one below keeps its half-spent action until they are over. The steps under a `during` are a task *beside* the
stack, which goes on whichever task is on top. The pad shows what earlier steps left down, then the top task's action,
then those beside it. A task that ends takes its action with it, so nothing is left down by mistake.

Whatever ends a step early is thrown into its task: a hook's `Skip`, or the failure of a time-out, for which the tasks
above it are first cancelled. So a step sees its own failure, and one further out can catch it.

A hold is given out as it *begins*, at the length that it has if nothing breaks in. The scheduler then goes through its
ticks, if a hook or a time-out has to be asked at them. If one answers, `CutShort` follows with the hold's true length.
When a step or a hook needs a reading, the scheduler yields `ReadingWanted`, and is sent one.

Why
---
Since a hold is whole from the start, a press is one thing, however many ticks it has: the player times it exactly as it
would blind, and an adapter can queue it. Since readings are asked for and never waited for, the scheduler has no
thread and no wall clock, and a blind plan is this same code with nothing asking for a reading.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import TypeVar

from bot.gamepad import Direction
from bot.geometry import Point
from bot.planner.context import Context
from bot.planner.excerpt import Finished
from bot.planner.held import with_actions
from bot.planner.holds import HoldMaker
from bot.planner.hook_runner import Decision, HookRunner
from bot.planner.readings import Reading
from bot.planner.records import (
    Action,
    Cut,
    CutShort,
    Message,
    PlanFailure,
    PlannedHold,
    Purpose,
    ReadingWanted,
    Skipped,
    StepFailure,
    Stopped,
)
from bot.planner.task import Look, Role, Script, Start, Task
from bot.planner.timebase import INSTANT

T = TypeVar("T")
Planning = Generator[Message, Reading | None, T]
_MOST_INTERRUPTIONS = 1000
_LONGEST_STEER = 60  # ticks, after which a walk checks that it is getting somewhere


@dataclass(slots=True)
class _TimedOut:
    task: Task
    failure: StepFailure


@dataclass(slots=True)
class _Interruption:
    """A hook's steps are running. The rest of its decision follows them."""

    decision: Decision
    began: float
    position: Point


class Scheduler:
    def __init__(self, context: Context, role: Role, script: Callable[[Task], Script]) -> None:
        self._context = context
        self._clock, self._actor, self._world = context.clock, context.actor, context.world
        self._readings, self._progress, self._tick = context.readings, context.progress, context.timebase.tick
        self.holds = HoldMaker(context)
        self._stack = [Task(context, role, script)]
        self._beside: list[Task] = []
        self._hooks: HookRunner | None = None
        self._interruptions: dict[Task, _Interruption] = {}
        self._deferred: Decision | None = None  # its steps wait for the end of a tap and its gap
        self._dos_in_a_row = 0
        self._last_read: tuple[float, bool] = -1, False  # when, and whether urgently

    def run(self) -> Planning[None]:
        """Give out holds until the last task ends. Send a reading for each `ReadingWanted`."""
        stack = self._stack
        if stack[0].role is Role.MAIN and self._context.sequence.hooks:
            self._hooks = HookRunner(self._context)
        try:
            while stack:
                task = stack[-1]
                outcome: Decision | _TimedOut | None
                if (action := task.action) and action.remaining > INSTANT:
                    outcome = yield from self._spend(task, action)
                elif self._deferred and action and action.purpose is Purpose.GAP:
                    outcome, self._deferred = self._deferred, None
                    yield from self._carry_out(outcome, task)
                    continue
                else:
                    outcome = yield from self._resume_top(task)
                if isinstance(outcome, _TimedOut):
                    yield from self._fail(outcome.task, outcome.failure)
                elif outcome and self._accept(outcome, task):
                    yield from self._carry_out(outcome, task)
        finally:
            for task in reversed(stack):
                task.cancel()

    # Running tasks

    def _resume_top(self, task: Task) -> Planning[Decision | _TimedOut | None]:
        """Get its next action, and deal with those that take no time."""
        try:
            request = task.resume()
        except StepFailure as failure:
            if not task.owner:
                raise
            return _TimedOut(task.owner, failure)
        if type(request) is Action:
            if request.purpose is Purpose.ARRIVE and (hooks := self._hooks_for(task, request)):
                return hooks.arrive(request)
            if request.purpose is Purpose.ENTER and request.remaining <= INSTANT:
                return (yield from self._spend(task, request))
        elif request:
            yield from self._serve(request)
        else:
            self._stack.pop()
            if task.owner:
                yield from self._conclude(self._interruptions.pop(task), task.owner)
        return None

    def _serve(self, request: Look | Start | Action) -> Planning[None]:
        if isinstance(request, Look):
            yield from self._read(request)
        elif isinstance(request, Start):
            self._beside.append(request.task)
            yield from self._resume_beside(request.task)

    def _resume_beside(self, task: Task) -> Planning[None]:
        """Run it until it has an action that takes time, or has ended."""
        try:
            while (request := task.resume()) and not (task.action and task.action.remaining > INSTANT):
                yield from self._serve(request)
        except StepFailure as failure:
            assert task.owner
            task.cancel()
            yield from self._fail(task.owner, failure)

    def _fail(self, task: Task, failure: StepFailure) -> Planning[None]:
        """Throw a failure into a task, and cancel those that have broken into it."""
        task.throw(failure)
        if task.role is Role.DURING:
            yield from self._resume_beside(task)
            return
        self._deferred = None
        while self._stack[-1] is not task:
            self._interruptions.pop(above := self._stack.pop())
            above.cancel()

    # Spending time

    def _hooks_for(self, task: Task, action: Action) -> HookRunner | None:
        return self._hooks if task.role is Role.MAIN and action.asks_hooks and not self._deferred else None

    def _spend(self, task: Task, action: Action) -> Planning[Decision | _TimedOut | None]:
        """Give out one hold of an action, unless something breaks in before it begins."""
        self._check_end()
        hooks, now = self._hooks_for(task, action), self._clock.now
        asked_from = now if hooks else self._first_time_out()
        if asked_from <= now + INSTANT and (self._is_on_tick() or (hooks and action.opens_walk and not action.spent)):
            if self._readings.live and (timed_out := (yield from self._look(mid_hold=False))):
                return timed_out
            if hooks and (decision := hooks.decide(action)):
                return decision
        decide = hooks.decide if hooks else None
        return (yield from self._hold(action, action.remaining, action.direction, None, decide, asked_from))

    def _hold(
        self,
        action: Action,
        length: float,
        direction: Direction | None,
        steered_by: str | None,
        decide: Callable[[Action], T | None] | None,
        asked_from: float,
    ) -> Planning[T | _TimedOut | None]:
        """Let at most `length` pass with the pad unchanged. Ask at each tick from `asked_from` on, except the first."""
        clock, actor, tick, is_live = self._clock, self._actor, self._tick, self._readings.live
        began, (x, y) = clock.now, actor.position
        length = min(length, self._progress.end - began)
        beside = [side.action for side in self._beside if side.action] if self._beside else ()
        for other in beside:
            length = min(length, other.remaining)
        x_speed, y_speed = velocity = self._velocity(direction, action.speed)
        end = x + x_speed * length, y + y_speed * length
        if hold := self.holds.make(action, beside, length, direction, end, steered_by):
            yield hold
        outcome: T | _TimedOut | None = None
        if asked_from < began + length:
            index = max(math.floor(began / tick + INSTANT) + 1, math.ceil(asked_from / tick - INSTANT))
            while (passed := index * tick - began) < length - INSTANT:
                clock.move_to(began + passed)
                if direction:
                    actor.move_to((x + x_speed * passed, y + y_speed * passed), direction)
                try:
                    if is_live:
                        outcome = yield from self._look(mid_hold=True)
                    if decide and not outcome:
                        outcome = decide(action)
                except PlanFailure:
                    yield from self._cut_short(hold, passed)
                    raise
                if outcome:
                    yield from self._cut_short(hold, length := passed)
                    break
                index += 1
        if not outcome:
            clock.move_to(began + length)
            if direction:
                actor.move_to(end, direction)
        if direction and self._readings.position_names and (motion := self._world.motion):
            actor.pushed(began, velocity, motion.slowdown_of(direction))
        actor.mark_corner()
        action.remaining -= length
        action.spent += length
        if len(self._stack) == 1:
            self._dos_in_a_row = 0
        if self._beside:
            yield from self._pass_beside(length)
        return outcome

    def _is_on_tick(self) -> bool:
        now, tick = self._clock.now, self._tick
        return math.ceil(now / tick - INSTANT) * tick <= now + INSTANT

    def _cut_short(self, hold: PlannedHold | None, length: float) -> Planning[None]:
        if hold:
            yield CutShort(self.holds.shortened(hold, length))

    def _velocity(self, direction: Direction | None, speed: float) -> Point:
        x, y = self._world.motion.velocities[direction] if direction and self._world.motion else (0, 0)
        return x * speed, y * speed

    def _pass_beside(self, length: float) -> Planning[None]:
        for task in list(self._beside):
            if action := task.action:
                action.remaining -= length
                action.spent += length
                if action.remaining <= INSTANT:
                    yield from self._resume_beside(task)
        self._beside = [task for task in self._beside if task.action]

    def _check_end(self) -> None:
        if self._clock.now >= self._progress.end - INSTANT:
            raise Finished

    # Readings, time-outs and hooks

    def _read(self, look: Look, *, mid_hold: bool = False) -> Planning[None]:
        read_at, was_urgent = self._last_read
        if read_at == self._clock.now and was_urgent >= look.urgent and self._readings.memory is self._world.memory:
            return
        context, memory, start = self._context, self._world.memory, self._progress.start or 0
        actions = (task.action for task in (self._stack[-1], *self._beside))
        rest = with_actions(context.held.state, (action for action in actions if action and (mid_hold or action.spent)))
        reading = yield ReadingWanted(context.timebase.to_ms(self._clock.now - start), memory, look.urgent, rest)
        assert reading
        self._last_read = self._clock.now, look.urgent
        self._readings.take(reading, memory)
        self._world.see(reading.values)
        shown_until = start + context.timebase.from_ms(reading.shows_ms)
        self._actor.see(self._readings.position, shown_until, reading.taken_ms, self._world.motion)

    def _first_time_out(self) -> float:
        """Time-outs wait for the game, so a blind plan has none."""
        if not self._readings.live:
            return math.inf
        return min((guard.time for task in (*self._stack, *self._beside) for guard in task.guards), default=math.inf)

    def _look(self, *, mid_hold: bool) -> Planning[_TimedOut | None]:
        """Take this tick's reading, and ask the time-outs that are due."""
        now = self._clock.now + INSTANT
        due = [(task, guard) for task in (*self._stack, *self._beside) for guard in task.guards if guard.time <= now]
        yield from self._read(Look(urgent=bool(due)), mid_hold=mid_hold)
        for task, guard in due:
            if failure := guard.failure():
                return _TimedOut(task, failure)
        return None

    # What hooks decide

    def _accept(self, decision: Decision, task: Task) -> bool:
        """Record a decision, and tell whether to carry it out now. Steps wait for a press that must stay whole."""
        self.holds.record(decision.said)
        for remove, restore in decision.body_changes:
            self._world.change_bodies(remove=remove, restore=restore)
        action = task.action
        if action and any(decision.dos) and action.cut is Cut.NEVER and (action.spent or action.purpose is Purpose.GAP):
            self._deferred = decision
            return False
        return action is not None  # or else a task beside it has failed at this very instant

    def _carry_out(self, decision: Decision, task: Task) -> Planning[None]:
        action = task.action
        assert action
        self._dos_in_a_row += len(decision.dos)
        if self._dos_in_a_row > _MOST_INTERRUPTIONS and action.purpose not in (Purpose.WAIT, Purpose.SLACK):
            message = f"hooks answered Do {_MOST_INTERRUPTIONS:,} times in a row, so this step never gets its turn."
            raise PlanFailure(action.run.step.where, f"{message} Make the hook answer once for each occasion.")
        interruption = _Interruption(decision, self._clock.now, self._actor.position)
        if not any(decision.dos):
            yield from self._conclude(interruption, task)
            return

        def script(own: Task) -> Script:
            for steps in filter(None, decision.dos):
                with own.on_an_errand():
                    yield from own.perform(steps, action.run)

        self._stack.append(Task(self._context, Role.HOOK, script, task))
        self._interruptions[self._stack[-1]] = interruption

    def _conclude(self, interruption: _Interruption, task: Task) -> Planning[None]:
        """Carry out what is left of a decision once its steps, if it has any, are over."""
        decision, action, actor = interruption.decision, task.action, self._actor
        assert action
        where, away = action.run.step.where, self._clock.now - interruption.began
        if decision.stop and not decision.stop.fault:
            raise Stopped(where, decision.stop.reason)
        if decision.stop:
            self._context.faults.error(where, "hook", decision.stop.reason)
            actor.jump(action.goal.point if action.goal else interruption.position)  # `check` goes on from there
        if decision.stop or decision.skip:
            task.throw(Skipped())
        elif away > 0 or actor.position != interruption.position:
            if action.purpose is Purpose.WALK:
                action.disturbed, action.remaining = True, 0
            elif action.purpose in (Purpose.WAIT, Purpose.SLACK):
                action.remaining -= away  # a wait keeps its deadline, and a press its length
        elif decision.steered_by and not decision.dos and action.remaining > INSTANT:
            yield from self._steer(decision, task, action)

    def _steer(self, decision: Decision, task: Task, action: Action) -> Planning[None]:
        """Walk the hook's way for a tick, or for as long as the hooks answer the same. A walk is then replanned."""
        clock, length = self._clock, self._context.timebase.until_tick(self._clock.now)
        walking, has_changed, asked_from = action.purpose is Purpose.WALK, None, math.inf
        is_last = action.ends_walk and decision.direction is action.direction and action.remaining <= length
        if is_last or not walking:
            length = min(length, action.remaining)
        elif action.way_on and self._hooks:
            has_changed, asked_from = self._hooks.has_changed, clock.now
            length += (_LONGEST_STEER - 1) * self._tick
        end = clock.now + length
        while task.action and end - clock.now > INSTANT:
            self._check_end()
            yield from self._hold(action, length, decision.direction, decision.steered_by, has_changed, asked_from)
            length = end - clock.now
            if self._is_on_tick():
                break
        if walking:
            action.disturbed, action.remaining = True, 0
