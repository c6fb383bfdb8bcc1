"""A replay plans a sequence from a journal's readings, and compares its holds with those that were played."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import MappingProxyType

from bot.devices import SensorValues
from bot.errors import WaypadError, printable
from bot.formatting import show_ms
from bot.night.format import WALKING, Change, Read, State, read_summary
from bot.night.journal import state_of
from bot.night.resuming import checkpoint_in
from bot.night.streams import losses, read_stream
from bot.planner.excerpt import Excerpt
from bot.planner.plan import Plan
from bot.planner.readings import Reading
from bot.planner.records import PlannedHold, ReadingWanted
from bot.sequence.model import Sequence
from bot.sequence.start import started

_SAME_MS = 0.002
_BEYOND_MS = 50  # a run that ended by itself is replayed this much further, to show whether the sequence still ends
_UNPLAYED_MS = 20  # a run that was stopped may never have begun a hold that was due this near its end
_UNREAD_MS = 300  # and its last reading may be this old
_OTHER_WALKS = (
    "Another release of Waypad made this journal, and its guided walks pressed differently from today's. "
    "So the presses differ from the first such walk on, even if the sequence is the same."
)


class _Readings:
    """The reading that was taken for each instant. If there was none, the one before stands."""

    def __init__(self, folder: Path) -> None:
        self._records = read_stream(folder, Read)
        self._next = next(self._records, None)
        self._values: SensorValues = {}
        self._last: Read | None = None
        self.has_run_out = self.has_position = False

    def __call__(self, request: ReadingWanted) -> Reading | None:
        while (record := self._next) and (record.at_ms < request.at_ms + _SAME_MS or not self._last):
            self._values.update(record.changed)
            for name in record.gone:
                self._values.pop(name, None)
            self._last, self._next = record, next(self._records, None)
            if record.at_ms > request.at_ms - _SAME_MS:
                break
        last = self._last
        if not last or (not self._next and request.at_ms > last.at_ms + _SAME_MS):
            self.has_run_out = True
            return None
        known = {name: value for name, value in self._values.items() if value is not None}
        self.has_position |= "x" in known and "y" in known
        unknown = frozenset(self._values.keys() - known.keys())
        return Reading(
            MappingProxyType(known), unknown, last.shows_ms, last.taken_ms, last.orders_done, last.game_failure
        )


class Replay:
    def __init__(self, folder: Path, sequence: Sequence, variables: Mapping[str, str], max_ms: float | None) -> None:
        self._folder, summary = folder, read_summary(folder)
        start, end = summary.start, summary.end
        given = {name: value for name, value in start.given.items() if name in sequence.vars}
        sequence = started(sequence, {**given, **variables}, start.assumed, start.seed, is_typed=False)
        sequence.can_restart = start.can_restart
        self._end_ms = min(summary.whole_ms, math.inf if max_ms is None else max_ms)
        self._is_whole = bool(end and end.is_played_out) and self._end_ms == summary.played_ms
        longest_ms = min(self._end_ms + _BEYOND_MS * self._is_whole, math.inf if start.max_ms is None else start.max_ms)
        self._readings = _Readings(folder)
        checkpoint = checkpoint_in(sequence, start.from_label, folder) if start.from_label else None
        excerpt = Excerpt(start.from_step, start.until_step, longest_ms, checkpoint)
        self.plan = Plan(sequence, excerpt, sensed=start.is_sensed, recorded=self._readings)
        self.failure: WaypadError | None = None
        """The error that ended the plan."""
        self._walked_otherwise = start.is_sensed and start.walking != WALKING
        self._notes = [*summary.notes, *losses(folder, summary)]

    def holds(self) -> list[PlannedHold]:
        holds: list[PlannedHold] = []
        try:
            for hold in self.plan:
                holds.append(hold)
        except WaypadError as error:
            if not (holds or self.plan.steps):
                raise
            self.failure = error
        return holds

    def verdict(self, holds: list[PlannedHold]) -> str:
        lines = [printable(note) for note in self._notes]
        if difference := self._first_difference(holds):
            lines += [difference, "From there on, the readings are of a game that got other presses."]
            if self._walked_otherwise and self._readings.has_position and any(hold.run.target for hold in holds):
                lines.append(_OTHER_WALKS)
            return "\n".join(lines)
        return "\n".join(
            [*lines, f"The replay has the presses of the run, for all of {show_ms(self.plan.duration_ms)}."]
        )

    def _first_difference(self, holds: list[PlannedHold]) -> str | None:
        own, played = _changes(holds), read_stream(self._folder, Change)
        while True:
            new, old = next(own, None), next(played, None)
            if not (new and old and abs(new.at_ms - old.at_ms) < _SAME_MS and new.state == old.state):
                break
        own_ms, old_ms = new.at_ms if new else self.plan.duration_ms, old.at_ms if old else self._end_ms
        at_ms, is_level = min(own_ms, old_ms), abs(own_ms - old_ms) < _SAME_MS
        if self._is_whole:
            is_the_end = is_level and not (new or old or self._readings.has_run_out)
        elif new:
            is_the_end = not old and at_ms > self._end_ms - _UNPLAYED_MS
        else:
            is_the_end = at_ms > self._end_ms - (_UNREAD_MS if self._readings.has_run_out else _UNPLAYED_MS)
        if is_the_end:
            return None
        ending = "needs a reading that the journal lacks" if self._readings.has_run_out else "ends"
        there = _doing(old, "ends") if is_level or old_ms < own_ms else "goes on as it was"
        here = _doing(new, ending) if is_level or own_ms < old_ms else _going_on(holds, at_ms)
        return f"The presses first differ at {show_ms(at_ms)}: the run {there}, and this sequence {here}."


def _changes(holds: list[PlannedHold]) -> Iterator[Change]:
    for last, hold in zip([None, *holds], holds, strict=False):
        if not last or hold.state != last.state:
            yield Change(hold.at_ms, state_of(hold.state), hold.line)


def _doing(change: Change | None, ending: str) -> str:
    return f"changes to {_shown(change.state)} on line {change.line}" if change else ending


def _going_on(holds: list[PlannedHold], at_ms: float) -> str:
    hold = next(hold for hold in reversed(holds) if hold.at_ms < at_ms + _SAME_MS)
    return f"goes on with {hold.state} on line {hold.line}"


def _shown(state: State) -> str:
    sides = ("left", state.left), ("right", state.right)
    sticks = [f"{side}-stick({x:.2g}, {y:.2g})" for side, (x, y) in sides if x or y]
    return printable(" + ".join([*state.buttons, *sticks])) or "nothing"
