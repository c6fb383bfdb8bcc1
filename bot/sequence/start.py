"""A start is what a sequence is given from outside its file: --set, --assume and --seed."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from bot.errors import UsageError, quoted, suggest
from bot.sequence.faults import Misread, Place, Source
from bot.sequence.model import Sequence
from bot.sequence.nodes import from_python
from bot.sequence.parser import Incomplete, Parser
from bot.sequence.phrases import as_read
from bot.sequence.spelling import fold
from bot.sequence.variables import Buttons, Value, looks_like_number, value_like

_MOST_SEED = 2**64 - 1


def started(
    sequence: Sequence,
    variables: Mapping[str, object] | None,
    assumed: Mapping[str, object] | None,
    seed: int,
    *,
    is_typed: bool = True,
) -> Sequence:
    """Give a copy of the sequence that starts with these. In a journal, steps may have taken a setting out of range."""
    if not (isinstance(seed, int) and 0 <= seed <= _MOST_SEED):
        raise UsageError(f"--seed {quoted(str(seed))} is no seed. Give a whole number from 0 to {_MOST_SEED:,}.")
    declared = [name for stage in sequence.stages for name in stage.value_names]
    kinds: dict[str, Value] = dict.fromkeys([*sequence.sensed, *declared], 0) | dict.fromkeys(sequence.texts, "")
    for name in sequence.sensed.keys() - sequence.numbers - {*declared}:  # a plug-in's, of which any kind will do
        if not looks_like_number(str((assumed or {}).get(name, 0))):
            kinds[name] = ""
    read = read_given("--assume", assumed or {}, kinds | sequence.derived, "values that a sensor would give")
    given = read_given("--set", variables or {}, sequence.vars, "variables under `vars`")
    for name in given.keys() & sequence.settings.keys():
        try:
            given[name] = sequence.settings[name].allowed(name, given[name])
        except ValueError as error:
            if is_typed:
                raise UsageError(f"--set: {error}") from None
    return replace(
        sequence,
        given=given | as_read({name: given[name] for name in given.keys() & sequence.read_variables}),
        assumed=read | as_read({name: read[name] for name in read.keys() - sequence.derived.keys()}),
        seed=seed,
    )


def read_given(option: str, given: Mapping[str, object], defaults: Mapping[str, Value], what: str) -> dict[str, Value]:
    values, nowhere, parser = {}, Place(Source(Path(option)), 1, 1), Parser()
    for name, value in given.items():
        name = name if name in defaults else unicodedata.normalize("NFKC", str(name))  # as in the file
        if name not in defaults:
            message = f"{option}: {quoted(str(name))} is none of the {what}."
            raise UsageError(f"{message} {suggest(str(name), defaults, what)}")
        if isinstance(value, str) and isinstance(defaults[name], Buttons):
            value = [button.strip() for button in fold(value).strip("[]").split(",")]
        try:
            values[name] = value_like(defaults[name], name, from_python(value, nowhere), parser)
        except (Misread, ValueError, Incomplete) as error:
            raise UsageError(f"{option}: {parser.faults[0].message if parser.faults else error}") from None
    return values
