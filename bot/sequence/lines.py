"""A line ends in LF, CRLF or CR, and one file may mix them. `str.splitlines` would also break at other characters."""

from __future__ import annotations

import re

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def lines_as_typed(text: str) -> list[str]:
    """Each with its own end."""
    return _LINE.findall(text)
