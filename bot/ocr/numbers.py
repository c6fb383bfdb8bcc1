"""The number in a piece of text."""

from __future__ import annotations

import re

from bot.ocr.pages import UNSURE, Page
from bot.vision.result import Recognition

MOST_DIGITS = 15
_PLAIN = r"\d+(?:[.,]\d+)*"
_NUMBER = re.compile(rf"(?P<sign>[-−–] ?)?(?P<value>{_PLAIN})(?: ?/ ?(?P<most>{_PLAIN}))?", re.ASCII)
_ONE_NUMBER = re.compile(rf"[-−–]?[\d{UNSURE}]+(?:[.,][\d{UNSURE}]+)*")
_LOOK_ALIKE = "[OoDQIil|!BSZ〇口日]"
_BEFORE = re.compile(rf"(?:(?<![^\W\d]){_LOOK_ALIKE}+|\w[-−–]|(?<!\w)[.,]|/ ?)$")
_AFTER = re.compile(rf"[.,/]?{_LOOK_ALIKE}+(?![^\W\d])| ?/|[kKM万億千](?![A-Za-z])")


def reaches_beyond(page: Page, left: int, right: int) -> bool:
    """Tell whether a number lies partly between two columns of a page, and partly outside."""
    return any(
        len({left <= letter.x <= right for letter in line.letters[found.start() : found.end()]}) > 1
        for line in page.lines
        for found in _ONE_NUMBER.finditer("".join(letter.text[:1] or " " for letter in line.letters))
    )


def number_in(text: str, score: float) -> Recognition:
    """Return the one number that is written, with what follows a slash as `_max`. Words round it do no harm."""
    found = list(_NUMBER.finditer(text))
    if UNSURE in text:
        return Recognition(None, score, "a digit is not surely read")
    if len(found) != 1:
        return Recognition(None, score if text else 0, "more than one number" if found else "no number")
    number = found[0]
    if _BEFORE.search(text, 0, number.start("value")) or _AFTER.match(text, number.end()):
        return Recognition(None, score, "a mark beside the number may belong to it")
    value, most = _value(number["value"]), number["most"] and _value(number["most"])
    if value is None or (number["most"] and most is None):
        return Recognition(None, score, "it is not clear what its points and commas mean")
    return Recognition(-value if number["sign"] else value, score, extras={"_max": most})


def _value(written: str) -> float | None:
    """Return None for 1.250, whose point may be a misread comma or stand for one."""
    if len(re.sub(r"\D", "", written)) > MOST_DIGITS:
        return None
    if re.fullmatch(r"[1-9]\d{0,2}((,\d{3})+|([.,]\d{3}){2,})|\d+", written):
        return int(re.sub(r"\D", "", written))
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+\.\d\d?", written):
        return float(written.replace(",", ""))
    if re.fullmatch(r"\d+[.,](\d\d?|\d{4,})|0[.,]\d+", written):
        return float(written.replace(",", "."))
    return None
