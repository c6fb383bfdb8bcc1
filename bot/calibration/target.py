"""Choosing what a calibration changes: a stage file, or the stage that a sequence file holds or names."""

from __future__ import annotations

import re
from pathlib import Path

from bot.calibration.inline_stage import InlineStage
from bot.calibration.stage_file import StageFile
from bot.errors import UsageError
from bot.sequence.faults import Misread, SequenceError, Source
from bot.sequence.lone_stage import is_stage_file
from bot.sequence.nodes import Pairs, Text, is_empty, parse
from bot.sequence.source import read_source, top_keys
from bot.sequence.spelling import fold
from bot.sequence.stage import stage_path

_NOT_A_BASE = "this sequence has no stage file to copy. To measure its own stage, run `waypad calibrate {}`."


def target_of(out: Path, base: Path | None, rate: str | None, *, force: bool) -> StageFile | InlineStage:
    """Return where the measurements go. A file that is there is changed in place, unless it is to be replaced."""
    existing = _readable(out)
    if existing and _is_sequence(existing):
        if base and base.resolve() != out.resolve():
            raise UsageError(
                f"{out} is a sequence, so its own stage is measured. Leave --stage out, or name a new file."
            )
        if path := _stage_file_of(existing):
            return StageFile(path, path, rate, force=True, sequence=out)
        return InlineStage(out, rate)
    if existing and is_stage_file(existing) and not (base or force):
        return StageFile(out, out, rate, force=True)
    if base and _is_sequence(source := read_source(base)) and not (base := _stage_file_of(source)):
        raise UsageError(f"{source.path}: {_NOT_A_BASE.format(source.path)}")
    return StageFile(out, base, rate, force=force)


def _readable(path: Path) -> Source | None:
    try:
        return read_source(path) if path.is_file() else None
    except UsageError:
        return None


def _is_sequence(source: Source) -> bool:
    """Tell it also of a sequence that does not parse, which --force must not replace."""
    return bool(top_keys(source) & {"steps", "stage"} or re.search(r"^steps *:", source.text, re.MULTILINE))


def _stage_file_of(sequence: Source) -> Path | None:
    try:
        root = parse(sequence)
        items = root.items if isinstance(root, Pairs) else []
        for key, value in zip(items[::2], items[1::2], strict=True):
            if isinstance(key, Text) and fold(key.text) == "stage" and isinstance(value, Text) and not is_empty(value):
                return stage_path(value)
    except Misread as misread:
        raise SequenceError([misread.fault]) from None
    return None
