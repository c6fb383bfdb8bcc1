"""One run's hold on a pad, from opening it to closing it."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from bot.errors import PadError, PadOpenError, WaypadError, describe
from bot.gamepad import NEUTRAL, PadState
from bot.planner.records import PlannedHold
from bot.player.clock import Clock
from bot.player.controls import Controls
from bot.player.log import RunLog
from bot.player.report import Report

_NAP_MS = 20


class Pad(Protocol):
    def send(self, state: PadState) -> object: ...


class Interrupted(WaypadError):
    """Someone asked the run to stop."""


class Watcher:
    """Is told what the run is doing. Its methods are called on the player's thread and must not block."""

    def hold_began(self, hold: PlannedHold, wall_ms: float) -> None:
        pass

    def status(self, text: str) -> None:
        """What the run is waiting for, or "" when it plays again."""

    def idle(self, left_ms: float) -> None:
        """The player has nothing to do for this long."""


class Run:
    def __init__(self, pad: Pad, clock: Clock, controls: Controls, watcher: Watcher, log: RunLog | None) -> None:
        self.pad = pad
        self.clock = clock
        self.controls = controls
        self.watcher = watcher
        self.report = Report()
        self.hold: PlannedHold | None = None
        """The one being played."""
        self.state: PadState | None = None
        """What the pad shows. None before the first send, and after one that failed."""
        self._log = log
        self._origin = clock.now_ms()
        """The wall time of game time 0, as of the last change. It dates a release that is not on the schedule."""

    @contextlib.contextmanager
    def pad_open(self) -> Iterator[None]:
        """However the block ends, the pad goes neutral and then closes."""
        opened = False
        try:
            with self.controls.interruptible():
                self.call("open", failure=PadOpenError)
            opened = True
            yield
        finally:
            self.controls.releasing = True
            try:
                if opened:
                    self.release()
            finally:
                self.controls.released.set()
                try:
                    self.call("close")
                except WaypadError as error:
                    self.report.notes.append(f"The pad did not close cleanly: {error}")

    def release(self) -> None:
        game_ms = max(self.report.played_ms, self.clock.now_ms() - self._origin)
        if self.hold:
            self.report.played_ms = min(game_ms, self.hold.at_ms + self.hold.ms)
        if self.state == NEUTRAL:
            return
        for last_try in (False, True):
            try:
                self.put(NEUTRAL, game_ms, self.hold.line if self.hold else 0)
                return
            except WaypadError as error:
                if last_try:
                    self.report.notes.append(f"Buttons may still be down, since the release failed too: {error}")

    def call(self, method: str, *arguments: object, failure: type[PadError] = PadError) -> Any:
        """Call one of the pad's methods, if it has it. Whatever it raises becomes one of our errors."""
        function: Callable[..., Any] | None = getattr(self.pad, method, None)
        try:
            return function(*arguments) if callable(function) else None
        except WaypadError:
            raise
        except Exception as error:
            raise failure(f"the pad's {method}() failed: {describe(error)}") from error

    def send(self, state: PadState) -> None:
        self.state = None
        self.call("send", state)
        self.state = state

    def record(self, state: PadState, planned_ms: float, sent_ms: float, line: int) -> None:
        self.report.changes += 1
        self._origin = self.clock.now_ms() - sent_ms
        if self._log:
            self._log.write(state, planned_ms, sent_ms, line)

    def put(self, state: PadState, game_ms: float, line: int) -> None:
        """Make a change that is not on the schedule."""
        if state != self.state:
            self.send(state)
            if self.hold:
                self.record(state, game_ms, game_ms, line)

    def check_stop(self) -> None:
        if self.controls.stop:
            raise Interrupted(f"interrupted by {self.controls.stop}.")

    def idle(self, left_ms: float) -> None:
        self.controls.poll()
        self.check_stop()
        self.call("check")
        self.watcher.idle(left_ms)

    def _wait_while(self, condition: Callable[[], bool], status: Callable[[], str]) -> None:
        began = self.clock.now_ms()
        try:
            while condition():
                self.watcher.status(status())
                self.clock.sleep_ms(_NAP_MS)
                self.idle(math.inf)
        finally:
            self._origin += self.clock.now_ms() - began  # game time stood still
        self.watcher.status("")

    def count_down(self, ms: float) -> None:
        end, now = self.clock.now_ms() + ms, self.clock.now_ms
        self._wait_while(lambda: now() < end, lambda: f"Starting in {math.ceil((end - now()) / 1000)}")
        self.sit_out_pause()

    def sit_out_pause(self) -> None:
        self._wait_while(lambda: self.controls.paused, lambda: "Paused, with everything released. Space resumes.")

    def await_enter(self) -> bool:
        """True once Enter is pressed, or False if a pause is asked for first."""
        controls = self.controls
        controls.poll()
        if not controls.typed_ahead:
            controls.enters = 0
        self._wait_while(
            lambda: not (controls.enters or controls.paused or controls.no_more_keys), lambda: "Press Enter to go on."
        )
        if controls.enters:
            controls.enters -= 1
            return True
        if not controls.paused:
            raise WaypadError(NO_KEYBOARD)
        return False


NO_KEYBOARD = "`wait: enter` needs a keyboard, but standard input is closed. Run in a terminal, or use a timed wait."
