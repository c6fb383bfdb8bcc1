"""A schedule is a sequence that has been planned through, so that its faults come out before any button goes down."""

from __future__ import annotations

import contextlib
from dataclasses import replace

from bot.errors import nearest, quoted
from bot.planner.deciders.game import NO_LAUNCH
from bot.planner.endless import HOUR_MS, is_endless
from bot.planner.excerpt import Excerpt
from bot.planner.plan import Plan
from bot.planner.records import PlanFailure, PlannedHold, Purpose
from bot.planner.scheduler import Planning
from bot.sequence.faults import Fault, Place, SequenceError
from bot.sequence.loader import collector_paused
from bot.sequence.model import Sequence

_PREVIEW_HOLDS = 2000
_REHEARSAL_WITH_HOOKS_MS = 300_000  # an hour of asking hooks would hold up the start for too long


class Schedule:
    """The holds of a finite sequence are kept. An endless one is rehearsed up to the cut, then planned as it plays.

    So is one that is `sensed`. Its rehearsal is blind and has no hooks, since they would act on values not yet read.
    A run that can restart its game is sensed even with no sensor, since readings tell of the game's failures.
    """

    def __init__(self, sequence: Sequence, excerpt: Excerpt | None = None, *, sensed: bool = False) -> None:
        self.sequence, self.sensed = sequence, sensed or sequence.can_restart
        if "restart" in sequence.needs and not sequence.can_restart:
            raise SequenceError([Fault(sequence.needs["restart"][0][0], NO_LAUNCH)])
        if sensed:
            sequence = replace(sequence, hooks=[], will_be_sensed=True)
        else:
            _refuse_what_needs_a_sensor(sequence)
        self.excerpt = excerpt or Excerpt()
        keep_all = not is_endless(sequence)
        max_ms = self.excerpt.max_ms
        rehearsed = self.excerpt
        cut_ms = _REHEARSAL_WITH_HOOKS_MS if sequence.hooks else HOUR_MS
        if not keep_all and max_ms and max_ms > cut_ms:
            rehearsed = replace(self.excerpt, max_ms=None)
        self.plan = Plan(sequence, rehearsed, cut_ms=cut_ms, keep_going=True)
        self.holds: list[PlannedHold] = []
        """All of them, or only the first few if it is endless."""
        self.first_enter: Place | None = None
        dropped = False
        with collector_paused(), contextlib.suppress(*[PlanFailure] * sensed):
            for hold in self.plan:
                if keep_all or len(self.holds) < _PREVIEW_HOLDS:
                    self.holds.append(hold)
                else:
                    dropped = True
                if hold.purpose is Purpose.ENTER and not self.first_enter:
                    self.first_enter = hold.run.step.where
        self.endless = dropped or self.plan.was_cut
        self.duration_ms = max_ms if self.plan.was_cut or (sensed and sequence.sensed) else self.plan.duration_ms
        """None if that is not known."""

    @property
    def is_ready(self) -> bool:
        """Whether `holds` is all that there is to play."""
        return not (self.endless or self.sensed)

    def messages(self) -> Planning[None]:
        """Give what is to be played. Unless it `is_ready`, that is planned anew, and `plan` follows the new one."""
        if not self.is_ready:
            self.plan = Plan(self.sequence, self.excerpt, sensed=self.sensed)
        yield from self.plan.messages() if self.sensed else self.holds if self.is_ready else self.plan
        if self.plan.stopped:
            raise self.plan.stopped


def _refuse_what_needs_a_sensor(sequence: Sequence) -> None:
    example = "screen, or camera for a capture card" if sequence.stage.screen else "pine for PCSX2"
    remedy = f"Run with --sensor, such as --sensor {example}."
    for name, place in sequence.sensed.items():
        if name not in sequence.assumed:
            near = nearest(name, sequence.vars)
            slip = f" Or did you mean {quoted(near)}?" if near else ""
            raise SequenceError([Fault(place, f"only a sensor can tell {quoted(name)}. {remedy}{slip}")])
    for word, ((place, _), *_) in sequence.state_needs.items():
        raise SequenceError([Fault(place, f"`{word}` asks the sensor's emulator. {remedy}")])
