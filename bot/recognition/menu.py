"""An entry of `menus`: what its entries say, and which of them the cursor is on."""

from __future__ import annotations

import itertools
import re
from typing import TYPE_CHECKING, ClassVar

from bot.gamepad import Button
from bot.ocr.demand import Demand
from bot.recognition.text_value import BEING_READ, Written
from bot.sequence import limits, pictures, screen, values
from bot.sequence.nodes import Node, Text
from bot.sequence.parser import Parser, accepts, key
from bot.sequence.pictures import Pixels
from bot.sequence.quantities import Duration, parse_duration
from bot.sequence.screen import Area, Colour, Context, Recogniser, Size, menu_kind
from bot.vision.result import Recognition

if TYPE_CHECKING:
    from bot.ocr.cursors import Highlight
    from bot.ocr.entries import Entry
    from bot.ocr.pages import Page
    from bot.vision.images import Pyramid

_PRESS = parse_duration("50ms")


@accepts(values.name, values.count)
def _cursor(node: Node, parser: Parser) -> Pixels | Colour:
    is_a_path = isinstance(node, Text) and re.search(r"[./\\]", node.text)
    return pictures.picture(node, parser) if is_a_path else screen.colour(node, parser)


@menu_kind("in")
class Menu(Written):
    in_: Area = key(screen.area, "The [x, y, width, height] that holds the entries and the cursor.")
    cursor: Pixels | Colour | None = key(_cursor, "Its picture, or its colour. The default is a brighter entry.", None)
    confirm: frozenset[Button] = key(values.buttons, "`pick` taps this on the entry.", frozenset({Button.CROSS}))
    for_: Duration = key(values.duration, "How long each press of `pick` stays down. The default is 50ms.", _PRESS)
    likeness: float = screen.likeness_key(0.8)
    tolerance: float | None = screen.colour_tolerance_key()
    suffixes: ClassVar[tuple[str, ...]] = screen.MENU_SUFFIXES
    text_suffixes: ClassVar[tuple[str, ...]] = "", "_entries"

    def contents(self) -> list[Size]:
        return [self.cursor.size] if isinstance(self.cursor, Pixels) else []

    def recogniser(self, context: Context) -> Recogniser:
        from bot.ocr.entries import entries_of
        from bot.ocr.reader import AreaReader

        cursor, reader = self._cursor(), AreaReader(context.shared(Demand), self, lambda text: 0)
        known: tuple[Page | None, list[Entry]] = None, []

        def recognise(frame: Pyramid, ms: float) -> Recognition:
            nonlocal known
            marked = cursor.mark(frame, self.in_)
            if not (page := reader.page(marked.picture, ms)):
                return BEING_READ
            if page is not known[0]:
                known = page, entries_of(page, marked.picture)
            entries = known[1]
            return _result(entries, cursor.chosen(entries, marked) if entries else None, page.score)

        return recognise

    def _cursor(self) -> Highlight:
        from bot.ocr.cursors import ColourCursor, Highlight, PictureCursor

        if isinstance(self.cursor, Pixels):
            return PictureCursor(self.cursor.array, self.likeness)
        return ColourCursor(self.cursor, self.tolerance) if self.cursor else Highlight()


def _result(entries: list[Entry], chosen: Entry | None, score: float) -> Recognition:
    rows = itertools.groupby(entries, lambda entry: entry.row)
    listed = "\n".join("\t".join(entry.text for entry in row) for _, row in rows)
    if len(listed) > limits.TEXT:
        return Recognition(None, score, "too much text for a menu", remedy="Make its area smaller.")
    if chosen:
        return Recognition(
            chosen.text, score, extras={"_entries": listed, "_row": chosen.row + 1, "_column": chosen.column + 1}
        )
    if entries:
        return Recognition(None, score, "no cursor is seen on any entry", extras={"_entries": listed})
    return Recognition("", score, extras={"_entries": ""})
