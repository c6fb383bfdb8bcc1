"""`tap`: a press and the gap after it, once or many times."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from typing import ClassVar

from bot.gamepad import Button, PadState
from bot.planner.records import Action, Cut, Purpose, Request, Skipped, StepRun
from bot.planner.task import SHORTEST_GAP, Task
from bot.planner.timebase import INSTANT
from bot.sequence import values
from bot.sequence.parser import key
from bot.sequence.quantities import Duration
from bot.sequence.steps import StepCounter, step_kind
from bot.steps.until import MayEndEarly


@step_kind("tap", reserved=True)
class Tap(MayEndEarly):
    instead: ClassVar[Mapping[str, str]] = {"repeat": "Write `times` to repeat a tap."}
    counting_keys: ClassVar[tuple[str, ...]] = ("times",)

    tap: frozenset[Button] = key(values.buttons, "Press and release a button, or a list of them together.")
    for_: Duration = key(values.duration, "How long it stays down. The default is 50ms.", SHORTEST_GAP)
    gap: Duration = key(values.duration, "How long it stays up afterwards. The default is 50ms.", SHORTEST_GAP)
    times: int | None = key(values.count, "How many taps. With `until`, the most.", None)

    def further_steps(self, count: StepCounter) -> float:
        return count.passes_until(self.until, 1) if self.times is None else self.times

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        if (down := task.lengths.of_press(self.for_, self)) <= INSTANT:
            return
        if not self.until:
            for _ in range(1 if self.times is None else self.times):
                yield from self._once(down, task, run)
            return
        awaited = yield from self.awaited(task, run)
        with awaited.limited(self.timeout, is_open_ended=self.times is None), awaited.remembering():
            for number in itertools.count() if self.times is None else range(self.times):
                if self.times is None and (yield from awaited.is_met(guess=number > 0)):
                    return
                if self.times is not None and (yield from awaited.is_met_at_once(is_whole=True)):
                    return
                task.give_up_if_the_walk_has_ended()
                yield from self._once(down, task, run)
            yield from awaited.run_out()

    def _once(self, down: float, task: Task, run: StepRun) -> Iterator[Request]:
        return tapping(self.tap, down, self.gap, task, run)

    def words(self) -> str:
        return f"tap {PadState(self.tap)}" + (f" x{self.times}" if (self.times or 0) > 1 else "") + self.until_words

    @property
    def named_buttons(self) -> frozenset[Button]:
        return self.tap


def tapping(buttons: frozenset[Button], down: float, gap: Duration, task: Task, run: StepRun) -> Iterator[Request]:
    """Press once and leave a gap. Nothing cuts either short."""
    timebase = task.context.timebase
    yield from task.gap_before(buttons, run, is_tap=True)
    task.context.checks.tapped(buttons, run.step.where)
    press = Action(run, down, Purpose.TAP, buttons, cut=Cut.NEVER)
    try:
        yield press
    except Skipped:
        if press.spent:  # or the next tap would join this one
            yield Action(run, timebase.press(SHORTEST_GAP), Purpose.GAP, cut=Cut.NEVER, asks_hooks=False)
        raise
    yield Action(run, timebase.press(gap), Purpose.GAP, cut=Cut.NEVER)
