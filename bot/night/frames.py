"""The last few seconds of the game's picture are kept in memory, and written out only when something fails."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from bot.devices import AnySensor
from bot.sensors.seeing import SeeingSensor

EVERY_MS = 1000 / 3
_KEPT = 15
_WIDEST = 640


def last_frame(sensors: Iterable[AnySensor]) -> Any:
    """Give the frame that was last seen, or None."""
    return next((sensor.frame for sensor in sensors if isinstance(sensor, SeeingSensor)), None)


def _shrunk(frame: Any) -> Any:
    from bot.vision.images import scaled

    height, width = frame.shape[:2]
    scale = min(1, _WIDEST / max(width, height))
    return scaled(frame, (math.ceil(width * scale), math.ceil(height * scale)))


def as_jpeg(frame: Any) -> bytes:
    import cv2

    return cv2.imencode(".jpg", _shrunk(frame), [cv2.IMWRITE_JPEG_QUALITY, 70])[1].tobytes()


class RecentFrames:
    def __init__(self) -> None:
        self._frames: deque[tuple[int, Any]] = deque(maxlen=_KEPT)
        self._count = self._given_out = 0

    def add(self, frame: Any) -> None:
        self._count += 1
        self._frames.append((self._count, _shrunk(frame)))

    @property
    def numbers(self) -> list[int]:
        return [number for number, _ in self._frames]

    def take_new(self) -> Iterator[tuple[int, bytes]]:
        """Give each frame once, with its number, so that failures in quick succession share theirs."""
        given_out, self._given_out = self._given_out, self._count
        return ((number, as_jpeg(frame)) for number, frame in self._frames if number > given_out)
