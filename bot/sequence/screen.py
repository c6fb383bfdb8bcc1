"""A stage's `screen`: what a sensor looks for in the game's picture. All its measures are in pixels.

The kinds of value and the ways to find the position are in `bot/recognition/`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeVar, dataclass_transform

from bot.errors import SensorError, quoted
from bot.geometry import Point
from bot.sequence import limits, values
from bot.sequence.faults import Misread, Place
from bot.sequence.nodes import Items, Node, Text, is_empty, place_of, show
from bot.sequence.parser import Incomplete, Parser, accepts, key, keys_of, unknown_key
from bot.sequence.spelling import fold
from bot.vision.result import Recognition
from bot.vision.tracking import Finder

if TYPE_CHECKING:
    from bot.sequence.pictures import Pixels
    from bot.vision.images import Pyramid

T = TypeVar("T")
Kind = TypeVar("Kind", bound="type[Target]")
Found = TypeVar("Found", bound="Target")
Recogniser = Callable[["Pyramid", float], Recognition]
Colour = tuple[int, int, int]
Area = tuple[int, int, int, int]
Size = tuple[int, int]
POSITION_NAMES = "x", "y", "position_score"
MENU_SUFFIXES = "", "_entries", "_row", "_column", "_score"
SMEARED_LEVELS = 30
"""The default tolerance of a bar or a character, much of whose colour video takes."""
_SMALLEST_SIZE = 16


def _pixels(node: Node, least: int, most: int = limits.MAP_SIDE) -> int:
    number = values.exact_number(node)
    if number != int(number) or not least <= number <= most:
        raise Misread(node, f"{show(node)} is out of range. Write a whole number of pixels, from {least} to {most}.")
    return int(number)


def area(node: Node, parser: Parser) -> Area:
    parts = node.items if isinstance(node, Items) else []
    if isinstance(node, Text):
        words = re.split(r"[ ,]+", fold(node.text).strip("()[] "), maxsplit=4)
        parts = [Text(node.source, node.line, node.column, word) for word in words]
    if len(parts) != 4:
        raise Misread(
            node, f"expected an area, but found {show(node)}. Write [x, y, width, height], from the top left."
        )
    return _pixels(parts[0], 0), _pixels(parts[1], 0), _pixels(parts[2], 1), _pixels(parts[3], 1)


def _pair(node: Node, parser: Parser, least: int) -> Size:
    x, y = (_pixels(part, least, limits.SCREEN_SIDE) for part in values.axes(node, parser))
    return x, y


@accepts(values.point)
def pixel(node: Node, parser: Parser) -> Size:
    return _pair(node, parser, 0)


@accepts(values.point)
def box(node: Node, parser: Parser) -> Size:
    return _pair(node, parser, 2)


@accepts(values.point)
def _frame_size(node: Node, parser: Parser) -> Size:
    return _pair(node, parser, _SMALLEST_SIZE)


@accepts("auto", area)
def _crop(node: Node, parser: Parser) -> Area | Literal["auto"]:
    return "auto" if values.is_word(node, "auto") else area(node, parser)


@accepts(values.name, values.count)
def colour(node: Node, parser: Parser) -> Colour:
    """Return blue, green and red, which is the order of a frame's pixels."""
    if is_empty(node):
        raise Misread(node, "the colour is missing. A bare # starts a comment, so leave it out or use quotes.")
    if not (digits := re.fullmatch(r"(?:#|0x)?([0-9a-f]{6})", fold(node.text) if isinstance(node, Text) else "")):
        raise Misread(
            node, f"{show(node)} is not a colour. Write red, green and blue as six hexadecimal digits: b00000."
        )
    red, green, blue = bytes.fromhex(digits[1])
    return blue, green, red


@accepts(values.number, values.point)
def _scale(node: Node, parser: Parser) -> Point:
    x, y = values.point(node, parser) if values.looks_like_point(node) else (values.number(node, parser),) * 2
    if min(abs(x), abs(y)) < 1 / limits.NUMBER:
        raise Misread(
            node, "a scale of 0 would put the character in one place. Write the cells in a pixel, such as 0.1."
        )
    return x, y


def likeness_key(default: float) -> Any:
    return key(values.Between(0.05, 1), f"The least score that counts as a match. The default is {default}.", default)


def tolerance_key(default: int) -> Any:
    return key(values.Between(0, 255), f"How many levels of 255 a pixel may be off. The default is {default}.", default)


def colour_tolerance_key() -> Any:
    about = "How many levels of 255 a pixel may be off. The default allows only for what a capture card does."
    return key(values.Between(0, 255), about, None)


def fits(inner: Size, outer: Size) -> bool:
    return inner[0] <= outer[0] and inner[1] <= outer[1]


def shown(size: Size) -> str:
    return f"{size[0]}×{size[1]}"


@dataclass
class Context:
    """What a kind is given as it starts to look at a run's frames."""

    whole: Area
    _shared: dict[type, Any] = field(default_factory=dict)

    def shared(self, kind: type[T]) -> T:
        """Return the one instance of a class that all the run's values have, on every stage."""
        if kind not in self._shared:
            self._shared[kind] = kind()
        instance: T = self._shared[kind]
        return instance


@dataclass(kw_only=True, eq=False)
class Target:
    """Something that is looked for on the screen: a value or the position."""

    places: Mapping[str, Place]
    """Where each of its keys has its value in the file."""
    word: ClassVar[str] = ""
    """The key that names its kind. One with a fault has none."""
    score_in_levels: ClassVar[str] = ""
    """What its score measures, if that is a number of levels and no likeness."""

    def region(self) -> tuple[str, Area | None]:
        """Return the key that says where to look, and its area. None is the whole frame."""
        return "in", getattr(self, "in_", None)

    def contents(self) -> list[Size]:
        """List the sizes of what its area must hold."""
        return []

    def misfit(self, room: Size) -> str | None:
        """Say why an area of this size will not do, and what to do, in words that follow "the area"."""
        for needed in (needed for needed in self.contents() if not fits(needed, room)):
            remedy = "Enlarge it, or cut the picture from a frame that `look --save` wrote."
            return f"is {shown(room)}, too small for what it must hold, which is {shown(needed)}. {remedy}"
        return None


@dataclass(kw_only=True, eq=False)
class ScreenValue(Target):
    suffixes: ClassVar[tuple[str, ...]] = "", "_score"
    """The endings of the names that it gives. `_x` and `_y` are a recognition's point, and any others its extras."""
    text_suffixes: ClassVar[tuple[str, ...]] = ()
    """Those of them that hold text."""
    reads_text: ClassVar[bool] = False
    """Whether it needs the models. It is then read in the background, and its score is unknown meanwhile."""
    depends_on_time: ClassVar[bool] = False
    """Whether it is given the last frame again, with a later time, while no new one comes."""

    def recogniser(self, context: Context) -> Recogniser:
        """Return the function that reads the value, from a frame and its time in milliseconds."""
        raise SensorError("a value under `screen` has a fault. Run `waypad check` on the file.")


@dataclass(kw_only=True, eq=False)
class Position(Target):
    in_: Area | None = key(area, "Look only in this [x, y, width, height]. The default is the whole frame.", None)
    scale: Point = key(_scale, "Cells are pixels × scale + offset. Give one number, or [x, y].", (1.0, 1.0))
    offset: Point = key(values.point, "Cells are pixels × scale + offset.", (0.0, 0.0))

    def finder(self, context: Context) -> Finder:
        """Return what lists the places where the character may be. A `Tracker` chooses among them."""
        raise SensorError("`position` has a fault. Run `waypad check` on the file.")

    def ground(self) -> Pixels | None:
        """Return the picture in whose pixels it finds the character, if that is not the frame itself."""
        return None


VALUE_KINDS: dict[str, type[ScreenValue]] = {}
POSITION_METHODS: dict[str, type[Position]] = {}
MENU_KINDS: dict[str, type[ScreenValue]] = {}


def _registered(word: str, kinds: dict[str, Any]) -> Callable[[Kind], Kind]:
    def register(kind: Kind) -> Kind:
        kind.word, kinds[word] = word, dataclass(kw_only=True, eq=False)(kind)
        return kind

    return register


@dataclass_transform(kw_only_default=True, eq_default=False)
def value_kind(word: str) -> Callable[[Kind], Kind]:
    """Make a subclass of ScreenValue the kind that the key `word` names. It becomes a dataclass."""
    return _registered(word, VALUE_KINDS)


@dataclass_transform(kw_only_default=True, eq_default=False)
def position_method(word: str) -> Callable[[Kind], Kind]:
    """Make a subclass of Position the method that the key `word` names. It becomes a dataclass."""
    return _registered(word, POSITION_METHODS)


@dataclass_transform(kw_only_default=True, eq_default=False)
def menu_kind(word: str) -> Callable[[Kind], Kind]:
    """Make a subclass of ScreenValue what an entry of `menus` is."""
    return _registered(word, MENU_KINDS)


def _one_kind(kinds: Mapping[str, type[Found]], node: Node, parser: Parser) -> Found:
    choices = ", ".join(f"`{word}`" for word in kinds)
    entries = parser.entries(node, f"one of {choices}")
    if len(given := [word for word in entries if word in kinds]) > 1:
        raise Misread(entries[given[1]][0], f"`{given[0]}` and `{given[1]}` do not go together. Keep one of them.")
    if not given:
        known = [word for kind in kinds.values() for word in keys_of(kind)]
        for name in (name for word, (name, _) in entries.items() if word not in known):
            raise Misread(name, unknown_key(name.text, known))
        raise Misread(node, f"this does not say what to look for. Add one of {choices}.")
    if issubclass(kinds[given[0]], ScreenValue) and {"at", "in"} <= entries.keys() & keys_of(kinds[given[0]]).keys():
        raise Misread(entries["in"][0], "`at` and `in` both say where to look. Keep one of them.")
    fields, whole = parser.fields(kinds[given[0]], entries, node)
    if not whole:
        raise Incomplete
    return kinds[given[0]](places={word: place_of(value) for word, (_, value) in entries.items()}, **fields)


def read_position(node: Node, parser: Parser) -> Position:
    return _one_kind(POSITION_METHODS, node, parser)


def read_values(node: Node, parser: Parser) -> dict[str, ScreenValue]:
    return _table(node, parser, "values", VALUE_KINDS, _Faulty)


def read_menus(node: Node, parser: Parser) -> dict[str, ScreenValue]:
    return _table(node, parser, "menus", MENU_KINDS, _FaultyMenu)


def _table(
    node: Node, parser: Parser, what: str, kinds: Mapping[str, type[ScreenValue]], stand_in: type[ScreenValue]
) -> dict[str, ScreenValue]:
    entries = parser.entries(node, f"{what} on the screen", exact=True)
    if len(entries) > limits.SCREEN_VALUES:
        raise Misread(node, f"there are more {what} than the limit of {limits.SCREEN_VALUES}. Share them among stages.")
    table: dict[str, ScreenValue] = {}
    for name, (written, value) in entries.items():
        # One with a fault has a stand-in, so that the uses of its names raise no further faults.
        read = parser.attempt(partial(_one_kind, kinds), value) or stand_in(places={})
        table[name] = replace(read, places={**read.places, "name": place_of(written)})
    return table


class _Faulty(ScreenValue):
    suffixes = "", "_x", "_y", "_score"


class _FaultyMenu(ScreenValue):
    suffixes, text_suffixes = MENU_SUFFIXES, MENU_SUFFIXES[:2]


@dataclass(kw_only=True, eq=False)
class Screen:
    size: Size | None = key(_frame_size, "Every frame is scaled to this [width, height].", None)
    crop: Area | Literal["auto"] | None = key(
        _crop, "Keep only this [x, y, width, height] of the source's frame. `auto` cuts off black bars.", None
    )
    values: dict[str, ScreenValue] | None = key(read_values, "Named pictures, colours, texts and so on.", None)
    menus: dict[str, ScreenValue] | None = key(read_menus, "Named menus, for `pick` to choose from.", None)
    position: Position | None = key(read_position, "How to find the character. This gives x and y.", None)
    crop_place: Place | None = None

    @cached_property
    def all_values(self) -> dict[str, ScreenValue]:
        """The values, and then the menus."""
        return (self.values or {}) | (self.menus or {})

    @property
    def reads_text(self) -> bool:
        return any(value.reads_text for value in self.all_values.values())

    @cached_property
    def names(self) -> list[str]:
        """The names that a sensor gives."""
        own = [name + suffix for name, value in self.all_values.items() for suffix in value.suffixes]
        return [*POSITION_NAMES, *own] if self.position else own

    @cached_property
    def targets(self) -> dict[str, Target]:
        """All that is looked for. The position goes by the name of its `x`, which no value can have beside it."""
        return {**({"x": self.position} if self.position else {}), **self.all_values}

    def after(self, earlier: Screen) -> Screen:
        """Return the screen that holds after a warp from an earlier one. Only `position` is never kept."""
        cropper = self if self.crop else earlier
        return replace(
            self,
            size=self.size or earlier.size,
            values=earlier.values if self.values is None else self.values,
            menus=earlier.menus if self.menus is None else self.menus,
            crop=cropper.crop,
            crop_place=cropper.crop_place,
        )


@accepts(Screen)
def read_screen(node: Node, parser: Parser) -> Screen:
    entries = parser.entries(node, "`size`, `values`, `menus` and `position`")
    fields, _ = parser.fields(Screen, entries, node)
    if "position" in entries:
        fields.setdefault("position", Position(places={"name": place_of(entries["position"][0])}))
    screen = Screen(crop_place=place_of(entries["crop"][1]) if "crop" in entries else None, **fields)
    taken = dict.fromkeys(POSITION_NAMES if screen.position else (), "`position`")
    for name, value in (*(screen.values or {}).items(), *(screen.menus or {}).items()):
        if both := next((name + suffix for suffix in value.suffixes if name + suffix in taken), None):
            parser.fault(value.places["name"], f"{taken[both]} gives {quoted(both)} too. Rename this value.")
        taken |= {name + suffix: f"the value {quoted(name)}" for suffix in value.suffixes}
    return screen
