"""Reads a sequence file, and checks what only the whole of it can tell: names, labels, rates and recursion."""

from __future__ import annotations

import contextlib
import gc
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from bot.errors import nearest, quoted, suggest
from bot.sequence import limits
from bot.sequence.faults import Fault, Misread, Place, SequenceError, Source
from bot.sequence.hooks import read_hooks
from bot.sequence.memory import Variable
from bot.sequence.model import Sequence
from bot.sequence.nodes import Items, Node, Text, from_python, parse, place_of
from bot.sequence.reading import Reading
from bot.sequence.spelling import Names
from bot.sequence.stage import Stage
from bot.sequence.steps import Step, read_steps


def read_sequence(source: Source) -> tuple[Sequence, list[Fault]]:
    """As much of the sequence as can be read, and all its faults. Raises SequenceError if nothing can be."""
    outcomes = []
    # An ideographic space in an indent looks like two spaces. Where that makes no sense, it was typed for one.
    for source.wide_space in (2, 1):
        reading = Reading(stage_files={Path(os.path.realpath(source.path)): None})
        sequence = None
        with collector_paused():
            try:
                sequence = _read(source, parse(source), reading)
                _check_labels(sequence, reading)
            except Misread as misread:
                sequence, reading.faults = None, [*reading.faults, misread.fault]
        outcomes.append((sequence, reading.faults, dict(source.columns), source.wide_space))
        if not reading.faults or not any("\u3000" in other.text for other in (source, *reading.sources)):
            break
    sequence, faults, source.columns, source.wide_space = min(outcomes, key=lambda it: (not it[0], len(it[1])))
    if not sequence:
        raise SequenceError(faults)
    return sequence, faults


def steps_from_python(given: Iterable[Any], sequence: Sequence, where: Place) -> list[Step]:
    """The steps of a hook's `Do`: plain values as in a file, or ones from its settings. Raises ValueError."""
    items: list[Any] = [given] if isinstance(given, Mapping | str) else list(given)
    if all(isinstance(item, Step) for item in items):
        return items
    reading = Reading(sequence=sequence)
    # A source of their own marks them as not written in the file, while messages still name the step that was running.
    place = Place(replace(where.source), where.line, where.column)
    read = [[item] if isinstance(item, Step) else read_steps(from_python([item], place), reading) for item in items]
    _check_times(sequence, reading)
    _check_names(sequence, reading)
    if reading.faults:
        raise ValueError(reading.faults[0].message)
    return [step for steps in read for step in steps]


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


def _read(source: Source, root: Node, reading: Reading) -> Sequence:
    if isinstance(root, Items):
        raise Misread(root, "the file starts with a list. Put a line `steps:` above it.")
    entries = reading.entries(root, "`steps` and the other settings")
    hooks = entries.pop("hooks", None)  # last, since their settings lean on the rate, the tempo and the bodies
    fields, _ = reading.fields(Sequence, entries, root)
    # After a fault, whatever is missing may be a misspelt or unreadable stage.
    stage = fields.setdefault("stage", Stage(whole=not reading.faults))
    sequence = Sequence(source=source, **{"steps": [], **fields})
    reading.sequence, sequence.files = sequence, reading.paths
    sequence.hooks = (hooks and reading.attempt(read_hooks, hooks[1])) or []
    for place in reading.patrols if stage.whole and not stage.unit else ():
        reading.fault(place, "a patrol's speed is a share of the character's, so the stage needs a `unit`. Add one.")
    sequence.stages = [stage, *(other for other in reading.stages if other is not stage)]
    if stage.whole and ("tempo" in fields or "tempo" not in entries):
        _check_times(sequence, reading)
    _check_names(sequence, reading)
    for node in sorted(reading.sensed, key=lambda node: node.line):
        sequence.sensed.setdefault(node.text, place_of(node))
    memories: list[Mapping[str, Variable]] = [stage.memory for stage in sequence.stages]
    for condition in reading.conditions if not reading.faults else ():
        reading.warnings += (Fault(condition.where, why, warning=True) for why in condition.impossibilities(memories))
    sequence.warnings = reading.warnings
    sequence.performed = max(_Expansion(sequence, stage).measure() for stage in sequence.stages)
    return sequence


def _check_times(sequence: Sequence, reading: Reading) -> None:
    for stage in sequence.stages:
        if stage.where and stage.rate not in (None, sequence.stage.rate):
            reading.fault(stage.where, "a run has one rate, the first stage's. Give both stages the same `rate`.")
    for duration, place in {duration: place for place, duration in reversed(reading.relative_times)}.items():
        try:
            sequence.ms(duration)
        except ValueError as error:
            reading.fault(place, str(error))


def _check_names(sequence: Sequence, reading: Reading) -> None:
    if not all(stage.whole or stage.where for stage in sequence.stages):
        return  # the names may be in a stage file that could not be read
    owners = (sequence, *sequence.stages)
    places = Names({name: None for owner in owners for name in owner.places})
    routines = Names({name: None for owner in owners for name in owner.routines})
    bodies = Names(dict.fromkeys(sequence.bodies))
    tables = {
        "place": ("places", places),
        "body": ("bodies", bodies),
        "place or body": ("places and bodies", Names(places | bodies)),
        "routine": ("routines", routines),
    }
    memory = Names({name: None for stage in sequence.stages for name in stage.memory})
    for kind, node in reading.mentions:
        if kind == "value":
            _check_value_name(node, memory, reading)
            continue
        plural, names = tables[kind]
        if names.spelling(node.text) is None:
            reading.fault(node, f"unknown {kind} {quoted(node.text)}. {suggest(node.text, names, plural)}")
        elif kind == "place or body" and node.text in places and node.text in bodies:
            reading.fault(node, f"{quoted(node.text)} names both a place and a body. Rename one of them.")


def _check_value_name(node: Text, memory: Names[None], reading: Reading) -> None:
    """A name that is not under `memory` must come from a plug-in sensor, and is checked against its first reading."""
    if not memory or node.text in memory:
        return
    remedy = suggest(node.text, memory, "values under `memory`")
    if nearest(node.text, memory):
        reading.fault(node, f"unknown value {quoted(node.text)}. {remedy}")
    else:
        message = f"{quoted(node.text)} is not under `memory`, so a second sensor must give it. {remedy}"
        reading.warnings.append(Fault(place_of(node), message, warning=True))


def _check_labels(sequence: Sequence, reading: Reading) -> None:
    labelled: list[tuple[str, Place]] = []
    for step in sequence.all_steps():
        sequence.written += 1
        if step.label:
            labelled.append((step.label, step.where))
    first: dict[str, Place] = {}
    for label, place in sorted(labelled, key=lambda pair: pair[1].line):
        if first.setdefault(label, place) is not place:
            reading.fault(place, f"the label {quoted(label)} is already used at {first[label]}. Rename one of them.")


class _Expansion:
    """This counts the steps that a run would take on one stage, without taking them."""

    def __init__(self, sequence: Sequence, stage: Stage) -> None:
        self._sequence = sequence
        self._stage = stage
        self._counts: dict[int, float] = {}
        self._calls: dict[int, str] = {}
        self._depth = 0

    def measure(self) -> float:
        for steps in (*self._sequence.routines.values(), *self._stage.routines.values()):
            self.steps(steps)  # one that calls itself is a fault even if nothing else calls it
        return sum(map(self.steps, (self._sequence.steps, *self._sequence.hook_steps)))

    def steps(self, steps: list[Step]) -> float:
        self._depth += 1
        total = len(steps) + sum(step.further_steps(self) for step in steps)
        self._depth -= 1
        return total

    def routine(self, name: str, where: Place) -> float:
        steps = self._sequence.routine(name, self._stage) or []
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
