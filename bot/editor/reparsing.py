"""Parses one text after another. A drag changes only the numbers on one line, so then the last tree is mended instead.

One plain number in place of another cannot change what YAML makes of the rest. Any other change is parsed afresh.
"""

from __future__ import annotations

import re
from pathlib import Path

from bot.sequence.faults import Source
from bot.sequence.nodes import Node, Text, parse

_NUMBER = re.compile(r"(-?[0-9]{1,15}(?:\.[0-9]{1,15})?)")


class Reparser:
    """A tree and its source are changed in place, so each is good only until the next call of `source`."""

    def __init__(self, path: Path) -> None:
        self._source = Source(path)
        self._root: Node | None = None
        self._by_line: dict[int, list[Node]] = {}

    def source(self, text: str) -> Source:
        if not self._renumber(text):
            self._source, self._root, self._by_line = Source(self._source.path, text), None, {}
        return self._source

    def parse(self, source: Source) -> Node:
        """The tree of what `source` gave."""
        if "\u3000" in source.text:  # which is read both as one space and as two
            return parse(source)
        self._root = self._root or parse(source)
        return self._root

    def _renumber(self, text: str) -> bool:
        source, lines = self._source, text.split("\n")
        if not self._root or "\r" in text or len(lines) != len(source.lines):
            return False
        changed = [index for index, line in enumerate(source.lines) if line != lines[index]]
        for index in changed:
            if index + 1 in source.columns or not self._renumber_line(index + 1, source.lines[index], lines[index]):
                return False
        source.text, source.lines = text, lines
        return True

    def _renumber_line(self, number: int, old_line: str, new_line: str) -> bool:
        old_parts, new_parts = _NUMBER.split(old_line), _NUMBER.split(new_line)
        if old_parts[::2] != new_parts[::2]:
            return False
        nodes, column = self._nodes_on(number), 1
        for old, new in zip(old_parts, new_parts, strict=True):
            if old != new:
                node = next((n for n in nodes if n.column == column and isinstance(n, Text)), None)
                if not node or not node.plain or node.text != old:
                    return False
                node.text = new
                for later in nodes:
                    later.column += len(new) - len(old) if later.column > column else 0
            column += len(new)
        return True

    def _nodes_on(self, line: int) -> list[Node]:
        if line not in self._by_line:
            assert self._root
            seen, waiting = {self._root}, [self._root]
            while waiting:
                if not isinstance(node := waiting.pop(), Text):
                    waiting += (item for item in node.items if item not in seen)  # aliases share their nodes
                    seen.update(node.items)
            self._by_line[line] = [node for node in seen if node.line == line]
        return self._by_line[line]
