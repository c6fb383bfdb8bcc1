"""What the planner knows of the game's values: the last reading that it was handed, or nothing."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, NamedTuple

from bot.geometry import Point
from bot.sequence.memory import Variable
from bot.sequence.phrases import as_read
from bot.sequence.screen import Screen

POSITION = "x", "y"


class Reading(NamedTuple):
    values: Mapping[str, Any]
    """The values that are known: finite numbers, and text where no step or position needs a number."""
    unknown: frozenset[str]
    """The sensor has these values too, but cannot tell them now."""
    shows_ms: float
    """The position shows the presses up to this time of the plan. Later ones are still on their way."""
    taken_ms: float
    """On the sensor's own clock, so only the time between two readings has a meaning."""
    orders_done: int = 0
    """So many orders to load or save a state had been carried out before it was taken."""
    game_failure: str = ""
    """What has become of a game that can be restarted, if it is lost. No value is then known."""


@dataclass(eq=False)
class Outage:
    """The time from the loss of the game until its restart."""

    reason: str
    caught_by: set[object] = field(default_factory=set)
    """Each step catches it only once, so that it goes outward until one restarts the game, or the run fails."""


@dataclass(frozen=True, eq=False)
class Sight:
    """What a sensor looks for on the screen. Each warp makes a new one, which a reading must come from."""

    screen: Screen
    is_placed: bool = False
    """Whether the sequence has said where the character stands."""


class Readings:
    """Until it is `live`, there is no reading and steps go by what they assume."""

    def __init__(self, *, sensed: bool) -> None:
        self._sensed = sensed
        self.live = False
        self.values: Mapping[str, Any] = MappingProxyType({})
        self.unknown: frozenset[str] = frozenset()
        self.memory: Mapping[str, Variable] | None = None
        """The last reading came from these addresses."""
        self.sight: Sight | None = None
        self.position_names: tuple[str, ...] = ()
        """`x` and `y` if the sensor gives a position, known or not."""
        self.orders_done = self._orders_given = 0
        self.outage: Outage | None = None
        self.may_be_starting = True
        """Whether no `reach` has arrived since the game, or the run, was started."""

    def begin(self) -> None:
        """The part that is played begins. What came before --from was worked out blind."""
        self.live = self._sensed

    def number_an_order(self) -> int:
        self._orders_given += 1
        return self._orders_given

    def start_afresh(self) -> None:
        """Forget the game that is about to be restarted. Its new sensors count their orders from 0."""
        self.outage, self._orders_given, self.may_be_starting = None, 0, True

    def note_arrival(self) -> None:
        self.may_be_starting = False

    def take(self, reading: Reading, memory: Mapping[str, Variable], sight: Sight | None) -> None:
        self.values, self.unknown, self.memory, self.sight = as_read(reading.values), reading.unknown, memory, sight
        self.orders_done = reading.orders_done
        self.outage = (self.outage or Outage(reading.game_failure)) if reading.game_failure else None
        self.position_names = POSITION if all(n in self.values or n in self.unknown for n in POSITION) else ()

    @property
    def position(self) -> Point | None:
        values = self.values
        return (values["x"], values["y"]) if "x" in values and "y" in values else None

    @property
    def has_lost_position(self) -> bool:
        return bool(self.position_names) and self.position is None
