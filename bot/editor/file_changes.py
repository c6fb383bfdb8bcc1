"""Saving the changes to files other than the opened one, and taking them back."""

from __future__ import annotations

import contextlib
import itertools
from pathlib import Path

from bot.editor.opened import real
from bot.editor.stages import StageChanges, faults_of
from bot.editor.stepview import Json
from bot.errors import UsageError, quoted
from bot.files import read_bytes, replacing
from bot.rewriting.merging import merged
from bot.sequence import limits
from bot.sequence.source import read_source, source_of

_UNDO_BYTES = 256 * 2**20
Versions = dict[Path, tuple[bytes, bytes]]
"""Each file has its bytes before and after a change."""


class FileChanges:
    """Each change is kept under a number, so that the page can undo and redo it."""

    def __init__(self, opened: Path) -> None:
        self._opened = opened
        self._changes: dict[int, tuple[Versions, bool]] = {}
        self._numbers = itertools.count(1)

    def keep(self, changes: StageChanges) -> Json:
        """Save any files, and give the page its new text with what `_write` says."""
        files = {path: (old, new) for path, (old, new) in changes.files.items() if old != new}
        return {"text": changes.text, "saved": self._write(files, is_joint=changes.has_new_text) if files else None}

    def take_back(self, number: int) -> Json:
        """Undo a change, and leave what another program has since done to other lines. That is a change in turn."""
        if number not in self._changes:
            raise UsageError("that change is too old to be undone. Change the stage file in a text editor.")
        files, is_joint = self._changes[number]
        saved = self._write({path: _undone(path, *both) for path, both in files.items()}, is_joint=is_joint)
        self._changes.pop(number, None)
        return saved

    def _write(self, files: Versions, *, is_joint: bool) -> Json:
        """Write all the files or none.

        `needs_text` has the page save its text too: the change is also to that, or the saved one no longer fits.
        """
        (first, (_, data)), *others = files.items()
        faults = self._saved_faults()
        with replacing(first, {path: new for path, (_, new) in others}) as file:
            file.write(data)
            for path, (old, _) in files.items():
                if _bytes_of(path) != old:
                    raise _changed_meanwhile(path)
        self._changes[number := next(self._numbers)] = files, is_joint
        while sum(len(a) + len(b) for each, _ in self._changes.values() for a, b in each.values()) > _UNDO_BYTES:
            del self._changes[next(iter(self._changes))]
        names = [path.name for path in files]
        return {"change": number, "files": names, "needs_text": is_joint or bool(self._saved_faults() - faults)}

    def _saved_faults(self) -> set[str]:
        with contextlib.suppress(UsageError):
            return set(faults_of(read_source(self._opened), {}))
        return set()


def _undone(path: Path, old: bytes, new: bytes) -> tuple[bytes, bytes]:
    if (now := _bytes_of(path)) == new:
        return now, old
    if (undone := merged(new, old, now)) is None or _faults(path, undone) - _faults(path, now) - _faults(path, old):
        raise _changed_meanwhile(path)
    return now, undone


def _faults(path: Path, data: bytes) -> set[str]:
    source = source_of(path, data)
    return set(faults_of(source, {real(path): source.text}))


def _bytes_of(path: Path) -> bytes:
    return read_bytes(path, limits.FILE_BYTES, "Use a map")


def _changed_meanwhile(path: Path) -> UsageError:
    return UsageError(f"another program has changed {quoted(path.name)}, so it is left as it is.")
