"""A condition is a mapping such as `{hp: {below: 50}}`, or an expression such as `hp < 50`."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from bot.errors import quoted
from bot.sequence import values
from bot.sequence.expression_syntax import PLAIN
from bot.sequence.expressions import NUMBER, Expression
from bot.sequence.faults import Misread, Place
from bot.sequence.memory import Variable, value_name
from bot.sequence.nodes import Node, Text, is_empty, place_of
from bot.sequence.operators import equal
from bot.sequence.parser import Parser, accepts, reads_dollars, unknown_key
from bot.sequence.spelling import fold
from bot.sequence.variables import Value, kind_of, shown, written

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "is": equal,
    "not": lambda a, b: not equal(a, b),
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
    dollar: Expression | None = None
    """The limit's expression, if it is written with a `$`."""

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
            value, limit = sensed.get(part.name), part.dollar.evaluate(sensed) if part.dollar else part.limit
            if value is None or limit is None:
                truth = None
            elif not COMPARISONS[part.word](value, limit):
                return False
        return truth

    @property
    def names(self) -> list[str]:
        inside = (name for dollar in self.dollars for name in dollar.names)
        return list(dict.fromkeys([*(part.name for part in self.parts), *inside]))

    @property
    def dollars(self) -> list[Expression]:
        return [part.dollar for part in self.parts if part.dollar]

    @property
    def expressions(self) -> list[Expression]:
        return self.dollars

    def filled(self, results: Mapping[Expression, Any]) -> Condition:
        """Give the condition with its `$` limits fixed, as a step does when it starts."""
        parts = (
            Comparison(p.name, p.word, results[p.dollar], written(results[p.dollar])) if p.dollar else p
            for p in self.parts
        )
        return replace(self, parts=tuple(parts))

    def is_only_sensed(self, sensed: Collection[str]) -> bool:
        """Tell whether nothing but these values of a sensor decides it."""
        names = self.names
        return bool(names) and all(name in sensed for name in names) and not self.uses_clock

    @property
    def uses_clock(self) -> bool:
        return any(expression.uses_clock for expression in self.expressions)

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
            return f"{int(value):#x}" if name in in_hex and not value % 1 else shown(value)

        return ", ".join(f"{name} is {show(name)}" for name in self.names)

    def impossibilities(self, memories: list[Mapping[str, Variable]]) -> Iterator[str]:
        """Give a message for each of its values that can never be as it asks."""
        for name in self.names:
            if not (parts := [part for part in self.parts if part.name == name and not part.dollar]):
                continue
            asked = f"this condition can never be met, since {name} cannot be " + " and ".join(
                p.predicate for p in parts
            )
            variables = [memory[name] for memory in memories if name in memory]
            if not _can_be_met(parts, Variable(address=0, type="f64")):
                yield f"{asked}. All parts of a condition must hold at once, so change one."
            elif variables and not any(_can_be_met(parts, variable) for variable in variables):
                yield f"{asked}: it is {variables[0].describe()}. Check the number, and the `type` and `scale`."


@dataclass(frozen=True)
class Formula(Condition):
    """A condition that is met while its expression is a number other than 0."""

    expression: Expression

    def truth(self, sensed: Mapping[str, float]) -> bool | None:
        return None if (value := self.expression.evaluate(sensed)) is None else bool(value)

    @property
    def names(self) -> list[str]:
        return list(self.expression.names)

    @property
    def expressions(self) -> list[Expression]:
        return [self.expression]

    def __str__(self) -> str:
        return self.expression.text

    def as_clause(self) -> str:
        return f"`{self}`"

    def found(self, sensed: Mapping[str, float]) -> str:
        return super().found(sensed) or "that is not so"


def _can_be_met(parts: list[Comparison], variable: Variable) -> bool:
    """If any value meets all the comparisons, then one beside a limit, or midway between two, does."""
    around = {(a.limit + b.limit) / 2 for a in parts for b in parts}
    candidates = (value for number in around for value in variable.values_near(number))
    return any(all(part.holds_for(value) for part in parts) for value in candidates)


def _comparison(name: str, word: str, node: Node, parser: Parser) -> Comparison:
    text = fold(values.text_of(node, "a number"))
    limit: float
    if isinstance(node, Text) and node.text.translate(PLAIN).startswith("$"):
        return Comparison(name, word, 0, node.text, _numeric(node, parser))
    if text in ("true", "false"):
        limit = values.flag(node, parser)
    elif re.fullmatch(r"0x[0-9a-f]{1,13}|[0-9]{1,15}", text):  # memory holds numbers past the usual limit
        limit = int(text, 16 if "x" in text else 10)
    else:
        limit = values.number(node, parser)
    return Comparison(name, word, limit, text)


def _numeric(node: Text, parser: Parser) -> Expression:
    def check() -> None:
        if expression.kind != NUMBER:
            message = f"{quoted(node.text)} is {expression.kind}, but a number is needed here."
            raise Misread(node, f'{message} Compare it, as in side == "left".')

    expression = Expression(node, parser)
    parser.later(check)
    return expression


def _check_is_number(node: Text, parser: Parser, parameters: dict[str, Value]) -> None:
    if (kind := kind_of(parser.default_of(node.text, parameters))) != NUMBER:
        message = f"{quoted(node.text)} is {kind}, and this form compares only numbers."
        raise Misread(node, f'{message} Use an expression, as in side == "left".')


@reads_dollars()
def comparisons(node: Node, parser: Parser) -> Condition:
    parts = []
    for name_node, wanted in parser.entries(node, "a condition such as {hp: {below: 50}}", exact=True).values():
        name = value_name(name_node, parser)
        parser.later(partial(_check_is_number, name_node, parser, parser.parameters))
        if isinstance(wanted, Text):
            parts.append(_comparison(name, "is", wanted, parser))
            continue
        for word, (word_node, limit) in parser.entries(wanted, "a comparison such as {below: 50}").items():
            if (word := re.sub("[ _]", "-", word)) not in COMPARISONS:
                raise Misread(word_node, unknown_key(word_node.text, COMPARISONS))
            parts.append(_comparison(name, word, limit, parser))
    if not parts:
        raise Misread(node, "this condition is empty. Write one such as {battle: 1} or {hp: {below: 50}}.")
    parser.conditions.append(read := Condition(tuple(parts), place_of(node)))
    return read


@reads_dollars()
@accepts(comparisons, values.name, values.flag, values.number)
def condition(node: Node, parser: Parser) -> Condition:
    if isinstance(node, Text) and not is_empty(node):
        return Formula((), place_of(node), _numeric(node, parser))
    return comparisons(node, parser)


def refuse_random(asked: Condition) -> None:
    if any(expression.uses_random for expression in asked.expressions):
        message = "this condition is asked at every tick, so random() would soon meet it."
        raise Misread(asked.where, f"{message} Draw the number beforehand, with `set: {{luck: $(random())}}`.")


@reads_dollars()
@accepts(condition)
def watched_condition(node: Node, parser: Parser) -> Condition:
    """Read a condition that is asked at every tick."""
    refuse_random(read := condition(node, parser))
    return read
