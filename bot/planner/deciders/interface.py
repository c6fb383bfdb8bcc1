"""The questions that a step can ask."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from bot.planner.deciders.awaiting import Awaited
from bot.planner.records import Action, Asking, Order, Request, StepRun
from bot.planner.task import Task
from bot.sequence.conditions import Condition
from bot.sequence.expressions import Expression
from bot.sequence.quantities import Duration
from bot.sequence.steps import Step
from bot.sequence.variables import Value

T = TypeVar("T")


class Option(NamedTuple):
    condition: Condition
    steps: list[Step]


class Answer(NamedTuple):
    option: int | None
    """The index of the option that is met, if any."""
    is_guess: bool = False


class Decider(ABC):
    def __init__(self, task: Task) -> None:
        self._task, self._context, self._scope = task, task.context, task.scope

    # Values

    @abstractmethod
    def readable(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """Return these names of the game's values if there are readings to wait for, and otherwise none."""

    @abstractmethod
    def _once_known(self, find: Callable[[], T | None], names: list[str], run: StepRun) -> Asking[T | None]:
        """Return what `find` does, once that is not None. Without readings, there is nothing to wait for."""

    def values(
        self, expressions: list[Expression], run: StepRun, *, is_only_shown: bool = False
    ) -> Asking[dict[Expression, Value]]:
        """Work out these expressions, once all of them are known. The guess for one that is not is 0."""
        results: dict[Expression, Any] = run.recall(expressions[0], dict) if expressions else {}
        names, scope = [name for expression in expressions for name in expression.names], self._scope

        def all_known() -> bool | None:
            scope.count_use(names, uses_clock=any(expression.uses_clock for expression in expressions))
            values = scope.values
            for expression in expressions:
                results[expression] = scope.attempt(lambda: expression.evaluate(values))  # noqa: B023 - called at once
            return None not in results.values() or None

        if expressions and not results and not (yield from self._once_known(all_known, names, run)):
            unknown = [expression for expression in expressions if results[expression] is None]
            self.guess(run, ", ".join(f"{expression} is 0" for expression in unknown))
            results |= dict.fromkeys(unknown, 0)
        if repetition := self._context.repetition:
            repetition.note((run.written, () if is_only_shown else tuple(results.values())), is_question=True)
        return results

    def fixed(self, condition: Condition, run: StepRun) -> Asking[Condition]:
        """Work out the `$` limits of a condition, as its step starts."""
        dollars = condition.dollars
        return condition.filled((yield from self.values(dollars, run))) if dollars else condition

    # Conditions

    @abstractmethod
    def truth(self, condition: Condition, run: StepRun) -> Asking[bool | None]:
        """Tell whether a condition is met at this instant, or return None if that is not known."""

    @abstractmethod
    def decide(self, option: Option, otherwise: list[Step] | None, run: StepRun) -> Asking[Answer]:
        """Tell whether an option is met, once that can be told."""

    @abstractmethod
    def choose(
        self, options: Sequence[Option], run: StepRun, is_time_up: Callable[[], bool], *, needs_one: bool
    ) -> Asking[Answer]:
        """Return the first option that is met, once there is one or the time is up."""

    @abstractmethod
    def watch(self, condition: Condition, run: StepRun, assume: Duration | None, *, quiet: bool = False) -> Awaited:
        """Return what a step waits for a condition with. If it is `quiet`, a guess at a mapping is no event."""

    @abstractmethod
    def screen(self, run: StepRun, left: str | None, expected: str | None) -> Asking[str | None]:
        """Return the name of the screen that the game has settled on, "" for none, or None if it cannot be told.

        The screen that should have been `left` is given time to go. A plan takes the `expected` one to have come.
        """

    # Time

    @abstractmethod
    def unknown_time(self, run: StepRun, assume: Duration | None) -> Iterable[Request]:
        """Let the time pass that only the game could have told, if a plan is to assume it."""

    @abstractmethod
    def idle(self, run: StepRun, uses: Counter[str], end: float) -> Action | None:
        """After a pass that took no time and asked these things, return the wait until the next could go otherwise."""

    @abstractmethod
    def carry_out(self, order: Order, run: StepRun, assume: Duration | None) -> Iterable[Request]:
        """Have the emulator load or save a state, and wait until it has."""

    @property
    def can_restart(self) -> bool:
        """Whether there is a game with a `launch` to restart. A plan has none."""
        return False

    @abstractmethod
    def restart(self, order: Order, run: StepRun, assume: Duration | None) -> Iterable[Request]:
        """Have the game ended and started again, and wait until it has been."""

    # Guesses

    @property
    def guesses(self) -> int:
        """How often it has guessed so far."""
        return 0

    def guess(self, run: StepRun, text: str) -> None:  # noqa: B027 - the game needs no guesses
        """Note what is taken to happen, since it cannot be told."""

    def lets_the_run_end(self) -> bool:
        """Tell whether a `finish`, or a `fail` that nothing catches, takes effect."""
        return True

    def would_start_in(self, steps: list[Step] | None) -> bool:
        """Tell whether the part that is played has yet to begin, among these steps or below them."""
        return False

    def takes_the_exit(self, steps: list[Step], guesses_before: int) -> bool:
        """Tell whether a loop that has a `leave` is taken to have been left."""
        return False
