"""The library is the folder of the person's sequences, packages and journals.

A sequence's id is its path under `sequences`. Its journals lie at the same path under `journals`, each named for the
time at which it began. The page names a file only by such an id.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path, PureWindowsPath
from typing import Any, Generic, TypeVar

from platformdirs import user_documents_path

from bot.errors import UsageError
from bot.files import read_bytes, replacing, stamp, writing
from bot.games.file import games_path
from bot.night.format import SUMMARY
from bot.sequence.source import YAML

T = TypeVar("T")
SUFFIXES = *YAML, ".zip"
_DEEPEST = 4
_MOST_FILES = 20_000
_LONGEST_NAME = 60
_CHOICES_BYTES = 16 << 20
_JOURNAL = re.compile(r"\d{4}-\d\d-\d\d_\d{6}(-\d+)?")


def library_path() -> Path:
    return games_path().parent if os.environ.get("WAYPAD_HOME") else user_documents_path() / "Waypad"


def file_name(title: str) -> str:
    """Return a name for a file or a folder that every system takes."""
    name = "-".join(re.findall(r"\w+", title.lower()))[:_LONGEST_NAME] or "sequence"
    return f"{name}-1" if PureWindowsPath(name).is_reserved() else name


def unused(folder: Path, stem: str, suffix: str = "") -> Path:
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    return next(path for ending in endings if not os.path.lexists(path := folder / f"{stem}{ending}{suffix}"))


class FileCache(Generic[T]):
    """What has been read from each file, which is read again only once it has changed."""

    def __init__(self, read: Callable[[Path], T]) -> None:
        self._read, self._known = read, dict[str, tuple[object, T]]()

    def __getitem__(self, path: Path | os.DirEntry[str]) -> T:
        now, known = stamp(path), self._known.get(name := os.fspath(path))
        if not known or known[0] != now:
            known = self._known[name] = now, self._read(Path(name))
        return known[1]


class Library:
    def __init__(self, root: Path) -> None:
        self.root, self._choices = root, root / "choices.json"
        self.sequences, self.journals, self.packages = root / "sequences", root / "journals", root / "packages"
        for folder in (self.sequences, self.journals, self.packages):
            with writing(folder):
                folder.mkdir(parents=True, exist_ok=True)

    def sequence_files(self) -> Iterator[tuple[str, os.DirEntry[str]]]:
        """Give each file that may be a sequence, with its id. Stage files are among them."""
        found = _walk(str(self.sequences), lambda entry: entry.name.lower().endswith(SUFFIXES) and entry.is_file())
        return itertools.islice(found, _MOST_FILES)

    def journal_ids(self, sequence_id: str | None = None) -> list[str]:
        """List all the journals, or those of one sequence, the newest first. Each must have its summary."""
        folder, prefix = (
            (_inside(self.journals, sequence_id), f"{sequence_id}/") if sequence_id else (self.journals, "")
        )
        found = _walk(str(folder), lambda entry: bool(_JOURNAL.fullmatch(entry.name)), _DEEPEST + 1, prefix)
        begun = ((entry.name, id_) for id_, entry in found if os.path.lexists(f"{entry.path}{os.sep}{SUMMARY}"))
        return [id_ for _, id_ in sorted(begun, reverse=True)]

    def sequence(self, id_: str) -> Path:
        if not (id_.lower().endswith(SUFFIXES) and os.path.isfile(path := _inside(self.sequences, id_))):  # noqa: PTH113
            raise UsageError(f"that sequence is no longer in {self.sequences}. Put it back, or choose another.")
        return path

    def journal(self, id_: str) -> Path:
        if not os.path.isdir(path := _inside(self.journals, id_)):  # noqa: PTH112
            raise UsageError(f"that journal is no longer in {self.journals}. Choose another run.")
        return path

    def id_of(self, sequence: Path) -> str:
        return sequence.relative_to(self.sequences).as_posix()

    def new_journal(self, sequence_id: str) -> str:
        path = unused(self.journals / sequence_id, datetime.now().strftime("%Y-%m-%d_%H%M%S"))
        return f"{sequence_id}/{path.name}"

    def choices(self, sequence_id: str) -> Any:
        """Return what a sequence's form was last set to."""
        return self._all_choices().get(sequence_id, {})

    def keep_choices(self, sequence_id: str, choices: dict[str, Any]) -> None:
        text = json.dumps(self._all_choices() | {sequence_id: choices}, indent=1)
        with contextlib.suppress(UsageError), replacing(self._choices) as file:  # no run is refused for this
            file.write(text.encode())

    def _all_choices(self) -> dict[str, Any]:
        with contextlib.suppress(UsageError, ValueError, TypeError, RecursionError):
            return dict(json.loads(read_bytes(self._choices, _CHOICES_BYTES, "")))
        return {}


def _walk(
    folder: str, is_wanted: Callable[[os.DirEntry[str]], bool], depth: int = _DEEPEST, prefix: str = ""
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if is_wanted(entry):
                yield prefix + entry.name, entry
            elif depth > 1 and entry.is_dir():
                yield from _walk(entry.path, is_wanted, depth - 1, f"{prefix}{entry.name}/")


def _inside(folder: Path, id_: str) -> Path:
    if PureWindowsPath(id_).anchor or any(not part or part.startswith(".") for part in re.split(r"[/\\]", id_)):
        raise UsageError("that is not in the library. Go back to the list, and choose from there.")
    return folder / id_
