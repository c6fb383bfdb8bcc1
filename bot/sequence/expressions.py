"""An expression such as `hp < 30 and not caught` is data. Python's parser reads it, and nothing of Python runs it.

The parser's tree is turned into small functions, by a table of what is allowed. All else is refused as it is read, so
no attribute, import or other call can be reached. None stands for an unknown value, and spreads to what turns on it.
"""

from __future__ import annotations

import ast
import itertools
import math
import operator
import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from bot.errors import quoted, suggest
from bot.geometry.legs import round_ties_up
from bot.sequence import limits, phrases
from bot.sequence.faults import Fault, Misread, Place
from bot.sequence.nodes import Text
from bot.sequence.parser import Parser
from bot.sequence.spelling import INVISIBLE, TO_ASCII
from bot.sequence.variables import Value, Values, kind_of

Evaluate = Callable[[Mapping[str, Any]], Any]
NUMBER, TEXT = kind_of(0), kind_of("")

PLAIN = TO_ASCII | dict.fromkeys(map(ord, INVISIBLE + "\n"), " ")
PLAIN |= dict(zip(map(ord, "×ﾗ÷“”„‘’"), "**/" + '"' * 3 + "''", strict=True))
"""A table that makes look-alikes plain, one for one."""
_TOKEN = re.compile(r"""("[^"]*"|'[^']*')|(?<![\w.])0+(?=\d)|[$≤≥≠≦≧]|\b(?:has|is)\b""")
_AFTER_AN_OPERAND = re.compile(r"""(?:[)\]"']|\b(?!(?:and|or|not|in|is)\b)\w+)\s*$""")
_SIGNS = {"≤": "<=", "≦": "<=", "≥": ">=", "≧": ">=", "≠": "!="}
_SLIPS = {
    r"&&": "Write `and`.",
    r"\|\|": "Write `or`.",
    r"!(?!=)": "Write `not`.",
    r"=[<>]|<>": "Write <=, >= or !=.",
    r"(?<![=!<>])=(?!=)": "To compare, write ==.",
    r"\bnot\s+has\b": 'Write `not` first, as in not message has "gone".',
    r"\b(contains|includes)\b": "Write `has`.",
    r"\b(AND|OR|NOT|IN|HAS)\b": "Write it in small letters.",
    r"\d(ms|s|min|h|f)\b": "An expression has no units. `elapsed()` counts seconds.",
}


def equal(a: Value, b: Value) -> bool:
    if isinstance(a, str) and isinstance(b, str) and phrases.ReadText in (type(a), type(b)):
        return phrases.is_same(a, b)
    if isinstance(a, str | tuple) or isinstance(b, str | tuple):
        return a == b
    return math.isclose(a, b, rel_tol=2e-7) if a % 1 or b % 1 else a == b  # a float32 never holds 0.1 exactly


def _bitwise(apply: Callable[[int, int], int]) -> Callable[[float, float], float]:
    def bitwise(a: float, b: float) -> float:
        if a % 1 or b % 1:
            raise ArithmeticError(f"{a if a % 1 else b:g} has no bits, since it is not whole. Put round() round it.")
        if apply in (operator.lshift, operator.rshift) and not 0 <= b <= 64:
            raise ArithmeticError(f"this shifts by {b:g} bits. The limits are 0 and 64.")
        return apply(int(a), int(b))

    return bitwise


def _round(number: float, digits: float = 0) -> float:
    scale = 10.0 ** max(-20, min(20, int(digits)))
    return round_ties_up(number * scale) / scale


_ARITHMETIC: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitAnd: _bitwise(operator.and_),
    ast.BitOr: _bitwise(operator.or_),
    ast.LShift: _bitwise(operator.lshift),
    ast.RShift: _bitwise(operator.rshift),
}
_UNARY: dict[type, Callable[[float], float]] = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Not: operator.not_}
_ORDERS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_HAS = {ast.Is, ast.IsNot}
_FUNCTIONS: dict[str, tuple[Callable[..., float] | None, int, int, str]] = {
    "abs": (abs, 1, 1, "abs(x - 5)"),
    "min": (min, 2, 100, "min(hp, 50)"),
    "max": (max, 2, 100, "max(hp, 50)"),
    "round": (_round, 1, 2, "round(x)"),
    "known": (None, 1, 1, "known(hp)"),
    "value": (None, 1, 1, 'value("boss-hp")'),
    "elapsed": (None, 0, 0, "elapsed()"),
    "random": (None, 0, 0, "random()"),
}
"""Each has its meaning if that is plain, the fewest and the most arguments, and an example."""
_Part = tuple[Evaluate, Callable[[], str]]
"""Two functions: one works out a part of an expression, and one tells its kind once every name's is known."""


class Expression:
    """Making one raises Misread for what is wrong in it, and leaves its names and kinds for `parser` to check."""

    def __init__(
        self, node: Text, parser: Parser, start: int = 0, end: int | None = None, *, is_any_kind: bool = False
    ) -> None:
        self.text = node.text[start:end]
        self.where = Place(node.source, node.line, node.column + start + (not node.plain))
        self.names: dict[str, None] = {}
        self.uses_clock = self.uses_random = False
        self._parser, self._parameters = parser, parser.parameters
        if len(self.text) > limits.EXPRESSION:
            message = f"this expression is longer than the limit of {limits.EXPRESSION:,} characters."
            raise Misread(self.where, f"{message} Work out a part of it with `set`.")
        tree = self._parse()
        self.evaluate, self._kind = self._bare(tree) if is_any_kind else self._part(tree, 0)
        parser.later(self._kind)
        parser.uses_random |= self.uses_random

    def __str__(self) -> str:
        return self.text

    @property
    def kind(self) -> str:
        return self._kind()

    # From text to a tree

    def _parse(self) -> ast.expr:
        plain, self._code, self._origins = self.text.translate(PLAIN), "", list[int]()
        at = len(plain) - len(plain.lstrip(" $"))
        for token in (*_TOKEN.finditer(plain, at), None):
            start, end = token.span() if token else (len(plain), len(plain))
            new = _SIGNS.get(plain[start:end], "")
            if token and token[1]:
                new = plain[start] + self.text[start + 1 : end - 1].replace("\\", "\\\\") + plain[start]
            elif token and token[0].isalpha():
                new = self._word(token[0], self._code + plain[at:start], start)
            self._code += plain[at:start] + new
            self._origins += [*range(at, start), *[start] * len(new)]
            at = end
        bare = _TOKEN.sub(lambda token: " " * len(token[0]) if token[1] else token[0], self._code)
        for dashed in re.finditer(r"[^\W\d]\w*(?:-\w+)+", bare):
            self._parser.note_dashed(dashed[0], self._place(dashed.start()))
        try:
            with warnings.catch_warnings(action="ignore"):
                if "#" not in bare:
                    return ast.parse(self._code, mode="eval").body
            offset = bare.index("#")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            if "nested" in str(error) or isinstance(error, RecursionError | MemoryError):
                raise Misread(self.where, limits.TOO_INVOLVED) from None
            offset = (getattr(error, "offset", 0) or len(bare)) - 1
        remedy = "Write one such as `hp < 30 and not caught`, with every bracket and quote closed."
        for slip, advice in _SLIPS.items():
            if found := re.search(slip, bare):
                offset, remedy = found.start(), advice
                break
        raise Misread(self._place(offset), f"{quoted(self.text)} cannot be read as an expression. {remedy}")

    def _word(self, word: str, before: str, offset: int) -> str:
        """Python's parser has no `has`, so its `is` stands in for that."""
        if not _AFTER_AN_OPERAND.search(before):
            return word
        if word == "is":
            place = Place(self.where.source, self.where.line, self.where.column + offset)
            raise Misread(place, "`is` is not allowed in an expression. Write == or !=.")
        return "is "

    def _place(self, offset: int) -> Place:
        typed = self._origins[max(0, min(offset, len(self._origins) - 1))] if self._origins else 0
        return Place(self.where.source, self.where.line, self.where.column + typed)

    def _place_of(self, node: ast.expr) -> Place:
        return self._place(len(self._code.encode(errors="replace")[: node.col_offset].decode(errors="ignore")))

    # From a tree to functions

    def _part(self, node: ast.expr, depth: int) -> _Part:
        if depth > limits.EXPRESSION_DEPTH:
            raise Misread(self._place_of(node), limits.TOO_INVOLVED)
        match node:
            case ast.Constant(value=int() | float() | str() as value):
                if not isinstance(value, str) and not abs(value) <= limits.RESULT:
                    raise Misread(self._place_of(node), limits.TOO_LARGE)
                return lambda _: value, lambda: kind_of(value)
            case ast.Name(id=word) if word.lower() in ("true", "false"):
                return lambda _: word.lower() == "true", lambda: NUMBER
            case ast.Name(id=name):
                return self._name(name, node, is_explicit=False)
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _UNARY:
                return self._applied(_UNARY[type(sign)], node, [operand], depth)
            case ast.BinOp(left=first, op=sign, right=second) if type(sign) in _ARITHMETIC:
                return self._applied(_ARITHMETIC[type(sign)], node, [first, second], depth)
            case ast.BoolOp(op=word, values=operands):
                self._warn_of_a_lone_number(operands)
                parts, check = self._numbers(operands, depth)
                return _either(parts, decided_by=isinstance(word, ast.Or)), check
            case ast.Compare():
                return self._comparison(node, depth)
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self._call(name, node, depth)
        raise Misread(
            self._place_of(node),
            f"{quoted(ast.get_source_segment(self._code, node) or self.text)} is not allowed in an expression. It has "
            f"numbers, quoted text, names, + - * / // % & | << >>, comparisons, in, has, and, or, not, "
            f"{', '.join(_FUNCTIONS)}.",
        )

    def _bare(self, node: ast.expr, depth: int = 0) -> _Part:
        """Read a part that may be of any kind. If it is only a name, a plug-in sensor may give text for it."""
        part = self._part(node, depth)
        if _name_in(node) and _name_in(node) not in self._parameters:
            self._parser.sensed[-1] = self._parser.sensed[-1]._replace(takes_text=True)
        return part

    def _warn_of_a_lone_number(self, operands: list[ast.expr]) -> None:
        for before, after in itertools.pairwise(operands):
            match before, after:
                case ast.Compare(ops=[ast.Eq() | ast.NotEq()]), ast.Constant(value=int() | float()):
                    message = "this number is compared with nothing. To allow several, write as in `dv in (42, 58)`."
                    self._parser.warnings.append(Fault(self._place_of(after), message, warning=True))

    def _name(self, name: str, node: ast.expr, *, is_explicit: bool) -> _Part:
        self.names[name] = None
        self._parser.mention_value(name, self._place_of(node), is_explicit=is_explicit)
        return lambda values: values.get(name), lambda: kind_of(self._parser.default_of(name, self._parameters))

    def _numbers(self, nodes: list[ast.expr], depth: int) -> tuple[list[Evaluate], Callable[[], str]]:
        parts = [self._part(node, depth + 1) for node in nodes]

        def check() -> str:
            for node, (_, kind) in zip(nodes, parts, strict=True):
                if (found := kind()) != NUMBER:
                    message = f"{quoted(ast.unparse(node))} is {found}, but a number is needed here."
                    raise Misread(self._place_of(node), f"{message} It can only be compared, with ==, !=, in or has.")
            return NUMBER

        return [evaluate for evaluate, _ in parts], check

    def _applied(self, apply: Callable[..., float], node: ast.expr, operands: list[ast.expr], depth: int) -> _Part:
        parts, check = self._numbers(operands, depth)

        def evaluate(values: Mapping[str, Any]) -> float | None:
            if None in (arguments := [part(values) for part in parts]):
                return None
            try:
                if abs(result := apply(*arguments)) <= limits.RESULT:
                    return result
            except ZeroDivisionError:
                message = f"this divides by 0. Test {quoted(ast.unparse(operands[-1]))} first, or use max(1, ...)."
                raise Misread(self._place_of(operands[-1]), message) from None
            except OverflowError:
                pass
            except ArithmeticError as error:
                raise Misread(self._place_of(node), str(error)) from None
            raise Misread(self._place_of(node), limits.TOO_LARGE)

        def check_constants() -> str:
            check()
            if len(parts) == 2 and parts[0]({}) is None and parts[1]({}) is not None:  # as in `n / 0`
                known, parts[0] = parts[0], lambda _: 0
                evaluate({})
                parts[0] = known
            evaluate({})
            return NUMBER

        return evaluate, check_constants

    def _comparison(self, node: ast.Compare, depth: int) -> _Part:
        """Each side is worked out once, and then stands under its number in a list."""
        groups = [[node.left]]
        for sign, other in zip(node.ops, node.comparators, strict=True):
            is_list = isinstance(sign, ast.In | ast.NotIn) and other is node.comparators[-1]
            groups.append(other.elts if is_list and isinstance(other, ast.Tuple | ast.List | ast.Set) else [other])
        sides = [[self._part(item, depth + 1) for item in group] for group in groups]
        self._note_compared(node, groups)
        signs = {type(sign) for sign in node.ops}
        wanted = NUMBER if signs & _ORDERS.keys() else TEXT if signs & _HAS else None
        if wanted != NUMBER:
            self._note_texts(groups, sides, is_sure=wanted == TEXT)

        def evaluate(values: Mapping[str, Any]) -> bool | None:
            truth: bool | None = True
            a = sides[0][0][0](values)
            for sign, side in zip(node.ops, sides[1:], strict=True):
                others = [part(values) for part, _ in side]
                if (holds := _compared(a, type(sign), others)) is False:
                    return False
                truth, a = truth and holds, others[0] if others else None
            return truth

        def check() -> str:
            first = wanted or sides[0][0][1]()
            for group, side in zip(groups, sides, strict=True):
                for item, (_, kind) in zip(group, side, strict=True):
                    if (found := kind()) != first:
                        message = f"{quoted(ast.unparse(item))} is {found}, and cannot be compared with {first}."
                        raise Misread(self._place_of(item), f'{message} Text stands in quotes, as in side == "left".')
            return NUMBER

        return evaluate, check

    def _note_texts(self, groups: list[list[ast.expr]], sides: list[list[_Part]], *, is_sure: bool) -> None:
        """Tell the parser what shows that a name holds text. One on the right may only be text that lacks quotes."""
        left = groups[0][0]
        if (name := _name_in(left)) and name not in self._parameters:
            self._parser.text_signs.append((name, lambda: is_sure or any(kind() == TEXT for _, kind in sides[1])))
        elif isinstance(left, ast.Constant) and isinstance(left.value, str):
            names = {_name_in(item) for item in groups[1]} - self._parameters.keys()
            self._parser.text_signs += ((name, lambda: True) for name in names if name)

    def _note_compared(self, node: ast.Compare, groups: list[list[ast.expr]]) -> None:
        """Tell the parser of each text that a name is asked to equal."""
        if len(groups) == 2 and (isinstance(node.ops[0], ast.Eq | ast.NotEq) or len(groups[1]) > 1):
            for pair in itertools.product(*groups):
                match pair:
                    case (ast.Name(id=name), ast.Constant(value=str() as text) as item) | (
                        ast.Constant(value=str() as text) as item,
                        ast.Name(id=name),
                    ) if name not in self._parameters:
                        self._parser.compared.append((name, text, self._place_of(item)))

    def _call(self, name: str, node: ast.Call, depth: int) -> _Part:
        if name not in _FUNCTIONS:
            message = f"unknown function {quoted(name)}. {suggest(name, _FUNCTIONS, 'functions')}"
            raise Misread(self._place_of(node), message)
        apply, fewest, most, example = _FUNCTIONS[name]
        match name, node.args:
            case _ if apply and fewest <= len(node.args) <= most:
                return self._applied(apply, node, node.args, depth)
            case "value", [ast.Constant(value=str() as text) as inside]:
                return self._name(text, inside, is_explicit=True)
            case "known", [inside]:
                if isinstance(inside, ast.Constant) and isinstance(inside.value, str):
                    inside = ast.copy_location(ast.Call(ast.Name("value"), [inside], []), inside)
                part, kind = self._bare(inside, depth + 1)
                names = list(filter(None, map(_name_in, ast.walk(inside))))
                return lambda values: _is_known(part(values), names, values), lambda: kind() and NUMBER
            case "elapsed", []:
                self.uses_clock = True
                return lambda values: values.elapsed() if isinstance(values, Values) else None, lambda: NUMBER
            case "random", []:
                self.uses_random = True
                return lambda values: values.random() if isinstance(values, Values) else None, lambda: NUMBER
        raise Misread(self._place_of(node), f"this is not how {name}() is used. Write it as in {example}.")


def _name_in(node: ast.AST) -> str | None:
    """Return the name that a part consists of, if it is nothing more."""
    match node:
        case ast.Name(id=name) if name.lower() not in ("true", "false"):
            return name
        case ast.Call(func=ast.Name(id="value"), args=[ast.Constant(value=str() as name)]):
            return name
    return None


def _is_known(value: Value | None, names: list[str], values: Mapping[str, Any]) -> bool | None:
    if value is not None:
        return True
    return False if isinstance(values, Values) and not values.is_blind and values.pending.isdisjoint(names) else None


def _compared(a: Any, sign: type, others: list[Any]) -> bool | None:
    if a is None:
        return None
    if sign in _ORDERS:
        return None if others[0] is None else _ORDERS[sign](a, others[0])
    if sign in _HAS:
        return None if others[0] is None else phrases.has(a, others[0]) == (sign is ast.Is)
    is_among = any(other is not None and equal(a, other) for other in others)
    return None if not is_among and None in others else is_among == (sign in (ast.Eq, ast.In))


def _either(parts: list[Evaluate], *, decided_by: bool) -> Evaluate:
    """One true part decides an `or`, and one false part an `and`, even if others are unknown."""

    def evaluate(values: Mapping[str, Any]) -> Any:
        is_unknown = False
        for part in parts:
            try:
                value = part(values)
            except Misread:
                if not is_unknown:  # or else the unknown part may be what guards this one, as in `n and 5 / n`
                    raise
                value = None
            if value is None:
                is_unknown = True
            elif bool(value) == decided_by:
                return value
        return None if is_unknown else value

    return evaluate
