"""An outline tells where each value of a file starts and ends, as offsets in the text as typed."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from bot.errors import UsageError
from bot.sequence import limits
from bot.sequence.faults import Misread, Source
from bot.sequence.nodes import parser_of
from bot.sequence.spelling import fold

_ANCHOR = re.compile(r"&\S+[^\S\n]+")


@dataclass(slots=True, eq=False)
class Part:
    kind: str
    """The kind is one of value, alias, list and mapping."""
    start: int
    end: int
    parent: Part | None
    text: str = ""
    in_brackets: bool = False
    parts: list[Part] = field(default_factory=list)
    """A mapping's parts are its keys and values in turn."""
    target: Part | None = None
    """An alias stands for this."""
    anchor_length: int = 0
    """A value begins with so many characters that are its anchor."""

    @property
    def is_empty(self) -> bool:
        return self.kind == "value" and self.start == self.end

    @property
    def is_inline(self) -> bool:
        """Whether it stands in brackets, be they its own or not, so that nothing in it can be in block style."""
        return self.in_brackets or bool(self.parent and self.parent.in_brackets)

    @property
    def span(self) -> tuple[int, int]:
        """Another value would take this place, and keep any anchor."""
        return self.start + self.anchor_length, self.end

    def inherits(self, name: str, *, exact: bool = False) -> bool:
        """Tell whether a `<<` brings in this key."""
        waiting, seen = [self.get("<<")], set()
        while waiting:
            if (part := waiting.pop()) and part not in seen:
                seen.add(part)
                if part.key(name, exact=exact):
                    return True
                waiting += [part.target, part.get("<<"), *(part.parts if part.kind == "list" else ())]
        return False

    def key(self, name: str, *, exact: bool = False) -> Part | None:
        keys = self.parts[::2] if self.kind == "mapping" else []
        return next((key for key in keys if (key.text if exact else fold(key.text)) == name), None)

    def get(self, name: str, *, exact: bool = False) -> Part | None:
        key = self.key(name, exact=exact)
        return key and self.parts[self.parts.index(key) + 1]


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text
        self._line_starts = [0, *itertools.accumulate(len(line) + 1 for line in text.split("\n"))]
        for wide_space in (2, 1):
            self._source = Source(Path(), text, wide_space=wide_space)
            try:
                self.root = self._build(parser_of(self._source))
                return
            except (yaml.YAMLError, Misread, ValueError):
                continue
        raise UsageError("the text is not valid YAML, so it cannot be changed from the stage. Mend it first.")

    def offset(self, line: int, column: int) -> int:
        """Give the offset in the text of a typed line and column, which count from 1."""
        return min(len(self.text), self._line_starts[min(line, len(self._line_starts)) - 1] + column - 1)

    def mapping_at(self, line: int, column: int) -> Part | None:
        """Give the innermost mapping that starts at a typed line and column."""
        offset, part = self.offset(line, column), self.root
        found = part if part.kind == "mapping" and part.start == offset else None
        while inner := next((each for each in part.parts if each.start <= offset < each.end), None):
            part, found = inner, inner if inner.kind == "mapping" and inner.start == offset else found
        return found

    def value_at(self, line: int, column: int) -> Part | None:
        """Give the plain value, or the key, that starts at a typed line and column."""
        offset, part = self.offset(line, column), self.root
        while inner := next((each for each in part.parts if each.start <= offset < each.end), None):
            part = inner
        return part if part.kind == "value" and part.start == offset else None

    def _at(self, mark: Any) -> int:
        return self.offset(mark.line + 1, self._source.typed_column(mark.line + 1, mark.column + 1))

    def _build(self, parser: Any) -> Part:
        top = open_part = Part("list", 0, 0, None)
        self.items: dict[int, Part] = {}
        """The items of every list are kept here, by the offset at which they start."""
        depth, anchors = 0, dict[str, Part]()
        for event in iter(parser.get_event, None):
            if isinstance(event, yaml.CollectionEndEvent):
                open_part.end = self._at(event.end_mark) if open_part.in_brackets else open_part.parts[-1].end
                open_part, depth = open_part.parent or top, depth - 1
            elif isinstance(event, yaml.NodeEvent):
                kind = _KINDS[type(event)]
                part = Part(kind, self._at(event.start_mark), self._at(event.end_mark), open_part)
                open_part.parts.append(part)
                if open_part.kind == "list" and open_part is not top:
                    self.items.setdefault(part.start, part)
                if kind == "alias":
                    part.target = anchors.get(event.anchor or "")
                elif event.anchor:
                    anchors[event.anchor] = part
                    part.anchor_length = (
                        len(found[0]) if (found := _ANCHOR.match(self.text, part.start, part.end)) else 0
                    )
                if isinstance(event, yaml.ScalarEvent):
                    part.text = event.value
                    if event.style in ("|", ">"):  # the parser takes it to end where the next line begins
                        part.end = part.start + len(self.text[part.start : part.end].rstrip())
                elif isinstance(event, yaml.CollectionStartEvent):
                    # `[tap: x]` holds a mapping that has no brackets of its own.
                    part.in_brackets = bool(event.flow_style) and part.end > part.start
                    open_part, depth = part, depth + 1
                if depth > limits.NESTING:
                    raise ValueError
        return top.parts[0] if top.parts else Part("value", len(self.text), len(self.text), top)


_KINDS: dict[type, str] = {
    yaml.ScalarEvent: "value",
    yaml.AliasEvent: "alias",
    yaml.SequenceStartEvent: "list",
    yaml.MappingStartEvent: "mapping",
}
