"""Whether an area still shows what it did when it was read."""

from __future__ import annotations

import cv2
import numpy as np

from bot.ocr.pages import Page
from bot.vision.images import NEIGHBOURS, Image, grey, strongest_channel

_LEAST_CHANGE, _SURE_CHANGE, _PEAKS = 4, 28, 14  # noise peaks at fewer times its mean than this
_STIR = 8  # levels by which smooth scenery shows that it moves
_SHIFT = 12  # levels by which moving scenery may change its average colour
_EDGE, _MORE_EDGES, _FEW_EDGES = 80, 1.25, 24


class Snapshot:
    """A copy of an area, ready to be compared."""

    def __init__(self, picture: Image) -> None:
        self.picture = picture.copy()
        self._smooth = cv2.blur(picture, (2, 2))

    def is_same(self, other: Snapshot) -> bool:
        """Tell whether they differ by no more than a capture card's noise."""
        difference = cv2.absdiff(self._smooth, other._smooth)
        if (most := cv2.minMaxLoc(difference.reshape(len(difference), -1))[1]) <= _LEAST_CHANGE:
            return True
        return most <= _SURE_CHANGE and most <= _PEAKS * float(np.mean(cv2.mean(difference)[:3]))

    def changes_from(self, other: Snapshot, levels: int) -> Image:
        return (strongest_channel(cv2.absdiff(self._smooth, other._smooth)) > levels).astype(np.uint8)


class Motion:
    """What moved in an area between readings that agreed: scenery behind the text, or a marker that pulses."""

    def __init__(self, page: Page, seen: Snapshot, before: Snapshot, earlier: Motion | None) -> None:
        self._page, self._seen = page, seen
        self._moving: Image = cv2.dilate(seen.changes_from(before, _STIR), NEIGHBOURS, iterations=8)
        if earlier:
            self._moving = cv2.max(self._moving, earlier._moving)
        self._edges = max(_edges(seen.picture), _edges(before.picture))

    def explains(self, now: Snapshot) -> bool:
        """Tell whether a later picture differs only by more such movement, and so has the same text."""
        picture = now.picture
        return (
            not (now.changes_from(self._seen, _SURE_CHANGE) > self._moving).any()
            and np.abs(np.subtract(cv2.mean(picture), cv2.mean(self._seen.picture))).max() <= _SHIFT
            and _edges(picture) <= _MORE_EDGES * self._edges + _FEW_EDGES
            and all(line.ink.persists_in(picture) for line in self._page.lines)
        )


def _edges(picture: Image) -> int:
    """Count the steep edges, of which letters have many more than scenery does."""
    levels = grey(picture)
    return int(np.count_nonzero(cv2.absdiff(levels[:, 1:], levels[:, :-1]) > _EDGE)) if levels.shape[1] > 1 else 0
