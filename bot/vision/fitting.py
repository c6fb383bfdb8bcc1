"""Explaining a patch as a picture that video has blurred, shifted, scaled a little and washed out.

All of those are nearly linear in a few derivatives of the picture, so one least-squares fit takes them away. What it
leaves over is a real difference, unless the patch is a rough copy all over. That gets a closer fit.
"""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from bot.vision.images import Image

_SOFTENING, _MOST_BLUR = 0.8, 1.4
_WIDE_BLUR, _WIDE_SHARE = 1.6, 0.9  # the last is what that blur is worth in second derivatives
_RIDGE = 1e-3
_MOST_SAMPLES = 256
_EDGE = 0.3  # of the range
_SPOT = 10  # pixels round one difference
_OUTLIER = 0.14  # of the range
_RIM = 3  # more is allowed at the rim, where the surroundings bleed in
_STEPS, _MOST_STEP = 3, 0.4  # of the fit of each row and column
_WIDESPREAD = 5  # the worst edges count as rough up to this many times an ordinary one
_ROUGH, _POWER, _SMOOTHEST = 0.96, 0.4, 0.002  # the curve that best parted rough copies from other words
_EDGE_REACH = np.ones((5, 5), np.uint8)


def softened(plane: Image) -> Image:
    """Blur away the grain that differs between any two renderings of one picture."""
    return cv2.GaussianBlur(plane, (5, 5), _SOFTENING, borderType=cv2.BORDER_REPLICATE)


def blurred(image: Image, spread: float) -> Image:
    return cv2.GaussianBlur(image, (0, 0), spread, borderType=cv2.BORDER_REPLICATE)


def near_rim(shape: tuple[int, ...], reach: int) -> Image:
    """Return for each pixel the share of its surroundings that lies outside an image of this shape."""
    side = 2 * reach + 1
    return 1 - cv2.blur(np.ones(shape, np.float32), (side, side), borderType=cv2.BORDER_CONSTANT)


def derivative(image: Image, across: int, down: int) -> Image:
    return cv2.Sobel(image, cv2.CV_32F, across, down, ksize=1, borderType=cv2.BORDER_REPLICATE)


def local_range(image: Image) -> Image:
    return cv2.morphologyEx(image, cv2.MORPH_GRADIENT, _EDGE_REACH)


def samples(mask: Image) -> Image:
    """Return the flat indices of a few hundred of a mask's pixels, spread evenly."""
    places = np.flatnonzero(mask)
    return places[:: len(places) // _MOST_SAMPLES + 1]


def quantile(image: Image, places: Image, share: float) -> float:
    """Return the level that this share of the samples do not exceed, or 0 if there are none."""
    if not len(places):
        return 0.0
    values, rank = image.take(places), int(share * (len(places) - 1))
    values.partition(rank)
    return float(values[rank])


class LeastSquares:
    """Weighted least squares on fixed terms, solved in advance so that a fit is two products."""

    def __init__(self, terms: list[Image], weights: Image) -> None:
        self._shape = terms[0].shape
        self._terms = np.stack([term.ravel() for term in terms]).astype(np.float32)
        self._solver = self._solved(weights)

    def _solved(self, weights: Image) -> Image:
        weighted = self._terms * weights.astype(np.float32).ravel()
        products = (weighted @ self._terms.T).astype(np.float64)
        ridge = np.diag(_RIDGE * products.diagonal() + 1e-3)
        ridge[:2] *= 1e-2  # the first two are the levels, which must not be held back
        solver: Image = np.linalg.inv(products + ridge).astype(np.float32) @ weighted
        return solver

    def factors(self, seen: Image, weights: Image | None = None) -> Image:
        factors: Image = (self._solver if weights is None else self._solved(weights)) @ seen.ravel()
        return factors

    def drawn(self, factors: Image) -> Image:
        image: Image = (factors @ self._terms).reshape(self._shape)
        return image


class Leftover(NamedTuple):
    levels: Image
    """How far each pixel is from the fit."""
    gain: float
    """The patch's contrast as a share of the picture's, blur aside."""
    highlights: float
    """The same for the level of its brightest parts."""


class CloseFit(NamedTuple):
    """What a careful fit leaves."""

    left: Leftover
    """What is left after one blur, shift and stretch for the whole picture."""
    levels: Image
    """What is left once each row and column has its own."""
    contrast: float
    """The range of the picture, as blurred and faded as the patch is."""


class ShapeFit:
    """The fit of one channel. Picture and patch are compared as `softened`."""

    def __init__(self, tone: Image, trusted: Image) -> None:
        """Prepare the fit to the pixels of the mask `trusted`."""
        self.tone, self._trusted = tone, trusted
        self.plane = plane = softened(tone)
        self._mean = cv2.mean(plane, trusted.view(np.uint8))[0]
        self._fit = LeastSquares(self._terms(plane), trusted)
        darkest, self._brightest, *_ = cv2.minMaxLoc(plane, trusted.view(np.uint8))
        self.range = self._brightest - darkest
        self.edges = trusted & (local_range(plane) > _EDGE * self.range)
        self.slack = 1 + _RIM * near_rim(tone.shape, 2)
        """How many times as far off each pixel may be as one in the middle."""
        self._inside = (1 - near_rim(tone.shape, 1)) ** 4

    def leftover(self, tone: Image) -> Leftover:
        factors = self._fit.factors(seen := softened(tone))
        return self._left(cv2.absdiff(seen, self._fit.drawn(factors)), factors)

    def closely(self, tone: Image) -> CloseFit:
        """Fit with more care: at the patch's own sharpness, without outliers, and then line by line.

        Scaling moves and blurs each row and column by its own fraction of a pixel, as does drawing at another size.
        """
        weights, soft = self._trusted, softened(tone)
        for _ in range(2):
            weights = self._without_outliers(soft - self._fit.drawn(self._fit.factors(soft, weights)))
        variances = _blur_in(self._fit.factors(soft, weights))
        seen, own = _blurred_by(tone, -variances), _blurred_by(self.tone, variances)
        plane = softened(own)
        fit = LeastSquares([np.ones_like(own), plane - self._mean, *_moves(plane)], weights)
        mean, gain = fit.factors(softened(seen))[:2].tolist()
        drawn = (own - self._mean) * gain + mean
        fit = LeastSquares(self._terms(drawn), self._weights(seen - drawn))
        drawn += fit.drawn(more := fit.factors(seen - drawn))
        levels = np.array([mean + more[0] + more[1] * (mean - self._mean), gain * (1 + more[1])])
        left = self._left(np.abs(softened(seen - drawn.clip(0, 255))), levels)
        for _ in range(_STEPS):
            drawn = _line_by_line(drawn, seen, self._weights(seen - drawn), self.range)
        return CloseFit(left, np.abs(softened(seen - drawn.clip(0, 255))), float(np.ptp(plane)) * max(0.1, gain))

    def roughness(self, fit: CloseFit, judged: Image) -> float:
        """Return what is left at the worst edges in a mask, as a share of the range, away from the worst of all."""
        x, y = cv2.minMaxLoc(fit.levels / self.slack, judged.view(np.uint8))[3]
        elsewhere = self.edges & judged
        elsewhere[max(0, y - _SPOT) : y + _SPOT + 1, max(0, x - _SPOT) : x + _SPOT + 1] = False
        left, places = fit.left.levels / self.slack, np.flatnonzero(elsewhere)
        return min(quantile(left, places, 0.97), _WIDESPREAD * quantile(left, places, 0.7)) / max(1e-3, self.range)

    def _terms(self, plane: Image) -> list[Image]:
        blurs = [derivative(plane, 2, 0), derivative(plane, 0, 2), blurred(plane, _WIDE_BLUR) - plane]
        return [np.ones_like(plane), plane - self._mean, *blurs, *_moves(plane)]

    def _weights(self, errors: Image) -> Image:
        weights: Image = self._without_outliers(softened(errors)) * self._inside
        return weights

    def _without_outliers(self, errors: Image) -> Image:
        """Return weights that fall off in and round each part that the fit has missed."""
        weights: Image = self._trusted / (1 + blurred(errors * errors, 1) / max(1e-3, _OUTLIER * self.range) ** 2) ** 2
        return weights

    def _left(self, levels: Image, factors: Image) -> Leftover:
        mean, gain = factors[:2].tolist()
        return Leftover(levels, gain, (mean + gain * (self._brightest - self._mean)) / max(1e-3, self._brightest))


def allowed_for(roughness: float) -> float:
    """Return the share of the contrast by which a close fit may miss a part of a copy that is otherwise so rough."""
    return float(_ROUGH * (roughness + _SMOOTHEST) ** _POWER)


def _moves(plane: Image) -> list[Image]:
    """Return what a shift and a stretch along each axis add to a plane."""
    (height, width), across, down = plane.shape, derivative(plane, 1, 0), derivative(plane, 0, 1)
    x, y = np.linspace(-1, 1, width, dtype=np.float32), np.linspace(-1, 1, height, dtype=np.float32)[:, None]
    return [across, down, x * across, y * down]


def _blur_in(factors: Image) -> Image:
    """Return the variances, across and down, of the blur that a fit has found. A sharper patch has negative ones."""
    _, gain, across, down, both = factors[:5].tolist()
    variances: Image = (np.array([across, down]) + _WIDE_SHARE * both) * 2 / max(0.5, gain)
    return variances


def _blurred_by(image: Image, variances: Image) -> Image:
    """Blur no more than video does, or a face would melt into a stone."""
    across, down = np.sqrt(variances.clip(0.01, _MOST_BLUR**2)).tolist()
    return cv2.GaussianBlur(image, (7, 7), across, sigmaY=down, borderType=cv2.BORDER_REPLICATE)


def _line_by_line(drawn: Image, seen: Image, weights: Image, contrast: float) -> Image:
    """Move and blur each column a step toward what is seen, then each row. One with few edges is held back."""
    for axis, orders in (0, (1, 0)), (0, (2, 0)), (1, (0, 1)), (1, (0, 2)):
        weighted = weights * (term := derivative(drawn, *orders))
        pull, inertia = (cv2.reduce(weighted * each, axis, cv2.REDUCE_SUM) for each in (seen - drawn, term))
        drawn = drawn + term * (pull / (inertia + contrast**2 + 1e-3)).clip(-_MOST_STEP, _MOST_STEP)
    return drawn
