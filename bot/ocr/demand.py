"""Which areas are to be read. Importing this needs no extra."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Demand:
    is_live: bool = False
    """Whether frames keep coming. Otherwise each is read as it is given, whether or not it is wanted."""
    wanted: set[object] = field(default_factory=set)
    """The values that something has asked for since their last reading began."""
