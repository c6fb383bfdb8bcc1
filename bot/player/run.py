"""A run owns a pad, from opening it to closing it."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator
from enum import StrEnum

from bot.clock import Clock
from bot.devices import AnyPad, HeldUpError, Pad, QueueingPad
from bot.errors import PadError, WaypadError, printable
from bot.gamepad import NEUTRAL, PadState
from bot.planner.records import PlannedHold
from bot.player.controls import Controls
from bot.player.log import RunLog
from bot.player.played import Played
from bot.player.report import Report
from bot.player.timesheet import Activity, Timesheet
from bot.player.watcher import Watcher
from bot.plugins import call, own_method
from bot.sensing.pauses import GamePauses

_NAP_MS = 20


class Interrupted(WaypadError):
    """Someone asked the run to stop."""


class TimeUp(WaypadError):
    """The playing and the pauses that nobody asked for have together used up --max-time."""


class Status(StrEnum):
    """A watcher is told these, and the countdown, and why a pad is held up."""

    PLAYING = ""
    OPENING = "Opening the pad"
    PAUSED = "Paused, with everything released. Space resumes."
    CANNOT_PAUSE = "This pad cannot pause, so it plays on."
    ENTER = "Press Enter to go on."
    NO_POLLS = "Waiting for the console to poll."
    GAME_PAUSED = "Waiting while the game is paused."
    RESTARTING = "Restarting the game."


_ACTIVITIES: dict[str, Activity] = {
    **dict.fromkeys((Status.PLAYING, Status.CANNOT_PAUSE), Activity.PLAYING),
    **dict.fromkeys((Status.OPENING, Status.PAUSED, Status.ENTER), Activity.ASKED_TO_WAIT),
    Status.RESTARTING: Activity.RESTARTING,
}


class _Unplugged:
    """The pad of a run whose game is lost."""

    def send(self, state: PadState) -> None:
        pass


class Run:
    def __init__(self, pad: AnyPad, clock: Clock, controls: Controls, watcher: Watcher, log: RunLog | None) -> None:
        self.pad = pad
        self.clock = clock
        self.controls = controls
        self.watcher = watcher
        self.report = Report()
        self.hold: PlannedHold | None = None
        """The hold that is being played."""
        self.state: PadState | None = None
        """The pad shows this. It is None before the first send, after one that failed, and during a queue."""
        self.played = Played()
        self.game_pauses = GamePauses(clock)
        self.timesheet = Timesheet(clock)
        self.status = ""
        """What it is waiting for, as watchers were last told."""
        self.max_ms = math.inf
        self.has_played_out = False
        """Whether it has played all that the planner gave."""
        self._told: PlannedHold | None = None
        self.times_behind = 0
        """So often the next hold was not ready in time, and the pad had to be let go."""
        self.sensor_checks: list[Callable[[], None]] = []
        self.check_game: Callable[[], None] = lambda: None
        """Raises if the game's process is lost, also while the run is held up: a game that hangs loses the focus."""
        self.why_unseen: Callable[[], str | None] = lambda: None
        self._may_be_held_up = bool(own_method(pad, Pad.held_up))
        self._log = log
        self._recorded: PadState | None = None
        self._origin = clock.now_ms()
        controls.begin_run()

    @property
    def origin(self) -> float:
        """The wall time of game time 0. It moves on while game time stands still."""
        return self._origin

    @property
    def game_ms(self) -> float:
        return self.clock.now_ms() - self._origin

    def set_game_ms(self, ms: float, *, ago_ms: float = 0) -> None:
        """Have it be this game time now, or so long ago. Whatever the game was paused for is behind that."""
        self.game_pauses.take_ms()
        self._origin = self.clock.now_ms() - ago_ms - ms

    def allow_for_game_pause(self) -> None:
        """Keep game time still for as long as the emulator has been paused since the last call."""
        self._origin += self.game_pauses.take_ms()

    @contextlib.contextmanager
    def pad_open(self) -> Iterator[None]:
        """However the block ends, the pad goes neutral and then closes."""
        opened = completed = False
        try:
            self.show_status(Status.OPENING)
            if own_method(self.pad, Pad.open):
                self.watcher.idle(math.inf)
            with self.controls.interruptible():
                call(self.pad, Pad.open)
            opened = True
            yield
            completed = True
        finally:
            self.controls.begin_release(self.clock)
            try:
                if opened:
                    self.release()
            finally:
                self.controls.released.set()
                self._close(completed=completed)

    def _close(self, *, completed: bool) -> None:
        """A PadError from `close` says that states did not arrive, which fails a run that has not failed already."""
        try:
            call(self.pad, Pad.close)
        except WaypadError as error:
            if completed and isinstance(error, PadError):
                raise
            self.report.notes.append(f"The pad did not close cleanly: {error}")

    def try_to_let_go(self) -> None:
        """Go neutral, on a pad whose game may be gone."""
        with contextlib.suppress(WaypadError):
            self.put(NEUTRAL, self.game_ms, self.hold.line if self.hold else 0)

    def unplug(self) -> None:
        """Close the pad, since its game is lost or about to be ended. Presses go nowhere until `plug_in`."""
        self.try_to_let_go()
        pad, self.pad, self._may_be_held_up, self.state = self.pad, _Unplugged(), False, NEUTRAL
        try:
            call(pad, Pad.close)
        except WaypadError as error:
            if not (error.is_game_lost or (note := f"The pad did not close cleanly: {error}") in self.report.notes):
                self.report.notes.append(note)

    def plug_in(self, pad: AnyPad) -> None:
        if pad is not self.pad:
            self.pad = pad  # so that it is closed, even if it does not open
            with self.controls.interruptible():
                call(pad, Pad.open)
            self._may_be_held_up = bool(own_method(pad, Pad.held_up))

    def release(self) -> None:
        game_ms = max(self.report.played_ms, self.game_ms)
        if self.hold:
            self.report.played_ms = min(game_ms, self.hold.end_ms)
        if self.state == NEUTRAL:
            return
        for last_try in (False, True):
            try:
                self.put(NEUTRAL, game_ms, self.hold.line if self.hold else 0)
                return
            except KeyboardInterrupt:
                self.report.notes.append("Buttons may still be down, since the pad hung in the release.")
                raise
            except WaypadError as error:
                if last_try:
                    self.report.notes.append(f"Buttons may still be down, since the release failed too: {error}")

    def send(self, state: PadState) -> None:
        """If the pad is held up, this pauses the run until it has taken the state."""
        if self.hold:
            call(self.pad, Pad.set_line, self.hold.line)
        while True:
            self.state = None
            try:
                call(self.pad, Pad.send, state)
            except HeldUpError:
                if state == NEUTRAL or not self._may_be_held_up:
                    raise
                self.pause(NEUTRAL)
            else:
                self.state = state
                return

    @property
    def why_paused(self) -> str | None:
        """The reason, if the person, the pad or a sensor wants a pause."""
        if self.controls.paused:
            return Status.PAUSED
        reason = (call(self.pad, Pad.held_up) if self._may_be_held_up else None) or self.why_unseen()
        return printable(str(reason)) if reason else None

    def record(self, state: PadState, planned_ms: float, sent_ms: float, line: int) -> None:
        if state != self._recorded and not isinstance(self.pad, _Unplugged):
            self._recorded = state
            self.report.changes += 1
            self.watcher.sent(state, planned_ms, sent_ms, line)
            if self._log:
                self._log.write(state, planned_ms, sent_ms, line)

    def went_on(self, hold: PlannedHold, wall_ms: float, from_ms: float) -> None:
        """Note that a hold has been on the pad since a wall time, from that time of the plan on."""
        self.played.mark(wall_ms, from_ms)
        if hold.events and not (self._told and self._told.events is hold.events):  # it may begin again after a pause
            self._told = hold
            self.watcher.happened(hold.events)
        self.watcher.hold_began(hold, wall_ms - (from_ms - hold.at_ms))

    def put(self, state: PadState, game_ms: float, line: int) -> None:
        """Make a change that is not on the schedule."""
        if state != self.state:
            self.send(state)
            if self.hold:
                self.record(state, game_ms, game_ms, line)

    def show_status(self, text: str, activity: Activity | None = None) -> None:
        """Say what the run waits for. Any reason that is not the person's own holds it up."""
        self.status = text
        self.timesheet.begin(activity or _ACTIVITIES.get(text, Activity.HELD_UP))
        self.watcher.status(text)

    def _check_time(self) -> None:
        """Only the planner ends a run that was never held up, since it does so to the frame."""
        sheet = self.timesheet
        if sheet.activity is Activity.HELD_UP:
            self.watcher.still_held_up(self.status, sheet.current_ms)
        if sum(map(sheet.total_ms, (Activity.PLAYING, Activity.HELD_UP, Activity.RESTARTING))) >= self.max_ms:
            raise TimeUp

    def check_stop(self) -> None:
        if self.controls.stop:
            raise Interrupted(f"interrupted by {self.controls.stop}.")

    def idle(self, remaining_ms: float) -> None:
        self.controls.poll()
        self.check_stop()
        call(self.pad, Pad.check)
        if remaining_ms < math.inf:  # a person who has paused the run may well pause the game too
            for check in self.sensor_checks:
                check()
        if remaining_ms < math.inf or self.timesheet.activity is Activity.HELD_UP:
            self.check_game()
        if self.timesheet.was_held_up:
            self._check_time()
        self.watcher.idle(remaining_ms)

    @contextlib.contextmanager
    def standing_still(self) -> Iterator[float]:
        """Game time stands still during the block, which is given that time."""
        game_ms = self.game_ms
        try:
            yield game_ms
        finally:
            self.set_game_ms(game_ms)

    def _wait_while(
        self, condition: Callable[[], bool], status: Callable[[], str], activity: Activity | None = None
    ) -> None:
        with self.standing_still():
            while condition():
                self.show_status(status(), activity)
                self.clock.sleep_ms(_NAP_MS)
                self.idle(math.inf)
        self.show_status(Status.PLAYING, None if self.hold else Activity.ASKED_TO_WAIT)

    def count_down(self, ms: float) -> None:
        end, now = self.clock.now_ms() + ms, self.clock.now_ms
        self._wait_while(
            lambda: now() < end, lambda: f"Starting in {math.ceil((end - now()) / 1000)}", Activity.ASKED_TO_WAIT
        )
        self._sit_out_pause()

    def await_sight(self) -> None:
        """Pause while a sensor cannot see the game, at a time when no hold is being played."""
        self.check_stop()
        if self.why_unseen():
            self.pause(self.state or NEUTRAL)

    def sit_out_own_pause(self) -> None:
        """Wait while the person has paused the run, at a time when nothing is down."""
        self._wait_while(lambda: self.controls.paused, lambda: Status.PAUSED)

    def _sit_out_pause(self) -> None:
        self._wait_while(lambda: bool(self.why_paused), lambda: self.why_paused or Status.PLAYING)

    def pause(self, afterwards: PadState | None, before_resuming: Callable[[], None] = lambda: None) -> float:
        """Let go of everything until the person resumes, and give how long that took.

        The pad then shows `afterwards`. With None it is playing a queue, and lets go and carries on by itself.
        """
        origin, line = self.origin, self.hold.line if self.hold else 0

        def show(game_ms: float, *, paused: bool) -> None:
            if afterwards is None:
                call(self.pad, QueueingPad.pause, paused)
            else:
                self.put(NEUTRAL if paused else afterwards, game_ms, line)

        with self.standing_still() as game_ms:
            show(game_ms, paused=True)
            self._sit_out_pause()
            before_resuming()
        show(game_ms, paused=False)
        return self.origin - origin

    def await_enter(self, hold: PlannedHold) -> None:
        """Keep the hold's state down until Enter is pressed, through any pauses. Game time is then the hold's end."""
        controls = self.controls
        self.set_game_ms(hold.at_ms)
        controls.listen_for_enter()
        while True:
            controls.poll()
            if not controls.typed_ahead:
                controls.enters = 0
            self._wait_while(
                lambda: not (controls.enters or controls.paused or controls.no_more_keys), lambda: Status.ENTER
            )
            if controls.enters:
                break
            if not controls.paused:
                raise WaypadError(NO_KEYBOARD)
            self.pause(hold.state)
        controls.enters -= 1
        self.set_game_ms(hold.end_ms)


NO_KEYBOARD = "`wait: enter` needs a keyboard, but standard input is closed. Run in a terminal, or use a timed wait."
