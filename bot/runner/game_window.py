"""Choosing the game's window once, for a pad and its sensors together."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from bot.capture.screen import ScreenSource
from bot.desktop.choosing import Ask
from bot.desktop.connecting import connect
from bot.desktop.interface import Desktop, DesktopError, Window
from bot.desktop.names import folded
from bot.devices import AnyPad
from bot.errors import PadOpenError, SensorError, WaypadError, quoted
from bot.pads.keyboard.pad import KeyboardPad
from bot.sensing.group import Sensors
from bot.sensors.seeing import ScreenSensor
from bot.sequence.screen import Screen

Windowed = KeyboardPad | ScreenSource


def windowed_devices(pad: AnyPad, sensors: Sensors) -> list[Windowed]:
    """List the devices that need the game's window: those that have a title first, and the pad before the sensors."""
    devices: list[Windowed] = [pad] if isinstance(pad, KeyboardPad) else []
    devices += (sensor.seeing.source for sensor in sensors if isinstance(sensor.seeing, ScreenSensor))
    return sorted(devices, key=lambda device: not device.title)


def connect_for(devices: list[Windowed]) -> contextlib.closing[Desktop]:
    return contextlib.closing(connect("vision" if any(isinstance(d, ScreenSource) for d in devices) else "keyboard"))


def give_windows(devices: list[Windowed], choose: Callable[[Windowed], Window]) -> list[Window]:
    """Give each device its window, and return those.

    A device that has a title takes that window. Any other takes the first that was chosen, and chooses only if there
    is none yet.
    """
    chosen: dict[str, Window] = {}
    for device in devices:
        title = folded(device.title or "") or next(iter(chosen), "")
        try:
            device.window = chosen[title] = chosen.get(title) or choose(device)
        except DesktopError as error:
            raise (PadOpenError if isinstance(device, KeyboardPad) else SensorError)(str(error)) from error
    return list(dict.fromkeys(chosen.values()))


def choose_game_window(
    pad: AnyPad,
    sensors: Sensors,
    screen: Screen | None,
    ask: Ask | None,
    say: Callable[[str], None],
    *,
    is_chosen: bool = False,
) -> None:
    """Give the keyboard pad and each `screen` sensor its window, and say which. Call this before they are claimed.

    The window of a game that has just been started `is_chosen` already.
    """
    if not (devices := windowed_devices(pad, sensors)):
        return
    for sensor in sensors:
        if isinstance(sensor.seeing, ScreenSensor):
            sensor.use_screen(screen or Screen())
    try:
        connection = connect_for(devices)
    except WaypadError:
        return  # each device says so as it opens, after any fault of the sequence
    with connection as desktop:
        windows = give_windows(devices, lambda device: (is_chosen and device.window) or device.choose(desktop, ask))
    for window in windows:
        say(f"The game's window is {quoted(window.title)}.")
