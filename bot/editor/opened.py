"""The opened file, which is a sequence or a stage file. A stage file is shown as a sequence with no steps."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from bot.errors import UsageError, WaypadError
from bot.sequence.faults import Fault, SequenceError, Source
from bot.sequence.loader import read_sequence
from bot.sequence.lone_stage import is_stage_file, read_lone_stage
from bot.sequence.model import Sequence
from bot.sequence.parser import keys_of
from bot.sequence.source import read_source, top_keys
from bot.sequence.stage import Stage

Drafts = Mapping[Path, str]
"""Texts that stand in for files, by real path."""
_STEPS = re.compile(r"^steps:", re.MULTILINE)
_MOST_NEIGHBOURS = 500


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def is_stage(source: Source) -> bool:
    """Tell a stage file from a sequence. Text that could be either goes by the saved file, and by who names that."""
    if _STEPS.search(source.text) or top_keys(replace(source, columns={})) & {"steps", "stage"}:
        return False
    if is_stage_file(replace(source, columns={})):
        return True
    with contextlib.suppress(UsageError):
        keys = top_keys(saved := read_source(source.path))
        if is_stage_file(saved) or (keys <= keys_of(Stage).keys() and keys - {"name", "version"}):
            return True
    return any(users_of(source.path, {}))


def read_opened(source: Source, drafts: Drafts | None = None) -> tuple[Sequence, list[Fault]]:
    """Read as much as can be read, with all its faults. Raise SequenceError if nothing can be."""
    if not is_stage(source):
        return read_sequence(source, drafts)
    stage, reading = read_lone_stage(source, drafts)
    stages = [stage, *(other for other in reading.stages if other is not stage)]
    sequence = Sequence(source=source, stage=stage, steps=[], stages=stages, files=reading.paths)
    sequence.places, sequence.bodies, sequence.all_bodies = stage.places, stage.bodies, stage.bodies
    sequence.warnings, sequence.mentions, sequence.value_uses = reading.warnings, reading.mentions, reading.sensed
    return sequence, reading.faults


def sequence_of(path: Path, text: str) -> Sequence:
    """Read the page's text, even with faults. A blank sequence is begun."""
    source = Source(path, text)
    try:
        return read_opened(source if text.strip() or is_stage(source) else Source(path, "steps: []\n"))[0]
    except SequenceError:
        raise UsageError("the text has a fault. Mend that first.") from None


def stage_at(sequence: Sequence, index: int) -> Stage:
    if index >= len(sequence.stages):
        raise UsageError("that stage is no longer in the text. Choose another.")
    return sequence.stages[index]


def among_its_users(sequence: Sequence, index: int) -> tuple[Sequence, int]:
    """Give a stage file's stage among those of a sequence that names it, since they hand their `screen` on to it."""
    if index or not is_stage(source := sequence.source):
        return sequence, index
    own, found = real(source.path), (sequence, 0)
    for user in users_of(source.path, {own: source.text}):
        for position, stage in enumerate(user.stages):
            if stage.where and real(stage.where.source.path) == own and position >= found[1]:
                stages = [sequence.stage if other is stage else other for other in user.stages]
                found = replace(sequence, stages=stages, files=[user.source.path, *user.files]), position
                break
    return found


def users_of(stage_file: Path, drafts: Drafts) -> Iterator[Sequence]:
    """Give the sequences that name a stage file, of those in its folder and in the one above."""
    folder = real(stage_file.parent)
    paths = (path for each in dict.fromkeys((folder, folder.parent)) for path in _yaml_files(each))
    for path in itertools.islice(paths, _MOST_NEIGHBOURS):
        with contextlib.suppress(WaypadError):
            source = read_source(path)
            if stage_file.name.lower() in source.text.lower() and "steps" in top_keys(source):
                sequence = read_sequence(source, drafts)[0]
                if real(stage_file) in map(real, sequence.files):
                    yield sequence


def _yaml_files(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if path.suffix.lower() in (".yaml", ".yml"))
    except OSError:
        return []
