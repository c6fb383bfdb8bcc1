"""Playing on a pad that counts the game's polls itself, so that the host's jitter cannot move a press.

Such a pad has `queue(state, polls)` and `drain()`, and may block in either. The player keeps a bounded number of holds
ahead of it, and follows along for the live view, the log, the keys and the report. It goes by the pad's `polls_left()`,
or else reckons by the clock. It never waits for that reckoning, since a stepped game may far outrun it.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable

from bot.errors import WaypadError
from bot.gamepad import NEUTRAL, PadState
from bot.planner.records import PlannedHold, Purpose
from bot.player.run import Interrupted, Run, Status

_HOLDS_AHEAD = 512
_HOLDS_AHEAD_RECKONED = 65_536  # a pad that has taken more must have played the first of them
_NAP_MS = 15
_LOADING_MS = 1000
_NOTICE_MS = 3000


def counts_polls(pad: object) -> bool:
    return hasattr(pad, "queue") and hasattr(pad, "drain") and callable(pad.queue)


class Queuer:
    def __init__(self, run: Run, frame_ms: float) -> None:
        self._run = run
        self._frame_ms = frame_ms
        self._reckons = not run.pad_has("polls_left")
        self._ahead: deque[PlannedHold] = deque()
        """Queued, and not yet begun."""
        self._polls_ahead = 0
        self._empty_at = -math.inf
        """The wall time at which the queue ends, if the game polls at the stage's rate."""
        self._refused_pause_at = -math.inf
        self._shown: PadState | None = None
        self._in_step = False
        """Whether the run's origin has been set by a state that the console took."""
        run.report.timing = "pad"

    def play(self, holds: Iterable[PlannedHold]) -> None:
        remaining = iter(holds)
        while True:
            try:
                hold = next(remaining, None)
            except WaypadError as error:
                if not isinstance(error, Interrupted):
                    self._finish()  # what was planned before the fault is played whole
                raise
            if hold is None:
                return self._finish()
            if hold.purpose is Purpose.ENTER:
                self._await_enter(hold)
            else:
                self._queue(hold)

    def _queue(self, hold: PlannedHold) -> None:
        run = self._run
        run.check_stop()
        run.state = None
        self._ahead.append(hold)
        self._polls_ahead += hold.frames or 0
        self._empty_at = max(self._empty_at, run.clock.now_ms()) + (hold.frames or 0) * self._frame_ms
        self._block_in("queue", hold.state, hold.frames)
        self._follow(until=lambda left: self._reckons or len(self._ahead) < _HOLDS_AHEAD)

    def _block_in(self, method: str, *arguments: object) -> None:
        try:
            with self._run.controls.interruptible():
                self._run.call(method, *arguments)
        finally:
            if self._reckons:  # however the call ended, the pad played on during it
                self._catch_up()

    def _drain(self, rest: PadState) -> None:
        run = self._run
        run.call("end_queue", rest)
        self._follow(until=lambda left: self._reckons or not left)
        self._block_in("drain")
        self._empty_at = min(self._empty_at, run.clock.now_ms())
        self._catch_up()
        if run.hold:
            run.report.played_ms = run.hold.at_ms + run.hold.ms

    def _finish(self) -> None:
        run = self._run
        self._drain(NEUTRAL)
        run.send(NEUTRAL)
        if run.hold:
            self._note(NEUTRAL, run.report.played_ms, run.hold.line, 0)

    def _await_enter(self, hold: PlannedHold) -> None:
        run = self._run
        self._drain(hold.state)
        run.send(hold.state)
        self._begin(hold, 0)
        run.await_enter(hold)
        self._in_step = False

    def _catch_up(self) -> int:
        """Begin the holds that the pad has reached, and give the polls that it has left."""
        if self._reckons:
            left = int(max(0, self._empty_at - self._run.clock.now_ms()) / self._frame_ms)
        else:
            left = self._run.call("polls_left") or 0
        while self._ahead and (left < self._polls_ahead or len(self._ahead) > _HOLDS_AHEAD_RECKONED):
            hold = self._ahead.popleft()
            self._begin(hold, max(0, self._polls_ahead - left - 1) * self._frame_ms)
            self._polls_ahead -= hold.frames or 0
        return left

    def _follow(self, until: Callable[[int], bool]) -> None:
        run, clock = self._run, self._run.clock
        last_left, moved_at = -1, 0.0
        while True:
            left = self._catch_up()
            run.idle(_NAP_MS)
            if run.controls.paused and not (run.hold and run.hold.purpose is Purpose.TAP):  # splitting a tap makes two
                self._pause()
            now = clock.now_ms()
            if left != last_left:
                last_left, moved_at = left, now
            if now - self._refused_pause_at < _NOTICE_MS:
                run.watcher.status(Status.CANNOT_PAUSE)
            else:
                run.watcher.status(Status.NO_POLLS if now - moved_at > _LOADING_MS else Status.PLAYING)
            if until(left):
                return
            clock.sleep_ms(_NAP_MS)

    def _pause(self) -> None:
        run = self._run
        if run.pad_has("pause"):
            self._empty_at += run.pause(None)
        else:
            run.controls.paused, self._refused_pause_at = False, run.clock.now_ms()

    def _begin(self, hold: PlannedHold, ms_ago: float) -> None:
        self._run.hold = hold
        self._run.watcher.hold_began(hold, self._run.clock.now_ms() - ms_ago)
        self._note(hold.state, hold.at_ms, hold.line, ms_ago)

    def _note(self, state: PadState, planned_ms: float, line: int, ms_ago: float) -> None:
        """`sent_ms` is when the console took the state, as nearly as the host can tell."""
        seen = self._run.clock.now_ms() - ms_ago
        if not self._in_step:
            self._run.origin, self._in_step = seen - planned_ms, True
        if state != self._shown:
            self._shown = state
            self._run.record(state, planned_ms, seen - self._run.origin, line)
