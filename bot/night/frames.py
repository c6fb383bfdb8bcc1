"""The last few seconds of the game's picture are kept in memory, and written out only when something fails."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from bot.clock import Clock
from bot.planner.readings import Reading
from bot.sensing.group import Sensors

_EVERY_MS, _FRESH_MS = 1000 / 3, 100
_KEPT, _MOST_WAITING = 15, 60
_WIDEST = 640


def as_jpeg(frame: Any) -> bytes:
    import cv2

    from bot.vision.images import scaled

    height, width = frame.shape[:2]
    scale = min(1, _WIDEST / max(width, height))
    small = scaled(frame, (math.ceil(width * scale), math.ceil(height * scale)))
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 70])[1].tobytes()


class Taken(NamedTuple):
    """A frame's number, with the game time, the line and the last reading as it was taken."""

    number: int
    at_ms: float
    line: int
    reading: Reading | None


class RecentFrames:
    """The player's thread keeps the frames, which copies nothing, and the journal's thread takes those to write."""

    def __init__(self, sensors: Sensors, clock: Clock, now: Callable[[int], Taken]) -> None:
        self._sensors, self._clock, self._now = sensors, clock, now
        self._recent: deque[tuple[Taken, Any]] = deque(maxlen=_KEPT)
        self._to_write: deque[tuple[int, Any]] = deque(maxlen=_MOST_WAITING)
        self._count = self._wanted = 0
        self._taken_at = -math.inf

    def take_one(self, least_ms: float = _EVERY_MS) -> None:
        frame = self._sensors.frame
        if frame is not None and (now := self._clock.now_ms()) - self._taken_at >= least_ms:
            self._taken_at, self._count = now, self._count + 1
            self._recent.append((self._now(self._count), frame))

    def keep(self) -> list[Taken]:
        """Have them written, and list them. Failures in quick succession share their frames."""
        self.take_one(_FRESH_MS)
        self._to_write.extend([(taken.number, frame) for taken, frame in self._recent if taken.number > self._wanted])
        self._wanted = self._count
        return [taken for taken, _ in self._recent]

    def to_write(self) -> Iterator[tuple[int, bytes]]:
        for _ in range(len(self._to_write)):
            number, frame = self._to_write.popleft()
            yield number, as_jpeg(frame)
