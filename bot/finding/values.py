"""A person reads a value off the screen and says how it changes. Each remark leaves fewer places that can hold it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.errors import UsageError, quoted
from bot.finding.places import Kind, Numbers, Place, apart, kinds_in
from bot.finding.ram import Bytes, Indices, NothingFits, Ram
from bot.finding.stage_file import Found
from bot.formatting import plural
from bot.sequence.spelling import fold

LONGEST_REMARK = 200
_AT_ONCE = 2**20
_FEW = 50
_LISTED = 8
_HOW = "Say what the game shows now, such as `hp is 80`, `now 65`, `it fell`, `it rose`, `changed` or `same`."
_ENDINGS = ("done", "quit", "q", "exit", "stop")
Test = Callable[[Kind, Numbers, Numbers], NDArray[np.bool_]]
"""A test is given values as they were at the last remark and as they are now, and tells which fit."""
_CHANGES: dict[str, Test] = {
    "same|unchanged|no change|not changed?|didn['’]?t change": lambda _, old, new: new == old,
    "fell|falls?|fallen|dropped|down|less|lower|decreased": lambda _, old, new: new < old,
    "rose|rises?|risen|grew|up|more|higher|increased": lambda _, old, new: new > old,
    "changed|different": lambda _, old, new: (new < old) | (new > old),
}
_NUMBER = r"(?<![\w.,])(?P<number>[-+]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.(?P<decimals>\d+))?)%?\.?"


class Remark(NamedTuple):
    name: str
    test: Test


def read_remark(typed: str) -> Remark:
    """Read one line, or raise UsageError. A line that could mean two things is refused."""
    if len(typed) > LONGEST_REMARK:
        raise UsageError(f"That is longer than the limit of {LONGEST_REMARK} characters. {_HOW}")
    text, words = fold(typed), "|".join(_CHANGES)
    lead = rf"(?:(?:it|now|it['’]s|its)\s+)*(?:(?!(?:is|{words})\b)(?P<name>[^\W\d][\w-]*)\b)??\s*"
    filler = r"(?:(?:is|was|has|went|stayed|the|now|still)\b\s*|[=:]\s*)*"
    if match := re.fullmatch(rf"{lead}{filler}(?:(?:{words})\s+to\s+)?{_NUMBER}", text):
        test = _shown_as(float(match["number"].replace(",", "")), 10.0 ** -len(match["decimals"] or ""))
    elif match := re.fullmatch(rf"{lead}{filler}(?P<change>{words})\.?", text):
        test = next(test for pattern, test in _CHANGES.items() if re.fullmatch(pattern, match["change"]))
    if not match or match["name"] in ("not", "no", "by", "about", "under", "over", "below", "above"):
        raise UsageError(f"{quoted(typed)} is not clear. {_HOW}")
    return Remark("" if match["name"] in (None, "it", "now") else match["name"], test)


def _shown_as(number: float, last_digit: float) -> Test:
    """A game may round a float either way to show it."""
    return lambda kind, _, new: np.abs(new - number) < last_digit if kind.is_float else new == number


class _Suspect(NamedTuple):
    place: Place
    doubt: float
    value: float


class Search:
    """A search starts from a picture of the RAM, in which every place may be the one."""

    def __init__(self, ram: Ram) -> None:
        self._ram, self._last = ram, ram.picture()
        self._has_changed = np.zeros(len(self._last), bool)
        self._left = {
            kind: np.ones((ram.size - kind.size) // kind.alignment(ram.size) + 1, bool) for kind in kinds_in(ram.size)
        }
        """For each kind, this tells which of its aligned addresses are left."""

    def narrow(self, test: Test) -> bool:
        """Keep the places that pass now. If none does, keep them all as they were, and give False."""
        picture = self._ram.picture()
        left = {kind: self._passing(kind, test, picture) for kind in self._left}
        if not any(each.any() for each in left.values()):
            return False
        self._has_changed |= picture != self._last
        self._left, self._last = left, picture
        return True

    def _passing(self, kind: Kind, test: Test, picture: Bytes) -> NDArray[np.bool_]:
        left, step = self._left[kind].copy(), kind.alignment(self._ram.size)
        for first in range(0, len(left), _AT_ONCE):
            if (some := left[first : first + _AT_ONCE]).any():
                old, new = (kind.numbers(kind.each_in(data, first, len(some), step)) for data in (self._last, picture))
                some &= test(kind, old, new)
        return left

    def _addresses(self, kind: Kind) -> Indices:
        return np.flatnonzero(self._left[kind]) * kind.alignment(self._ram.size)

    @property
    def count(self) -> int:
        """So many addresses are left, as the type that has the most."""
        return max(int(np.count_nonzero(each)) for each in self._left.values())

    def likeliest(self) -> list[_Suspect]:
        """Give the places that are left, if they are few."""
        suspects: list[_Suspect] = []
        for kind in self._left if self.count <= _FEW else ():
            addresses = self._addresses(kind)
            doubts = kind.doubt(kind.bytes_at(addresses, self._has_changed), self._ram.size).tolist()
            values = kind.numbers(kind.bytes_at(addresses, self._last)).tolist()
            suspects += map(_Suspect, (Place(address, kind) for address in addresses.tolist()), doubts, values)
        return apart(suspects)


def follow_a_value(
    ram: Ram, ask: Callable[[str], str | None], say: Callable[[str], None], fault_in_name: Callable[[str], str | None]
) -> Found:
    """Talk until the person is done. `ask` gives None at the end of the input."""
    search, name = Search(ram), ""
    say(_HOW)
    while (typed := ask("> ")) is not None and fold(typed) not in _ENDINGS:
        if not typed.strip():
            continue
        try:
            remark = read_remark(typed.strip())
        except UsageError as error:
            say(str(error))
            continue
        if remark.name and name and remark.name != name:
            say(f"This search is for {quoted(name)}. To find {quoted(remark.name)}, finish it and start another.")
        elif fault := remark.name and not name and fault_in_name(remark.name):
            say(fault)
        elif search.narrow(remark.test):
            name = name or remark.name
            say(_progress(search))
        else:
            say("Nothing fits that, so it is left out. If it was no slip, the game keeps the value in another form.")
            say("Start again then, and say only whether it fell or rose.")
    if not (places := search.likeliest()):
        raise NothingFits(f"{search.count:,} places still fit, which is too many. Start again, and go on for longer.")
    notes = [f"If it proves wrong, try {', '.join(str(each.place) for each in places[1:_LISTED])}."] * (len(places) > 1)
    return Found({name or "value": (places[0].place.spelt(), f"it was {places[0].value:.10g}")}, notes=notes)


def _progress(search: Search) -> str:
    if not (places := search.likeliest()):
        return f"{search.count:,} places fit. Change the value in the game, and say so."
    lines = [f"  {each.place} is {each.value:.10g}" for each in places[:_LISTED]]
    ending = "Say `done` to take the first, or change the value again to be surer."
    return "\n".join([f"{plural(len(places), 'place')} left:", *lines, ending])
