"""The runner joins a pad, sensors and the player with a journal, notices, the stop key and staying awake."""

from __future__ import annotations

import contextlib
import random
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bot.claims import claiming
from bot.errors import UsageError, WaypadError, quoted
from bot.games.file import Game, find_game
from bot.night.stop_key import listening_for
from bot.ocr.loading import load_models
from bot.pads.sim import SimPad
from bot.pads.virtual import VirtualPad
from bot.planner.schedule import Schedule
from bot.player.controls import Controls, catching_signals
from bot.player.fitting import check_fit
from bot.player.performance import play_schedule
from bot.player.report import Report, RunError
from bot.player.run import Interrupted
from bot.plugins import make_pad
from bot.runner.game_window import choose_game_window
from bot.runner.options import RunOptions
from bot.sensing.group import Sensors
from bot.sequence.model import Sequence
from bot.sequence.start import started
from bot.views.live import only_speech, view_for

if TYPE_CHECKING:
    from bot.night.journal import Journal
    from bot.night.notices import Notices
    from bot.night.resuming import Resuming

_RECOVERING = "try", "reach", "restart"
_SHORT_MS = 60_000  # no computer falls asleep this soon after a command was typed
_MAY_SLEEP = "Warning: Waypad could not keep this computer awake. For a long run, turn off sleep and the screen lock."


class Runner:
    """One run. Making it rehearses the sequence and touches no device."""

    def __init__(self, sequence: Sequence, options: RunOptions) -> None:
        self._resuming: Resuming | None = None
        self._game = find_game(options.game) if options.game else None
        options = _with_devices_of(self._game, options)
        if options.resume:
            from bot.runner.resume import resumed

            started(sequence, options.variables, None, 0)  # only these must be within their settings' limits
            options, self._resuming = resumed(options.resume, sequence, options)
            self._game = self._game or (find_game(options.game) if options.game else None)
        self._notify = self._game.notify if self._game and options.notify is None else options.notify or ()
        seed = options.seed
        if seed is None:  # each run draws other numbers
            seed = random.SystemRandom().randrange(10**9) if sequence.uses_random else 0
        sequence = started(sequence, options.variables, options.assumed, seed, is_typed=not options.resume)
        self._options, self._player = options, options.player
        self.sensors = self._player.sensors = Sensors(options.sensors)
        self._pad = make_pad("sim" if options.pad is None else options.pad)
        may_end_it = self._game and self._game.launch and not (isinstance(self._pad, SimPad) or options.assumed)
        # A blind sequence that could do nothing about a lost game is planned ahead, as it would be without a `launch`.
        is_concerned = self.sensors or any(step.word in _RECOVERING for step in sequence.all_steps())
        sequence.can_restart = bool(may_end_it and is_concerned)
        self.schedule = Schedule(sequence, options.excerpt, sensed=bool(self.sensors))

    def play(self) -> Report:
        """Play it, and return the outcome. Raise RunError, which has the outcome, if its status is not 0.

        Any other WaypadError comes before the first press.
        """
        self._say_remarks()
        journal, notices = self._journal(), self._notices()
        self._player.other_watchers += filter(None, (journal, notices))
        with contextlib.ExitStack() as stack:
            if journal:
                stack.callback(journal.close)
            try:
                self._prepare(stack, is_unattended=bool(journal or notices))
                self._show(stack)  # closed only after the end is told, since a terminal may block for ever
                report = play_schedule(self.schedule, self._pad, self._player)
            except RunError as error:
                _tell_the_end(error.report, journal, notices)
                raise RunError(error.report) from error.__cause__
            except WaypadError as error:
                _tell_the_end(Report.of_refusal(error), None, notices)
                raise
            _tell_the_end(report, journal, notices)
        return report

    def _say_remarks(self) -> None:
        say, sequence = self._options.say, self.schedule.sequence
        if self._resuming:
            say(self._resuming.words(self.schedule))
            if not self._options.journal:
                say("This run keeps no journal. To be able to carry on from it too, add --journal.")
        if caveat := getattr(self._pad, "caveat", ""):
            say(caveat)
        if sequence.uses_random:
            say(f"random() follows --seed {sequence.seed}.")
        if not self._notify and any(step.word == "notify" for step in sequence.all_steps()):
            say("Warning: with no --notify address, each `notify` is only printed.")

    def _journal(self) -> Journal | None:
        if not self._options.journal:
            return None
        from bot.night.format import Devices
        from bot.night.journal import Journal

        options, devices = self._options, None
        names = ["sim" if options.pad is None else options.pad, *options.sensors]
        if len(specs := [name for name in names if isinstance(name, str)]) == len(names):
            devices = Devices(pad=specs[0], sensors=specs[1:], latency_ms=self._player.latency_ms)
        label = self._resuming.label if self._resuming else None
        game = self._game.name if self._game else None
        return Journal(self._options.journal, self.schedule, self._player, label, devices, options.say, game)

    def _notices(self) -> Notices | None:
        if not self._notify:
            return None
        from bot.night.notices import Notices

        source = "--notify" if self._options.notify else "games.yaml's `notify`"
        return Notices(self._notify, self.schedule.sequence.title, self.sensors, self._player.clock, source)

    def _prepare(self, stack: contextlib.ExitStack, *, is_unattended: bool) -> None:
        """Take the game, listen for the stop key and hold off sleep, until the stack closes."""
        options, schedule = self._options, self.schedule
        check_fit(schedule, self._pad)  # a fault of the file is told before any question about windows
        if schedule.sequence.may_read_text and any(sensor.seeing for sensor in self.sensors):
            load_models()
        self._take_game(stack)
        if key := stack.enter_context(listening_for(options.stop_key, self._pad, self._player.controls, options.say)):
            options.say(f"{key} stops the run, from any window.")
        is_short = schedule.duration_ms is not None and schedule.duration_ms < _SHORT_MS
        if is_unattended or schedule.sensed or schedule.first_enter or not is_short:
            from bot.night.awake import keeping_awake

            if not stack.enter_context(keeping_awake()):
                options.say(_MAY_SLEEP)

    def _take_game(self, stack: contextlib.ExitStack) -> None:
        """Start the game if need be, choose its window, and keep other runs off it."""
        options, game, sequence, launcher = self._options, self._game, self.schedule.sequence, None
        is_sim = isinstance(self._pad, SimPad)
        if game and game.launch:
            from bot.runner.launcher import Launcher, reaches_a_game

            stack.enter_context(claiming(SimPad(), [] if is_sim else [f"the game {quoted(game.name)}"]))
            if reaches_a_game(self._pad, self.sensors):
                launcher = Launcher(game, self._pad, self.sensors, self._player.clock, self._check_stop)
        is_new = bool(launcher and launcher.start_if_need_be(options.say, lambda: self._plug_in_first(stack)))
        screen = next((stage.screen for stage in sequence.stages if stage.screen), None)
        choose_game_window(self._pad, self.sensors, screen, options.ask, options.say, is_chosen=is_new)
        if launcher and sequence.can_restart:
            stack.enter_context(launcher.holding(options.say))
            self._player.game = launcher
        else:
            played = () if is_sim else self.sensors
            stack.enter_context(claiming(self._pad, [name for sensor in played for name in sensor.claims()]))

    def _plug_in_first(self, stack: contextlib.ExitStack) -> None:
        """Plug a virtual pad in before its game starts, since a game may look for pads only then."""
        if isinstance(self._pad, VirtualPad):
            stack.callback(self._pad.close)
            self._pad.open()

    def _check_stop(self) -> None:
        if stop := self._player.controls.stop:
            raise Interrupted(f"interrupted by {stop}.")

    def _show(self, stack: contextlib.ExitStack) -> None:
        player, is_sim = self._player, isinstance(self._pad, SimPad)
        if self._options.view == "live":
            view = view_for(self.schedule, player.clock, is_sim=is_sim, keys=player.keyboard)
            player.watcher = stack.enter_context(view.showing())
        elif self._options.view == "speech":
            player.watcher = stack.enter_context(only_speech(self.schedule, player.clock).showing())


def _with_devices_of(game: Game | None, options: RunOptions) -> RunOptions:
    """Fill in the pad and the sensors from a game. Values that are assumed stand in for its sensors."""
    if not game:
        return options
    pad = game.pad_spec() if options.pad is None else options.pad
    if pad is None and not options.resume:
        raise game.fault("this game has no `pad`. Add one, or give --pad.")
    return replace(options, pad=pad, sensors=options.sensors or (() if options.assumed else game.sensor_specs()))


def _tell_the_end(report: Report, journal: Journal | None, notices: Notices | None) -> None:
    """Send the last notice, and finish the journal while it travels. Only a second signal cuts this short."""
    if not (journal or notices):
        return
    with catching_signals(Controls(), lambda: None):
        if notices:
            notices.send_the_end(report)
        if journal and journal.has_begun:
            report.notes += journal.end(report)
            report.notes += _write_page(journal) if journal.is_finished else []
        if notices:
            report.notes += notices.wait()


def _write_page(journal: Journal) -> list[str]:
    from bot.night.format import REPORT
    from bot.night.page import write_report

    try:
        write_report(journal.folder.path)
    except UsageError as error:
        return [f"Warning: {error} Then run `waypad report` on the journal."]
    return [f"The journal's report is {Path(journal.folder.shown, REPORT)}."]
