"""What a run plays, as its journal describes it."""

from __future__ import annotations

import time
from collections.abc import Mapping
from pathlib import Path

from bot.errors import UsageError, printable
from bot.night.format import WALKING, Devices, Label, Start
from bot.planner.schedule import Schedule
from bot.sequence.model import Sequence
from bot.sequence.variables import Value, written

_MOST_BYTES = 256 << 20


def typed(variables: Mapping[str, Value]) -> dict[str, str]:
    return {name: written(value, exactly=True) for name, value in variables.items()}


def start_of(schedule: Schedule, copy: Path, label: Label | None, devices: Devices | None, game: str | None) -> Start:
    sequence, excerpt = schedule.sequence, schedule.excerpt
    return Start.model_construct(
        title=printable(sequence.title),
        file=printable(copy.as_posix()),
        began=time.time(),
        seed=sequence.seed,
        given=typed(sequence.given),
        assumed=typed(sequence.assumed),
        is_sensed=schedule.sensed,
        from_step=excerpt.start,
        from_label=label,
        until_step=excerpt.until,
        max_ms=excerpt.max_ms,
        devices=devices,
        game=game,
        can_restart=sequence.can_restart,
        walking=WALKING,
    )


def copies_of(sequence: Sequence) -> tuple[dict[Path, bytes], list[str]]:
    """Give the sequence and then its other files, each where it lies among the rest, and notes on any left out."""
    copies, notes, room = {}, [], _MOST_BYTES
    for inner, path in sequence.files_in_place().items():
        try:
            data = sequence.source.read(path, room, "")
        except UsageError:
            notes.append(f"The journal's copy of {printable(path.name)} is empty, since it was gone or too large.")
            data = b""
        copies[inner] = data
        room -= len(data)
    return copies, notes[:10]
