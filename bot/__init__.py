"""Waypad: YAML waypoints in, exactly timed gamepad presses out.

The names listed in `__all__` are the public interface. The modules inside this package are not.
"""

from bot.api import load, plan, play
from bot.errors import PadError, PadOpenError, PadUnavailableError, UsageError, WaypadError
from bot.gamepad import Button, Direction, Hold, PadState
from bot.geometry.legs import CalcPosition
from bot.player.report import Report, RunError
from bot.sequence.faults import SequenceError
from bot.sequence.model import Sequence

__all__ = [
    "Button",
    "CalcPosition",
    "Direction",
    "Hold",
    "PadError",
    "PadOpenError",
    "PadState",
    "PadUnavailableError",
    "Report",
    "RunError",
    "Sequence",
    "SequenceError",
    "UsageError",
    "WaypadError",
    "load",
    "plan",
    "play",
]
