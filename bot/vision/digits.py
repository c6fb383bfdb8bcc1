"""This reads a whole number that is written in one row, in a font of ten pictures."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from bot.vision.images import Image, correlate, cut, split_opacity
from bot.vision.likeness import best_tone

MOST_DIGITS = 15
_DOUBT = 0.2  # what comes this near to `likeness` may be a damaged digit
_LEAST_CONTRAST = 0.55
_TRACE = 0.25  # with less contrast than this, a likeness is only the grain of the background
_OVERLAP = 0.2  # neighbours may share this much of their width
_WIDEST_GAP = 0.8  # of a digit's width: a comma fits in it, and a hidden digit does not
_OFF_THE_ROW = 3
_MOST_MARKS = 300


class _Mark(NamedTuple):
    left: int
    right: int
    digit: int
    score: float
    is_faint: bool


class Font:
    def __init__(self, glyphs: Sequence[Image]) -> None:
        """`glyphs` are the pictures of 0 to 9."""
        parts = [split_opacity(glyph) for glyph in glyphs]
        self._tone = best_tone(*parts[8])
        self._glyphs = [(self._tone(colours), mask) for colours, mask in parts]
        self._spreads = [_spread(glyph, mask) for glyph, mask in self._glyphs]
        self._widest = max(glyph.shape[1] for glyph in glyphs)

    def read(self, image: Image, likeness: float) -> tuple[int | None, float]:
        """Give the number, or None if any part of it is in doubt, and the score of its worst digit."""
        toned = self._tone(image)
        scores = [correlate(toned, glyph, mask) for glyph, mask in self._glyphs]
        best = max(scores, key=np.max)
        _, best_score, _, (_, row) = cv2.minMaxLoc(best)
        marks = _best_row(self._marks(toned, scores, row, max(0.3, likeness - _DOUBT)))
        if not marks:
            return None, max(0.0, best_score)
        worst = min(mark.score / (1 + mark.is_faint) for mark in marks)
        has_gap = any(b.left - a.right > _WIDEST_GAP * self._widest for a, b in itertools.pairwise(marks))
        if worst < likeness or has_gap or len(marks) > MOST_DIGITS:
            return None, worst
        return int("".join(str(mark.digit) for mark in marks)), worst

    def _marks(self, toned: Image, scores: list[Image], row: int, least: float) -> list[_Mark]:
        """Give each place near the row where a digit may stand."""
        marks, top = [], max(0, row - _OFF_THE_ROW)
        for digit, ((glyph, mask), each) in enumerate(zip(self._glyphs, scores, strict=True)):
            if not (band := each[top : row + _OFF_THE_ROW + 1]).size:
                continue
            (height, width), line = glyph.shape, band.max(axis=0, keepdims=True)
            is_peak = (line >= least) & (line >= cv2.dilate(line, np.ones((1, 3), np.uint8)))
            for x in np.flatnonzero(is_peak).tolist():
                patch = cut(toned, (x, top + int(band[:, x].argmax()), width, height))
                if (contrast := _spread(patch, mask) / max(1e-3, self._spreads[digit])) >= _TRACE:
                    marks.append(_Mark(x, x + width, digit, float(line[0, x]), contrast < _LEAST_CONTRAST))
        return sorted(marks, key=lambda mark: -mark.score)[:_MOST_MARKS]


def _spread(patch: Image, mask: Image | None) -> float:
    """It is blurred first, so that a soft picture does not pass for a faded one."""
    return float(cv2.meanStdDev(cv2.GaussianBlur(patch, (5, 5), 1), mask=mask)[1].item())


def _best_row(marks: list[_Mark]) -> list[_Mark]:
    """Choose the marks that explain the most and do not overlap. Width counts, since a 1 fits inside a 4."""
    rows: list[tuple[float, list[_Mark]]] = [(0, [])]
    for mark in sorted(marks):
        width = mark.right - mark.left
        fitting = (row for row in rows if not row[1] or row[1][-1].right - mark.left <= _OVERLAP * width)
        worth, before = max(fitting, key=lambda row: row[0])
        rows.append((worth + width * mark.score**4, [*before, mark]))
    return max(rows, key=lambda row: row[0])[1]
