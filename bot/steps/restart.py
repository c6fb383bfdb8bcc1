"""`restart` ends the game and starts it again. Other steps can do the same through the functions here."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from bot.planner.deciders import decider
from bot.planner.records import RECOVER, RESTART, GameFailure, Request, StepRun
from bot.planner.step_runner import ActionStep
from bot.planner.task import Task
from bot.sequence import values
from bot.sequence.parser import Parser, key
from bot.sequence.quantities import Duration
from bot.sequence.steps import step_kind


def is_game_lost(task: Task) -> bool:
    """Tell whether the game has closed, crashed or frozen. Until a restart, no value is known and no press arrives."""
    return task.context.readings.outage is not None


def restart_game(
    task: Task, run: StepRun, *, is_recovery: bool = True, assume: Duration | None = None
) -> Iterator[Request]:
    """Let go of everything and restart the game. End once the pad and the sensors have it again.

    The run bounds how often it restarts the game to recover, but not how often the sequence does so as a matter of
    course.
    """
    context = task.context
    order = RECOVER if is_recovery or is_game_lost(task) else RESTART
    context.events.tell(run, "ending the game and starting it again")
    context.checks.released(context.held.buttons, context.held.buttons)
    context.held.release(context.held.buttons, sticks=True)
    was_reacting, task.is_reacting = task.is_reacting, True  # and so it goes on without the game
    try:
        with contextlib.suppress(GameFailure):
            (tick := task.tick(run)).asks_hooks = False
            yield tick  # which carries what has been said and decided, before the long wait
    finally:
        task.is_reacting = was_reacting
    context.world.forget_placing()
    yield from decider(task).restart(order, run, assume)
    if context.readings.position_names:
        context.actor.jump(context.readings.position or context.actor.position)
        context.actor.start_where_seen()


@step_kind("restart")
class Restart(ActionStep):
    restart: str = key(values.words("game"), "End the game and start it again, by its `launch` in games.yaml.")
    assume: Duration | None = key(values.duration, "The time that a plan takes this to last.", None)

    def note(self, parser: Parser) -> None:
        parser.needs.setdefault(self.word, []).append((self.where, None))

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        if task.may_lead(self):
            yield from restart_game(task, run, is_recovery=task.is_reacting or task.is_retrying, assume=self.assume)

    def words(self) -> str:
        return "restart game"
