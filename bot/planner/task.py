"""A task performs one list of steps: the sequence's own, those under one `during`, or those that a hook gave.

Its script is a generator. It yields requests to the scheduler, which throws failures and skips back into it. The
methods of `Task` are what a kind of step can ask for.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from bot.gamepad import Button
from bot.planner.awaiting import Awaited
from bot.planner.context import Context
from bot.planner.interface import unknown_for
from bot.planner.records import Action, Purpose, Skipped, StepFailure, StepRun
from bot.planner.timebase import INSTANT
from bot.sequence import limits
from bot.sequence.conditions import Condition
from bot.sequence.quantities import Duration
from bot.sequence.steps import Step


class Role(Enum):
    MAIN = auto()
    DURING = auto()
    HOOK = auto()


@dataclass(frozen=True)
class Look:
    """This asks for a reading for the present instant. `ReadingWanted` says what `urgent` means."""

    urgent: bool


@dataclass(frozen=True)
class Start:
    """This asks for a task to be run beside the one that asks."""

    task: Task


Request = Action | Look | Start
Script = Generator[Request, None, None]


@dataclass(frozen=True, eq=False)
class Guard:
    """From `time` on, the scheduler asks a guard at every tick, and throws the failure that it gives into its task."""

    time: float
    failure: Callable[[], StepFailure | None]


class _WalkEnded(Exception):
    """A walk is over while an endless loop in its `during` waits for something that may never come."""


class Task:
    def __init__(
        self, context: Context, role: Role, script: Callable[[Task], Script], owner: Task | None = None
    ) -> None:
        self._context = context
        self.sequence, self.timebase, self.clock = context.sequence, context.timebase, context.clock
        self.world, self.actor, self.held, self.readings = context.world, context.actor, context.held, context.readings
        self.faults, self.checks, self.progress = context.faults, context.checks, context.progress
        self.role = role
        self.owner = owner
        """It runs beside this task, or has broken into it. A failure that it does not catch goes there."""
        self.action: Action | None = None
        """This is its layer of the pad."""
        self.guards: list[Guard] = []
        self.walk_has_ended = False
        """Whether the walk that it runs beside has."""
        self._script = script(self)
        self._thrown: Exception | None = None
        self._held_before = context.held.state
        self._carry: float = 0  # the waits so far have fallen short by this many frames
        self._depth = self._endless_loops = 0

    # For the scheduler

    def resume(self) -> Request | None:
        """Run the script up to its next request. It gives None once it has ended."""
        self.action, thrown, self._thrown = None, self._thrown, None
        try:
            request = self._script.throw(thrown) if thrown else next(self._script)
        except StopIteration:
            return None
        if type(request) is Action:
            self.action = request
        return request

    def throw(self, error: Exception) -> None:
        """End its action. The script gets the error when it is next resumed."""
        self.action, self._thrown = None, error

    def cancel(self) -> None:
        """End it where it is. Its releases will never come, so what it has put down is let go."""
        self.action = None
        self._script.close()
        self.held.let_go_since(self._held_before)

    # Steps

    def perform(self, steps: list[Step], parent: StepRun | None) -> Script:
        if self._depth > limits.STEP_DEPTH and parent:
            raise self.faults.fatal(parent.step.where, limits.TOO_DEEP)
        world, readings, lead = self.world, self.readings, self.role is Role.MAIN
        self._depth += 1
        try:
            for step in steps:
                run = self.progress.begin(step, parent, world.stage, self.actor.position, lead=lead)
                if readings.live and readings.memory is not world.memory:  # the first reading from these addresses
                    yield Look(urgent=False)
                try:
                    if step.at is not None:
                        yield from self._wait_until(step.at, run)
                    yield from step.perform(self, run)
                except Skipped:
                    continue
        finally:
            self._depth -= 1

    def perform_inside(self, steps: list[Step], parent: StepRun) -> Script:
        """Perform a step's children, or a routine that it calls, once."""
        self.checks.pass_began(parent.step.where)
        return self.perform(steps, parent)

    def may_lead(self, step: Step) -> bool:
        """Only the task in front may move the character or wait for a person. Elsewhere that is a fault."""
        if self.role is Role.DURING:
            message = "`during` is for presses and timed waits. Put this step before or after the walk."
            self.faults.error(step.where, "during", message)
        return self.role is not Role.DURING

    @contextlib.contextmanager
    def on_an_errand(self) -> Iterator[None]:
        """The steps of one hook's answer start afresh, from where the character is."""
        self._carry = 0
        with self.actor.on_an_errand(is_lost=self.readings.has_lost_position):
            yield

    # Lengths of time

    @property
    def exact_now(self) -> float:
        """This is what the time would be if waits were not rounded."""
        return self.clock.now + self._carry

    def wait_length(self, wait: Duration) -> float:
        """Round a wait, and carry the remainder to the next."""
        exact = self.timebase.exact(wait)
        length = max(0, self.timebase.nearest(exact + self._carry))
        self._carry = exact + self._carry - length
        if exact > 1e-4:
            self.checks.time_will_pass()
        return length

    def press_length(self, duration: Duration, step: Step) -> float:
        length = self.timebase.press(duration)
        if length <= INSTANT:
            self.faults.error(step.where, "for", "a press of no length would be lost. Write `for: 50ms` or the like.")
        return length

    def assumed_length(self, assume: Duration | None, step: Step) -> float:
        if assume is None:
            self.progress.note_unassumed(step)
        return self.wait_length(assume) if assume else 0

    def _wait_until(self, at: Duration, run: StepRun) -> Script:
        clock, timebase = self.clock, self.timebase
        exact = clock.sync + timebase.exact(at)
        due = timebase.nearest(exact)
        if due - clock.now < -INSTANT * 100:
            message = f"`at: {at}` cannot be met: this step starts {timebase.show(clock.now - due)} late."
            self.faults.error(run.step.where, "at", f"{message} Shorten the steps before it, or move it later.")
            return
        self._carry = exact - due
        yield Action(run, due - clock.now, Purpose.SLACK)
        if clock.now - due > INSTANT * 100:
            message = f"a hook's steps run past `at: {at}`, so this step starts {timebase.show(clock.now - due)} late."
            self.faults.warn(run.step.where, "late", f"{message} Shorten them, or move it later.")

    # The game

    def look(self) -> Script:
        """Bring `readings` up to date, for a step to decide by."""
        yield Look(urgent=True)

    def tick(self, run: StepRun, buttons: frozenset[Button] = frozenset()) -> Action:
        """Give the action that waits for the game's next tick."""
        return Action(run, self.timebase.until_tick(self.clock.now), Purpose.WAIT, buttons, follows_game=True)

    @contextlib.contextmanager
    def awaiting(
        self, condition: Condition, run: StepRun, timeout: Duration | None, assume: Duration | None
    ) -> Iterator[Awaited]:
        """Once the time is up, the block fails at any tick that finds the condition unmet, even in a hook's steps."""
        awaited, before = Awaited(self, condition, run, assume), len(self.guards)
        if timeout:
            self.guards.append(Guard(self.clock.now + self.timebase.exact(timeout), lambda: awaited.overdue(timeout)))
        try:
            yield awaited
        finally:
            del self.guards[before:]

    def await_values(
        self, names: tuple[str, ...], run: StepRun, buttons: frozenset[Button]
    ) -> Generator[Request, None, bool]:
        """Take a reading in which these are known, and tell whether that took time. It fails after `patience`."""
        began, patience = self.clock.now, self.world.stage.patience
        yield from self.look()
        while unknown := [name for name in names if name in self.readings.unknown]:
            if self.clock.now - began >= self.timebase.exact(patience) - INSTANT:
                raise StepFailure(run.step.where, f"the walk cannot go on: {unknown_for(unknown, str(patience))}")
            yield self.tick(run, buttons)
            yield from self.look()
        return self.clock.now > began

    # Beside a walk

    def alongside(self, walk: Iterable[Request], during: list[Step], run: StepRun) -> Script:
        """Perform steps beside a walk, until both are over."""
        side = Task(self._context, Role.DURING, lambda task: task.perform(during, run), self)
        try:
            yield Start(side)
            yield from walk
            side.walk_has_ended = True
            while side.action:
                yield Action(run, side.action.remaining, Purpose.WAIT)
        finally:
            if side.action:
                side.cancel()

    @contextlib.contextmanager
    def ending_with_the_walk(self) -> Iterator[None]:
        """An endless loop beside a walk leaves this block, and lets go, if the walk ends as it waits for the game."""
        self._endless_loops += 1
        try:
            yield
        except _WalkEnded:
            self.held.let_go_since(self._held_before)
        finally:
            self._endless_loops -= 1

    def give_up_if_the_walk_has_ended(self) -> None:
        if self.walk_has_ended and self._endless_loops:
            raise _WalkEnded
