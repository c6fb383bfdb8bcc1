"""Cropping and scaling a source's frames as a stage's `screen` says, and where each value looks in them."""

from __future__ import annotations

import operator

from bot.capture.frames import Visibility
from bot.desktop.interface import Box
from bot.sequence.faults import Fault, SequenceError
from bot.sequence.screen import Screen, Size, Target
from bot.vision.bars import Bars
from bot.vision.images import Image, scaled

_BLACK = 24  # a capture card's black is about 16
_SAME_SHAPE = 0.02
_LIKE_A_CARD = 0.13  # 720×480 stands for 640×480


class Framing:
    def __init__(self) -> None:
        self._screen = Screen()
        self._bars: Bars | None = None
        self._kept = self._whole = Box(0, 0, 1, 1)
        """The part of the source's last frame that was kept, and the frame that it became."""
        self.first_size: Size | None = None
        """The size of the game's picture as the run began, which the values are taken to be made for."""

    def use(self, screen: Screen) -> None:
        self._bars = self._bars if screen.size == self._screen.size else None
        self._screen = screen

    def misfit(self, pixels: Image, visibility: Visibility) -> str | None:
        """Say why the values cannot be found in this frame, if the game's picture has changed its size.

        A larger window may show the same scene larger, or more of it. Only a `size` says that it is the former.
        """
        now, screen = visibility.game_size or _size(pixels), self._screen
        first = self.first_size = self.first_size or now
        fills_frame = not visibility.game or visibility.game.size == _size(pixels)
        if now == first or (screen.size and screen.crop in (None, "auto") and fills_frame):
            return None
        remedy = "Leave the window at one size, or use screen:TITLE with a `size` and no fixed `crop`."
        change = f"went from {first[0]}×{first[1]} to {now[0]}×{now[1]}"
        return f"the game's picture {change}, so its values were unknown. {remedy}"

    def fitted(self, pixels: Image) -> Image:
        crop, size, whole = self._screen.crop, self._screen.size, Box(0, 0, *_size(pixels))
        if crop == "auto":
            self._bars = self._bars or Bars(size or whole.size)
            self._kept = Box(*self._bars.inside(pixels))
        elif crop and not whole.contains(Box(*crop)):
            assert self._screen.crop_place
            shown = f"{whole.width}×{whole.height}"
            message = f"`crop` reaches off the source's frame, which is {shown}. Give an area inside that."
            raise SequenceError([Fault(self._screen.crop_place, message)])
        else:
            self._kept = Box(*crop) if crop else self._without_new_bars(pixels, whole)
        self._whole = Box(0, 0, *(size or self._kept.size))
        return scaled(pixels[self._kept.slices], self._whole.size)

    def _without_new_bars(self, pixels: Image, whole: Box) -> Box:
        """Return the middle, if a window has taken another shape and its game has kept the first between black bars."""
        ratio = operator.truediv(*self.first_size or whole.size)
        if abs(whole.width / whole.height / ratio - 1) <= _SAME_SHAPE:
            return whole
        width, height = min(whole.width, round(whole.height * ratio)), min(whole.height, round(whole.width / ratio))
        middle = Box((whole.width - width) // 2, (whole.height - height) // 2, max(1, width), max(1, height))
        bars = whole.without(Box(middle.x - 1, middle.y - 1, middle.width + 2, middle.height + 2))
        return middle if all(is_black(pixels[bar.slices]) for bar in bars) else whole

    @property
    def stretch(self) -> str | None:
        """What to say of the last frame, if `size` has changed its shape."""
        (width, height), size = self._kept.size, self._whole.size
        if abs(width * size[1] / (height * size[0]) - 1) <= _LIKE_A_CARD:
            return None
        return (
            f"no picture was found. The game's is {width}×{height}, and the stage was made for {size[0]}×{size[1]}, "
            "which has another shape. Give the game that shape, or add `crop: auto` if it has black bars."
        )

    def in_frame(self, box: Box) -> Box:
        """Return where a part of the source's last frame went."""
        return box.mapped(self._kept, self._whole)


def is_black(pixels: Image) -> bool:
    return bool(pixels[::16, ::16].max() <= _BLACK and pixels.max() <= _BLACK)  # a glance settles nearly every frame


def area_of(target: Target) -> Box | None:
    """Return the area in which something is looked for, or None if that is the whole frame."""
    return Box(*area) if (area := target.region()[1]) else None


def places_in(source: Box, screen: Screen) -> list[Box]:
    """Return where on the desktop the middle of each value lies, or the whole frame if none has an area."""
    kept = Box(*screen.crop).mapped(Box(0, 0, *source.size), source) if isinstance(screen.crop, tuple) else source
    frame = Box(0, 0, *(screen.size or kept.size))
    areas = [area.mapped(frame, kept) for area in map(area_of, screen.targets.values()) if area]
    return [Box(x + width // 2, y + height // 2, 1, 1) for x, y, width, height in areas] or [kept]


def _size(pixels: Image) -> Size:
    return pixels.shape[1], pixels.shape[0]
