"""The stage file that a calibration starts from, and the one that it writes."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from bot.errors import UsageError
from bot.files import cannot_write, replacing
from bot.sequence.faults import SequenceError, Source
from bot.sequence.lone_stage import read_stage_file
from bot.sequence.source import read_source
from bot.sequence.spelling import fold

Settings = Mapping[str, tuple[str, str]]
_HEADING = "# Measured by `waypad calibrate`. A sequence uses this file by naming it under `stage`."


class _Dumper(yaml.SafeDumper):
    """Writes every value as it was typed, where SafeDumper would put quotes round a number."""

    yaml_implicit_resolvers = {}  # noqa: RUF012


class StageFile:
    """Everything that could keep the file from being written is checked on making this, before any walk."""

    def __init__(self, out: Path, base: Path | None, rate: str | None, *, force: bool) -> None:
        self._out, self._force = out, force
        self._check_place()
        self._text = ""
        if base:
            source = read_source(base)
            read_stage_file(source)
            self._text = source.text
        if rate is not None:
            try:
                if not re.fullmatch(r"[\w./ ]+", rate):
                    raise UsageError("--rate: write ntsc, pal or the frames in a second.")
                read_stage_file(Source(out, f"rate: {rate}"))
            except SequenceError as error:
                raise UsageError(f"--rate: {error.faults[0].message}") from None
        self._given = {"rate": (rate, "frames a second")} if rate else {}
        try:
            self.stage = read_stage_file(Source(out, merge(self._text, self._given)))
        except SequenceError as error:  # a path in it leads elsewhere from the new folder
            raise UsageError(f"{base} would not work as {out}: {error.faults[0].message}") from None

    def _check_place(self) -> None:
        out = self._out
        try:
            if out.exists() and not out.is_file():
                raise UsageError(f"cannot write {out}: it is not an ordinary file. Choose another name.")
            if os.path.lexists(out) and not self._force:
                raise UsageError(f"{out} exists. Choose another name, or add --force to replace it.")
            tempfile.TemporaryFile(dir=Path(os.path.realpath(out)).parent).close()
        except OSError as error:
            raise cannot_write(out, error) from error

    def write(self, settings: Settings) -> None:
        text = merge(self._text, {**self._given, **settings})
        read_stage_file(Source(self._out, text))
        self._check_place()  # again, since a person may take minutes to answer
        with replacing(self._out) as file:
            file.write(text.encode())


def spell(settings: Settings) -> list[str]:
    width = max((len(f"{key}: {value}") for key, (value, _) in settings.items()), default=0)
    return [f"{f'{key}: {value}':{width}}  # {comment}" for key, (value, comment) in settings.items()]


def merge(base: str, settings: Settings) -> str:
    """`base` with these settings in place of its own. Its layout and comments stay, if it is written key by key."""
    head = "\n".join([_HEADING, *spell(settings), "", ""])
    kept = {key: value for key, value in _load(base).items() if fold(key) not in settings}
    text = head + _without(base, settings)
    with contextlib.suppress(yaml.YAMLError):
        if _load(text) == _load(head) | kept:
            return text.rstrip() + "\n"
    rest: str = yaml.dump(kept, Dumper=_Dumper, sort_keys=False, allow_unicode=True) if kept else ""
    return head + rest


def _load(text: str) -> dict[str, Any]:
    loaded = next(filter(None, yaml.load_all(text, yaml.BaseLoader)), None)
    return loaded if isinstance(loaded, dict) else {}


def _without(text: str, settings: Settings) -> str:
    lines, dropping = [], False
    for line in text.splitlines():
        if line[:1].strip() and not line.startswith("#"):
            dropping = fold(line.partition(":")[0]).strip() in settings
        if line.rstrip() not in (_HEADING, "---") and not (dropping and line.strip() and not line.startswith("#")):
            lines.append(line)
    return "\n".join(lines).strip("\n")
