"""Finding a picture in a frame.

A search starts in a shrunken frame, which gives a few likely places. Each is then settled to the pixel at full size,
and verified. One that is not plainly the picture gets a lenient hearing: its `Likeness`, the verifier's excuses, and
its `Lettering` alone. An area that is barely larger than the picture is its own one likely place.
"""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

from bot.vision.images import Area, Image, Pyramid, Spot, correlate, cut, grown, halved, overlap, peaks, split_opacity
from bot.vision.lettering import Lettering
from bot.vision.likeness import NOT_THERE, PASSING, Likeness
from bot.vision.result import Rating
from bot.vision.verifying import Verifier

SLACK = 6
"""How many pixels away a picture may be that is looked for in its place."""
_MOST_HALVINGS = 3
_FEWEST_PIXELS = 40  # of a shrunken picture
_STEADY = 0.6  # a shrunken picture must correlate this well with itself, however it falls between the pixels
_LIKELY = 0.45
_CLOSE = 0.25  # a place is not worth judging if its promise is this far below that of a match
_MOST_PLACES = 32
_MOST_MISSES = 4
_LEVELS_FOR_NOTHING = 150
_SURE = 0.9
_HINT = 0.45  # lettering over other scenery correlates at least this well
_STEPS = (0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)
_NOWHERE = Spot(0, 0, 0, NOT_THERE)


class Picture:
    def __init__(self, pixels: Image, *, is_rigid: bool = True) -> None:
        """Prepare the search. Without `is_rigid`, as for one pose of a walk, parts may have moved."""
        colours, self._mask = split_opacity(pixels)
        self.pixels, (self.height, self.width) = pixels, colours.shape[:2]
        self._likeness = Likeness(colours, self._mask)
        self._verifier, self._is_rigid = Verifier(pixels), is_rigid
        self._lettering = Lettering.of(colours) if self._mask is None and is_rigid else None
        self.is_flat, self._toned = self._likeness.is_flat, self._likeness.tone
        self._template = self._toned(colours)
        self._mean, self._spread = (each.item() for each in cv2.meanStdDev(self._template, mask=self._mask))
        self._count = self._template.size if self._mask is None else cv2.countNonZero(self._mask)
        self._halvings = next((n for n in range(_MOST_HALVINGS, 0, -1) if self._bears_shrinking(colours, n)), 0)
        self._small, self._small_mask = _shrunk(colours, self._mask, self._halvings)
        self._small_template = self._toned(self._small)
        self._mean_colour = cv2.mean(self._small, self._small_mask)

    def around(self, x: int, y: int, slack: int = SLACK) -> Area:
        """Return the area to search for a picture whose top left should be here."""
        return grown((x, y, self.width, self.height), slack)

    def find(self, frame: Pyramid, area: Area, likeness: float) -> Spot:
        """Return the top left of the area's best match. With a score below `likeness`, it is only the nearest."""
        return max(self._judged(frame, area, likeness), key=lambda spot: spot.score, default=_NOWHERE)

    def find_all(self, frame: Pyramid, area: Area, likeness: float) -> list[Spot]:
        return [spot for spot in self._judged(frame, area, likeness) if spot.score >= likeness]

    def _judged(self, frame: Pyramid, area: Area, likeness: float) -> Iterator[Spot]:
        area, misses, worth = overlap(area, frame.area), 0, -np.inf
        for promise, place in self._likely_places(frame, area):
            if promise < worth or misses == _MOST_MISSES:
                return
            spot, is_near_miss = self._settle(frame.image, overlap(place, area), likeness)
            yield spot
            misses += spot.score < likeness and not is_near_miss  # one button among many like it must be reached
            worth = max(worth, promise - _CLOSE if spot.score >= likeness else _LIKELY)

    def _likely_places(self, frame: Pyramid, area: Area) -> list[tuple[float, Area]]:
        """Return small areas, each with its promise, the best first."""
        spare, halvings = (area[2] - self.width, area[3] - self.height), self._halvings
        if min(spare) < 0:
            return []
        if max(spare) <= 2 * SLACK:
            return [(1, area)]
        small_area, (height, width) = halved(area, halvings), self._small_template.shape
        small, rim = cut(frame.level(halvings), small_area), min(1, halvings)
        scores = correlate(self._toned(small), self._small_template, self._small_mask)
        least = min(max(_LIKELY, (best := float(scores.max())) - 2 * _CLOSE), best)
        places = []
        for x, y, score, _ in peaks(scores, least, (max(1, width // 3), max(1, height // 3)), _MOST_PLACES):
            colour = cv2.mean(cut(small, (int(x), int(y), width, height)), self._small_mask)
            off = max(abs(seen - own) for seen, own in zip(colour, self._mean_colour, strict=True))
            left, top = ((int(at) + start - rim) << halvings for at, start in zip((x, y), small_area, strict=False))
            places.append((score - off / _LEVELS_FOR_NOTHING, self.around(left, top, (1 << halvings) * 3 // 4 + 1)))
        return sorted(places, reverse=True)

    def _settle(self, image: Image, area: Area, likeness: float) -> tuple[Spot, bool]:
        """Rate the best place in a small area, and tell whether it was alike enough to be verified."""
        if area[2] < self.width or area[3] < self.height:
            return _NOWHERE, False
        sure = max(likeness, _SURE)
        for left, top, correlation, _ in self._summits(self._toned(cut(image, area))):
            x, y = int(left) + area[0], int(top) + area[1]
            patch = cut(image, (x, y, self.width, self.height))
            if correlation >= sure and (strict := self._verifier.rate_strictly(patch).score) >= sure:
                return Spot(x, y, min(correlation, strict)), True
        rating = self._likeness.rate(patch)
        if is_alike := rating.score >= min(likeness, PASSING):
            rating = min(rating, self._verified(patch))
        if self._lettering and rating.score < PASSING and correlation > _HINT:
            rating = max(rating, self._lettering.rate_over_scenery(patch), key=lambda each: each.score)
        return Spot(x, y, *rating), is_alike

    def _summits(self, toned: Image) -> Iterator[Spot]:
        """Yield an area's middle, where the picture is expected, if no step from there fits better. Then its best."""
        x, y = (toned.shape[1] - self.width) // 2, (toned.shape[0] - self.height) // 2
        if x and y:
            here, *beside = (cut(toned, (x + dx, y + dy, self.width, self.height)) for dx, dy in _STEPS)
            misfit = cv2.norm(here, self._template, cv2.NORM_L2SQR, self._mask)
            if all(misfit < cv2.norm(each, self._template, cv2.NORM_L2SQR, self._mask) for each in beside):
                yield Spot(x, y, self._correlation(here, misfit))
        _, correlation, _, (x, y) = cv2.minMaxLoc(correlate(toned, self._template, self._mask))
        yield Spot(x, y, correlation)

    def _correlation(self, toned: Image, misfit: float) -> float:
        """Return a patch's correlation, given the sum of its squared differences from the picture."""
        mean, spread = (each.item() for each in cv2.meanStdDev(toned, mask=self._mask))
        shared = spread**2 + self._spread**2 + (mean - self._mean) ** 2 - misfit / self._count
        return float(min(1, shared / (2 * spread * self._spread))) if spread and self._spread else 0.0

    def _verified(self, patch: Image) -> Rating:
        rating, is_excused = self._verifier.rate(patch, is_rigid=self._is_rigid)
        return min(rating, self._lettering.rate(patch)) if is_excused and self._lettering else rating

    def _bears_shrinking(self, colours: Image, halvings: int) -> bool:
        half = 1 << halvings - 1
        if min(self.width, self.height) < 10 * half:
            return False
        small, mask = _shrunk(colours, self._mask, halvings)
        if (small[..., 0].size if mask is None else mask.sum()) < _FEWEST_PIXELS:
            return False
        shifted = _shrunk(
            cv2.copyMakeBorder(colours[half:, half:], 0, half, 0, half, cv2.BORDER_REPLICATE), None, halvings
        )
        template = self._toned(small)
        has_shape = cv2.meanStdDev(template, mask=mask)[1].item() > 3
        return bool(has_shape and correlate(self._toned(shifted[0]), template, mask).item() >= _STEADY)


def _shrunk(colours: Image, mask: Image | None, halvings: int) -> tuple[Image, Image | None]:
    """Shrink a picture, less the pixels into which its surroundings would bleed."""
    if not halvings:
        return colours, mask
    if mask is None:
        return Pyramid(colours).level(halvings)[1:-1, 1:-1], None
    cover = Pyramid(mask.astype(np.float32)).level(halvings)[1:-1, 1:-1]
    sums = Pyramid((colours * mask[..., None]).astype(np.float32)).level(halvings)[1:-1, 1:-1]
    return (sums / np.maximum(cover, 1e-3)[..., None]).round().astype(np.uint8), (cover > 0.9).astype(np.uint8)
