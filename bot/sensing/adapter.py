"""A sensor, wrapped once into the full interface, so that nothing later asks what it can do."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from bot.devices import AnySensor, Sensor, SensorValues
from bot.errors import SensorError, UsageError, WaypadError, quoted
from bot.geometry import Point
from bot.plugins import bind, build, own_method
from bot.sensing.pointers import Follower
from bot.sensors.seeing import SeeingSensor
from bot.sequence import limits
from bot.sequence.memory import Variable
from bot.sequence.screen import Screen

if TYPE_CHECKING:
    from bot.vision.images import Image

_LONGEST_PATIENCE_MS = 3_600_000


class SensorAdapter:
    """Has each method of `Sensor`. It follows pointers for the plug-in, and checks what that gives."""

    def __init__(self, given: str | AnySensor) -> None:
        self.plugin = plugin = build("sensor", given) if isinstance(given, str) else given
        if not own_method(plugin, Sensor.read):
            raise UsageError(f"a {type(plugin).__name__} is no sensor: it has no read() method.")
        self.seeing = plugin if isinstance(plugin, SeeingSensor) else None
        self.open, self._close = bind(plugin, Sensor.open), bind(plugin, Sensor.close)
        self.use_screen, self.look_near = bind(plugin, Sensor.use_screen), bind(plugin, Sensor.look_near)
        self.held_up, self.is_paused = bind(plugin, Sensor.held_up), bind(plugin, Sensor.is_paused)
        self.claims, self._notes = bind(plugin, Sensor.claims), bind(plugin, Sensor.notes)
        self.use_slots, self.read_ram = bind(plugin, Sensor.use_slots), bind(plugin, Sensor.read_ram)
        self.finds_game = bind(plugin, Sensor.finds_game) if own_method(plugin, Sensor.finds_game) else None
        orders = {"load": Sensor.load_state, "save": Sensor.save_state}
        self.orders = {word: bind(plugin, method) for word, method in orders.items() if own_method(plugin, method)}
        """What it can do to save states, by the step's word."""
        self.takes_a_screen, self.reads_ram, self.tells_pauses, self.may_be_held_up = (
            bool(own_method(plugin, method))
            for method in (Sensor.use_screen, Sensor.read_ram, Sensor.is_paused, Sensor.held_up)
        )
        watch = bind(plugin, Sensor.watch) if own_method(plugin, Sensor.watch) else None
        self._follower = Follower(watch, bind(plugin, Sensor.read))
        self.watch = self._follower.watch
        self.patience_ms = _patience_of(plugin)

    def aim(self, memory: Mapping[str, Variable], screen: Screen | None, near: Point | None) -> None:
        """Tell it what to read, outside a run."""
        self.watch(memory)
        if screen:
            self.use_screen(screen)
            if near:
                self.look_near(near, True)

    def read(self) -> SensorValues:
        """Take one reading, in which each value is a finite number, text, or None if it is unknown."""
        given = self._follower.read()
        if not isinstance(given, Mapping):
            raise SensorError(f"the sensor gave {quoted(repr(given))}, and not a mapping of names to numbers.")
        values = {name: _checked(name, value) for name, value in given.items()}
        for capital in "XY":
            if capital in values:
                values.setdefault(capital.lower(), values[capital])
        return values

    def each_reading(self) -> Iterator[SensorValues]:
        """Yield a reading for each frame of a recording, and otherwise for ever. A name that drops out is unknown."""
        if self.seeing and self.seeing.source.is_recording:
            yield from self.seeing.read_each_frame()
            return
        last: SensorValues = {}
        while True:
            yield (last := dict.fromkeys(last) | self.read())

    @property
    def age_ms(self) -> float:
        age_ms = getattr(self.plugin, "age_ms", 0)
        return age_ms if isinstance(age_ms, int | float) and 0 < age_ms < math.inf else 0

    @property
    def picture_changes(self) -> int | None:
        return getattr(self.plugin, "picture_changes", None)

    @property
    def frame(self) -> Image | None:
        return self.seeing.frame if self.seeing else None

    def notes(self) -> list[str]:
        """Return its lines for the report. One that fails to give them has none."""
        with contextlib.suppress(WaypadError):
            return list(map(str, self._notes() or ()))
        return []

    def close(self) -> None:
        with contextlib.suppress(WaypadError):  # what was read, or the fault that ended the reading, is worth more
            self._close()


def _checked(name: str, value: Any) -> float | str | None:
    if isinstance(value, str) and len(value) > limits.TEXT:
        raise SensorError(f"the sensor's {quoted(str(name))} is past the limit of {limits.TEXT:,} characters.")
    if value is None or isinstance(value, str):
        return value
    with contextlib.suppress(TypeError, ValueError):
        if not isinstance(value, bytes):
            try:
                return number if math.isfinite(number := float(value)) else None
            except OverflowError:
                return None
    raise no_number(name, value)


def no_number(name: str, value: object) -> SensorError:
    return SensorError(
        f"the sensor read {quoted(str(name))} as {quoted(str(value))}, which is not a number. "
        "Make it give a number, or None for what it cannot tell."
    )


def _patience_of(plugin: object) -> float:
    patience_ms = getattr(plugin, "patience_ms", None) or Sensor.patience_ms
    if not (isinstance(patience_ms, int | float) and 0 < patience_ms <= _LONGEST_PATIENCE_MS):
        raise SensorError(
            f"the sensor's patience_ms is {quoted(repr(patience_ms))}. Give 1 to {_LONGEST_PATIENCE_MS:,}."
        )
    return patience_ms
