"""`reach` finds the way to one of the game's screens, from whichever is showing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from bot.errors import quoted
from bot.planner.deciders import decider
from bot.planner.records import Asking, GameFailure, Request, Script, Sighting, StepFailure, StepRun
from bot.planner.step_runner import ActionStep, attempt, perform_aside
from bot.planner.task import Task
from bot.planner.timeouts import failing_after, own_timeout, stage_timeout
from bot.planner.wayfinding import MISSES, Edge, Wayfinder, costs_to, edges_of
from bot.sequence import values
from bot.sequence.faults import Fault
from bot.sequence.game_screens import GameScreen, Move
from bot.sequence.loader import SEQUENCE_CHECKS
from bot.sequence.model import Sequence
from bot.sequence.parser import Parser, key
from bot.sequence.quantities import Duration
from bot.sequence.spelling import Names
from bot.sequence.steps import Routines, Step, StepCounter, step_kind
from bot.steps.restart import is_game_lost, restart_game

_LOOKS = 5
"""How often in a row it may find nothing to go on. Each time takes the stage's `patience`."""
_LOOKS_AT_A_START = 20  # a game may show logos for a minute


@step_kind("reach")
class Reach(ActionStep):
    may_move: ClassVar[bool] = True

    reach: str = key(values.Mention("screen"), "Find the way to this one of the `screens`.")
    timeout: values.Limit | None = key(values.time_limit, "Fail if it has not arrived by then.", None)
    assume: Duration | None = key(values.duration, "The time that a plan takes this to last.", None)

    def note(self, parser: Parser) -> None:
        parser.goals.append((self.where, self.reach))

    @property
    def varies(self) -> bool:
        return True

    def routines(self, sequence: Routines) -> list[list[Step]]:
        return sequence.move_steps()

    def further_steps(self, count: StepCounter) -> float:
        return count.moves(self.where)

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        if not task.may_lead(self):
            return
        trip = _Trip(self, task, run)
        if not trip.is_on_the_map():
            message = f"the screen {quoted(self.reach)} is on another stage. Warp to that stage first."
            # A screen that no stage has was refused as the file was read.
            if any(screen.name == trip.goal for screen in task.context.sequence.all_screens()):
                task.context.faults.error(self.where, "screen", message)
            return
        try:
            with failing_after(own_timeout(self.timeout, task), task, run, trip.whereabouts):
                yield from trip.travel_or_restart()
        except StepFailure:
            trip.tell(f"did not reach {trip.goal}", Sighting(trip.goal, "failed"))
            raise

    def words(self) -> str:
        return f"reach {self.reach}"


class _Trip:
    """One performance of a `reach`."""

    def __init__(self, step: Reach, task: Task, run: StepRun) -> None:
        self._step, self._task, self._run, self._world = step, task, run, task.context.world
        self.goal = Names({each.name: each for each in self._screens}).spelling(step.reach) or step.reach
        self._seen: str | None = None
        self._has_acted = False

    @property
    def _screens(self) -> list[GameScreen]:
        """Those of other stages come last. A move that warps may lead on to them."""
        return [*self._world.screens.values(), *self._task.context.sequence.all_screens()]

    def is_on_the_map(self) -> bool:
        here = self._world.screens
        return self.goal in here or any(edge.target not in here for edge in edges_of(here.values()))

    def travel_or_restart(self) -> Script:
        task, run = self._task, self._run
        if not decider(task).can_restart:
            return (yield from self._travel(_LOOKS))
        looks = _LOOKS_AT_A_START if task.context.readings.may_be_starting else _LOOKS
        if is_game_lost(task) or (yield from attempt(task, run, [], self._travel(looks), is_retried=True)):
            self.tell("lost for good", Sighting(self.goal, "restarted"))
            self._seen = ""
            yield from restart_game(task, run)
            yield from self._travel(_LOOKS_AT_A_START)
        return None

    def _travel(self, looks: int) -> Script:
        """Go on from whatever is seen until that is the goal, or raise StepFailure."""
        task, finder, idle = self._task, Wayfinder(self.goal), 0
        with failing_after(None if self._step.timeout else stage_timeout(task), task, self._run, self.whereabouts):
            screen = yield from self._look()
            while screen != self.goal:
                edges = edges_of(self._screens)
                if finder.is_worn_out(len(self._world.screens)):
                    raise self._failure(f"{finder.moves} moves led round in circles. Check where each move leads.")
                if edge := finder.next_move(screen, edges):
                    idle = 0
                    yield from self._play(edge.move)
                    finder.landed(edge, screen := (yield from self._look(screen, edge.target)))
                    continue
                if (idle := idle + 1) > looks:
                    raise self._failure(self._why_stuck(screen, finder.given_up(edges)))
                if not screen and self._world.lost:
                    yield from self._play(self._world.lost)
                screen = yield from self._look(screen)
        task.context.readings.note_arrival()
        if self._has_acted and task.context.readings.position_names:  # the game may have put the character elsewhere
            task.context.actor.start_where_seen()

    def _play(self, move: Move) -> Script:
        """Perform a move. One that fails has only missed."""
        task, run, self._has_acted = self._task, self._run, True
        playing = perform_aside(task, run, move.steps)
        yield from attempt(task, run, move.steps, playing, is_retried=True, passes_on=GameFailure)

    def _look(self, left: str | None = None, expected: str | None = None) -> Asking[str]:
        ask, goal = decider(self._task), self.goal
        screen = yield from ask.screen(self._run, left, expected)
        if screen is None:
            ask.guess(self._run, f"arrives at {goal}")
            yield from ask.unknown_time(self._run, self._step.assume)
            return goal
        if screen == goal and self._seen is None:
            self.tell(f"already on {goal}", Sighting(goal, "was there", goal))
        elif screen == goal:
            self.tell(f"arrived at {goal}", Sighting(goal, "arrived", goal))
        elif self._seen is None:
            self.tell(f"from {screen or 'no known screen'} to {goal}", Sighting(goal, "began", screen))
        else:
            self.tell(
                f"{'still ' * (screen == self._seen)}on {screen or 'no known screen'}", Sighting(goal, "saw", screen)
            )
        self._seen = screen
        return screen

    def tell(self, text: str, sighting: Sighting) -> None:
        self._task.context.events.sighted(self._run, text, sighting)
        self._task.context.note_decision()

    def whereabouts(self) -> str:
        last = f"the last screen was {quoted(self._seen)}" if self._seen else "no screen stayed in view"
        return f"{quoted(self.goal)} was not reached, and {last}"

    def _why_stuck(self, screen: str, given_up: list[Edge]) -> str:
        if not screen:
            remedy = "and `lost` did not help. Add" if self._world.lost else "so add steps under `lost`, or add"
            return f"no screen is met, {remedy} the one that is showing to `screens`."
        if given_up:
            moves = ", and ".join(f"from {quoted(edge.source)} to {quoted(edge.target)}" for edge in given_up[:3])
            return f"the move {moves} missed {MISSES} times in a row. Check its steps, and that screen's `when`."
        return f"no move leads there from {quoted(screen)}. Add one under its `to`."

    def _failure(self, reason: str) -> StepFailure:
        return StepFailure(self._step.where, f"the screen {quoted(self.goal)} was not reached: {reason}")


def _check_screens(sequence: Sequence, parser: Parser) -> None:
    """Refuse a screen that can never show, and a goal to which nothing leads. Warn of screens with no way to a goal."""
    if parser.faults or not (screens := sequence.all_screens()):
        return
    for stage in [stage for stage in sequence.stages if stage.screens] or [sequence.stage]:
        first: dict[str, str] = {}
        for name, screen in sequence.screens_on(stage).items():
            if (other := first.setdefault(str(screen.when), name)) != name:
                message = f"{quoted(name)} can never be reached, since {quoted(other)} has the same `when`."
                parser.fault(screen.where, f"{message} Give each a condition of its own.")
    names = Names({screen.name: screen for screen in screens})
    edges = [Edge(each.name, names.spelling(to) or to, move) for each in screens for to, move in each.to.items()]
    goals = {names.spelling(goal) or goal: place for place, goal in reversed(parser.goals) if goal is not None}
    for goal, place in goals.items():
        ways = costs_to(goal, dict.fromkeys(edges, 1))
        stranded = [quoted(name) for name in names if name not in ways]
        if len(ways) == 1 and (stranded or not sequence.all_moves()):
            message = f"the screen {quoted(goal)} cannot be reached, since no move leads there."
            parser.fault(place, f"{message} Add one under another screen's `to`.")
        elif stranded := [quoted(name) for name, screen in names.items() if name not in ways and screen.to]:
            message = f"no way leads to {quoted(goal)} from {', '.join(stranded[:5])}, so this would fail there."
            parser.warnings.append(Fault(place, f"{message} Add a move under `to`.", warning=True))


SEQUENCE_CHECKS.append(_check_screens)
