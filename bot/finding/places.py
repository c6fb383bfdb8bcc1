"""A place is an address with a type. The same bytes can be read as several, so this also judges which is meant."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from bot.finding.ram import Bytes, Indices

Numbers = NDArray[np.float64]
_EIGHT_BIT_RAM = 2**16  # below this much RAM, a console has a processor of eight bits
_UNALIGNED_RAM = 2**18  # up to this much, it may keep a pair of bytes at an odd address
_FLOAT_RAM = 2**20  # no console with less has floats
_FLOATS = 1e-6, 1e8  # most other bytes, read as a float, are far smaller or larger


class Kind(NamedTuple):
    type: str
    endian: str = "little"

    @property
    def size(self) -> int:
        return int(self.type[1:]) // 8

    @property
    def is_float(self) -> bool:
        return self.type == "f32"

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(f"{'<' if self.endian == 'little' else '>'}{self.type[0].replace('s', 'i')}{self.size}")

    def alignment(self, ram_size: int) -> int:
        return 1 if self.size == 2 and ram_size <= _UNALIGNED_RAM else self.size

    def each_in(self, data: Bytes, first: int, count: int, step: int) -> Bytes:
        """Give what `bytes_at` would for so many starts, which are the multiples of `step` from the `first` on."""
        return np.lib.stride_tricks.sliding_window_view(data, self.size)[first * step :: step][:count]

    def bytes_at(self, starts: Indices, data: NDArray[Any]) -> NDArray[Any]:
        """Give the bytes of the values that start at these columns, along a new last axis."""
        return np.take(data, starts[:, None] + np.arange(self.size), axis=-1)

    def numbers(self, raw: Bytes) -> Numbers:
        """Read what `bytes_at` gave. A float that no game would have is NaN."""
        with np.errstate(invalid="ignore"):
            numbers = raw.view(self.dtype)[..., 0].astype(np.float64)
        if self.is_float:
            numbers[~((np.abs(numbers) < _FLOATS[1]) & ((np.abs(numbers) > _FLOATS[0]) | (numbers == 0)))] = np.nan
        return numbers

    def doubt(self, has_changed: NDArray[np.bool_], ram_size: int) -> Numbers:
        """Give the doubt that values have this type, from which of their bytes were seen to change.

        The widest type wins if both of its ends changed. A byte that never did may well belong to a neighbour.
        """
        ordered = has_changed if self.endian == "little" else has_changed[:, ::-1]
        doubt: Numbers = np.full(len(ordered), 0.02 * (self.endian == "big") - 0.01 * self.size)
        if self.is_float:
            doubt += np.where(ordered[:, 2:].any(axis=1), -0.05, 0.05)
        else:
            doubt += 0.15 * ~ordered[:, 0] + 0.05 * ~ordered[:, -1] + 0.001 * (self.type in ("s8", "u16"))
            doubt += 0.08 * (self.size == 1 and ram_size >= _EIGHT_BIT_RAM)
        return doubt


def kinds_in(ram_size: int) -> list[Kind]:
    wide = ["s16", "u16", *["s32"] * (ram_size >= _EIGHT_BIT_RAM), *["f32"] * (ram_size >= _FLOAT_RAM)]
    return [Kind("u8"), Kind("s8"), *(Kind(name, endian) for endian in ("little", "big") for name in wide)]


class Place(NamedTuple):
    address: int
    kind: Kind

    def __str__(self) -> str:
        return f"0x{self.address:X} ({self.kind.type}{', big-endian' * (self.kind.endian == 'big')})"

    @property
    def addresses(self) -> range:
        return range(self.address, self.address + self.kind.size)

    def spelt(self, scale: str = "") -> str:
        """Give it as an entry of a stage's `memory`."""
        extra = ", endian: big" * (self.kind.endian == "big") + f", scale: {scale}" * bool(scale)
        return f"{{address: 0x{self.address:X}, type: {self.kind.type}{extra}}}"


class Suspect(Protocol):
    @property
    def place(self) -> Place: ...

    @property
    def doubt(self) -> float: ...


S = TypeVar("S", bound=Suspect)


def apart(suspects: Iterable[S]) -> list[S]:
    """Give the likeliest first, and leave out each that shares a byte with a likelier one."""
    taken: set[int] = set()
    kept = []
    for suspect in sorted(suspects, key=lambda each: (round(each.doubt, 6), each.place.address)):
        if taken.isdisjoint(suspect.place.addresses):
            taken.update(suspect.place.addresses)
            kept.append(suspect)
    return kept
