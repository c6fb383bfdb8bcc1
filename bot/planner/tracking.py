"""Where the character is, going by a sensor.

A reading shows the game as it was: presses of the last few frames (the latency) are still on their way. So the position
is the reading, advanced by those presses. Without that, one frame of lag makes a walk swing for ever.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import NamedTuple, Protocol

from bot.geometry import Point
from bot.planner.timebase import Timebase
from bot.sequence.memory import Variable

_KEPT_MS = 5000


class Sample(NamedTuple):
    values: Mapping[str, float]
    age_ms: float


class Samples(Protocol):
    """The player's end of a sensor."""

    latency_ms: float

    def latest(self, memory: Mapping[str, Variable]) -> Sample: ...


class _Push(NamedTuple):
    start: float
    end: float
    velocity: Point
    full_velocity: Point
    """As if diagonals were not slowed."""


class Tracker:
    def __init__(self, samples: Samples, timebase: Timebase) -> None:
        self._samples = samples
        self._timebase = timebase
        self._pushes: deque[_Push] = deque()
        self._shown_until: float = 0
        self.reading: Point | None = None
        """None if the sensor gives no position."""

    def observe(self, now: float, memory: Mapping[str, Variable]) -> Mapping[str, float]:
        values, age_ms = self._samples.latest(memory)
        self.reading = (values["x"], values["y"]) if "x" in values and "y" in values else None
        self._shown_until = now - self._timebase.from_ms(age_ms + self._samples.latency_ms)
        while self._pushes and self._pushes[0].end < self._shown_until - self._timebase.from_ms(_KEPT_MS):
            self._pushes.popleft()
        return values

    def pushed(self, start: float, end: float, velocity: Point, slowdown: float) -> None:
        self._pushes.append(_Push(start, end, velocity, (velocity[0] * slowdown, velocity[1] * slowdown)))

    def forget(self) -> None:
        self._pushes.clear()

    def position(self) -> Point | None:
        """Where the character will be once all that was pressed has arrived."""
        x, y = self.on_its_way()
        return self.reading and (self.reading[0] + x, self.reading[1] + y)

    def on_its_way(self, doubt: float = 0) -> Point:
        """Travel that the reading does not show yet. With `doubt`, the most if the lag is that much longer."""
        since, x, y = self._shown_until - doubt, 0.0, 0.0
        for push in reversed(self._pushes):
            if push.end <= since + 1e-3:
                break
            x_speed, y_speed = push.full_velocity if doubt else push.velocity
            length = push.end - max(push.start, since)
            x, y = x + x_speed * length, y + y_speed * length
        return x, y
