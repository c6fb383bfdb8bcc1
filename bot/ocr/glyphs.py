"""Checks of a number against its own pixels, for the mistakes that the recogniser makes with full confidence."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bot.vision.images import Image

_CRISP = 0.68  # the steepest edge, as a share of the contrast
_FAINT, _BOLD = 0.24, 0.88  # what blur leaves of a thin upright stroke, and of a thick one
_LEGIBLE, _LEGIBLE_IF_BOLD = 10, 7  # heights of a digit, in pixels
_WAIST = 0.85


def bears_out(shape: Image, text: str, places: Sequence[float]) -> bool:
    """Tell whether a line's ink, from 0 to 1, bears out a number whose characters lie at these columns."""
    reach = len(shape) / 4
    part = shape[:, max(0, round(places[0] - reach)) : round(places[-1] + reach) + 1]
    if part.shape[1] < 2 or (peak := part.max()) <= 0:
        return False
    strokes = (part.max(axis=1) - np.quantile(shape, 0.15, axis=1).clip(0)) / peak
    inked = np.flatnonzero(strokes >= _FAINT)
    rows = max(np.split(inked, np.flatnonzero(np.diff(inked) > 1) + 1), key=len)
    eights = (x for digit, x in zip(text, places, strict=True) if digit == "8")
    if len(rows) < 4 or not all(_has_a_waist(shape[rows], x) for x in eights):
        return False
    # In small, thin and blurred print, a point or a minus is lost, and a G passes as a 6.
    is_crisp = np.abs(np.diff(part)).max() >= _CRISP * peak
    return bool(
        len(rows) >= _LEGIBLE or is_crisp or (len(rows) >= _LEGIBLE_IF_BOLD and np.median(strokes[rows]) >= _BOLD)
    )


def _has_a_waist(band: Image, x: float) -> bool:
    """Tell whether the sides of a digit draw in at half its height. Those of a 0 with a slash or a dot do not."""
    height, middle = len(band), round(x)
    sides = (band[round(0.25 * (height - 1))] + band[round(0.72 * (height - 1))]) / 2
    reach, waist = max(2, round(0.45 * height)), band[round(0.38 * (height - 1)) : round(0.55 * (height - 1)) + 1]
    ratios = []
    for start, end in ((max(0, middle - reach), middle), (middle, middle + reach + 1)):
        if not len(sides[start:end]):
            return False
        column = start + int(sides[start:end].argmax())
        ratios.append(waist[:, column].min() / max(sides[column], 1e-3))
    return bool(min(ratios) <= _WAIST)
