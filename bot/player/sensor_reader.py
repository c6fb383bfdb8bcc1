"""A reader takes one sensor's readings in a thread of its own, so that a slow one delays no press and no release."""

from __future__ import annotations

import contextlib
import math
import threading
from collections.abc import Mapping
from typing import NamedTuple

from bot.devices import AnySensor, Sensor
from bot.errors import SensorError, WaypadError, quoted
from bot.player.clock import Bell, Clock, Recent
from bot.plugins import call
from bot.sequence.memory import Variable

_MARGIN_MS = 1.0
_LONGEST_PATIENCE_MS = 3_600_000


def read_values(sensor: AnySensor) -> dict[str, float | None]:
    """Take one reading, in which each value is a finite number, or None if it is unknown."""
    values: object = call(sensor, Sensor.read)
    if not isinstance(values, Mapping):
        raise SensorError(f"the sensor gave {quoted(repr(values))}, and not a mapping of names to numbers.")
    numbers = {name: _number(name, value) for name, value in values.items()}
    for capital in "XY":
        if capital in numbers:
            numbers.setdefault(capital.lower(), numbers[capital])
    return numbers


def _number(name: str, value: object) -> float | None:
    if value is None:
        return None
    with contextlib.suppress(TypeError, ValueError):
        if not isinstance(value, str | bytes):
            try:
                number = float(value)  # type: ignore[arg-type]
            except OverflowError:
                return None
            return number if math.isfinite(number) else None
    raise SensorError(
        f"the sensor read {quoted(str(name))} as {quoted(str(value))}, which is not a number. "
        "Make it give a number, or None for what it cannot tell."
    )


def patience_of(sensor: AnySensor) -> float:
    patience_ms = getattr(sensor, "patience_ms", Sensor.patience_ms)
    if not (isinstance(patience_ms, int | float) and 0 < patience_ms <= _LONGEST_PATIENCE_MS):
        raise SensorError(
            f"the sensor's patience_ms is {quoted(repr(patience_ms))}. Give 1 to {_LONGEST_PATIENCE_MS:,}."
        )
    return patience_ms


class Sample(NamedTuple):
    values: Mapping[str, float | None]
    """Each name that these addresses have ever given is here."""
    memory: Mapping[str, Variable]
    taken_ms: float
    """This is as early as it can be, so that no walk overshoots."""


class SensorReader:
    """It reads just in time for the moment that it is told to `expect`, and otherwise every `every_ms`."""

    def __init__(self, sensor: AnySensor, clock: Clock, every_ms: float, news: Bell) -> None:
        self.sensor, self.patience_ms = sensor, patience_of(sensor)
        self._clock, self._every_ms, self._news = clock, every_ms, news
        self.memory: Mapping[str, Variable] = {}
        """The next reading comes from these addresses."""
        self.last: Sample | None = None
        self.error: WaypadError | None = None
        self.reading_since: float | None = None
        """The reading that is under way began at this time."""
        self._watched: Mapping[str, Variable] | None = None
        self._cost = Recent()
        self._expected_at = self._served_for = math.inf
        self._guess = math.inf  # it will wake in time for this without being rung, which saves a wake at every tick
        self._wake, self._is_over = Bell(), False
        self._thread = threading.Thread(target=self._work, name="waypad sensor", daemon=True)

    def open(self, *, threaded: bool) -> None:
        self._watch(self.memory)
        call(self.sensor, Sensor.open)
        if threaded:
            self._thread.start()

    def close(self) -> None:
        self._is_over = True
        self._wake.ring()
        if self._thread.is_alive():
            self._thread.join(0.5)
        with contextlib.suppress(WaypadError):
            call(self.sensor, Sensor.close)

    def expect(self, wall_ms: float) -> None:
        self._expected_at = wall_ms
        if wall_ms < self._guess - _MARGIN_MS / 2:
            self._wake.ring()

    def read(self) -> None:
        memory, last = self.memory, self.last  # once, since the player's thread may change it at any moment
        self.reading_since = began = self._clock.now_ms()
        self._watch(memory)
        values = read_values(self.sensor)
        if last and last.memory is memory and last.values.keys() != values.keys():
            values = dict.fromkeys(last.values) | values
        self._cost.add(self._clock.now_ms() - began)
        self.last, self.reading_since = Sample(values, memory, began), None

    def _watch(self, memory: Mapping[str, Variable]) -> None:
        if memory is not self._watched:
            call(self.sensor, Sensor.watch, memory)
            self._watched = memory

    def _work(self) -> None:
        try:
            while not self._is_over:
                self.read()
                self._news.ring()
                self._rest()
        except WaypadError as error:
            self.error = error
            self._news.ring()

    def _rest(self) -> None:
        ahead_ms, spare_ms = _MARGIN_MS + 1.5 * self._cost.usual_most(), self._every_ms
        while not self._is_over and spare_ms > 0:
            expected, now = self._expected_at, self._clock.now_ms()
            if expected != self._served_for and expected - ahead_ms - now < _MARGIN_MS / 2:
                self._guess, self._served_for = 2 * expected - self._served_for, expected
                return
            if expected != self._served_for or not self._guess - ahead_ms > now:
                self._guess = math.inf if expected == self._served_for else expected
            nap_ms = min(spare_ms, self._guess - ahead_ms - now)
            if expected == self._expected_at and not self._wake.wait(nap_ms):
                spare_ms -= nap_ms
