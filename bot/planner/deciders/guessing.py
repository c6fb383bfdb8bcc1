"""The decider of a plan. It works out what it can from the variables and from --assume, and guesses the rest."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from bot.planner.deciders.awaiting import Awaited
from bot.planner.deciders.interface import Answer, Decider, Option
from bot.planner.endless import HOUR_MS
from bot.planner.records import Action, Asking, Order, Purpose, Request, StepRun
from bot.planner.task import Role, Task
from bot.planner.timebase import INSTANT
from bot.sequence.conditions import Condition, Formula
from bot.sequence.game_screens import SCREEN, showing
from bot.sequence.quantities import Duration
from bot.sequence.steps import Step

T = TypeVar("T")


class Guesser(Decider):
    def readable(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return ()

    def _once_known(self, find: Callable[[], T | None], names: list[str], run: StepRun) -> Asking[T | None]:
        yield from ()
        return find()

    def truth(self, condition: Condition, run: StepRun) -> Asking[bool | None]:
        yield from ()
        return self._scope.truth(condition)

    def decide(self, option: Option, otherwise: list[Step] | None, run: StepRun) -> Asking[Answer]:
        truth = yield from self.truth(option.condition, run)
        is_met = self.would_start_in(option.steps) if truth is None else truth
        return Answer(0 if is_met else None, is_guess=truth is None)

    def choose(
        self, options: Sequence[Option], run: StepRun, is_time_up: Callable[[], bool], *, needs_one: bool
    ) -> Asking[Answer]:
        while True:
            met, unknown = self._scope.first_met(option.condition for option in options)
            if unknown:
                possible = unknown if met is None else [*unknown, met]
                usual = unknown[0] if met is None and needs_one else met
                return Answer(next((at for at in possible if self.would_start_in(options[at].steps)), usual), True)
            if met is not None or is_time_up():
                return Answer(met)
            self._task.give_up_if_the_walk_has_ended()
            yield self._task.tick(run)

    def watch(self, condition: Condition, run: StepRun, assume: Duration | None, *, quiet: bool = False) -> Awaited:
        return GuessedWait(self._task, condition, run, assume, quiet=quiet)

    def screen(self, run: StepRun, left: str | None, expected: str | None) -> Asking[str | None]:
        yield from ()
        screens, values = self._context.world.screens, self._scope.values
        self._scope.count_use([SCREEN], uses_clock=False)
        assumed = values.get(SCREEN) if SCREEN in self._context.sequence.derived else None
        return expected or left or screens.spelling(assumed or showing(screens, values) or "")

    def unknown_time(self, run: StepRun, assume: Duration | None) -> Iterator[Request]:
        self._context.checks.time_passed()
        yield Action(run, self._task.lengths.of_wait(assume), Purpose.WAIT)

    def idle(self, run: StepRun, uses: Counter[str], end: float) -> Action | None:
        task, context = self._task, self._context
        if (
            uses["change"]
            or uses["clock"]
            or (uses["condition"] and context.sequence.hooks and context.store.variables)
        ):
            context.progress.polled()
            return task.tick(run)
        if not (uses["game"] or end < math.inf):
            return None
        # What a plan guesses or assumes of the game never changes.
        length = context.timebase.at_least(min(end - context.clock.now, context.timebase.from_ms(HOUR_MS)))
        return Action(run, length, Purpose.WAIT) if task.role is Role.MAIN else task.tick(run)

    def carry_out(self, order: Order, run: StepRun, assume: Duration | None) -> Iterator[Request]:
        if order.word not in self._context.sequence.needs:  # a plug-in's hook made this step, so no run could refuse it
            message = f"with no sensor, a hook's `{order.word}` does nothing."
            self._context.faults.warn(run.step.where, "state", message)
        return self.unknown_time(run, assume)

    def restart(self, order: Order, run: StepRun, assume: Duration | None) -> Iterator[Request]:
        return self.unknown_time(run, assume)

    @property
    def guesses(self) -> int:
        return self._context.events.guesses

    def guess(self, run: StepRun, text: str) -> None:
        self._context.events.tell(run, text, is_guess=True)


class GuessedWait(Awaited):
    """A wait whose condition may not be known. It then lasts `assume`, or as little as it can."""

    def __init__(self, task: Task, condition: Condition, run: StepRun, assume: Duration | None, *, quiet: bool) -> None:
        super().__init__(task, condition, run)
        self._is_stated, self._is_quiet = assume is not None, quiet and not isinstance(condition, Formula)
        self._has_told = False
        assumed = assume if self._lacking else None
        self._ends_at = run.recall("assumed", lambda: task.context.clock.now + task.lengths.of_wait(assumed))

    def _work_out(self) -> bool | None:
        return self._scope.truth(self._condition) if self._can_work_out else None

    def _guess(self, text: str) -> float:
        """Note a guess, and return how much of `assume` is left."""
        context = self._task.context
        if self._task.role is Role.DURING:  # so that a loop of guesses lets the walk go on
            context.store.uses["game"] += 1
        if not (self._is_stated or self._has_told):
            self._has_told = True
            context.progress.note_unassumed(self._run.written)
            if not self._is_quiet:
                context.events.tell(self._run, f"{text}, until {self._condition}", is_guess=True)
        return self._ends_at - context.clock.now

    def is_met(self, *, guess: bool) -> Asking[bool]:
        yield from ()
        if (truth := self._was_met or self._truth()) is not None:
            return truth
        left = self._guess("runs once" if not self._run.step.varies else "one pass")
        return left <= INSTANT if self._is_stated else guess

    def is_met_at_once(self, *, is_whole: bool) -> Asking[bool]:
        yield from ()
        if (truth := self._was_met or self._truth()) is None and is_whole:
            self._guess("runs whole")
        return bool(truth)

    def wait(self) -> Iterator[Request]:
        while (truth := self._truth()) is False:
            self._task.give_up_if_the_walk_has_ended()
            yield self._task.tick(self._run)
        if truth is None:
            left = self._guess("no wait")
            self._task.context.checks.time_passed()  # it may, whatever is assumed
            yield Action(self._run, left, Purpose.WAIT)

    def length_left(self) -> float | None:
        if self._truth() is not None:
            return None
        left = self._guess("no time")
        self._task.context.checks.time_passed()
        return left

    @property
    def follows_game(self) -> bool:
        return False
