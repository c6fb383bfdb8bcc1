"""These find the character by its colour, by pictures of it, or by where the view lies on a map."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from bot.vision.colours import Colour, coloured
from bot.vision.images import Area, Image, Pyramid, Spot, between_pixels, correlate, cut, halved, overlap, peaks
from bot.vision.likeness import grey
from bot.vision.pictures import Picture
from bot.vision.tracking import Finder

_JOIN = np.ones((13, 13), np.uint8)  # patches as near as two legs are one
_FEWEST_PIXELS = 9
_SPECK = 0.2  # of the largest patch, or of the character's own
_VIEW_PIXELS = 160 * 120  # a view is halved until it has no more than these
_MAP_PIXELS = 1024 * 1024  # a whole map is first searched with no more than these, if the view can bear it
_AS_GOOD = 0.05


class ByColour(Finder):
    """Each patch of the colour is a spot, at the middle of its lower edge."""

    def __init__(self, colour: Colour, tolerance: float, area: Area, size: tuple[int, int] | None) -> None:
        self._colour, self._tolerance, self._area, self._size = colour, tolerance, area, size
        self._pixels: dict[Spot, int] = {}
        self._own_pixels = 0.0

    def spots(self, frame: Pyramid, near: Area | None) -> list[Spot]:
        mask = coloured(cut(frame.image, self._area), self._colour, self._tolerance)
        x, y, width, height = box = cv2.boundingRect(mask)
        if not width:
            return []
        mask = np.pad(cut(mask, (x, y, width, height)), len(_JOIN))
        stats = cv2.connectedComponentsWithStats(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _JOIN))[2][1:]
        widest, tallest = (1.5 * side for side in self._size) if self._size else (side / 2 for side in frame.area[2:])
        stats = stats[(stats[:, 2] <= widest) & (stats[:, 3] <= tallest)]
        fewest = max(_FEWEST_PIXELS, _SPECK * (self._own_pixels or stats[:, 4].max(initial=0)))
        x, y = self._area[0] + box[0] - len(_JOIN), self._area[1] + box[1] - len(_JOIN)
        self._pixels = {
            Spot(x + left + across / 2, y + top + down, pixels / (across * down)): pixels
            for left, top, across, down, pixels in stats[stats[:, 4] >= fewest].tolist()
        }
        return list(self._pixels)

    def learn(self, spot: Spot) -> None:
        self._own_pixels = 0.95 * (self._own_pixels or self._pixels[spot]) + 0.05 * self._pixels[spot]


class ByPicture(Finder):
    """Each match of a pose is a spot, at the middle of the picture's lower edge."""

    census_ms = 500

    def __init__(self, poses: Sequence[Image], likeness: float, area: Area) -> None:
        self._poses, self._likeness, self._area = [Picture(pose) for pose in poses], likeness, area

    def spots(self, frame: Pyramid, near: Area | None) -> list[Spot]:
        found = []
        for pose in self._poses:
            width, height, area = pose.width, pose.height, self._area
            if near:
                area = overlap(area, (near[0] - width // 2, near[1] - height, near[2] + width, near[3] + height))
            matches = pose.find_all(frame, area, self._likeness)
            found += [(Spot(x + width / 2, y + height, score), width, height) for x, y, score in matches]
        spots: list[Spot] = []
        for spot, width, height in sorted(found, key=lambda match: -match[0].score):
            if not any(abs(spot.x - other.x) < width / 2 and abs(spot.y - other.y) < height / 2 for other in spots):
                spots.append(spot)
        return spots


class OnMap(Finder):
    """Each place where the view fits the map is a spot, at the map's pixel that lies under the frame's point `at`."""

    census_ms = math.inf

    def __init__(self, whole: Image, likeness: float, view: Area, at: tuple[float, float]) -> None:
        self._map, self._likeness, self._view = Pyramid(grey(whole)), likeness, view
        self._at = at[0] - view[0], at[1] - view[1]
        self._fine = max(0, math.ceil(math.log(view[2] * view[3] / _VIEW_PIXELS, 4)))
        wanted = math.ceil(math.log(whole[..., 0].size / _MAP_PIXELS, 4))
        self._coarse = max(self._fine, min(wanted, int(math.log2(min(view[2:]) / 24))))

    def spots(self, frame: Pyramid, near: Area | None) -> list[Spot]:
        view = Pyramid(grey(cut(frame.image, self._view)))
        if view.level(self._fine).std() < 2:
            return []
        if near:
            return self._fits(view, self._fine, near, self._likeness)
        margin = 2 << self._coarse
        rough = self._fits(view, self._coarse, self._map.area, self._likeness - 0.1)
        areas = [(round(x) - margin, round(y) - margin, 2 * margin, 2 * margin) for x, y, _ in rough]
        return [spot for area in areas for spot in self._fits(view, self._fine, area, self._likeness)[:1]]

    def _fits(self, view: Pyramid, halvings: int, near: Area, least: float) -> list[Spot]:
        (at_x, at_y), (_, _, width, height) = self._at, self._view
        reach = near[0] - round(at_x), near[1] - round(at_y), near[2] + width, near[3] + height
        area, template = halved(overlap(reach, self._map.area), halvings), view.level(halvings)[1:-1, 1:-1]
        part = cut(self._map.level(halvings), area)
        if part.shape[0] < template.shape[0] or part.shape[1] < template.shape[1]:
            return []
        scores, step = correlate(part, template), 1 << halvings
        found = peaks(scores, max(least, float(scores.max()) - _AS_GOOD), (2, 2), 8)
        return [
            Spot(round((x + area[0] - 1) * step) + at_x, round((y + area[1] - 1) * step) + at_y, score)
            for x, y, score in (between_pixels(scores, peak) for peak in found)
        ]
