"""This measures how long the emulator has been paused, so that the pacer can wait just as long.

A thread of its own asks the sensors far more often than they are read, since a tap lasts only a few frames. The pad
keeps its state meanwhile: a paused game reads nothing, and a press that was let go and made again could count twice.
"""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterable, Iterator

from bot.devices import AnySensor, Sensor
from bot.errors import WaypadError
from bot.formatting import plural, show_ms
from bot.player.clock import Clock
from bot.plugins import call, own_method

_EVERY_S = 0.004


class GamePauses:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._sensors: list[AnySensor] = []
        self._threaded = True
        # These are the length of the pauses that are over, and the start of one that is not. They change as one.
        self._so_far: tuple[float, float | None] = 0, None
        self._taken_ms = 0.0
        self._count = 0
        self._failure: WaypadError | None = None

    @contextlib.contextmanager
    def watching(self, sensors: Iterable[AnySensor], *, threaded: bool) -> Iterator[None]:
        """With `threaded` off, the sensors are asked on the player's thread, which suits a fake clock."""
        self._sensors = [sensor for sensor in sensors if own_method(sensor, Sensor.is_paused)]
        self._threaded = threaded
        thread = threading.Thread(target=self._work, name="waypad pauses", daemon=True)
        if self._sensors and threaded:
            self._look()  # a game that is paused already must be known to be before the clock starts
            thread.start()
        try:
            yield
        finally:
            self._sensors = []
            if thread.is_alive():
                thread.join(0.5)

    @property
    def is_paused(self) -> bool:
        if self._sensors and not self._threaded:
            self._look()
        if self._failure:
            raise self._failure
        return self._so_far[1] is not None

    @property
    def is_owed(self) -> bool:
        """Tell whether there is paused time that has not been taken yet."""
        return self.is_paused or self._so_far[0] != self._taken_ms

    def take_ms(self) -> float:
        """Give how long the game has been paused since the last call."""
        over_ms, since = self._so_far
        before, self._taken_ms = self._taken_ms, over_ms if since is None else over_ms + self._clock.now_ms() - since
        return self._taken_ms - before

    def notes(self) -> list[str]:
        if not self._count:
            return []
        self.take_ms()
        return [f"The game was paused {plural(self._count, 'time')}, for {show_ms(self._taken_ms)}. The run waited."]

    def _work(self) -> None:
        try:
            while self._sensors:
                self._look()
                time.sleep(_EVERY_S)
        except WaypadError as error:
            self._failure = error

    def _look(self) -> None:
        paused = any(call(sensor, Sensor.is_paused) for sensor in self._sensors)
        over_ms, since = self._so_far
        if paused and since is None:
            self._so_far, self._count = (over_ms, self._clock.now_ms()), self._count + 1
        elif since is not None and not paused:
            self._so_far = over_ms + self._clock.now_ms() - since, None
