"""Waypad raises these errors on purpose. Each message names the cause and, where there is one, the remedy."""

from __future__ import annotations

import itertools
from collections.abc import Container, Iterable


class WaypadError(Exception):
    """Base of all of Waypad's own errors.

    The message may reach a journal or a notice. `private` is advice for the person at the computer alone, such as the
    titles of their other windows. `is_game_lost` says that the game has closed or frozen, which a restart would mend.
    """

    def __init__(self, *args: object, private: str = "", is_game_lost: bool = False) -> None:
        super().__init__(*args)
        self.private, self.is_game_lost = private, is_game_lost


class UsageError(WaypadError):
    """A file, an argument or an option is wrong. Nothing was pressed because of it."""


class PadError(WaypadError):
    """A pad failed while in use."""


class PadUnavailableError(PadError):
    """The machine lacks what the pad needs: a driver, a library or an operating system."""


class PadOpenError(PadError):
    """The pad could work here but did not open: it is missing, busy or forbidden."""


class SensorError(WaypadError):
    """A sensor did not open, lost its game, or gave a reading that cannot be trusted."""


class LaunchError(WaypadError):
    """The game did not start."""


def describe(error: BaseException) -> str:
    """Describe any exception in one line: our own speak for themselves, and others are named by their type."""
    if isinstance(error, WaypadError):
        return str(error)
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__


def with_private_advice(error: BaseException) -> str:
    """Return the message for the terminal, with the private advice of the error or of what caused it."""
    cause: BaseException | None = error
    while cause and not getattr(cause, "private", ""):
        cause = cause.__cause__
    return f"{error}\n{cause.private}" if isinstance(cause, WaypadError) else str(error)


def printable(text: str) -> str:
    """Replace the control characters in `text` one for one, so that a file cannot send commands to a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\u3000\xa0" else " " if c.isspace() else "?" for c in text)


def printable_lines(text: str) -> str:
    """Make a text of several lines `printable`, but keep its line breaks."""
    return "\n".join(map(printable, text.split("\n")))


def quoted(text: str) -> str:
    """Put a user's word in quotes, and make it short and safe for a message."""
    return "'" + printable(text if len(text) <= 60 else text[:57] + "...") + "'"


def nearest(word: str, known: Iterable[str], preferred: Container[str] = ()) -> str | None:
    """Return the known word that this one is likely a misspelling of.

    The fewest slips win, and two swapped letters are one slip. Among equals, a `preferred` word does.
    """
    import difflib

    from rapidfuzz.distance import OSA

    word = word[:60].casefold()
    folded = {name.casefold(): name for name in itertools.islice(known, 2000)}
    candidates = [name for name in folded if len(name) > 2 or folded[name] in preferred]  # `px` is no slip for `xp`
    swapped = [name for name in candidates if OSA.distance(word, name) == 1 and sorted(name) == sorted(word)]
    likely = [*swapped, *difflib.get_close_matches(word, folded, n=10)]
    best = min(likely, key=lambda name: (OSA.distance(word, name), folded[name] not in preferred), default=None)
    return None if best is None else folded[best]


def suggest(word: str, known: Iterable[str], plural: str, preferred: Container[str] = ()) -> str:
    """Give the remedy for an unknown word: the nearest known one, or else the list of them."""
    listed = list(dict.fromkeys(itertools.islice(known, 2000)))
    if near := nearest(word, listed, preferred):
        return f"Did you mean {quoted(near)}?"
    if not listed:
        return f"There are no {plural}."
    names = [printable(name) for name in listed]
    return f"The {plural} are: {', '.join(names[:24])}{', ...' if len(names) > 24 else '.'}"
