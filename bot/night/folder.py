"""This makes a journal's folder, and writes its files. It never overwrites an earlier journal."""

from __future__ import annotations

import contextlib
import errno
import itertools
import json
import os
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from bot.errors import UsageError, printable
from bot.files import rename, replacing, writing
from bot.night.format import FILES, FRAMES, STREAMS, SUMMARY, Summary, frame_path
from bot.night.streams import StreamWriter

STREAM_BYTES = 1 << 30
FRAME_BYTES = 256 << 20
_RESERVE, _RESERVE_BYTES = ".reserve", 1 << 20
_LOCK = ".lock"
_NO_ROOM = errno.ENOSPC, errno.EDQUOT


class Folder:
    """Making one finds what is wrong with the path. From `begin` on, a fault only costs what it could not write."""

    def __init__(self, path: Path) -> None:
        self.shown, self.path = printable(str(path)), Path(os.path.realpath(path))
        self.lack: str | None = None
        """The streams have ended for this reason."""
        self._streams: dict[type, StreamWriter] = {}
        self._lock: BinaryIO | None = None
        self._frames: deque[tuple[Path, int]] = deque()
        self._frame_bytes, self._is_full = 0, False
        with self._refusing():
            self._has_an_earlier_one()

    @contextlib.contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            with writing(Path(self.shown)):
                yield
        except UsageError as error:
            if not self._note_if_full(error.__cause__):
                raise

    def _has_an_earlier_one(self) -> bool:
        if all((self.path / name).is_file() for name in (SUMMARY, *STREAMS.values())):
            if _is_being_written(self.path):
                raise UsageError(f"another run is writing the journal {self.shown}. Stop it, or name another folder.")
            return True
        if self.path.exists() and not (self.path.is_dir() and _is_empty(self.path)):
            raise UsageError(f"--journal {self.shown} holds something else. Name a new folder, such as night.")
        return False

    def begin(self, summary: Summary, copies: dict[Path, bytes]) -> Path | None:
        """Give the new name of an earlier journal."""
        kept = None
        with self._refusing():
            if self._has_an_earlier_one():
                names = (self.path.with_name(f"{self.path.name}.{number}") for number in itertools.count(1))
                rename(self.path, free := next(name for name in names if not os.path.lexists(name)))
                kept = free
            self.path.mkdir(parents=True, exist_ok=True)
            self._replace(summary)
            self._streams = {kind: StreamWriter(self.path / name) for kind, name in STREAMS.items()}
            self._lock = (self.path / _LOCK).open("xb")
            _lock(self._lock)
            (self.path / _RESERVE).write_bytes(os.urandom(_RESERVE_BYTES))
            for name, data in copies.items():
                (copy := self.path / FILES / name).parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(data)
        return kept

    @contextlib.contextmanager
    def _adding(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._note_if_full(error)
            self.lack = self.lack or f"it could not be written ({error.strerror})"

    def _note_if_full(self, error: BaseException | None) -> bool:
        """On a full disk, the reserve makes room for the summary alone, which is all that it takes to carry on."""
        if is_full := getattr(error, "errno", None) in _NO_ROOM:
            self.lack, self._is_full = "the disk was full", True
            self._give_up_the_reserve()
        return is_full

    def _give_up_the_reserve(self) -> None:
        if self._streams:
            with contextlib.suppress(OSError):
                (self.path / _RESERVE).unlink()

    def add(self, records: list[tuple[Any, ...]]) -> None:
        if self.lack:
            return
        with self._adding():
            for record in records:
                self._streams[type(record)].add(record)
            for stream in self._streams.values():
                stream.flush()
            if sum(stream.size for stream in self._streams.values()) > STREAM_BYTES:
                self.lack = f"it reached its limit of {STREAM_BYTES >> 20:,} MiB"

    def add_frame(self, number: int, jpeg: bytes) -> None:
        """Past their limit, the oldest frames make way."""
        if self._is_full:
            return
        with self._adding():
            (self.path / FRAMES).mkdir(exist_ok=True)
            (path := frame_path(self.path, number)).write_bytes(jpeg)
            self._frames.append((path, len(jpeg)))
            self._frame_bytes += len(jpeg)
            while self._frame_bytes > FRAME_BYTES:
                path, size = self._frames.popleft()
                self._frame_bytes -= size
                path.unlink(missing_ok=True)

    def save(self, summary: Summary) -> bool:
        """Tell whether the summary could be written."""
        for _ in range(2 if self._streams else 0):  # with no streams, what is there may be an earlier journal
            try:
                self._replace(summary)
                return True
            except UsageError as error:
                self._note_if_full(error.__cause__)
        return False

    def _replace(self, summary: Summary) -> None:
        with replacing(self.path / SUMMARY) as file:
            file.write(json.dumps(summary.model_dump(), indent=1).encode())

    def close(self) -> None:
        self._give_up_the_reserve()
        for stream in self._streams.values():
            with contextlib.suppress(OSError):
                stream.file.close()
        if self._lock:
            with contextlib.suppress(OSError):
                self._lock.close()
                (self.path / _LOCK).unlink()


def _is_empty(folder: Path) -> bool:
    return all(entry.name.startswith(".waypad-") for entry in folder.iterdir())


def _lock(file: BinaryIO) -> bool:
    """Tell whether nobody else has this file's lock. It lasts until the file is closed, however the process ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EAGAIN, errno.EACCES)  # some network drives have no locks at all
    return True


def _is_being_written(folder: Path) -> bool:
    if not (folder / _LOCK).is_file():
        return False
    with (folder / _LOCK).open("rb") as file:
        return not _lock(file)
