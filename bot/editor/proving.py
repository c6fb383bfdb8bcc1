"""Reading a new value back, on the frame that it was cut from and on the recent ones."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable

import cv2

from bot.errors import UsageError
from bot.sequence.screen import Context, Position, ScreenValue
from bot.vision import sampling
from bot.vision.images import Area, Image, Pyramid, Spot, cut, overlap, strongest_channel
from bot.vision.likeness import OTHER_PART
from bot.vision.result import Recognition

_MOST_FRAMES = 12
_FEWEST_FRAMES = 3  # it takes this many to show that something is amiss
_SAME, _OTHER_SCENE, _CHANGED = 10, 0.3, 30  # levels; a share of the frame, and the levels by which it has changed


class Trial:
    """A box on a frame, and the recent frames. Each proof returns a note for the person, or raises UsageError."""

    def __init__(self, frame: Image, box: Area, earlier: Iterable[Image]) -> None:
        self._frame, self._box, self._whole = frame, box, Pyramid(frame).area
        self._earlier = [each for each in earlier if each is not frame and each.shape == frame.shape]

    def prove_value(self, value: ScreenValue, is_right: Callable[[float], bool]) -> str:
        first = self._read(value, self._frame)
        if not isinstance(first.value, int | float) or not is_right(first.value):
            raise UsageError(f"on this very frame it reads as {_told(first)}. Drag the box closer round it.")
        results = [(cut(frame, self._box), self._read(value, frame)) for frame in _spread(self._earlier)]
        unchanged = [result for part, result in results if _is_same(part, cut(self._frame, self._box))]
        if missed := [each for each in unchanged if not (isinstance(each.value, int | float) and is_right(each.value))]:
            what = f"on a recent frame that shows the same, it reads as {_told(missed[0])}"
            raise UsageError(f"{what}. Drag the box closer round it.")
        near = [part for part, result in results if result.reason == OTHER_PART]
        changes = sum(not _is_same(*pair) for pair in itertools.pairwise(near))
        if changes >= max(_FEWEST_FRAMES, 2 * len(unchanged), 0.7 * len(near)):
            what = f"a part of it keeps changing, so it was missed on {len(near)} of {len(results)} recent frames"
            raise UsageError(f"{what}. Drag the box round a part that stays still.")
        counts = Counter(_told(result) for _, result in results).most_common(3)
        others = ", and ".join(f"{told} on {count}" for told, count in counts)
        return f"It reads {_told(first)} here." + (f" On recent frames it reads {others} of them." if results else "")

    def prove_reading(self, value: ScreenValue) -> str:
        """Require that a text, a number or a menu is read here, and the same on the frames that look the same."""
        first = self._read(value, self._frame)
        if first.value in (None, ""):
            raise UsageError(f"on this very frame it reads as {_told(first)}. Adjust the box until it reads rightly.")
        alike = [frame for frame in self._earlier if _is_same(cut(frame, self._box), cut(self._frame, self._box))]
        for other in (self._read(value, frame) for frame in alike[-_FEWEST_FRAMES:]):
            if other.value != first.value:
                what = f"it reads as {_told(first)} here, and as {_told(other)} on a recent frame that shows the same"
                raise UsageError(f"{what}. Drag the box closer round it.")
        return f"It reads {_told(first)} here."

    def prove_position(self, position: Position) -> str:
        """Require that it finds the character in the box, and elsewhere on the frames where that has left the box."""
        (x, y, width, height), finder = self._box, position.finder(Context(self._whole))
        inside = [
            spot
            for spot in finder.spots(Pyramid(self._frame), None)
            if x <= spot.x <= x + width and y <= spot.y <= y + 1.25 * height
        ]
        remedy = "Drag the box closer round the character, or choose another way to find it."
        if not inside:
            raise UsageError(f"on this very frame it finds no character in the box. {remedy}")
        finder.learn(own := max(inside, key=lambda spot: spot.score))
        moved = _spread([frame for frame in self._earlier if self._has_left(frame)])
        followed = sum(
            any(self._is_new(frame, spot, own) for spot in finder.spots(Pyramid(frame), None)) for frame in moved
        )
        count = f"{followed} of {len(moved)} recent frames in which it stood elsewhere"
        if len(moved) >= _FEWEST_FRAMES and followed < len(moved) / 2:
            raise UsageError(f"that does not follow the character: it was found on only {count}. {remedy}")
        if not moved:
            return "It finds the character here, but has not seen it move: walk about, and watch that it follows."
        return f"It finds the character here, and on {count}."

    def _read(self, value: ScreenValue, frame: Image) -> Recognition:
        """Read a frame by itself, as a run that began there would."""
        return value.recogniser(Context(self._whole))(Pyramid(frame), 0)

    def _has_left(self, frame: Image) -> bool:
        """Tell whether a frame shows the same scene, with the character out of the box."""
        changed = strongest_channel(cv2.absdiff(frame, self._frame)) > _CHANGED
        parts = cut(frame, self._box), cut(self._frame, self._box)
        return bool(changed.mean() < _OTHER_SCENE and sampling.has_other_colours(*parts))

    def _is_new(self, frame: Image, spot: Spot, own: Spot) -> bool:
        """Tell whether a spot is away from the box, at something that does not stand there on the box's own frame."""
        x, y, width, height = self._box
        there = overlap((round(x + spot.x - own.x), round(y + spot.y - own.y), width, height), self._whole)
        is_away = math.dist(spot[:2], own[:2]) > min(width, height) / 4
        return is_away and min(there[2:]) > 0 and sampling.differs(cut(frame, there), cut(self._frame, there))


def _spread(frames: list[Image]) -> list[Image]:
    return frames[:: len(frames) // _MOST_FRAMES + 1]


def _is_same(one: Image, other: Image) -> bool:
    return bool(cv2.absdiff(cv2.blur(one, (3, 3)), cv2.blur(other, (3, 3))).max() <= _SAME)


def _told(result: Recognition) -> str:
    if isinstance(result.value, str):
        return f"“{result.value}”" if result.value else "no text"
    value = "unknown" if result.value is None else f"{result.value:.2f}".rstrip("0").rstrip(".")
    return f"{value} ({result.reason})" if result.reason else value
