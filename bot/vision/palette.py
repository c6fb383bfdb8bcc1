"""Comparing the colours of a patch with a picture's, as coarsely as video keeps them."""

from __future__ import annotations

import cv2
import numpy as np

from bot.vision.fitting import LeastSquares, blurred, derivative, local_range, near_rim
from bot.vision.images import NEIGHBOURS, Image

_TO_LUMA_AND_CHROMA = np.array([[0.114, 0.587, 0.299], [-0.081, -0.419, 0.5], [0.5, -0.331, -0.169]], np.float32)
_BLUR = 1.3  # at half size
_CHROMA_LEVELS, _SATURATION, _SMEAR = 6.0, 0.06, 0.2
_LUMA_LEVELS, _LIFT, _SQUEEZE, _PIVOT, _EDGE = 12, 10, 0.17, 113, 0.15
# The factors are a cast of red, the saturation, a cast of blue, the blur, and a shift on each axis.
_LEAST_FACTORS = np.array([-3, 0.78, -3, -1.5, -0.5, -0.5], np.float32)
_MOST_FACTORS = np.array([3, 1.25, 3, 1.5, 0.5, 0.5], np.float32)


class Palette:
    """A picture's colours, with how far video may move each: farther where it is vivid, at edges and at the rim."""

    def __init__(self, colours: Image, opacity: Image) -> None:
        self._size = max(1, colours.shape[1] // 2), max(1, colours.shape[0] // 2)
        self._luma, chroma = self._planes(colours)
        foreign = cv2.resize(1 - blurred(opacity, 3), self._size)
        moves = [blurred(chroma, 1.2) - chroma, derivative(chroma, 1, 0), derivative(chroma, 0, 1)]
        red, blue = (np.broadcast_to(unit, chroma.shape) for unit in np.eye(2, dtype=np.float32))
        self._fit = LeastSquares([red, chroma, blue, *moves], np.dstack([(1 - foreign) ** 8] * 2))
        self._trusted = (foreign < 0.1).view(np.uint8)
        fine = cv2.transform(self._halved(colours).astype(np.float32), _TO_LUMA_AND_CHROMA[1:])
        slack = 1 + 2 * near_rim(foreign.shape, 1)
        chroma_levels = _CHROMA_LEVELS + _SATURATION * _length(chroma) + _SMEAR * _length(local_range(fine))
        luma_levels = _LUMA_LEVELS + _SQUEEZE * np.abs(self._luma - _PIVOT) + _EDGE * local_range(self._luma)
        self._allowed_chroma = (chroma_levels + 200 * foreign) * slack
        self._allowed_luma = (luma_levels + 400 * foreign) * slack

    def excess(self, patch: Image, gain: float) -> Image:
        """Return how far off each part's colour is, at half size, as a multiple of what video may do to it."""
        luma, chroma = self._planes(patch)
        factors = np.minimum(np.maximum(self._fit.factors(chroma), _LEAST_FACTORS), _MOST_FACTORS)
        change, lift = luma - self._luma, _LIFT + _PIVOT * max(0, 1 - gain)
        change -= min(lift, max(-lift, cv2.mean(change, self._trusted)[0]))
        hue = _length(chroma - self._fit.drawn(factors)) / self._allowed_chroma
        return cv2.max(hue, cv2.erode(np.abs(change) / self._allowed_luma, NEIGHBOURS))  # thin parts are shape

    def coarse(self, mask: Image) -> Image:
        """Bring a mask to the size of `excess`."""
        return cv2.resize(mask.view(np.uint8) * 255, self._size) > 0

    def _halved(self, colours: Image) -> Image:
        """Average whole squares of four, or a dithered shadow would turn into stripes."""
        return cv2.resize(colours[: 2 * self._size[1], : 2 * self._size[0]], self._size)

    def _planes(self, colours: Image) -> tuple[Image, Image]:
        """Return the luma, and the red and blue chroma as pairs."""
        small = cv2.GaussianBlur(self._halved(colours).astype(np.float32), (7, 7), _BLUR)
        luma, red, blue = cv2.split(cv2.transform(small, _TO_LUMA_AND_CHROMA))
        return luma, cv2.merge([red, blue])


def _length(pairs: Image) -> Image:
    length: Image = np.abs(pairs.view(np.complex64)[..., 0])
    return length
