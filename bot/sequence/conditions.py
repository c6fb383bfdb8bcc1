"""Conditions on a sensor's values, such as `{hp: {below: 50}}`."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from bot.sequence import values
from bot.sequence.faults import Misread, Place
from bot.sequence.memory import Variable, value_name
from bot.sequence.nodes import Node, Text, place_of
from bot.sequence.reading import Reading, unknown_key
from bot.sequence.spelling import fold


def _equal(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=2e-7 if a % 1 or b % 1 else 0)  # a float32 never holds 0.1 exactly


COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "is": _equal,
    "not": lambda a, b: not _equal(a, b),
    "below": operator.lt,
    "above": operator.gt,
    "at-least": operator.ge,
    "at-most": operator.le,
}


class Comparison(NamedTuple):
    name: str
    word: str
    limit: float
    written: str
    """The limit as it stands in the file."""

    def holds_for(self, value: float) -> bool:
        return COMPARISONS[self.word](value, self.limit)

    @property
    def predicate(self) -> str:
        """What follows "hp is" in a sentence."""
        return self.written if self.word == "is" else f"{self.word.replace('-', ' ')} {self.written}"


@dataclass(frozen=True)
class Condition:
    """Call a condition with a sensor's values to learn whether it is met. It is not met while one is missing."""

    parts: tuple[Comparison, ...]
    where: Place

    def __call__(self, sensed: Mapping[str, float]) -> bool:
        return self.truth(sensed) is True

    def truth(self, sensed: Mapping[str, float]) -> bool | None:
        """Give None if the answer turns on a value that is missing."""
        truth: bool | None = True
        for part in self.parts:
            if part.name not in sensed:
                truth = None
            elif not part.holds_for(sensed[part.name]):
                return False
        return truth

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(part.name for part in self.parts))

    def __str__(self) -> str:
        return " and ".join(f"{p.name} {'is ' * (p.word in ('is', 'not'))}{p.predicate}" for p in self.parts)

    def as_clause(self) -> str:
        return " and ".join(f"{part.name} is {part.predicate}" for part in self.parts)

    def found(self, sensed: Mapping[str, float]) -> str:
        """Say what its values are, each in the base that the condition writes it in."""
        in_hex = {part.name for part in self.parts if part.written.startswith("0x")}

        def show(name: str) -> str:
            if (value := sensed.get(name)) is None:
                return "unknown"
            return f"{int(value):#x}" if name in in_hex and not value % 1 else f"{value:.{10 if value % 1 else 16}g}"

        return ", ".join(f"{name} is {show(name)}" for name in self.names)

    def impossibilities(self, memories: list[Mapping[str, Variable]]) -> Iterator[str]:
        """Give a message for each of its values that can never be as it asks."""
        for name in self.names:
            parts = [part for part in self.parts if part.name == name]
            asked = f"this condition can never be met, since {name} cannot be " + " and ".join(
                p.predicate for p in parts
            )
            variables = [memory[name] for memory in memories if name in memory]
            if not _can_be_met(parts, Variable(address=0, type="f64")):
                yield f"{asked}. All parts of a condition must hold at once, so change one."
            elif variables and not any(_can_be_met(parts, variable) for variable in variables):
                yield f"{asked}: it is {variables[0].describe()}. Check the number, and the `type` and `scale`."


def _can_be_met(parts: list[Comparison], variable: Variable) -> bool:
    """If any value meets all the comparisons, then one beside a limit, or midway between two, does."""
    around = {(a.limit + b.limit) / 2 for a in parts for b in parts}
    candidates = (value for number in around for value in variable.values_near(number))
    return any(all(part.holds_for(value) for part in parts) for value in candidates)


def _comparison(name: str, word: str, node: Node, reading: Reading) -> Comparison:
    text = fold(values.text_of(node, "a number"))
    limit: float
    if text in ("true", "false"):
        limit = values.flag(node, reading)
    elif re.fullmatch(r"0x[0-9a-f]{1,13}|[0-9]{1,15}", text):  # memory holds numbers past the usual limit
        limit = int(text, 16 if "x" in text else 10)
    else:
        limit = values.number(node, reading)
    return Comparison(name, word, limit, text)


def condition(node: Node, reading: Reading) -> Condition:
    parts = []
    for name_node, wanted in reading.entries(node, "a condition such as {hp: {below: 50}}", exact=True).values():
        name = value_name(name_node, reading)
        if isinstance(wanted, Text):
            parts.append(_comparison(name, "is", wanted, reading))
            continue
        for word, (word_node, limit) in reading.entries(wanted, "a comparison such as {below: 50}").items():
            if (word := re.sub("[ _]", "-", word)) not in COMPARISONS:
                raise Misread(word_node, unknown_key(word_node.text, COMPARISONS))
            parts.append(_comparison(name, word, limit, reading))
    if not parts:
        raise Misread(node, "this condition is empty. Write one such as {battle: 1} or {hp: {below: 50}}.")
    reading.conditions.append(read := Condition(tuple(parts), place_of(node)))
    return read
