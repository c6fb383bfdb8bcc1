"""The run's messages are written for a terminal. These make them fit the app."""

from __future__ import annotations

import re

_PLACE = re.compile(r"^.*?:(\d+):\d+: ", re.MULTILINE)
_EXCERPT = re.compile(r"\n.*\n *\^$", re.MULTILINE)
_KEY_REMEDY = re.compile(r"Add the game's own to --pad, as in \S+")


def in_plain_words(message: str) -> str:
    """Give a line's number in place of its path and its text, and the app's remedy in place of an option."""
    message = _PLACE.sub(r"Line \1: ", _EXCERPT.sub("", message.removeprefix("--set: ")))
    return _KEY_REMEDY.sub("Give it one by changing the game, under Games.", message)
