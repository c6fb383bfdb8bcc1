"""A reader takes one sensor's readings in the background, so that a slow one delays no press and no release."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bot.clock import Bell, Clock, Recent, Work, Worker
from bot.devices import SensorValues
from bot.errors import SensorError, WaypadError, describe
from bot.geometry import Point
from bot.planner.readings import Sight
from bot.planner.records import Order
from bot.sensing.adapter import SensorAdapter
from bot.sequence.memory import Variable

_ORDER_MS = 10_000
_MARGIN_MS = 1.0
_FRAME_POLL_MS = 2.0
_IN_DEMAND_MS = 50


class Sample(NamedTuple):
    values: SensorValues
    """A name that has dropped out is here too, as None."""
    memory: Mapping[str, Variable]
    taken_ms: float
    """The earliest time at which it can have been taken, so that no walk overshoots."""
    orders_done: int
    sight: Sight | None
    age_ms: float
    """What it shows is this much older than `taken_ms`."""


def _seen_names(sight: Sight | None) -> Iterable[str]:
    return sight.screen.names if sight else ()


class SensorReader:
    """A thread that reads just in time for the moment that it is told to `expect`, and otherwise every `every_ms`.

    A reading that has an age comes from frames, which arrive by themselves. While such readings are in demand it
    watches for each new frame, so that the work on it is done before the tick that needs it.
    """

    def __init__(self, sensor: SensorAdapter, clock: Clock, every_ms: float, news: Bell) -> None:
        self.sensor = sensor
        self._clock, self._every_ms, self._news = clock, every_ms, news
        self.memory: Mapping[str, Variable] = {}
        """The next reading comes from these addresses."""
        self.sight: Sight | None = None
        self.position: Point = (0, 0)
        """The character should be here. It is set before `sight`, and read after it."""
        self.unseen: str | None = None
        """The sensor's advice, if it could not see the game at its newest reading. That one is not to be acted on."""
        self._shown: Sight | None = None
        self._told: Point | None = None
        self.last: Sample | None = None
        self.error: WaypadError | None = None
        self.reading_since: float | None = None
        """The reading that is under way began at this time."""
        self._watched: Mapping[str, Variable] | None = None
        self._cost = Recent()
        self._orders: deque[Order] = deque()
        self._orders_done = 0
        self._expected_at = self._served_for = math.inf
        self._guess = math.inf  # it will wake in time for this without being rung, which saves a wake at every tick
        self._wake, self._is_over = Bell(), False
        self._worker: Worker | None = None

    def open(self) -> None:
        self._watch(self.memory)
        self._show(self.sight)
        self.sensor.open()
        self._worker = self._clock.start(self._work(), "sensor")

    def close(self) -> None:
        self._is_over = True
        self._wake.ring()
        if self._worker:
            self._worker.join(0.5)
        self.sensor.close()
        if self._worker and self.sensor.seeing:  # a process that ends while a thread is inside OpenCV is aborted
            self._worker.join(self.sensor.patience_ms / 1000)

    def expect(self, wall_ms: float) -> None:
        self._expected_at = wall_ms
        if wall_ms < self._guess - _MARGIN_MS / 2:
            self._wake.ring()

    def give(self, order: Order) -> None:
        """Have this carried out before the next reading."""
        self._orders.append(order)
        self._wake.ring()

    @property
    def patience_now_ms(self) -> float:
        return self.sensor.patience_ms + _ORDER_MS * bool(self._orders)

    def _read(self) -> None:
        while self._orders:
            self.reading_since = self._clock.now_ms()
            self.sensor.orders[self._orders[0].word](self._orders[0].slot)
            self.reading_since, self._orders_done = None, self._orders_done + 1
            self._orders.popleft()
        memory, sight, last = self.memory, self.sight, self.last  # once, since the player's thread may change them
        self.reading_since = began = self._clock.now_ms()
        self._watch(memory)
        self._show(sight)
        values, unseen = self.sensor.read(), self.sensor.held_up()
        if last and last.values.keys() != values.keys():  # only the names that the last stage listed may go
            gone = {*last.memory, *_seen_names(last.sight)} - {*memory, *_seen_names(sight)}
            values = {name: None for name in last.values if name not in gone} | values
        self._cost.add(self._clock.now_ms() - began)
        if not unseen:
            self.last = Sample(values, memory, began, self._orders_done, sight, self.sensor.age_ms)
        self.unseen, self.reading_since = unseen, None

    def _show(self, sight: Sight | None) -> None:
        if not sight:
            return
        position, is_new = self.position, sight is not self._shown
        if not self._shown or sight.screen is not self._shown.screen:
            self.sensor.use_screen(sight.screen)
        if sight.is_placed if is_new else position != self._told:
            self.sensor.look_near(position, is_new)
        self._shown, self._told = sight, position

    def _watch(self, memory: Mapping[str, Variable]) -> None:
        if memory is not self._watched:
            self.sensor.watch(memory)
            self._watched = memory

    def _work(self) -> Work:
        try:
            while not self._is_over:
                self._read()
                self._news.ring()
                yield from self._rest()
        except GeneratorExit:
            raise
        except BaseException as error:
            self.error = (
                error if isinstance(error, WaypadError) else SensorError(f"the sensor failed: {describe(error)}")
            )
            self._news.ring()

    def _rest(self) -> Work:
        ahead_ms, spare_ms = _MARGIN_MS + 1.5 * self._cost.usual_most(), self._every_ms
        if self.last and self.last.age_ms and abs(self._clock.now_ms() - self._expected_at) < _IN_DEMAND_MS:
            spare_ms = min(spare_ms, _FRAME_POLL_MS)
        while not self._is_over and spare_ms > 0 and not self._orders:
            expected, now = self._expected_at, self._clock.now_ms()
            if expected != self._served_for and expected - ahead_ms - now < _MARGIN_MS / 2:
                self._guess, self._served_for = 2 * expected - self._served_for, expected
                return
            if expected != self._served_for or not self._guess - ahead_ms > now:
                self._guess = math.inf if expected == self._served_for else expected
            nap_ms = min(spare_ms, self._guess - ahead_ms - now)
            if expected == self._expected_at and not (yield self._wake, nap_ms):
                spare_ms -= nap_ms
