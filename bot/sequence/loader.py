"""Reading a sequence file, and checking what only the whole of it can tell: names, labels, rates and recursion."""

from __future__ import annotations

import contextlib
import gc
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from bot.errors import quoted
from bot.sequence import limits
from bot.sequence.conditions import Condition
from bot.sequence.faults import Fault, Misread, Place, SequenceError, Source
from bot.sequence.hooks import read_hooks
from bot.sequence.memory import Variable
from bot.sequence.model import Sequence
from bot.sequence.names import Definitions
from bot.sequence.nodes import Items, Node, from_python, parse
from bot.sequence.parser import Incomplete, Parser
from bot.sequence.screen_checks import check_screens
from bot.sequence.spelling import Names
from bot.sequence.stage import Stage
from bot.sequence.steps import UNTOLD, Step, read_steps

T = TypeVar("T")
SEQUENCE_CHECKS: list[Callable[[Sequence, Parser], None]] = []
"""A kind of step may add a check that needs the whole sequence."""


def read_sequence(source: Source, drafts: Mapping[Path, str] | None = None) -> tuple[Sequence, list[Fault]]:
    """As much of the sequence as can be read, and all its faults. Raises SequenceError if nothing can be.

    `drafts` are read in place of the stage files that have those real paths.
    """
    outcomes = []
    # An ideographic space in an indent looks like two spaces. Where that makes no sense, it was typed for one.
    for source.wide_space in (2, 1):
        sequence, parser = _attempt(source, Names(), drafts or {})
        if sequence and (dollar_names := definitions(sequence).with_a_dollar):
            sequence, parser = _attempt(source, dollar_names, drafts or {})
        outcomes.append((sequence, parser.faults, dict(source.columns), source.wide_space))
        if not parser.faults or not any("\u3000" in other.text for other in (source, *parser.sources)):
            break
    sequence, faults, source.columns, source.wide_space = min(outcomes, key=lambda it: (not it[0], len(it[1])))
    if not sequence:
        raise SequenceError(faults)
    return sequence, faults


def _attempt(source: Source, dollar_names: Names[None], drafts: Mapping[Path, str]) -> tuple[Sequence | None, Parser]:
    parser = Parser(stage_files={Path(os.path.realpath(source.path)): None}, drafts=drafts, dollar_names=dollar_names)
    with collector_paused():
        try:
            sequence = _read(source, parse(source), parser)
            _check_steps(sequence, parser)
        except Misread as misread:
            parser.faults.append(misread.fault)
            return None, parser
    return sequence, parser


def definitions(sequence: Sequence) -> Definitions:
    if Definitions not in sequence.memo:
        sequence.memo[Definitions] = Definitions(sequence)
    known: Definitions = sequence.memo[Definitions]
    return known


def read_late(sequence: Sequence, read: Callable[[Parser], T]) -> T:
    """Read something more while the sequence is being planned. Its first fault is raised as Misread."""
    parser = Parser(sequence=sequence, dollar_names=definitions(sequence).with_a_dollar)
    with contextlib.suppress(Incomplete):
        value = read(parser)
        definitions(sequence).check(parser)
    if parser.faults:
        raise Misread(parser.faults[0].place, parser.faults[0].message)
    return value


def steps_from_python(given: Iterable[Any], sequence: Sequence, where: Place) -> list[Step]:
    """Read the steps of a hook's `Do`, which are plain values as in a file, or ones from its settings."""
    items: list[Any] = [given] if isinstance(given, Mapping | str) else list(given)
    if all(isinstance(item, Step) for item in items):
        return items
    # A source of their own marks them as not written in the file, while messages still name the step that was running.
    place = Place(replace(where.source), where.line, where.column)

    def read(parser: Parser) -> list[Step]:
        lists = ([item] if isinstance(item, Step) else read_steps(from_python([item], place), parser) for item in items)
        return [step for steps in lists for step in steps]

    return read_late(sequence, read)


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Making millions of objects that hold no cycles would otherwise set off one useless collection after another."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _read(source: Source, root: Node, parser: Parser) -> Sequence:
    if isinstance(root, Items):
        raise Misread(root, "the file starts with a list. Put a line `steps:` above it.")
    entries = parser.entries(root, "`steps` and the other settings")
    hooks = entries.pop("hooks", None)  # last, since their settings lean on the rate, the tempo and the bodies
    fields, _ = parser.fields(Sequence, entries, root)
    # After a fault, whatever is missing may be a misspelt or unreadable stage.
    stage = fields.setdefault("stage", Stage(whole=not parser.faults))
    sequence = Sequence(source=source, **{"steps": [], **fields})
    for name in sequence.vars.keys() & sequence.settings.keys():
        parser.fault(entries["settings"][0], f"{quoted(name)} is under both `settings` and `vars`. Remove one.")
    sequence.vars = {name: setting.default for name, setting in sequence.settings.items()} | sequence.vars
    parser.sequence, sequence.files, sequence.mentions = sequence, parser.paths, parser.mentions
    sequence.value_uses = parser.sensed
    sequence.stages = [stage, *(other for other in parser.stages if other is not stage)]
    _gather_bodies(sequence)
    sequence.hooks = (hooks and parser.attempt(read_hooks, hooks[1])) or []
    for place in parser.patrols if stage.whole and not stage.unit else ():
        parser.fault(place, "a patrol's speed is a share of the character's, so the stage needs a `unit`. Add one.")
    sequence.stages = [stage, *(other for other in parser.stages if other is not stage)]  # hooks' steps may warp
    _gather_bodies(sequence)
    if stage.whole and ("tempo" in fields or "tempo" not in entries):
        _check_rates(sequence, parser)
    else:
        parser.relative_times.clear()
    definitions(sequence).check(parser)
    uses = [use for use in parser.sensed if not use.is_for_screens]
    if parser.goals or any(use.name in sequence.derived for use in uses):
        uses = parser.sensed
    sequence.deciding = {use.name for use in uses if not use.is_only_shown}
    sequence.numbers = {use.name for use in uses if not use.takes_text} - sequence.texts - sequence.derived.keys()
    for use in sorted(uses, key=lambda use: use.place.line):
        if use.name not in sequence.vars:
            sequence.sensed.setdefault(use.name, use.place)
    for name in sequence.vars:
        if any(name in stage.memory for stage in sequence.stages):
            message = f"{quoted(name)} is both a variable and a value under `memory`. Rename one of them."
            parser.fault(entries["settings" if name in sequence.settings else "vars"][0], message)
    check_screens(sequence.stages, sequence.vars, parser)
    sequence.dashed = {name: place for name, place, _ in reversed(parser.dashed)}
    sequence.needs, sequence.uses_random = parser.needs, parser.uses_random
    memories: list[Mapping[str, Variable]] = [stage.memory for stage in sequence.stages]
    for condition in parser.conditions if not parser.faults else ():
        parser.warnings += (Fault(condition.where, why, warning=True) for why in condition.impossibilities(memories))
    sequence.warnings = parser.warnings
    sequence.performed = max(_Expansion(sequence, stage).measure() for stage in sequence.stages)
    return sequence


def _gather_bodies(sequence: Sequence) -> None:
    found = dict(sequence.bodies)
    for stage in sequence.stages:
        found |= {name: body for name, body in stage.bodies.items() if name not in found}
    sequence.all_bodies = Names(found)


def _check_rates(sequence: Sequence, parser: Parser) -> None:
    for stage in sequence.stages:
        if stage.where and stage.rate not in (None, sequence.stage.rate):
            parser.fault(stage.where, "a run has one rate, the first stage's. Give both stages the same `rate`.")


def _check_steps(sequence: Sequence, parser: Parser) -> None:
    labelled: list[tuple[str, Place]] = []
    for step in sequence.all_steps():
        sequence.written += 1
        if step.label:
            labelled.append((step.label, step.where))
    first: dict[str, Place] = {}
    for label, place in sorted(labelled, key=lambda pair: pair[1].line):
        if first.setdefault(label, place) is not place:
            parser.fault(place, f"the label {quoted(label)} is already used at {first[label]}. Rename one of them.")
    for check in SEQUENCE_CHECKS:
        check(sequence, parser)


class _Expansion:
    """A count of the steps that a run would take on one stage, made without taking them."""

    def __init__(self, sequence: Sequence, stage: Stage) -> None:
        self._sequence = sequence
        self._stage = stage
        self._counts: dict[int, float] = {}
        self._calls: dict[int, str] = {}
        self._depth = 0
        self._moves: float | None = None
        self._is_in_a_move = False

    def measure(self) -> float:
        for routine in (*self._sequence.routines.values(), *self._stage.routines.values()):
            self.steps(routine.steps)  # one that calls itself is a fault even if nothing else calls it
        return sum(map(self.steps, (self._sequence.steps, *self._sequence.hook_steps)))

    def passes_until(self, condition: Condition | None, otherwise: float) -> float:
        return UNTOLD if condition and not condition.is_only_sensed(self._sequence.sensed) else otherwise

    def steps(self, steps: list[Step]) -> float:
        self._depth += 1
        total = len(steps) + sum(step.further_steps(self) for step in steps)
        self._depth -= 1
        return total

    def moves(self, where: Place) -> float:
        if self._is_in_a_move:
            raise Misread(where, "a move cannot itself `reach` a screen. Remove this: the next move is found anyway.")
        if self._moves is None:
            self._is_in_a_move, self._counts = True, {}  # a routine that has been counted may have a `reach` too
            self._moves, self._is_in_a_move = sum(map(self.steps, self._sequence.move_steps())), False
        return self._moves

    def routine(self, name: str, where: Place) -> float:
        steps = routine.steps if (routine := self._sequence.routine(name, self._stage)) else []
        if id(steps) in self._calls:
            circle = list(self._calls.values())[list(self._calls).index(id(steps)) :]
            chain = " > ".join(map(quoted, [*circle, name]))
            raise Misread(where, f"the routine {quoted(name)} calls itself ({chain}). Use `repeat` instead.")
        if self._depth > limits.STEP_DEPTH:
            raise Misread(where, limits.TOO_DEEP)
        if steps and id(steps) not in self._counts:
            self._calls[id(steps)] = name
            self._counts[id(steps)] = self.steps(steps)
            del self._calls[id(steps)]
        return self._counts.get(id(steps), 0)
