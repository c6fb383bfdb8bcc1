"""A mark is a box that a person has dragged on a frame, with what it is said to be."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from pydantic import BaseModel, Field

from bot.errors import UsageError
from bot.gamepad import Button
from bot.recognition.colour_value import is_bar_shaped
from bot.recognition.menu import Menu
from bot.recognition.number_value import NumberValue
from bot.recognition.text_value import TextValue
from bot.sequence import limits
from bot.sequence.pictures import Pixels
from bot.sequence.screen import Area, Colour, Position, Screen, ScreenValue, Size, Target

if TYPE_CHECKING:
    from bot.vision.images import Image

Pixel = Annotated[int, Field(ge=0, le=limits.MAP_SIDE)]
Box = tuple[Pixel, Pixel, Pixel, Pixel]
ValueKind = Literal["picture", "anywhere", "colour", "bar", "number", "text", "menu", "digits", "change"]
PositionKind = Literal["room", "by-picture", "by-colour"]


class Mark(BaseModel):
    kind: ValueKind | PositionKind
    box: Box
    name: str = Field("", max_length=1000)
    reads: str = Field("", max_length=1000)
    """The number that shows in the box."""
    afresh: bool = False
    """Whether to begin a new font, rather than add to the one that was learnt under this name."""
    cursor: Literal["brighter", "picture", "colour", "kept"] = "brighter"
    """What marks a menu's chosen entry. The picture or the colour is in `cursor_box`."""
    cursor_box: Box | None = None
    confirm: Button | None = None
    """With None, a menu keeps the one that it has."""

    @property
    def is_position(self) -> bool:
        return self.kind in get_args(PositionKind)

    @property
    def table(self) -> Literal["values", "menus"]:
        return "menus" if self.kind == "menu" else "values"

    def part_of(self, frame: Image) -> Image:
        from bot.vision.images import cut, overlap, whole_of

        if overlap(self.box, whole_of(frame)) != self.box or min(self.box[2:]) < 2:
            raise UsageError("the box is too small, or not on the frame. Drag it again.")
        return cut(frame, self.box)

    def cursor_in(self, frame: Image) -> Image | Colour | None:
        """Give the picture or the colour of a menu's new cursor."""
        from bot.vision.images import cut, overlap
        from bot.vision.sampling import colour_that_stands_out

        if self.cursor in ("brighter", "kept"):
            return None
        if not (box := self.cursor_box) or min(box[2:]) < 2 or overlap(box, self.box) != box:
            raise UsageError("drag a second box round the cursor. It must lie inside the menu's box.")
        inner: Area = (box[0] - self.box[0], box[1] - self.box[1], *box[2:])
        return cut(frame, box) if self.cursor == "picture" else colour_that_stands_out(self.part_of(frame), inner)

    def as_written(self, frame: Image, screen: Screen) -> ScreenValue:
        """Give the text, the number or the menu that this would be, with no file saved."""
        self.part_of(frame)
        value: ScreenValue = TextValue(places={}, text=self.box)
        if self.kind == "number":
            value = NumberValue(places={}, number=self.box)
        elif self.kind == "menu":
            new, old = self.cursor_in(frame), (screen.menus or {}).get(self.name)
            cursor = new if new is None or isinstance(new, tuple) else Pixels(new, Path())
            is_kept = self.cursor == "kept" and isinstance(old, Menu)
            value = Menu(places={}, in_=self.box, cursor=getattr(old, "cursor", None) if is_kept else cursor)
        if isinstance(picture := getattr(value, "cursor", None), Pixels) and picture.is_flat:
            raise UsageError("the cursor's box has one flat colour. Take in its outline, or choose “a colour”.")
        if misfit := value.misfit(self.box[2:]):
            raise UsageError(f"the box {misfit.partition('. ')[0]}. Make it larger.")
        return value


def kind_of(target: Target, size: Size) -> str:
    """Give the kind of mark that would make such a value again, or for a map one that adds to it."""
    if isinstance(target, Position):
        return {"picture": "by-picture", "colour": "by-colour", "map": "ignore"}.get(target.word, "room")
    if isinstance(target, Menu):
        return "menu"
    if target.word == "picture":
        return "picture" if target.region()[0] == "at" else "anywhere"
    if target.word == "colour" and (area := target.region()[1]):
        is_bar = getattr(target, "bar", None)
        return "bar" if (is_bar_shaped(area, size) if is_bar is None else is_bar) else "colour"
    return target.word if target.word in get_args(ValueKind) else "picture"
