"""`pick` moves a menu's cursor to an entry that it names, and confirms it."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from bot.errors import quoted
from bot.gamepad import Button
from bot.planner.deciders import decider
from bot.planner.deciders.awaiting import look_for
from bot.planner.menus import MenuView, Navigator, NotFound
from bot.planner.records import Asking, Request, Script, StepFailure, StepRun
from bot.planner.step_runner import ActionStep
from bot.planner.task import SHORTEST_GAP, Task
from bot.planner.timeouts import failing_after, own_timeout
from bot.recognition.menu import Menu
from bot.sequence import values
from bot.sequence.conditions import Condition, watched_condition
from bot.sequence.faults import Misread
from bot.sequence.nodes import Node
from bot.sequence.parser import Parser, ValueUse, accepts, key
from bot.sequence.quantities import Duration
from bot.sequence.steps import step_kind
from bot.steps.tap import tapping

_ANSWER_MS = 400  # beyond the stage's latency. A press that has changed nothing by then may have been dropped.
_STEADY_MS, _LATE_MS = 200, 1200  # on the entry, for a doubled press to show, and for one that is very late
_NUDGES, _CONFIRMS = 3, 6


@accepts(values.name, values.number)
def _entry(node: Node, parser: Parser) -> str:
    if not any(map(str.isalnum, text := values.text_of(node, "the text of an entry"))):
        raise Misread(node, f"{quoted(text)} has no letter or digit, so it cannot be read. Write the entry's text.")
    return text


@accepts(values.name)
def _menu(node: Node, parser: Parser) -> str:
    name = values.text_of(node, "the name of one of the `menus`")
    parser.sensed.append(ValueUse(name, node, parser.parameters, True, takes_text=True, is_menu=True))
    return name


@step_kind("pick")
class Pick(ActionStep):
    pick: str = key(_entry, "Move a menu's cursor to the entry with this text, and confirm it.")
    menu: str = key(_menu, "Name one of the `menus` under the stage's `screen`.")
    until: Condition | None = key(watched_condition, "Confirm again if this does not follow.", None)
    timeout: values.Limit | None = key(values.time_limit, "Fail if it is not done by then.", None)
    assume: Duration | None = key(values.duration, "The time that a plan takes the search to last.", None)

    def note(self, parser: Parser) -> None:
        def need_every_menu() -> None:
            for name in (name for name, value in parser.sequence.screen_values if isinstance(value, Menu)):
                parser.sensed.append(ValueUse(name, self.where, (), True, takes_text=True))

        if self.menu is None:
            parser.later(need_every_menu)

    @property
    def varies(self) -> bool:
        return True

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        if not task.may_lead(self):
            return
        sight, ask = task.context.world.sight, decider(task)
        if not isinstance(menu := sight and (sight.screen.menus or {}).get(self.menu), Menu):
            if not (menu or self.menu not in dict(task.context.sequence.screen_values)):  # or reading has said so
                message = f"the menu {quoted(self.menu)} is on another stage. Warp to that stage first."
                task.context.faults.error(self.where, "menu", message)
            return
        picking = _Picking(self, menu, task, run)
        if ask.readable((self.menu,)):
            yield from picking.perform()
        else:
            ask.guess(run, f"finds {self.pick}")
            yield from ask.unknown_time(run, self.assume)
            yield from picking.tap(menu.confirm)

    def words(self) -> str:
        return f"pick {self.pick} from {self.menu}" + (f" until {self.until}" if self.until else "")


class _Picking:
    """One performance of a `pick`. Its times are in the plan's milliseconds."""

    def __init__(self, step: Pick, menu: Menu, task: Task, run: StepRun) -> None:
        self._step, self._menu, self._task, self._run = step, menu, task, run
        context, stage = task.context, task.context.world.stage
        self._clock, self._navigator = context.clock, Navigator(step.pick)
        self._latency_ms = stage.latency_ms(context.sequence.tempo)
        self._patience_ms = context.timebase.to_ms(context.timebase.exact(stage.patience))
        self._quiet_ms = self._clock.now_ms + _STEADY_MS + self._latency_ms
        """By this time, every press so far has shown."""
        self._may_lag = False
        self._view: MenuView | None = None

    def perform(self) -> Script:
        step, task = self._step, self._task
        until = step.until and (yield from decider(task).fixed(step.until, self._run))
        with failing_after(own_timeout(step.timeout, task), task, self._run, lambda: self._words("was not picked")):
            view = yield from self._going_there()
            yield from self._confirming(view, until)

    def tap(self, buttons: frozenset[Button]) -> Iterator[Request]:
        down = self._task.lengths.of_press(self._menu.for_, self._step)
        return tapping(buttons, down, SHORTEST_GAP, self._task, self._run)

    def _going_there(self) -> Asking[MenuView]:
        """Return once the cursor is seen on the entry, and no press is on its way."""
        while True:
            view = yield from self._with_a_cursor()
            try:
                way = self._navigator.next_press(view)
            except NotFound as reason:
                raise self._failure(str(reason)) from None
            if way:
                yield from self._move(way, view)
            elif self._clock.now_ms >= self._quiet_ms:
                return view
            else:
                yield self._task.tick(self._run)

    def _move(self, way: Button, view: MenuView) -> Script:
        yield from self.tap(frozenset({way}))
        pressed_ms = self._clock.now_ms + self._latency_ms
        has_moved = yield from self._looking(lambda seen: seen != view and bool(seen.cursor), pressed_ms + _ANSWER_MS)
        self._may_lag |= not has_moved  # from then on, what moves the cursor may be any earlier press
        self._quiet_ms = max(self._clock.now_ms + _STEADY_MS, pressed_ms + _LATE_MS * self._may_lag)

    def _with_a_cursor(self) -> Asking[MenuView]:
        """Wait for the menu and its cursor, which may blink. Some show none until a direction is pressed."""
        for nudges in range(_NUDGES + 1):
            is_seen = yield from self._looking(lambda seen: bool(seen.cursor), self._clock.now_ms + self._patience_ms)
            if is_seen and self._view:
                return self._view
            if nudges == _NUDGES or not (self._view and self._navigator.targets(self._view)):
                break
            yield from self._move(Button.DOWN if len(self._view.rows) > 1 else Button.RIGHT, self._view)
        if self._view and self._view.rows:
            raise self._failure("was not picked, since no cursor is seen. Check the menu's `cursor` with `waypad look`")
        raise self._failure("was not picked, since the menu does not show" if self._view else "could not be read")

    def _looking(self, is_enough: Callable[[MenuView], bool], end_ms: float) -> Asking[bool]:
        """Look until that is enough, or the time is up and nothing is still being read."""
        task, name, began = self._task, self._step.menu, self._clock.now
        while True:
            yield from look_for(task, [name])
            task.scope.count_use([name], uses_clock=False)
            self._view = view = MenuView.of(name, task.scope.values)
            if view and is_enough(view):
                return True
            if self._clock.now_ms >= end_ms and not task.scope.is_being_read([name], began):
                return False
            yield task.tick(self._run)

    def _confirming(self, view: MenuView, until: Condition | None) -> Script:
        """Confirm once. Only `until` can tell that the game has missed it, since many a menu stays as it was."""
        assert view.cursor
        task, entry = self._task, view.rows[view.cursor[0]][view.cursor[1]]
        task.context.events.tell(self._run, f"picked {quoted(entry)}")
        task.context.note_decision()
        if not until:
            return (yield from self.tap(self._menu.confirm))
        awaited = decider(task).watch(until, self._run, None)
        with awaited.limited(self._step.timeout, is_open_ended=True), awaited.remembering():
            for _ in range(_CONFIRMS):
                yield from self.tap(self._menu.confirm)
                end_ms = self._clock.now_ms + self._latency_ms + _LATE_MS
                while not (is_met := (yield from awaited.is_met(guess=True))) and self._clock.now_ms < end_ms:
                    yield task.tick(self._run)
                if is_met:
                    return None
                end_ms = self._clock.now_ms + self._patience_ms
                if not (yield from self._looking(lambda seen: bool(seen.cursor), end_ms)) or self._view != view:
                    break
            else:
                raise self._failure(f"was confirmed {_CONFIRMS} times, but {until.found(task.scope.values)}")
            if not (yield from awaited.is_met(guess=True)):
                yield from awaited.wait()
        return None

    def _words(self, what: str) -> str:
        return f"{quoted(self._step.pick)} in the menu {quoted(self._step.menu)} {what}"

    def _failure(self, what: str) -> StepFailure:
        if self._view:
            self._navigator.targets(self._view)
        return StepFailure(self._step.where, f"{self._words(what)}. {self._navigator.listing()}")
