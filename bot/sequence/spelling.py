"""Characters that look alike, and names that differ only by them or by letter case."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")

_ALIKE = {
    " ": "\t\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000",
    "-": "‐‑‒–—―−﹣",
    ",": "、､﹐",
    ".": "。｡",
    ":": "∶꞉﹕",
    "/": "⁄∕",
}
TO_ASCII = {ord(c): plain for plain, alike in _ALIKE.items() for c in alike}
TO_ASCII |= {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # the full-width forms
"""One for one. NFKC would do more harm than good here: it turns 1½ into 11/2 and 2² into 22."""

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufe0e\ufe0f\xad"), "")
_FOLD = TO_ASCII | _INVISIBLE


def fold(text: str) -> str:
    """The plain, lower-case form of a word or a number."""
    if text.isascii():
        return text.strip().lower()
    return unicodedata.normalize("NFC", text).translate(_FOLD).strip().lower()


def look_up(name: str, table: Mapping[str, T]) -> T | None:
    """The entry with this name, or else the only one whose name folds to the same."""
    if name in table:
        return table[name]
    wanted = fold(name)
    matches = [value for key, value in table.items() if fold(key) == wanted]
    return matches[0] if len(matches) == 1 else None
