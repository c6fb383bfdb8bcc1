"""`number`: a number in any font."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from bot.ocr.demand import Demand
from bot.recognition.text_value import BEING_READ, Written, settle_key
from bot.sequence import screen
from bot.sequence.parser import key
from bot.sequence.screen import Area, Context, Recogniser, value_kind
from bot.vision.result import Recognition

if TYPE_CHECKING:
    from bot.vision.images import Pyramid


@value_kind("number")
class NumberValue(Written):
    number: Area = key(screen.area, "The value is the number that is written in this [x, y, width, height].")
    settle: float = settle_key()
    suffixes: ClassVar[tuple[str, ...]] = "", "_max", "_score"

    def region(self) -> tuple[str, Area | None]:
        return "number", self.number

    def recogniser(self, context: Context) -> Recogniser:
        from bot.ocr.numbers import number_in, reaches_beyond
        from bot.ocr.reader import AreaReader
        from bot.vision.images import cut, overlap

        x, y, width, height = self.number
        wider = overlap((x - height, y, width + 2 * height, height), context.whole)  # a number may outgrow its area
        # What stands beside a number makes it harder to read, so the wider area is only a check.
        reader = AreaReader(context.shared(Demand), self, lambda text: self.settle)
        checker = AreaReader(context.shared(Demand), self, lambda text: 0)

        def recognise(frame: Pyramid, ms: float) -> Recognition:
            if not (page := reader.page(cut(frame.image, self.number), ms)):
                return BEING_READ
            if (result := number_in(page.text, page.score)).value is None:
                return result
            if not (around := checker.page(cut(frame.image, wider), ms)):
                return BEING_READ
            if reaches_beyond(around, x - wider[0], x - wider[0] + width):
                return Recognition(None, page.score, "partly outside its area", remedy="Make the area wider.")
            return result

        return recognise
