"""Once a whole file has been read, each name that it uses is checked against those that it defines."""

from __future__ import annotations

import contextlib
from difflib import SequenceMatcher
from functools import cached_property

from bot.errors import nearest, quoted, suggest
from bot.sequence.faults import Fault, Misread, Place
from bot.sequence.model import Sequence
from bot.sequence.parser import Parser, ValueUse
from bot.sequence.spelling import Names, fold
from bot.sequence.steps import KINDS

_NO_MENUS = "Add it under the stage's `screen`, as in `menus: {main: {in: [x, y, width, height]}}`."


def dashed_fault(name: str, place: Place) -> Fault:
    message = f'here {quoted(name)} would be a subtraction. Write value("{name}") for the value of that name'
    return Fault(place, f"{message}, or put spaces round the minus.")


class Definitions:
    """All the names that a sequence and its stages define."""

    def __init__(self, sequence: Sequence) -> None:
        self._sequence, owners = sequence, (sequence, *sequence.stages)
        self._places = places = Names({name: None for owner in owners for name in owner.places})
        self._bodies = bodies = Names(dict.fromkeys(sequence.all_bodies))
        self._tables = {
            "place": ("places", places),
            "body": ("bodies", bodies),
            "place or body": ("places and bodies", Names(places | bodies)),
            "routine": ("routines", Names({name: None for owner in owners for name in owner.routines})),
            "screen": ("screens", Names({screen.name: None for screen in sequence.all_screens()})),
        }
        self._memory = Names({name: None for stage in sequence.stages for name in stage.value_names})
        self._menus = [name for stage in sequence.stages if stage.screen for name in stage.screen.menus or ()]
        sections = (word for word in ("memory", "screen") if any(getattr(stage, word) for stage in sequence.stages))
        self._sections = " or ".join(f"`{word}`" for word in sections)

    @cached_property
    def with_a_dollar(self) -> Names[None]:
        return Names({name: None for _, names in self._tables.values() for name in names if "$" in fold(name)})

    def check(self, parser: Parser) -> None:
        """Note a fault for each name, time and expression that `parser` has left to be checked."""
        sequence = self._sequence
        for duration, place in {duration: place for place, duration in reversed(parser.relative_times)}.items():
            try:
                sequence.ms(duration)
            except ValueError as error:
                parser.fault(place, str(error))
        if not all(stage.whole or stage.where for stage in sequence.stages):
            return  # the names may be in a stage file that could not be read
        for kind, node in parser.mentions:
            plural, names = self._tables[kind]
            if names.spelling(node.text) is None:
                remedy, word = suggest(node.text, names, plural), fold(node.text).partition(" ")[0]
                remedy = f"For the step, a colon must follow: `{word}:`." if word in KINDS else remedy
                parser.fault(node, f"unknown {kind} {quoted(node.text)}. {remedy}")
            elif kind == "place or body" and node.text in self._places and node.text in self._bodies:
                parser.fault(node, f"{quoted(node.text)} names both a place and a body. Rename one of them.")
        screens = self._tables["screen"][1]
        for name, text, place in parser.compared:
            if name in sequence.derived and text and text not in screens:
                parser.fault(place, f"unknown screen {quoted(text)}. {suggest(text, screens, 'screens')}")
        misread = [(n, place) for n, place, own in parser.dashed if n in (*self._memory, *sequence.vars, *own)]
        parser.faults += (dashed_fault(*pair) for pair in misread)
        self._tell_texts(parser)
        for use in parser.sensed if not misread else ():
            if use.is_menu and use.name not in self._menus:
                remedy = suggest(use.name, self._menus, "menus") if self._menus else _NO_MENUS
                parser.fault(use.place, f"unknown menu {quoted(use.name)}. {remedy}")
            elif use.name not in sequence.vars:
                self._check_value(use, parser)
        for check in parser.checks:
            try:
                check()
            except Misread as error:
                parser.fault(error.fault.place, error.fault.message)

    def _tell_texts(self, parser: Parser) -> None:
        sequence = self._sequence
        sequence.texts.update(name + suffix for name, value in sequence.screen_values for suffix in value.text_suffixes)
        for name, is_text in parser.text_signs:
            with contextlib.suppress(Misread):  # the checks that follow will find it again
                if name not in (*self._memory.keys(), *sequence.vars, *sequence.derived) and is_text():
                    sequence.texts.add(name)

    def _check_value(self, use: ValueUse, parser: Parser) -> None:
        """A name that is not defined must come from a plug-in sensor, and is checked against its first reading."""
        name, memory = use.name, self._memory
        if name in memory or name in self._sequence.derived:
            return
        variables = [*self._sequence.vars, *use.parameters, *self._sequence.derived]
        if memory and not use.is_explicit and nearest(name, [*memory, *variables]):
            remedy = suggest(name, [*memory, *variables], "values")
            parser.fault(use.place, f"unknown value {quoted(name)}. {remedy}")
        elif memory:
            message = f"{quoted(name)} is not under {self._sections}, so a second sensor must give it."
            remedy = suggest(name, memory, f"values under {self._sections}")
            parser.warnings.append(Fault(use.place, f"{message} {remedy}", warning=True))
        elif not use.is_explicit and (meant := next((other for other in variables if _is_slip(name, other)), None)):
            message = f"unknown value {quoted(name)}. Did you mean {quoted(meant)}?"
            parser.fault(use.place, f'{message} If a sensor gives it, write value("{name}").')


def _is_slip(typed: str, name: str) -> bool:
    """Tell whether one is the other mistyped. A counter may be named after a value, as `battles` is."""
    a, b = typed.lower(), name.lower()
    if a == b or a in b or b in a:
        return a == b
    return len(b) > 3 and (sorted(a) == sorted(b) or SequenceMatcher(None, a, b).ratio() >= 0.8)
