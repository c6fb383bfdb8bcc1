"""What the signs and the functions of an expression mean. None stands for an unknown value."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

from bot.geometry.legs import round_ties_up
from bot.sequence import phrases
from bot.sequence.faults import Misread
from bot.sequence.variables import Value

Evaluate = Callable[[Mapping[str, Any]], Any]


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


ARITHMETIC: dict[type, Callable[[float, float], float]] = {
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
UNARY: dict[type, Callable[[float], float]] = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Not: operator.not_}
ORDERS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
HAS = {ast.Is, ast.IsNot}
FUNCTIONS: dict[str, tuple[Callable[..., float] | None, int, int, str]] = {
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


def compared(a: Any, sign: type, others: list[Any]) -> bool | None:
    if a is None:
        return None
    if sign in ORDERS:
        return None if others[0] is None else ORDERS[sign](a, others[0])
    if sign in HAS:
        return None if others[0] is None else phrases.has(a, others[0]) == (sign is ast.Is)
    is_among = any(other is not None and equal(a, other) for other in others)
    return None if not is_among and None in others else is_among == (sign in (ast.Eq, ast.In))


def either(parts: list[Evaluate], *, decided_by: bool) -> Evaluate:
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
