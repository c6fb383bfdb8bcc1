"""A job has the game to itself, in a thread of its own, and belongs to the page that started it."""

from __future__ import annotations

import threading
from typing import Any, NamedTuple

from bot.devices import SensorValues
from bot.errors import WaypadError, with_private_advice
from bot.geometry import Point
from bot.planner.readings import Reading
from bot.planner.records import PlannedHold, Purpose
from bot.player.performance import Options
from bot.player.report import RunError
from bot.player.watcher import Watcher

IDLE: dict[str, Any] = {"state": "idle", "at_ms": 0, "status": "", "awaits_enter": False, "report": ""}
PAD_HUNG = "the pad hung, so buttons may still be down. Unplug it, or restart the game."
_LINES_KEPT = 5


class Rig(NamedTuple):
    """What every run is played with."""

    pad: str
    sensors: tuple[str, ...]
    countdown_ms: float
    overwrite_states: bool = False
    game: str | None = None


class Job(Watcher):
    """A run, a recording or a walk for a map, as the page follows it."""

    doing = "playing"
    """The state until it is "done" or has "failed"."""

    def __init__(self, page: str, rig: Rig) -> None:
        self.page, self.options = page, Options(watcher=self, countdown_ms=rig.countdown_ms, terminal=False)
        self._said: list[str] = []
        self._reading: Reading | None = None
        self._state, self._status, self._report = self.doing, "", ""
        self.thread = threading.Thread(target=self.run, name="waypad run", daemon=True)

    def work(self) -> str:
        """Do the job, and return its report."""
        raise NotImplementedError

    def run(self) -> None:
        state = "failed"
        try:
            self._report, state = self.work(), "done"
        except WaypadError as error:
            self._report = with_private_advice(error)
            state = "done" if isinstance(error, RunError) and error.report.interrupted else "failed"
        finally:
            self._state, self._status = state, ""

    def say(self, text: str) -> None:
        self._said = [*self._said, text][-_LINES_KEPT:]

    def status(self, text: str) -> None:
        self._status = text

    def was_read(self, at_ms: float, reading: Reading) -> None:
        self._reading = reading

    def sight(self) -> tuple[Any, SensorValues, dict[str, str], Point | None]:
        """Return the run's last frame and values, why any was 0 or unknown, and where that frame lay on its map."""
        reading, sensors = self._reading, self.options.sensors
        return (
            sensors.frame,
            {**dict.fromkeys(reading.unknown), **reading.values} if reading else {},
            sensors.reasons,
            sensors.corner,
        )

    def as_json(self) -> dict[str, Any]:
        return IDLE | {
            "state": self._state,
            "status": self._status or (self._said[-1] if self._said and self._state == self.doing else ""),
            "report": "\n".join([*self._said, self._report]).strip(),
        }


class PlayingJob(Job):
    """A job that plays a sequence."""

    _playing: tuple[PlannedHold, float] | None = None

    def hold_began(self, hold: PlannedHold, wall_ms: float) -> None:
        self._playing = hold, wall_ms

    def whereabouts(self, hold: PlannedHold, at_ms: float) -> dict[str, Any]:
        """Describe the hold that is playing, at this time of the plan."""
        raise NotImplementedError

    def as_json(self) -> dict[str, Any]:
        if not self._playing:
            return super().as_json()
        hold, began_ms = self._playing
        is_enter = hold.purpose is Purpose.ENTER
        at_ms = hold.at_ms + (0 if is_enter else min(hold.ms, max(0, self.options.clock.now_ms() - began_ms)))
        return super().as_json() | {"awaits_enter": is_enter and bool(self._status)} | self.whereabouts(hold, at_ms)
