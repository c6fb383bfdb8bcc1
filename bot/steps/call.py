"""`do`: runs a routine."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from bot.planner.records import StepRun
from bot.planner.task import Request, Task
from bot.sequence import values
from bot.sequence.reading import key
from bot.sequence.steps import Step, StepCounter, step_kind


@step_kind("do")
class Call(Step):
    is_counted: ClassVar[bool] = False
    may_move: ClassVar[bool] = True

    do: str = key(values.Mention("routine"), "Run a routine.")

    def further_steps(self, count: StepCounter) -> float:
        return count.routine(self.do, self.where)

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        return task.perform_inside(task.sequence.routine(self.do, task.world.stage) or [], run)

    def words(self) -> str:
        return f"do {self.do}"
