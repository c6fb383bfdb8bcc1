"""What a front end asks of a run."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bot.devices import AnyPad, AnySensor
from bot.formatting import say
from bot.planner.excerpt import Excerpt
from bot.player.performance import Options


@dataclass(kw_only=True)
class RunOptions:
    """The options of `waypad run`, and how the run talks to its front end."""

    game: str | None = None
    """The name of a game in games.yaml. It stands for `pad`, `sensors` and `notify`, where those are not given."""
    pad: str | AnyPad | None = None
    """None stands for the pad of the game, or of the journal that is resumed, or else for `sim`."""
    sensors: Sequence[str | AnySensor] = ()
    excerpt: Excerpt = field(default_factory=Excerpt)
    variables: Mapping[str, object] = field(default_factory=dict)
    assumed: Mapping[str, object] = field(default_factory=dict)
    seed: int | None = None
    journal: Path | None = None
    resume: Path | None = None
    notify: Sequence[str] | None = None
    """None stands for the game's addresses, if it has any."""
    stop_key: str | None = None
    view: Literal["live", "speech", "none"] = "none"
    """What is shown on stderr: the live view, only what the sequence says, or nothing."""
    say: Callable[[str], None] = say
    """Takes what the person should know before the first press."""
    ask: Callable[[str], str | None] | None = None
    """Returns the person's answer to a question. None where there is nobody to ask."""
    player: Options = field(default_factory=Options)
