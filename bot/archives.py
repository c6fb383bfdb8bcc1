"""A zip file from a stranger. Its files are read from memory as they are named, so none reaches the disk."""

from __future__ import annotations

import contextlib
import io
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from bot.errors import UsageError, printable, quoted

MOST_BYTES = 256 << 20
"""Of the zip, and of all its files together."""
MOST_FILES = 4096
_LONGEST_NAME = 240
_UNSAFE = re.compile(
    r"""[\0-\x1f<>:"|?*]  # Windows forbids these, and a colon names a drive or a stream
    | ^/ | (?:^|/)\.\.(?:/|$)
    | [^/.][. ]+(?:/|$)  # Windows drops these from the end of a name
    | (?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)\ *(?:[./]|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_AGAIN = "Ask its author for one that `waypad pack` has made."


def is_safe(name: str) -> bool:
    """Tell whether a relative path stays in its folder, and means the same on every system."""
    return len(name) <= _LONGEST_NAME and not _UNSAFE.search(name)


def _key(name: object) -> str:
    return unicodedata.normalize("NFC", str(name)).casefold()


class Archive:
    """A zip whose files have paths below that of the zip itself, in any letter case."""

    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        if data.count(b"PK\x01\x02") > MOST_FILES:  # before the list of them is parsed
            raise self._refusal(f"it has more files than the limit of {MOST_FILES:,}")
        with self._unzipping():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        if sum(entry.file_size for entry in self._zip.infolist()) > MOST_BYTES:
            raise self._refusal(f"its files are larger than the limit of {MOST_BYTES >> 20} MiB")
        self._entries: dict[str, tuple[PurePosixPath, zipfile.ZipInfo]] = {}
        for entry in self._zip.infolist():
            self._add(entry.orig_filename.replace("\\", "/"), entry)

    def _add(self, name: str, entry: zipfile.ZipInfo) -> None:
        if not is_safe(name):
            raise self._refusal(f"the path {quoted(name)} leaves it, or is one that Windows forbids")
        if stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            raise self._refusal(f"{quoted(name)} is a link, or no ordinary file")
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise self._refusal(f"{quoted(name)} has a password, or an unusual compression")
        inner = PurePosixPath(name)
        if not name.endswith("/") and self._entries.setdefault(_key(inner), (inner, entry))[1] is not entry:
            raise self._refusal(f"it has two files called {quoted(name)}")

    def _refusal(self, reason: str) -> UsageError:
        return UsageError(f"the package {printable(str(self.path))} is refused: {reason}. {_AGAIN}")

    @contextlib.contextmanager
    def _unzipping(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError):
            raise UsageError(f"the package {printable(str(self.path))} is damaged. Download it again.") from None

    def paths(self) -> list[Path]:
        return [self.path / inner for inner, _ in self._entries.values()]

    def _entry(self, path: Path) -> zipfile.ZipInfo | None:
        found = path.is_relative_to(self.path) and self._entries.get(_key(path.relative_to(self.path).as_posix()))
        return found[1] if found else None

    def __contains__(self, path: Path) -> bool:
        return self._entry(path) is not None

    def read(self, path: Path, limit: int) -> bytes:
        if not (entry := self._entry(path)):
            raise UsageError(f"the package lacks {quoted(path.name)}. {_AGAIN}")
        if entry.file_size > limit:
            raise self._refusal(f"{quoted(path.name)} is larger than the limit of {limit >> 20} MiB")
        with self._unzipping(), self._zip.open(entry) as file:
            return file.read(entry.file_size + 1)  # whatever it would really inflate to
