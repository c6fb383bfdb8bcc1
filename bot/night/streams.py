"""A stream is a file of records, one JSON array a line, that is only ever added to.

Each batch is a gzip member of its own, with its own checksum. So any gzip tool reads the file, and whatever a kill or a
power cut leaves at its end can be told from what is whole.
"""

from __future__ import annotations

import contextlib
import gzip
import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

from pydantic import TypeAdapter, ValidationError

from bot.night.format import STREAMS

Record = TypeVar("Record")
_BATCH_BYTES = 1 << 20
_LONGEST_BATCH = 64 << 20
_GZIP = 16 + zlib.MAX_WBITS
_as_json = json.JSONEncoder(separators=(",", ":")).encode


class StreamWriter:
    def __init__(self, path: Path) -> None:
        self.file = path.open("xb", buffering=0)
        self.size = 0
        self._lines: list[str] = []
        self._waiting = 0

    def add(self, record: tuple[object, ...]) -> None:
        self._lines.append(line := _as_json(record) + "\n")
        self._waiting += len(line)
        if self._waiting > _BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        if not self._lines:
            return
        data = memoryview(gzip.compress("".join(self._lines).encode(), 6, mtime=0))
        self._lines, self._waiting = [], 0
        self.size += len(data)
        while data:
            data = data[self.file.write(data) :]
        os.fsync(self.file.fileno())


def read_stream(folder: Path, kind: type[Record]) -> Iterator[Record]:
    """Give the records up to the first batch that is cut short or damaged."""
    path, batch_of = folder / STREAMS[kind], TypeAdapter(list[kind])  # type: ignore[valid-type]
    if path.is_file():
        with contextlib.suppress(OSError, zlib.error, ValidationError), path.open("rb") as file:
            for lines in _batches(file):
                yield from batch_of.validate_json(b"[%s]" % b",".join(lines.splitlines()))


def _batches(file: BinaryIO) -> Iterator[bytes]:
    member, lines, data = zlib.decompressobj(_GZIP), bytearray(), b""
    while len(lines) < _LONGEST_BATCH and (data := data or file.read(4096)):
        lines += member.decompress(data)
        data = member.unused_data
        if member.eof:
            yield bytes(lines)
            member, lines = zlib.decompressobj(_GZIP), bytearray()
