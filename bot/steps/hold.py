"""`hold`: buttons down for a time."""

from __future__ import annotations

from collections.abc import Iterator

from bot.gamepad import Button, PadState
from bot.planner.records import Action, Cut, Purpose, StepRun
from bot.planner.task import Request, Task
from bot.sequence import values
from bot.sequence.quantities import Duration
from bot.sequence.reading import key
from bot.sequence.steps import Step, step_kind


@step_kind("hold")
class HoldDown(Step):
    hold: frozenset[Button] = key(values.buttons, "Hold buttons for a time, with no gap after it.")
    for_: Duration = key(values.duration, "How long to hold, such as 500ms. To leave a button down, use `press`.")

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        yield Action(run, task.press_length(self.for_, self), Purpose.PRESS, self.hold, cut=Cut.IF_LONG)

    def words(self) -> str:
        return f"hold {PadState(self.hold)}"

    @property
    def named_buttons(self) -> frozenset[Button]:
        return self.hold
