"""Comparing words or a thin symbol by their ink alone, whatever scenery lies behind them."""

from __future__ import annotations

from functools import cached_property

import cv2
import numpy as np

from bot.vision.fitting import ShapeFit, allowed_for, quantile, samples, softened
from bot.vision.images import NEIGHBOURS, Image, correlate, grey, rim_of, tints
from bot.vision.likeness import OTHER_PART, PASSING
from bot.vision.result import Rating, rated

IN_DOUBT = "the words may be these, on another background"
_MOST_PIXELS, _SHORTEST = 256 * 256, 8
_LEAST_CONTRAST = 70  # levels between the ink and its ground
_WIDEST = 21  # pixels that are too wide for a stroke
_INK_SHARES = 0.03, 0.45
_ONE_COLOUR, _OTHER_INK = 22, 28  # levels by which the ink's channels may spread, and be off in a patch
_LEAST_LEVEL, _LEAST_GAIN = 0.68, 0.7  # video leaves thin strokes this share of their level, and this with blur aside
_BLURS = (0.1, 0.1), (0.7, 0.5), (1.0, 0.3), (1.1, 0.7), (1.4, 0.5), (1.4, 1.0)  # across and down
_STRAY, _ROUGHEST = 0.33, 0.5  # the least and the most that a pixel may be off, as shares of the ink
_OFTEN = 0.19  # a twelfth of the edges may be off by this share of the ink
_CLUTTER = 1.6  # a pixel may be off by this many times as much as the ground looks like ink
_NEARLY = 1.12  # times what is allowed: scenery can hide this much
_SCENERY, _UNLIKE = 5.5, 0.7  # levels by which much of a ground varies, and a correlation
_CLEAN, _FAINTEST = 0.85, 3.5  # a share of pixels that equal their neighbours, and the levels that then count
_SHADE = 75  # levels by which scenery behind one panel may be lighter or darker
_AS_LIGHT, _TINT, _AS_VIVID = 25, 10, 0.5  # levels, levels and a ratio
_NEAR_HUE, _SAME_HUE = 0.3, 0.985  # cosines
_SAME_GROUND, _FAINTEST_MARK, _QUIET = 30, 25, 0.4  # levels, levels, and the change at the rim as a share of a mark's
_INSIDE = np.s_[2:-2, 2:-2]  # video smears what lies round the picture into its rim


class Lettering:
    """The strokes of a picture, if they are all in one colour that is its lightest or its darkest."""

    def __init__(self, colours: Image, *, is_light: bool) -> None:
        self._colours, self._is_light = colours, is_light
        tone = self._tone(colours)
        self._ink_level = float(np.quantile(tone, 0.99))
        strokes = (tone > self._ink_level - _LEAST_CONTRAST / 2).view(np.uint8)
        reach = min(_WIDEST, 2 * int(cv2.distanceTransform(np.pad(strokes, 1), cv2.DIST_C, 3).max()) + 3)
        self._wider_than_a_stroke = np.ones((max(7, reach),) * 2, np.uint8)
        cover = self._cover(tone)
        ink = (cover > 0.6) & (tone > self._ink_level - 1.5 * _LEAST_CONTRAST)
        self._core = cover > 0.85
        self._ground = cv2.dilate(ink.view(np.uint8), NEIGHBOURS, iterations=2) == 0
        self._on_ground = samples(self._ground)
        self._clutter = quantile(softened(cover), self._on_ground, 0.99)
        self.is_clear = bool(
            _INK_SHARES[0] < ink.mean() < _INK_SHARES[1]
            and self._ground.any()
            and self._core.any()
            and _enclosed(ink) < ink.sum()
            and reach < min(_WIDEST, *tone.shape)
            and colours[self._core].std(axis=0).max() < _ONE_COLOUR
            and self._ink_level - quantile(tone, self._on_ground, 0.97) > _LEAST_CONTRAST
        )

    @staticmethod
    def of(colours: Image) -> Lettering | None:
        if colours[..., 0].size > _MOST_PIXELS or min(colours.shape[:2]) < _SHORTEST:
            return None
        return next((each for side in (True, False) if (each := Lettering(colours, is_light=side)).is_clear), None)

    def rate(self, patch: Image) -> Rating:
        """Rate the strokes alone."""
        return rated(self._excess(patch), OTHER_PART, PASSING)

    def rate_over_scenery(self, patch: Image) -> Rating:
        """Rate the strokes if other scenery lies behind them, and otherwise give 0.

        A ground that is merely recoloured is a highlight. One that might be either leaves the answer `IN_DOUBT`.
        """
        if not self._has_the_same_ink(patch):
            return Rating(0.0)
        own, seen = (cv2.mean(grey(each), self._ground.view(np.uint8))[0] for each in (self._colours, patch))
        is_as_light = abs(own - seen) < _AS_LIGHT
        is_near = is_as_light and self._has_a_near_hue(patch)
        is_scenery = abs(own - seen) < _SHADE and self._has_other_shapes(patch, is_as_light=is_as_light)
        if not (is_near or (is_scenery and not self._has_only_a_mark_more(patch))):
            return Rating(0.0)
        excess = self._excess(patch)
        if excess <= _NEARLY and (excess > 1 or not is_scenery):
            return Rating(PASSING - 1e-3, IN_DOUBT)
        return rated(excess, OTHER_PART, PASSING)

    def _excess(self, patch: Image) -> float:
        """Return how far off a patch's strokes are, as a multiple of what video and thin scenery may do to them."""
        soft = softened(cover := self._cover(self._tone(patch)))
        shape = max(self._shapes_when_blurred, key=lambda each: correlate(soft, each.plane).item())
        fit, near_ink = shape.closely(cover), ~self._ground
        ink = shape.range * max(0.1, min(1, fit.left.gain))
        clutter = max(self._clutter, quantile(soft, self._on_ground, 0.99))
        allowed = max(_STRAY * ink, _CLUTTER * clutter, allowed_for(shape.roughness(fit, near_ink)) * ink)
        worst = float((fit.levels / shape.slack)[near_ink].max())
        often = quantile(fit.left.levels / shape.slack, samples(shape.edges & near_ink), 0.92)
        excess = max(worst / min(allowed, _ROUGHEST * ink), often / (_OFTEN * ink + self._clutter / 8))
        return excess if fit.left.gain > _LEAST_GAIN else np.inf

    @cached_property
    def _shapes_when_blurred(self) -> list[ShapeFit]:
        """The cover as each of several blurs leaves it. Blur closes the gaps between strokes, which no fit can undo."""
        tone, everywhere = self._tone(self._colours), np.ones_like(self._ground)
        return [ShapeFit(self._cover(cv2.GaussianBlur(tone, (7, 7), x, sigmaY=y)), everywhere) for x, y in _BLURS]

    def _has_the_same_ink(self, patch: Image) -> bool:
        """Video mixes the ground's colour into thin strokes, so any such mixture will do."""
        if quantile(self._tone(patch), samples(self._core), 0.9) <= _LEAST_LEVEL * self._ink_level:
            return False
        ink, seen, ground = _tint(self._colours, self._core), _tint(patch, self._core), _tint(patch, self._ground)
        return any(np.abs(seen - ink - mix * (ground - ink)).max() < _OTHER_INK for mix in (0, 0.25, 0.5))

    def _has_only_a_mark_more(self, patch: Image) -> bool:
        """Tell whether the ground is the same all round and differs inside, as with a tick or a cursor."""
        change = softened(patch.astype(np.float32) - self._colours)
        usual = np.median(change.reshape(-1, 3)[self._on_ground], axis=0)
        odd = np.abs(change - usual).max(axis=2) * self._ground
        return bool(np.abs(usual).max() < _SAME_GROUND and odd.max() > max(_FAINTEST_MARK, rim_of(odd).max() / _QUIET))

    def _has_a_near_hue(self, patch: Image) -> bool:
        """Tell whether two grounds differ as one meadow does from another. A highlight is made to stand out more."""
        own, seen = _tint(self._colours, self._ground), _tint(patch, self._ground)
        duller, stronger = sorted(float(np.linalg.norm(each)) for each in (own, seen))
        return duller > max(_TINT, _AS_VIVID * stronger) and _NEAR_HUE < own @ seen / (duller * stronger) < _SAME_HUE

    def _has_other_shapes(self, patch: Image, *, is_as_light: bool) -> bool:
        """Tell whether the ground has shapes on it that no change of colours would make of the picture's.

        On a ground that is free of noise, one faint shape will do, unless a fade and the other's noise could hide it.
        """
        if not self._ground[_INSIDE].any():
            return False
        own, seen = self._shapes(grey(self._colours)), self._shapes(grey(patch))
        often, most = np.transpose([np.quantile(np.abs(each), (0.95, 1)) for each in (own, seen)])
        is_clean = np.array([self._is_clean(self._colours), self._is_clean(patch)])
        has_a_faint_one = (is_clean & (most > _FAINTEST)).any() and (is_as_light or is_clean.all())
        if not (often.max() > _SCENERY or has_a_faint_one):
            return False
        channels = [own, *map(self._shapes, cv2.split(self._colours))]
        return all(np.mean(each * seen) <= _UNLIKE * each.std() * seen.std() for each in channels)

    def _shapes(self, plane: Image) -> Image:
        """Return the shapes behind the strokes. A panel's own shading runs along rows or columns, and is left out."""
        tone, is_ground = softened(plane.astype(np.float32))[_INSIDE], self._ground[_INSIDE]
        for axis in (1, 0, 1):
            tone -= (tone * is_ground).sum(axis, keepdims=True) / np.maximum(1, is_ground.sum(axis, keepdims=True))
        shapes: Image = tone[is_ground]
        return shapes

    def _is_clean(self, colours: Image) -> bool:
        steps = np.diff(grey(colours), axis=1)[self._ground[:, 1:] & self._ground[:, :-1]]
        return bool(np.sum(steps == 0) > _CLEAN * steps.size)

    def _tone(self, colours: Image) -> Image:
        """Return the one channel in which ink is high."""
        return grey(colours) if self._is_light else cv2.bitwise_not(grey(colours))

    def _cover(self, tone: Image) -> Image:
        """Return how much of each pixel is ink, from 0 to about 1."""
        behind = cv2.morphologyEx(tone, cv2.MORPH_OPEN, self._wider_than_a_stroke).astype(np.float32)
        cover: Image = (tone - behind) / np.maximum(self._ink_level - behind, _LEAST_CONTRAST)
        return cover


def _tint(colours: Image, mask: Image) -> Image:
    return tints(np.array(cv2.mean(colours, mask.view(np.uint8))[:3]))


def _enclosed(ink: Image) -> int:
    """Count the pixels that ink surrounds. A sprite's outline surrounds more than its own, and letters do not."""
    labels = cv2.connectedComponents(np.pad(~ink, 1, constant_values=True).view(np.uint8), connectivity=4)[1]
    return int(np.count_nonzero(labels > 1))
