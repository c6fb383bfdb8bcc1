"""The names that a task's steps can use: the variables, the game's values, and under a routine its parameters."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from bot.planner.context import Context
from bot.planner.interface import READING_MS
from bot.sequence.conditions import Condition
from bot.sequence.faults import Misread
from bot.sequence.variables import Value, Values

T = TypeVar("T")


class Scope:
    def __init__(self, context: Context, parameters: dict[str, Value]) -> None:
        self._context, self._store = context, context.store
        self.parameters = parameters

    @property
    def values(self) -> Values:
        return self._store.values.beside(self.parameters) if self.parameters else self._store.values

    @property
    def variables(self) -> Mapping[str, Value]:
        return {**self._store.variables, **self.parameters}

    def set(self, changes: Mapping[str, Value]) -> None:
        self.parameters.update((name, value) for name, value in changes.items() if name in self.parameters)
        self._store.set({name: value for name, value in changes.items() if name not in self.parameters})
        self._store.uses["change"] += 1

    def from_the_game(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self._store.variables and name not in self.parameters]

    def first_met(self, conditions: Iterable[Condition]) -> tuple[int | None, list[int]]:
        """Return the index of the first condition that is met, and those before it that cannot be told."""
        untold: list[int] = []
        for index, condition in enumerate(conditions):
            if truth := self.truth(condition):
                return index, untold
            untold += [index] * (truth is None)
        return None, untold

    def truth(self, condition: Condition) -> bool | None:
        """Go by the last reading. Return None if the answer turns on what is unknown."""
        self.count_use(condition.names, uses_clock=condition.uses_clock)
        self._store.uses["condition"] += 1
        if repetition := self._context.repetition:
            varies = any(expression.uses_clock or expression.uses_random for expression in condition.expressions)
            inputs = object() if varies else tuple(map(self.values.get, condition.names))
            repetition.note((condition.where, inputs), is_question=True)
        return self.attempt(lambda: condition.truth(self.values))

    def is_being_read(self, names: Iterable[str], since: float) -> bool:
        """Tell whether one of these is text that is still being read, and worth waiting for from this time on."""
        context = self._context
        is_early = context.clock.now - since < context.timebase.from_ms(READING_MS)
        return is_early and not self._store.values.pending.isdisjoint(names)

    def attempt(self, work: Callable[[], T]) -> T | None:
        """End the plan at a fault in a value. If that may be due to a guess, only warn of it, and return None."""
        faults = self._context.faults
        try:
            return work()
        except TypeError:  # a value of the wrong kind, which reading has reported, and `check` is going on
            return None
        except Misread as misread:
            place, message = misread.fault.place, misread.fault.message
            if not (faults.is_softened or self._context.is_unsure):
                raise faults.fatal(place, message) from None
            with faults.softened():
                faults.error(place, "value", message)
            return None

    def count_use(self, names: Iterable[str], *, uses_clock: bool) -> None:
        self._store.uses["game"] += bool(self.from_the_game(names))
        self._store.uses["clock"] += uses_clock
