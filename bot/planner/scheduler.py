"""The scheduler owns game time. It runs tasks, asks the hooks, and gives out holds.

How it works
------------
Steps never touch the clock or the pad. A *task* performs a list of them as a generator, and yields an *action* for each
stretch of time: "push this for so long". The scheduler spends the action, and then resumes the task.

Tasks stand in a stack, with the sequence's own at the bottom. When a hook answers `Do`, its steps become a task on top,
and the one below keeps its half-spent action until they are over. The steps under a `during` are a task *beside* the
stack, which goes on whichever task is on top. The pad shows what earlier steps left down, then the top task's action,
then those beside it. A task that ends takes its action with it, so nothing is left down by mistake.
While a hook's steps are on top, only hooks with a higher priority are asked.

Whatever ends a step early is thrown into its task: a hook's `Skip`, or the answer of a *tripwire*, for which the tasks
above it are first cancelled. A step sets a tripwire for its `until`, `unless` or `timeout`. The answer becomes a
failure only at that step, so a `try` further in cannot catch it, and one further out can.

A hold is given out as it *begins*, at the length that it has if nothing breaks in. The scheduler then goes through its
ticks, if a hook or a tripwire has to be asked at them. If one answers, `CutShort` follows with the hold's true length.
When a step or a hook needs a reading, the scheduler yields `ReadingWanted`, and is sent one.

A run that can restart its game takes a few readings a second in any case, since they tell when the game is lost. That
fails whichever step is on top. Steps that answer a failure then go on without the game, and any other fails at once.

Why
---
Since a hold is whole from the start, a press is one thing, however many ticks it has: the player times it exactly as it
would blind, and an adapter can queue it. Since readings are asked for and never waited for, the scheduler has no
thread and no wall clock, and a blind plan is this same code with nothing asking for a reading.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import TypeVar

from bot.errors import WaypadError
from bot.gamepad import Direction
from bot.geometry import Point
from bot.planner.context import Context
from bot.planner.excerpt import Finished
from bot.planner.held import with_actions
from bot.planner.holds import HoldMaker
from bot.planner.hook_runner import Decision, HookRunner
from bot.planner.interface import Blocked
from bot.planner.motion.model import Push
from bot.planner.readings import Reading
from bot.planner.records import (
    Action,
    Cut,
    CutShort,
    GameFailure,
    Look,
    Message,
    PlanFailure,
    PlannedHold,
    Purpose,
    ReadingWanted,
    Request,
    Script,
    Skipped,
    Start,
    StepFailure,
    Stopped,
    Tripped,
    Tripwire,
)
from bot.planner.step_runner import perform_errand
from bot.planner.task import SHORTEST_GAP, Role, Task
from bot.planner.timebase import INSTANT

T = TypeVar("T")
Planning = Generator[Message, Reading | None, T]
_Tripwires = list[tuple[Task, Tripwire]]
_MOST_INTERRUPTIONS = 1000
_WATCH_EVERY_MS = 250
_LONGEST_STEER = 60  # ticks, after which a walk checks that it is getting somewhere


@dataclass(slots=True)
class _Throw:
    """An exception that is to be thrown into a task."""

    task: Task
    error: StepFailure | Tripped


@dataclass(slots=True)
class _Turn:
    """What the scheduler keeps about a task on the stack."""

    deferred: Decision | None = None
    """A decision whose steps wait for the end of a tap and its gap."""
    dos_in_a_row: int = 0
    broken_into: tuple[Decision, float, Point] | None = None
    """A hook's steps are running, since this time and from this position. The rest of its decision follows them."""


class Scheduler:
    def __init__(self, context: Context, role: Role, script: Callable[[Task], Script]) -> None:
        self._context = context
        self._clock, self._actor, self._world = context.clock, context.actor, context.world
        self._readings, self._progress, self._tick = context.readings, context.progress, context.timebase.tick
        self._shortest_gap = context.timebase.press(SHORTEST_GAP)
        self._holds = HoldMaker(context)
        self._stack = [Task(context, role, script)]
        self._turns = [_Turn()]
        self._beside: list[Task] = []
        self._hooks: HookRunner | None = None
        self._last_read: tuple[float, bool] = -math.inf, False  # when, and whether urgently
        self._watch_every = context.timebase.from_ms(_WATCH_EVERY_MS) if context.sequence.can_restart else None

    def run(self) -> Planning[None]:
        """Give out holds until the last task ends. Send a reading for each `ReadingWanted`."""
        stack, turns = self._stack, self._turns
        if self._context.sequence.hooks:
            self._hooks = HookRunner(self._context)
        try:
            while stack:
                task, turn = stack[-1], turns[-1]
                action = task.action
                outcome: Decision | _Throw | None
                if turn.deferred and action and self._until_break(action, turn.deferred) <= INSTANT:
                    outcome, turn.deferred = turn.deferred, None
                    yield from self._carry_out(outcome, task)
                    continue
                if action and action.remaining > INSTANT:
                    outcome = yield from self._spend(task, action)
                else:
                    outcome = yield from self._resume_top(task)
                if isinstance(outcome, _Throw):
                    yield from self._throw(outcome.task, outcome.error)
                elif outcome and self._accept(outcome, task):
                    yield from self._carry_out(outcome, task)
        finally:
            for task in reversed(stack):
                task.cancel()

    # Running tasks

    def _resume_top(self, task: Task) -> Planning[Decision | _Throw | None]:
        """Get its next action, and deal with those that take no time."""
        try:
            request = task.resume()
        except StepFailure as failure:
            if not task.owner:
                raise
            return _Throw(task.owner, failure)
        if type(request) is Action:
            if request.purpose is Purpose.ARRIVE and (hooks := self._hooks_for(task, request)):
                return hooks.arrive(request)
            if request.purpose is Purpose.ENTER and request.remaining <= INSTANT:
                return (yield from self._spend(task, request))
        elif request:
            yield from self._serve(request)
            return self._game_failure(task)
        else:
            self._pop()
            if task.owner:
                yield from self._conclude(task.owner)
        return None

    def _serve(self, request: Request) -> Planning[None]:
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
                if lost := self._game_failure(task):
                    task.throw(lost.error)
        except StepFailure as failure:
            assert task.owner
            task.cancel()
            yield from self._throw(task.owner, failure)

    def _throw(self, task: Task, error: StepFailure | Tripped) -> Planning[None]:
        """Throw something into a task, and cancel those that have broken into it."""
        task.throw(error)
        if task.role is Role.DURING:
            if task.owner and (waiting := task.owner.action) and waiting.awaits_side:
                waiting.remaining = 0
            yield from self._resume_beside(task)
            return
        while self._stack[-1] is not task:
            self._pop().cancel()

    def _game_failure(self, task: Task) -> _Throw | None:
        outage = self._readings.outage
        if not outage or (outage.caught_by and task.is_reacting) or not task.open_runs:
            return None
        return _Throw(task, GameFailure(task.open_runs[-1].step.where, outage))

    def _pop(self) -> Task:
        self._turns.pop()
        task = self._stack.pop()
        if self._turns and (broken_into := self._turns[-1].broken_into):
            self._stack[-1].tripwires.was_away(self._clock.now - broken_into[1])
        return task

    # Spending time

    def _hooks_for(self, task: Task, action: Action) -> HookRunner | None:
        if not (self._hooks and action.asks_hooks):
            return None
        deferred = self._turns[-1].deferred
        return self._hooks.above(deferred.priority if deferred else task.priority)

    def _spend(self, task: Task, action: Action) -> Planning[Decision | _Throw | None]:
        """Give out one hold of an action, unless something breaks in before it begins."""
        self._check_end()
        hooks, length, now = self._hooks_for(task, action), action.remaining, self._clock.now
        tripwires: _Tripwires = []
        if len(self._stack) > 1 or task.tripwires.active or self._beside:
            for owner, tripwire, time in self._tripwires():
                if time <= now + INSTANT:
                    tripwires.append((owner, tripwire))
                else:
                    length = min(length, time - now)
        asks_hooks = hooks is not None and (self._is_on_tick() or (action.leg.is_first and not action.spent))
        looks = tripwires or ((asks_hooks or self._watch_every) and self._readings.live)
        if looks and (tripped := (yield from self._ask_tripwires(tripwires, for_hooks=asks_hooks, mid_hold=False))):
            return tripped
        if hooks and asks_hooks and (decision := hooks.decide(action)):
            return decision
        if deferred := self._turns[-1].deferred:
            length = min(length, self._until_break(action, deferred))
        decide = hooks.decide if hooks else None
        return (yield from self._hold(action, length, action.leg.direction, None, decide, tripwires))

    def _hold(
        self,
        action: Action,
        length: float,
        direction: Direction | None,
        steered_by: str | None,
        decide: Callable[[Action], T | None] | None,
        tripwires: _Tripwires,
    ) -> Planning[T | _Throw | None]:
        """Let at most `length` pass with the pad unchanged. Ask at each tick but the first."""
        clock, actor, tick, is_live = self._clock, self._actor, self._tick, self._readings.live
        began, (x, y) = clock.now, actor.position
        if (until_end := self._progress.end - began) < length:
            length = until_end
        beside = [side.action for side in self._beside if side.action] if self._beside else ()
        for other in beside:
            length = min(length, other.remaining)
        push = self._push(action, direction, is_steered=bool(steered_by))
        x_speed, y_speed = (
            (push.velocity[0] * action.leg.speed, push.velocity[1] * action.leg.speed) if push else (0, 0)
        )
        idle = actor.windup_left(push, self._world.motion)
        moving = length - idle if length > idle else 0
        end = x + x_speed * moving, y + y_speed * moving
        if hold := self._holds.make(action, beside, length, push, end, steered_by):
            yield hold
        outcome: T | _Throw | None = None
        if decide or tripwires or (is_live and self._watch_every):
            index = math.floor(began / tick + INSTANT) + 1
            while (passed := index * tick - began) < length - INSTANT:
                clock.move_to(began + passed)
                if direction and passed > idle:
                    actor.move_to((x + x_speed * (passed - idle), y + y_speed * (passed - idle)), direction)
                try:
                    if tripwires or is_live:
                        outcome = yield from self._ask_tripwires(tripwires, for_hooks=bool(decide), mid_hold=True)
                    if decide and not outcome:
                        outcome = decide(action)
                except WaypadError:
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
        actor.showed(push, idle - length if idle > length else 0)
        if push and self._readings.position_names:
            actor.pushed(began, idle, (x_speed, y_speed), push.slowdown)
        actor.mark_corner()
        action.remaining -= length
        action.spent += length
        self._turns[-1].dos_in_a_row = 0
        if self._beside:
            yield from self._pass_beside(length)
        return outcome

    def _is_on_tick(self) -> bool:
        now, tick = self._clock.now, self._tick
        return math.ceil(now / tick - INSTANT) * tick <= now + INSTANT

    def _cut_short(self, hold: PlannedHold | None, length: float) -> Planning[None]:
        if hold:
            yield CutShort(self._holds.shortened(hold, length))

    def _push(self, action: Action, direction: Direction | None, *, is_steered: bool) -> Push | None:
        if (
            action.leg.push
            and direction is action.leg.push.direction
            and (not is_steered or action.leg.push.is_pressed)
        ):
            return action.leg.push
        return self._world.motion.pushes.get(direction) if direction and self._world.motion else None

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

    # Readings and tripwires

    def _read(self, look: Look, *, mid_hold: bool = False) -> Planning[None]:
        read_at, was_urgent = self._last_read
        is_fresh = read_at == self._clock.now and was_urgent >= look.urgent
        sight = self._world.sight
        if (
            is_fresh
            and self._readings.memory is self._world.memory
            and self._readings.sight is sight
            and not look.order
        ):
            return
        context, memory, start = self._context, self._world.memory, self._progress.start or 0
        actions = (task.action for task in (self._stack[-1], *self._beside))
        rest = with_actions(context.held.state, (action for action in actions if action and (mid_hold or action.spent)))
        at_ms = context.timebase.to_ms(self._clock.now - start)
        position, wanted = self._actor.position, context.store.take_wanted()
        reading = yield ReadingWanted(at_ms, memory, look.urgent, rest, look.order, sight, position, wanted)
        assert reading
        self._last_read = self._clock.now, look.urgent
        self._readings.take(reading, memory, sight)
        self._world.see(reading.values)
        shown_until = start + context.timebase.from_ms(reading.shows_ms)
        self._actor.see(self._readings.position, shown_until, reading.taken_ms, self._world.motion)

    def _tripwires(self) -> Iterator[tuple[Task, Tripwire, float]]:
        """Yield each tripwire that counts now, with its task and the time from which it is asked."""
        top, is_live = self._stack[-1], self._readings.live
        for task in (*self._stack, *self._beside):
            is_broken_into = task is not top and task.role is not Role.DURING
            for tripwire in task.tripwires.active:
                if (is_live or tripwire.works_blind) and not (tripwire.spares_hooks and is_broken_into):
                    yield task, tripwire, tripwire.time + tripwire.spare * is_broken_into

    def _ask_tripwires(self, tripwires: _Tripwires, *, for_hooks: bool, mid_hold: bool) -> Planning[_Throw | None]:
        """Take this tick's reading if it is needed, and ask the tripwires, the outermost first."""
        urgencies = [tripwire.is_urgent for _, tripwire in tripwires if tripwire.needs_reading]
        is_due = self._watch_every and self._clock.now >= self._last_read[0] + self._watch_every
        if self._readings.live and (for_hooks or urgencies or is_due):
            yield from self._read(Look(urgent=any(urgencies)), mid_hold=mid_hold)
        if self._readings.outage and (lost := self._game_failure(self._stack[-1])):
            return lost
        for task, tripwire in tripwires:
            if answer := tripwire.ask():
                return _Throw(task, Tripped(tripwire, answer))
        return None

    # What hooks decide

    def _accept(self, decision: Decision, task: Task) -> bool:
        """Record a decision, and tell whether to carry it out now. Steps wait for a press that must stay whole."""
        self._context.events.answered(decision.said)
        for remove, restore in decision.body_changes:
            self._world.change_bodies(remove=remove, restore=restore)
        self._world.go_round(decision.go_round)
        turn, action = self._turns[-1], task.action
        if action and decision.has_steps and (turn.deferred or self._until_break(action, decision) > INSTANT):
            turn.deferred = decision.before(turn.deferred) if turn.deferred else decision
            return False
        return action is not None  # or else a task beside it has failed at this very instant

    def _until_break(self, action: Action, decision: Decision) -> float:
        """Give how much more of an action must pass before a hook's steps can break in."""
        if action.cut is not Cut.NEVER:
            return 0
        if action.purpose is not Purpose.GAP:
            return math.inf if action.spent else 0
        return min(action.remaining, self._shortest_gap - action.spent) if decision.priority > 0 else action.remaining

    def _carry_out(self, decision: Decision, task: Task) -> Planning[None]:
        action, turn = task.action, self._turns[-1]
        assert action
        turn.dos_in_a_row += len(decision.dos)
        if turn.dos_in_a_row > _MOST_INTERRUPTIONS and action.purpose not in (Purpose.WAIT, Purpose.SLACK):
            message = f"hooks answered Do {_MOST_INTERRUPTIONS:,} times in a row, so this step never gets its turn."
            raise PlanFailure(action.run.step.where, f"{message} Make the hook answer once for each occasion.")
        turn.broken_into = decision, self._clock.now, self._actor.position
        if not decision.has_steps:
            yield from self._conclude(task)
            return

        def script(own: Task) -> Script:
            for own.priority, steps in decision.dos:
                if steps:
                    yield from perform_errand(own, steps, action.run)

        self._stack.append(Task(self._context, Role.HOOK, script, task))
        self._turns.append(_Turn())

    def _conclude(self, task: Task) -> Planning[None]:
        """Carry out what is left of a decision once its steps, if it has any, are over."""
        action, actor, broken_into = task.action, self._actor, self._turns[-1].broken_into
        assert action
        assert broken_into
        decision, began, position = broken_into
        where, away, stop = action.run.step.where, self._clock.now - began, decision.stop
        if isinstance(stop, Blocked) and any(below.is_trying for below in self._stack):
            return task.throw(StepFailure(where, stop.reason))
        if stop and not stop.fault:
            raise Stopped(where, stop.reason)
        if stop:
            self._context.faults.error(where, "hook", stop.reason)
            actor.jump(action.leg.goal.point if action.leg.goal else position)  # `check` goes on from there
        if stop or decision.skip:
            task.throw(Skipped())
        elif away > 0 or actor.position != position or decision.go_round:
            if action.purpose is Purpose.WALK:
                action.leg.is_disturbed, action.remaining = True, 0
            elif action.purpose in (Purpose.WAIT, Purpose.SLACK, Purpose.GAP):
                action.remaining -= away  # a wait keeps its deadline, and a press its length
        elif decision.steered_by and not decision.dos and action.remaining > INSTANT:
            yield from self._steer(decision, task, action)
        return None

    def _steer(self, decision: Decision, task: Task, action: Action) -> Planning[None]:
        """Walk the hook's way for a tick, or for as long as the hooks answer the same. A walk is then replanned."""
        clock, length = self._clock, self._context.timebase.until_tick(self._clock.now)
        walking, has_changed = action.purpose is Purpose.WALK, None
        is_last = action.leg.is_last and decision.direction is action.leg.direction and action.remaining <= length
        if is_last or not walking:
            length = min(length, action.remaining)
        elif action.leg.way_on and (hooks := self._hooks_for(task, action)) and not any(self._tripwires()):
            has_changed = hooks.has_changed
            length += (_LONGEST_STEER - 1) * self._tick
        end = clock.now + length
        while task.action and end - clock.now > INSTANT:
            self._check_end()
            yield from self._hold(action, length, decision.direction, decision.steered_by, has_changed, [])
            length = end - clock.now
            if self._is_on_tick():
                break
        if walking:
            action.leg.is_disturbed, action.remaining = True, 0
