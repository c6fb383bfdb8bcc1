"""This is how a step waits for a condition: by the readings if there are any, and otherwise by what it assumes."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

from bot.planner.records import Action, Purpose, StepFailure, StepRun
from bot.planner.timebase import INSTANT
from bot.sequence.conditions import Condition
from bot.sequence.quantities import Duration

if TYPE_CHECKING:
    from bot.planner.task import Request, Task


class Awaited:
    """A step that began blind, before --from, goes by the readings as soon as there are some."""

    def __init__(self, task: Task, condition: Condition, run: StepRun, assume: Duration | None) -> None:
        self._task, self._condition, self._run = task, condition, run
        self._is_stated = assume is not None
        self._assumed = 0 if task.readings.live else task.assumed_length(assume, run.step)
        self._assumed_end = task.clock.now + self._assumed

    def is_met(self, *, guess: bool) -> Generator[Request, None, bool]:
        """With no reading and no `assume` to go by, the answer is `guess`."""
        task = self._task
        if not task.readings.live:
            return task.clock.now >= self._assumed_end - INSTANT if self._is_stated else guess
        yield from task.look()
        return self._condition(task.readings.values)

    def wait(self) -> Iterator[Request]:
        task = self._task
        if not task.readings.live:
            task.checks.time_passed()  # it may, whatever is assumed
            yield Action(self._run, self._assumed, Purpose.WAIT)
            return
        while not (yield from self.is_met(guess=True)):
            task.give_up_if_the_walk_has_ended()
            yield task.tick(self._run)

    def overdue(self, timeout: Duration) -> StepFailure | None:
        """Give the step's failure, unless the condition is met."""
        values = self._task.readings.values
        if self._condition(values):
            return None
        waited = f"it waited until {self._condition.as_clause()}, but {self._condition.found(values)}"
        message = f"timed out after {timeout}: {waited}. Allow a longer `timeout`, or check the address."
        return StepFailure(self._run.step.where, message)
