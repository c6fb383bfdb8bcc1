"""The stage chooses the motion model."""

from __future__ import annotations

from bot.geometry.legs import SQRT2
from bot.planner.motion.analog import Analog
from bot.planner.motion.eight_way import EightWay
from bot.planner.motion.model import Motion
from bot.planner.motion.tiles import Tiles
from bot.planner.timebase import Timebase
from bot.sequence.stage import Stage


def motion_of(stage: Stage, timebase: Timebase) -> Motion | None:
    """Give the stage's model, or None if it has no `unit`."""
    if not stage.unit:
        return None
    if stage.tiles:
        return Tiles(stage, timebase, None)
    if stage.walk == "analog":
        return Analog(stage, timebase, SQRT2)
    return EightWay(stage, timebase, None if stage.diagonal == "none" else stage.diagonal)
