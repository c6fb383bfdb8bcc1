"""Tells which screen the game has settled on, through lag, fades and values that are still being read."""

from __future__ import annotations

from bot.planner.deciders.awaiting import look_for
from bot.planner.records import Asking, StepRun
from bot.planner.task import Task
from bot.planner.timebase import INSTANT

_STEADY_MS = 250  # beyond the stage's latency. A screen that only flashes by is neither acted on nor arrived at.


def settled_screen(task: Task, run: StepRun, left: str | None) -> Asking[str]:
    """Return the name of a screen once it has stayed for a moment, or "" once none has been met for `patience`.

    The one that should have been `left` must stay for `patience` too, since the game may only be slow to answer. A
    screen that cannot be told holds up those after it for as long, and then counts as not met.
    """
    context, clock, screens = task.context, task.context.clock, task.context.world.screens
    patience = context.timebase.exact(context.world.stage.patience) - INSTANT
    steady = context.timebase.from_ms(_STEADY_MS + context.world.stage.latency_ms(context.sequence.tempo))
    names = [name for screen in screens.values() for name in screen.when.names]
    unknown_since: dict[int, float] = {}

    def glance() -> str | None:
        met, unknown = task.scope.first_met(screen.when for screen in screens.values())
        for told in {*range(len(screens) if met is None else met + 1)} - {*unknown}:
            unknown_since.pop(told, None)
        untold = [unknown_since.setdefault(index, clock.now) for index in unknown]
        if untold and task.scope.is_being_read(names, max(untold)):
            return None
        if any(clock.now - since < patience for since in untold):
            return None
        return "" if met is None else list(screens)[met]

    last_met, met_since, blank_since = "", clock.now, None
    while True:
        yield from look_for(task, names)
        if seen := glance():
            met_since = met_since if seen == last_met else clock.now  # a logo that blinks is still one screen
            last_met, blank_since = seen, None
            if clock.now - met_since >= (max(patience, steady) if seen == left else steady):
                return seen
        elif seen is not None:
            blank_since = clock.now if blank_since is None else blank_since
            if clock.now - blank_since >= patience:
                return ""
        yield task.tick(run)
