"""Fails a run whose presses change nothing in the game's live picture."""

from __future__ import annotations

import math

from bot.errors import WaypadError
from bot.gamepad import NEUTRAL
from bot.player.run import Run
from bot.player.timesheet import Activity
from bot.sensing.group import Sensors
from bot.sequence.model import Sequence
from bot.sequence.quantities import Duration

_AFTER_A_PRESS_MS = 5000  # for this long, a picture that stands still counts against the game
_LONGEST_STEP_MS = 100  # the player looks in more often than this, unless the whole host has stood still
_DOUBTFUL_MS = 2500


class FreezeDetector:
    def __init__(self, run: Run, sequence: Sequence, sensors: Sensors) -> None:
        self._run, self._sensors = run, sensors
        self._limits = {
            stage: float(sequence.ms(stage.frozen)) for stage in sequence.stages if isinstance(stage.frozen, Duration)
        }
        self._seen: list[int] = []
        self._changes = 0
        self._checked_at, self._pressed_at = 0.0, -math.inf
        self._still_ms = 0.0
        """The picture has not changed through presses for this long."""

    def check(self) -> None:
        run = self._run
        seen = [count for sensor in self._sensors if (count := sensor.picture_changes) is not None]
        if not (seen and run.hold):
            return
        now = run.timesheet.total_ms(Activity.PLAYING)
        passed, self._checked_at = min(now - self._checked_at, _LONGEST_STEP_MS), now
        if seen != self._seen or run.hold.run.stage not in self._limits:
            self._seen, self._still_ms, self._pressed_at = seen, 0, -math.inf
            self._changes = run.report.changes
            return
        if run.hold.state != NEUTRAL or run.report.changes > self._changes + 1:  # a short tap may fall between checks
            self._changes, self._pressed_at = run.report.changes, now
        self._still_ms += passed if now - self._pressed_at < _AFTER_A_PRESS_MS else 0
        if self._still_ms >= self._limits[run.hold.run.stage]:
            self._still_ms = 0
            raise WaypadError(
                f"the game seems frozen: its picture never changed through {run.hold.run.stage.frozen} of presses. "
                "Check that it runs and gets them. If it may stand still, give the stage `frozen: never`.",
                is_game_lost=True,
            )

    def reset(self) -> None:
        self._still_ms, self._pressed_at = 0, -math.inf

    def doubts(self) -> list[str]:
        if self._still_ms < _DOUBTFUL_MS:
            return []
        return [f"The picture never changed through the last {self._still_ms / 1000:.0f} s of presses."]
