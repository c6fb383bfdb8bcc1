"""A click in the app takes the focus from the game, and keys go only to a game that has it."""

from __future__ import annotations

import contextlib

from bot.editor.jobs import Rig
from bot.errors import WaypadError
from bot.plugins import make_pad
from bot.runner.game_window import connect_for, windowed_devices
from bot.sensing.group import Sensors


def bring_forward(rig: Rig) -> None:
    """Ask for the game's window to get the focus. If that fails, the run says where to click."""
    with contextlib.suppress(WaypadError):
        if devices := windowed_devices(make_pad(rig.pad), Sensors(rig.sensors)):
            with connect_for(devices) as desktop:
                desktop.activate(devices[0].choose(desktop))
