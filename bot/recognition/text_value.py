"""`text`: what is written in an area."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, ClassVar

from bot.ocr.demand import Demand
from bot.sequence import limits, screen, values
from bot.sequence.faults import Misread
from bot.sequence.nodes import Node
from bot.sequence.parser import Parser, accepts, key
from bot.sequence.screen import Area, Context, Recogniser, ScreenValue, Size, value_kind
from bot.vision.result import Recognition

if TYPE_CHECKING:
    from bot.vision.images import Pyramid

BEING_READ = Recognition(None, reason="not read yet")
_SMALLEST = 5
_ENDS_IN_A_NUMBER = re.compile(r"[\d\ufffd] ?[.,:/]?$")


@accepts(values.duration)
def _settle_ms(node: Node, parser: Parser) -> float:
    duration = values.duration(node, parser)
    if duration.frames or duration.beats or duration.ms > limits.SETTLE_MS:
        raise Misread(node, f"write a time in ms or s, up to the limit of {limits.SETTLE_MS // 1000}s, such as 800ms.")
    return float(duration.ms)


def settle_key() -> Any:
    return key(_settle_ms, "How long a number must stay before it counts as written out. The default is 400ms.", 400)


class Written(ScreenValue):
    """What the kinds that read text have in common."""

    reads_text = depends_on_time = True

    def misfit(self, room: Size) -> str | None:
        if min(room) < _SMALLEST:
            return f"is {screen.shown(room)}, too small for any letter. Areas are [x, y, width, height]."
        return super().misfit(room)


@value_kind("text")
class TextValue(Written):
    text: Area = key(screen.area, "The value is what is written in this [x, y, width, height].")
    settle: float = settle_key()
    text_suffixes: ClassVar[tuple[str, ...]] = ("",)

    def region(self) -> tuple[str, Area | None]:
        return "text", self.text

    def recogniser(self, context: Context) -> Recogniser:
        from bot.ocr.reader import AreaReader
        from bot.vision.images import cut

        reader = AreaReader(
            context.shared(Demand), self, lambda text: self.settle * bool(_ENDS_IN_A_NUMBER.search(text))
        )

        def recognise(frame: Pyramid, ms: float) -> Recognition:
            page = reader.page(cut(frame.image, self.text), ms)
            return Recognition(page.text[: limits.TEXT], page.score) if page else BEING_READ

        return recognise
