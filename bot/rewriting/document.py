"""A document is the opened file.

The page sees its text with plain line ends, and saving gives unchanged lines their old bytes back.
"""

from __future__ import annotations

import hashlib
import itertools
import os
import re
import threading
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from bot.errors import UsageError, quoted
from bot.files import read_bytes, replacing
from bot.sequence import limits
from bot.sequence.faults import Source
from bot.sequence.lines import lines_as_typed, with_lf
from bot.sequence.source import source_of

_KEPT_BYTES = 64 << 20


class Version(NamedTuple):
    text: str
    revision: str
    encoding: str


class ConflictError(UsageError):
    def __init__(self, theirs: Version) -> None:
        super().__init__("another program has changed the file since it was opened.")
        self.theirs = theirs


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._saving = threading.Lock()
        self._earlier: dict[str, bytes] = {}
        """The bytes that each text had when it was last replaced, so that undoing and saving gives them back."""
        self._style: object = None

    def _bytes(self) -> bytes:
        return (
            read_bytes(self.path, limits.FILE_BYTES, "Use routines and repeat") if os.path.lexists(self.path) else b""
        )

    def revision(self) -> str:
        return hashlib.sha256(self._bytes()).hexdigest()

    def read(self) -> Version:
        return self._version(self._bytes())

    def _version(self, data: bytes) -> Version:
        source = source_of(self.path, data)
        return Version(with_lf(source.text), hashlib.sha256(data).hexdigest(), source.encoding)

    def save(self, text: str, revision: str) -> str:
        """Save the text, and give the new revision. Raise ConflictError unless the file is still at `revision`."""
        with self._saving:
            old = self._bytes()
            self._check(old, revision)
            new = self._encoded(text, old if self._is_text(old) else b"")
            with replacing(self.path) as file:
                file.write(new)
                self._check(self._bytes(), revision)  # again, as late as can be
        return hashlib.sha256(new).hexdigest()

    def _encoded(self, text: str, old: bytes) -> bytes:
        source = source_of(self.path, old)
        if _style_of(source) != self._style:  # another program has chosen other line ends, or another encoding
            self._earlier.clear()
        self._earlier[with_lf(source.text)] = old
        new = self._earlier.get(text) or encoded_like(self.path, old, text)
        self._style = _style_of(source_of(self.path, new))
        while sum(map(len, self._earlier.values())) > _KEPT_BYTES:
            del self._earlier[next(iter(self._earlier))]
        return new

    def _check(self, data: bytes, revision: str) -> None:
        if hashlib.sha256(data).hexdigest() != revision:
            unreadable = Version("", hashlib.sha256(data).hexdigest(), "")
            raise ConflictError(self._version(data) if self._is_text(data) else unreadable)

    def _is_text(self, data: bytes) -> bool:
        try:
            source_of(self.path, data)
        except UsageError:
            return False
        return True


def _style_of(source: Source) -> object:
    return source.encoding, source.mark, set(re.findall(r"\r\n?|\n", source.text))


def encoded_like(path: Path, old: bytes, text: str) -> bytes:
    """Give a text in the encoding and with the line ends of `old`. Lines that are unchanged keep their bytes."""
    source = source_of(path, old)
    old_lines, new_lines = lines_as_typed(source.text), lines_as_typed(with_lf(text))
    # Shift-JIS has two spellings for some characters, so encoding a line again may not give its bytes back.
    is_wide = source.encoding.startswith(("utf-16", "utf-32"))
    raw = [line.encode(source.encoding) for line in old_lines] if is_wide else old[len(source.mark) :].splitlines(True)
    endings = [line[len(line.rstrip("\r\n")) :] for line in old_lines]
    usual = max(("\n", "\r\n", "\r"), key=endings.count)
    parts, plain = [source.mark], list(map(with_lf, old_lines))
    for number, (line, index) in enumerate(zip(new_lines, _with_moves(plain, new_lines), strict=True), 1):
        if index is not None and plain[index] == line:
            parts.append(raw[index])
        else:
            ending = (index is not None and endings[index]) or usual
            parts.append(_encoded(line.replace("\n", ending), number, source.encoding))
    return b"".join(parts)


def _with_moves(old: list[str], new: list[str]) -> list[int | None]:
    """Give `_origins`, but for a line that has only moved, the index from which it came."""
    origins = list(_origins(old, new))
    stayed = {index for index, line in zip(origins, new, strict=True) if index is not None and old[index] == line}
    left = defaultdict[str, deque[int]](deque)
    for index in sorted(set(range(len(old))) - stayed):
        left[old[index]].append(index)
    return [
        left[line].popleft() if index not in stayed and left[line] else index
        for index, line in zip(origins, new, strict=True)
    ]


def _origins(old: list[str], new: list[str]) -> Iterator[int | None]:
    """Give, for each new line, the index of the old line that it is or that it replaces."""
    for change in Levenshtein.opcodes(old, new, score_hint=1):
        olds = itertools.chain(range(change.src_start, change.src_end), itertools.repeat(None))
        yield from itertools.islice(olds, change.dest_end - change.dest_start)


def _encoded(line: str, number: int, encoding: str) -> bytes:
    try:
        return line.encode(encoding)
    except UnicodeEncodeError as error:
        raise UsageError(
            f"the file is in {encoding}, which has no {quoted(line[error.start])}. "
            f"Remove that character from line {number}, or save the file as UTF-8 in another editor."
        ) from None
