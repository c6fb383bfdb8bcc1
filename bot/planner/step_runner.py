"""The step runner performs lists of steps, and keeps the books that no step should have to.

It counts steps, passes and laps, takes a checkpoint at each label, and notes which steps `check` has yet to try. A plan
that starts from a checkpoint is led straight down to it here, so a step that has others inside it only has to perform
them through these functions.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bot.planner.deciders import decider
from bot.planner.excerpt import Finished
from bot.planner.lengths import Lengths
from bot.planner.records import (
    Action,
    Asking,
    Caught,
    GameFailure,
    Leaving,
    Level,
    Look,
    Purpose,
    Request,
    Script,
    Skipped,
    Start,
    StepFailure,
    StepRun,
    StepState,
)
from bot.planner.search import Found
from bot.planner.task import Role, Task
from bot.sequence import limits
from bot.sequence.routines import Routine
from bot.sequence.steps import Broken, Step
from bot.sequence.variables import Value


@dataclass(slots=True, kw_only=True, eq=False)
class ActionStep(Step):
    """Base of each kind of step that does something."""

    def perform(self, task: Task, run: StepRun) -> Iterable[Request]:
        """Do what the step means. One that takes time is a generator of actions for the scheduler."""
        raise NotImplementedError

    def opening(self, task: Task) -> list[Step] | None:
        """Return the steps that it is sure to begin with, or None if it acts or decides by itself.

        The list is empty for a step that takes no time, and that does not care where the character is.
        """
        return None

    def sequels(self, run: StepRun, done: list[Step]) -> list[list[Step]]:
        """Return each list of steps that it may perform once `done` is over. An empty one means that it may end."""
        return [[]]

    @classmethod
    def stand_in(cls, task: Task) -> None:
        """Do the least that a faulty step of this kind would have done, so that `check` can go on past it."""
        if cls.may_move:
            task.context.actor.aim(None)


class Choice(NamedTuple):
    steps: list[Step] | None
    why: str
    is_guess: bool


# Lists of steps


def perform_steps(task: Task, steps: list[Step], parent: StepRun | None) -> Script:
    context, lead, open_runs = task.context, task.leads, task.open_runs
    world, readings, way_in = context.world, context.readings, context.checkpoints.way_in
    if (depth := len(open_runs)) > limits.STEP_DEPTH and parent:
        raise context.faults.fatal(parent.step.where, limits.TOO_DEEP)
    level = way_in.popleft() if way_in and way_in[0].among is steps and lead else None
    count = steps.index(level.step) if level else 0
    if parent and lead:
        parent.enters = None
    try:
        for step in steps[count:] if count else steps:
            run = context.progress.begin(step, steps, parent, world.stage, context.actor.position, lead, level)
            open_runs[depth:], count = (run,), count + 1
            if level and way_in:
                run.state, run.enters = level.state, way_in[0].among
                run.memory = level.earlier.memory if level.earlier else None
            _keep_books(task, run)
            if readings.live and (readings.memory is not world.memory or readings.sight is not world.sight):
                yield Look(urgent=False)  # the first reading from these addresses, or of this screen
                run.resume.position = run.resume.position if parent else context.actor.position
            if step.label and lead and context.progress.start is not None and not run.enters:
                context.checkpoints.last = context.checkpoint(open_runs)
                task.is_reacting = False  # the rest of an `else` that has the label will be played again
            try:
                if step.at is not None:
                    yield from await_start(task, run)
                yield from perform_step(task, run)
            except Skipped:
                pass
            except Leaving as left:
                if left.run is not run:
                    raise
            if level:
                level = None
                way_in.clear()
            if task.tripwires.active:
                yield from task.tripwires.ask_between_steps()
    finally:
        del open_runs[depth:]
        context.note_reached(steps, count, task.scope.parameters)


def _keep_books(task: Task, run: StepRun) -> None:
    context, step = task.context, run.written
    if context.search and task.leads and context.search.is_over(task.open_runs):
        raise Found(tuple(Level(each.written, each.state, each.among, each) for each in task.open_runs))
    if context.repetition:
        context.repetition.note((step, context.world.stage, context.actor.position, context.held.state))
    if context.reached is not None and not step.kind.is_counted:
        for steps in step.children():
            context.note_reached(steps, 0, task.scope.parameters)


def await_start(task: Task, run: StepRun) -> Iterable[Request]:
    """Wait for a step's `at`, unless the plan starts inside it."""
    return () if run.step.at is None or run.enters else task.lengths.wait_until(run.step.at, run)


def perform_step(task: Task, run: StepRun) -> Iterable[Request]:
    if isinstance(step := run.step, ActionStep):
        return step.perform(task, run)
    if isinstance(step, Broken):
        # Later steps start no later than they really would, so an `at` that they miss is truly missed.
        if step.meant and issubclass(step.meant, ActionStep):
            step.meant.stand_in(task)
        elif (step.meant or step).may_move:
            task.context.actor.aim(None)
        task.context.checks.time_passed()
    return ()


def perform_errand(task: Task, steps: list[Step], parent: StepRun) -> Script:
    """Perform the steps of one hook's answer, which start afresh from where the character is."""
    task.lengths = Lengths(task.context)
    with task.context.actor.on_an_errand(is_lost=task.context.readings.has_lost_position):
        yield from perform_steps(task, steps, parent)


def perform_aside(task: Task, run: StepRun, steps: list[Step]) -> Script:
    """Perform steps that are only a step's means. A run that starts or carries on there begins with that step."""
    with task.aside(), task.scoped({}), task.context.faults.softened(when=task.context.is_unsure):
        yield from perform_steps(task, steps, run)


def alongside(task: Task, walk: Iterable[Request], during: list[Step], run: StepRun) -> Script:
    """Perform steps beside a walk or a tilted stick, until both are over."""
    side = Task(task.context, Role.DURING, lambda own: perform_steps(own, during, run), task)
    try:
        yield Start(side)
        yield from walk
        side.walk_has_ended = True
        while side.action:
            yield Action(run, side.action.remaining, Purpose.WAIT, awaits_side=True)
    except Skipped:
        if side.action:
            task.context.held.go_back_to(side.held_before)
        raise
    finally:
        if side.action:
            side.cancel()


# Branches


def perform_branch(task: Task, run: StepRun, choosing: Asking[Choice]) -> Script:
    """Perform the list that `choosing` returns. It is not asked if the plan starts inside one of the lists."""
    context = task.context
    if steps := _headed_into(task, run):
        yield from perform_steps(task, steps, run)
        return
    choice = yield from choosing
    if choice.steps or not context.readings.live:  # a loop may find nothing to do at every tick
        context.events.tell(run, choice.why, is_guess=choice.is_guess)
    context.note_decision()
    with context.faults.softened(when=choice.is_guess):
        yield from perform_steps(task, choice.steps or [], run)


def _headed_into(task: Task, run: StepRun) -> list[Step] | None:
    return run.enters or (task.context.search.heads_into(run) if task.context.search else None)


# Loops and calls


def passes(task: Task, run: StepRun, count: float = math.inf) -> Iterator[int]:
    """Yield the number of each pass that is left, from 0. The pass that has the checkpoint is made in any case."""
    context, began, first = task.context, task.context.clock.now, run.state.passes
    if run.enters:  # a count that came from a `$` stays what it was
        count = max(first + 1, (run.step is not run.written and run.state.total) or count)
    total = int(count) if count < math.inf else None
    for number in itertools.count(first) if total is None else range(first, total):
        run.state = StepState(number, total, run.state.began_ms, run.state.parameters)
        yield number
    # Faults, hooks and the game can all cut steps short, and then the loop is not to blame.
    is_excused = context.faults.has_errors or context.sequence.hooks or context.readings.live
    if _is_loop(run) and context.clock.now == began and not is_excused:
        context.checks.looped_in_no_time(count, run.step.where)


def began_at(task: Task, run: StepRun) -> float:
    """Return the game time at which a loop began, which may have been before the checkpoint."""
    if not run.enters:
        run.state = StepState(began_ms=task.context.clock.now_ms)
    return task.context.timebase.from_ms(run.state.began_ms)


def ends_loop(task: Task, run: StepRun, asking: Asking[bool]) -> Asking[bool]:
    """Return what `asking` does. It is not asked while the plan has yet to start inside the loop."""
    return not _headed_into(task, run) and (yield from asking)


def perform_pass(task: Task, run: StepRun, steps: list[Step]) -> Script:
    """Perform one pass of a loop, one call of a routine, or one attempt."""
    context, began = task.context, task.context.clock.now
    context.checks.pass_began(run.step.where)
    try:
        yield from perform_steps(task, steps, run)
    except Leaving as left:
        if not (left.run is run and left.only_once):
            raise
    if _is_loop(run) and task.leads:
        context.checkpoints.laps += not any(map(_is_loop, task.open_runs[:-1]))
        has_no_end = run.step.endless_loop is not None and not task.tripwires.active and context.clock.now > began
        if context.repetition and has_no_end and context.repetition.is_only_repeating():
            raise Finished


def _is_loop(run: StepRun) -> bool:
    return "loop" in run.step.left_by


def perform_calls(task: Task, run: StepRun, times: int, calling: Asking[tuple[Routine, dict[str, Value]]]) -> Script:
    """Call the routine that `calling` returns, with its arguments. A checkpoint has both already."""
    if run.enters:
        routine = next(each for each in task.context.sequence.all_routines() if each.steps is run.enters)
        at_first = dict(run.state.parameters or {})
    else:
        routine, at_first = yield from calling
    given = run.recall("given", lambda: at_first)
    for _ in passes(task, run, times):
        with task.scoped(routine.takes | (at_first if run.enters else given)):
            run.state = StepState(run.state.passes, run.state.total, parameters=task.scope.parameters)
            yield from perform_pass(task, run, routine.steps)


def leaving(task: Task, target: StepRun, *, only_once: bool) -> Leaving:
    """Return the exception that ends a step round this one, or only its present pass."""
    for left in filter(_is_loop, task.open_runs[task.open_runs.index(target) : -1]):
        task.context.progress.note_left(left.written)
    return Leaving(target, only_once=only_once)


def stray_leave(task: Task, run: StepRun, message: str) -> Leaving:
    """Return the exception for a `leave` that has nothing to leave, which is a fault."""
    if task.context.progress.start is not None:  # a routine that is tried by itself has no steps round it
        task.context.faults.error(run.step.where, "leave", message)
    return Leaving(task.open_runs[0], only_once=False)


# Failures


def attempt(
    task: Task,
    run: StepRun,
    steps: list[Step],
    trying: Script,
    *,
    is_retried: bool,
    passes_on: type[StepFailure] | tuple[()] = (),
) -> Asking[StepFailure | None]:
    """Go through `trying`, which performs `steps`. If it fails, let go of what it pressed, and return the failure."""
    context, ask, is_first = task.context, decider(task), not run.state.passes
    lists = [each for each in run.step.children() if each is run.enters or (is_first and ask.would_start_in(each))]
    if lists and not any(each is steps for each in lists):
        return StepFailure(run.step.where, "the steps were given up before the run was resumed, and no retry is left.")
    mark, caught_before, run.catches = run.recall("mark", context.held.mark), run.catches, True
    try:
        yield from trying
    except passes_on:
        raise
    except StepFailure as caught:
        if isinstance(failure := caught, GameFailure):
            if run.written in failure.outage.caught_by:
                raise
            failure.outage.caught_by.add(run.written)
    else:
        return None
    finally:
        run.catches = caught_before
    if task.leads:  # it may have failed on the way down to the checkpoint
        run.enters = None
        context.checkpoints.way_in.clear()
    context.held.let_go(task.family[0], mark)
    context.held.note_cut(context.checks.shown.buttons, context.clock.now)
    words = f"given up, at line {failure.fault.place.line}: {failure.fault.message}"
    context.events.tell(run, words, caught=None if failure.was_caught else Caught(failure.fault, is_retried))
    failure.was_caught = True
    context.note_decision()
    return failure


def recover(task: Task, run: StepRun, steps: list[Step]) -> Script:
    """Perform the steps that answer a failure."""
    before, task.is_reacting = task.is_reacting, True
    try:
        with task.context.faults.softened(when=task.context.is_unsure):
            yield from perform_steps(task, steps, run)
    finally:
        task.is_reacting = before
    task.context.progress.return_to(run)
