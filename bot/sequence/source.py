"""From a path to text."""

from __future__ import annotations

import codecs
from pathlib import Path

from bot.errors import UsageError, printable
from bot.files import read_bytes
from bot.sequence import limits
from bot.sequence.faults import Source


def read_source(path: Path) -> Source:
    data = read_bytes(path, limits.FILE_BYTES, "Use routines and repeat")
    try:
        return Source(path, decode(data))
    except ValueError as error:
        raise UsageError(f"cannot read {printable(str(path))}: {error}.") from None


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text. Save it as UTF-8") from None
