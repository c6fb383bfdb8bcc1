"""A sequence that has been planned through, so that its faults come out before any button goes down."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bot.planner.plan import Plan
from bot.planner.records import PlannedHold, Purpose
from bot.planner.window import HOUR_MS, Excerpt, is_endless
from bot.sequence.faults import Place
from bot.sequence.loader import collector_paused
from bot.sequence.model import Sequence

_PREVIEW_HOLDS = 2000
_REHEARSAL_WITH_HOOKS_MS = 300_000  # an hour of asking hooks would hold up the start for too long


class Schedule:
    """The holds of a finite sequence are kept. An endless one is rehearsed up to the cut, then planned as it plays."""

    def __init__(self, sequence: Sequence, excerpt: Excerpt | None = None) -> None:
        self.sequence = sequence
        self._excerpt = excerpt or Excerpt()
        keep_all = not is_endless(sequence)
        max_ms = self._excerpt.max_ms
        rehearsed = self._excerpt
        cut_ms = _REHEARSAL_WITH_HOOKS_MS if sequence.hooks else HOUR_MS
        if not keep_all and max_ms and max_ms > cut_ms:
            rehearsed = replace(self._excerpt, max_ms=None)
        self.plan = Plan(sequence, rehearsed, cut_ms=cut_ms, keep_going=True)
        self.holds: list[PlannedHold] = []
        """All of them, or only the first few if it is endless."""
        self.first_enter: Place | None = None
        dropped = False
        with collector_paused():
            for hold in self.plan:
                if keep_all or len(self.holds) < _PREVIEW_HOLDS:
                    self.holds.append(hold)
                else:
                    dropped = True
                if hold.purpose is Purpose.ENTER and not self.first_enter:
                    self.first_enter = hold.cue.step.where
        self.endless = dropped or self.plan.was_cut
        self.duration_ms = max_ms if self.plan.was_cut else self.plan.duration_ms
        """None if that is not known."""

    def __iter__(self) -> Iterator[PlannedHold]:
        if self.endless:
            self.plan = Plan(self.sequence, self._excerpt)
            yield from self.plan
            return
        yield from self.holds
        if self.plan.stopped:
            raise self.plan.stopped
