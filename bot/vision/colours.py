"""These measure how much of an area has a colour, and how much of it has changed."""

from __future__ import annotations

import cv2
import numpy as np

from bot.vision.images import NEIGHBOURS, Image, strongest_channel

Colour = tuple[int, int, int]
"""This is blue, green and red."""
LATELY_MS = 250


def coloured(image: Image, colour: Colour, tolerance: float) -> Image:
    """Give a mask of the pixels that are within `tolerance` of the colour in all three channels."""
    return cv2.inRange(image, np.subtract(colour, float(tolerance)), np.add(colour, float(tolerance)))


def share(image: Image, colour: Colour, tolerance: float) -> float:
    """Video smears a colour at its edges, so a pixel that touches a match may be twice as far off."""
    mask = cv2.dilate(coloured(image, colour, tolerance), NEIGHBOURS) & coloured(image, colour, 2 * tolerance)
    return float(cv2.countNonZero(mask) / mask.size)


def distance(image: Image, colour: Colour) -> float:
    """Give how far the image's average colour is from this one, in the channel that is farthest."""
    return max(abs(seen - wanted) for seen, wanted in zip(cv2.mean(image), colour, strict=False))


class Change:
    """It remembers when each pixel last changed, so a game that repeats a frame does not seem to have stopped."""

    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self._before: Image | None = None
        self._changed_ms: Image = np.empty(0)
        self._first_ms = 0.0
        self.largest: float | None = None
        """This is the largest change of a pixel that the last frame brought, in levels."""

    def see(self, image: Image, ms: float) -> None:
        """Each pixel is compared with what it was at its last change, so a slow fade adds up."""
        if self._before is None or self._before.shape != image.shape:
            self._before, self._changed_ms = image.copy(), np.full(image.shape[:2], -np.inf)
            self._first_ms, self.largest = ms, None
            return
        change = strongest_channel(cv2.absdiff(image, self._before))
        changed = change > self._tolerance
        self._changed_ms[changed], self.largest = ms, float(change.max())
        cv2.copyTo(image, changed.view(np.uint8), self._before)

    def share(self, ms: float) -> float | None:
        """Give the share of the pixels that changed lately, or None if it is too soon to tell."""
        if self._before is None or (self.largest is None and ms - self._first_ms < LATELY_MS):
            return None
        return int(np.count_nonzero(self._changed_ms > ms - LATELY_MS)) / self._changed_ms.size
