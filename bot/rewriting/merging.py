"""Joining two sets of changes to one file, line by line."""

from __future__ import annotations

import itertools

from rapidfuzz.distance import Indel

_Hunk = tuple[int, int, list[bytes]]
"""A hunk replaces the lines from one index to another."""


def merged(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Return `base` with the changes of both, or None if they change the same line or add lines at the same place."""
    lines = base.splitlines(True)
    hunks = sorted([*_hunks(lines, ours.splitlines(True)), *_hunks(lines, theirs.splitlines(True))])
    if any(later[0] < earlier[1] or later[:2] == earlier[:2] for earlier, later in itertools.pairwise(hunks)):
        return None
    for start, end, new in reversed(hunks):
        lines[start:end] = new
    return b"".join(lines)


def _hunks(old: list[bytes], new: list[bytes]) -> list[_Hunk]:
    runs = itertools.groupby(Indel.opcodes(old, new), lambda each: each.tag == "equal")
    changes = [list(run) for is_equal, run in runs if not is_equal]
    return [(run[0].src_start, run[-1].src_end, new[run[0].dest_start : run[-1].dest_end]) for run in changes]
