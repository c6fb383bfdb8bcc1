"""This surrounds a run with what it needs when nobody watches: a journal, notices, a stop key and staying awake."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bot.cli.messages import say, status_of
from bot.devices import AnyPad
from bot.errors import UsageError, WaypadError
from bot.planner.schedule import Schedule
from bot.player.controls import Controls, catching_signals
from bot.player.performance import Options
from bot.player.report import Report, RunError

if TYPE_CHECKING:
    from bot.night.format import Label
    from bot.night.journal import Journal
    from bot.night.notices import Notices

_SHORT_MS = 60_000  # no computer falls asleep this soon after a command was typed
_MAY_SLEEP = "Warning: Waypad could not keep this computer awake. For a long run, turn off sleep and the screen lock."


@dataclass
class Night:
    journal: Path | None
    addresses: tuple[str, ...]
    stop_key: str | None
    label: Label | None = None

    def play(self, schedule: Schedule, pad: AnyPad, options: Options, perform: Callable[[], Report]) -> Report:
        """Whatever is wrong with the options is raised before the pad opens."""
        from bot.night.stop_key import listening_for

        journal, notices = self._journal(schedule, options), self._notices(schedule, options)
        options.other_watchers += filter(None, (journal, notices))
        with contextlib.ExitStack() as stack:
            if key := stack.enter_context(listening_for(self.stop_key, pad, options.controls)):
                say(f"{key} stops the run, from any window.")
            is_short = schedule.duration_ms is not None and schedule.duration_ms < _SHORT_MS
            if journal or notices or schedule.sensed or schedule.first_enter or not is_short:
                from bot.night.awake import keeping_awake

                if not stack.enter_context(keeping_awake()):
                    say(_MAY_SLEEP)
            if journal:
                stack.callback(journal.close)
            try:
                report = perform()
            except RunError as error:
                _wind_up(error.report, status_of(error), journal, notices)
                raise RunError(error.report) from error.__cause__
            except WaypadError as error:
                if notices:
                    _wind_up(Report(error=str(error)), status_of(error), None, notices)
                raise
            _wind_up(report, 0, journal, notices)
        return report

    def _journal(self, schedule: Schedule, options: Options) -> Journal | None:
        if not self.journal:
            return None
        from bot.night.journal import Journal

        return Journal(self.journal, schedule, options.sensors, options.clock, self.label)

    def _notices(self, schedule: Schedule, options: Options) -> Notices | None:
        if not self.addresses:
            if any(step.word == "notify" for step in schedule.sequence.all_steps()):
                say("Warning: with no --notify address, each `notify` is only printed.")
            return None
        from bot.night.notices import Notices

        return Notices(self.addresses, schedule.sequence.title, options.sensors, options.clock)


def _wind_up(report: Report, status: int, journal: Journal | None, notices: Notices | None) -> None:
    """It takes a second signal to cut this short."""
    if journal or notices:
        with catching_signals(Controls(), lambda: None):
            _finish(report, status, journal, notices)


def _finish(report: Report, status: int, journal: Journal | None, notices: Notices | None) -> None:
    """The notice goes first, and travels while the journal is finished. What both have to say joins the report."""
    if notices:
        notices.send_the_end(report)
    if journal and journal.has_begun:
        from bot.night.format import REPORT
        from bot.night.page import write_report

        report.notes += journal.end(report, status)
        try:
            if journal.is_finished:
                write_report(journal.folder.path)
                report.notes.append(f"The journal's report is {Path(journal.folder.shown, REPORT)}.")
        except UsageError as error:
            report.notes.append(f"Warning: {error} Then run `waypad report` on the journal.")
    if notices:
        report.notes += notices.wait()
