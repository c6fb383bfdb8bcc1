"""`tap`: a press and the gap after it, once or many times."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import ClassVar

from bot.gamepad import Button, PadState
from bot.planner.records import Action, Cut, Purpose, Skipped, StepRun
from bot.planner.task import Request, Task
from bot.planner.timebase import INSTANT
from bot.sequence import values
from bot.sequence.quantities import Duration, parse_duration
from bot.sequence.reading import key
from bot.sequence.steps import Step, StepCounter, step_kind

_SHORT = parse_duration("50ms")


@step_kind("tap")
class Tap(Step):
    instead: ClassVar[Mapping[str, str]] = {"repeat": "Write `times` to repeat a tap."}

    tap: frozenset[Button] = key(values.buttons, "Press and release a button, or a list of them together.")
    for_: Duration = key(values.duration, "How long it stays down. The default is 50ms.", _SHORT)
    gap: Duration = key(values.duration, "How long it stays up afterwards. The default is 50ms.", _SHORT)
    times: int = key(values.count, "How many taps.", 1)

    def further_steps(self, count: StepCounter) -> float:
        return self.times

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        down, gap = task.press_length(self.for_, self), task.timebase.press(self.gap)
        for _ in range(self.times if down > INSTANT else 0):
            task.progress.count_work()
            task.checks.tapped(self.tap, self.where)
            press = Action(run, down, Purpose.TAP, self.tap, cut=Cut.NEVER)
            try:
                yield press
            except Skipped:
                if press.spent:  # or the next tap would join this one
                    yield Action(run, task.timebase.press(_SHORT), Purpose.GAP, asks_hooks=False)
                raise
            yield Action(run, gap, Purpose.GAP, cut=Cut.NEVER)

    def words(self) -> str:
        return f"tap {PadState(self.tap)}" + (f" x{self.times}" if self.times > 1 else "")

    @property
    def named_buttons(self) -> frozenset[Button]:
        return self.tap
