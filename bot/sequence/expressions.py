"""An expression such as `hp < 30 and not caught` is data. Python's parser reads it, and nothing of Python runs it.

The parser's tree is turned into small functions, by a table of what is allowed. All else is refused as it is read, so
no attribute, import or other call can be reached. None stands for an unknown value, and spreads to what turns on it.
"""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable, Mapping
from typing import Any

from bot.errors import quoted, suggest
from bot.sequence import limits
from bot.sequence.expression_syntax import Syntax
from bot.sequence.faults import Fault, Misread, Place
from bot.sequence.nodes import Text
from bot.sequence.operators import ARITHMETIC, FUNCTIONS, HAS, ORDERS, UNARY, Evaluate, compared, either
from bot.sequence.parser import Parser
from bot.sequence.variables import Value, Values, kind_of

NUMBER, TEXT = kind_of(0), kind_of("")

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
        self._syntax = Syntax(self.text, self.where, parser)
        tree, self._place_of = self._syntax.tree, self._syntax.place_of
        self.evaluate, self._kind = self._bare(tree) if is_any_kind else self._part(tree, 0)
        parser.later(self._kind)
        parser.uses_random |= self.uses_random

    def __str__(self) -> str:
        return self.text

    @property
    def kind(self) -> str:
        return self._kind()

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
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in UNARY:
                return self._applied(UNARY[type(sign)], node, [operand], depth)
            case ast.BinOp(left=first, op=sign, right=second) if type(sign) in ARITHMETIC:
                return self._applied(ARITHMETIC[type(sign)], node, [first, second], depth)
            case ast.BoolOp(op=word, values=operands):
                self._warn_of_a_lone_number(operands)
                parts, check = self._numbers(operands, depth)
                return either(parts, decided_by=isinstance(word, ast.Or)), check
            case ast.Compare():
                return self._comparison(node, depth)
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self._call(name, node, depth)
        written = ast.get_source_segment(self._syntax.code, node) or self.text
        raise Misread(
            self._place_of(node),
            f"{quoted(written)} is not allowed in an expression. It has numbers, quoted text, names, "
            f"+ - * / // % & | << >>, comparisons, in, has, and, or, not, {', '.join(FUNCTIONS)}.",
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
        wanted = NUMBER if signs & ORDERS.keys() else TEXT if signs & HAS else None
        if wanted != NUMBER:
            self._note_texts(groups, sides, is_sure=wanted == TEXT)

        def evaluate(values: Mapping[str, Any]) -> bool | None:
            truth: bool | None = True
            a = sides[0][0][0](values)
            for sign, side in zip(node.ops, sides[1:], strict=True):
                others = [part(values) for part, _ in side]
                if (holds := compared(a, type(sign), others)) is False:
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
        if name not in FUNCTIONS:
            message = f"unknown function {quoted(name)}. {suggest(name, FUNCTIONS, 'functions')}"
            raise Misread(self._place_of(node), message)
        apply, fewest, most, example = FUNCTIONS[name]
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
