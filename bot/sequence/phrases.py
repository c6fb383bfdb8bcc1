"""Comparing text that was read from a game, which is never spelt quite as a person types it."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

_LONG = 10
"""A phrase of this many letters may have one misread. A Japanese letter counts as two."""
_DIGITS = "0123456789\ufffd"  # the last stands for one that was not surely read
_LOOK_ALIKES = str.maketrans(
    "力口二工卜夕八一へべぺぁぃぅぇぉっゃゅょァィゥェォッャュョぱぴぷぽパピプペポ",
    "カロニエトタハーヘベベあいうえおつやゆよアイウエオツヤユヨばびぶぼバビブベボ",
)
"""Japanese letters that cannot be told apart in a game's small print."""
_ACCENTS = re.compile(r"(?<=[A-Za-z])[\u0300-\u036f]+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_PIECE = re.compile(r"[^\W_]|\ufffd|(?P<sign>(?<!\w)[-−](?=\d))|(?<=\d)(?P<mark>[^\w\s\ufffd])(?=\d)")


class ReadText(str):
    """Text that came from a sensor. Comparisons with it forgive what reading gets wrong."""

    __slots__ = ()


def as_read(values: Mapping[str, Any]) -> dict[str, Any]:
    """Mark the texts among a sensor's values."""
    return {name: ReadText(value) if type(value) is str else value for name, value in values.items()}


class Phrase(NamedTuple):
    letters: str
    """Small letters and digits. Of the punctuation, only a number's sign and inner marks are left."""
    breaks: frozenset[int]
    """The indices at which a word or a number begins or ends."""


@functools.lru_cache(maxsize=1024)
def _phrase(text: str) -> Phrase:
    unaccented = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    plain = _THOUSANDS.sub("", unaccented).casefold().translate(_LOOK_ALIKES)
    letters, breaks, end = list[str](), {0}, 0
    for piece in _PIECE.finditer(plain):
        letter = "-" if piece["sign"] else "." if piece["mark"] else piece[0]
        if letters and (piece.start() > end or _class(letter) != _class(letters[-1]) or _is_wide(letter)):
            breaks.add(len(letters))
        letters.append(letter)
        end = piece.end()
    return Phrase("".join(letters), frozenset({*breaks, len(letters)}))


def _class(letter: str) -> str:
    return "digit" if letter in _DIGITS else "wide" if _is_wide(letter) else "letter" if letter.isalpha() else letter


def _is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) == "W"


def _bare(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def letters_of(text: str) -> str:
    """Return what comparisons go by."""
    return _phrase(text).letters


def is_same(one: str, other: str, *, forgiving: bool = True) -> bool:
    """Tell whether two texts are equal but for case, width, accents, spaces, punctuation and perhaps one letter."""
    a, b = _phrase(one).letters, _phrase(other).letters
    if not (a and b):
        return _bare(one) == _bare(other)
    return a == b or (forgiving and _is_long(max(a, b, key=len)) and _is_misread(a, b))


def has(text: str, part: str) -> bool:
    """Tell whether a text holds a part, as loosely as `is_same`. It never matches a piece of a number."""
    whole, wanted = _phrase(text), _phrase(part).letters
    if not wanted:
        return _bare(part) in _bare(text)
    exact = ((at, at + len(wanted)) for at in _places(whole.letters, wanted))
    return any(_spares_numbers(whole, *span) for span in exact) or (
        _is_long(wanted) and any(_spares_numbers(whole, *span) for span in _near_places(whole.letters, wanted))
    )


def has_words(text: str, part: str) -> bool:
    """Tell whether a text holds a part as whole words, with no letter forgiven."""
    whole, wanted = _phrase(text), _phrase(part).letters
    return bool(wanted) and any({at, at + len(wanted)} <= whole.breaks for at in _places(whole.letters, wanted))


def _places(letters: str, wanted: str) -> Iterator[int]:
    at = -1
    while (at := letters.find(wanted, at + 1)) >= 0:
        yield at


def _near_places(letters: str, wanted: str) -> Iterator[tuple[int, int]]:
    """Yield each span that is one letter off. One half of the phrase must then be there whole."""
    half, lengths = len(wanted) // 2, range(len(wanted) - 1, len(wanted) + 2)
    spans = [(at, at + length) for at in _places(letters, wanted[:half]) for length in lengths]
    ends = [at + len(wanted) - half for at in _places(letters, wanted[half:])]
    for start, end in [*spans, *((end - length, end) for end in ends for length in lengths)]:
        if start >= 0 and end <= len(letters) and _is_misread(letters[start:end], wanted):
            yield start, end


def _spares_numbers(phrase: Phrase, start: int, end: int) -> bool:
    letters = phrase.letters
    return all(at in phrase.breaks or letters[at] not in _DIGITS for at in (start, end))


def _is_long(letters: str) -> bool:
    return sum(1 + _is_wide(letter) for letter in letters if letter.isalpha()) >= _LONG


def _is_misread(one: str, other: str) -> bool:
    """Tell whether one letter, and no digit, has been changed, lost or added."""
    if Levenshtein.distance(one, other, score_cutoff=1) != 1:
        return False
    (edit,) = Levenshtein.editops(one, other)
    is_a_letter = edit.tag == "insert" or one[edit.src_pos].isalpha()
    return is_a_letter and (edit.tag == "delete" or other[edit.dest_pos].isalpha())
