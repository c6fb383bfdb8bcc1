"""Reads one text after another. A drag changes only numbers, so then what was read last is mended instead.

One plain number in place of another cannot change what YAML makes of the rest, so the tree of nodes is kept. If the
numbers are just a waypoint's, the sequence is kept too. Any other change is read afresh.
"""

from __future__ import annotations

import re
from pathlib import Path

from bot.files import stamp
from bot.sequence import values
from bot.sequence.faults import Fault, Source
from bot.sequence.loader import read_sequence
from bot.sequence.model import Sequence
from bot.sequence.nodes import Items, Node, Pairs, Text, parse
from bot.sequence.reading import Reading
from bot.sequence.steps import Step, To

_NUMBER = re.compile(r"(-?[0-9]{1,15}(?:\.[0-9]{1,15})?)")


class Rereader:
    """What it gives is changed in place, so it is good only until the next `read`."""

    def __init__(self, path: Path) -> None:
        self.source = Source(path)
        self.moved: Step | None = None
        """The step that has changed, if the sequence is the one that was given last."""
        self._tree: _Tree | None = None
        self._faultless: Sequence | None = None
        self._stamps: list[object] = []

    def read(self, text: str) -> tuple[Sequence, list[Fault]]:
        """As `read_sequence`."""
        changed = self._tree.renumber(text) if self._tree else None
        last, self._faultless = self._faultless, None
        is_current = last and self._stamps == list(map(stamp, last.files))
        self.moved = self._move(last, changed) if last and changed and is_current else None
        if last and self.moved:
            self._faultless = last
            return last, []
        if changed is None:
            self.source, self._tree = Source(self.source.path, text), None
        sequence, faults = read_sequence(self.source, self._parse)
        if not faults:
            self._faultless, self._stamps = sequence, list(map(stamp, sequence.files))
        return sequence, faults

    def _parse(self, source: Source) -> Node:
        if "\u3000" in source.text:  # which is read both as one space and as two
            return parse(source)
        self._tree = self._tree or _Tree(parse(source))
        return self._tree.root

    def _move(self, sequence: Sequence, changed: list[Text]) -> To | None:
        """Mend the walk whose point this is, if its line holds no other step."""
        assert self._tree
        line = changed[0].line
        nodes = self._tree.nodes_on(line)
        if self._tree.has_aliases or not self.source.lines[line - 1].lstrip().startswith("-"):
            return None
        steps = [step for step in sequence.all_steps() if step.where.line == line and step.where.source is self.source]
        if len(steps) != 1 or not isinstance(step := steps[0], To):
            return None
        reading = Reading()
        point: Node | None
        point = next((node for node in nodes if node.column == step.where.column and not isinstance(node, Text)), None)
        if isinstance(point, Pairs):
            point = reading.entries(point, "a step").get("to", (None, None))[1]
        if not isinstance(point, Items) or not set(changed) <= set(point.items):
            return None
        if not (to := reading.attempt(values.point, point)):
            return None
        step.to = to
        return step


class _Tree:
    def __init__(self, root: Node) -> None:
        self.root = root
        self.has_aliases = False
        """Known once `nodes_on` has been called."""
        self._by_line: dict[int, list[Node]] = {}

    def renumber(self, text: str) -> list[Text] | None:
        """Make it the tree of this text, and give the nodes that changed. After None, it is of no more use."""
        source, lines = self.root.source, text.split("\n")
        if "\r" in text or len(lines) != len(source.lines):
            return None
        changed: list[Text] = []
        for number, (old, new) in enumerate(zip(source.lines, lines, strict=True), 1):
            if old != new and (number in source.columns or not self._renumber_line(number, old, new, changed)):
                return None
        source.text, source.lines = text, lines
        return changed

    def _renumber_line(self, number: int, old_line: str, new_line: str, changed: list[Text]) -> bool:
        old_parts, new_parts = _NUMBER.split(old_line), _NUMBER.split(new_line)
        if old_parts[::2] != new_parts[::2]:
            return False
        nodes, column = self.nodes_on(number), 1
        for old, new in zip(old_parts, new_parts, strict=True):
            if old != new:
                node = next((n for n in nodes if n.column == column and isinstance(n, Text)), None)
                if not node or not node.plain or node.text != old:
                    return False
                node.text = new
                changed.append(node)
                for later in nodes:
                    later.column += len(new) - len(old) if later.column > column else 0
            column += len(new)
        return True

    def nodes_on(self, line: int) -> list[Node]:
        if not self._by_line:
            seen: set[Node] = set()
            waiting = [self.root]
            while waiting:
                if (node := waiting.pop()) in seen:
                    self.has_aliases = True
                    continue
                seen.add(node)
                self._by_line.setdefault(node.line, []).append(node)
                waiting += () if isinstance(node, Text) else node.items
        return self._by_line.get(line, [])
