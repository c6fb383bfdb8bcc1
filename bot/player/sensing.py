"""Sensing joins the sensors' readings into one for the planner, and ends the run if a sensor fails or falls silent."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType

from bot.devices import AnySensor
from bot.errors import SensorError, quoted, suggest
from bot.formatting import show_ms
from bot.planner.readings import POSITION, Reading
from bot.player.clock import Bell, Clock
from bot.player.played import Played
from bot.player.sensor_reader import SensorReader
from bot.sequence import limits
from bot.sequence.faults import Fault, SequenceError
from bot.sequence.memory import Variable
from bot.sequence.model import Sequence

_FIRST_READING_MS = 10_000
_GLANCE_MS = 20
_FROZEN_MS = 100  # the player looks in far more often than this, unless the whole host has stood still


class Sensing:
    def __init__(
        self, sequence: Sequence, sensors: list[AnySensor], clock: Clock, latency_ms: float, every_ms: float
    ) -> None:
        self._sequence, self._clock, self._latency_ms, self._every_ms = sequence, clock, latency_ms, every_ms
        self._news = Bell()
        self._readers = [SensorReader(sensor, clock, every_ms, self._news) for sensor in sensors]
        self._silences: dict[SensorReader, tuple[float | None, float]] = {}
        self._coordinates = {*POSITION, *(name for body in sequence.bodies.values() for name in body.sensed_names)}
        self._memory: Mapping[str, Variable] = {}
        self._threaded = True
        self._checked_at = self._fresh_from = -math.inf
        self.gives_position = False
        self.notes: dict[str, str] = {}

    @contextlib.contextmanager
    def open(self, memory: Mapping[str, Variable], check_stop: Callable[[], None], *, threaded: bool) -> Iterator[None]:
        """The block begins only once a reading has a name for every value that the sequence needs.

        With `threaded` off, the sensors are read on the player's thread, which suits a game on the same fake clock.
        """
        self._threaded = threaded
        with contextlib.ExitStack() as stack:
            self._memory = memory
            for reader in self._readers:
                reader.memory = memory
                stack.callback(reader.close)
                reader.open(threaded=threaded)
            patience_ms = max([_FIRST_READING_MS, *(reader.patience_ms for reader in self._readers)])
            deadline = time.perf_counter() + patience_ms / 1000  # threads run in real time, whatever the run's clock
            while not self._await_readings(_GLANCE_MS):
                check_stop()
                if time.perf_counter() > deadline:
                    message = f"the sensor gave no reading in {patience_ms / 1000:g} s."
                    raise SensorError(f"{message} Check that the game is running.")
            self._check_names(self._joined())
            self._checked_at = self._clock.now_ms()
            yield

    def watch(self, memory: Mapping[str, Variable]) -> None:
        if memory is not self._memory:
            self._memory = memory
            for reader in self._readers:
                reader.memory = memory
            self.expect(self._clock.now_ms())

    def expect(self, wall_ms: float) -> None:
        """A reading will be wanted at this time."""
        for reader in self._readers:
            reader.expect(wall_ms)

    def wait(self, ms: float) -> bool:
        """Wait at most this long for readings that will do, and tell whether there are some."""
        if self._threaded:
            self.check()
        return self._await_readings(ms)

    def reading(self, played: Played, at_ms: float) -> Reading:
        values = self._joined()
        for name in self._coordinates:
            if abs(value := values.get(name) or 0) > limits.NUMBER:
                values[name] = None
                message = f"Warning: the sensor read {quoted(name)} as {value:.3g}, which is no place on any stage."
                self.notes.setdefault(name, f"{message} It was taken as unknown. Check its address and type.")
        known = {name: value for name, value in values.items() if value is not None}
        self.gives_position = self.gives_position or ("x" in values and "y" in values)
        samples = [reader.last for reader in self._readers if reader.last]
        taken_ms = min(samples, key=lambda sample: "x" not in sample.values).taken_ms
        shows_ms = played.by(taken_ms - self._latency_ms, at_ms)
        return Reading(MappingProxyType(known), frozenset(values.keys() - known.keys()), shows_ms, taken_ms)

    def check(self) -> None:
        """Raise a sensor's failure. Time in which the host was frozen does not count as silence."""
        now = self._clock.now_ms()
        passed, self._checked_at = now - self._checked_at, now
        if passed > _FROZEN_MS and self._threaded:
            self._fresh_from = now - _GLANCE_MS  # what was read before may be long out of date
            self.expect(now)
        for reader in self._readers:
            if reader.error:
                raise reader.error
            if not self._threaded and reader.last and now - reader.last.taken_ms >= self._every_ms:
                reader.read()
            since, (before, silent_ms) = reader.reading_since, self._silences.get(reader, (None, 0))
            silent_ms = silent_ms + min(passed, _FROZEN_MS) if since is not None and since == before else 0
            self._silences[reader] = since, silent_ms
            if silent_ms > reader.patience_ms:
                message = f"the sensor's last reading is stale: it has been silent for {show_ms(reader.patience_ms)}."
                raise SensorError(f"{message} Check that the game is running.")

    def _await_readings(self, ms: float) -> bool:
        if not self._threaded:
            for reader in self._readers:
                reader.read()
        elif ms > 0 and not self._has_readings():
            self._news.wait(ms)
        return self._has_readings()

    def _has_readings(self) -> bool:
        for reader in self._readers:
            if reader.error:
                raise reader.error
            if not ((last := reader.last) and last.memory is self._memory and last.taken_ms >= self._fresh_from):
                return False
        return True

    def _joined(self) -> dict[str, float | None]:
        joined: dict[str, float | None] = {}
        for values in (reader.last.values for reader in self._readers if reader.last):
            if joined and (both := joined.keys() & values.keys()):
                raise SensorError(f"two sensors both give {quoted(min(map(str, both)))}. Rename it in one of them.")
            joined |= values
        return joined

    def _check_names(self, values: Mapping[str, float | None]) -> None:
        sequence, known = self._sequence, [str(name) for name in values]
        elsewhere = {name for stage in sequence.stages if stage.memory is not self._memory for name in stage.memory}
        faults = [
            Fault(place, f"the sensor gives no value {quoted(name)}. {suggest(name, known, 'values')}")
            for name, place in sequence.sensed.items()
            if name not in values and name not in elsewhere
        ]
        if faults:
            raise SequenceError(faults)
