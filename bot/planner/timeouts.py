"""How long a step may wait for a condition."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bot.formatting import show_ms
from bot.planner.records import StepFailure, StepRun, Tripwire, Wait
from bot.planner.task import Task
from bot.sequence.quantities import Duration
from bot.sequence.values import Limit

_HOOKS_SHARE = 10  # without a bound on what hooks are spared, one that fires again and again would make a wait endless
_AGES = 10**15


class Timeout(NamedTuple):
    length: float
    shown: str
    remedy: str


def own_timeout(limit: Limit | None, task: Task) -> Timeout | None:
    """Return the time-out that is written on a step."""
    if not isinstance(limit, Duration):
        return None
    return Timeout(task.context.timebase.exact(limit), str(limit), "Allow a longer `timeout`")


def stage_timeout(task: Task, *, at_least: float = 0) -> Timeout | None:
    """Return the time-out of a wait that has none written on it."""
    if not (timeout := own_timeout(task.context.world.stage.timeout, task)) or task.ends_with_the_walk:
        return None
    shown = timeout.shown if at_least <= timeout.length else show_ms(task.context.timebase.to_ms(at_least))
    return Timeout(max(timeout.length, at_least), shown, "Give the step a longer `timeout`, which may be `never`")


def spare(timeout: Timeout, task: Task) -> float:
    """Return for how long hooks' steps may put a time-out off."""
    usual = own_timeout(task.context.world.stage.timeout, task)
    return math.ceil(_HOOKS_SHARE * max(timeout.length, usual.length)) if usual else _AGES


@contextlib.contextmanager
def waiting(task: Task, run: StepRun, words: Callable[[], str]) -> Iterator[None]:
    """Mark the holds of the block as a wait, so that a run whose time is up in it can say so."""
    outer, run.wait = run.wait, Wait(run.step.where, run.line, task.context.clock.now_ms, words, run.wait)
    yield
    run.wait = outer


@contextlib.contextmanager
def failing_after(timeout: Timeout | None, task: Task, run: StepRun, words: Callable[[], str]) -> Iterator[None]:
    """Fail a step whose block outlasts a time-out, unless a plan has had to guess how long it took."""
    context, guesses = task.context, task.context.events.guesses
    if not timeout:
        yield
        return

    def overdue() -> StepFailure | None:
        message = f"timed out after {timeout.shown}: {words()}. {timeout.remedy}."
        return StepFailure(run.step.where, message) if context.events.guesses == guesses else None

    due = context.timebase.at_least(context.clock.now + timeout.length)
    with task.tripwires.over(Tripwire(due, overdue, needs_reading=False, works_blind=True, spare=spare(timeout, task))):
        yield
