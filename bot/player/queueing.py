"""Playing on a pad that counts the game's polls itself, so that the host's jitter cannot move a press.

Such a pad has `queue(state, polls)` and `drain()`, and may block in either. If it also tells `polls_left()`, the player
keeps a bounded number of holds ahead of it, and follows along for the live view, the log, pausing and the report.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable

from bot.errors import WaypadError
from bot.gamepad import NEUTRAL, PadState
from bot.planner.records import PlannedHold, Purpose
from bot.player.run import Interrupted, Run

_HOLDS_AHEAD = 512
_NAP_MS = 15
_LOADING_MS = 1000


def counts_polls(pad: object) -> bool:
    return hasattr(pad, "queue") and hasattr(pad, "drain") and callable(pad.queue)


class Queuer:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._follows = hasattr(run.pad, "polls_left")
        self._ahead: deque[PlannedHold] = deque()
        """Queued, and not yet begun."""
        self._polls_ahead = 0
        self._shown: PadState | None = None
        self._origin: float | None = None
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
        with run.controls.interruptible():
            run.call("queue", hold.state, hold.frames)
        self._ahead.append(hold)
        self._polls_ahead += hold.frames or 0
        self._follow(until=lambda left: len(self._ahead) < _HOLDS_AHEAD)

    def _drain(self, rest: PadState) -> None:
        run = self._run
        run.call("end_queue", rest)
        self._follow(until=lambda left: not left)
        with run.controls.interruptible():
            run.call("drain")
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
        while not run.await_enter():
            run.put(NEUTRAL, hold.at_ms, hold.line)
            run.sit_out_pause()
            run.put(hold.state, hold.at_ms, hold.line)
        self._origin = None

    def _follow(self, until: Callable[[int], bool]) -> None:
        run, clock = self._run, self._run.clock
        last_left, moved_at = -1, 0.0
        while True:
            left: int = run.call("polls_left") or 0
            while self._ahead and left < self._polls_ahead:
                hold = self._ahead.popleft()
                self._begin(hold, (self._polls_ahead - left - 1) * hold.ms / (hold.frames or 1) if self._follows else 0)
                self._polls_ahead -= hold.frames or 0
            if until(left):
                return
            if left != last_left:
                last_left, moved_at = left, clock.now_ms()
            run.watcher.status("Waiting for the console to poll." if clock.now_ms() - moved_at > _LOADING_MS else "")
            run.idle(_NAP_MS)
            clock.sleep_ms(_NAP_MS)
            if run.controls.paused and not (run.hold and run.hold.purpose is Purpose.TAP):  # splitting a tap makes two
                began = clock.now_ms()
                run.call("pause", True)
                run.sit_out_pause()
                run.call("pause", False)
                self._origin = self._origin and self._origin + clock.now_ms() - began

    def _begin(self, hold: PlannedHold, ms_ago: float) -> None:
        self._run.hold = hold
        self._run.watcher.hold_began(hold, self._run.clock.now_ms() - ms_ago)
        self._note(hold.state, hold.at_ms, hold.line, ms_ago)

    def _note(self, state: PadState, planned_ms: float, line: int, ms_ago: float) -> None:
        """`sent_ms` is when the console took the state, as nearly as the host can tell."""
        seen = self._run.clock.now_ms() - ms_ago
        if self._origin is None:
            self._origin = seen - planned_ms
        if state != self._shown:
            self._shown = state
            self._run.record(state, planned_ms, seen - self._origin, line)
