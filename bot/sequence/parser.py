"""Parsing mappings into dataclasses, and gathering the faults.

A dataclass field made with `key()` is a key of the file. It names the function that reads its value and carries a
description, so the dataclasses are the one statement of the format.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Collection, Mapping
from dataclasses import MISSING, dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from bot.errors import quoted, suggest
from bot.sequence import limits
from bot.sequence.faults import Fault, Misread, Place, SequenceError, Source
from bot.sequence.nodes import Items, Node, Pairs, Text, is_empty, show
from bot.sequence.quantities import Duration
from bot.sequence.spelling import Names, fold

T = TypeVar("T")
Reader = Callable[[Node, "Parser"], T]
Entries = dict[str, tuple[Text, Node]]

# Words that people reach for which look nothing like the right one.
_SYNONYMS = {
    **dict.fromkeys(("waypoints", "route", "path", "sequence", "actions", "points", "do"), "steps"),
    **dict.fromkeys(("sleep", "delay", "pause"), "wait"),
    **dict.fromkeys(("duration", "time", "length"), "for"),
    **dict.fromkeys(("goto", "go", "walk"), "to"),
    **dict.fromkeys(("push", "click", "button"), "tap"),
    **dict.fromkeys(("call", "run", "routine"), "do"),
    **dict.fromkeys(("count", "repeat"), "times"),
    **dict.fromkeys(("fps", "framerate"), "rate"),
    **dict.fromkeys(("break", "continue", "return"), "leave"),
    **dict.fromkeys(("print", "echo", "log"), "say"),
    **dict.fromkeys(("exit", "quit"), "finish"),
    **dict.fromkeys(("catch", "except", "otherwise", "elif"), "else"),
    "retry": "retries",
    "loop": "repeat",
    "bpm": "tempo",
    "title": "name",
}


def key(read: Reader[Any], about: str, default: Any = MISSING, *, factory: Any = MISSING) -> Any:
    """A dataclass field that a key of the file fills. A trailing underscore is not part of the key."""
    return field(default=default, default_factory=factory, metadata={"read": read, "about": about})


FORMS: dict[Reader[Any], tuple[object, ...]] = {}


def accepts(*forms: object) -> Callable[[Reader[T]], Reader[T]]:
    """Tell the JSON Schema what a reader takes. Each form is a word, another reader, or a dataclass with keys."""

    def note(read: Reader[T]) -> Reader[T]:
        FORMS[read] = forms
        return read

    return note


OWN_DOLLARS: dict[Reader[Any], type | tuple[type, ...]] = {}


def reads_dollars(*kinds: type) -> Callable[[Reader[T]], Reader[T]]:
    """Say that a reader is given a node of these kinds, or of any, as it is written, even with a `$` in it."""

    def note(read: Reader[T]) -> Reader[T]:
        OWN_DOLLARS[read] = kinds or object
        return read

    return note


def _keys_of(record: Any) -> dict[str, dataclasses.Field[Any]]:
    return {f.name.rstrip("_"): f for f in dataclasses.fields(record) if "read" in f.metadata}


keys_of: Callable[[type], dict[str, dataclasses.Field[Any]]] = cache(_keys_of)


def is_required(key: dataclasses.Field[Any]) -> bool:
    return key.default is MISSING and key.default_factory is MISSING


def unknown_key(word: str, known: Collection[str], preferred: Collection[str] = ()) -> str:
    synonym = _SYNONYMS.get(fold(word), "")
    remedy = suggest(synonym if synonym in known else fold(word), known, "keys here", preferred)
    return f"unknown key {quoted(word)}. {remedy}"


class ValueUse(NamedTuple):
    """A name is used that no parameter has, so it is a variable's or a sensor's."""

    name: str
    place: Place
    parameters: Collection[str]
    is_explicit: bool
    """Whether it was written as `value("name")`, and so is no slip."""
    is_only_shown: bool = False
    """Whether it is in a message, and so decides nothing."""
    is_for_screens: bool = False
    """Whether it is under `screens` or `lost`."""
    takes_text: bool = False
    """Whether text would do there as well as a number."""
    is_menu: bool = False
    """Whether it must name one of the `menus`."""


@dataclass
class Parser:
    """The state of parsing a sequence file and its stage files: the faults so far, and what is left to check."""

    faults: list[Fault] = field(default_factory=list)
    relative_times: list[tuple[Place, Duration]] = field(default_factory=list)
    """Durations in frames or beats, to be checked once the rate and tempo are known."""
    mentions: list[tuple[str, Text]] = field(default_factory=list)
    """Each name used, with what it should name, to be checked once all are defined."""
    stage_files: dict[Path, Any] = field(default_factory=dict)
    """By real path. The value is None while the file is being read."""
    drafts: Mapping[Path, str] = field(default_factory=dict)
    """Texts that are read in place of stage files, by real path."""
    stages: list[Any] = field(default_factory=list)
    sensed: list[ValueUse] = field(default_factory=list)
    dashed: list[tuple[str, Place, Collection[str]]] = field(default_factory=list)
    """Each is text such as `boss-hp` in an expression, with its place and the parameters there."""
    compared: list[tuple[str, str, Place]] = field(default_factory=list)
    """Each is a name and a text that an expression compares it with."""
    text_signs: list[tuple[str, Callable[[], bool]]] = field(default_factory=list)
    """Each is a name, and what tells once the file is read whether it is used as text."""
    checks: list[Callable[[], object]] = field(default_factory=list)
    parameters: dict[str, Any] = field(default_factory=dict)
    """The parameters of the routine that is being read."""
    dollar_names: Names[None] = field(default_factory=Names)
    """The places, bodies and routines that have a `$` in their own names."""
    needs: dict[str, list[tuple[Place, Any]]] = field(default_factory=dict)
    """See `Sequence.needs`."""
    uses_random: bool = False
    has_leaves: bool = False
    goals: list[tuple[Place, str | None]] = field(default_factory=list)
    """Each step that goes to a screen, with that screen's name if it is written out."""
    conditions: list[Any] = field(default_factory=list)
    """Each is checked against the stages' `memory` once those are known."""
    warnings: list[Fault] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    """The stage files."""
    paths: list[Path] = field(default_factory=list)
    """Those of the stage files and pictures, even if they could not be read."""
    pictures: dict[Path, Any] = field(default_factory=dict)
    """By real path, so that each is decoded once."""
    has_lacked_opencv: bool = False
    map_cells: int = 0
    patrols: list[Place] = field(default_factory=list)
    sequence: Any = None
    """All but its hooks, once that much has been read."""

    def fault(self, place: Place, message: str) -> None:
        self.faults.append(Fault(place, message))
        if len(self.faults) >= limits.FAULTS:
            raise SequenceError([*self.faults, Fault(place, f"stopped reading after {limits.FAULTS} faults.")])

    def later(self, check: Callable[[], object]) -> None:
        """Have this called once the whole file has been read. It may raise Misread."""
        self.checks.append(check)

    def mention_value(self, name: str, place: Place, *, is_explicit: bool = False) -> None:
        if name not in self.parameters:
            self.sensed.append(ValueUse(name, place, self.parameters, is_explicit))

    def note_dashed(self, text: str, place: Place) -> None:
        self.dashed.append((text, place, self.parameters))

    def default_of(self, name: str, parameters: dict[str, Any]) -> Any:
        """Give a value of the kind that a name has."""
        sequence = self.sequence
        is_text = name in sequence.texts or name in sequence.derived
        return parameters.get(name, sequence.vars.get(name, "" if is_text else 0))

    def attempt(self, read: Reader[T], node: Node) -> T | None:
        """The value, or None with its fault noted."""
        try:
            return read(node, self)
        except Misread as misread:
            self.fault(misread.fault.place, misread.fault.message)
        except ValueError as error:
            self.fault(node, str(error))
        except Incomplete:
            pass
        return None

    def entries(self, node: Node, what: str, *, exact: bool = False) -> Entries:
        """A mapping's keys and values by folded key, or with `exact` by key as typed. Merge keys (<<) are applied."""
        if is_empty(node):
            return {}
        if not isinstance(node, Pairs):
            raise Misread(node, f"expected {what} as `key: value` lines, but found {show(node)}.")
        found: Entries = {}
        merged: Entries = {}
        for name, value in zip(node.items[::2], node.items[1::2], strict=True):
            if not isinstance(name, Text):
                self.fault(name, f"a key must be a word, not {show(name)}. Check for a stray colon.")
            elif name.text == "<<":
                for other in value.items if isinstance(value, Items) else [value]:
                    merged = self.entries(other, what, exact=exact) | merged
            elif (word := name.text if exact else fold(name.text)) in found:
                first = found[word][0].line
                self.fault(
                    name, f"{quoted(name.text)} is given twice (first on line {first}). Remove one or join them."
                )
            else:
                found[word] = name, value
        return merged | found if merged else found

    def fields(
        self, record: type[Any], entries: Entries, node: Node, without: Collection[str] = ()
    ) -> tuple[dict[str, Any], bool]:
        """Give the arguments for `record` that could be read, and whether they are all that it needs and was given."""
        known = keys_of(record)
        values: dict[str, Any] = {}
        for word, (name, value) in entries.items():
            if word not in known:
                self.fault(name, unknown_key(name.text, known))
            elif word not in without and (read := self.attempt(known[word].metadata["read"], value)) is not None:
                values[known[word].name] = read
            elif word not in without and isinstance(value, Text) and self.faults:
                self.later(partial(self._suggest_a_dollar, len(self.faults) - 1, value, self.parameters))
        missing = [word for word, key in known.items() if word not in entries and is_required(key)]
        if entries.keys() <= known.keys():  # an unknown key is most likely the missing one, misspelt
            for word in missing:
                self.fault(node, f"`{word}` is missing here. {known[word].metadata['about']}")
        return values, len(values) + len(without) == len(entries) and not missing

    def _suggest_a_dollar(self, index: int, node: Text, parameters: Collection[str]) -> None:
        fault = self.faults[index]
        is_its_own = (fault.place.line, fault.place.column) == (node.line, node.column)
        if is_its_own and node.text in (*self.sequence.vars, *parameters):
            self.faults[index] = Fault(fault.place, f"{fault.message} For the variable, write ${node.text}.")

    def record(self, record: type[T], node: Node, what: str, **extra: Any) -> T:
        """A mapping as a dataclass."""
        values, whole = self.fields(record, self.entries(node, what), node)
        if not whole:
            raise Incomplete
        return record(**values, **extra)


class Incomplete(Exception):
    """A value cannot be made because a part of it is wrong. That part's fault has been noted."""
