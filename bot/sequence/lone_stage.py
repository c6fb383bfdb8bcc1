"""A stage file can be read by itself. The names and beats in its routines are checked only once a sequence uses it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from bot.errors import UsageError
from bot.sequence.faults import Misread, SequenceError, Source
from bot.sequence.nodes import Pairs, is_empty, parse
from bot.sequence.parser import Parser, keys_of
from bot.sequence.screen_checks import check_screens
from bot.sequence.source import top_keys
from bot.sequence.stage import Definitions, Stage, read_stage


def is_stage_file(source: Source) -> bool:
    """Tell whether the file has a key that only a stage has, and neither `steps` nor `stage`."""
    keys = top_keys(source)
    return not keys & {"steps", "stage"} and any(key in keys_of(Stage) for key in keys - set(keys_of(Definitions)))


def stage_of_rate(rate: str) -> Stage:
    """Give a stage with the rate that was typed as --rate. That text can then stand in YAML as it is."""
    if not re.fullmatch(r"[\w./ ]+", rate):
        raise UsageError("--rate: write ntsc, pal or the frames in a second.")
    try:
        return read_stage_file(Source(Path("--rate"), f"rate: {rate}"))
    except SequenceError as error:
        raise UsageError(f"--rate: {error.faults[0].message}") from None


def read_stage_file(source: Source) -> Stage:
    """Read a stage file by itself, or raise SequenceError with its faults."""
    stage, parser = read_lone_stage(source)
    if parser.faults:
        raise SequenceError(parser.faults)
    return stage


def read_lone_stage(source: Source, drafts: Mapping[Path, str] | None = None) -> tuple[Stage, Parser]:
    """Read as much of a stage file as can be read, or raise SequenceError if nothing can be."""
    parser = Parser(stage_files={Path(os.path.realpath(source.path)): None}, drafts=drafts or {})
    try:
        node = parse(source)
        if not (isinstance(node, Pairs) or is_empty(node)):
            raise Misread(node, "a stage file holds settings such as `unit` and `memory`.")
        stage = Stage() if is_empty(node) else read_stage(node, parser)
        check_screens([stage], (), parser)
    except Misread as misread:
        raise SequenceError([*parser.faults, misread.fault]) from None
    return stage, parser
