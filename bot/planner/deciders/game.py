"""The decider of a run that has sensors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from bot.planner.deciders.awaiting import Awaited, look_for, read_for
from bot.planner.deciders.interface import Answer, Decider, Option
from bot.planner.deciders.settling import settled_screen
from bot.planner.interface import unknown_for
from bot.planner.records import Action, Asking, GameFailure, Look, Order, Request, StepFailure, StepRun
from bot.planner.timebase import INSTANT
from bot.sequence.conditions import Condition
from bot.sequence.quantities import Duration
from bot.sequence.steps import Step

T = TypeVar("T")
NO_LAUNCH = (
    "`restart` needs a game that Waypad can start. Give it a `launch` in games.yaml, and run with --game NAME, "
    "on another pad than sim and without --assume."
)


class GameDecider(Decider):
    def readable(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return names

    def _once_known(self, find: Callable[[], T | None], names: list[str], run: StepRun) -> Asking[T | None]:
        clock, patience = self._context.clock, self._context.world.stage.patience
        began, end = clock.now, clock.now + self._context.timebase.exact(patience)
        while True:
            yield from look_for(self._task, names)
            if (found := find()) is not None:
                return found
            if clock.now >= end - INSTANT and not self._scope.is_being_read(names, began):
                unknown = [name for name in dict.fromkeys(names) if name not in self._scope.values]
                is_longer = clock.now > end + self._context.timebase.tick
                waited = f"{self._context.timebase.to_ms(clock.now - began) / 1000:.0f}s" if is_longer else patience
                raise StepFailure(run.step.where, f"this step cannot go on: {unknown_for(unknown, str(waited))}")
            yield self._task.tick(run)

    def truth(self, condition: Condition, run: StepRun) -> Asking[bool | None]:
        yield from read_for(self._task, condition, run)
        return self._scope.truth(condition)

    def decide(self, option: Option, otherwise: list[Step] | None, run: StepRun) -> Asking[Answer]:
        condition = option.condition
        is_met = yield from self._once_known(lambda: self._scope.truth(condition), condition.names, run)
        return Answer(0 if is_met else None)

    def choose(
        self, options: Sequence[Option], run: StepRun, is_time_up: Callable[[], bool], *, needs_one: bool
    ) -> Asking[Answer]:
        task, names = self._task, [name for option in options for name in option.condition.names]
        clock, scope, all_read_at = self._context.clock, self._scope, self._context.clock.now
        while True:
            yield from look_for(task, names)
            met, unknown = scope.first_met(option.condition for option in options)
            untold = [name for index in unknown for name in options[index].condition.names]
            if scope.values.pending.isdisjoint(untold):
                all_read_at = clock.now
            if not scope.is_being_read(untold, all_read_at) and (met is not None or is_time_up()):
                return Answer(met)
            task.give_up_if_the_walk_has_ended()
            yield task.tick(run, follows_game=bool(self._scope.from_the_game(names)))

    def watch(self, condition: Condition, run: StepRun, assume: Duration | None, *, quiet: bool = False) -> Awaited:
        return Awaited(self._task, condition, run)

    def screen(self, run: StepRun, left: str | None, expected: str | None) -> Asking[str | None]:
        return settled_screen(self._task, run, left)

    def unknown_time(self, run: StepRun, assume: Duration | None) -> Iterable[Request]:
        return ()

    def idle(self, run: StepRun, uses: Counter[str], end: float) -> Action | None:
        return self._task.tick(run)

    def carry_out(self, order: Order, run: StepRun, assume: Duration | None) -> Iterator[Request]:
        readings = self._context.readings
        number = readings.number_an_order()
        yield Look(urgent=True, order=order)
        while readings.orders_done < number:
            if readings.outage:
                raise GameFailure(run.step.where, readings.outage)
            (tick := self._task.tick(run)).asks_hooks = False  # they would go by values from before
            yield tick
            yield Look(urgent=True)

    @property
    def can_restart(self) -> bool:
        return self._context.sequence.can_restart

    def restart(self, order: Order, run: StepRun, assume: Duration | None) -> Iterator[Request]:
        if not self.can_restart:  # a plug-in's hook made this step, so no run could refuse it
            raise StepFailure(run.step.where, NO_LAUNCH)
        self._context.readings.start_afresh()
        yield Look(urgent=True, order=order)
