"""From a picture to its lines of text.

The recogniser finds letters in any texture, and may be sure of a wrong digit. So the detector says where there is text,
and a line that is short, doubtful or has digits is spelt in several views, which must bear one another out.
"""

from __future__ import annotations

import itertools
import math
import re
import statistics
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from bot.ocr.ink import Ink
from bot.ocr.networks import Letter, Networks
from bot.vision.images import Area, Image, cut, overlap, rim_of, whole_of

UNSURE = "\ufffd"
"""Stands in the text for a digit that was not surely read."""
MOST_LINES = 200
_PIXELS, _MOST_PIXELS, _ONE_LINE, _MOST_SCALE = 90_000, 960 * 544, 48, 4  # what the detector is given
_SMALL_LINE, _GOOD_LINE = 15, 28  # heights of a box there
_MARGIN = 12
_UNEVEN = 1.6
_CERTAIN, _SURE_DIGIT, _CLEAR, _PLAUSIBLE = 0.95, 0.9, 0.88, 0.75
_GAP = 1.5  # line heights from one letter to the next, beyond which they belong to different entries
_NUMERAL = re.compile(r"[-−]?\d+(?:[.,:/]\d+)*")


class Line(NamedTuple):
    box: Area
    letters: tuple[Letter, ...]
    """Each `x` is in the page's pixels."""
    ink: Ink

    @property
    def text(self) -> str:
        return _text(self.letters)

    def parts(self) -> Iterator[tuple[str, Area]]:
        """Yield the text and the box of each stretch between wide gaps."""
        (left, top, width, height), marks = self.box, [letter for letter in self.letters if letter.text.strip()]
        cuts = [(a.x, b.x) for a, b in itertools.pairwise(marks) if b.x - a.x > _GAP * height]
        starts, ends = [left, *(b - height / 2 for _, b in cuts)], [*(a + height / 2 for a, _ in cuts), left + width]
        for start, end in zip(starts, ends, strict=True):
            text = _text(letter for letter in self.letters if start <= letter.x <= end)
            yield text, (round(start), top, max(1, round(end - start)), height)


class Page(NamedTuple):
    rows: list[list[Line]]
    """From the top, and each from the left."""

    @property
    def lines(self) -> list[Line]:
        return [line for row in self.rows for line in row]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def score(self) -> float:
        """The mean confidence of its letters. It is 1 with none."""
        return statistics.fmean([letter.confidence for line in self.lines for letter in line.letters] or [1])


def read_page(networks: Networks, picture: Image, earlier: Page | None = None) -> Page:
    """Read a picture. A line of the `earlier` page that is still there as it was is not spelt again."""
    kept = [line for line in (earlier.lines if earlier else ()) if line.ink.is_unchanged_in(picture)]
    lines = []
    for box in _boxes(networks, picture)[:MOST_LINES]:
        same = next((line for line in kept if max(map(abs, np.subtract(line.box, box))) <= box[3] / 4), None)
        if line := same or _line(networks, picture, box):
            lines.append(line)
    return Page(_in_rows(lines))


def _boxes(networks: Networks, picture: Image) -> list[Area]:
    """Find the lines, at a larger scale if they turn out to be small."""
    height, width = picture.shape[:2]
    most = min(_MOST_SCALE, math.sqrt(_MOST_PIXELS / (width * height)))
    scale = min(most, max(1, min(_ONE_LINE / height if height < _ONE_LINE else 3, math.sqrt(_PIXELS / width / height))))
    boxes = _detected(networks, picture, scale)
    if boxes and (least := min(box[3] for box in boxes)) * scale < _SMALL_LINE and most > 1.3 * scale:
        return _detected(networks, picture, min(most, _GOOD_LINE / least))
    return boxes


def _detected(networks: Networks, picture: Image, scale: float) -> list[Area]:
    size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
    large = cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA)
    spare = [math.ceil((side + 2 * _MARGIN) / 32) * 32 - side for side in size]
    left, top = spare[0] // 2, spare[1] // 2
    boxes = networks.detect(_framed(large, top, spare[1] - top, left, spare[0] - left))
    back = [
        (round((x - left) / scale), round((y - top) / scale), round(w / scale), round(h / scale))
        for x, y, w, h in boxes
    ]
    return [inside for box in back if min((inside := overlap(box, whole_of(picture)))[2:]) >= 3]


def _framed(picture: Image, top: int, bottom: int, left: int, right: int) -> Image:
    """Put a plain margin round a picture."""
    paper = np.median(rim_of(picture), axis=0).tolist()
    return cv2.copyMakeBorder(picture, top, bottom, left, right, cv2.BORDER_CONSTANT, value=paper)


def _line(networks: Networks, picture: Image, box: Area) -> Line | None:
    if not (letters := _agreed(_spelt(networks, *view) for view in _views(picture, box))):
        return None
    ink = Ink(picture, box)
    for text, own in _numerals(letters):
        if not ink.bears_out(text, [letters[at].x for at in own]):
            letters = _doubted(letters, own)
    return Line(box, tuple(letters), ink)


def _agreed(spellings: Iterator[list[Letter]]) -> list[Letter]:
    """Return what the views of a line bear out, which is nothing for scenery. Only those that are needed are spelt."""
    first = next(spellings)
    marks = [letter for letter in first if letter.text.isalnum()]
    if len(marks) > 3 and not _numerals(first) and min(letter.confidence for letter in marks) >= _CERTAIN:
        return first
    every = [first, *spellings]
    best = max(every, key=lambda one: sum(_confidence(other) for other in every if _word(other) == _word(one)))
    length, agreeing = len(_word(best)), [other for other in every if _word(other) == _word(best)]
    needed, least = (3, _CERTAIN) if length <= 1 else (2, _CLEAR) if length <= 3 else (2, _PLAUSIBLE)
    if length > 8 or (length > 3 and _confidence(best) >= _CLEAR):
        needed = 1
    return _with_doubts(best, every) if len(agreeing) >= needed and max(map(_confidence, agreeing)) >= least else []


def _views(picture: Image, box: Area) -> Iterator[tuple[Image, float, float]]:
    """Yield the line as it is, wider, and sharpened. Each has its left edge and its stretch."""
    x, y, width, height = box
    margin = max(1, height // 8)
    for reach, stretch, is_sharpened in ((0, 2, False), (height // 2, 2.6, False), (height // 4, 2.4, True)):
        area = overlap((x - reach, y, width + 2 * reach, height), whole_of(picture))
        part = _sharpened(cut(picture, area)) if is_sharpened else cut(picture, area)
        part = _framed(part, margin * (y == 0), margin * (y + height == len(picture)), margin, margin)
        yield cv2.resize(part, None, fx=stretch, fy=2, interpolation=cv2.INTER_CUBIC), area[0] - margin, stretch


def _sharpened(part: Image) -> Image:
    """Undo some of the sideways blur of video, and use the whole range of brightness."""
    levels = part.astype(np.float32).mean(axis=2)
    levels = cv2.addWeighted(levels, 3, cv2.GaussianBlur(levels, (5, 1), 1), -2, 0)
    low, high = np.quantile(levels, (0.02, 0.98))
    spread: Image = ((levels - low) * 255 / max(high - low, 1)).clip(0, 255).astype(np.uint8)
    return cv2.cvtColor(spread, cv2.COLOR_GRAY2BGR)


def _spelt(networks: Networks, view: Image, left: float, stretch: float) -> list[Letter]:
    return [
        Letter(unicodedata.normalize("NFKC", text), confidence, left + x / stretch)
        for text, confidence, x in networks.spell(view)
    ]


def _with_doubts(best: list[Letter], every: list[list[Letter]]) -> list[Letter]:
    """Mark a number's digits as unsure, unless all the views have it and are on the whole confident of each."""
    letters = best
    for text, own in _numerals(best):
        start, end = best[own[0]].x, best[own[-1]].x
        twins = [
            view[indices.start : indices.stop]
            for view in every
            for other, indices in _numerals(view)
            if other == text and abs(view[indices[0]].x + view[indices[-1]].x - start - end) <= end - start + 16
        ]
        confidences, places = np.mean([[letter[1:] for letter in twin] for twin in twins], axis=0).T
        is_digit = np.array([letter.isdigit() for letter in text])
        steps = np.diff(places)[is_digit[:-1] & is_digit[1:]]
        is_even = len(steps) < 2 or steps.max() <= _UNEVEN * statistics.median_low(
            steps
        )  # or something was passed over
        if not (len(twins) >= len(every) and confidences[is_digit].min() >= _SURE_DIGIT and is_even):
            letters = _doubted(letters, own)
        letters = [
            letter._replace(x=places[at - own.start]) if at in own else letter for at, letter in enumerate(letters)
        ]
    return letters


def _doubted(letters: list[Letter], indices: range) -> list[Letter]:
    return [
        letter._replace(text=UNSURE) if at in indices and letter.text.isdigit() else letter
        for at, letter in enumerate(letters)
    ]


def _numerals(letters: list[Letter]) -> list[tuple[str, range]]:
    text = "".join(letter.text[:1] or " " for letter in letters)
    return [(found[0], range(*found.span())) for found in _NUMERAL.finditer(text)]


def _text(letters: Iterable[Letter]) -> str:
    return " ".join("".join(letter.text for letter in letters).split())


def _word(letters: list[Letter]) -> str:
    return "".join(letter.text for letter in letters if letter.text.isalnum()).casefold()


def _confidence(letters: list[Letter]) -> float:
    return statistics.fmean([letter.confidence for letter in letters if letter.text.isalnum()] or [0])


def _in_rows(lines: list[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=_middle):
        if rows and _middle(line) - _middle(rows[-1][0]) < min(line.box[3], rows[-1][0].box[3]) / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.box[0]) for row in rows]


def _middle(line: Line) -> float:
    return line.box[1] + line.box[3] / 2
