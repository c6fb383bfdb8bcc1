"""Making a written time longer or shorter, in the unit and the words that it has."""

from __future__ import annotations

import re
from fractions import Fraction

from bot.sequence.quantities import TERM, Duration, parse_duration, parse_number

_FINEST_BEAT = 48
_SAME_MS = 0.01


def lengthened(old: Duration, by_ms: float, rate: Fraction | None, tempo: Fraction | None) -> str:
    """Spell a time that is longer by so much. Only its last term changes, and what that had is never rounded."""
    total = max(Fraction(0), old.in_ms(rate, tempo) + Fraction(by_ms))
    if not (terms := list(TERM.finditer(old.text))):  # as on a clock
        minutes, seconds = divmod(Fraction(round(total), 1000), 60)
        return f"{minutes}:{'0' * (seconds < 10)}{_decimal(seconds)}"
    last = terms[-1]
    number, unit = last.groups()
    head, space, unit_ms = old.text[: last.start()], old.text[last.end(1) : last.start(2)], _ms_of(unit, rate, tempo)
    if parse_duration(f"1{unit}").ms > 1000:  # minutes cannot say a part of a second
        whole, ms = divmod(round(total), int(unit_ms))
        return f"{whole}{space}{unit} " * bool(whole) + f"{_decimal(Fraction(ms, 1000))}{space}s"
    value = parse_number(number) + _in_unit(by_ms, unit, unit_ms)
    if value < 0:
        head, value = "", _in_unit(float(total), unit, unit_ms)
    is_musical = parse_duration(f"1{unit}").beats and "." not in number and _FINEST_BEAT % value.denominator == 0
    if value.denominator > 1 and (is_musical or 10**9 % value.denominator):
        return f"{head}{value} {unit}"
    return f"{head}{_decimal(value)}{space}{unit}"


def _ms_of(unit: str, rate: Fraction | None, tempo: Fraction | None) -> Fraction:
    return parse_duration(f"1{unit}").in_ms(rate, tempo)


def _in_unit(ms: float, unit: str, unit_ms: Fraction) -> Fraction:
    """Give whole frames or milliseconds, or a simple part of a beat if that is exact, or else its thousandths."""
    one, count = parse_duration(f"1{unit}"), Fraction(ms) / unit_ms
    if not one.beats:
        return Fraction(round(count)) if one.frames else round(ms) / unit_ms
    simple = Fraction(round(count * _FINEST_BEAT), _FINEST_BEAT)
    return simple if abs(simple - count) * unit_ms < _SAME_MS else round(count, 3)


def _decimal(value: Fraction) -> str:
    return re.sub(r"\.?0+$", "", f"{float(value):.9f}")
