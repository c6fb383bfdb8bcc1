"""Record: a walk in the game becomes steps in the page's text, or more of a stage's map."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from bot.editor.calls import Call
from bot.editor.edits import StepId
from bot.editor.file_changes import FileChanges
from bot.editor.jobs import Job, Rig
from bot.editor.opened import is_stage, sequence_of, stage_at
from bot.editor.playing import RunManager
from bot.editor.recorded import add_recording
from bot.editor.stage_calls import OnStage
from bot.editor.stages import StageChanges, refuse_elsewhere
from bot.editor.stepview import Json
from bot.editor.viewer import Wanted
from bot.errors import UsageError, WaypadError, quoted
from bot.files import free_name
from bot.night.stop_key import listening_for
from bot.pads.sim import SimPad
from bot.player.run import Status
from bot.recording.recorder import Recorder, is_keyboard
from bot.recording.sequence_file import SequenceFile
from bot.runner.game_window import choose_game_window
from bot.sensing.group import Sensors
from bot.sequence.model import Sequence
from bot.sequence.stage import RATES

if TYPE_CHECKING:
    from bot.mapping.stage_file import MapFiles

Aim = Literal["waypoints", "maps", "presses", "extend"]
"""Waypoints on the stage shown, a route with new maps, the presses alone, or more of the shown stage's map."""


class _Record(OnStage):
    page: str
    aim: Aim
    device: str = Field("", max_length=2000)


class _Take(OnStage):
    after: StepId | None


class Recording(Job):
    """A recording, in a file of its own that stays if the page is closed before it has taken the steps."""

    doing = "recording"

    def __init__(self, wanted: _Record, sequence: Sequence, rig: Rig) -> None:
        super().__init__(wanted.page, rig)
        self.aim, self.text, opened = wanted.aim, "", sequence.source.path
        stage, rate = sequence.stages[wanted.stage], sequence.stage.rate
        base = _file_of(sequence, wanted.stage) if self.aim == "waypoints" and stage.rate == rate else None
        typed_rate = next((word for word in RATES if RATES[word] == rate), rate and str(rate))
        self.file = SequenceFile(
            free_name(opened.with_name(f"{opened.stem}-walk.yaml")), base, typed_rate or None, force=False
        )
        self.file.namesake = opened.with_suffix(".yaml")
        if self.aim == "waypoints":
            memory, screen = Wanted.on_stage(sequence, wanted.stage)
            self.file.stage = replace(
                stage, rate=rate, memory=dict(memory), screen=replace(screen, values=None, menus=None)
            )
        self.options.sensors = Sensors({"waypoints": rig.sensors, "maps": _that_see(rig)[:1]}.get(self.aim, ()))
        pad = None if is_keyboard(wanted.device) and is_keyboard(rig.pad) else rig.pad
        self._recorder = Recorder(
            file=self.file, options=self.options, say=self.say, device=wanted.device or None, pad=pad
        )
        self._recorder.makes_maps = self.aim == "maps"

    def status(self, text: str) -> None:
        super().status("" if text in (Status.PLAYING, Status.OPENING) else text)

    def work(self) -> str:
        with self._recorder.opened():
            failure = self._recorder.record("Stop")
            self._said, self._status = self._said[1:], "Working out the route"
            text, summary = self._recorder.compose()
        self.file.write(text)
        self.text = text
        if failure:
            raise failure
        return f"Recorded {summary}."

    def as_json(self) -> Json:
        return super().as_json() | {"walk": self.file.path.name if self.text else None}


class Mapping(Job):
    doing = "recording"

    def __init__(self, page: str, files: MapFiles, rig: Rig) -> None:
        super().__init__(page, rig)
        self._files, self.options.sensors = files, Sensors(_that_see(rig)[:1])

    def work(self) -> str:
        from bot.mapping.outcome import map_of
        from bot.mapping.survey import Survey
        from bot.mapping.watching import surveying

        files, sensors, controls, survey = self._files, self.options.sensors, self.options.controls, Survey()
        choose_game_window(SimPad(), sensors, files.screen, None, self.say)
        with listening_for(None, SimPad(), controls, self.say, is_usual=True), sensors.opened({}, files.screen, None):
            try:
                for progress in surveying(sensors[0], survey, self.options.clock):
                    self.status(sensors[0].held_up() or progress)
                    if controls.stop:
                        break
            except WaypadError as error:
                if not survey.scenes:
                    raise
                self.say(f"Warning: the walk ended early, since {error}")
        self.status("Making the map")
        made, warnings = map_of(survey, files.earlier, None)
        for warning in warnings:
            self.say(f"Warning: {warning}")
        files.write(made)
        return "Saved {} and its map {}, {}×{}.".format(files.path.name, files.picture.name, *made.picture.shape[1::-1])


class RecordCalls:
    def __init__(self, path: Path, runs: RunManager, files: FileChanges) -> None:
        self._path, self._runs, self._files = path, runs, files
        self._last: Recording | None = None

    def calls(self) -> list[Call]:
        return [
            Call("POST", "record-aims", OnStage, self._aims),
            Call("POST", "record", _Record, self._record),
            Call("POST", "take-recording", _Take, self._take),
        ]

    def _aims(self, body: OnStage) -> dict[Aim, str]:
        """Give each aim with why it cannot be had, or "" if it can."""
        stage, rig = stage_at(sequence := sequence_of(self._path, body.text), body.stage), self._runs.rig
        no_route = "A stage file has no route." * is_stage(sequence.source)
        unseen = "Start the editor with --sensor screen or --sensor camera." * (not _that_see(rig))
        has_position = len(_that_see(rig)) < len(rig.sensors) or (
            rig.sensors and stage.screen and stage.screen.position
        )
        unplaced = "This stage needs a unit, and a sensor that gives the position." * (
            not (stage.unit and has_position)
        )
        try:
            unmapped = unseen or (self._map_files(sequence, body.stage) and "")
        except WaypadError as error:
            unmapped = str(error).replace(f"{self._path.parent}/", "").removesuffix(" Give a new name.")
        return {
            "waypoints": no_route or unplaced,
            "maps": no_route or unseen,
            "presses": no_route,
            "extend": str(unmapped),
        }

    def _map_files(self, sequence: Sequence, index: int) -> MapFiles:
        from bot.capture.opencv import opencv

        if not (path := _file_of(sequence, index)):
            raise UsageError("Only a stage file can have its map extended.")
        refuse_elsewhere(path, self._path)
        opencv()
        from bot.mapping.stage_file import MapFiles

        return MapFiles(path)

    def _record(self, body: _Record) -> int:
        if reason := self._aims(body)[body.aim]:
            raise UsageError(reason)
        sequence, rig = sequence_of(self._path, body.text), self._runs.rig
        if body.aim == "extend":
            return self._runs.begin(Mapping(body.page, self._map_files(sequence, body.stage), rig))
        number = self._runs.begin(recording := Recording(body, sequence, rig))
        self._last = recording
        return number

    def _take(self, body: _Take) -> Json:
        if not ((last := self._last) and last.text):
            raise UsageError("that recording is in the text already.")
        try:
            changes = StageChanges(sequence := sequence_of(self._path, body.text))
            add_recording(changes, sequence, last.text, body.after, has_maps=last.aim == "maps")
            answer = self._files.keep(changes)
        except UsageError as error:
            raise UsageError(f"{error} The recording is kept as {quoted(last.file.path.name)}.") from None
        self._last = None
        with contextlib.suppress(OSError):
            last.file.path.unlink()
        return answer


def _that_see(rig: Rig) -> tuple[str, ...]:
    return tuple(name for name, sensor in zip(rig.sensors, Sensors(rig.sensors), strict=True) if sensor.seeing)


def _file_of(sequence: Sequence, index: int) -> Path | None:
    """Give the stage file of a stage that has one to itself."""
    where = sequence.stages[index].where
    if where and where.source is sequence.source:
        return where.source.path if is_stage(where.source) and not index else None
    return where.source.path if where else None
