"""The shapes of data that the rest of vision shares, and small operations on them."""

from __future__ import annotations

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
Area = tuple[int, int, int, int]
"""Left, top, width and height."""
NEIGHBOURS = np.ones((3, 3), np.uint8)


class Spot(NamedTuple):
    """A place where something was seen, with a score from 0 to 1."""

    x: float
    y: float
    score: float
    reason: str = ""
    """What keeps the score from being higher."""


class Pyramid:
    """An image and its halvings. Each is made once, however many values need it."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.area: Area = (0, 0, image.shape[1], image.shape[0])
        self._levels = [image]

    def level(self, halvings: int) -> Image:
        while len(self._levels) <= halvings:
            self._levels.append(cv2.pyrDown(self._levels[-1]) if self._levels[1:] else _half(self.image))
        return self._levels[halvings]


def _half(image: Image) -> Image:
    """Average each square of four. On a whole frame, the blur of `pyrDown` would cost more than a search."""
    height, width = image.shape[:2]
    if height % 2 or width % 2:
        image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    return cv2.resize(image, None, fx=0.5, fy=0.5)


def cut(image: Image, area: Area) -> Image:
    x, y, width, height = area
    return image[y : y + height, x : x + width]


def whole_of(image: Image) -> Area:
    return 0, 0, image.shape[1], image.shape[0]


def rim_of(image: Image) -> Image:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def padded_cut(image: Image, area: Area) -> Image:
    """Return an area of an image, with zeros where it reaches outside."""
    x, y, width, height = inside = overlap(area, (0, 0, image.shape[1], image.shape[0]))
    if inside == area:
        return cut(image, area)
    part = np.zeros((area[3], area[2], *image.shape[2:]), image.dtype)
    if width and height:
        cut(part, (x - area[0], y - area[1], width, height))[:] = cut(image, inside)
    return part


def overlap(area: Area, other: Area) -> Area:
    """Return the part that two areas share, which may have no width or height."""
    x, y = max(area[0], other[0]), max(area[1], other[1])
    right, bottom = min(area[0] + area[2], other[0] + other[2]), min(area[1] + area[3], other[1] + other[3])
    return x, y, max(0, right - x), max(0, bottom - y)


def grown(area: Area, margin: int) -> Area:
    return area[0] - margin, area[1] - margin, area[2] + 2 * margin, area[3] + 2 * margin


def halved(area: Area, halvings: int) -> Area:
    """Return the area that covers this one at a level of a pyramid."""
    return divided(area, 1 << halvings)


def divided(area: Area, step: int) -> Area:
    """Return the area that covers this one in an image that is so many times smaller."""
    x, y = area[0] // step, area[1] // step
    return x, y, -(-(area[0] + area[2]) // step) - x, -(-(area[1] + area[3]) // step) - y


def scaled(image: Image, size: tuple[int, int]) -> Image:
    """Scale an image to a width and a height. A large one is halved first, so that every pixel counts."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return image if (image.shape[1], image.shape[0]) == size else cv2.resize(image, size)


def middle_of(frames: list[Image]) -> Image:
    """Return each pixel's median, which leaves out whatever was only passing."""
    stack = np.stack([scaled(frame, frames[0].shape[1::-1]) for frame in frames])
    stack.partition(len(frames) // 2, axis=0)
    middle: Image = stack[len(frames) // 2]
    return middle


def split_opacity(picture: Image) -> tuple[Image, Image | None]:
    """Return a picture's colours, and a mask that is 1 where it is opaque. A wholly opaque one has no mask."""
    colours = np.ascontiguousarray(picture[..., :3])
    if picture.shape[2] == 3 or picture[..., 3].min() >= 128:
        return colours, None
    return colours, (picture[..., 3] >= 128).astype(np.uint8)


def grey(image: Image) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def tints(colours: Image) -> Image:
    """Return how far each channel is from the mean of the three."""
    offsets: Image = colours - colours.mean(axis=-1, keepdims=True)
    return offsets


def strongest_channel(image: Image) -> Image:
    blue, green, red = cv2.split(image)
    return cv2.max(cv2.max(blue, green), red)


def correlate(image: Image, template: Image, mask: Image | None = None) -> Image:
    """Return the correlation at each place where the template fits. It is 0 where the image is flat."""
    scores: Image = cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED, mask=mask)
    if mask is not None:  # OpenCV divides by zero there
        scores[~(np.abs(scores) <= 1.001)] = 0
    return scores


def peaks(scores: Image, least: float, apart: tuple[int, int], most: int) -> list[Spot]:
    """Return the highest summits, best first, no two of which are within `apart` of each other on both axes."""
    scores, found = np.where(scores >= cv2.dilate(scores, NEIGHBOURS), scores, -np.inf), list[Spot]()
    while len(found) < most:
        _, score, _, (x, y) = cv2.minMaxLoc(scores)
        if score < least:
            break
        found.append(Spot(x, y, score))
        scores[max(0, y - apart[1]) : y + apart[1] + 1, max(0, x - apart[0]) : x + apart[0] + 1] = -np.inf
    return found


def between_pixels(scores: Image, peak: Spot) -> Spot:
    """Move a peak to the top of the parabola through it and its neighbours."""

    def shift(line: Image, at: int) -> float:
        if not 0 < at < len(line) - 1:
            return 0
        before, here, after = map(float, line[at - 1 : at + 2])
        bend = before - 2 * here + after
        return max(-0.5, min(0.5, (before - after) / (2 * bend))) if bend < 0 else 0

    x, y = int(peak.x), int(peak.y)
    return Spot(x + shift(scores[y], x), y + shift(scores[:, x], y), peak.score)
