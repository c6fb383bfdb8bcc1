"""Play from here: one run at a time, in a thread of its own, owned by the page that started it."""

from __future__ import annotations

import contextlib
import threading
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from bot.api import checked, for_a_run, make_pad, make_sensors, perform
from bot.editor.planview import CUT_MS
from bot.errors import PadError, UsageError, WaypadError
from bot.planner.excerpt import Excerpt
from bot.planner.plan import Plan
from bot.planner.records import Event, PlannedHold, Purpose, StepRun
from bot.planner.schedule import Schedule
from bot.player.performance import Options
from bot.player.report import RunError
from bot.player.watcher import Watcher
from bot.sequence.faults import Source
from bot.sequence.model import Sequence

_LINES_KEPT = 5


class Rig(NamedTuple):
    """What every run is played with."""

    pad: str
    sensors: tuple[str, ...]
    countdown_ms: float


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
        return str(found[-1].resume) if found and not found[-1].uncounted else self.line


class PageRun(Watcher):
    """Follows one run for the page."""

    def __init__(self, page: str, schedule: Schedule, rig: Rig) -> None:
        self.page = page
        self.options = Options(watcher=self, countdown_ms=rig.countdown_ms, terminal=False)
        self.options.sensors = make_sensors(rig.sensors)
        self._said: list[str] = []
        self._start_ms = schedule.plan.start_ms
        self._playing: tuple[PlannedHold, float] | None = None
        self._state, self._status, self._report = "playing", "", ""
        arguments = schedule, make_pad(rig.pad)
        self.thread = threading.Thread(target=self._run, args=arguments, name="waypad run", daemon=True)

    def _run(self, schedule: Schedule, pad: Any) -> None:
        state = "failed"
        try:
            self._report, state = str(perform(schedule, pad, self.options, show=False)), "done"
        except WaypadError as error:
            self._report = str(error)
            state = "done" if isinstance(error, RunError) and error.report.interrupted else "failed"
        finally:
            self._state, self._status = state, ""

    def hold_began(self, hold: PlannedHold, wall_ms: float) -> None:
        self._playing = hold, wall_ms

    def happened(self, events: tuple[Event, ...]) -> None:
        self._said = [*self._said, *(event.answer for event in events if event.is_spoken)][-_LINES_KEPT:]

    def status(self, text: str) -> None:
        self._status = text

    def as_json(self) -> dict[str, Any]:
        at_ms, awaits_enter = self._start_ms, False
        if self._playing:
            hold, began = self._playing
            at_ms += hold.at_ms + min(hold.ms, max(0, self.options.clock.now_ms() - began))
            awaits_enter = hold.purpose is Purpose.ENTER and bool(self._status)
        return IDLE | {
            "state": self._state,
            "at_ms": at_ms,
            "status": self._status or (self._said[-1] if self._said and self._state == "playing" else ""),
            "awaits_enter": awaits_enter,
            "report": "\n".join([*self._said, self._report]).strip(),
        }


IDLE: dict[str, Any] = {"state": "idle", "at_ms": 0, "status": "", "awaits_enter": False, "report": ""}


class RunManager:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.pages: set[str] = set()
        """Those that are open."""
        self._current: PageRun | None = None
        self._lock = threading.Lock()

    def start(self, path: Path, text: str, here: Here, page: str) -> None:
        sequence = for_a_run(checked(Source(path, text)), None, None, None)
        schedule = Schedule(sequence, Excerpt(start=here.bookmark(sequence)), sensed=bool(self.rig.sensors))
        with self._lock:
            if page not in self.pages:
                raise UsageError("this page has lost the server, so closing it could not stop a run. Reload it.")
            if self._current and self._current.thread.is_alive():
                raise UsageError("a run is already playing. Stop it first.")
            self._current = PageRun(page, schedule, self.rig)
            self._current.thread.start()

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

    def close(self) -> None:
        """Returns once everything is released."""
        with self._lock:
            self.pages.clear()
            self.stop("the editor closing")
        if self._current:
            try:
                while self._current.thread.is_alive():
                    self._current.thread.join(0.05)  # on Windows, a signal cannot end a longer wait
            except KeyboardInterrupt:
                raise PadError("the pad hung, so buttons may still be down. Unplug it, or restart the game.") from None

    def as_json(self) -> dict[str, Any]:
        return self._current.as_json() if self._current else IDLE
