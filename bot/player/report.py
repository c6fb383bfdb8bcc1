"""What a run did, gathered in constant memory."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from bot.errors import UsageError, WaypadError
from bot.formatting import joined, plural, show_ms
from bot.sequence.variables import Value, listed

STALL_MS = 8.0
"""A change this late, half a frame, is named in the report."""
_STALLS_KEPT = 5


class Ending(StrEnum):
    DONE = "done"
    TIME_UP = "time up"
    STOPPED = "stopped"
    FAILED = "failed"

    @property
    def sentence(self) -> str:
        return _SENTENCES[self]


_SENTENCES = {
    Ending.DONE: "The run is done.",
    Ending.TIME_UP: "The time was up.",
    Ending.STOPPED: "The run was stopped.",
    Ending.FAILED: "The run failed.",
}


@dataclass(frozen=True)
class Stall:
    line: int
    late_ms: float


@dataclass
class Report:
    """What `play` gives back. Its text is what `waypad run` prints."""

    steps: int = 0
    """Steps played to their end."""
    changes: int = 0
    played_ms: float = 0
    timing: str = "host"
    """Who kept time: "host" or "pad"."""
    median_late_ms: float = 0
    p99_late_ms: float = 0
    worst_late_ms: float = 0
    stalls: list[Stall] = field(default_factory=list)
    """The worst few."""
    error: str | None = None
    interrupted: bool = False
    resume_from: str | None = None
    """The --from that carries on an unfinished run."""
    notes: list[str] = field(default_factory=list)
    variables: dict[str, Value] = field(default_factory=dict)
    """The variables as the run ended."""
    seed: int = 0

    ending: Ending = Ending.DONE
    status: int = 0
    """The command's exit status."""
    last_words: str | None = None
    """The text of the `finish` that ended it."""
    caught: dict[str, int] = field(default_factory=dict)
    """How many failures a `try` has caught, by the file and line of the step that failed."""
    restarts: int = 0
    """How often the game was started again."""
    doubts: list[str] = field(default_factory=list)
    """Sentences on why the run may not have done what it seems to have."""
    waited: str | None = None
    """What was going on for most of a run whose time was up, such as "line 4 waited"."""

    @staticmethod
    def of_refusal(error: WaypadError) -> Report:
        """Return the outcome of a run that failed before its first press."""
        return Report(error=str(error), ending=Ending.FAILED, status=status_of(error))

    @property
    def verdict(self) -> str:
        """The ending in one line, which the terminal, the journal's report and the last notice all give."""
        sentences = [f"The time was up while {self.waited}." if self.waited else self.ending.sentence]
        if total := sum(self.caught.values()):
            steps = [f"{count:,} at {place}" for place, count in Counter(self.caught).most_common()]
            sentences.append(f"It caught {plural(total, 'failure')}: {joined(steps)}.")
        if self.restarts:
            sentences.append(f"It restarted the game {plural(self.restarts, 'time')}.")
        return " ".join([*sentences, *self.doubts])

    @property
    def is_clean(self) -> bool:
        """Whether it is done, with nothing that a person should look into."""
        return self.ending is Ending.DONE and not (self.caught or self.doubts)

    @property
    def details(self) -> str:
        """All of its text but the verdict."""
        lines = [self.error] if self.error else []
        lines.append(
            f"Played {plural(self.steps, 'step')} ({plural(self.changes, 'change')}) in {show_ms(self.played_ms)}, "
            f"timed by the {self.timing}."
        )
        if self.changes and self.timing == "host":
            lines.append(
                f"Lateness: median {self.median_late_ms:.3f} ms, p99 {self.p99_late_ms:.3f} ms, "
                f"worst {self.worst_late_ms:.3f} ms."
            )
        lines += [f"Stall: the step on line {stall.line} was {stall.late_ms:.1f} ms late." for stall in self.stalls]
        if self.variables:
            lines.append(f"Variables: {listed(self.variables)}")
        return "\n".join([*lines, *self.notes])

    def __str__(self) -> str:
        return f"{self.details}\n{self.verdict}"


class RunError(WaypadError):
    """A run ended early. Everything has been released, unless a note in its report says that the release failed."""

    def __init__(self, report: Report) -> None:
        super().__init__(str(report))
        self.report = report


def status_of(error: WaypadError) -> int:
    """Return the exit status for an error."""
    return error.report.status if isinstance(error, RunError) else 2 if isinstance(error, UsageError) else 1


class Lateness:
    """A histogram with bins 2% wide, and the stalls."""

    def __init__(self) -> None:
        self._bins: Counter[int] = Counter()
        self._worst = 0.0
        self._last = 0.0
        self._stalls: list[Stall] = []
        self._stall_count = 0

    def add(self, late_ms: float, line: int) -> None:
        self._bins[round(50 * math.log1p(max(0.0, late_ms) * 10_000))] += 1
        self.note_stall(late_ms, line)

    def note_stall(self, late_ms: float, line: int) -> None:
        self._worst = max(self._worst, late_ms)
        if late_ms - self._last >= STALL_MS:  # the changes that are still catching up are not new stalls
            self._stall_count += 1
            self._stalls = sorted([*self._stalls, Stall(line, late_ms)], key=lambda s: -s.late_ms)[:_STALLS_KEPT]
        self._last = late_ms

    def _quantile(self, share: float) -> float:
        rank = share * self._bins.total()
        for index in sorted(self._bins):
            rank -= self._bins[index]
            if rank <= 0:
                return min(self._worst, math.expm1(index / 50) / 10_000)
        return 0

    def write_to(self, report: Report) -> None:
        report.median_late_ms, report.p99_late_ms = self._quantile(0.5), self._quantile(0.99)
        report.worst_late_ms, report.stalls = self._worst, self._stalls
        if more := self._stall_count - len(self._stalls):
            report.notes.append(f"That leaves out {plural(more, 'shorter stall')}.")
