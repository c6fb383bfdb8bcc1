"""Which entry of a menu its cursor is on. In doubt, it is on none."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from bot.ocr.entries import Entry
from bot.vision.colours import Colour, ColourRange
from bot.vision.images import Area, Image, Pyramid, cut, grown, overlap, rim_of, whole_of
from bot.vision.pictures import Picture

_LEVELS, _LEAST_PIXELS = 36, 8
_SOLID, _SLIMMEST = 0.85, 3  # a pointer fills this share of its outline, and is at most this much longer than wide
_IN_COLOUR = 0.03  # of an entry's box
_OTHER_PAPER, _BRIGHTER = 9, 24  # levels
_INSET = 2  # pixels at a box's top and bottom that may belong to a frame
_TINTED, _ALIGNED = 0.2, 0.9  # a share of the way to a hue, and the cosine of the angle from that way
_CLEARLY = 2.0
_REACH, _FROM_THE_RIGHT = 4, 3  # line heights in a grid, and how much less likely a pointer is to stand on the right


class Marked(NamedTuple):
    picture: Image
    """The area with any pointer painted out, which could otherwise be read as a letter."""
    pointer: Area | None = None


class Highlight:
    """The chosen entry stands out from the others: by its own background, a brighter frame or stronger letters."""

    def mark(self, frame: Pyramid, area: Area) -> Marked:
        return Marked(cut(frame.image, area))

    def chosen(self, entries: Sequence[Entry], marked: Marked) -> Entry | None:
        if len(entries) == 1:
            return entries[0]
        inks, papers = np.array([entry.ink.colours_in(marked.picture) for entry in entries]).transpose(1, 0, 2)
        ground = np.median(rim_of(marked.picture), axis=0)
        usual = np.median(papers if entries[-1].row > 1 or len(entries) % 2 else [*papers, ground], axis=0)
        by_paper = _standing_out(entries, np.abs(papers - usual).max(axis=1), _OTHER_PAPER, _CLEARLY)
        if by_paper and len(entries) == 2:  # dark letters on a light bar would make the other's look stronger
            return by_paper
        bare, levels = marked.picture.copy(), inks.mean(axis=1)
        for entry in entries:
            cut(bare, entry.box)[_INSET:-_INSET] = 0
        by_frame = _standing_out(entries, np.array([_frame_level(bare, each.box) for each in entries]), _BRIGHTER, 1)
        if np.median(levels) < papers.mean():  # of two entries on light paper, either may be the highlighted one
            levels = (255 - levels) * (len(entries) > 2)
        found = [each for each in (by_paper, by_frame, _standing_out(entries, levels, _BRIGHTER, 1)) if each]
        return found[0] if found and all(each is found[0] for each in found) else None


class PictureCursor(Highlight):
    def __init__(self, pixels: Image, likeness: float) -> None:
        self._picture, self._likeness = Picture(pixels), likeness
        self._opaque = (pixels[..., 3] > 0) if pixels.shape[2] == 4 else np.ones(pixels.shape[:2], bool)

    def mark(self, frame: Pyramid, area: Area) -> Marked:
        picture, found = cut(frame.image, area), self._picture.find_all(frame, area, self._likeness)
        if not found:
            return Marked(picture)
        size = self._picture.width, self._picture.height
        best = max(found, key=lambda spot: spot.score)
        x, y = (max(0, round(at) - start) for at, start in zip(best[:2], area[:2], strict=True))
        mask = np.zeros(picture.shape[:2], np.uint8)
        part = cut(mask, (x, y, *size))
        part[:] = self._opaque[: len(part), : part.shape[1]]
        is_alone = all(abs(spot.x - best.x) < size[0] and abs(spot.y - best.y) < size[1] for spot in found)
        return Marked(_painted_out(picture, mask, (x, y, *size)), (x, y, *size) if is_alone else None)

    def chosen(self, entries: Sequence[Entry], marked: Marked) -> Entry | None:
        return _pointed_at(entries, marked.pointer) if marked.pointer else None


class ColourCursor(Highlight):
    """The colour is that of a pointer, of a bar or a frame round the entry, or of its letters."""

    def __init__(self, colour: Colour, tolerance: float | None) -> None:
        self._colour = ColourRange(colour, tolerance, _LEVELS)

    def mark(self, frame: Pyramid, area: Area) -> Marked:
        picture = cut(frame.image, area)
        mask = self._colour.patches(picture)
        if (count := cv2.countNonZero(mask)) >= _LEAST_PIXELS:
            box = _bounds(mask)
            outline = np.zeros(mask.shape, np.uint8)
            cv2.fillConvexPoly(outline, cv2.convexHull(cv2.findNonZero(mask)), 1)
            has_holes = len(cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]) > 1
            if count >= _SOLID * outline.sum() and max(box[2:]) <= _SLIMMEST * min(box[2:]) and not has_holes:
                return Marked(_painted_out(picture, outline, box), box)
        return Marked(picture)

    def chosen(self, entries: Sequence[Entry], marked: Marked) -> Entry | None:
        if marked.pointer:
            return _pointed_at(entries, marked.pointer)
        mask = self._colour.patches(marked.picture)
        shares = np.array([cut(mask, entry.box).mean() / 255 for entry in entries])
        if found := _standing_out(entries, shares, _IN_COLOUR, _CLEARLY):
            return found
        if found := _standing_out(entries, self._tints(entries, marked.picture), _TINTED, _CLEARLY):
            return found
        return _pointed_at(entries, _bounds(mask)) if cv2.countNonZero(mask) >= _LEAST_PIXELS else None

    def _tints(self, entries: Sequence[Entry], picture: Image) -> Image:
        """Return how far the hue of each entry's letters has gone toward the colour. Video leaves thin ones pale."""
        colours = np.array([self._colour.colour, *(entry.ink.colours_in(picture)[0] for entry in entries)])
        wanted, *hues = colours - colours.mean(axis=1, keepdims=True)
        usual = sorted(hues, key=lambda hue: np.abs(hue - wanted).sum())[len(hues) // 2]
        way, shifts = wanted - usual, np.array(hues) - usual
        shares = shifts @ way / max(way @ way, _LEVELS**2)
        tints: Image = shares * (np.linalg.norm(shifts, axis=1) * _ALIGNED <= shares * np.linalg.norm(way))
        return tints


def _frame_level(picture: Image, box: Area) -> float:
    """Return how bright the lines are that run both above and below a box, all along it."""
    x, y, width, height = box
    reach = round(0.6 * height)
    bands = (x, y - reach, width, reach + _INSET), (x, y + height - _INSET, width, reach + _INSET)
    levels = [cut(picture, overlap(band, whole_of(picture))).mean(axis=2)[:, ::4] for band in bands]
    return min(float(np.sort(band)[:, band.shape[1] // 5].max()) if band.size else 0 for band in levels)


def _bounds(mask: Image) -> Area:
    x, y, width, height = cv2.boundingRect(mask)
    return x, y, width, height


def _painted_out(picture: Image, mask: Image, box: Area) -> Image:
    around = cut(picture, overlap(grown(box, 3), whole_of(picture)))
    paper = np.full_like(picture, np.median(rim_of(around), axis=0))
    return cv2.copyTo(paper, cv2.dilate(mask, np.ones((5, 5), np.uint8)), picture.copy())


def _standing_out(entries: Sequence[Entry], amounts: Image, gap: float, ratio: float) -> Entry | None:
    """Return the one entry that has clearly more of something. If all of a row has, that is a label and its setting."""
    order = np.argsort(-amounts)
    row = [at for at, entry in enumerate(entries) if entry.row == entries[order[0]].row]
    for own in ([order[0]], row):
        rest = np.delete(amounts, own).max(initial=0)
        if amounts[own].min() >= max(rest + gap, rest * ratio) and (len(own) == 1 or len(own) < len(entries)):
            return entries[own[0]]
    return None


def _pointed_at(entries: Sequence[Entry], pointer: Area) -> Entry | None:
    """Return the entry that a pointer stands beside, on, over or under. That of an entry which was not read is none."""
    (x, y, width, height), is_list = pointer, not any(entry.column for entry in entries)
    distances = []
    for entry in entries:
        left, top, length, tall = entry.box
        aside = max(left - x - width, (x - left - length) * _FROM_THE_RIGHT, 0)
        off_the_line = abs(y + height / 2 - top - tall / 2)
        if off_the_line <= tall / 2 + max(0, height - tall) / 4 and (is_list or aside <= _REACH * tall):
            distances.append((aside + off_the_line, entry))
        elif not (is_list or aside) and off_the_line <= 1.5 * tall + height / 2:
            distances.append((_REACH * tall + off_the_line, entry))
    distances.sort(key=lambda pair: pair[0])
    is_clear = len(distances) == 1 or (distances and distances[1][0] - distances[0][0] >= distances[0][1].box[3] / 3)
    return distances[0][1] if is_clear else None
