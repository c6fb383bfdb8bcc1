"""What a plan tells beside its holds: decisions, what was said, and where it had to guess."""

from __future__ import annotations

from collections.abc import Iterable

from bot.planner.actor import Actor
from bot.planner.clock import GameClock
from bot.planner.excerpt import Progress
from bot.planner.records import Caught, Event, Sighting, StepRun
from bot.planner.timebase import Timebase
from bot.sequence.faults import Place
from bot.sequence.steps import Step


class EventLog:
    """Events are in the plan's own time, which begins at --from. Before that, none are kept."""

    def __init__(self, timebase: Timebase, clock: GameClock, actor: Actor, progress: Progress) -> None:
        self._timebase, self._clock, self._actor, self._progress = timebase, clock, actor, progress
        self.waiting: list[Event] = []
        """The events that the next hold will carry."""
        self._early: list[tuple[float, str, str]] = []
        self.guessed: dict[Step, None] = {}
        self.guesses = 0
        """The number of guesses so far, including those before --from."""

    def answered(self, said: Iterable[tuple[str, str]]) -> None:
        """Keep what hooks have answered at this instant."""
        for hook, answer in said:
            self._add(hook, answer)
            if self._progress.start is None:
                self._early = [*(e for e in self._early if e[0] == self._clock.now), (self._clock.now, hook, answer)]

    def begin(self) -> None:
        """The part that is played begins. What hooks have answered at this very instant belongs to it."""
        self.answered([(hook, answer) for time, hook, answer in self._early if time == self._clock.now])

    def tell(
        self, run: StepRun, text: str, *, is_guess: bool = False, is_spoken: bool = False, caught: Caught | None = None
    ) -> None:
        """Keep what a step has done at this instant. What `is_spoken` is printed as the run gets there."""
        self.guesses += is_guess
        if is_guess and self._progress.start is not None:
            self.guessed.setdefault(run.written)
        self._add(
            run.step.word,
            f"{text} (a guess)" if is_guess else text,
            run.line,
            is_guess,
            is_spoken,
            caught,
            run.step.where,
        )

    def sighted(self, run: StepRun, text: str, sighting: Sighting) -> None:
        """Keep how far a `reach` has come."""
        self.tell(run, text)
        if self._progress.start is not None:
            self.waiting[-1] = self.waiting[-1]._replace(sighting=sighting)

    def take(self) -> tuple[Event, ...]:
        events, self.waiting = tuple(self.waiting), []
        return events

    def _add(
        self,
        who: str,
        text: str,
        line: int | None = None,
        is_guess: bool = False,
        is_spoken: bool = False,
        caught: Caught | None = None,
        where: Place | None = None,
    ) -> None:
        if (start := self._progress.start) is not None:
            at_ms = self._timebase.to_ms(self._clock.now - start)
            self.waiting.append(Event(at_ms, who, text, self._actor.position, line, is_guess, is_spoken, caught, where))
