"""The journal watches a run. The player's thread only hands things over, and the journal's own thread writes them."""

from __future__ import annotations

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from bot.clock import Bell
from bot.devices import SensorValues
from bot.errors import printable, printable_lines, quoted
from bot.formatting import say, show_ms
from bot.gamepad import PadState
from bot.night.folder import Folder
from bot.night.format import (
    Change,
    Devices,
    End,
    Failure,
    Happening,
    Label,
    Moment,
    Press,
    Read,
    Restart,
    RoutePoint,
    State,
    Summary,
    main_values,
)
from bot.night.frames import RecentFrames, Taken
from bot.night.labels import Labels
from bot.night.played import copies_of, start_of, typed
from bot.planner.plan import Plan
from bot.planner.readings import Reading
from bot.planner.records import Checkpoint, Event, PlannedHold, StepRun
from bot.planner.schedule import Schedule
from bot.player.performance import Options
from bot.player.report import Report
from bot.player.watcher import Watcher
from bot.sequence.variables import Value

_EVERY_MS = 1000
_REST_S = 0.05
_SPARE_MS = 5
_SEEN_EVERY_MS = 50
_MOST_WAITING = 500_000
_CLOSING_S = 60
_STEPS_LISTED, _RESTARTS_LISTED = 10, 100


class _Now(NamedTuple):
    """How far the run has come."""

    ms: float
    line: int
    variables: Mapping[str, Value]
    checkpoint: Checkpoint | None
    laps: int
    since_label: tuple[StepRun, ...] = ()


def _since_label(now: _Now | None, checkpoint: Checkpoint | None) -> tuple[StepRun, ...]:
    """Return the steps played since a checkpoint. One is replaced when a count is kept in it, but its path is not."""
    return now.since_label if now and now.checkpoint and checkpoint and now.checkpoint.path is checkpoint.path else ()


def _moment_of(taken: Taken) -> Moment:
    reading = taken.reading
    values = {**reading.values, **dict.fromkeys(reading.unknown)} if reading else {}
    return Moment(round(taken.at_ms, 3), taken.line, _rounded(main_values(values)))


def _rounded(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in values.items()}


def state_of(state: PadState) -> State:
    return State(sorted(state.buttons), state.left, state.right)


class Journal(Watcher):
    def __init__(
        self,
        path: Path,
        schedule: Schedule,
        options: Options,
        label: Label | None = None,
        devices: Devices | None = None,
        say: Callable[[str], None] = say,
        game: str | None = None,
    ) -> None:
        """A run that carries on from a `label` has that until it comes to one of its own."""
        self.folder, self._clock, self._say = Folder(path), options.clock, say
        sequence = schedule.sequence
        self._copies, notes = copies_of(sequence)
        variables = typed(sequence.vars | sequence.given)
        start = start_of(schedule, next(iter(self._copies)), label, devices, game)
        self._summary = Summary(
            start=start, written=start.began, first_variables=variables, variables=variables, label=label, notes=notes
        )
        self._stages = {stage: index for index, stage in enumerate(sequence.stages)}
        self._kept: Path | None = None
        # The player's thread sets these.
        self._waiting: deque[tuple[Callable[..., None], tuple[Any, ...]]] = deque()
        self._frames = RecentFrames(options.sensors, options.clock, self._taken)
        self._hold: PlannedHold | None = None
        self._reading: Reading | None = None
        self._now: _Now | None = None
        self._ending: Plan | None = None
        self._began_at = self._due_at = -math.inf
        self._is_over = False
        # The journal's thread sets these.
        self._records: list[tuple[Any, ...]] = []
        self._values: SensorValues = {}
        self._seen: RoutePoint | None = None
        self._labels = Labels(sequence)
        self._checkpoint: Checkpoint | None = None
        self._has_saved = True
        self._bell, self._thread = Bell(), threading.Thread(target=self._work, name="waypad journal", daemon=True)

    # The player's thread

    @property
    def has_begun(self) -> bool:
        return self._thread.ident is not None

    @property
    def is_finished(self) -> bool:
        return self._is_over and self._has_saved and not self._thread.is_alive()

    def starting(self) -> None:
        self._summary.start.began = time.time()
        self._kept, self._copies = self.folder.begin(self._summary, self._copies), {}
        if not self.folder.is_open:
            stays = (
                f" {self.folder.shown} stays as it was, and will know nothing of this run." * self.folder.has_earlier
            )
            self._say(f"Warning: this run keeps no journal, since {self.folder.lack}.{stays}")
        elif self.folder.lack:
            self._say(f"Warning: the journal will have no presses, readings or events, since {self.folder.lack}.")
        self._thread.start()

    def _hand_over(self, work: Callable[..., None], *arguments: Any) -> None:
        if len(self._waiting) < _MOST_WAITING:
            self._waiting.append((work, arguments))
        else:
            self.folder.lack = self.folder.lack or "the disk was too slow"

    def sent(self, state: PadState, planned_ms: float, sent_ms: float, line: int) -> None:
        self._hand_over(self._add_press, state, planned_ms, sent_ms, line)

    def was_read(self, at_ms: float, reading: Reading) -> None:
        self._reading = reading
        self._hand_over(self._add_reading, at_ms, reading, self._hold)

    def hold_began(self, hold: PlannedHold, wall_ms: float) -> None:
        last, self._hold, self._began_at = self._hold, hold, wall_ms
        if not last or hold.state != last.state:
            self._hand_over(self._add_change, hold)
        if not last or hold.checkpoint is not last.checkpoint or hold.variables is not last.variables:
            self._due_at = -math.inf
        since = _since_label(self._now, hold.checkpoint)
        if len(since) <= _STEPS_LISTED and not (since and since[-1] is hold.run):
            since += (hold.run,)
        self._now = _Now(hold.at_ms, hold.line, hold.variables, hold.checkpoint, hold.laps, since)

    def _taken(self, number: int) -> Taken:
        if not (hold := self._hold):
            return Taken(number, 0, 0, self._reading)
        return Taken(number, hold.at_ms + min(hold.ms, self._clock.now_ms() - self._began_at), hold.line, self._reading)

    def happened(self, events: tuple[Event, ...]) -> None:
        frames = self._frames.keep() if any(event.caught for event in events) else []
        self._hand_over(self._add_events, events, frames)

    def restarting(self, count: int, reason: str, at_ms: float) -> None:
        self._hand_over(self._add_restart, count, Restart(round(at_ms, 3), time.time(), reason))

    def plan_ended(self, plan: Plan) -> None:
        self._ending = plan

    def idle(self, remaining_ms: float) -> None:
        """The journal's thread is woken only when the player has time to spare."""
        if remaining_ms < _SPARE_MS or not (hold := self._hold):
            return
        self._frames.take_one()
        if (now := self._clock.now_ms()) >= self._due_at:
            if self._now and remaining_ms < math.inf:
                self._now = self._now._replace(
                    ms=max(hold.at_ms, hold.at_ms + min(hold.ms - remaining_ms, now - self._began_at))
                )
            self._due_at = now + _EVERY_MS
            self._bell.ring()

    def end(self, report: Report) -> list[str]:
        """Write out all that is left, once the pad is closed, and give notes for the person."""
        self._waiting.append((self._add_end, (report, self._frames.keep())))
        self.close()
        notes = [f"The earlier journal is now {printable(str(self._kept))}."] if self._kept else []
        if not self.is_finished:
            reason = self.folder.lack or "its disk did not take it"
            return [*notes, f"Warning: the journal {self.folder.shown} could not be finished, since {reason}."]
        if (label := self._summary.label) and (end := self._summary.end) and not end.is_complete:
            notes.append(f"--resume with this journal carries on from the label {quoted(label.name)}.")
        return [*self._summary.notes, *notes]

    def close(self) -> None:
        if self.has_begun and not self._is_over:
            self._is_over = True
            self._bell.ring()
            self._thread.join(_CLOSING_S)

    # Its own thread

    def _work(self) -> None:
        is_last, summary, folder = False, self._summary, self.folder
        notes = list(summary.notes)
        while not is_last:
            self._bell.wait(2 * _EVERY_MS)
            is_last, now = self._is_over, self._now  # taken first, so that the streams reach at least this far
            if now and not summary.end:
                self._note(now)
            for _ in range(len(self._waiting)):
                work, arguments = self._waiting.popleft()
                work(*arguments)
            for number, jpeg in self._frames.to_write():
                folder.add_frame(number, jpeg)
            folder.add(self._records)
            self._records = []
            if folder.lack:
                lacking = f"has no presses, readings or events after {show_ms(summary.whole_ms)}"
                summary.notes = [*notes, f"Warning: the journal {lacking}, since {folder.lack}. The run went on."]
            else:
                summary.whole_ms = summary.played_ms
            summary.written, summary.values = time.time(), self._values
            summary.sizes = summary.sizes if folder.lack else folder.sizes
            self._has_saved = folder.save(summary)
            time.sleep(0 if self._is_over else _REST_S)
        folder.close()

    def _note(self, now: _Now) -> None:
        summary = self._summary
        summary.played_ms, summary.line, summary.laps = now.ms, now.line, now.laps
        summary.variables = typed(now.variables)
        steps = [f"line {run.line}: {run.step}"[:200] for run in now.since_label]
        summary.since_label = steps[:_STEPS_LISTED] + ["and more"] * (len(steps) > _STEPS_LISTED)
        if now.checkpoint and now.checkpoint is not self._checkpoint:
            summary.label, self._checkpoint = self._labels.written(now.checkpoint), now.checkpoint

    def _add_press(self, state: PadState, planned_ms: float, sent_ms: float, line: int) -> None:
        self._records.append(Press(round(planned_ms, 3), round(sent_ms, 3), state_of(state), line))

    def _add_change(self, hold: PlannedHold) -> None:
        self._records.append(Change(round(hold.at_ms, 3), state_of(hold.state), hold.line))

    def _add_reading(self, at_ms: float, reading: Reading, hold: PlannedHold | None) -> None:
        last, values = self._values, {**reading.values, **dict.fromkeys(reading.unknown)}
        changed = {name: value for name, value in values.items() if last.get(name, math.nan) != value}
        gone, at_ms, self._values = [name for name in last if name not in values], round(at_ms, 3), values
        times = at_ms, reading.shows_ms, reading.taken_ms
        self._records.append(Read(*times, reading.orders_done, changed, gone, reading.game_failure))
        if hold and (x := values.get("x")) is not None and (y := values.get("y")) is not None:
            seen = RoutePoint(at_ms, self._stages.get(hold.run.stage, 0), round(x, 2), round(y, 2))
            if not self._seen or (seen[1:] != self._seen[1:] and at_ms - self._seen.at_ms >= _SEEN_EVERY_MS):
                self._records.append(seen)
                self._seen = seen

    def _add_events(self, events: tuple[Event, ...], frames: list[Taken]) -> None:
        for event in events:
            failure = None
            if event.caught:
                (fault, is_retried), place = event.caught, event.caught.fault.place
                step = place.excerpt().partition("\n")[0].strip()
                moments = *map(_moment_of, frames), Moment(round(event.at_ms, 3), place.line, _rounded(self._values))
                numbers = [taken.number for taken in frames]
                failure = Failure(event.caught.place, step, printable(fault.message), is_retried, numbers, moments)
            who, text = printable(event.hook), printable(event.answer)
            told = event.line, event.is_spoken, failure, event.sighting
            self._records.append(Happening(round(event.at_ms, 3), who, text, *told))

    def _add_restart(self, count: int, restart: Restart) -> None:
        summary = self._summary
        summary.restarts, summary.last_restarts = count, [*summary.last_restarts, restart][-_RESTARTS_LISTED:]

    def _add_end(self, report: Report, frames: list[Taken]) -> None:
        plan, summary = self._ending, self._summary
        if plan:
            last = plan.checkpoints.last
            since = _since_label(self._now, last)
            self._note(_Now(0, summary.line, plan.variables, last, plan.checkpoints.laps, since))
        summary.played_ms = report.played_ms
        summary.end = End(
            text=printable_lines(report.details),
            status=report.status,
            is_played_out=bool(plan),
            is_complete=bool(plan and not (report.status or plan.truncated or plan.reached_until)),
            frames=[taken.number for taken in frames],
            moments=list(map(_moment_of, frames)),
            verdict=printable(report.verdict),
            last_words=printable(report.last_words or ""),
            is_clean=report.is_clean,
            caught=report.caught,
            late_ms=(report.median_late_ms, report.p99_late_ms, report.worst_late_ms)
            if report.timing == "host"
            else None,
        )
