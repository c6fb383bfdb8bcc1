"""`try` runs steps that may fail, and recovers."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import ClassVar

from bot.planner.deciders import decider
from bot.planner.records import GameFailure, Request, Script, Skipped, StepFailure, StepRun, Tripwire
from bot.planner.step_runner import (
    ActionStep,
    attempt,
    passes,
    perform_pass,
    recover,
)
from bot.planner.task import Task
from bot.sequence import values
from bot.sequence.conditions import Condition, watched_condition
from bot.sequence.parser import key
from bot.sequence.quantities import Duration
from bot.sequence.steps import UNTOLD, Step, StepCounter, read_steps, step_kind
from bot.steps.repeat import count_or_forever


@step_kind("try")
class Try(ActionStep):
    is_counted: ClassVar[bool] = False
    may_move: ClassVar[bool] = True
    counting_keys: ClassVar[tuple[str, ...]] = ("retries",)

    try_: list[Step] = key(read_steps, "Run these steps, and give them up if one fails.")
    unless: Condition | None = key(watched_condition, "Give them up as soon as this condition is met.", None)
    timeout: values.Limit | None = key(values.time_limit, "Give them up if they have not ended by then.", None)
    retries: float | None = key(count_or_forever, "Try again this often, or `forever`, and then fail.", None)
    else_: list[Step] | None = key(read_steps, "The steps to run each time that they are given up.", None)

    @property
    def varies(self) -> bool:
        return True

    def further_steps(self, count: StepCounter) -> float:
        once = min(UNTOLD, count.steps(self.try_)) + count.steps(self.else_ or [])
        return UNTOLD if self.retries == math.inf else (1 + (self.retries or 0)) * max(1, once)

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        context = task.context
        unless = (yield from decider(task).fixed(self.unless, run)) if self.unless else None
        for retried in passes(task, run):
            began, asked = run.recall("attempt", lambda: (context.clock.now, context.store.uses["game"]))
            is_retried = retried < (self.retries or 0)
            failure = yield from attempt(task, run, self.try_, self._trying(unless, task, run), is_retried=is_retried)
            if not failure:
                return
            with contextlib.suppress(*[GameFailure] * is_retried):  # the retry then fails of it, and `else` runs again
                yield from recover(task, run, self.else_ or [])
            if self.retries is None:
                return
            if not is_retried:
                raise failure
            if context.clock.now == began and context.store.uses["game"] > asked:  # only the game moving on can help
                with contextlib.suppress(Skipped):
                    yield task.tick(run)

    def opening(self, task: Task) -> list[Step] | None:
        return None if self.unless else self.try_

    def sequels(self, run: StepRun, done: list[Step]) -> list[list[Step]]:
        return [self.try_, []] if done is self.else_ and self.retries else [[]]

    def _trying(self, unless: Condition | None, task: Task, run: StepRun) -> Script:
        with contextlib.ExitStack() as block:
            if unless:
                if (truth := (yield from decider(task).truth(unless, run))) is None:
                    decider(task).guess(run, f"never {unless}")
                block.enter_context(task.tripwires.over(self._watching(unless, task, is_told=truth is not None)))
                if truth:
                    yield from task.tripwires.ask_between_steps()
            if isinstance(self.timeout, Duration):
                block.enter_context(task.tripwires.over(self._timing(self.timeout, task)))
            yield from perform_pass(task, run, self.try_)

    def _watching(self, unless: Condition, task: Task, *, is_told: bool) -> Tripwire:
        scope = task.scope

        def ask() -> StepFailure | None:
            if not scope.attempt(lambda: unless.truth(scope.values)):
                return None
            found = f" ({unless.found(scope.values)})" if unless.names else ""
            return StepFailure(unless.where, f"{unless.as_clause()} came true{found}.")

        sensed = scope.from_the_game(unless.names)
        works_blind = is_told or unless.uses_clock or len(sensed) < len(unless.names)
        return Tripwire(task.context.clock.now, ask, bool(sensed), works_blind, between_steps=True)

    def _timing(self, timeout: Duration, task: Task) -> Tripwire:
        guesses = decider(task).guesses

        def ask() -> StepFailure | None:
            if decider(task).guesses > guesses:  # how long it has taken is a guess
                return None
            return StepFailure(self.where, f"timed out after {timeout}. Allow a longer `timeout`.")

        due = task.context.timebase.at_least(task.context.clock.now + task.context.timebase.exact(timeout))
        return Tripwire(due, ask, needs_reading=False, works_blind=True)

    def words(self) -> str:
        return f"try unless {self.unless}" if self.unless else "try"
