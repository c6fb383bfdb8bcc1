"""Play from here: a run as a job, and the manager that lets one job go at a time."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bot.api import checked
from bot.editor.jobs import IDLE, PAD_HUNG, Job, PlayingJob, Rig
from bot.editor.planview import CUT_MS
from bot.editor.viewer import Viewer
from bot.errors import PadError, UsageError, WaypadError
from bot.geometry import Point
from bot.planner.bookmarks import NoSuchEnd
from bot.planner.excerpt import Excerpt
from bot.planner.plan import Plan
from bot.planner.records import Event, PlannedHold, StepRun
from bot.player.advice import carry_on
from bot.runner.options import RunOptions
from bot.runner.run import Runner
from bot.sequence.faults import Source
from bot.sequence.model import Sequence
from bot.sequence.variables import Value, listed


class Here(BaseModel):
    """Where to play from: the step on a line, at its last beginning by a time, or else at its first."""

    line: int | None = None
    column: int | None = None
    at_ms: float = 0

    def bookmark(self, sequence: Sequence) -> str | int | None:
        """As --from takes it. A step beside a walk, or in a hook, is played from the step that it belongs to."""
        if self.line is None or self.column is None:
            return self.line
        plan, found = Plan(sequence, cut_ms=CUT_MS, keep_going=True), list[StepRun]()

        def note(run: StepRun) -> None:
            where = run.step.where
            is_it = (where.source, where.line, where.typed_column) == (sequence.source, self.line, self.column)
            if is_it and (not found or plan.duration_ms <= self.at_ms + 0.001):
                found.append(run)

        plan.tell(note)
        with contextlib.suppress(WaypadError):  # the rehearsal reports it
            for _ in plan:
                if found and plan.duration_ms > self.at_ms + 0.001:
                    break
        return str(found[-1].resume) if found else self.line


class PageRun(PlayingJob):
    def __init__(self, page: str, sequence: Sequence, start: str | int | None, rig: Rig) -> None:
        super().__init__(page, rig)
        self._sequence = sequence
        self.options.advise, self.options.overwrite_states = self._advice, rig.overwrite_states
        options = RunOptions(pad=rig.pad, sensors=rig.sensors, excerpt=Excerpt(start), player=self.options)
        options.say, options.game, options.notify = self.say, rig.game, ()
        self._runner = Runner(sequence, options)
        self._start_ms = self._runner.schedule.plan.start_ms

    def work(self) -> str:
        return str(self._runner.play())

    def _advice(self, step: StepRun, variables: Mapping[str, Value]) -> str:
        """Advise Play only where it serves: it starts at a line's first visit, with the file's own variables."""
        where, sequence = step.written.where, self._sequence
        here = Here(line=step.line, column=where.typed_column if where.source is sequence.source else None)
        if str(here.bookmark(sequence)) == str(step.resume) and variables == sequence.vars:
            return f"To carry on, select line {step.line} and press Play."
        return f"Play would repeat steps, so use `waypad run`. {carry_on(step, variables)}"

    def happened(self, events: tuple[Event, ...]) -> None:
        for event in events:
            if event.is_spoken:
                self.say(event.answer)

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | ({} if self._playing else {"at_ms": self._start_ms})

    def whereabouts(self, hold: PlannedHold, at_ms: float) -> dict[str, Any]:
        """The page's plan is no guide here: it is cut short, knows no sensor, and may be of a newer text."""
        where, reading = hold.run.written.where, self._reading
        position: Point | None = hold.position_at(at_ms)
        if reading and ("x" in reading.values or "x" in reading.unknown):
            position = None if {"x", "y"} - reading.values.keys() else (reading.values["x"], reading.values["y"])
        return {
            "at_ms": self._start_ms + at_ms,
            "line": hold.line,
            "column": where.typed_column if where.source is self._sequence.source else None,
            "stage": self._sequence.stages.index(hold.run.stage),
            "position": position,
            "variables": listed(hold.variables)[:300],
        }


class RunManager:
    def __init__(self, rig: Rig) -> None:
        self.rig, self.viewer = rig, Viewer(rig.sensors)
        self.pages: set[str] = set()
        """The pages that are open."""
        self._current: Job | None = None
        self._count = 0
        self._lock = threading.Lock()

    @property
    def playing(self) -> Job | None:
        return self._current if self._current and self._current.thread.is_alive() else None

    def start(self, path: Path, text: str, here: Here, page: str) -> int:
        sequence = checked(Source(path, text))
        try:
            run = PageRun(page, sequence, here.bookmark(sequence), self.rig)
        except NoSuchEnd:
            raise UsageError(
                f"the run cannot start at line {here.line}, since the steps before it never lead there. "
                "Select another step, or press Esc to play from the start."
            ) from None
        return self.begin(run)

    def begin(self, job: Job) -> int:
        """Return the number that the news of this job will have."""
        with self.viewer.alone(), self._lock:
            if job.page not in self.pages:
                raise UsageError("this page has lost the server, so closing it could not stop a run. Reload it.")
            if self.playing:
                raise UsageError(f"a run is already {self.playing.doing}. Stop it first.")
            self.viewer.close()
            self._current, self._count = job, self._count + 1
            job.thread.start()
            return self._count

    def stop(self, reason: str) -> None:
        if self._current:
            self._current.options.controls.stop = reason

    def enter(self) -> None:
        if self._current:
            self._current.options.controls.enters = 1

    def leave(self, page: str) -> None:
        with self._lock:
            self.pages.discard(page)
            if self._current and self._current.page == page:
                self.stop("the page closing")

    def close(self, reason: str = "the editor closing") -> None:
        """Stop any run, and return once everything is released."""
        with self._lock:
            self.pages.clear()
            self.stop(reason)
        try:
            while run := self.playing:
                run.thread.join(0.05)  # on Windows, a signal cannot end a longer wait
        except KeyboardInterrupt:
            raise PadError(PAD_HUNG) from None
        with contextlib.suppress(UsageError):
            self.viewer.close(patience_s=1)

    def as_json(self) -> dict[str, Any]:
        return {"number": self._count} | (self._current.as_json() if self._current else IDLE)
