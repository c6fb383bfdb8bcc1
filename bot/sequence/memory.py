"""Values in a game's memory, and conditions on them."""

from __future__ import annotations

import math
import operator
import re
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from bot.sequence import values
from bot.sequence.faults import Misread
from bot.sequence.nodes import Node, Text, show
from bot.sequence.reading import Reading, key, unknown_key
from bot.sequence.spelling import fold

_FORMATS = {"u8": "B", "u16": "H", "u32": "I", "u64": "Q", "f32": "f", "f64": "d"}
_FORMATS |= {sign + bits[1:]: code.lower() for bits, code in _FORMATS.items() if bits[0] == "u" for sign in "si"}


def address(node: Node, reading: Reading) -> int:
    text = fold(values.text_of(node, "an address")).replace("_", "")
    if digits := re.fullmatch(r"(?:0x|\$)0*([0-9a-f]{1,8})", text):
        return int(digits[1], 16)
    # Cheat lists and debuggers show hexadecimal with leading zeros and no prefix, so such digits are not guessed at.
    if re.fullmatch(r"0|[1-9][0-9]{0,9}", text) and int(text) < 2**32:
        return int(text)
    raise Misread(node, f"{show(node)} is not a 32-bit address. Write hexadecimal with 0x in front: 0x3A1F00.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Variable:
    """One number in the game's memory."""

    address: int = key(address, "Give its address, such as 0x3A1F00.")
    type: str = key(values.words(*_FORMATS), "Give its type: u8, s8, u16, s16, u32, s32, u64, s64, f32 or f64.")
    scale: float = key(values.number, "The value is raw × scale + offset.", 1.0)
    offset: float = key(values.number, "The value is raw × scale + offset.", 0.0)
    endian: str = key(values.words("little", "big"), "The byte order. PS1 and PS2 are little-endian.", "little")

    @property
    def size(self) -> int:
        return struct.calcsize("<" + _FORMATS[self.type])

    def decode(self, raw: bytes) -> float:
        order = "<" if self.endian == "little" else ">"
        return float(struct.unpack(order + _FORMATS[self.type], raw)[0] * self.scale + self.offset)


def read_memory(node: Node, reading: Reading) -> dict[str, Variable]:
    def variable(node: Node, reading: Reading) -> Variable:
        return reading.record(Variable, node, "`address` and `type`")

    named = values.Named(variable, "values in memory", Variable(address=0, type="u8"))(node, reading)
    table = {fold(name) if fold(name) in ("x", "y") else name: value for name, value in named.items()}
    if ("x" in table) != ("y" in table):
        raise Misread(node, "a position needs both x and y. Add the other, or rename this one.")
    return table


def value_name(node: Node, reading: Reading) -> str:
    name = values.Mention("value")(node, reading)
    assert isinstance(node, Text)
    reading.sensed.append(node)
    return name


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


@dataclass(frozen=True)
class Test:
    """A condition on a sensor's values. Call it with them; it is false while any that it names is missing."""

    parts: tuple[tuple[str, str, float], ...]

    def __call__(self, sensed: Mapping[str, float]) -> bool:
        return all(name in sensed and COMPARISONS[word](sensed[name], limit) for name, word, limit in self.parts)

    def __str__(self) -> str:
        return " and ".join(f"{name} {word.replace('-', ' ')} {limit:.10g}" for name, word, limit in self.parts)

    def found(self, sensed: Mapping[str, float]) -> str:
        names = dict.fromkeys(name for name, _, _ in self.parts if name in sensed)
        return ", ".join(f"{name} is {sensed[name]:.10g}" for name in names)


def _limit(node: Node, reading: Reading) -> float:
    if values.is_word(node, "true", "false"):
        return values.flag(node, reading)
    text = fold(values.text_of(node, "a number"))
    if re.fullmatch(r"0x[0-9a-f]{1,13}|[0-9]{1,15}", text):  # memory holds numbers past the usual limit
        return int(text, 16 if "x" in text else 10)
    return values.number(node, reading)


def condition(node: Node, reading: Reading) -> Test:
    parts = []
    for name_node, wanted in reading.entries(node, "a condition such as {hp: {below: 50}}", exact=True).values():
        name = value_name(name_node, reading)
        if isinstance(wanted, Text):
            parts.append((name, "is", _limit(wanted, reading)))
            continue
        for word, (word_node, limit) in reading.entries(wanted, "a comparison such as {below: 50}").items():
            if (word := re.sub("[ _]", "-", word)) not in COMPARISONS:
                raise Misread(word_node, unknown_key(word_node.text, COMPARISONS))
            parts.append((name, word, _limit(limit, reading)))
    if not parts:
        raise Misread(node, "this condition is empty. Write one such as {battle: 1} or {hp: {below: 50}}.")
    return Test(tuple(parts))
