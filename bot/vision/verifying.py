"""Telling a picture from its near misses, once a patch has correlated with it.

A near miss, such as another word or another palette, fits well nearly everywhere and badly in one place. So each
pixel's leftover is held against an allowance. Before a patch is turned down, two excuses are heard: that it is a rough
copy all over, as from another resolution, and that what differs reaches in from the rim, and so is its background.
"""

from __future__ import annotations

from functools import cached_property

import cv2
import numpy as np

from bot.vision.fitting import Leftover, ShapeFit, allowed_for, blurred, quantile, samples
from bot.vision.images import NEIGHBOURS, Image, grey, rim_of, split_opacity
from bot.vision.likeness import A_PART, BRIGHTER, DIMMED, OTHER_COLOURS, OTHER_PART, PASSING, best_tone
from bot.vision.palette import Palette
from bot.vision.result import Rating, rated

_MOST_PIXELS = 256 * 256  # a larger picture is verified at a smaller size
_SHAPE_SHARE, _SHAPE_LEVELS = 0.15, 5  # a pixel may be off by this share of the picture's range, or these levels
_ROUGHEST = 0.55  # of the contrast: no copy is so rough that a part may be off by more
_ALL_OVER = 0.115  # of the range: with more left at an ordinary edge, it is another thing of a like outline
_LEAST_GAIN, _MOST_GAIN = 0.78, 1.35  # a capture card leaves 0.86
_COLOUR_DOUBT = 0.05  # a rough copy's colours are uncertain by its roughness, up to this
_STRETCH = 255 / 219
_SHARPENING = 0.7, 1.3  # the amount and the spread of an unsharp mask
_HIGHLIGHTS = 0.1  # dimming takes at least this share from the brightest parts
_VIVID_HIGHLIGHTS = 0.2  # the same in one channel of a vivid picture, which also loses by turning pale
_TRACE = 0.4  # of the allowance: a background is followed for as long as it differs this much
_OUTLINE = 0.3  # of the range
_THROUGH_HOLES = 2.5  # a background that differs all round the rim may show inside too, this many times as much
_WIDE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))


class Verifier:
    def __init__(self, pixels: Image) -> None:
        colours, mask = split_opacity(pixels)
        height, width = colours.shape[:2]
        shrink = min(1, (_MOST_PIXELS / (width * height)) ** 0.5)
        self._size = max(1, round(width * shrink)), max(1, round(height * shrink))
        self._tone, self._mask, self._has_background = best_tone(colours, mask), mask, mask is None
        self._highlights = _HIGHLIGHTS if self._tone is grey else _VIVID_HIGHLIGHTS
        opacity = np.ones((height, width)) if mask is None else pixels[..., 3] / 255
        opacity = self._fitted(opacity.astype(np.float32))
        colours = self._fitted(_filled_in(colours, mask))

        foreign = 1 - np.minimum(opacity, blurred(opacity, 1.5))  # how much of a pixel may come from behind
        self._colours, self._trusted = colours, foreign < 0.1
        self._is_too_thin = bool(self._trusted.sum() <= 0.2 * opacity.sum())
        self._shape = ShapeFit(tone := self._tone(colours).astype(np.float32), self._trusted)
        self._for_foreign, plain = 400 * foreign, max(_SHAPE_SHARE * self._shape.range, _SHAPE_LEVELS)
        self._allowed, self._trace = self._allowance(plain), _TRACE * (plain + self._for_foreign)
        self._palette = Palette(colours, opacity)
        outlines = cv2.morphologyEx(tone, cv2.MORPH_GRADIENT, NEIGHBOURS) > _OUTLINE * self._shape.range
        self._outside, self._outlines = _grown(_reaching_in(~outlines)), self._palette.coarse(outlines)
        self._at_edges = samples(self._shape.edges)

    def rate_strictly(self, patch: Image) -> Rating:
        """Rate a patch of the picture's size, with no excuses. A picture that is too thin to verify gets 0."""
        if self._is_too_thin:
            return Rating(0.0)
        rating, left, *_ = self._compare(patch)
        return rating if _LEAST_GAIN < left.gain < _MOST_GAIN else Rating(0.0)

    def rate(self, patch: Image, *, is_rigid: bool = True) -> tuple[Rating, bool]:
        """Rate a patch of the picture's size, and tell whether a background had to be excused for its shape.

        The parts of a picture that is not `is_rigid` may have moved, so only its light and its colours count.
        """
        if self._is_too_thin:
            return Rating(1.0), False
        rating, _, seen, colour = self._compare(patch)
        if rating.score >= PASSING:
            return rating, False
        return self._rate_with_excuses(seen, colour, is_rigid=is_rigid)

    def _compare(self, patch: Image) -> tuple[Rating, Leftover, Image, Image]:
        """Return the rating, the fit, the patch's tone, and how far off each part's colour is."""
        patch = self._fitted(_filled_in(patch, self._mask))
        left = self._shape.leftover(seen := self._tone(patch).astype(np.float32))
        colour = self._palette.excess(patch, left.gain)
        return self._rating(left, float((left.levels / self._allowed).max()), float(colour.max())), left, seen, colour

    def _rate_with_excuses(self, seen: Image, colour: Image, *, is_rigid: bool) -> tuple[Rating, bool]:
        form = min(self._forms, key=lambda each: cv2.norm(seen, each.tone, cv2.NORM_L1))
        left, levels, contrast = fit = form.closely(seen)
        differs, whole = levels > self._trace, max(1, self._shape.range)
        ground = _reaching_in(_joined(differs)) & self._has_background
        often, at_most = np.quantile(rim_of(left.levels), (0.7, 0.95)).tolist() if self._has_background else (0, 0)
        ground &= self._outside | (levels < 2 * at_most)
        roughness = form.roughness(fit, ~ground)
        allowed = max(min(allowed_for(roughness), _ROUGHEST) * contrast, _THROUGH_HOLES * often, _SHAPE_LEVELS)
        excess = levels / self._allowance(allowed)
        worst = float(excess.max(where=~ground, initial=0))
        overall = quantile(left.levels, self._at_edges, 0.7) / max(_ALL_OVER * whole, 1.3 * often)
        excused = self._palette.coarse(_grown(ground if is_rigid else differs))
        hue = self._worst_colour(colour, excused) / (1 + min(roughness, _COLOUR_DOUBT))
        doubt = roughness + _TRACE * float(ground.mean())
        rating = self._rating(left, shape := max(worst, overall) * is_rigid, hue, doubt)
        if rating.reason == OTHER_COLOURS and shape > 1 and (colour > 1).mean() < A_PART:  # such as a coloured letter
            rating = rating._replace(reason=OTHER_PART)
        return rating, bool(excess[1:-1, 1:-1].max(initial=0) > 1 or _THROUGH_HOLES * often > _SHAPE_SHARE * whole)

    @cached_property
    def _forms(self) -> list[ShapeFit]:
        """The picture, and what stretched levels and sharpening make of it. No fit undoes their cutting off."""
        own, (amount, spread) = self._colours, _SHARPENING
        forms = [
            cv2.addWeighted(own, _STRETCH, own, 0, -16 * _STRETCH),
            cv2.addWeighted(own, 1 + amount, blurred(own, spread), -amount, 0),
        ]
        return [self._shape, *(ShapeFit(self._tone(form).astype(np.float32), self._trusted) for form in forms)]

    def _allowance(self, levels: float) -> Image:
        """Return how far off each pixel may be, if one in the middle may be off by these levels."""
        allowed: Image = (levels + self._for_foreign) * self._shape.slack
        return allowed

    def _worst_colour(self, excess: Image, excused: Image) -> float:
        """Forgive the colours of a background, which ends at the outline of whatever stands on it."""
        if self._has_background:
            excused = excused | _grown(_reaching_in((excess > _TRACE) & ~self._outlines))
        return float(excess.max(where=~excused, initial=0))

    def _fitted(self, image: Image) -> Image:
        return (
            image if image.shape[1::-1] == self._size else cv2.resize(image, self._size, interpolation=cv2.INTER_AREA)
        )

    def _rating(self, left: Leftover, shape: float, colour: float, doubt: float = 0) -> Rating:
        is_darker = left.gain < 1
        gain = (left.gain - 1) / (_LEAST_GAIN - doubt - 1 if is_darker else _MOST_GAIN + doubt - 1)
        highlights = (1 - left.highlights) / self._highlights if is_darker else (left.highlights - 1) / _HIGHLIGHTS
        light = rated(max(0, min(gain, highlights)), DIMMED if is_darker else BRIGHTER, PASSING)
        ratings = light, rated(colour, OTHER_COLOURS, PASSING), rated(shape, OTHER_PART, PASSING)
        return Rating(min(ratings).score, next((each for each in ratings if each.score < PASSING), min(ratings)).reason)


def _grown(mask: Image) -> Image:
    return cv2.dilate(mask.view(np.uint8), _WIDE) > 0


def _joined(mask: Image) -> Image:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, NEIGHBOURS) > 0


def _reaching_in(mask: Image) -> Image:
    """Return those of a mask's regions that lie along the rim, rather than only touch it."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    is_kept = (2 * np.bincount(rim_of(labels), minlength=count)) ** 2 >= np.bincount(labels.ravel(), minlength=count)
    is_kept[0] = False
    kept: Image = is_kept[labels.astype(np.intp)]
    return kept


def _filled_in(colours: Image, mask: Image | None) -> Image:
    """Spread a picture's colours into its transparent part, so that its outline is no edge."""
    if mask is None:
        return colours
    opaque = mask.astype(np.float32)
    spread = blurred(colours * opaque[..., None], 2) / np.maximum(blurred(opaque, 2), 1e-4)[..., None]
    return np.where(mask[..., None], colours, spread.clip(0, 255)).astype(np.uint8)
