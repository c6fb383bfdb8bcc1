"""The part of a sequence that was asked for: --from, --until and --max-time."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from bot.errors import UsageError, quoted, suggest
from bot.planner.records import Cue, Resume
from bot.planner.timeline import Finished, Timeline
from bot.planner.tracking import Samples, Tracker
from bot.planner.world import World
from bot.sequence.model import Sequence
from bot.sequence.spelling import Names
from bot.sequence.steps import Call, Repeat, Step

HOUR_MS = 3_600_000
_LONG_WITH_HOOKS_MS = 12 * HOUR_MS
"""Hooks are asked at every tick, so even one step can take too long to plan through."""
_STANDING_STILL = 20_000
"""Steps with no game time between them, as in a loop of waits that have no `assume`."""
_LONG = 500_000
"""A sequence that takes this many more steps than are written in it counts as endless."""


@dataclass(frozen=True)
class Excerpt:
    """Each end is a label or a line, with `@N` for the Nth time that the run reaches it."""

    start: str | int | None = None
    until: str | int | None = None
    max_ms: float | None = None


def is_endless(sequence: Sequence) -> bool:
    """Whether it is too long to plan through, with `repeat: forever` or with a huge count."""
    return sequence.performed > 2 * sequence.written + _LONG


def stranded(sequence: Sequence) -> list[list[Step]]:
    """Each run of steps that follows a loop without end."""
    found, track = [], sequence.steps if is_endless(sequence) else []
    while loop := next((step for step in track if isinstance(step, Repeat) and step.never_ends), None):
        if loop.at is not None and sequence.hooks:  # which may skip it while it waits
            break
        found.append(track[track.index(loop) + 1 :])
        track = loop.steps
    return [steps for steps in found if steps]


class _Bookmark:
    """One end of an excerpt."""

    def __init__(self, sequence: Sequence, option: str, text: str | int) -> None:
        self.shown = f"{option} {quoted(str(text))}"
        every = list(sequence.all_steps())
        labels = Names({step.label: step for step in every if step.label})
        parts = re.fullmatch(r"(.+)@([1-9]\d{0,17})", str(text))
        self.visit: int | None
        name, self.visit = (parts[1], int(parts[2])) if parts and str(text) not in labels else (str(text), None)
        self.name: str | int
        if re.fullmatch(r"\d{1,18}", name):
            self.name = line = int(name)
            lines = {step.where.line for step in every if step.where.source is sequence.source}
            if line not in lines:
                nearest = min(lines, key=lambda other: (other > line, abs(other - line)), default=None)
                raise UsageError(f"{self.shown}: no step starts on that line. The nearest is on line {nearest}.")
        elif label := labels.spelling(name):
            self.name = label
        else:
            raise UsageError(f"{self.shown}: no step has that label. {suggest(name, labels, 'labels')}")


class Window:
    """Is told of every step as it begins. Opens and closes the timeline at the right ones."""

    def __init__(
        self, world: World, timeline: Timeline, excerpt: Excerpt, *, cut_ms: float | None, samples: Samples | None
    ) -> None:
        self._world = world
        self._timeline = timeline
        self._samples = samples
        sequence = world.sequence
        self._start = None if excerpt.start is None else _Bookmark(sequence, "--from", excerpt.start)
        self._until = None if excerpt.until is None else _Bookmark(sequence, "--until", excerpt.until)
        preview = bool(cut_ms)
        if cut_ms and not is_endless(sequence):
            cut_ms = _LONG_WITH_HOOKS_MS if sequence.hooks else None
        self.cutting = bool(cut_ms) and excerpt.max_ms is None
        max_ms = cut_ms if self.cutting else excerpt.max_ms
        self._max_ms = math.inf if max_ms is None else max_ms
        self._allowance = sequence.written + _LONG if is_endless(sequence) else math.inf
        self._is_preview = preview and is_endless(sequence)
        self._instant: float = -1
        self._work = self._work_by_then = 0
        self._visits: dict[str | int, int] = {}
        self.steps = 0
        self.first: Cue | None = None
        """The step that --from names, once it is reached."""
        self.reached_until = False
        self.on_cue: Callable[[Cue], None] | None = None
        # A stranded start would otherwise be searched for through half a million steps.
        if self._start and (lost := {step for steps in stranded(sequence) for step in steps}):
            named = (step for step in sequence.all_steps() if self._start.name in (step.label, step.where.line))
            if lost.issuperset(named):
                self.check_reached(truncated=True)

    def open_at_start(self) -> None:
        if not self._start:
            self._open()

    def begin(self, step: Step, parent: Cue | None, *, lead: bool) -> Cue:
        world = self._world
        self.count_work()
        own = step.where.source is world.sequence.source
        line = step.where.line if own or not parent else parent.line
        names: tuple[str | int, ...] = (line,) if lead and own else ()
        if lead and step.label:
            names = step.label, *names
        # How often a loop with `until` goes round differs from run to run, so a run can carry on only from its start.
        uncounted = parent is not None and bool(parent.uncounted or (type(parent.step) is Repeat and parent.step.until))
        counted = () if uncounted else names
        for name in counted:
            self._visits[name] = self._visits.get(name, 0) + 1
        is_open = self._timeline.start is not None
        if is_open and self._until and self._is_at(self._until, names):
            self.reached_until = True
            raise Finished
        opens = not is_open and self._start and self._is_at(self._start, names)
        if opens:
            self._open()
        if lead and (is_open or opens) and type(step) is not Repeat and type(step) is not Call:
            self.steps += 1
        resume = parent.resume if parent and not counted else Resume(names[0], self._visits[names[0]], world.position)
        cue = Cue(step, line, self.steps, world.stage, world.position, resume, uncounted)
        if opens:
            self.first = cue
        if self.on_cue:
            self.on_cue(cue)
        return cue

    def _is_at(self, bookmark: _Bookmark, names: tuple[str | int, ...]) -> bool:
        if bookmark.name not in names:
            return False
        if self._timeline.start is None:
            self._work = 0  # each visit shows that the one asked for will come
        return bookmark.visit in (None, self._visits.get(bookmark.name))

    def _open(self) -> None:
        timebase, now = self._world.timebase, self._world.now
        self._work = 0
        self._timeline.start = now
        self._timeline.horizon = now + timebase.nearest(timebase.from_ms(self._max_ms))
        if self._samples:  # what comes before --from is worked out blind
            self._world.tracker = Tracker(self._samples, timebase)
            self._world.observe()

    def count_work(self) -> None:
        """Bounds what is planned with no one to play it, however little game time each step takes."""
        self._work += 1
        if self._world.now != self._instant:
            self._instant, self._work_by_then = self._world.now, self._work
        elif self._is_preview and self._work - self._work_by_then > self._world.sequence.written + _STANDING_STILL:
            self.cutting = True
            raise Finished
        if self._work > self._allowance and (self.cutting or self._timeline.start is None):
            raise Finished

    def check_reached(self, *, truncated: bool) -> None:
        if self._start and not self.first:
            raise UsageError(f"{self._start.shown}: the sequence never reaches that step outside `during` and hooks.")
        if self._until and not self.reached_until and not truncated:
            after = " after --from" if self._start else ""
            raise UsageError(
                f"{self._until.shown}: the sequence never reaches that step{after}. Name one that it does."
            )
