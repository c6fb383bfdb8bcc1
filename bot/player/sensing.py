"""Reads a sensor in a thread of its own, so that a slow one does not delay a press or a release.

The player waits for it only at the start, and after a warp to other addresses.
"""

from __future__ import annotations

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple, Protocol

from bot.errors import SensorError, WaypadError, quoted, suggest
from bot.planner.tracking import Sample
from bot.player.clock import Clock
from bot.plugins import call
from bot.sequence.faults import Fault, SequenceError
from bot.sequence.memory import Variable
from bot.sequence.model import Sequence

_EVERY_S = 0.003
_GLANCE_S = 0.001
_STALE_MS = 1000
_FIRST_READING_S = 10


class Sensor(Protocol):
    def read(self) -> Mapping[str, float]: ...


def call_sensor(sensor: Sensor, method: str, *arguments: object) -> object:
    return call("sensor", sensor, method, *arguments, failure=SensorError)


def read_numbers(sensor: Sensor) -> dict[str, float]:
    values = call_sensor(sensor, "read")
    if not isinstance(values, Mapping):
        raise SensorError(f"the sensor gave {quoted(repr(values))}, and not a mapping of names to numbers.")
    numbers = {}
    for name, value in values.items():
        try:
            numbers[name] = float(value) if not isinstance(value, str | bytes) else math.nan
        except (TypeError, ValueError, OverflowError):
            numbers[name] = math.nan
        if not math.isfinite(numbers[name]):
            raise SensorError(
                f"the sensor read {quoted(str(name))} as {quoted(str(value).replace('nan', 'NaN'))}, which is not a "
                "finite number. Check its address and type, and that the game is in play."
            )
    return {name.lower(): numbers[name] for name in "XY" if name in numbers} | numbers


class _Reading(NamedTuple):
    values: Mapping[str, float]
    memory: Mapping[str, Variable]
    """The addresses that the values came from."""
    taken: float
    """As early as it can be, so that no walk overshoots."""
    arrived: float


class Sensing:
    """With `threaded` off it reads when asked, which suits a game that runs on the same clock."""

    def __init__(self, sensor: Sensor, clock: Clock, latency_ms: float, *, threaded: bool = True) -> None:
        self.latency_ms = latency_ms
        self._sensor = sensor
        self._clock = clock
        self._threaded = threaded
        self._memory: Mapping[str, Variable] = {}
        self._watched: Mapping[str, Variable] | None = None
        self._last: _Reading | None = None
        self._error: WaypadError | None = None
        self._over = threading.Event()
        self._check_stop: Callable[[], None] = lambda: None

    @contextlib.contextmanager
    def open(self, sequence: Sequence, check_stop: Callable[[], None]) -> Iterator[None]:
        """Begins only once a reading has every value that the sequence needs."""
        self._memory, self._check_stop = sequence.stage.memory, check_stop
        thread = threading.Thread(target=self._work, name="waypad sensor", daemon=True)
        try:
            self._watch(self._memory)
            call_sensor(self._sensor, "open")
            if self._threaded:
                thread.start()
                self._await_reading(_FIRST_READING_S)
            self._check_names(sequence, self.latest(self._memory).values)
            yield
        finally:
            self._over.set()
            if thread.is_alive():
                thread.join(0.5)
            with contextlib.suppress(WaypadError):
                call_sensor(self._sensor, "close")

    def _await_reading(self, patience_s: float) -> None:
        """Wait for one from the present addresses."""
        deadline = time.perf_counter() + patience_s  # the thread runs in real time, whatever the run's clock
        while not (self._error or (self._last and self._last.memory == self._memory)):
            if time.perf_counter() > deadline:
                raise SensorError(f"the sensor gave no reading in {patience_s:g} s. Check that the game is running.")
            self._check_stop()
            time.sleep(_GLANCE_S)

    @staticmethod
    def _check_names(sequence: Sequence, values: Mapping[str, float]) -> None:
        later = {name for stage in sequence.stages[1:] for name in stage.memory}
        known = [str(name) for name in values]
        faults = [
            Fault(place, f"the sensor gives no value {quoted(name)}. {suggest(name, known, 'values')}")
            for name, place in sequence.sensed.items()
            if name not in values and name not in later
        ]
        if faults:
            raise SequenceError(faults)

    def _watch(self, memory: Mapping[str, Variable]) -> None:
        if memory is not self._watched:
            call_sensor(self._sensor, "watch", memory)
            self._watched = memory

    def _read(self) -> None:
        memory = self._memory  # once, since the player's thread may change it at any moment
        known = self._last.values if self._last and self._last.memory is memory else {}
        self._watch(memory)
        began = self._clock.now_ms()
        values = read_numbers(self._sensor)
        ended = self._clock.now_ms()
        if gone := sorted(map(str, known.keys() - values.keys())):
            raise SensorError(f"the sensor has stopped giving {quoted(gone[0])}. Check that the game is in play.")
        self._last = _Reading(MappingProxyType(values), memory, began, ended)

    def _work(self) -> None:
        try:
            self._read()
            while not self._over.wait(_EVERY_S):
                self._read()
        except WaypadError as error:
            self._error = error

    def latest(self, memory: Mapping[str, Variable]) -> Sample:
        self._memory = memory or self._memory
        if self._threaded:
            self._await_reading(_STALE_MS / 1000)  # there is none just after a warp to other addresses
        else:
            self._read()
        if self._error:
            raise self._error
        assert self._last
        values, _, taken, arrived = self._last
        now = self._clock.now_ms()
        if now - arrived > _STALE_MS and not self._comes_back(arrived):
            raise SensorError("the sensor's last reading is stale: over 1 s old. Check that the game is running.")
        return Sample(values, now - taken)

    @property
    def gives_position(self) -> bool:
        return bool(self._last and "x" in self._last.values and "y" in self._last.values)

    def _comes_back(self, arrived: float) -> bool:
        """If this whole process was frozen, the thread was too, and reads again at once."""
        self._over.wait(2 * _EVERY_S)
        return bool(self._last and self._last.arrived != arrived)
