"""The run log: one JSON object a line, for each change of state."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
from pathlib import Path
from typing import BinaryIO

from bot.errors import UsageError
from bot.files import check_writable, rename, writing
from bot.gamepad import PadState, state_as_json

_SOURCES = (".yaml", ".yml", ".py")


class RunLog:
    """An earlier log of the same name is kept, as NAME.1.jsonl or the next free number.

    Making this finds what is wrong with the path. No file is moved until `begin`.
    """

    def __init__(self, path: Path) -> None:
        self.notes: list[str] = []
        self._path = path
        self._file: BinaryIO | None = None
        if path.suffix.lower() in _SOURCES:
            raise UsageError(f"--log {path} names a sequence or a plug-in. Choose a name that ends in .jsonl.")
        with writing(path):
            is_stream = path.is_symlink() and path.is_relative_to("/dev")  # /dev/stdout may lead to any file
            has_text = path.is_file() and path.stat().st_size and not is_stream
            if has_text and not path.is_symlink():
                check_writable(self._free_name())
            else:
                self._open()

    def begin(self) -> None:
        if self._file:
            return
        path = self._path
        with writing(path):
            kept = self._free_name()
            with contextlib.suppress(FileNotFoundError):  # it has been moved meanwhile
                rename(path, kept)
                self.notes.append(f"The earlier log is now {kept}.")
            self._open()

    def _free_name(self) -> Path:
        names = (self._path.with_stem(f"{self._path.stem}.{number}") for number in itertools.count(1))
        return next(name for name in names if not os.path.lexists(name))

    def _open(self) -> None:
        self._file = self._path.open("ab", buffering=0)  # one write a line, so a killed run leaves whole lines

    def write(self, state: PadState, planned_ms: float, sent_ms: float, line: int) -> None:
        if not self._file or self._file.closed:
            return
        entry = {"planned_ms": round(planned_ms, 3), "sent_ms": round(sent_ms, 3), **state_as_json(state), "line": line}
        try:
            self._file.write(json.dumps(entry).encode() + b"\n")
        except OSError as error:  # a full disk should not end an overnight run
            self.notes.append(f"The log {self._path} stops at line {line}: {error.strerror}. The run went on.")
            self.close()

    def close(self) -> None:
        if self._file:
            with contextlib.suppress(OSError):
                self._file.close()
