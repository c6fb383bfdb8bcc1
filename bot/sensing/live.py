"""Joins the readers' samples into one reading for the planner, and ends the run if a sensor fails or falls silent."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping
from types import MappingProxyType

from bot.clock import Bell, Clock
from bot.devices import SensorValues
from bot.errors import SensorError, quoted
from bot.formatting import show_ms
from bot.geometry import Point
from bot.planner.readings import POSITION, Reading, Sight
from bot.planner.records import ReadingWanted
from bot.sensing.adapter import no_number
from bot.sensing.group import Sensors, merged
from bot.sensing.needs import check_names, emulator_for
from bot.sensing.reader import SensorReader
from bot.sequence import limits
from bot.sequence.memory import Variable
from bot.sequence.model import Sequence

_FIRST_READING_MS = 10_000
_GLANCE_MS = 20
_FROZEN_MS = 100  # the player looks in far more often than this, unless the whole host has stood still


class LiveSensing:
    def __init__(
        self,
        sequence: Sequence,
        sensors: Sensors,
        clock: Clock,
        latency_ms: float,
        every_ms: float,
        *,
        may_save: bool,
    ) -> None:
        self._sequence, self._clock, self._latency_ms, self._every_ms = sequence, clock, latency_ms, every_ms
        self._sensors, self._news = sensors, Bell()
        self._readers = [SensorReader(sensor, clock, every_ms, self._news) for sensor in sensors]
        self._may_be_held_up = [reader for reader in self._readers if reader.sensor.may_be_held_up]
        self._silences: dict[SensorReader, tuple[float | None, float]] = {}
        self._coordinates = {*POSITION, *(name for body in sequence.all_bodies.values() for name in body.sensed_names)}
        self._numbers = self._coordinates | sequence.numbers
        """The values that may not be text."""
        self._memory: Mapping[str, Variable] = {}
        self._sight: Sight | None = None
        self._may_save = may_save
        self._last_given: Reading | None = None
        self._checked_at = self._fresh_from = -math.inf
        self.has_lacked_position = False
        self._notes: dict[str, str] = {}

    @contextlib.contextmanager
    def open(self, first: ReadingWanted | None, check_stop: Callable[[], None]) -> Iterator[None]:
        """Begin the block only once a reading has a name for every value that the sequence needs."""
        now_ms = self._clock.now_ms
        with contextlib.ExitStack() as stack:
            stage = self._sequence.stage
            if first:
                self._aim(first.memory, first.sight, first.position)
            else:
                self._aim(stage.memory, Sight(stage.screen) if stage.screen else None, (0, 0))
            for reader in self._readers:
                stack.callback(reader.close)
                reader.open()
            patience_ms = max([_FIRST_READING_MS, *(reader.sensor.patience_ms for reader in self._readers)])
            deadline = now_ms() + patience_ms
            while not self._await_readings(_GLANCE_MS):
                began = now_ms()
                check_stop()
                deadline += now_ms() - began  # it may have sat out a pause, with the game out of sight
                if now_ms() > deadline:
                    message = f"the sensor gave no reading in {patience_ms / 1000:g} s."
                    raise SensorError(f"{message} {self.why_unseen() or 'Check that the game is running.'}")
            check_names(self._sequence, self._sensors, self._joined(), self._memory)
            self._checked_at = self._clock.now_ms()
            yield

    def prepare(self, request: ReadingWanted) -> None:
        """Pass on what to read and where to look, and an order for the emulator."""
        is_new = request.memory is not self._memory or request.sight is not self._sight
        self._aim(request.memory, request.sight, request.position)
        if is_new:
            self._last_given = None
            self.expect(self._clock.now_ms())
        for sensor in self._sensors if request.wanted else ():
            if sensor.seeing:
                sensor.seeing.want(request.wanted)
        if order := request.order:
            emulator = emulator_for(order.word, self._sensors, may_save=self._may_save)
            self._readers[self._sensors.index(emulator)].give(order)

    def _aim(self, memory: Mapping[str, Variable], sight: Sight | None, position: Point) -> None:
        self._memory, self._sight = memory, sight
        for reader in self._readers:
            reader.position, reader.sight, reader.memory = position, sight, memory

    def why_unseen(self) -> str | None:
        """Return the advice of the first sensor that cannot see the game just now."""
        for reader in self._may_be_held_up:
            if reason := reader.unseen or reader.sensor.held_up():
                if reader.error:  # such as a game that was closed while it was minimised
                    raise reader.error
                return reason
        return None

    def before_a_freeze(self, due_ms: float) -> Reading | None:
        """If the host was frozen at this time, give the reading before. A later one would date a reaction back."""
        self.check()
        return self._last_given if due_ms < self._fresh_from else None

    @property
    def notes(self) -> list[str]:
        return [*self._notes.values(), *(note for sensor in self._sensors for note in sensor.notes())]

    def expect(self, wall_ms: float) -> None:
        """A reading will be wanted at this time."""
        for reader in self._readers:
            reader.expect(wall_ms)

    def wait(self, ms: float) -> bool:
        """Wait at most this long for readings that will do, and tell whether there are some."""
        self.check()
        return self._await_readings(ms)

    def reading(self, played_by: Callable[[float, float], float], at_ms: float) -> Reading:
        """Join the newest samples. `played_by` tells how far the plan had been played by a wall time."""
        values = self._joined()
        for name in self._numbers & values.keys():
            if isinstance(value := values[name], str):
                raise no_number(name, value)
            if value and abs(value) > limits.NUMBER and name in self._coordinates:
                values[name] = None
                message = f"Warning: the sensor read {quoted(name)} as {value:.3g}, which is no place on any stage."
                self._notes.setdefault(name, f"{message} It was taken as unknown. Check its address and type.")
        for name in self._sequence.texts & self._sequence.sensed.keys():
            if isinstance(value := values.get(name), float):
                message = f"the sensor read {quoted(name)} as the number {value:g}, and the sequence needs text."
                raise SensorError(f"{message} Compare it with a number, without quotes.")
        known = {name: value for name, value in values.items() if value is not None}
        self.has_lacked_position |= "x" not in values or "y" not in values
        samples = [reader.last for reader in self._readers if reader.last]
        placed = [sample for sample in samples if "x" in sample.values or "y" in sample.values]
        taken_ms = min(sample.taken_ms - sample.age_ms for sample in placed or samples)
        orders_done = sum(sample.orders_done for sample in samples)
        # Finer times would mean nothing, and would be most of a journal's size.
        shows_ms, taken_ms = round(played_by(taken_ms - self._latency_ms, at_ms), 2), round(taken_ms, 2)
        unknown = frozenset(values.keys() - known.keys())
        self._last_given = Reading(MappingProxyType(known), unknown, shows_ms, taken_ms, orders_done)
        return self._last_given

    def check(self) -> None:
        """Raise a sensor's failure. Time in which the host was frozen does not count as silence."""
        now = self._clock.now_ms()
        passed, self._checked_at = now - self._checked_at, now
        if passed > _FROZEN_MS:
            self._fresh_from = now - _GLANCE_MS  # what was read before may be long out of date
            self.expect(now)
        for reader in self._readers:
            if reader.error:
                raise reader.error
            since, (before, silent_ms) = reader.reading_since, self._silences.get(reader, (None, 0))
            silent_ms = silent_ms + min(passed, _FROZEN_MS) if since is not None and since == before else 0
            self._silences[reader] = since, silent_ms
            if silent_ms > (patience_ms := reader.patience_now_ms):
                message = f"the sensor's last reading is stale: it has been silent for {show_ms(patience_ms)}."
                raise SensorError(f"{message} Check that the game is running.", is_game_lost=True)

    def _await_readings(self, ms: float) -> bool:
        if ms > 0 and not self._has_readings():
            self._clock.wait(self._news, ms)
        return self._has_readings()

    def _has_readings(self) -> bool:
        for reader in self._readers:
            if reader.error:
                raise reader.error
            if not ((last := reader.last) and last.memory is self._memory and last.sight is self._sight):
                return False
            if last.taken_ms < self._fresh_from or reader.unseen:
                return False
        return True

    def _joined(self) -> SensorValues:
        return merged(reader.last.values for reader in self._readers if reader.last)
