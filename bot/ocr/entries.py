"""The entries of a menu, from its lines of text."""

from __future__ import annotations

import re
from typing import NamedTuple

from bot.ocr.ink import Ink
from bot.ocr.pages import UNSURE, Page
from bot.vision.images import Area, Image

_COUNT = re.compile(rf"[xX×:*$¥€£]? ?[\d{UNSURE}][\d{UNSURE} ,./]*(?:[%個円]|[A-Za-z]{{1,2}})?|[xX×]")


class Entry(NamedTuple):
    text: str
    box: Area
    """The box of its name, without any count."""
    ink: Ink
    row: int
    column: int


def entries_of(page: Page, picture: Image) -> list[Entry]:
    """List the entries in reading order. A count or a price belongs to the name on its left."""
    entries: list[Entry] = []
    for lines in page.rows:
        row, own = entries[-1].row + 1 if entries else 0, list[Entry]()
        for text, box in (part for line in lines for part in line.parts()):
            if own and _COUNT.fullmatch(text) and not _COUNT.fullmatch(own[-1].text):
                own[-1] = own[-1]._replace(text=f"{own[-1].text} {text}")
            elif any(letter.isalnum() or letter == UNSURE for letter in text):
                own.append(Entry(text, box, Ink(picture, box), row, len(own)))
        entries += own
    return entries
