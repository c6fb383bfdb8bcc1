"""A template is a value of a step in which `$name` or `$(expression)` stands."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import partial

from bot.errors import quoted
from bot.sequence import limits
from bot.sequence.expression_syntax import PLAIN
from bot.sequence.expressions import Expression
from bot.sequence.faults import Misread, Place
from bot.sequence.nodes import Node, Pairs, Text
from bot.sequence.parser import Parser
from bot.sequence.variables import Value, written

_DOLLAR = re.compile(r"^\$([^\W\d]\w*)$|\$(\$|\(|[A-Za-z_][A-Za-z0-9_]*|[^\W\d]\w*)")
_WITH_A_UNIT = re.compile(r"(\w+?)(ms|min|f)|([A-Za-z_][A-Za-z0-9_]*)[^\0-\x7f]+")
_BRACKET_OR_QUOTE = re.compile(r"""[()]|"[^"]*"|'[^']*'""")


def _texts(node: Node) -> Iterator[Text]:
    """Give all its text but the keys."""
    if isinstance(node, Text):
        yield node
    else:
        for item in node.items[1::2] if isinstance(node, Pairs) else node.items:
            yield from _texts(item)


def has_dollar(node: Node, parser: Parser) -> bool:
    return any(_is_template(text, parser) for text in _texts(node))


def _is_template(node: Text, parser: Parser) -> bool:
    text = node.text
    return ("$" in text or "＄" in text) and parser.dollar_names.spelling(text) is None


class Template:
    def __init__(self, node: Node, parser: Parser) -> None:
        self.node = node
        self._pieces = {text: _pieces(text, parser) for text in _texts(node) if _is_template(text, parser)}
        self.expressions = [p for pieces in self._pieces.values() for p in pieces if isinstance(p, Expression)]

    def __str__(self) -> str:
        return _shown(self.node)

    @property
    def whole(self) -> Expression | None:
        """The template's expression, if it consists of nothing else."""
        pieces = self._pieces.get(self.node, []) if isinstance(self.node, Text) else []
        return pieces[0] if len(pieces) == 1 and isinstance(pieces[0], Expression) else None

    def text(self, results: Mapping[Expression, Value]) -> str:
        """Write it out for a person to read."""
        return written(results[whole]) if (whole := self.whole) else _shown(self.filled(results))

    def filled(self, results: Mapping[Expression, Value]) -> Node:
        """Give the node as it would be if these results had been typed."""
        return self._filled(self.node, results) if self._pieces else self.node

    def _filled(self, node: Node, results: Mapping[Expression, Value]) -> Node:
        if not isinstance(node, Text):
            return type(node)(node.source, node.line, node.column, [self._filled(item, results) for item in node.items])
        if (pieces := self._pieces.get(node)) is None:
            return node
        text = "".join(p if isinstance(p, str) else written(results[p], exactly=len(pieces) == 1) for p in pieces)
        if len(text) > limits.TEXT:
            raise Misread(node, limits.TOO_LONG)
        return Text(node.source, node.line, node.column, text)


def _shown(node: Node) -> str:
    if isinstance(node, Text):
        return node.text
    parts = list(map(_shown, node.items))
    if isinstance(node, Pairs):
        return ", ".join(f"{name}: {value}" for name, value in zip(parts[::2], parts[1::2], strict=True))
    return f"[{', '.join(parts)}]"


def _pieces(node: Text, parser: Parser) -> list[str | Expression]:
    if len(node.text) > limits.TEXT:
        raise Misread(node, limits.TOO_LONG)
    pieces: list[str | Expression] = []
    plain, at = node.text.translate(PLAIN), 0
    if braced := re.search(r"(?<!\$)\$\{(\w+)\}", plain):
        raise Misread(node, f"braces mean nothing after a $. Write $({braced[1][:64]}), or $$ for a dollar sign.")
    while dollar := _DOLLAR.search(plain, at):
        pieces.append(node.text[at : dollar.start()])
        start, at = dollar.start() + 1, dollar.end()
        place = Place(node.source, node.line, node.column + dollar.start() + (not node.plain))
        if dollar[2] == "$":
            pieces.append("$")
        elif dollar[2] == "(":
            at = _closing(plain, start, place)
            pieces.append(Expression(node, parser, start + 1, at - 1, is_any_kind=True))
        else:
            if dashed := re.compile(r"\w+(?:-\w+)+").match(plain, start):
                parser.note_dashed(dashed[0], place)
            pieces.append(Expression(node, parser, start, at, is_any_kind=True))
            if split := _WITH_A_UNIT.fullmatch(plain, start, at):
                parser.later(partial(_refuse_joined, split[1] or split[3], split[0], place, parser.parameters, parser))
    return [piece for piece in (*pieces, node.text[at:]) if piece != ""]


def _refuse_joined(name: str, whole: str, place: Place, parameters: Mapping[str, Value], parser: Parser) -> None:
    """A unit after a variable, as in `$delayms`, would otherwise be taken for a sensor's value."""
    sequence = parser.sequence
    known = {*sequence.vars, *parameters, *(value for stage in sequence.stages for value in stage.value_names)}
    if name in known and whole not in known:
        remedy = f"Write $({name}){whole[len(name) :]}, or $({whole}) if a sensor gives it."
        raise Misread(place, f"{quoted(whole)} is read as one name. {remedy}")


def _closing(plain: str, start: int, place: Place) -> int:
    depth = 0
    for token in _BRACKET_OR_QUOTE.finditer(plain, start):
        if not (depth := depth + {"(": 1, ")": -1}.get(token[0], 0)):
            return token.end()
    raise Misread(place, "this $( is never closed. Add the ), or write $$ for a dollar sign.")
