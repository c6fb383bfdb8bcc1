"""`repeat`: steps again and again, for a count, for ever, or until a condition is met."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator
from typing import ClassVar

from bot.planner.awaiting import Awaited
from bot.planner.records import Skipped, StepRun
from bot.planner.task import Request, Role, Task
from bot.sequence import values
from bot.sequence.conditions import Condition, condition
from bot.sequence.nodes import Node, Text
from bot.sequence.quantities import Duration
from bot.sequence.reading import Entries, Reading, accepts, key
from bot.sequence.spelling import fold
from bot.sequence.steps import Step, StepCounter, read_steps, step_kind
from bot.steps.wait import refuse_without_condition

_FOREVER = math.inf


@accepts(values.count, "forever")
def _passes(node: Node, reading: Reading) -> float:
    if isinstance(node, Text) and fold(node.text)[:1].isalpha():
        return values.OneOf({"forever": _FOREVER})(node, reading)
    return values.count(node, reading)


@step_kind("repeat")
class Repeat(Step):
    is_counted: ClassVar[bool] = False
    may_move: ClassVar[bool] = True

    repeat: float = key(_passes, "Run `steps` this many times, or `forever`.")
    steps: list[Step] = key(read_steps, "List the steps to repeat under `steps`.")
    until: Condition | None = key(condition, "Start no further pass once this condition is met.", None)
    timeout: Duration | None = key(values.nonzero_duration, "Fail if `until` is not met by then.", None)
    assume: Duration | None = key(values.duration, "The time after which a plan takes `until` to be met.", None)

    def check(self, entries: Entries) -> None:
        if not self.until:
            refuse_without_condition(entries, "timeout", "assume")

    def further_steps(self, count: StepCounter) -> float:
        passes = self.repeat
        if self.until and passes == _FOREVER:  # a plan makes one, or as many as fit in `assume`
            passes = 1 + (float(self.assume.ms / 16 + self.assume.frames) if self.assume else 0)
        return passes and passes * max(1, count.steps(self.steps))

    @property
    def endless_loop(self) -> list[Step] | None:
        return self.steps if self.repeat == _FOREVER and not self.until else None

    @property
    def varies(self) -> bool:
        return self.until is not None

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        if self.endless_loop is not None and task.role is Role.HOOK:
            raise task.faults.fatal(self.where, "a hook's steps must end, or the run never goes on. Give a count.")
        began = task.clock.now
        with contextlib.ExitStack() as scope:
            until = None
            if self.until:
                until = scope.enter_context(task.awaiting(self.until, run, self.timeout, self.assume))
            if self.repeat == _FOREVER:
                with task.ending_with_the_walk():
                    yield from self._for_ever(task, run, until)
                return
            for _ in range(int(self.repeat)):
                if until and (yield from until.is_met(guess=False)):
                    return
                yield from task.perform_inside(self.steps, run)
        # Faults, hooks and the game can all cut steps short, and then the loop is not to blame.
        if task.clock.now == began and not (task.faults.has_errors or task.sequence.hooks or task.readings.live):
            task.checks.looped_in_no_time(self.repeat, self.where)

    def _for_ever(self, task: Task, run: StepRun, until: Awaited | None) -> Iterator[Request]:
        for number in itertools.count():
            if task.walk_has_ended or (until and (yield from until.is_met(guess=number > 0))):
                return
            began = task.clock.now
            yield from task.perform_inside(self.steps, run)
            if task.clock.now == began and task.readings.live:  # there is nothing to do until the game moves on
                with contextlib.suppress(Skipped):  # a hook's Skip ends a step of the loop, never the loop
                    yield task.tick(run)

    def words(self) -> str:
        return "repeat forever" if self.repeat == _FOREVER else f"repeat {self.repeat:,}"
