"""When each hold starts, with the host keeping time.

Every deadline is the run's origin plus a planned time, so that errors never add up. The exception follows a stall.
Racing back to the schedule would squeeze the next presses to nothing, so each hold then gives up only what it can
spare, and the run is back on time once those amounts have made up the loss.
"""

from __future__ import annotations

from collections.abc import Iterable

from bot.errors import WaypadError
from bot.gamepad import NEUTRAL, PadState
from bot.planner.records import PlannedHold, Purpose
from bot.player.clock import Recent, Waiter
from bot.player.report import Lateness
from bot.player.run import Run

_JITTER_MS = 2.0
_SEEN_MS = 25.0  # a state that lasts this long is seen by a game that polls at 50 or 60 Hz
_TAP_MS = 250.0  # a press with less than this left is finished before a pause, since splitting it would make two


def spare_ms(hold: PlannedHold) -> float:
    """How much of a hold may go to making up lost time."""
    most = max(hold.ms / 100, hold.ms - _SEEN_MS)
    if hold.purpose is Purpose.SLACK:
        return most
    return min(most, hold.ms / 4, 4 if hold.purpose is Purpose.WALK else 100)


class Pacer:
    def __init__(self, run: Run, max_late_ms: float | None, *, catch_up: bool) -> None:
        """Under a sensor there is nothing to catch up with, since the readings show what a stall did."""
        self._catch_up = catch_up
        self._run = run
        self._clock = run.clock
        self._waiter = Waiter(run.clock)
        self._max_late_ms = max_late_ms
        self._lateness = Lateness()
        self._send_cost = Recent()

    def play(self, holds: Iterable[PlannedHold]) -> None:
        hold = None
        try:
            for hold in holds:
                if self._run.hold is None:
                    self._run.game_ms = hold.at_ms
                deadline = self._start(hold)
                if hold.purpose is Purpose.ENTER:
                    self._run.await_enter(hold)
                else:
                    self._finish(hold, deadline)
                self._run.report.played_ms = hold.at_ms + hold.ms
            if hold:
                self._change(NEUTRAL, hold.at_ms + hold.ms, hold.line)
        finally:
            self._lateness.write_to(self._run.report)

    def _start(self, hold: PlannedHold) -> float:
        """Put the hold's state down, and give the time at which it ends."""
        self._run.hold = hold
        late = self._change(hold.state, hold.at_ms, hold.line)
        self._run.watcher.hold_began(hold, self._run.origin + hold.at_ms + late)
        behind = 0 if late <= min(_JITTER_MS, hold.ms / 4) else max(0, late - spare_ms(hold))
        if not self._catch_up:
            self._run.origin, behind = self._run.origin + behind, 0
        return self._run.origin + hold.at_ms + hold.ms + behind

    def _change(self, state: PadState, planned_ms: float, line: int) -> float:
        """Send the state if it is new, and give how late that was."""
        self._run.check_stop()
        sent = self._clock.now_ms()
        if state == self._run.state:
            return sent - self._run.origin - planned_ms
        if state != NEUTRAL:
            self._check_late(sent - self._run.origin - planned_ms, line)
        self._run.send(state)
        # A send that takes longer than usual was stalled, and the state may have gone down only at its end.
        cost = self._clock.now_ms() - sent
        self._send_cost.add(cost)
        if cost > _JITTER_MS:
            sent += max(0, cost - self._send_cost.usual_most())
        late = sent - self._run.origin - planned_ms
        self._run.record(state, planned_ms, planned_ms + late, line)
        self._lateness.add(late, line)
        self._check_late(late, line)
        return late

    def _check_late(self, late: float, line: int) -> None:
        if self._max_late_ms is not None and late > self._max_late_ms:
            raise WaypadError(
                f"the step on line {line} was {late:.1f} ms late, past --max-late ({self._max_late_ms:g} ms). "
                "Close other programs, or allow more."
            )

    def _finish(self, hold: PlannedHold, deadline: float) -> None:
        """Wait for the end of a hold, through any pauses."""
        run = self._run

        def awake(left_ms: float) -> bool:
            run.idle(left_ms)
            return run.controls.paused and (left_ms > _TAP_MS or hold.purpose not in (Purpose.PRESS, Purpose.TAP))

        while not self._waiter.until(deadline, awake):
            deadline += run.pause(hold.state)
            run.watcher.hold_began(hold, deadline - hold.ms)
        if run.controls.paused:
            run.pause(NEUTRAL)
