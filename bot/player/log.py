"""The run log: one JSON object a line, for each change of state."""

from __future__ import annotations

import contextlib
import itertools
import json
from pathlib import Path

from bot.errors import UsageError
from bot.files import cannot_write
from bot.gamepad import PadState, state_as_json


class RunLog:
    """An earlier log of the same name is kept, as NAME.1.jsonl or the next free number."""

    def __init__(self, path: Path) -> None:
        self.notes: list[str] = []
        self._path = path
        if path.suffix.lower() in (".yaml", ".yml"):
            raise UsageError(f"--log {path} names a YAML file. Choose a name that ends in .jsonl.")
        try:
            if path.is_file() and not path.is_symlink() and path.stat().st_size:
                names = (path.with_stem(f"{path.stem}.{number}") for number in itertools.count(1))
                kept = path.rename(next(name for name in names if not name.exists()))
                self.notes.append(f"The earlier log is now {kept}.")
            self._file = path.open("ab", buffering=0)  # one write a line, so a killed run leaves whole lines
        except OSError as error:
            raise cannot_write(path, error) from error

    def write(self, state: PadState, planned_ms: float, sent_ms: float, line: int) -> None:
        if self._file.closed:
            return
        entry = {"planned_ms": round(planned_ms, 3), "sent_ms": round(sent_ms, 3), **state_as_json(state), "line": line}
        try:
            self._file.write(json.dumps(entry).encode() + b"\n")
        except OSError as error:  # a full disk should not end an overnight run
            self.notes.append(f"The log {self._path} stops at line {line}: {error.strerror}. The run went on.")
            self.close()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._file.close()
