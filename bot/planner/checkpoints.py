"""A checkpoint is all that a plan knew as it came to a labelled step, so that another plan can carry on from there.

Nothing before the label is worked out again, since only the game could tell how that went. The new plan goes straight
down the checkpoint's path, and each step on the way takes up the pass, the branch or the call that it was in.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from bot.planner.records import Checkpoint, Inside, Level
from bot.sequence.variables import Value

if TYPE_CHECKING:
    from bot.planner.task import Task


class Checkpoints:
    def __init__(self) -> None:
        self.last: Checkpoint | None = None
        self.laps = 0
        """The sequence's outermost loops have made this many whole passes."""

    def reach(self, task: Task) -> None:
        """The task has just begun a labelled step."""
        path = [Level(run.written, _as_it_is_now(run.inside)) for run in task.open_runs]
        actor, world, clock, to_ms = task.actor, task.world, task.clock, task.timebase.to_ms
        position = None if actor.starts_where_seen else actor.position
        times = clock.now_ms, to_ms(clock.sync)
        self.last = Checkpoint(
            tuple(path),
            task.store.variables,
            world.entered,
            position,
            actor.waypoint,
            task.held.state,
            *times,
            world.collected,
        )
        task.is_reacting = False  # the rest of an `else` that has the label will be played again

    def keep(self, changes: Mapping[str, Value], *, are_amounts: bool) -> None:
        """These count what has befallen the run, so they stand even if the steps since the label are played again."""
        if self.last:
            variables = dict(self.last.variables)
            for name, value in changes.items():
                variables[name] = cast("float", variables[name]) + cast("float", value) if are_amounts else value
            self.last = self.last._replace(variables=variables)


def _as_it_is_now(inside: Inside) -> Inside:
    return inside._replace(parameters=dict(inside.parameters)) if inside.parameters else inside


def restore(checkpoint: Checkpoint, task: Task) -> None:
    """Its variables come as --set does."""
    timebase, actor, held = task.timebase, task.actor, checkpoint.held
    task.clock.move_to(timebase.nearest(timebase.from_ms(checkpoint.at_ms)))
    task.clock.sync_at(timebase.from_ms(checkpoint.sync_ms))
    for stage in checkpoint.stages:
        task.world.enter(stage)
    task.world.change_bodies(remove=checkpoint.collected)
    if checkpoint.position:
        actor.jump(checkpoint.position)
        actor.aim(checkpoint.waypoint or checkpoint.position)
        task.world.note_placing()
    else:
        actor.start_where_seen()
    task.held.press(held.buttons, task.family)
    task.held.tilt(held.left, held.right, task.family)
    task.way_in.extend(checkpoint.path)
