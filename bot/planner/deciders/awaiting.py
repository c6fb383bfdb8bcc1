"""How a step waits for a condition, and how that wait is limited."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator

from bot.planner.records import Asking, Look, Request, StepFailure, StepRun, Tripwire
from bot.planner.task import Task
from bot.planner.timeouts import Timeout, own_timeout, spare, stage_timeout, waiting
from bot.sequence.conditions import Condition
from bot.sequence.values import Limit

_AGES_S = 1e9


def look_for(task: Task, names: Iterable[str]) -> Iterable[Look]:
    """Ask for a reading for this instant, if any of these names is a sensor's."""
    if not (task.context.readings.live and (sensed := task.scope.from_the_game(names))):
        return ()
    task.context.store.ask_for(sensed)
    return [Look(urgent=True)]


def read_for(task: Task, condition: Condition, run: StepRun) -> Iterator[Request]:
    """Ask for a reading, and wait while the condition turns on text that is still being read."""
    began = task.context.clock.now
    yield from look_for(task, condition.names)
    while task.scope.is_being_read(condition.names, began) and task.scope.truth(condition) is None:
        yield task.tick(run)
        yield from look_for(task, condition.names)


class Awaited:
    """One step's wait for a condition, which goes by the readings. A decider makes it."""

    def __init__(self, task: Task, condition: Condition, run: StepRun) -> None:
        self._task, self._scope, self._condition, self._run = task, task.scope, condition, run
        self._was_met = self._has_held = False
        sensed = self._scope.from_the_game(condition.names)
        self._needs_sensor = bool(sensed)
        self._lacking = lacking = [name for name in sensed if name not in task.context.sequence.assumed]
        self._can_work_out = len(lacking) < len(condition.names) or not lacking or condition.uses_clock
        self._began = task.context.clock.now
        if not lacking:
            task.context.note_decision()

    def _work_out(self) -> bool | None:
        return bool(self._scope.truth(self._condition))

    def _truth(self) -> bool | None:
        """Return None if a plan has to guess."""
        if (truth := self._work_out()) and not self._has_held:
            self._has_held = True
            self._task.context.waits.met(self._run, 0)
        return truth

    def is_met(self, *, guess: bool) -> Asking[bool]:
        """Tell whether it is met by now. With no reading and no `assume` to go by, the answer is `guess`."""
        task, condition = self._task, self._condition
        yield from look_for(task, condition.names) if self._was_met else read_for(task, condition, self._run)
        return self._was_met or bool(self._truth())

    def is_met_at_once(self, *, is_whole: bool) -> Asking[bool]:
        """Tell whether the step need not begin. If a plan cannot tell, one that `is_whole` runs for its own length."""
        return self.is_met(guess=False)

    def wait(self) -> Iterator[Request]:
        task = self._task
        while True:
            yield from look_for(task, self._condition.names)
            if self._truth():
                return
            task.give_up_if_the_walk_has_ended()
            yield task.tick(self._run, follows_game=self._needs_sensor)

    @property
    def follows_game(self) -> bool:
        return self._needs_sensor

    def length_left(self) -> float | None:
        """Return how much longer a step with no length of its own lasts, or None if the condition will end it."""
        self._truth()
        return None

    @contextlib.contextmanager
    def limited(self, limit: Limit | None, *, is_open_ended: bool, is_search: bool = False) -> Iterator[None]:
        """Fail the block at any tick after its time-out that finds the condition unmet, and note how it ended.

        One that `is_open_ended` has no length of its own, and so gets the stage's time-out if it has none. One that
        `is_search` may rightly take days, so it gets that only once it is known how long it takes.
        """
        task, run, began = self._task, self._run, self._task.tripwires.own_time
        timeout = own_timeout(limit, task)
        if (
            is_open_ended
            and not limit
            and (least := task.context.waits.longest_expected(run) if is_search else 0) is not None
        ):
            timeout = stage_timeout(task, at_least=least)
        with contextlib.ExitStack() as block:
            if timeout:
                block.enter_context(task.tripwires.over(self._deadline(timeout, is_written=bool(limit))))
            if is_open_ended and (self._needs_sensor or not is_search):  # a loop up to a count of its own is at work
                block.enter_context(waiting(task, run, self._words))
            yield
        if self._has_held and task.context.progress.start is not None:
            task.context.waits.met(run, task.tripwires.own_time - began)

    def _deadline(self, timeout: Timeout, *, is_written: bool) -> Tripwire:
        task = self._task

        def overdue() -> StepFailure | None:
            if self._was_met or self._truth() is not False or (not is_written and self._time_will_meet_it()):
                return None
            remedy = f"{timeout.remedy}, or watch the value with `waypad look`."
            return StepFailure(self._run.step.where, f"timed out after {timeout.shown}: it {self._words()}. {remedy}")

        due = task.context.timebase.at_least(task.context.clock.now + timeout.length)
        return Tripwire(
            due, overdue, self._needs_sensor, self._can_work_out, is_urgent=True, spare=spare(timeout, task)
        )

    def _words(self) -> str:
        return f"waited until {self._condition.as_clause()}, but {self._condition.found(self._scope.values)}"

    def _time_will_meet_it(self) -> bool:
        """Tell whether it waits for `elapsed()`, and so has a length of its own after all."""
        condition, values = self._condition, self._scope.values
        return condition.uses_clock and bool(self._scope.attempt(lambda: condition.truth(values.at(_AGES_S))))

    def run_out(self) -> Iterator[Request]:
        """Note that the step has used up its own length, and whether its very end met the condition."""
        task, run, condition = self._task, self._run, self._condition
        if task.context.progress.start is None or self._has_held or task.context.waits.was_ever_met(run):
            return
        if not any(expression.uses_random for expression in condition.expressions):  # asking would use up a draw
            yield from look_for(task, condition.names)
            if self._truth() is False:
                task.context.waits.missed(
                    run, task.context.timebase.to_ms(task.context.clock.now - task.context.progress.start)
                )

    @contextlib.contextmanager
    def ending_the_block(self, *, is_open_ended: bool = False) -> Iterator[None]:
        """The block ends at the first tick that meets the condition. It lets a hook's steps finish."""
        task = self._task

        def is_met() -> bool:
            self._was_met = bool(self._truth())
            return self._was_met or (is_open_ended and task.walk_has_ended and task.ends_with_the_walk)

        tripwire = Tripwire(
            self._began, is_met, self._needs_sensor, self._can_work_out, is_urgent=True, spares_hooks=True
        )
        with task.tripwires.over(tripwire):
            yield
        task.until_ended_at = task.context.clock.now
        if is_open_ended and not self._was_met:
            task.give_up_if_the_walk_has_ended()

    def remembering(self) -> contextlib.AbstractContextManager[object]:
        """If any tick of the block meets the condition, it counts as met from then on."""

        def remember() -> None:
            self._was_met = self._was_met or bool(self._truth())

        return self._task.tripwires.over(Tripwire(self._began, remember, self._needs_sensor, self._can_work_out))
