"""The store holds the variables, and joins them with the readings for expressions to name."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Mapping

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
            values = Values(known, self._elapsed, self._random, is_blind=not is_live)
            if self._tells_screen and SCREEN not in known and (name := showing(screens, values)) is not None:
                values = values.beside({SCREEN: name})
            joined = self._joined = sensed, self.variables, values, screens
        return joined[2]

    def _elapsed(self) -> float:
        return self._clock.now_ms / 1000
