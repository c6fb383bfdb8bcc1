"""Which pixels of a line are its letters, and whether a later picture still has them."""

from __future__ import annotations

import cv2
import numpy as np

from bot.ocr import glyphs
from bot.vision.images import Area, Image, cut, overlap, whole_of

_INK_SHARE = 0.1  # of a box: the pixels that are farthest from its usual colour are surely ink
_FAINTEST = 20  # levels between ink and paper
_UNCHANGED, _WAS_INK, _WAS_PAPER, _CROSSED = 0.3, 0.8, 0.25, 0.55  # from 0, the paper, to 1, the ink


class Ink:
    """Letters are compared by shape, so they are the same ones when they are highlighted, or pulse."""

    def __init__(self, picture: Image, box: Area) -> None:
        x, y, width, height = self._box = box
        self._reach = overlap((x - height, y, width + 2 * height, height), whole_of(picture))
        """Where a further letter would appear."""
        pixels = cut(picture, box).astype(np.float32)
        distance = np.abs(pixels - np.median(pixels, axis=(0, 1))).sum(axis=2)
        middle, top = np.quantile(distance, (0.5, 1 - _INK_SHARE))
        if (far := pixels[distance >= top].sum(axis=1)).size and np.ptp(far) > 0:  # letters may have a dark outline
            is_light = far.mean() >= np.median(pixels.sum(axis=2))
            distance *= (pixels.sum(axis=2) >= np.median(pixels.sum(axis=2))) == is_light
        self._paper = (np.abs(pixels - np.median(pixels, axis=(0, 1))).sum(axis=2) <= middle).astype(np.uint8)
        self._ink = (distance >= np.quantile(distance, 1 - _INK_SHARE)).astype(np.uint8)
        self._shape = self._shape_in(picture)

    def colours_in(self, picture: Image) -> tuple[Image, Image]:
        """Return the colour of the ink and that of the paper."""
        part = cut(picture, self._box)
        ink, paper = (np.array(cv2.mean(part, mask)[:3], np.float32) for mask in (self._ink, self._paper))
        return ink, paper

    def bears_out(self, text: str, places: list[float]) -> bool:
        """Tell whether the ink bears out a number whose characters lie at these columns of the picture."""
        return glyphs.bears_out(self._shape, text, [x - self._reach[0] for x in places])

    def is_unchanged_in(self, picture: Image) -> bool:
        return bool(cv2.absdiff(self._shape_in(picture).clip(0, 1), self._shape.clip(0, 1)).max() <= _UNCHANGED)

    def persists_in(self, picture: Image) -> bool:
        """Tell whether no ink has come or gone, though the scenery behind it may have moved."""
        now, before = self._shape_in(picture), self._shape
        gone, come = (before >= _WAS_INK) & (now < 1 - _CROSSED), (before <= _WAS_PAPER) & (now > _WAS_INK)
        return not (gone.any() or come.any())

    def _shape_in(self, picture: Image) -> Image:
        return _inkiness(cut(picture, self._reach), *self.colours_in(picture))


def _inkiness(part: Image, ink: Image, paper: Image) -> Image:
    axis = ink - paper
    weights = axis / max(float(axis @ axis), _FAINTEST**2)
    return cv2.transform(part.astype(np.float32), np.array([[*weights, -paper @ weights]]))
