"""Plays a schedule on a pad, and reports how it went."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from bot.errors import PadOpenError, PadUnavailableError, SensorError, UsageError, WaypadError, printable
from bot.geometry import show_point
from bot.planner.records import PlanFailure, PlannedHold
from bot.planner.schedule import Schedule
from bot.player.clock import Clock, WallClock, undisturbed
from bot.player.controls import Controls, catching_signals
from bot.player.feed import Feed
from bot.player.keyboard import listening
from bot.player.log import RunLog
from bot.player.pacing import Pacer
from bot.player.queueing import Queuer, counts_polls
from bot.player.report import Report, RunError
from bot.player.run import NO_KEYBOARD, Interrupted, Pad, Run, Watcher
from bot.player.sensing import Sensing, Sensor
from bot.plugins import call
from bot.sequence.faults import Fault, SequenceError
from bot.sequence.model import Sequence


@dataclass
class Options:
    countdown_ms: float = 0
    max_late_ms: float | None = None
    log: Path | None = None
    keyboard: bool = False
    """Whether keys can pause and stop. Enter is read either way, if the sequence waits for it."""
    terminal: bool = True
    """False if Enter comes through `controls`, and standard input is to be left alone."""
    resumable: bool = True
    """Whether the report of a run that ends early tells how to carry on."""
    sensor: Sensor | None = None
    latency_ms: float | None = None
    sensor_thread: bool = True
    realtime: bool = True
    clock: Clock = field(default_factory=WallClock)
    controls: Controls = field(default_factory=Controls)
    watcher: Watcher = field(default_factory=Watcher)


def play(schedule: Schedule, pad: Pad, options: Options) -> Report:
    """Raises RunError, with the report, if the run ends early."""
    controls = options.controls
    already_said = set(map(str, schedule.plan.warnings))
    with contextlib.ExitStack() as stack:
        if options.terminal and (options.keyboard or schedule.first_enter):
            stack.enter_context(listening(controls, read_pipe=bool(schedule.first_enter)))
            controls.poll()
        if schedule.first_enter and controls.no_more_keys and not controls.enters:
            raise SequenceError([Fault(schedule.first_enter, NO_KEYBOARD)])
        log = stack.enter_context(contextlib.closing(RunLog(options.log))) if options.log else None
        run = Run(pad, options.clock, controls, options.watcher, log)
        stack.enter_context(catching_signals(controls, run.release))
        cause = None
        try:
            _perform(run, schedule, options, log)
        except (WaypadError, KeyboardInterrupt) as error:
            if isinstance(error, PadOpenError | PadUnavailableError | SensorError | UsageError) and not run.hold:
                raise
            cause = error
        run.report.notes += notes_of(pad, schedule.sequence.stage.rate)
        run.report.notes += [str(warning) for warning in schedule.plan.warnings if str(warning) not in already_said]
        if log:
            log.close()
        run.report.notes += log.notes if log else []
    if cause:
        _explain(run, cause, resumable=options.resumable)
        raise RunError(run.report) from cause
    run.report.steps = schedule.plan.steps
    return run.report


def notes_of(pad: Pad, rate: Fraction | None) -> list[str]:
    """A pad that fails to give them has none."""
    try:
        notes = call("pad", pad, "notes", rate and float(rate), failure=WaypadError) or []
    except WaypadError:
        return []
    return [str(note) for note in (notes if isinstance(notes, list | tuple) else [notes])]


def _perform(run: Run, schedule: Schedule, options: Options, log: RunLog | None) -> None:
    blind = options.sensor is None
    with contextlib.ExitStack() as stack:
        holds: Iterable[PlannedHold] = schedule
        if schedule.endless and blind:
            holds = stack.enter_context(contextlib.closing(Feed(schedule, run)))
            holds.get_ahead()
        run.call("set_rate", float(rate) if (rate := schedule.sequence.stage.rate) else None)
        with run.pad_open():  # left first, so that nothing else can delay the release
            run.count_down(options.countdown_ms)
            if options.sensor is not None:
                latency_ms = _latency_ms(schedule.sequence) if options.latency_ms is None else options.latency_ms
                sensing = Sensing(options.sensor, options.clock, latency_ms, threaded=options.sensor_thread)
                with run.controls.interruptible():
                    stack.enter_context(sensing.open(schedule.sequence, run.check_stop))
                if not sensing.gives_position and any(hold.direction for hold in schedule.holds):
                    run.report.notes.append("Warning: the sensor gives no x and y, so the walks were blind.")
                holds = schedule.afresh(sensing)
            if log:
                log.begin()
            stack.enter_context(undisturbed(realtime=options.realtime))
            if rate and counts_polls(run.pad) and blind:
                if options.max_late_ms is not None:
                    run.report.notes.append("Warning: --max-late did nothing, since the pad kept time.")
                Queuer(run, float(1000 / rate)).play(holds)
            else:
                Pacer(run, options.max_late_ms, catch_up=blind).play(holds)


def _latency_ms(sequence: Sequence) -> float:
    stage = sequence.stage
    return float(2000 / (stage.rate or 60) if stage.latency is None else sequence.ms(stage.latency))


def _explain(run: Run, cause: BaseException, *, resumable: bool) -> None:
    report = run.report
    report.interrupted = isinstance(cause, Interrupted | KeyboardInterrupt)
    report.error = str(cause) or f"interrupted by {run.controls.stop or 'Ctrl+C'}."
    if not run.hold:
        return
    cue = run.hold.cue
    report.steps, report.resume_from = cue.number - 1, str(cue.resume)
    if not isinstance(cause, SequenceError | PlanFailure):
        report.error = f"{cue.step.where}: {report.error}"
    if not resumable:
        return
    name = printable(report.resume_from)
    word = name if re.fullmatch(r"[\w@.-]+", name) else f'"{name}"'
    stand = f"put the character at {show_point(cue.resume.position)} and " if cue.stage.unit else ""
    report.notes.append(f"To carry on, {stand}run again with --from {word}")
