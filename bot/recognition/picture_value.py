"""`picture`: whether a picture shows, and where."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from bot.sequence import pictures, screen, values
from bot.sequence.parser import key
from bot.sequence.pictures import Pixels
from bot.sequence.screen import Area, Context, Recogniser, ScreenValue, Size, value_kind
from bot.vision.result import Recognition

if TYPE_CHECKING:
    from bot.vision.images import Pyramid

_RESIZED = (
    "Set the game's interface scale back, or cut the picture again. If that is another thing, add `resized: false`."
)


@value_kind("picture")
class PictureValue(ScreenValue):
    picture: Pixels = key(pictures.picture, "The value is 1 while this picture shows, and otherwise 0.")
    at: Size | None = key(screen.pixel, "Where its top left is, give or take a few pixels.", None)
    in_: Area | None = key(screen.area, "Search this [x, y, width, height]. The default is the whole frame.", None)
    likeness: float = screen.likeness_key(0.8)
    resized: bool = key(values.flag, "Whether the value is unknown while the picture shows at another size.", True)
    suffixes: ClassVar[tuple[str, ...]] = "", "_x", "_y", "_score"

    def region(self) -> tuple[str, Area | None]:
        return ("at", (*self.at, *self.picture.size)) if self.at else ("in", self.in_)

    def contents(self) -> list[Size]:
        return [self.picture.size]

    def recogniser(self, context: Context) -> Recogniser:
        from bot.vision.lettering import IN_DOUBT
        from bot.vision.pictures import Picture
        from bot.vision.sizes import SizeSearch

        picture, sizes = Picture(self.picture.array), context.shared(SizeSearch)
        area = picture.around(*self.at) if self.at else self.in_ or context.whole

        def recognise(frame: Pyramid, ms: float) -> Recognition:
            x, y, score, reason = picture.find(frame, area, self.likeness)
            if score >= self.likeness:
                return Recognition(1, score, point=(x, y))
            if reason == IN_DOUBT:
                return Recognition(None, score, reason)
            if self.resized and (scale := sizes.other_size(picture, frame, area, self.likeness, ms)):
                return Recognition(None, score, f"there at {scale:.0%} of its size", remedy=_RESIZED)
            return Recognition(0, score, reason)

        return recognise
