"""The journal's format. A journal is a folder, and docs/reference/journal.md describes each file in it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from bot.errors import UsageError, printable
from bot.files import read_bytes
from bot.gamepad import Button
from bot.planner.records import Sighting

VERSION = 1
WALKING = 2
"""Goes up with each release whose guided walks answer the same readings with other presses."""
SUMMARY, FILES, FRAMES, REPORT = "journal.json", "files", "frames", "report.html"
FAILURES = "failures.json"
_SUMMARY_BYTES = 64 << 20

Number = Annotated[float, Field(ge=-1e18, le=1e18)]
Count = Annotated[int, Field(ge=0, le=10**18)]
Date = Annotated[float, Field(ge=0, le=2**35)]
"""Seconds since 1970."""


Spot = tuple[Number, Number]
Tilt = Annotated[float, Field(ge=-1, le=1)]


class Turn(NamedTuple):
    """One step on the way down to a label. labels.py says what a fork is."""

    word: str
    fork: Count
    passes: Count
    total: Count | None
    began_ms: Number
    parameters: dict[str, str]


class Label(BaseModel):
    """A labelled step, and how things stood as the run came to it."""

    name: str
    path: Annotated[list[Turn], Field(min_length=1)]
    variables: dict[str, str]
    stages: list[tuple[str, int]]
    position: Spot | None
    waypoint: Spot | None
    buttons: list[Button]
    sticks: tuple[tuple[Tilt, Tilt], tuple[Tilt, Tilt]]
    at_ms: Number
    sync_ms: Number
    collected: list[str]


class Devices(BaseModel):
    """The run's --pad, each --sensor and --latency."""

    pad: str
    sensors: list[str]
    latency_ms: Number | None


class Start(BaseModel):
    """How the run was started. Variables are written as they would be typed."""

    title: str
    file: str
    """The name of the sequence's copy, under `files`."""
    began: Date
    seed: int
    given: dict[str, str]
    assumed: dict[str, str]
    is_sensed: bool
    from_step: str | int | None
    from_label: Label | None
    until_step: str | int | None
    max_ms: Number | None
    devices: Devices | None = None
    """None if a program gave them as objects, or the journal is from before they were kept."""
    game: str | None = None
    """The name that --game gave."""
    can_restart: bool = False
    walking: int = 1
    """The run's `WALKING`."""


Values = dict[str, Annotated[float, Field(allow_inf_nan=False)] | str | None]
"""A reading's values. None is unknown."""


def main_values(values: Values) -> Values:
    """Leave out the scores and the points that come with the screen's values."""
    extras = {stem + suffix for stem in (*values, "position") for suffix in ("_score", "_x", "_y")}
    return {name: values[name] for name in sorted(values) if name not in extras}


class Moment(NamedTuple):
    """How things stood as a frame was taken: the time, the line that was playing, and the last reading."""

    at_ms: Number
    line: int
    values: Values


class End(BaseModel):
    text: str
    """What the command printed before its verdict."""
    status: int
    """The run's exit status."""
    is_played_out: bool
    """Whether the sequence ended it. Otherwise a person, the pad or a sensor did."""
    is_complete: bool
    """Whether nothing was left to play."""
    frames: list[Count]
    moments: list[Moment] = []
    """One for each frame, except in an earlier release's journal."""
    verdict: str = ""
    """The ending in one line."""
    last_words: str = ""
    """The text of the `finish` that ended it."""
    is_clean: bool = True
    caught: dict[str, Count] | None = None
    late_ms: tuple[Number, Number, Number] | None = None
    """The median, p99 and worst lateness, where the host kept time."""


class Restart(NamedTuple):
    at_ms: Number
    date: Date
    reason: str


class Summary(BaseModel):
    """The summary is replaced whole as the run goes on, and lacks an `end` if the run was cut off."""

    version: int = VERSION
    start: Start
    written: Date
    played_ms: Number = 0
    whole_ms: Number = 0
    """The streams lack nothing up to this time."""
    line: int = 0
    laps: Count = 0
    first_variables: dict[str, str] = {}
    variables: dict[str, str] = {}
    values: dict[str, float | str | None] = {}
    """The last reading."""
    label: Label | None = None
    since_label: list[str] = []
    """The first of the steps that have been played since the label."""
    restarts: Count = 0
    last_restarts: list[Restart] = []
    sizes: dict[str, Count] = {}
    """Each stream had this many bytes."""
    notes: list[str] = []
    end: End | None = None


class State(NamedTuple):
    buttons: list[str]
    left: tuple[float, float]
    right: tuple[float, float]


class Press(NamedTuple):
    """The pad was given this state, whether by the plan or for a pause."""

    planned_ms: Number
    sent_ms: Number
    state: State
    line: int


class Change(NamedTuple):
    """A hold began with another state than the last."""

    at_ms: Number
    state: State
    line: int


class Read(NamedTuple):
    at_ms: Number
    shows_ms: Number
    taken_ms: Number
    orders_done: int
    changed: Values
    """The values that differ from the last reading's."""
    gone: list[str]
    game_failure: str = ""


class Failure(NamedTuple):
    place: str
    step: str
    """The text of the step's line."""
    message: str
    is_retried: bool
    frames: list[Count]
    moments: tuple[Moment, ...] = ()
    """One for each frame, and then one for the failure itself. An earlier release's journal has none."""


class Happening(NamedTuple):
    at_ms: Number
    who: str
    text: str
    line: int | None
    is_spoken: bool
    failure: Failure | None
    sighting: Sighting | None = None


class RoutePoint(NamedTuple):
    """A point at which the character was seen, on the stage of this index."""

    at_ms: Number
    stage: Count
    x: Number
    y: Number


STREAMS: dict[type, str] = {
    Press: "presses.jsonl.gz",
    Change: "holds.jsonl.gz",
    Read: "readings.jsonl.gz",
    Happening: "events.jsonl.gz",
    RoutePoint: "route.jsonl.gz",
}


def frame_path(folder: Path, number: int) -> Path:
    return folder / FRAMES / f"{number:07}.jpg"


def read_summary(folder: Path) -> Summary:
    name = printable(str(folder))
    if not (folder / SUMMARY).is_file():
        raise UsageError(f"{name} is no journal, since it has no {SUMMARY}. Name the folder that --journal wrote.")
    data = read_bytes(folder / SUMMARY, _SUMMARY_BYTES, "Name the folder that --journal wrote")
    try:
        fields = json.loads(data)
        if fields["version"] > VERSION:
            raise UsageError(f"a later Waypad wrote the journal {name}. Upgrade Waypad to open it.")
        return Summary.model_validate(fields)
    except (ValueError, ValidationError, TypeError, KeyError, RecursionError):
        raise UsageError(f"the journal {name} has a damaged {SUMMARY}. Restore it, or use another journal.") from None
