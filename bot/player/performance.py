"""A performance plays a schedule on a pad. This sets up the parts, and reports how it went."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from pathlib import Path

from bot.clock import Clock, WallClock
from bot.devices import AnyPad, Pad
from bot.errors import PadOpenError, PadUnavailableError, SensorError, UsageError, WaypadError
from bot.formatting import plural
from bot.planner.records import ReadingWanted
from bot.planner.schedule import Schedule
from bot.player.advice import Advise, carry_on
from bot.player.controls import Controls, catching_signals
from bot.player.feed import Feed
from bot.player.fitting import check_fit
from bot.player.freezing import FreezeDetector
from bot.player.keyboard import listening
from bot.player.log import RunLog
from bot.player.outcome import Tally, conclude
from bot.player.pacing import Pacer
from bot.player.playback import play_back
from bot.player.queueing import Queuer, can_keep_time
from bot.player.report import Report, RunError
from bot.player.run import NO_KEYBOARD, Run
from bot.player.supervisor import GameControl, Supervisor
from bot.player.timesheet import Activity
from bot.player.timing import Waiter, undisturbed
from bot.player.watcher import Watcher, Watchers
from bot.plugins import call
from bot.sensing.group import Sensors
from bot.sensing.live import LiveSensing
from bot.sensing.needs import check_orders
from bot.sequence.faults import Fault, SequenceError

_GLANCE_MS = 20


@dataclass
class Options:
    countdown_ms: float = 0
    max_late_ms: float | None = None
    log: Path | None = None
    keyboard: bool = False
    """Whether keys can pause and stop. Enter is read either way, if the sequence waits for it."""
    terminal: bool = True
    """False if Enter comes through `controls`, and standard input is to be left alone."""
    advise: Advise | None = carry_on
    """Says how to carry on a run that ends early."""
    sensors: Sensors = field(default_factory=Sensors)
    game: GameControl | None = None
    """Set for a sequence that `can_restart`."""
    latency_ms: float | None = None
    overwrite_states: bool = False
    read_every_ms: float = 100
    """Sensors are read this often while no step and no hook needs them."""
    realtime: bool = True
    clock: Clock = field(default_factory=WallClock)
    controls: Controls = field(default_factory=Controls)
    watcher: Watcher = field(default_factory=Watcher)
    other_watchers: list[Watcher] = field(default_factory=list)


def play_schedule(schedule: Schedule, pad: AnyPad, options: Options) -> Report:
    """If the run ends early, this raises RunError, which has the report."""
    check_fit(schedule, pad)
    controls = options.controls
    already_said = set(map(str, schedule.plan.warnings))
    with contextlib.ExitStack() as stack:
        if options.terminal:
            stack.enter_context(listening(controls, for_keys=options.keyboard))
        if schedule.first_enter:
            controls.listen_for_enter()
        controls.poll()
        if schedule.first_enter and controls.no_more_keys and not controls.enters:
            raise SequenceError([Fault(schedule.first_enter, NO_KEYBOARD)])
        log = stack.enter_context(contextlib.closing(RunLog(options.log))) if options.log else None
        tally = Tally()
        watcher = Watchers(options.watcher, tally, *options.other_watchers)
        run = Run(pad, options.clock, controls, watcher, log)
        run.max_ms = math.inf if schedule.excerpt.max_ms is None else schedule.excerpt.max_ms
        stack.enter_context(catching_signals(controls, run.release))
        cause = None
        try:
            _perform(run, schedule, options, log)
        except (WaypadError, KeyboardInterrupt) as error:
            if isinstance(error, PadOpenError | PadUnavailableError | SensorError | UsageError) and not run.hold:
                raise
            cause = error
        if run.has_played_out:
            watcher.happened(schedule.plan.last_events)
            watcher.plan_ended(schedule.plan)
        run.report.notes += notes_of(pad, schedule.sequence.stage.rate)
        run.report.notes += [str(warning) for warning in schedule.plan.warnings if str(warning) not in already_said]
        if log:
            log.close()
        run.report.notes += log.notes if log else []
    conclude(run, schedule, tally, cause, options.advise)
    if run.report.status:
        raise RunError(run.report) from cause
    return run.report


def notes_of(pad: AnyPad, rate: Fraction | None) -> list[str]:
    """A pad that fails to give them has none."""
    try:
        notes: object = call(pad, Pad.notes, float(rate) if rate else None) or []
    except WaypadError:
        return []
    return [str(note) for note in (notes if isinstance(notes, list | tuple) else [notes])]


def _perform(run: Run, schedule: Schedule, options: Options, log: RunLog | None) -> None:
    sequence, rate = schedule.sequence, schedule.sequence.stage.rate
    latency_ms = sequence.stage.latency_ms(sequence.tempo) if options.latency_ms is None else options.latency_ms
    new_sensing = partial(
        LiveSensing,
        sequence,
        options.sensors,
        options.clock,
        latency_ms,
        options.read_every_ms,
        may_save=options.overwrite_states,
    )
    check_orders(sequence, options.sensors, may_save=options.overwrite_states)
    freezing = FreezeDetector(run, sequence, options.sensors)
    supervisor = Supervisor(run, options.game, options.sensors, new_sensing, freezing, partial(notes_of, run.pad, rate))
    pacer, queuer = Pacer(run, Waiter(run.clock, options.read_every_ms), options.max_late_ms), None
    if rate and can_keep_time(run.pad, sensed=schedule.sensed) and not options.game:
        queuer = Queuer(run, float(1000 / rate))
    with contextlib.ExitStack() as stack:
        feed = stack.enter_context(
            contextlib.closing(Feed(schedule.messages(), run.clock, are_ready=schedule.is_ready))
        )
        while not feed.await_head_start(_GLANCE_MS):
            run.check_stop()
        call(run.pad, Pad.set_rate, float(rate) if rate else None)
        with run.pad_open():  # left first, so that nothing else can delay the release
            run.count_down(options.countdown_ms)
            if schedule.sensed:
                first = message if isinstance(message := feed.peek(), ReadingWanted) else None
                stack.callback(supervisor.close)
                supervisor.open(first, run.await_sight)
            run.watcher.starting()
            if log:
                log.begin()
            stack.enter_context(undisturbed(realtime=options.realtime))
            run.timesheet.begin(Activity.PLAYING)
            try:
                play_back(run, feed, supervisor, pacer, queuer)
            finally:
                pacer.lateness.write_to(run.report)
                run.report.doubts += supervisor.doubts()
                run.report.notes += _warnings(run, schedule, options, supervisor)


def _warnings(run: Run, schedule: Schedule, options: Options, supervisor: Supervisor) -> Iterator[str]:
    yield from supervisor.notes
    yield from run.game_pauses.notes()
    if run.report.timing == "pad" and options.max_late_ms is not None:
        yield f"Warning: --max-late did nothing{' where' if schedule.sensed else ', since'} the pad kept time."
    if run.times_behind:
        yield (
            f"Warning: planning fell behind the game {plural(run.times_behind, 'time')}, "
            "and the pad was let go meanwhile. Close other programs"
            + (", or give the hooks less to do." if schedule.sequence.hooks else ".")
        )
