"""Where each `reach` of a journal began and how it went, for the report, in bounded memory."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field

from bot.night.format import Happening

_LAST_TRIPS, _MOST_ROWS, _LONGEST_WAY = 50, 1000, 30
_NOWHERE = "no known screen"


@dataclass
class Trip:
    """One `reach` that did not find its screen showing already."""

    at_ms: float
    line: int | None
    goal: str
    way: list[str] = field(default_factory=list)
    """The screens that it saw, and its restart."""
    ms: float = 0
    outcome: str = "cut short"


class Trips:
    def __init__(self) -> None:
        self.last: deque[Trip] = deque(maxlen=_LAST_TRIPS)
        self.count = 0
        self.totals: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        """For each goal and first screen, how often there was each outcome, and a restart."""
        self._open: dict[tuple[int | None, str], Trip] = {}  # a hook's `reach` may break into another

    def add(self, event: Happening) -> None:
        if not event.sighting:
            return
        (goal, what, screen), key = event.sighting, (event.line, event.sighting.goal)
        if what in ("began", "was there"):
            self._open.pop(key, None)
        if what == "was there":
            self._count(goal, goal, "began", "arrived")
            return
        if not (trip := self._open.get(key)):
            trip = self._open[key] = Trip(event.at_ms, event.line, goal, [screen or _NOWHERE])
            self.last.append(trip)
            self.count += 1
            self._count(goal, trip.way[0], "began")
        if what not in ("began", "failed"):
            trip.way.append("a restart" if what == "restarted" else screen or _NOWHERE)
        if len(trip.way) > _LONGEST_WAY:
            trip.way[_LONGEST_WAY // 2 : _LONGEST_WAY // 2 + 2] = ["…"]
        trip.ms = event.at_ms - trip.at_ms
        if what in ("arrived", "failed", "restarted"):
            self._count(goal, trip.way[0], what)
        if what in ("arrived", "failed"):
            trip.outcome = what
            del self._open[key]

    def _count(self, goal: str, start: str, *words: str) -> None:
        if (goal, start) in self.totals or len(self.totals) < _MOST_ROWS:
            self.totals[goal, start].update(words)
