"""The excerpt is the part of a sequence that was asked for, with --from, --until and --max-time."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from bot.errors import UsageError, quoted, suggest
from bot.geometry import Point
from bot.planner.clock import GameClock
from bot.planner.endless import HOUR_MS, LONG, is_endless, stranded
from bot.planner.records import Checkpoint, Resume, StepRun
from bot.planner.timebase import Timebase
from bot.sequence.model import Sequence
from bot.sequence.spelling import Names
from bot.sequence.stage import Stage
from bot.sequence.steps import Step

_LONG_WITH_HOOKS_MS = 12 * HOUR_MS
"""Hooks are asked at every tick, so even one step can take too long to plan through."""
_STANDING_STILL = 20_000
"""A preview ends after this many steps with no game time between them, as in a loop of waits with no `assume`."""
_POLL = 100
"""A pass that only waits for the next tick counts as this many steps."""


class Finished(Exception):
    """The part of the sequence that was asked for is over."""


class NoSuchEnd(UsageError):
    """The step that was named as an end of the excerpt cannot be one."""


@dataclass(frozen=True)
class Excerpt:
    """Each end is a label or a line, with `@N` for the Nth time that the run reaches it."""

    start: str | int | None = None
    until: str | int | None = None
    max_ms: float | None = None
    checkpoint: Checkpoint | None = None
    """It carries on from this, in place of a `start`."""


class _Bookmark:
    """A bookmark is one end of an excerpt."""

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
                raise NoSuchEnd(f"{self.shown}: no step starts on that line. The nearest is on line {nearest}.")
        elif label := labels.spelling(name):
            self.name = label
        else:
            raise UsageError(f"{self.shown}: no step has that label. {suggest(name, labels, 'labels')}")


class Progress:
    """This is told of every step as it begins. It counts them, and notes where the excerpt starts and ends."""

    def __init__(
        self,
        sequence: Sequence,
        excerpt: Excerpt,
        timebase: Timebase,
        clock: GameClock,
        cut_ms: float | None,
        on_start: Callable[[], None],
    ) -> None:
        self._sequence, self._timebase, self._clock, self._on_start = sequence, timebase, clock, on_start
        self._from = None if excerpt.start is None else _Bookmark(sequence, "--from", excerpt.start)
        self._until = None if excerpt.until is None else _Bookmark(sequence, "--until", excerpt.until)
        self._is_preview = bool(cut_ms) and is_endless(sequence)
        if cut_ms and not is_endless(sequence):
            cut_ms = _LONG_WITH_HOOKS_MS if sequence.hooks else None
        self.cutting = bool(cut_ms) and excerpt.max_ms is None
        max_ms = cut_ms if self.cutting else excerpt.max_ms
        self._max_ms = math.inf if max_ms is None else max_ms
        self._allowance = sequence.written + LONG if is_endless(sequence) else math.inf
        self._instant: float = -1
        self._work = self._work_by_then = 0
        self._visits: dict[str | int, int] = {}
        self.start: float | None = None
        """The plan's own times begin at this game time. Until it is set, time passes but gives no holds."""
        self.end = math.inf
        self.steps = 0
        self.first: StepRun | None = None
        """This is the step that --from names, once it is reached."""
        self.reached_until = False
        self.unassumed: dict[Step, None] = {}
        """The length of these steps was not known, and they had no `assume`."""
        self._left: set[Step] = set()
        self._leads_there: dict[int, bool] = {}
        self.on_step: Callable[[StepRun], None] | None = None
        # A stranded start would otherwise be searched for through half a million steps.
        if self._from and (lost := {step for steps in stranded(sequence) for step in steps}):
            named = (step for step in sequence.all_steps() if self._from.name in (step.label, step.where.line))
            if lost.issuperset(named):
                self.check_reached(truncated=True)

    @property
    def skips_ahead(self) -> bool:
        return self._from is not None

    def open_at_start(self) -> None:
        if not self._from:
            self._open()

    def begin(self, step: Step, parent: StepRun | None, stage: Stage, position: Point, *, lead: bool) -> StepRun:
        """Only a step that leads, which is one outside `during` and hooks, can be named or counted."""
        self.count_work()
        own = step.where.source is self._sequence.source
        line = step.where.line if own or not parent else parent.line
        names: tuple[str | int, ...] = (line,) if lead and own else ()
        if lead and step.label:
            names = step.label, *names
        uncounted = parent is not None and (parent.uncounted or parent.step.varies or parent.written in self._left)
        counted = () if uncounted else names
        for name in counted:
            self._visits[name] = self._visits.get(name, 0) + 1
        if self.start is not None and self._until and self._is_at(self._until, names):
            self.reached_until = True
            raise Finished
        opens = self.start is None and self._from and self._is_at(self._from, names)
        if opens:
            self._open()
        if lead and self.start is not None and step.is_counted:
            self.steps += 1
        if counted:
            resume = Resume(names[0], self._visits[names[0]], position)
        else:
            resume = parent.resume if parent else Resume(line, 1, position)
        run = StepRun(step, step, line, self.steps, stage, position, resume, uncounted)
        if opens:
            self.first = run
        if self.on_step:
            self.on_step(run)
        return run

    @property
    def is_seeking(self) -> bool:
        """Whether it is still on its way to the step that --from names."""
        return self.start is None and self._from is not None

    def leads_to_start(self, steps: list[Step] | None) -> bool:
        """Tell whether the step that --from names is still to come, and lies among these or below them."""
        if not (steps and self._from and self.start is None):
            return False
        if id(steps) not in self._leads_there:
            name, source = self._from.name, self._sequence.source
            self._leads_there[id(steps)] = any(
                name in (step.label, step.where.source is source and step.where.line)
                or any(map(self.leads_to_start, (*step.children(), *step.routines(self._sequence))))
                for step in steps
            )
        return self._leads_there[id(steps)]

    def note_left(self, step: Step) -> None:
        """A `leave` has cut into this step, so visits inside it are no longer what --from would count."""
        self._left.add(step)

    def bound(self, steps: int, ms: float) -> None:
        """End after this many steps or this much time."""
        self._allowance, self.end = steps, self._timebase.nearest(self._timebase.from_ms(ms))

    def moved_on(self) -> None:
        """A loop that takes no time is counting, which has a limit of its own."""
        self._work_by_then = self._work

    def polled(self) -> None:
        """A loop makes a pass at every tick. A preview of a whole hour of those would take too long."""
        if self.cutting and self.start is not None:
            self._work += _POLL

    def note_unassumed(self, step: Step) -> None:
        if self.start is not None:
            self.unassumed.setdefault(step)

    def _is_at(self, bookmark: _Bookmark, names: tuple[str | int, ...]) -> bool:
        if bookmark.name not in names:
            return False
        if self.start is None:
            self._work = 0  # each visit shows that the one asked for will come
        return bookmark.visit in (None, self._visits.get(bookmark.name))

    def _open(self) -> None:
        self._work = 0
        self.start = self._clock.now
        self.end = self.start + self._timebase.nearest(self._timebase.from_ms(self._max_ms))
        self._on_start()

    def count_work(self) -> None:
        """Bound what is planned with no one to play it, however little game time each step takes."""
        self._work += 1
        if self._clock.now != self._instant:
            self._instant, self._work_by_then = self._clock.now, self._work
        elif self._is_preview and self._work - self._work_by_then > self._sequence.written + _STANDING_STILL:
            self.cutting = True
            raise Finished
        if self._work > self._allowance and (self.cutting or self.start is None):
            raise Finished

    def check_reached(self, *, truncated: bool) -> None:
        if self._from and not self.first:
            raise NoSuchEnd(f"{self._from.shown}: the sequence never reaches that step outside `during` and hooks.")
        if self._until and not self.reached_until and not truncated:
            after = " after --from" if self._from else ""
            raise UsageError(
                f"{self._until.shown}: the sequence never reaches that step{after}. Name one that it does."
            )
