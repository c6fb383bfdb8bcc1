"""A whole sequence, as the planner takes it."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

from bot.geometry import Point
from bot.sequence.bodies import BodySpec
from bot.sequence.faults import Fault, Place, Source
from bot.sequence.game_screens import SCREEN, GameScreen, Move
from bot.sequence.hooks import HookUse, read_hooks
from bot.sequence.nodes import Node, Text, place_of
from bot.sequence.parser import Parser, ValueUse, accepts, key
from bot.sequence.quantities import Duration
from bot.sequence.routines import Routine
from bot.sequence.screen import ScreenValue
from bot.sequence.settings import Setting, read_about, read_settings
from bot.sequence.spelling import Names
from bot.sequence.stage import Definitions, Stage, frequency, read_stage
from bot.sequence.steps import Step, read_steps
from bot.sequence.values import target
from bot.sequence.variables import Value, read_defaults


def tempo(node: Node, parser: Parser) -> Fraction:
    return frequency(node, "bpm", "the beats in a minute")


@accepts(target)
def start(node: Node, parser: Parser) -> tuple[Point | str, Place | None]:
    return target(node, parser), place_of(node)


@dataclass(kw_only=True, eq=False, repr=False)
class Sequence(Definitions):
    """A checked sequence file. Make one with `load`; its attributes are not a public interface."""

    source: Source
    stage: Stage = key(read_stage, "How the character moves: a mapping, or the path of a stage file.", factory=Stage)
    start: tuple[Point | str, Place | None] = key(start, "Where the character stands at first.", ((0, 0), None))
    tempo: Fraction | None = key(tempo, "Beats a minute, for durations in beats.", None)
    vars: dict[str, Value] = key(read_defaults, "Variables, each with its first value.", factory=dict)
    about: str = key(read_about, "What it does, and how to get ready for it. The app shows this.", "")
    settings: dict[str, Setting] = key(read_settings, "Variables that a form shows.", factory=dict)
    steps: list[Step] = key(read_steps, "List what to do under `steps`, such as `- [8, 2]` or `- tap: cross`.")
    all_bodies: Names[BodySpec] = field(default_factory=Names)
    """The sequence's own bodies and those of every stage. Of several with one name, the first is here."""
    hooks: list[HookUse] = key(read_hooks, "Decision hooks, asked in this order at every tick.", factory=list)
    hook_steps: list[list[Step]] = field(default_factory=list)
    """The steps in the hooks' settings."""
    stages: list[Stage] = field(default_factory=list)
    """Every stage that it names, the first one first."""
    sensed: dict[str, Place] = field(default_factory=dict)
    """The values that it needs from a sensor, each with its first use."""
    mentions: list[tuple[str, Text]] = field(default_factory=list)
    """Each use of the name of a place, a routine or the like, with what it names."""
    value_uses: list[ValueUse] = field(default_factory=list)
    """Each use of a variable or of a sensor's value."""
    deciding: set[str] = field(default_factory=set)
    """The names that a condition or a step's value goes by. Any other variable is only counted and shown."""
    texts: set[str] = field(default_factory=set)
    """The sensor's values that are text: those that a `screen` says are, and a plug-in's that are compared with it."""
    numbers: set[str] = field(default_factory=set)
    """Those that must be numbers. Any other may be of either kind."""
    read_variables: set[str] = field(default_factory=set)
    """The variables that `set` copies a sensor's value into. What a journal gives them counts as read from the game."""
    dashed: dict[str, Place] = field(default_factory=dict)
    """The subtractions in expressions, which would be misread if a sensor had a value of that name."""
    needs: dict[str, list[tuple[Place, Any]]] = field(default_factory=dict)
    """The steps that need more than a pad, by their word. Each has its place, and its value if that is written out."""
    uses_random: bool = False
    given: dict[str, Value] = field(default_factory=dict)
    """The values that --set gives to variables."""
    assumed: dict[str, Value] = field(default_factory=dict)
    """The values that stand in for a sensor's."""
    seed: int = 0
    can_restart: bool = False
    """Whether this copy is for a run that can restart its game, and so hands the steps that game's failures."""
    will_be_sensed: bool = False
    """Whether this copy is for the blind rehearsal of a run with a sensor."""
    warnings: list[Fault] = field(default_factory=list)
    """What reading alone shows to be probably not meant."""
    files: list[Path] = field(default_factory=list)
    """The stage files and pictures, including any that could not be read."""
    written: int = 0
    """How many steps stand in its files."""
    performed: float = 0
    """How many steps a whole run takes, with loops and routines expanded. Infinite with `repeat: forever`."""

    def __repr__(self) -> str:
        return f"<Sequence {self.source.path}>"

    @property
    def title(self) -> str:
        return self.name or self.source.path.name

    @property
    def state_needs(self) -> dict[str, list[tuple[Place, Any]]]:
        """Those of `needs` that an emulator's save states meet."""
        return {word: uses for word, uses in self.needs.items() if word != "restart"}

    def files_in_place(self) -> dict[Path, Path]:
        """Give its own file and then the others, each by its path from the deepest folder that has them all."""
        paths = {Path(os.path.abspath(path)): path for path in (self.source.path, *self.files)}  # noqa: PTH100
        levels = zip(*(path.parent.parts for path in paths), strict=False)
        shared = max(1, len(list(itertools.takewhile(lambda names: len(set(names)) == 1, levels))))
        return {Path(*whole.parts[shared:]): path for whole, path in paths.items()}

    def ms(self, duration: Duration) -> Fraction:
        return duration.in_ms(self.stage.rate, self.tempo)

    def place(self, name: str, stage: Stage) -> Point | None:
        """The sequence's own place of that name, or else the one on `stage`."""
        return self.places.get(name) or stage.places.get(name) or self.places.find(name) or stage.places.find(name)

    def routine(self, name: str, stage: Stage) -> Routine | None:
        """The sequence's own routine of that name, or else that of `stage`, or else that of any other stage."""
        for owner in (self, stage, *self.stages):
            if routine := owner.routines.find(name):
                return routine
        return None

    def routines_named(self, name: str) -> list[list[Step]]:
        """Return the steps of each routine that a name may mean. Each stage may have its own."""
        found = dict.fromkeys(filter(None, (self.routine(name, stage) for stage in self.stages)))
        return [routine.steps for routine in found]

    def bodies_on(self, stage: Stage) -> Names[BodySpec]:
        """A stage's bodies are there only on that stage. The sequence's own go first."""
        return Names(self.bodies | stage.bodies | self.bodies) if stage.bodies else self.bodies

    def all_routines(self) -> Iterator[Routine]:
        """Yield every list of steps that is called: the named routines, and then the moves."""
        yield from (routine for owner in (self, *self.stages) for routine in owner.routines.values())
        yield from self.all_moves()

    def screens_on(self, stage: Stage) -> Names[GameScreen]:
        """Return the screens that are looked for on a stage. The sequence's own go first."""
        return Names(self.screens | stage.screens | self.screens)

    def all_screens(self) -> list[GameScreen]:
        return [screen for owner in (self, *self.stages) for screen in owner.screens.values()]

    def all_moves(self) -> list[Move]:
        """List the moves of every screen, and each `lost`."""
        moves = [move for screen in self.all_screens() for move in screen.to.values()]
        return moves + [owner.lost for owner in (self, *self.stages) if owner.lost]

    def move_steps(self) -> list[list[Step]]:
        return [move.steps for move in self.all_moves()]

    @cached_property
    def derived(self) -> dict[str, Value]:
        """The values that are worked out from a sensor's, each with one of its kind.

        That is `screen`, if there are screens and the name has no other meaning.
        """
        screens = self.all_screens()
        taken = [*self.vars, *(name for stage in self.stages for name in stage.value_names)]
        return {SCREEN: ""} if screens and SCREEN not in taken + [n for s in screens for n in s.when.names] else {}

    @cached_property
    def screen_values(self) -> list[tuple[str, ScreenValue]]:
        """The values and menus of every stage's `screen`."""
        return [pair for stage in self.stages if stage.screen for pair in stage.screen.all_values.items()]

    @cached_property
    def slow_values(self) -> dict[str, str]:
        """The names that take a while to read, each with that of its score, which is unknown meanwhile."""
        slow = [(name, value) for name, value in self.screen_values if value.reads_text]
        return {name + suffix: f"{name}_score" for name, value in slow for suffix in value.suffixes}

    @property
    def may_read_text(self) -> bool:
        """Whether a step or a hook may ask for a slow value. A plug-in's hook may ask for any."""
        has_a_plugin = any(not getattr(use.hook, "__module__", "").startswith("bot.") for use in self.hooks)
        return bool(self.slow_values) and (has_a_plugin or not self.slow_values.keys().isdisjoint(self.sensed))

    @cached_property
    def memo(self) -> dict[object, Any]:
        """What has been worked out about the whole sequence is kept here, by whoever needs it again."""
        return {}

    def all_steps(self) -> Iterator[Step]:
        """Every step written, wherever it stands."""
        lists = [
            self.steps,
            *self.hook_steps,
            *(routine.steps for routine in self.all_routines()),
        ]
        while lists:
            for step in lists.pop():
                yield step
                lists += step.children()
