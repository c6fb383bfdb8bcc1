"""Reading a whole number that is written in one row, in a font of ten pictures.

The digits that correlate best are drawn back over the area. Whatever they leave unexplained, in them, between them or
beside them, makes the number unknown, unless it is a comma before three digits.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from bot.vision.fitting import LeastSquares, blurred, derivative, quantile, samples, softened
from bot.vision.images import NEIGHBOURS, Image, correlate, cut, split_opacity, tints
from bot.vision.likeness import best_tone
from bot.vision.result import Recognition, rated

MOST_DIGITS = 15
PASSING = 0.75
"""The default `likeness`."""
_STRAY_MARK, _IN_DOUBT = "a mark that is no digit", "a digit is in doubt"
_IN_A_DIGIT = 0.36  # what may be left over there, as a share of the digits' contrast
_FAINTEST, _BETWEEN, _BESIDE = 0.13, 0.27, 0.4  # the same round them: on a plain ground, and at most on a rough one
_ROUGHNESS = 2.2  # a mark stands out this many times as much as the ground does
_BUSY = 0.25  # on a ground as rough as this, a speck may pass for a stroke
_STAIN, _SURE = 60, 0.85  # there, the levels that a stroke's colour may be off, and the least score
_REACH = 1.25  # of a digit's width: a mark that is farther from the number is no part of it
_RIVAL, _CLEARLY = 0.15, 1.15  # another digit that correlates nearly as well must fit this many times worse
_DOUBT = 0.2  # what comes this near to `likeness` may be a damaged digit
_LEAST_CONTRAST, _EVEN = 0.36, 0.55  # of the font's, and of the number's strongest digit
_TRACE = 0.25  # with less contrast than this, a likeness is only the grain of the background
_OVERLAP = 0.2  # neighbours may share this much of their width
_WIDEST_GAP = 0.8  # of a digit's width: a comma fits in it, and a hidden digit does not
_POINT = 0.3  # of a digit's width
_TILE, _FRAME = 0.7, np.ones((7, 7), np.uint8)  # a share of a tile's foot, and what may have been left off round it
_OFF_THE_ROW = 3
_MOST_MARKS = 300
_MARGIN = 0.2  # of a digit's range: a plain margin varies by less
_TAIL = 0.68, 0.22  # of a comma's strength, one and two rows below the digits; blur leaves less of a point there


class _Mark(NamedTuple):
    left: int
    right: int
    top: int
    digit: int
    score: float
    contrast: float
    margins: tuple[int, int]
    """The blank columns on the left and on the right."""


class _Drawing(NamedTuple):
    """A row of digits, drawn back over the area."""

    left: Image
    """How far each pixel of a digit is from its fit."""
    inks: Image
    """A plane for each digit."""
    is_ink: Image
    in_digits: Image
    contrast: float
    stain: float
    """How many levels the oddest stroke's colour is from the others'."""


class _Glyph:
    def __init__(self, colours: Image, tone: Image, mask: Image | None, corners: float) -> None:
        """Prepare a digit. The level of its font's `corners` is taken as its ground if it has no plain margin."""
        self.tone, self.mask, self.spread, self.tints = tone, mask, _spread(tone, mask), tints(colours)
        self.height, self.width = tone.shape
        self.opaque = np.ones(tone.shape, bool) if mask is None else mask > 0
        inside = cv2.erode(np.pad(self.opaque.view(np.uint8), 1), NEIGHBOURS)[1:-1, 1:-1] > 0
        ground = float(np.median(rim := tone[self.opaque & ~inside]))
        if mask is None and np.quantile(np.abs(rim - ground), 0.7) > _MARGIN * np.ptp(tone):
            ground = corners
        self.ink = (tone.astype(np.float32) - ground) * self.opaque
        """How much lighter than its ground each pixel is."""
        is_inked = np.abs(self.ink).max(axis=0) >= _MARGIN * np.abs(self.ink).max()
        self.margins = int(is_inked.argmax()), int(is_inked[::-1].argmax())
        # Its light and its dark are fitted apart, so that a digit with a shadow can be read on another ground.
        light, dark = (softened(np.maximum(0, side * self.ink)) for side in (1, -1))
        plane = light - dark
        changes = [derivative(plane, *order) for order in ((1, 0), (0, 1), (2, 0), (0, 2))]
        weights = self.opaque * np.pad(np.ones(max(0, self.width - 2)), 1, constant_values=0.1)[: self.width]
        self._fit = LeastSquares(
            [softened(self.opaque.astype(np.float32)), light, dark, *changes, blurred(plane, 1.6) - plane], weights
        )

    def leftover(self, toned: Image, left: int, top: int) -> Image:
        patch = cut(toned, (left, top, self.width, self.height)).astype(np.float32)
        patch = softened(patch if self.mask is None else (patch - cv2.mean(patch, self.mask)[0]) * self.opaque)
        errors: Image = (patch - self._fit.drawn(self._fit.factors(patch))) * self.opaque
        return errors


class Font:
    def __init__(self, pictures: Mapping[int, Image]) -> None:
        """Take the picture of each digit. A font that is still being learnt may lack some."""
        parts = {digit: split_opacity(picture) for digit, picture in pictures.items()}
        self._tone = best_tone(*parts.get(8, next(iter(parts.values()))))
        tones = {digit: self._tone(colours) for digit, (colours, _) in parts.items()}
        corners = float(np.median([tone[[0, 0, -1, -1], [0, -1, 0, -1]] for tone in tones.values()]))
        self._glyphs = {digit: _Glyph(colours, tones[digit], mask, corners) for digit, (colours, mask) in parts.items()}
        self._widest = max(glyph.width for glyph in self._glyphs.values())
        widths = [glyph.width for glyph in self._glyphs.values()]
        self._is_even = self._widest - min(widths) <= 1 and all(mask is None for _, mask in parts.values())
        self._ink_side = 1 if sum(glyph.ink.max() + glyph.ink.min() for glyph in self._glyphs.values()) >= 0 else -1

    def read(self, image: Image, likeness: float) -> Recognition:
        """Return the number, which is unknown if any part of it is in doubt, and the score of its worst digit."""
        toned = self._tone(image)
        scores = {digit: correlate(toned, glyph.tone, glyph.mask) for digit, glyph in self._glyphs.items()}
        _, best_score, _, (_, row) = cv2.minMaxLoc(max(scores.values(), key=np.max))
        candidates = self._marks(toned, scores, row, max(0.3, likeness - _DOUBT))
        if not (marks := _best_row(candidates)):
            return Recognition(None, max(0.0, best_score), "no digits show")
        contrasts = [mark.contrast for mark in marks]
        is_faint = min(contrasts) < max(_LEAST_CONTRAST, _EVEN * min(1, max(contrasts)))
        worst = min(mark.score for mark in marks) / (1 + is_faint)
        if len(marks) > MOST_DIGITS:
            return Recognition(None, worst, f"more than {MOST_DIGITS} digits")
        if worst < likeness:
            is_odd_one = sum(mark.score < _SURE for mark in marks) < len(marks) / 2
            return Recognition(None, worst, "dimmed" if is_faint else _STRAY_MARK if is_odd_one else _IN_DOUBT)
        digits, strays = self._excesses(image, toned, marks)
        rivals = max(self._rivalry(toned, mark, candidates) for mark in marks)
        rating = min(rated(strays, _STRAY_MARK, PASSING), rated(max(digits, rivals), _IN_DOUBT, PASSING))
        if rating.score < min(likeness, PASSING):
            return Recognition(None, rating.score, _STRAY_MARK if strays > 1 else rating.reason)
        if self._has_a_gap(marks):
            return Recognition(None, worst, "a gap among the digits")
        return Recognition(int("".join(str(mark.digit) for mark in marks)), worst)

    def _has_a_gap(self, marks: list[_Mark]) -> bool:
        """Tell whether there is room for a hidden digit, or for a point that is too faint to see."""
        gaps = [b.left - a.right for a, b in itertools.pairwise(marks)]
        steps = [(b.left + b.right - a.left - a.right) / 2 for a, b in itertools.pairwise(marks)]
        plain = [index for index in range(len(gaps)) if (len(gaps) - index) % 3]  # the others may part thousands
        room = max(2.5, _POINT * self._widest)
        return max(gaps, default=0) > _WIDEST_GAP * self._widest or any(
            all(each[index] >= room + each[other] for each in (gaps, steps) for other in others)
            for index in plain
            if (others := [other for other in plain if other != index])
        )

    def _are_tiles(self, soft: Image, in_digits: Image, marks: list[_Mark]) -> bool:
        """Tell whether the digits are on tiles, whose feet stand out from the ground all along, as no bare 7's does."""
        if not self._is_even or in_digits.all():
            return False
        lift = (np.median(soft[~in_digits]) - soft[in_digits].mean()) / np.mean([mark.contrast for mark in marks])
        ground = np.mean([self._glyphs[mark.digit].tone.mean() for mark in marks]) + lift
        return all(
            (np.abs(glyph.tone[-3:] - ground) > _MARGIN * np.ptp(glyph.tone)).mean(axis=1).max() > _TILE
            for glyph in self._glyphs.values()
        )

    def _marks(self, toned: Image, scores: Mapping[int, Image], row: int, least: float) -> list[_Mark]:
        """Return each place near the row where a digit may stand."""
        marks, top = [], max(0, row - _OFF_THE_ROW)
        for digit, glyph in self._glyphs.items():
            if not (band := scores[digit][top : row + _OFF_THE_ROW + 1]).size:
                continue
            line = band.max(axis=0, keepdims=True)
            is_peak = (line >= least) & (line >= cv2.dilate(line, np.ones((1, 3), np.uint8)))
            for x in np.flatnonzero(is_peak).tolist():
                y = top + int(band[:, x].argmax())
                contrast = _spread(cut(toned, (x, y, glyph.width, glyph.height)), glyph.mask) / max(1e-3, glyph.spread)
                if contrast >= _TRACE:
                    marks.append(_Mark(x, x + glyph.width, y, digit, float(line[0, x]), contrast, glyph.margins))
        return sorted(marks, key=lambda mark: -mark.score)[:_MOST_MARKS]

    def _rivalry(self, toned: Image, mark: _Mark, candidates: list[_Mark]) -> float:
        """Return over 1 if another digit explains a place about as well as the one that was chosen."""

        def misfit(each: _Mark) -> float:
            return float(self._glyphs[each.digit].leftover(toned, each.left, each.top)[:, 1:-1].std()) + 1e-3

        rivals = [
            other
            for other in candidates
            if other.digit != mark.digit and other.score > mark.score - _RIVAL and _share_a_place(mark, other)
        ]
        return _CLEARLY * misfit(mark) / min(map(misfit, rivals)) if rivals else 0

    def _drawn(self, image: Image, toned: Image, soft: Image, marks: list[_Mark]) -> _Drawing:
        left, (is_ink, in_digits) = np.zeros_like(soft), np.zeros((2, *soft.shape), bool)
        inks, contrasts, stains = np.zeros((len(marks), *soft.shape), np.float32), [], []
        for mark, ink in zip(marks, inks, strict=True):
            glyph = self._glyphs[mark.digit]
            cell = np.s_[mark.top : mark.top + glyph.height, mark.left : mark.right]
            errors = np.abs(glyph.leftover(toned, mark.left, mark.top))
            errors[:, [0, -1]] /= 2  # a neighbour's ink is smeared into these
            left[cell] = np.where(in_digits[cell], np.minimum(left[cell], errors), errors)
            ink[cell] = own = self._ink_side * glyph.ink
            in_digits[cell] |= glyph.opaque
            is_ink[cell] |= own > 0.5 * own.max()
            contrasts.append(np.ptp(soft[cell]))
            stains.append((tints(image[cell]) - glyph.tints)[own >= 0.7 * own.max()])
        stain = np.concatenate(stains)
        off_colour = float(np.abs(stain - np.median(stain, axis=0)).max(initial=0))
        return _Drawing(left, inks, is_ink, in_digits, max(1.0, float(np.median(contrasts))), off_colour)

    def _excesses(self, image: Image, toned: Image, marks: list[_Mark]) -> tuple[float, float]:
        """Return the worst that is left over in the digits, and round them, as multiples of what is allowed."""
        soft = softened(toned.astype(np.float32))
        left, inks, is_ink, in_digits, contrast, stain = self._drawn(image, toned, soft, marks)
        top, foot = np.flatnonzero((is_ink if is_ink.any() else in_digits).any(axis=1))[[0, -1]].tolist()
        near_digits = cv2.dilate(in_digits.view(np.uint8), _FRAME) > 0
        if self._are_tiles(soft, in_digits, marks):
            strays = np.abs(soft - np.median(soft[~in_digits])) * ~near_digits / contrast
            inside = left.max(where=cv2.erode(in_digits.view(np.uint8), NEIGHBOURS) > 0, initial=0) / contrast
            return float(inside) / _IN_A_DIGIT, self._worst_stray(strays, marks, top, foot, _BESIDE)
        near_ink = cv2.dilate(is_ink.view(np.uint8), NEIGHBOURS) > 0
        strays = self._strays(self._ink_side * soft, inks, in_digits, contrast) * ~near_ink
        digits = float(left.max(where=in_digits & near_ink, initial=0)) / contrast / _IN_A_DIGIT
        if strays.max(where=near_digits, initial=0) > _BUSY:
            digits = max(digits, stain / _STAIN, (1 - min(mark.score for mark in marks)) / (1 - _SURE))
        allowed = max(_FAINTEST, _ROUGHNESS * _roughness(strays, in_digits, top, foot, self._columns_near(marks)))
        return digits, self._worst_stray(strays, marks, top, foot, allowed)

    def _strays(self, soft: Image, inks: Image, in_digits: Image, contrast: float) -> Image:
        """Return how much each pixel stands out as ink does, once the digits and their blur are taken away."""
        light, dark = (softened(np.maximum(0, side * inks).max(axis=0)) for side in (1, -1))
        plane = light - dark
        terms = [np.ones_like(plane), light, dark, softened(in_digits.astype(np.float32)), blurred(plane, 1.6) - plane]
        terms += [derivative(plane, *order) for order in ((0, 1), (2, 0), (0, 2))]
        terms += [derivative(softened(ink), 1, 0) for ink in inks]
        fit = LeastSquares(terms, in_digits + 0.02)
        left, wider = soft - fit.drawn(fit.factors(soft)), np.ones((self._widest | 1,) * 2, np.uint8)
        standing_out = cv2.min(*(cv2.morphologyEx(each, cv2.MORPH_TOPHAT, wider) for each in (soft, left)))
        found: Image = np.minimum(standing_out, left - min(0, quantile(left, samples(~in_digits), 0.3))).clip(0)
        return cv2.max(found / contrast, left / contrast - _BETWEEN)  # a wide blot may hide a digit

    def _columns_near(self, marks: list[_Mark]) -> slice:
        reach = round(_REACH * self._widest)
        return slice(max(0, marks[0].left + 1 - reach), marks[-1].right - 1 + reach)

    def _worst_stray(self, strays: Image, marks: list[_Mark], top: int, foot: int, allowed: float) -> float:
        """Return the worst mark on the rows from `top` to `foot`, which are those of the digits' ink."""
        is_rule = strays[max(0, top - 3) : foot + 4].min(axis=0) > allowed / 2  # such as the side of a panel
        is_rule[[0, -1]] = True  # an area may clip what lies round it
        is_rule = cv2.dilate(is_rule[None].view(np.uint8), NEIGHBOURS)[0] > 0
        columns, near = strays[top : foot + 1].max(axis=0) * ~is_rule, self._columns_near(marks)
        middles = [(mark.left + mark.right) // 2 for mark in marks]
        beside = np.r_[columns[near.start : middles[0]], columns[middles[-1] : near.stop]]
        worst, allowed = float(beside.max(initial=0)) / min(allowed, _BESIDE), min(allowed, _BETWEEN)
        gaps = [b.left - a.right for a, b in itertools.pairwise(marks)]
        for index, (start, end) in enumerate(itertools.pairwise(middles), 1):
            has_room = gaps[index - 1] >= min(gaps) + max(2, _OVERLAP * self._widest)  # then even a faint mark is one
            between = strays[:, start:end]
            if not ((len(marks) - index) % 3 == 0 and _is_comma(between, top, foot)):
                worst = max(worst, float(between[top : foot + 1].max(initial=0)) * (1 + has_room) / allowed)
        return worst


def _roughness(strays: Image, in_digits: Image, top: int, foot: int, near: slice) -> float:
    """Return how much the ground stands out by itself, going by the parts where no sign or point would be."""
    is_ground = ~in_digits
    is_ground[max(0, top - 2) : foot + 4, near] = False
    ground = quantile(strays, samples(is_ground), 0.9)
    return max(ground, quantile(strays, samples(in_digits & (strays > 0)), 0.85))


def _is_comma(between: Image, top: int, foot: int) -> bool:
    """Tell a comma from a point by its tail, which hangs below the digits."""
    rows = between.max(axis=1, initial=0)
    is_low = rows[top : (top + foot) // 2 + 1].max() < _BETWEEN
    tail, strength = rows[foot + 1 : foot + 3], max(_FAINTEST, rows[top : foot + 1].max())
    return bool(is_low and len(tail) and (tail > strength * np.array(_TAIL[: len(tail)])).all())


def _spread(patch: Image, mask: Image | None) -> float:
    """Return the contrast after a blur, so that a soft picture does not pass for a faded one."""
    return float(cv2.meanStdDev(cv2.GaussianBlur(patch, (7, 7), 1.4), mask=mask)[1].item())


def _share_a_place(one: _Mark, other: _Mark) -> bool:
    is_wide_enough = min(one.right - one.left, other.right - other.left) > 2
    return is_wide_enough and abs(one.left - other.left) <= 1 and abs(one.right - other.right) <= 1


def _leaves_room(first: _Mark, second: _Mark) -> bool:
    shared = max(_OVERLAP * (second.right - second.left), first.margins[1] + second.margins[0])
    return first.right - second.left <= shared and first.right < second.right


def _best_row(marks: list[_Mark]) -> list[_Mark]:
    """Choose the marks that explain the most and do not overlap. Width counts, since a 1 fits inside a 4."""
    rows: list[tuple[float, list[_Mark]]] = [(0, [])]
    for mark in sorted(marks):
        width = mark.right - mark.left
        fitting = (row for row in rows if not row[1] or _leaves_room(row[1][-1], mark))
        worth, before = max(fitting, key=lambda row: row[0])
        rows.append((worth + width * mark.score**4, [*before, mark]))
    return max(rows, key=lambda row: row[0])[1]
