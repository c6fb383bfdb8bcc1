"""From a path to text, whatever the file's encoding and the machine's locale."""

from __future__ import annotations

import codecs
import re
from pathlib import Path

from bot.errors import UsageError, printable
from bot.files import read_bytes
from bot.sequence import limits
from bot.sequence.faults import Source

MARKS = {
    "utf-32-le": codecs.BOM_UTF32_LE,  # before UTF-16's, which it starts with
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
    "utf-8": codecs.BOM_UTF8,
}
# For each older encoding, the characters outside ASCII that real text in it has. A wrong guess gives others: kanji in
# the middle of English words, half-width katakana, or long runs of accents.
_JAPANESE = r"[\u3000-\u30ff\uff01-\uff5e\u2010-\u2312\u25a0-\u2642×]|(?<![A-Za-z])[\u4e00-\u9fff]"
_PLAUSIBLE = {"cp932": _JAPANESE, "euc_jp": _JAPANESE, "cp1252": r"(?<![^\0-\x7f]{2})[^\0-\x7f](?![^\0-\x7f]{2})"}


def read_source(path: Path) -> Source:
    return source_of(path, read_bytes(path, limits.FILE_BYTES, "Use routines and repeat"))


def source_of(path: Path, data: bytes) -> Source:
    marked = next((name for name, mark in MARKS.items() if data.startswith(mark)), None)
    mark = MARKS[marked] if marked else b""
    encoding = marked or _guess(data)
    try:
        text = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError as error:
        line = data[len(mark) : len(mark) + error.start].decode(encoding, "replace").count("\n") + 1
        message = f"{printable(str(path))}:{line}:1: this is not valid {encoding.upper()} text. Save it again as UTF-8."
        raise UsageError(message) from None
    return Source(path, text, encoding, mark)


def _guess(data: bytes) -> str:
    head = data[:400]
    for name, zeros, others in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if zeros.count(0) > len(zeros) / 4 + others.count(0):
            return name
    scores = {"latin-1": -1.0}  # any bytes at all are text in it
    for name in ("iso2022_jp",) * (b"\x1b$" in data) + ("utf-8", *_PLAUSIBLE):
        try:
            text = data.decode(name)
        except UnicodeDecodeError:
            continue
        if name not in _PLAUSIBLE:
            return name
        first = re.search(r"[^\0-\x7f]", text)
        sample = text[max(0, first.start() - 1) :][:20_000] if first else ""
        scores[name] = len(re.findall(_PLAUSIBLE[name], sample)) / max(1, len(re.findall(r"[^\0-\x7f]", sample)))
    return max(scores, key=scores.__getitem__)
