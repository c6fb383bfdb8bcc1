"""The one result type of everything that looks at a frame. Importing it needs no OpenCV."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple


class Recognition(NamedTuple):
    """What one value, or the position, is on one frame."""

    value: float | str | None
    """None if it cannot be told."""
    score: float | None = None
    reason: str = ""
    """Why the value is 0 or unknown, in a few words for the person."""
    point: tuple[float, float] | None = None
    """Where it was found."""
    remedy: str = ""
    """What the person should do about the reason, if it will not pass by itself. The run's report then has both."""
    extras: Mapping[str, float | str | None] = MappingProxyType({})
    """Further values, by the suffix that their names have."""


class Rating(NamedTuple):
    """A score from 0 to 1, and what keeps it from being higher. The lowest of several is their `min`."""

    score: float
    reason: str = ""


def rated(excess: float, reason: str, passing: float) -> Rating:
    """Turn a misfit, as a multiple of what is allowed, into a score that is `passing` at 1."""
    return Rating(1 - (1 - passing) * excess**4 if excess <= 1 else passing / excess**0.5 - 1e-3, reason)
