"""Measures how long the emulator has been paused, so that the pacer can wait just as long.

The sensors are asked in the background, and far more often than they are read, since a tap lasts only a few frames.
The pad keeps its state meanwhile: a paused game reads nothing, and a press made again could count twice.
"""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator

from bot.clock import Bell, Clock, Work
from bot.errors import WaypadError
from bot.formatting import plural, show_ms
from bot.sensing.adapter import SensorAdapter
from bot.sensing.group import Sensors

_EVERY_MS = 4


class GamePauses:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._sensors: list[SensorAdapter] = []
        self._turn = threading.Lock()
        self._since: float | None = None
        """When the pause that is going on began, or when its time was last taken."""
        self._owed_ms = self._taken_ms = 0.0
        self._count = 0
        self._failure: WaypadError | None = None

    @contextlib.contextmanager
    def watching(self, sensors: Sensors) -> Iterator[None]:
        self._sensors = [sensor for sensor in sensors if sensor.tells_pauses]
        self._look()  # a game that is paused already must be known to be before the clock starts
        worker = self._clock.start(self._work(), "pauses") if self._sensors else None
        try:
            yield
        finally:
            self._sensors = []
            if worker:
                worker.join(0.5)
            self._since = self._failure = None

    @property
    def is_paused(self) -> bool:
        if self._failure:
            raise self._failure
        return self._since is not None

    @property
    def is_owed(self) -> bool:
        """Whether there is paused time that has not been taken yet."""
        return self.is_paused or bool(self._owed_ms)

    def take_ms(self) -> float:
        """Return how long the game has been paused since the last call."""
        with self._turn:
            self._settle(is_paused=self._since is not None)
            owed_ms, self._owed_ms = self._owed_ms, 0
        self._taken_ms += owed_ms
        return owed_ms

    def notes(self) -> list[str]:
        if not self._count:
            return []
        self.take_ms()
        return [f"The game was paused {plural(self._count, 'time')}, for {show_ms(self._taken_ms)}. The run waited."]

    def _work(self) -> Work:
        try:
            while self._sensors:
                self._look()
                yield Bell(), _EVERY_MS
        except WaypadError as error:
            self._failure = error

    def _look(self) -> None:
        is_paused = any(sensor.is_paused() for sensor in self._sensors)
        with self._turn:
            self._count += is_paused and self._since is None
            self._settle(is_paused=is_paused)

    def _settle(self, *, is_paused: bool) -> None:
        if is_paused or self._since is not None:
            now = self._clock.now_ms()
            self._owed_ms += 0 if self._since is None else now - self._since
            self._since = now if is_paused else None
