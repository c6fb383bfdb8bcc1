"""A run of bare waypoints, straight to holds. Long routes are made of these, and this is about three times as quick.

It gives just what the performer and the timeline would, and is used only where nothing can cut a leg short.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from bot.gamepad import OPPOSITES, Direction, PadState
from bot.planner.performer import Performer
from bot.planner.records import PlannedHold, Purpose, Span
from bot.planner.timeline import Timeline
from bot.planner.window import Window
from bot.planner.world import World
from bot.sequence.steps import Step, To

_DPAD = frozenset().union(*OPPOSITES)


def is_bare(step: Step) -> bool:
    return (
        type(step) is To
        and type(step.to) is tuple
        and step.at is None
        and step.speed == 1
        and not (step.hold or step.during or step.within or step.timeout)
    )


def may_stride(world: World, timeline: Timeline) -> bool:
    can_walk = world.motion and world.waypoint and not world.pressed & _DPAD
    return bool(can_walk and not world.tracker and timeline.start is not None and timeline.horizon == math.inf)


def stride(
    steps: list[Any], world: World, timeline: Timeline, window: Window, performer: Performer
) -> Iterator[PlannedHold]:
    assert world.motion and timeline.start is not None
    leg, velocities, origin, bodies = world.motion.leg, world.motion.velocities, timeline.start, world.bodies
    to_ms, frames, walk = world.timebase.to_ms, world.timebase.frames, Purpose.WALK
    states: dict[Direction, PadState] = {}
    for step in steps:
        cue = window.begin(step, None, lead=True)
        world.waypoint = cue.target = performer.locate(step.to, step.where)
        for way, length in leg(world.position, step.to, 1.0):
            if way not in states:
                states[way] = timeline.compose(Span(cue, length, walk), way)
                world.note_time_passing()
            timeline.state = state = states[way]
            began, start, (x_speed, y_speed) = world.now, world.position, velocities[way]
            world.position = end = start[0] + x_speed * length, start[1] + y_speed * length
            world.now = began + length
            at_ms, ms = to_ms(began - origin), to_ms(length)
            yield PlannedHold(
                state, at_ms, ms, frames(length), cue.line, cue, walk, way, start, end, (), bodies, False, None
            )
