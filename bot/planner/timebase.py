"""Game time, in whole frames or in milliseconds, and all the rounding between the two."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache

from bot.geometry.legs import round_ties_up, split_leg, split_leg_in_frames
from bot.sequence.model import Sequence
from bot.sequence.quantities import Duration

INSTANT = 1e-6
"""Times closer than this many units are the same; the difference is float noise."""


class Timebase:
    """Milliseconds, for a stage with no rate. Nothing is rounded."""

    split_leg = staticmethod(split_leg)
    tick = 1000 / 60
    """How often hooks are asked."""
    _per_ms = Fraction(1)

    def __init__(self, sequence: Sequence) -> None:
        self._sequence = sequence
        self.exact = lru_cache(maxsize=1024)(self._exact)

    @staticmethod
    def of(sequence: Sequence) -> Timebase:
        return Frames(sequence, sequence.stage.rate) if sequence.stage.rate else Timebase(sequence)

    def _exact(self, duration: Duration) -> float:
        try:
            return float(self._sequence.ms(duration) * self._per_ms)
        except ValueError:  # no rate or no tempo: the loader has reported it, and `check` is going on
            return 1

    def from_ms(self, ms: float) -> float:
        return ms * float(self._per_ms)

    def to_ms(self, units: float) -> float:
        return units

    def frames(self, units: float) -> int | None:
        return None

    def nearest(self, units: float) -> float:
        """The nearest time that can be played."""
        return units

    def at_least(self, units: float) -> float:
        """Give the first time from this one on that can be played."""
        return units

    def until_tick(self, now: float) -> float:
        return (math.floor(now / self.tick + INSTANT) + 1) * self.tick - now

    def press(self, duration: Duration) -> float:
        """The length of a `for` or a `gap`."""
        return self.exact(duration)

    def show(self, units: float) -> str:
        return f"{self.to_ms(units):,.3f}".rstrip("0").rstrip(".") + " ms"


class Frames(Timebase):
    """Whole frames. Times stay integers, so that they add up exactly for ever."""

    split_leg = staticmethod(split_leg_in_frames)  # type: ignore[assignment]
    tick = 1

    def __init__(self, sequence: Sequence, rate: Fraction) -> None:
        super().__init__(sequence)
        self._per_ms = rate / 1000
        self._ms, self._frames = self._per_ms.denominator, self._per_ms.numerator

    def to_ms(self, units: float) -> float:
        return units * self._ms / self._frames

    def frames(self, units: float) -> int | None:
        return int(units)

    def at_least(self, units: float) -> float:
        return math.ceil(units - INSTANT)

    def until_tick(self, now: float) -> float:
        return 1

    def nearest(self, units: float) -> float:
        return round_ties_up(units) if units < math.inf else units

    def press(self, duration: Duration) -> float:
        return max(1, round_ties_up(self.exact(duration)))

    def show(self, units: float) -> str:
        return f"{super().show(units)} ({units:,.0f} frame{'' if units == 1 else 's'})"
