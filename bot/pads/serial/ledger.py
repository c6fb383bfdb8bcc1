"""The ledger works out from the adapter's figures which steps the game may have missed. It does no I/O.

A console throws away what it reads while it sets the pad up, and it only probes a port that the game has not opened.
The first firmware counts all those transactions as polls. The present one counts only some probes.
"""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterable

from bot.dualshock import state_to_bytes
from bot.gamepad import NEUTRAL
from bot.pads.serial.frames import Kind, Phase, Request, Status

_PROBE_MS = 900  # probes come 64 frames apart
_SET_UP_MS = range(45, 1000)  # a set-up leaves a gap of 3 to about 25 frames, and a longer one is a load
_MOST_THROWN_AWAY = 13  # polls in a row, between a change of mode and the set-up that follows it
_LINES_NAMED = 20
_AT_REST = Request(Kind.STATE, state_to_bytes(NEUTRAL))


class Ledger:
    def __init__(self, status: Status) -> None:
        self.probes = 0
        """So many polls in a row have each followed a long silence."""
        self.missed: set[int] = set()
        """The game may not have seen all of the steps on these lines."""
        self.split: set[int] = set()
        """A set-up of the pad fell inside a press on each of these lines."""
        self.needs_new_firmware = False
        self._status = status
        self._direct = _AT_REST
        self._queue: deque[Request] = deque()
        self._taken = 0  # of the first entry's polls
        self._polls: deque[Request] = deque([_AT_REST], maxlen=2 * _MOST_THROWN_AWAY)  # what the latest ones showed
        self._gap_at = -2 * _MOST_THROWN_AWAY

    def note(self, request: Request, status: Status) -> None:
        """Take in a request that was carried out, and the figures that answered it."""
        before, self._status = self._status, status
        self._queue += request.entries
        if status.polls > before.polls:
            self._follow_polls(before, status)
            self._judge_silence(before, status)
        if status.unseen > before.unseen:
            self.missed.add(self._direct.line)
        if request.kind is Kind.STATE:
            self._queue.clear()
            self._taken = 0
        if request.kind in (Kind.STATE, Kind.END):
            self._direct = request

    def _follow_polls(self, before: Status, status: Status) -> None:
        served = [self._take() for _ in range(status.served - before.served)]
        others = [self._direct if before.phase == Phase.DIRECT or served else _AT_REST]
        others *= status.polls - before.polls - len(served)
        for number, shown in enumerate(served + others if before.phase == Phase.RUNNING else others + served):
            if before.polls + number == status.set_up_at and _buttons(shown) & _buttons(self._polls[-1]):
                self.split.add(shown.line)
            self._polls.append(shown)

    def _take(self) -> Request:
        if not self._queue:
            return _AT_REST
        entry, self._taken = self._queue[0], self._taken + 1
        if self._taken == entry.polls:
            self._queue.popleft()
            self._taken = 0
        return entry

    def _judge_silence(self, before: Status, status: Status) -> None:
        new = status.polls - before.polls
        self.probes = self.probes + 1 if new == 1 and before.silent_ms > _PROBE_MS else 0
        if self.probes > 1:
            self._doubt(2)
        is_set_up = status.longest_gap_ms >= _SET_UP_MS.start and before.silent_ms < _SET_UP_MS.stop
        if status.set_up_at is None and status.gaps > before.gaps and is_set_up and not self.probes:
            since = before.polls - self._gap_at
            self.needs_new_firmware |= self._doubt(new + (since if since <= _MOST_THROWN_AWAY else 1))
            self._gap_at = before.polls

    def _doubt(self, count: int) -> bool:
        """Note the lines of the last few polls, and tell whether there were any. A long rest can spare them."""
        latest = itertools.islice(reversed(self._polls), count)
        lines = {each.line for each in latest if each.body != _AT_REST.body or 0 < each.polls <= _MOST_THROWN_AWAY}
        self.missed |= lines
        return bool(lines)

    def warnings(self) -> Iterable[str]:
        if lines := _listed(self.missed):
            yield f"Warning: the game may have missed all or part of {lines}."
        if self.needs_new_firmware:
            yield (
                "The game seems to have set the pad up in mid-run. The firmware that came with this Waypad loses no "
                "press to that, so flash it, as firmware_notes/README.md describes."
            )
        if lines := _listed(self.split):
            yield f"Warning: the game set the pad up during {lines}, and may have seen a press twice."


def _buttons(request: Request) -> int:
    return int.from_bytes(request.body[:2], "little") ^ 0xFFFF


def _listed(lines: set[int]) -> str:
    """Name the steps on these lines. Line 0 stands for none, as when no player is in use."""
    known = sorted(lines - {0})
    if len(known) < 2:
        return f"the step on line {known[0]}" if known else ""
    more = f" and {len(known) - _LINES_NAMED} more" if len(known) > _LINES_NAMED else ""
    return f"the steps on lines {', '.join(map(str, known[:_LINES_NAMED]))}{more}"
