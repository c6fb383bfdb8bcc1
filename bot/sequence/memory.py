"""Values in a game's memory."""

from __future__ import annotations

import re
import struct
from dataclasses import dataclass

from bot.sequence import values
from bot.sequence.faults import Misread
from bot.sequence.nodes import Node, Text, show
from bot.sequence.reading import Reading, key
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

    def values_near(self, number: float) -> list[float]:
        """Give a few of the values that it can have, on both sides of `number` or else as near as they come."""
        if not self.scale:
            return [self.offset]
        if self.type.startswith("f"):
            return [number, number - 1 - abs(number), number + 1 + abs(number)]
        low, high = self._raw_range
        raw = min(high, max(low, round((number - self.offset) / self.scale)))
        return [near * self.scale + self.offset for near in range(max(low, raw - 4), min(high, raw + 4) + 1)]

    def describe(self) -> str:
        """Say which values it can have."""
        low, high = sorted(raw * self.scale + self.offset for raw in self._raw_range)
        return f"read as {self.type}, from {low:.10g} to {high:.10g} in steps of {abs(self.scale):.10g}"

    @property
    def _raw_range(self) -> tuple[int, int]:
        count = 1 << 8 * self.size
        return (0, count - 1) if self.type.startswith("u") else (-count // 2, count // 2 - 1)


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
