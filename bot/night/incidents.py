"""An incident is a failure, or the end of the run, with the frames that led to it."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from bot.errors import WaypadError, printable
from bot.files import replacing
from bot.night.digest import EventDigest
from bot.night.format import FAILURES, FILES, Failure, Moment, Summary, Values, frame_path
from bot.sequence.source import read_source

_LONGEST_STEP = 200


@dataclass
class Frame:
    """An earlier release's journal has only a frame's number."""

    number: int
    at_ms: float | None = None
    line: int | None = None
    values: Values | None = None


@dataclass
class Incident:
    title: str
    at_ms: float
    place: str
    """The file and the line, as in route.yaml:12."""
    step: str
    message: str
    values: Values
    frames: list[Frame]


class Incidents:
    """The end of a run, if it was not cut off, and the last failures of each step, which are numbered by time."""

    def __init__(self, folder: Path, summary: Summary, events: EventDigest) -> None:
        self._folder = folder
        self.end = self._of_the_end(summary)
        failures = sorted((pair for step in events.failures.values() for pair in step.last), key=lambda pair: pair[0])
        self.caught = [self._of_a_failure(number, *pair) for number, pair in enumerate(failures, 1)]

    def at(self, place: str) -> list[Incident]:
        """List the failures of one step, the latest first."""
        return [incident for incident in reversed(self.caught) if incident.place == place]

    def write(self) -> None:
        """Write those that have frames, for the editor's "Open a journal"."""
        incidents = [asdict(each) for each in (*self.caught, self.end) if each and each.frames]
        if incidents:
            with replacing(self._folder / FAILURES) as file:
                file.write(json.dumps(incidents).encode())

    def _of_a_failure(self, number: int, at_ms: float, failure: Failure) -> Incident:
        values, frames = (
            failure.moments[-1].values if failure.moments else {},
            self._frames(failure.frames, failure.moments),
        )
        return Incident(f"Failure {number}", at_ms, failure.place, failure.step, failure.message, values, frames)

    def _of_the_end(self, summary: Summary) -> Incident | None:
        if not (end := summary.end):
            return None
        step, name = "", summary.start.file
        with contextlib.suppress(WaypadError, IndexError):
            lines = read_source(self._folder / FILES / name).lines if summary.line > 0 else []
            step = printable(lines[summary.line - 1].strip()[:_LONGEST_STEP])
        place, frames = f"{Path(name).name}:{summary.line}", self._frames(end.frames, end.moments)
        return Incident("The end", summary.played_ms, place, step, end.verdict, summary.values, frames)

    def _frames(self, numbers: list[int], moments: Sequence[Moment]) -> list[Frame]:
        """List those that have not made way for newer ones."""
        frames = [Frame(number, *moment) for number, moment in zip(numbers, moments, strict=False)]
        return [frame for frame in frames or map(Frame, numbers) if frame_path(self._folder, frame.number).is_file()]
