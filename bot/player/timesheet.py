"""How a run's wall time was spent: playing, waiting as the person asked, or held up with nobody asking."""

from __future__ import annotations

from enum import Enum, auto

from bot.clock import Clock


class Activity(Enum):
    PLAYING = auto()
    ASKED_TO_WAIT = auto()
    """Opening, a countdown, the person's own pause, or `wait: enter`."""
    HELD_UP = auto()
    """The game has lost the focus, is hidden or paused, or takes no polls."""
    RESTARTING = auto()


class Timesheet:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.activity, self._since = Activity.ASKED_TO_WAIT, clock.now_ms()
        self._totals = dict.fromkeys(Activity, 0.0)
        self.was_held_up = False

    def begin(self, activity: Activity) -> None:
        if activity is not self.activity:
            now = self._clock.now_ms()
            self._totals[self.activity] += now - self._since
            self.activity, self._since = activity, now
            self.was_held_up = self.was_held_up or activity in (Activity.HELD_UP, Activity.RESTARTING)

    @property
    def current_ms(self) -> float:
        return self._clock.now_ms() - self._since

    def total_ms(self, activity: Activity) -> float:
        return self._totals[activity] + (self.current_ms if activity is self.activity else 0)
