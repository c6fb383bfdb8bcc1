"""`do` runs a routine."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from bot.errors import quoted
from bot.planner.records import Inside, Request, StepRun
from bot.planner.task import Task
from bot.sequence import values
from bot.sequence.model import Sequence
from bot.sequence.reading import Reading, key
from bot.sequence.routines import Routine
from bot.sequence.steps import Step, StepCounter, step_kind
from bot.steps.assign import Assignments, assignments, check_assignments, worked_out


@step_kind("do", reserved=True)
class Call(Step):
    is_counted: ClassVar[bool] = False
    may_move: ClassVar[bool] = True
    left_by: ClassVar[tuple[str, ...]] = ("routine",)
    counting_keys: ClassVar[tuple[str, ...]] = ("do", "times")

    do: str = key(values.Mention("routine"), "Run a routine.")
    with_: Assignments | None = key(assignments, "Values for the parameters that the routine `takes`.", None)
    times: int = key(values.count, "How many times to run it.", 1)

    def note(self, reading: Reading) -> None:
        def check() -> None:
            for routine in self._named(reading.sequence):
                check_assignments(self.with_ or {}, routine.takes, self._parameters, reading)

        if self.with_ and self.do is not None:
            reading.later(check)

    @property
    def _parameters(self) -> str:
        return f"parameters of {quoted(self.do)}"

    def _named(self, sequence: Sequence) -> list[Routine]:
        """Each stage may have its own routine of this name."""
        return list(dict.fromkeys(filter(None, (sequence.routine(self.do, stage) for stage in sequence.stages))))

    def routines(self, sequence: Sequence) -> list[list[Step]]:
        return [routine.steps for routine in self._named(sequence)]

    def further_steps(self, count: StepCounter) -> float:
        steps = count.routine(self.do, self.where)
        return self.times and self.times * max(steps, self.times > 1)

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        if run.goes_into:
            routine = next(each for each in task.sequence.all_routines() if each.steps is run.goes_into)
            given = dict(run.inside.parameters or {})
        else:
            routine = task.sequence.routine(self.do, task.world.stage) or Routine(steps=[])
            given = (
                (yield from worked_out(self.with_, routine.takes, self._parameters, task, run)) if self.with_ else {}
            )
        for number in (calls := run.passes_left(self.times)):
            with task.scoped(routine.takes | given):
                run.inside = Inside(number, calls.stop, 0, task.scope.parameters)
                yield from task.perform_inside(routine.steps, run)

    def words(self) -> str:
        given = ", ".join(f"{name}: {value}" for name, (_, value) in (self.with_ or {}).items())
        return f"do {self.do}" + (f" with {given}" if given else "") + (f" x{self.times}" if self.times > 1 else "")
