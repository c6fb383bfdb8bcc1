"""A bookmark names one performance of a step, as --from and --until take it.

`12@3` is the third time that the sequence reaches line 12. Where the game decides how often a step is reached, such a
count means nothing, so a bookmark goes on with a way down: `12@3/15@2/7` is the step on line 7, inside the step on line
15, in the second pass of that visit to line 12. A step that shares its line has a column too, as in `15:9`.
"""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from bot.errors import UsageError, quoted, suggest
from bot.sequence.model import Sequence
from bot.sequence.spelling import Names
from bot.sequence.steps import Step

_LINK = r"/(\d{1,9})(?::(\d{1,9}))?(?:@([1-9]\d{0,17}))?"


class NoSuchEnd(UsageError):
    """The step that was named as an end of the excerpt cannot be one."""


class Link(NamedTuple):
    """One step of the way down, which lies directly in the one before."""

    line: int
    column: int | None
    in_pass: int

    def names(self, step: Step) -> bool:
        return step.where.line == self.line and self.column in (None, step.where.typed_column)


class Bookmark:
    def __init__(self, sequence: Sequence, option: str, text: str, *, may_go_down: bool = False) -> None:
        self.shown, self._source = f"{option} {quoted(text)}", sequence.source
        every = list(sequence.all_steps())
        labels = Names({step.label: step for step in every if step.label})
        self.way_down: list[Link] = []
        if may_go_down and text not in labels and (way := re.fullmatch(rf"([^/]+)((?:{_LINK})+)", text)):
            text, links = way[1], re.findall(_LINK, way[2])
            self.way_down = [Link(int(line), int(column) if column else None, int(n or 1)) for line, column, n in links]
        parts = re.fullmatch(r"(.+)@([1-9]\d{0,17})", text)
        self.visit: int | None
        name, self.visit = (parts[1], int(parts[2])) if parts and text not in labels else (text, None)
        self.name: str | int
        if re.fullmatch(r"\d{1,18}", name):
            self.name = line = int(name)
            lines = {step.where.line for step in every if step.where.source is sequence.source}
            if line not in lines:
                nearest = min(lines, key=lambda other: (other > line, abs(other - line)), default=None)
                raise NoSuchEnd(f"{self.shown}: no step starts on that line. The nearest is on line {nearest}.")
        elif label := labels.spelling(name):
            self.name = label
        else:
            raise UsageError(f"{self.shown}: no step has that label. {suggest(name, labels, 'labels')}")

    def names(self, step: Step) -> bool:
        return self.name in (step.label, step.where.source is self._source and step.where.line)

    def never_reached(self) -> NoSuchEnd:
        return NoSuchEnd(f"{self.shown}: the sequence never reaches that step outside `during`, hooks and moves.")


def link_to(step: Step, sequence: Sequence) -> str | int:
    """Return what stands for a step in a way down."""
    if link_to not in sequence.memo:
        sequence.memo[link_to] = Counter((each.where.source, each.where.line) for each in sequence.all_steps())
    where = step.where
    return f"{where.line}:{where.typed_column}" if sequence.memo[link_to][where.source, where.line] > 1 else where.line
