"""A task is one list of steps under way: the sequence's own, those under one `during`, or those that a hook gave.

Its script is a generator. It yields requests to the scheduler, which throws failures and skips back into it.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto

from bot.gamepad import Button
from bot.planner.context import Context
from bot.planner.lengths import Lengths
from bot.planner.records import Action, Cut, Purpose, Request, Script, StepRun
from bot.planner.scope import Scope
from bot.planner.tripwires import Tripwires
from bot.sequence.quantities import parse_duration
from bot.sequence.steps import Step
from bot.sequence.variables import Value

SHORTEST_GAP = parse_duration("50ms")


class Role(Enum):
    MAIN = auto()
    DURING = auto()
    HOOK = auto()


class _WalkEnded(Exception):
    """A walk is over while an endless loop in its `during` waits for something that may never come."""


class Task:
    def __init__(
        self, context: Context, role: Role, script: Callable[[Task], Script], owner: Task | None = None
    ) -> None:
        self.context, self.role = context, role
        self.owner = owner
        """The task that it runs beside, or has broken into. A failure that it does not catch goes there."""
        self.action: Action | None = None
        """The task's layer of the pad."""
        beside = owner if role is Role.DURING else None
        self.family: tuple[object, ...] = object(), *(beside.family if beside else ())
        """Tokens for itself and the tasks that it runs beside, any of which may let go of what it presses."""
        self.scope: Scope = Scope(context, beside.scope.parameters if beside else {})
        self.lengths, self.tripwires = Lengths(context), Tripwires(context)
        self.priority = -math.inf
        """Only hooks with a higher one are asked while it is on top."""
        self.open_runs: list[StepRun] = []
        """The steps that it is inside, the outermost first."""
        self.is_reacting: bool = role is Role.HOOK or bool(owner and owner.is_reacting)
        """Whether its steps answer something that has befallen the run, as a hook's and an `else`'s do."""
        self.leads = role is Role.MAIN
        """Whether its present steps are the sequence's own: those that are counted, and at which a run can start."""
        self.walk_has_ended = False
        """Whether the walk that it runs beside has."""
        self.until_ended_at: float | None = None
        """When its last timed step with an `until` ended."""
        self.held_before = context.held.mark()
        self._script = script(self)
        self._thrown: Exception | None = None
        self._endless_loops = 0

    # For the scheduler

    def resume(self) -> Request | None:
        """Run the script up to its next request. Return None once it has ended."""
        self.action, thrown, self._thrown = None, self._thrown, None
        try:
            request = self._script.throw(thrown) if thrown else next(self._script)
        except StopIteration:
            return None
        if type(request) is Action:
            self.action = request
        return request

    def throw(self, error: Exception) -> None:
        """End its action. The script gets the error when it is next resumed."""
        self.action, self._thrown = None, error

    def cancel(self) -> None:
        """End it where it is. Its releases will never come, so what it has put down is let go."""
        self.action = None
        self._script.close()
        self.context.held.let_go(self.family[0], self.held_before)

    # Where it stands

    @property
    def is_trying(self) -> bool:
        """Whether it is inside a step that would catch a failure."""
        return any(run.catches for run in self.open_runs)

    @property
    def is_retrying(self) -> bool:
        """Whether it is inside such a step, which has failed before."""
        return any(run.catches and run.state.passes for run in self.open_runs)

    @property
    def is_in_a_hook(self) -> bool:
        return self.role is Role.HOOK or bool(self.owner and self.owner.is_in_a_hook)

    def may_lead(self, step: Step) -> bool:
        """Tell whether it may move the character or wait for a person. Beside a walk that is a fault."""
        if self.role is Role.DURING:
            message = "`during` is for presses and timed waits. Put this step before or after the walk."
            self.context.faults.error(step.where, "during", message)
        return self.role is not Role.DURING

    @contextlib.contextmanager
    def scoped(self, parameters: dict[str, Value]) -> Iterator[None]:
        outer, self.scope = self.scope, Scope(self.context, parameters)
        try:
            yield
        finally:
            self.scope = outer

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Make the steps of the block a part of the present one, so that no run starts or carries on among them."""
        before, self.leads = self.leads, False
        try:
            yield
        finally:
            self.leads = before

    # Actions that many steps need

    def tick(self, run: StepRun, buttons: frozenset[Button] = frozenset(), *, follows_game: bool = True) -> Action:
        """Return the action that waits for the game's next tick."""
        context = self.context
        length, follows_game = context.timebase.until_tick(context.clock.now), follows_game and context.readings.live
        return Action(run, length, Purpose.WAIT, buttons, joins=True, follows_game=follows_game)

    def gap_before(self, buttons: frozenset[Button], run: StepRun, *, is_tap: bool = False) -> Iterable[Action]:
        """If one of these was cut off at this instant, return the gap that lets the game see a new press.

        What an `until` has ended may be held on by the next step, so there only a tap waits.
        """
        context, now = self.context, self.context.clock.now
        if is_tap:
            context.progress.count_work()
        follows_until = is_tap and self.until_ended_at == now
        was_down = follows_until and buttons & (context.checks.shown.buttons - context.held.buttons)
        if not (was_down or context.held.would_join(buttons, now)):
            return ()
        return [Action(run, context.timebase.press(SHORTEST_GAP), Purpose.GAP, cut=Cut.NEVER)]

    # Beside a walk

    @contextlib.contextmanager
    def ending_with_the_walk(self) -> Iterator[None]:
        """Have an endless loop beside a walk leave this block, and let go, if the walk ends as it waits."""
        self._endless_loops += 1
        try:
            yield
        except _WalkEnded:
            self.context.held.go_back_to(self.held_before)
        finally:
            self._endless_loops -= 1

    @property
    def ends_with_the_walk(self) -> bool:
        return self.role is Role.DURING and bool(self._endless_loops)

    def give_up_if_the_walk_has_ended(self) -> None:
        if self.walk_has_ended and self.ends_with_the_walk:
            raise _WalkEnded
