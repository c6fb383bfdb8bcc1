"""A variable holds a number, text, a point or buttons, and keeps the kind of its default."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from bot.errors import quoted
from bot.gamepad import PadState
from bot.geometry import Point
from bot.sequence import limits, values
from bot.sequence.faults import Misread
from bot.sequence.nodes import Items, Node, Pairs, Text, show
from bot.sequence.parser import Parser, accepts
from bot.sequence.quantities import parse_number
from bot.sequence.spelling import fold


class Buttons(str):
    """Several buttons are kept as their text, `l1+r1`, so that they can be compared and written out like one."""

    __slots__ = ()


Value = float | str | Point


class Values(Mapping[str, Any]):
    """The values that an expression can name: a sensor's, the variables and a routine's parameters."""

    def __init__(
        self,
        known: Mapping[str, Any],
        elapsed: Callable[[], float],
        random: Callable[[], float],
        asked: set[str],
        *,
        is_blind: bool,
        pending: frozenset[str] = frozenset(),
    ) -> None:
        """Each name that is looked up is added to `asked`, since text is read only while something needs it."""
        self._known, self.elapsed, self.random, self._asked = known, elapsed, random, asked
        self.is_blind = is_blind
        """Without a sensor, it cannot even be told whether a value would be known."""
        self.pending = pending
        """The names that are unknown only because their text is still being read."""

    def get(self, name: str, default: Any = None) -> Any:
        self._asked.add(name)
        return self._known.get(name, default)

    def __getitem__(self, name: str) -> Any:
        self._asked.add(name)
        return self._known[name]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.get(name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)

    def __repr__(self) -> str:
        return repr(dict(self._known))

    def at(self, elapsed_s: float) -> Values:
        """Return the same values at another time."""
        return self._with(self._known, lambda: elapsed_s)

    def beside(self, more: Mapping[str, Value]) -> Values:
        return self._with({**self._known, **more}, self.elapsed)

    def _with(self, known: Mapping[str, Any], elapsed: Callable[[], float]) -> Values:
        return Values(known, elapsed, self.random, self._asked, is_blind=self.is_blind, pending=self.pending)


def kind_of(value: Value) -> str:
    return "text" if isinstance(value, str) else "a point" if isinstance(value, tuple) else "a number"


def written(value: Value, *, exactly: bool = False) -> str:
    """Write a value as it would be typed. Unless it is to be read back `exactly`, float noise is rounded away."""
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):
        return "({}, {})".format(*(f"{part:.12f}".rstrip("0").rstrip(".") for part in value))
    return str(int(value)) if value == int(value) else repr(value) if exactly else f"{value:.10g}"


def shown(value: Value) -> str:
    """Write a value for a message."""
    return quoted(value) if isinstance(value, str) else written(value)


def listed(variables: Mapping[str, Value]) -> str:
    return ", ".join(f"{name} = {shown(value)}" for name, value in variables.items())


def variable_name(node: Node, parser: Parser) -> str:
    """Give a name as Python's parser would, which makes full-width letters plain."""
    name = unicodedata.normalize("NFKC", values.name(node, parser))
    if not re.fullmatch(r"[^\W\d][\w-]{0,63}", name) or name.lower() in ("true", "false"):
        message = "cannot name a variable. Use up to 64 letters, digits and _, and start with a letter."
        raise Misread(node, f"{show(node)} {message}")
    return name


def _number(text: str) -> float | None:
    """Memory holds numbers past the usual limit, so these may be too."""
    plain = fold(text[:100])
    number: float
    if plain in ("true", "false"):
        return int(plain == "true")
    if whole := re.fullmatch(r"[-+]?(?:(0x[0-9a-f]+|0b[01]+)|[0-9]+)", plain):
        number = int(plain, 0 if whole[1] else 10)
    elif re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?", plain):
        number = float(plain)
    else:
        try:
            number = float(parse_number(plain))
        except ValueError:
            return None
    if abs(number) > limits.RESULT:
        raise ValueError(limits.TOO_LARGE)
    return int(number) if number == int(number) else number


def looks_like_number(text: str) -> bool:
    try:
        return _number(text) is not None
    except ValueError:
        return True


def _text(node: Node, parser: Parser) -> str:
    if isinstance(node, Items):
        return Buttons(str(PadState(values.buttons(node, parser))).replace(" ", ""))
    if not isinstance(node, Text):
        raise Misread(node, f"expected text, but found {show(node)}.")
    if len(node.text) > limits.TEXT:
        raise Misread(node, limits.TOO_LONG)
    return node.text


def _is_point(node: Node) -> bool:
    if isinstance(node, Items):
        return any(isinstance(item, Text) and re.match(r"[-+.ー\d$]", fold(item.text)) for item in node.items[:1])
    return isinstance(node, Pairs) or values.looks_like_point(node)


@accepts(values.number, values.flag, values.name, values.point, values.buttons)
def default_value(node: Node, parser: Parser) -> Value:
    """Read a value whose look decides its kind. What stands in quotes is text, except a point."""
    if isinstance(node, Text) and node.plain and (number := _number(node.text)) is not None:
        return number
    return values.point(node, parser) if _is_point(node) else _text(node, parser)


def value_like(default: Value, name: str, node: Node, parser: Parser, typed: str | None = None) -> Value:
    """Read a value of the same kind as a variable's default. It was `typed` so, before each `$` was worked out."""
    number = _number(node.text) if isinstance(node, Text) else None
    remedy = f"Give it one such as {written(default) or 'hello'}."
    if isinstance(default, tuple):
        if _is_point(node):
            return values.point(node, parser)
    elif isinstance(default, Buttons):
        return Buttons(_text(Items(node.source, node.line, node.column, [node]), parser))
    elif isinstance(default, str):
        if (isinstance(node, Text) or not _is_point(node)) and not (number is not None and values.is_button(default)):
            return str(_text(node, parser))
    elif number is not None:
        return number
    elif isinstance(node, Text) and re.search(r"[-+*/%(]", fold(node.text)):
        remedy = f"To work it out, write $({(typed or node.text)[:60]})."
    elif isinstance(node, Text) and node.text.isidentifier() and node.source.text:
        remedy += f" For the value of that name, write ${node.text[:64]}."
    raise Misread(node, f"{quoted(name)} holds {kind_of(default)}, and {show(node)} is none. {remedy}")


@accepts(values.Named[Value](default_value, "", 0))
def read_defaults(node: Node, parser: Parser) -> dict[str, Value]:
    """Read `vars`, or a routine's `takes`."""
    entries = parser.entries(node, "names and their first values", exact=True)
    if len(entries) > limits.VARIABLES:
        raise Misread(node, f"there are more variables than the limit of {limits.VARIABLES:,}. Use some twice.")
    defaults = {}
    for name, value in entries.values():
        default = parser.attempt(default_value, value)
        defaults[parser.attempt(variable_name, name) or name.text] = 0 if default is None else default
    return defaults
