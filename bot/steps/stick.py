"""`stick`: the sticks tilted, for a time or until they are changed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from bot.gamepad import Stick
from bot.planner.records import Action, Cut, Purpose, StepRun
from bot.planner.task import Request, Task
from bot.sequence import values
from bot.sequence.faults import Misread
from bot.sequence.nodes import Node
from bot.sequence.quantities import Duration
from bot.sequence.reading import Reading, accepts, key
from bot.sequence.steps import Step, step_kind


@dataclass(frozen=True, slots=True)
class Sticks:
    left: Stick | None = key(values.tilt, "The left stick as [x, y], each from -1 to 1. Up is positive.", None)
    right: Stick | None = key(values.tilt, "The right stick as [x, y], each from -1 to 1. Up is positive.", None)


@accepts(Sticks)
def _sticks(node: Node, reading: Reading) -> Sticks:
    value = reading.record(Sticks, node, "`left` or `right` with a tilt")
    if value == Sticks():
        raise Misread(node, "this names no stick. Write `stick: {left: [0, 1]}`.")
    return value


@step_kind("stick")
class Tilt(Step):
    stick: Sticks = key(_sticks, "Tilt the sticks. They stay until changed, or for `for`.")
    for_: Duration | None = key(values.duration, "How long, before the sticks go back.", None)

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        left, right = self.stick.left, self.stick.right
        if self.for_ is None:
            task.held.tilt(left, right)
        else:
            length = task.press_length(self.for_, self)
            yield Action(run, length, Purpose.PRESS, left_stick=left, right_stick=right, cut=Cut.IF_LONG)
