"""The way through a menu to an entry, decided one press at a time from what shows."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from bot.errors import quoted
from bot.gamepad import Button
from bot.sequence.phrases import has_words, is_same, letters_of

_END = 8  # so many presses in a row that bring nothing new were not all dropped
_VISITS = 20
MOST_PRESSES = 2000
_COUNT = re.compile(r"(?<=\S)\s*(?:(?<![A-Za-z])[xX]|[×:*])\s*[\d\ufffd]+$")
_JOINED_COUNT = re.compile(r"x[\d\ufffd]+$")  # reading may lose the space before it
_NUMBERS = re.compile(r"(?<=\S)(?:\s+[xX×:*$¥€£]?[\d\ufffd][\d\ufffd,./]*\S{0,2})+$")
_GRADES = re.compile("[+★☆]")
"""Comparisons pass over punctuation, but Fire+ is not Fire."""
_LISTED = 30


class MenuView(NamedTuple):
    rows: tuple[tuple[str, ...], ...]
    cursor: tuple[int, int] | None
    """The row and the column, from 0."""

    @classmethod
    def of(cls, menu: str, values: Mapping[str, Any]) -> MenuView | None:
        """Return what a reading says of a menu, or None if its entries are unknown."""
        listed, row, column = (values.get(f"{menu}_{part}", 0) for part in ("entries", "row", "column"))
        if not isinstance(listed, str):
            return None
        rows = tuple(tuple(line.split("\t")) for line in listed.split("\n") if line)
        is_on_one = row in range(1, len(rows) + 1) and column in range(1, len(rows[int(row) - 1]) + 1)
        return cls(rows, (int(row) - 1, int(column) - 1) if is_on_one else None)

    def entries(self) -> Iterator[tuple[str, tuple[int, int]]]:
        return ((text, (r, c)) for r, row in enumerate(self.rows) for c, text in enumerate(row))


class NotFound(Exception):
    """Says why an entry cannot be picked, in words that follow its name."""


class Navigator:
    """One search. An entry that is not the very text counts only once the whole menu has been seen to have no other."""

    def __init__(self, wanted: str) -> None:
        self._wanted = unicodedata.normalize("NFKC", wanted)
        self.seen: dict[str, None] = {}
        self._sweeps: list[Button] | None = None
        self._swept: set[MenuView] = set()
        self._idle = self._presses = 0
        self._visits: Counter[MenuView] = Counter()
        self._is_second_search = False

    def targets(self, view: MenuView) -> list[tuple[int, int]]:
        """List the places at which the entry shows."""
        self.seen |= dict.fromkeys(text for text, _ in view.entries())
        return [place for text, place in view.entries() if self._is_it(text)]

    def _is_it(self, text: str) -> bool:
        is_of_its_grade = _GRADES.findall(text) == _GRADES.findall(self._wanted)
        forms = text, _COUNT.sub("", text), _JOINED_COUNT.sub("", text)
        return is_of_its_grade and any(is_same(form, self._wanted, forgiving=False) for form in forms)

    def next_press(self, view: MenuView) -> Button | None:
        """Return the direction to press, or None if the cursor is on the entry."""
        assert view.cursor
        if view.cursor in (targets := self.targets(view)):
            return None
        if (presses := self._presses + 1) > MOST_PRESSES:
            raise NotFound(f"was not found in {MOST_PRESSES:,} presses")
        self._presses = presses
        if not targets:
            return self._sweeping(view)
        self._visits[view] += 1
        if self._visits[view] > _VISITS:
            raise NotFound("shows, but the cursor does not go there")
        row, column = view.cursor
        down, right = min(((r - row, c - column) for r, c in targets), key=lambda way: abs(way[0]) + abs(way[1]))
        ways = [Button.DOWN if down > 0 else Button.UP] * bool(down)
        ways += [Button.RIGHT if right > 0 else Button.LEFT] * bool(right)
        # The last row of a grid may be short, so left comes first. If one way does nothing, the other is tried.
        return ways[(self._visits[view] - 1 + (right < 0)) % len(ways)]

    def _sweeping(self, view: MenuView) -> Button | None:
        """Go one way until nothing new comes, and then the next."""
        if self._sweeps is None:
            is_row, is_column = len(view.rows) == 1, max(map(len, view.rows)) == 1
            self._sweeps = [Button.DOWN, Button.UP] * (is_column or not is_row)
            self._sweeps += [Button.RIGHT, Button.LEFT] * (is_row or not is_column)
        self._idle = self._idle + 1 if view in self._swept else 0
        self._swept.add(view)
        if self._idle >= _END:
            self._sweeps, self._swept, self._idle = self._sweeps[1:], {view}, 0
        if self._sweeps:  # only the first column of a grid is sure to reach its last row
            is_aside = self._sweeps[0] is Button.DOWN and view.cursor and view.cursor[1] and self._idle % 2 == 0
            return Button.LEFT if is_aside else self._sweeps[0]
        self._wanted, self._is_second_search, self._sweeps = self._next_best(), True, None
        self._swept.clear()
        return self.next_press(view)

    def _next_best(self) -> str:
        """Return the one entry that is the text with numbers after it, or else the one that has it as whole words."""
        wanted = letters_of(self._wanted)
        if self._is_second_search:
            raise NotFound("has gone from the menu")
        names = {text: _NUMBERS.sub("", _COUNT.sub("", text)) for text in self.seen}
        found = [text for text, name in names.items() if self._is_it(name)]
        if not (found or any(Levenshtein.distance(letters_of(name), wanted) <= 1 for name in names.values())):
            found = [text for text in self.seen if has_words(text, self._wanted)]  # no other may be it, misread
        if len(distinct := {letters_of(_COUNT.sub("", text)): text for text in found}) > 1:
            raise NotFound(f"could be {' or '.join(map(quoted, list(distinct.values())[:5]))}. Write it in full")
        if not found:
            raise NotFound("is not there")
        return _COUNT.sub("", found[0])

    def listing(self) -> str:
        """Say which entries have been seen."""
        names = list(self.seen)
        more = f" and {len(names) - _LISTED:,} more" * (len(names) > _LISTED)
        return f"It saw {', '.join(map(quoted, names[:_LISTED]))}{more}." if names else "It saw no text there."
