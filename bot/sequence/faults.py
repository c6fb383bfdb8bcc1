"""Places in a file, and what is wrong at them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from bot.errors import UsageError, printable
from bot.files import read_bytes
from bot.sequence.lines import with_lf

if TYPE_CHECKING:
    from bot.archives import Archive


@dataclass(eq=False)
class Source:
    """A file's text, as typed."""

    path: Path
    text: str = ""
    encoding: str = "utf-8"
    mark: bytes = b""
    """The byte order mark that it starts with."""
    wide_space: int = 2
    """How many columns an ideographic space counts for in an indent."""
    has_only_words: bool = False
    """Whether its values are paths and a command's arguments, in which a colon, a dash or a backslash is just text."""
    columns: dict[int, list[int]] = field(default_factory=dict)
    """For each line that mending has shifted: the typed column of each parsed one, from 0."""
    package: Archive | None = None
    """The package that it lies in, outside which it can name nothing."""

    def read(self, path: Path, limit: int, if_too_large: str) -> bytes:
        """Read a file that this one names, or raise UsageError."""
        return self.package.read(path, limit) if self.package else read_bytes(path, limit, if_too_large)

    def has(self, path: Path) -> bool:
        return path in self.package if self.package else os.path.lexists(path)

    def typed_column(self, line: int, column: int) -> int:
        origins = self.columns.get(line)
        return origins[min(column, len(origins)) - 1] + 1 if origins else column

    @cached_property
    def lines(self) -> list[str]:
        return with_lf(self.text).split("\n")


@dataclass(slots=True, eq=False)
class Place:
    """A line and a column, both counted from 1, in characters. The column is the parser's; people get the typed one."""

    source: Source
    line: int
    column: int

    @property
    def typed_column(self) -> int:
        return self.source.typed_column(self.line, self.column)

    def __str__(self) -> str:
        return f"{printable(str(self.source.path))}:{self.line}:{self.typed_column}"

    def excerpt(self) -> str:
        """The line, and a caret under the column."""
        if not self.source.text or self.line > len(self.source.lines):
            return ""
        from rich.cells import cell_len  # here, since a file with no faults has no use for Rich

        start = max(0, self.typed_column - 81)
        shown = printable(self.source.lines[self.line - 1][start : start + 120])
        indent = cell_len(shown[: self.typed_column - 1 - start])
        return f"    {shown}\n    {' ' * indent}^"


@dataclass(frozen=True, slots=True)
class Fault:
    """An error, or a warning about something that can be played but is probably not meant."""

    place: Place
    message: str
    warning: bool = False

    def __str__(self) -> str:
        head = f"{self.place}: {'warning: ' if self.warning else ''}{self.message}"
        return f"{head}\n{self.place.excerpt()}".rstrip()


def in_order(faults: Iterable[Fault]) -> list[Fault]:
    """By file and place, with repeats (which aliases cause) left out."""
    unique = {(str(f.place.source.path), f.place.line, f.place.column, f.message): f for f in faults}
    return [unique[key] for key in sorted(unique)]


class SequenceError(UsageError):
    """A sequence cannot be played. Its text lists every fault found, each as `file:line:column: message`."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = in_order(faults)
        super().__init__("\n".join(map(str, self.faults)))


class Misread(Exception):
    """One value is wrong. Whatever holds the value notes the fault and reads on."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(message)
        self.fault = Fault(place, message)
