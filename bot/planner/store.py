"""The store holds the variables, and joins them with the readings for expressions to name."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable, Mapping

from bot.planner.clock import GameClock
from bot.planner.readings import Readings
from bot.planner.world import GameWorld
from bot.sequence.game_screens import SCREEN, showing
from bot.sequence.model import Sequence
from bot.sequence.variables import Value, Values


class Store:
    def __init__(
        self, sequence: Sequence, clock: GameClock, readings: Readings, world: GameWorld, *, skips_ahead: bool
    ) -> None:
        self._sequence, self._clock, self._readings, self._world = sequence, clock, readings, world
        self._tells_screen = SCREEN in sequence.derived and SCREEN in sequence.sensed
        self._random = random.Random(sequence.seed).random
        # With --from, a counter is set where the run begins. Set before, it would count the skipped steps twice.
        steps = sequence.all_steps() if skips_ahead else ()
        self.counters = counters = {name for step in steps for name in step.variables_set()}
        self.variables: Mapping[str, Value] = sequence.vars | {
            name: value for name, value in sequence.given.items() if name not in counters
        }
        """The mapping is replaced, never changed."""
        self.uses: Counter[str] = Counter()
        """How often steps have asked a `condition`, the `game` or the `clock`, or made a `change`."""
        self._asked: set[str] = set()
        self._joined: tuple[object, object, Values, object] | None = None

    def begin(self) -> None:
        """The part that is played begins."""
        self.variables = {**self.variables, **self._sequence.given}

    def set(self, changes: Mapping[str, Value]) -> None:
        self.variables = {**self.variables, **changes}

    @property
    def values(self) -> Values:
        is_live, joined, screens = self._readings.live, self._joined, self._world.screens
        sensed = self._readings.values if is_live else self._sequence.assumed
        if not (joined and joined[0] is sensed and joined[1] is self.variables and joined[3] is screens):
            known = {**sensed, **self.variables} if self.variables else sensed
            pending = self._pending() if self._sequence.slow_values else frozenset()
            if self._tells_screen and SCREEN not in known:
                glance = Values(known, self._elapsed, self._random, set(), is_blind=not is_live, pending=pending)
                if (name := showing(screens, glance)) is not None:
                    known = {**known, SCREEN: name}
                elif not pending.isdisjoint(self._screen_names()):
                    pending |= {SCREEN}
            values = Values(known, self._elapsed, self._random, self._asked, is_blind=not is_live, pending=pending)
            joined = self._joined = sensed, self.variables, values, screens
        return joined[2]

    def ask_for(self, names: Iterable[str]) -> None:
        self._asked.update(names)

    def take_wanted(self) -> frozenset[str]:
        """Return the slow values that have been asked for since the last time."""
        if self._tells_screen and SCREEN in self._asked:
            self._asked.update(self._screen_names())
        wanted = frozenset(self._asked & self._sequence.slow_values.keys())
        self._asked.clear()
        return wanted

    def _pending(self) -> frozenset[str]:
        return frozenset(name for name, score in self._sequence.slow_values.items() if score in self._readings.unknown)

    def _screen_names(self) -> list[str]:
        return [name for screen in self._world.screens.values() for name in screen.when.names]

    def _elapsed(self) -> float:
        return self._clock.now_ms / 1000
