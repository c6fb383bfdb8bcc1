"""`wait`: for a duration, for the Enter key, or for a condition."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from bot.planner.records import Action, Purpose, StepRun
from bot.planner.task import Request, Task
from bot.sequence import values
from bot.sequence.conditions import Condition, condition
from bot.sequence.faults import Misread
from bot.sequence.nodes import Node, Pairs
from bot.sequence.quantities import Duration
from bot.sequence.reading import Entries, Reading, accepts, key
from bot.sequence.steps import Step, step_kind


@accepts(values.duration, "enter", condition)
def _awaited(node: Node, reading: Reading) -> Duration | Condition | Literal["enter"]:
    if isinstance(node, Pairs):
        return condition(node, reading)
    return "enter" if values.is_word(node, "enter") else values.duration(node, reading)


def refuse_without_condition(entries: Entries, *words: str) -> None:
    for word in words:
        if word in entries:
            raise Misread(entries[word][0], f"`{word}` does nothing in a step with no condition. Remove it.")


@step_kind("wait")
class Wait(Step):
    wait: Duration | Condition | Literal["enter"] = key(
        _awaited, "Wait for a duration, for `enter`, or for a condition."
    )
    timeout: Duration | None = key(values.nonzero_duration, "Fail if the condition is not met by then.", None)
    assume: Duration | None = key(values.duration, "The time that a plan takes an open-ended wait to last.", None)

    def check(self, entries: Entries) -> None:
        if not isinstance(self.wait, Condition):
            refuse_without_condition(entries, "timeout", *(() if self.wait == "enter" else ("assume",)))

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        if isinstance(self.wait, Duration):
            yield Action(run, task.wait_length(self.wait), Purpose.WAIT)
        elif isinstance(self.wait, Condition):
            with task.awaiting(self.wait, run, self.timeout, self.assume) as awaited:
                yield from awaited.wait()
        elif task.may_lead(self):
            yield Action(run, task.assumed_length(self.assume, self), Purpose.ENTER, asks_hooks=False)

    def words(self) -> str:
        return f"wait {self.wait}"
