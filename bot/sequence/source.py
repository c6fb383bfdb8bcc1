"""From a path to text."""

from __future__ import annotations

import codecs
import stat
from pathlib import Path

from bot.errors import UsageError, printable
from bot.sequence import limits
from bot.sequence.faults import Source


def read_source(path: Path) -> Source:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise ValueError("it is not an ordinary file. Name a YAML file")
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
        if len(data) > limits.FILE_BYTES:
            raise ValueError(f"it is larger than the limit of {limits.FILE_BYTES >> 20} MiB. Use routines and repeat")
        return Source(path, decode(data))
    except OSError as error:
        reason = f"{error.strerror}. Check the name and the folder"
    except ValueError as error:
        reason = str(error)
    raise UsageError(f"cannot read {printable(str(path))}: {reason}.")


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text. Save it as UTF-8") from None
