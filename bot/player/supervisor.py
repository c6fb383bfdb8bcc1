"""The supervisor keeps the pad and the sensors joined to the game, and restarts one that has a `launch`.

When such a game is lost, they are closed, and the run plays on into nothing. Its next reading tells the planner, whose
steps decide what follows. While they are closed or opened nothing is pressed and game time stands still, so these are
the only times at which the player's thread may block.
"""

from __future__ import annotations

import contextlib
import gc
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from types import MappingProxyType
from typing import Protocol, TypeVar, TypeVarTuple

from bot.clock import Bell, Work
from bot.errors import LaunchError, PadError, SensorError, WaypadError, printable
from bot.formatting import plural
from bot.planner.readings import Reading
from bot.planner.records import RECOVER, ReadingWanted
from bot.player.freezing import FreezeDetector
from bot.player.run import Run, Status
from bot.sensing.group import Sensors
from bot.sensing.live import LiveSensing

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
IN_A_ROW, STEADY_MS = 5, 60_000
"""So many recoveries may follow one another with less than this time between two."""
_WATCH_MS, _EXIT_MS, _GLANCE_MS = 200, 500, 20
_FIRST_DELAY_MS, _RETRY_MS = 1000, 500
_MOST_NOTES = 50


class GameControl(Protocol):
    """What the supervisor needs of a game that can be restarted."""

    most_restarts: int
    timeout_ms: float
    does_pad_need_it: bool
    """Whether the pad is joined to the game itself. Otherwise it is opened first."""

    def why_lost(self) -> str | None:
        """Say how the game's process has ended or that it hangs, if so."""

    def end(self, idle: Callable[[], None]) -> None:
        """Return once the game is no more. Call `idle` while waiting, here and in the `start` that follows."""

    def start(self) -> None:
        """Return once the pad and the sensors can be opened, or raise LaunchError."""


class NoSensing:
    """Stands in for `LiveSensing` where there is nothing to read: without sensors, or without the game."""

    notes: tuple[str, ...] = ()

    def __init__(self, unknown: frozenset[str] = frozenset(), game_failure: str = "") -> None:
        self._unknown, self._game_failure = unknown, game_failure

    def expect(self, wall_ms: float) -> None:
        pass

    def prepare(self, request: ReadingWanted) -> None:
        pass

    def before_a_freeze(self, due_ms: float) -> Reading | None:
        return None

    def wait(self, ms: float) -> bool:
        return True

    def reading(self, played_by: Callable[[float, float], float], at_ms: float) -> Reading:
        return Reading(MappingProxyType({}), self._unknown, round(at_ms, 2), round(at_ms, 2), 0, self._game_failure)


class Supervisor:
    def __init__(
        self,
        run: Run,
        game: GameControl | None,
        sensors: Sensors,
        new_sensing: Callable[[], LiveSensing],
        freezing: FreezeDetector,
        pad_notes: Callable[[], list[str]],
    ) -> None:
        self._run, self._clock, self._pad, self._game = run, run.clock, run.pad, game
        self._sensors, self._new_sensing, self._freezing, self._pad_notes = sensors, new_sensing, freezing, pad_notes
        self.sensing: LiveSensing | NoSensing = NoSensing()
        self.last_reading: Reading | None = None
        self._joined = contextlib.ExitStack()
        self._lost: str | None = None
        """Why the game is lost, until it has been restarted."""
        self._gone: str | None = None
        """What has become of its process, as the background has seen."""
        self._recoveries = self._in_a_row = 0
        self._recovered_at = -math.inf
        self._notes: dict[str, tuple[str, int]] = {}
        """Of the notes that differ only in their figures, the last one and how many there were."""

    @property
    def notes(self) -> list[str]:
        """What the sensors have to say, and what the devices had before each restart."""
        earlier = (f"{note} (Before {plural(times, 'restart')}.)" for note, times in self._notes.values())
        return [*earlier, *self.sensing.notes]

    def doubts(self) -> list[str]:
        return self._freezing.doubts() + ["It ended without the game."] * bool(self._lost)

    def open(self, first: ReadingWanted | None, check_stop: Callable[[], None]) -> None:
        """Open the sensors, and watch the game."""
        run = self._run
        if self._sensors:
            self.sensing = sensing = self._new_sensing()
            run.why_unseen = sensing.why_unseen
            with run.controls.interruptible():
                self._joined.enter_context(sensing.open(first, check_stop))
            run.sensor_checks = [sensing.check, self._freezing.check]
            self._joined.enter_context(run.game_pauses.watching(self._sensors))
        else:
            self.sensing = NoSensing()
        if self._game:
            self._gone, over = None, Bell()
            self._joined.callback(self._clock.start(self._watch(self._game, over), "game").join, 1)
            self._joined.callback(over.ring)
            run.check_game = self._check_process

    def close(self) -> None:
        self._joined.close()

    # Losing the game

    def _watch(self, game: GameControl, over: Bell) -> Work:
        while not self._gone and not (yield over, _WATCH_MS):
            self._gone = game.why_lost()

    def _check_process(self) -> None:
        if self._gone:
            raise WaypadError(self._gone, is_game_lost=True)

    def despite_a_loss(self, action: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Do something that may be done again. If the game is lost meanwhile, do it again without the game."""
        while True:
            try:
                return action(*arguments)
            except WaypadError as error:
                may_be_lost = error.is_game_lost or isinstance(error, PadError | SensorError)
                if not (self._game and may_be_lost and not self._lost):
                    raise
                with self._run.standing_still():
                    self._run.try_to_let_go()
                    if not (reason := self._how_it_ended(self._game) or (error.is_game_lost and str(error))):
                        raise
                    self._leave(printable(reason))
                self._run.show_status(Status.PLAYING)

    def _how_it_ended(self, game: GameControl) -> str | None:
        """A game's window and sockets go a moment before its process does."""
        deadline = self._clock.now_ms() + _EXIT_MS
        while not (reason := game.why_lost()) and self._clock.now_ms() < deadline:
            self._clock.sleep_ms(_GLANCE_MS)
        return reason

    def _leave(self, reason: str) -> None:
        """Close the pad and the sensors."""
        run, last = self._run, self.last_reading
        run.sensor_checks, run.why_unseen, run.check_game = [], lambda: None, lambda: None
        run.unplug()
        self._keep(self.sensing.notes)
        self._joined.close()
        self._freezing.reset()
        self._lost = reason
        self.sensing = NoSensing(last.unknown.union(last.values) if last else frozenset(), reason)

    def _keep(self, notes: Iterable[str]) -> None:
        for note in notes:
            if (kind := re.sub(r"[\d,.]+( times?)?", "", note)) in self._notes or len(self._notes) < _MOST_NOTES:
                self._notes[kind] = note, 1 + self._notes.get(kind, ("", 0))[1]

    # Restarting it

    def restart(self, request: ReadingWanted) -> None:
        """End the game and start it again, until the devices have it or the bound is reached."""
        run, game = self._run, self._game
        assert game
        is_recovery = bool(self._lost) or request.order == RECOVER
        reason = self._lost or (
            "the sequence is recovering from a failure." if is_recovery else "the sequence says so."
        )
        if self._clock.now_ms() - self._recovered_at >= STEADY_MS:
            self._in_a_row = 0
        run.sit_out_own_pause()
        with run.standing_still():
            run.show_status(Status.RESTARTING)
            self._check_bound(game, reason, is_recovery=is_recovery)
            self._leave(reason)
            pad_notes, delay_ms = self._pad_notes(), _FIRST_DELAY_MS
            while True:
                run.unplug()
                game.end(self._idle)
                gc.collect()  # the last connection's frames, while there is time
                run.report.restarts += 1
                run.watcher.restarting(run.report.restarts, reason, request.at_ms)
                try:
                    self._start(game, replace(request, order=None))
                    break
                except LaunchError as error:
                    reason, is_recovery = f"the game did not start: {printable(str(error))}", True
                    self._check_bound(game, reason, is_recovery=True)
                    self._sleep(delay_ms)
                    delay_ms *= 2
        self._keep(pad_notes)  # which the pad has forgotten, now that it is open again
        self._lost = None
        self._recovered_at = self._clock.now_ms() if is_recovery else self._recovered_at
        run.show_status(Status.PLAYING)

    def _check_bound(self, game: GameControl, reason: str, *, is_recovery: bool) -> None:
        self._in_a_row, self._recoveries = self._in_a_row + is_recovery, self._recoveries + is_recovery
        if self._recoveries > game.most_restarts:
            spent = f"the game has had its {plural(game.most_restarts, 'restart')}, as `restarts` in games.yaml allows"
        elif self._in_a_row > IN_A_ROW:
            spent = f"{IN_A_ROW} restarts in a row have not kept the game going for a minute"
        else:
            return
        raise WaypadError(f"{spent}, so it is not started again. This time, {reason}")

    def _start(self, game: GameControl, first: ReadingWanted) -> None:
        run = self._run
        if not game.does_pad_need_it:  # a game may look for pads only as it starts
            try:
                run.plug_in(self._pad)
            except PadError:
                run.unplug()
        game.start()
        deadline = self._clock.now_ms() + game.timeout_ms
        while True:
            try:
                run.plug_in(self._pad)
                return self.open(first, self._idle)
            except (PadError, SensorError) as error:  # an emulator answers before its game has loaded
                self._leave(self._lost or "")
                if reason := game.why_lost() or (self._clock.now_ms() > deadline and str(error)):
                    raise LaunchError(reason) from error
            self._sleep(_RETRY_MS)

    def _idle(self) -> None:
        self._run.idle(math.inf)

    def _sleep(self, ms: float) -> None:
        deadline = self._clock.now_ms() + ms
        while self._clock.now_ms() < deadline:
            self._idle()
            self._clock.sleep_ms(_GLANCE_MS)
