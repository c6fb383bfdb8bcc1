"""A stage's `screen` lists what a sensor looks for in the game's picture. All its measures are in pixels."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

from bot.errors import quoted
from bot.geometry import Point
from bot.sequence import limits, pictures, values
from bot.sequence.faults import Misread, Place
from bot.sequence.nodes import Items, Node, Text, is_empty, place_of, show
from bot.sequence.pictures import Pixels
from bot.sequence.reading import Incomplete, Reading, accepts, key, keys_of, unknown_key
from bot.sequence.spelling import fold

Area = tuple[int, int, int, int]
Size = tuple[int, int]
POSITION_NAMES = "x", "y", "position_score"
_SMALLEST_SIZE = 16


def _pixels(node: Node, least: int, most: int = limits.MAP_SIDE) -> int:
    number = values.exact_number(node)
    if number != int(number) or not least <= number <= most:
        raise Misread(node, f"{show(node)} is out of range. Write a whole number of pixels, from {least} to {most}.")
    return int(number)


def area(node: Node, reading: Reading) -> Area:
    parts = node.items if isinstance(node, Items) else []
    if isinstance(node, Text):
        words = re.split(r"[ ,]+", fold(node.text).strip("()[] "), maxsplit=4)
        parts = [Text(node.source, node.line, node.column, word) for word in words]
    if len(parts) != 4:
        raise Misread(
            node, f"expected an area, but found {show(node)}. Write [x, y, width, height], from the top left."
        )
    return _pixels(parts[0], 0), _pixels(parts[1], 0), _pixels(parts[2], 1), _pixels(parts[3], 1)


def _pair(node: Node, reading: Reading, least: int) -> Size:
    x, y = (_pixels(part, least, limits.SCREEN_SIDE) for part in values.axes(node, reading))
    return x, y


@accepts(values.point)
def _pixel(node: Node, reading: Reading) -> Size:
    return _pair(node, reading, 0)


@accepts(values.point)
def _box(node: Node, reading: Reading) -> Size:
    return _pair(node, reading, 2)


@accepts(values.point)
def _frame_size(node: Node, reading: Reading) -> Size:
    return _pair(node, reading, _SMALLEST_SIZE)


@accepts("auto", area)
def _crop(node: Node, reading: Reading) -> Area | Literal["auto"]:
    return "auto" if values.is_word(node, "auto") else area(node, reading)


@accepts(values.name, values.count)
def _colour(node: Node, reading: Reading) -> tuple[int, int, int]:
    """Give blue, green and red, which is the order of a frame's pixels."""
    if is_empty(node):
        raise Misread(node, "the colour is missing. A bare # starts a comment, so leave it out or use quotes.")
    if not (digits := re.fullmatch(r"(?:#|0x)?([0-9a-f]{6})", fold(node.text) if isinstance(node, Text) else "")):
        raise Misread(
            node, f"{show(node)} is not a colour. Write red, green and blue as six hexadecimal digits: b00000."
        )
    red, green, blue = bytes.fromhex(digits[1])
    return blue, green, red


@accepts(values.number, values.point)
def _scale(node: Node, reading: Reading) -> Point:
    x, y = values.point(node, reading) if values.looks_like_point(node) else (values.number(node, reading),) * 2
    if min(abs(x), abs(y)) < 1 / limits.NUMBER:
        raise Misread(
            node, "a scale of 0 would put the character in one place. Write the cells in a pixel, such as 0.1."
        )
    return x, y


def _likeness(default: float) -> Any:
    return key(values.Between(0.05, 1), f"The least score that counts as a match. The default is {default}.", default)


def _tolerance(default: int) -> Any:
    return key(values.Between(0, 255), f"How many levels of 255 a pixel may be off. The default is {default}.", default)


@dataclass(kw_only=True, eq=False)
class Seen:
    """This is anything that is looked for."""

    places: Mapping[str, Place]
    """Each of its keys has its value here."""
    suffixes: ClassVar[tuple[str, ...]] = "", "_score"


@dataclass(kw_only=True, eq=False)
class PictureValue(Seen):
    picture: Pixels = key(pictures.picture, "The value is 1 while this picture shows, and otherwise 0.")
    at: Size | None = key(_pixel, "Where its top left is, give or take a few pixels.", None)
    in_: Area | None = key(area, "Search this [x, y, width, height]. The default is the whole frame.", None)
    likeness: float = _likeness(0.8)
    suffixes: ClassVar[tuple[str, ...]] = "", "_x", "_y", "_score"


@dataclass(kw_only=True, eq=False)
class ColourValue(Seen):
    colour: tuple[int, int, int] = key(_colour, "The value is the share of the area that has this colour, 0 to 1.")
    in_: Area | None = key(area, "The [x, y, width, height] to measure. The default is the whole frame.", None)
    tolerance: float = _tolerance(48)


@dataclass(kw_only=True, eq=False)
class DigitsValue(Seen):
    digits: list[Pixels] = key(pictures.font, "The value is a whole number, written in this folder's 0.png to 9.png.")
    in_: Area = key(area, "Give the [x, y, width, height] that holds the number.")
    likeness: float = _likeness(0.75)


@dataclass(kw_only=True, eq=False)
class ChangeValue(Seen):
    change: Area = key(area, "The value is the share of this [x, y, width, height] that changed lately, 0 to 1.")
    tolerance: float = _tolerance(20)


@dataclass(kw_only=True, eq=False)
class Position(Seen):
    in_: Area | None = key(area, "Look only in this [x, y, width, height]. The default is the whole frame.", None)
    scale: Point = key(_scale, "Cells are pixels × scale + offset. Give one number, or [x, y].", (1.0, 1.0))
    offset: Point = key(values.point, "Cells are pixels × scale + offset.", (0.0, 0.0))


@dataclass(kw_only=True, eq=False)
class RoomPosition(Position):
    room: Pixels = key(pictures.room, "The character is what differs from this picture of the empty room.")
    size: Size = key(_box, "Give the character's [width, height] in pixels.")
    tolerance: float = _tolerance(20)


@dataclass(kw_only=True, eq=False)
class ColourPosition(Position):
    colour: tuple[int, int, int] = key(_colour, "The character is a patch of this colour.")
    size: Size | None = key(_box, "The character's [width, height]. Far larger patches are ignored.", None)
    tolerance: float = _tolerance(48)


@dataclass(kw_only=True, eq=False)
class PicturePosition(Position):
    picture: list[Pixels] = key(pictures.poses, "The character looks like this picture, or like one of a list.")
    likeness: float = _likeness(0.75)


@dataclass(kw_only=True, eq=False)
class MapPosition(Position):
    map: Pixels = key(pictures.whole_map, "The area `in` shows a part of this picture, at the same scale.")
    at: Size | None = key(_pixel, "Where the character is on the screen. The default is the middle of `in`.", None)
    likeness: float = _likeness(0.6)


VALUE_KINDS: dict[str, type[Seen]] = {
    "picture": PictureValue,
    "colour": ColourValue,
    "digits": DigitsValue,
    "change": ChangeValue,
}
_POSITION_KINDS: dict[str, type[Seen]] = {
    "room": RoomPosition,
    "colour": ColourPosition,
    "picture": PicturePosition,
    "map": MapPosition,
}


def _one_kind(kinds: Mapping[str, type[Seen]], node: Node, reading: Reading) -> Seen:
    choices = ", ".join(f"`{word}`" for word in kinds)
    entries = reading.entries(node, f"one of {choices}")
    if len(given := [word for word in entries if word in kinds]) > 1:
        raise Misread(entries[given[1]][0], f"`{given[0]}` and `{given[1]}` do not go together. Keep one of them.")
    if not given:
        known = [word for kind in kinds.values() for word in keys_of(kind)]
        for name in (name for word, (name, _) in entries.items() if word not in known):
            raise Misread(name, unknown_key(name.text, known))
        raise Misread(node, f"this does not say what to look for. Add one of {choices}.")
    if given == ["picture"] and kinds is VALUE_KINDS and {"at", "in"} <= entries.keys():
        raise Misread(entries["in"][0], "`at` and `in` both say where to look. Keep one of them.")
    fields, whole = reading.fields(kinds[given[0]], entries, node)
    if not whole:
        raise Incomplete
    return kinds[given[0]](places={word: place_of(value) for word, (_, value) in entries.items()}, **fields)


@accepts(*_POSITION_KINDS.values())
def _position(node: Node, reading: Reading) -> Seen:
    return _one_kind(_POSITION_KINDS, node, reading)


def read_values(node: Node, reading: Reading) -> dict[str, Seen]:
    entries = reading.entries(node, "values on the screen", exact=True)
    if len(entries) > limits.SCREEN_VALUES:
        raise Misread(node, f"there are more values than the limit of {limits.SCREEN_VALUES}. Share them among stages.")
    table: dict[str, Seen] = {}
    for name, (written, value) in entries.items():
        # One with a fault stands in as a picture, so that the uses of its names raise no further faults.
        seen = reading.attempt(lambda node, reading: _one_kind(VALUE_KINDS, node, reading), value) or _Faulty(places={})
        table[name] = replace(seen, places={**seen.places, "name": place_of(written)})
    return table


class _Faulty(Seen):
    suffixes = PictureValue.suffixes


@dataclass(kw_only=True, eq=False)
class Screen:
    size: Size | None = key(_frame_size, "Every frame is scaled to this [width, height].", None)
    crop: Area | Literal["auto"] | None = key(
        _crop, "Keep only this [x, y, width, height] of the source's frame. `auto` cuts off black bars.", None
    )
    values: dict[str, Seen] | None = key(read_values, "Named pictures, colours, numbers and changes.", None)
    position: Position | None = key(_position, "How to find the character. This gives x and y.", None)
    crop_place: Place | None = None

    @cached_property
    def names(self) -> list[str]:
        """A sensor gives these."""
        own = [name + suffix for name, seen in (self.values or {}).items() for suffix in seen.suffixes]
        return [*POSITION_NAMES, *own] if self.position else own

    def after(self, earlier: Screen) -> Screen:
        """Give the screen that holds after a warp from an earlier one. Only `position` is never kept."""
        cropper = self if self.crop else earlier
        kept = earlier.values if self.values is None else self.values
        return replace(
            self, size=self.size or earlier.size, values=kept, crop=cropper.crop, crop_place=cropper.crop_place
        )


@accepts(Screen)
def read_screen(node: Node, reading: Reading) -> Screen:
    entries = reading.entries(node, "`size`, `values` and `position`")
    fields, _ = reading.fields(Screen, entries, node)
    if "position" in entries:
        fields.setdefault("position", Position(places={"name": place_of(entries["position"][0])}))
    screen = Screen(crop_place=place_of(entries["crop"][1]) if "crop" in entries else None, **fields)
    taken = dict.fromkeys(POSITION_NAMES if screen.position else (), "`position`")
    for name, seen in (screen.values or {}).items():
        if both := next((name + suffix for suffix in seen.suffixes if name + suffix in taken), None):
            reading.fault(seen.places["name"], f"{taken[both]} gives {quoted(both)} too. Rename this value.")
        taken |= {name + suffix: f"the value {quoted(name)}" for suffix in seen.suffixes}
    return screen
