"""Numbers and durations are read from text as exact fractions, so that ties round the same way everywhere."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from bot.errors import quoted, suggest
from bot.sequence import limits
from bot.sequence.spelling import fold

_VULGAR = "¼½¾⅓⅔⅛⅜⅝⅞"
_FROM_KATAKANA = str.maketrans("シスセ", "¼½¾")
"""The bytes of ¼, ½ and ¾ in Windows-1252 are ｼ, ｽ and ｾ in Shift-JIS, and a file may fit both."""
_UNSIGNED = rf"(?:\d+ +)?\d+ */ *\d+|\d* ?[{_VULGAR}]|(?:\d[\d_]*(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d{{1,3}})?"
_NUMBER = re.compile(rf"([-+ー]?) ?({_UNSIGNED})")
TERM = re.compile(rf"({_UNSIGNED}) *([^\W\d{_VULGAR}]+)\.?[ +]*")
"""A duration is made of these, each a number and its unit."""
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_LONGEST_TEXT = 80


def parse_number(text: str) -> Fraction:
    """Read `2`, `-0.5`, `010`, `1e3`, `1/3`, `1 1/2`, `1½` or `1,5`, or raise ValueError with the message to show."""
    match = _NUMBER.fullmatch(fold(text).translate(_FROM_KATAKANA)) if len(text) <= _LONGEST_TEXT else None
    if not match:
        raise ValueError(f"{quoted(text)} is not a number. Write one such as 3, -2.5 or 1/3.")
    sign, digits = match.groups()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        readings = f"{digits.replace(',', '')} or {digits.replace(',', '.')}"
        raise ValueError(f"the number {quoted(text)} could mean {readings}. Write one of those.")
    if digits[-1] in _VULGAR:
        value = int(digits[:-1].strip() or 0) + Fraction(unicodedata.numeric(digits[-1])).limit_denominator(8)
    elif "/" in digits:
        *whole, above, below = map(int, re.findall(r"\d+", digits))
        if not below:
            raise ValueError(f"{quoted(text)} is not a number: it divides by 0.")
        value = sum(whole) + Fraction(above, below)
    else:
        value = Fraction(digits.replace(",", ".").replace("_", ""))
    if value > limits.NUMBER or 0 < value < 1e-30:
        raise ValueError(f"the number {quoted(text)} is out of range. The limit is {limits.NUMBER:,.0f}.")
    return value if sign in ("", "+") else -value


@dataclass(frozen=True, slots=True, eq=False)
class Duration:
    """A duration is a time as written. Frames and beats get their length from the sequence's rate and tempo."""

    text: str
    ms: Fraction = Fraction(0)
    frames: Fraction = Fraction(0)
    beats: Fraction = Fraction(0)

    def __bool__(self) -> bool:
        return bool(self.ms or self.frames or self.beats)

    def __str__(self) -> str:
        return self.text

    def in_ms(self, rate: Fraction | None, tempo: Fraction | None) -> Fraction:
        if self.frames and not rate:
            raise ValueError(
                f"{quoted(self.text)} counts frames, but the stage has no rate. "
                "Add `rate: ntsc`, `pal` or a number to the stage, or write the time in ms."
            )
        if self.beats and not tempo:
            raise ValueError(
                f"{quoted(self.text)} counts beats, but there is no tempo. "
                "Add `tempo: 120` (beats a minute) at the top level."
            )
        return self.ms + self.frames * 1000 / (rate or 1) + self.beats * 60_000 / (tempo or 1)


_UNITS = {
    word: (field, scale)
    for field, scale, words in (
        ("ms", 1, "ms msec msecs millis millisecond milliseconds ミリ秒"),
        ("ms", 1000, "s sec secs second seconds 秒"),
        ("ms", 60_000, "min mins minute minutes 分"),
        ("ms", 3_600_000, "h hr hrs hour hours 時間"),
        ("frames", 1, "f fr frame frames フレーム"),
        ("beats", 1, "beats beat 拍 ビート"),
    )
    for word in words.split()
}


@lru_cache(maxsize=4096)
def parse_duration(text: str) -> Duration:
    """Read `250ms`, `1.5 s`, `30f`, `2beats`, `1min 30s` or `1:30.5`, or raise ValueError with the message to show."""
    plain = fold(text[: _LONGEST_TEXT + 1]).translate(_FROM_KATAKANA)
    if clock := _CLOCK.fullmatch(plain):
        hours, minutes, seconds = (part or "0" for part in clock.groups())
        total = parse_number(hours) * 3600 + parse_number(minutes) * 60 + Fraction(seconds.replace(",", "."))
        return Duration(plain, ms=total * 1000)
    if plain.startswith("-"):
        raise ValueError(f"a duration cannot be negative, as {quoted(text)} is. Remove the sign.")
    if _NUMBER.fullmatch(plain):
        if parse_number(plain):
            raise ValueError(f"{quoted(text)} has no unit. Write {plain}ms, {plain}s or, for frames, {plain}f.")
        return Duration(plain)
    terms = list(TERM.finditer(plain))
    if not terms or sum(len(term[0]) for term in terms) != len(plain) or len(text) > _LONGEST_TEXT:
        raise ValueError(f"{quoted(text)} is not a duration. Write one such as 250ms, 1.5s, 30f, 2beats or 1:30.5.")
    amounts = dict.fromkeys(("ms", "frames", "beats"), Fraction(0))
    for number, unit in (term.groups() for term in terms):
        if unit == "m" and len(terms) == 1:
            raise ValueError(f"{quoted(text)} could mean minutes or milliseconds. Write {number}min or {number}ms.")
        if unit not in _UNITS and unit != "m":
            known = ("ms", "s", "min", "h", "f", "frames", "beats", "seconds", "minutes")
            raise ValueError(f"unknown unit of time {quoted(unit)}. {suggest(unit, known, 'units')}")
        field, scale = _UNITS["min" if unit == "m" else unit]
        amounts[field] += parse_number(number) * scale
    return Duration(plain, **amounts)
