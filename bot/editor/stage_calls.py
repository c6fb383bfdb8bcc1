"""The calls that change a stage, which may be written in the page's text or in a file of its own."""

from __future__ import annotations

import itertools
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from bot.editor.calls import Call
from bot.editor.edits import StepId
from bot.editor.file_changes import FileChanges
from bot.editor.map_marks import MapMark
from bot.editor.opened import among_its_users, sequence_of, stage_at
from bot.editor.options import Options
from bot.editor.places import PlaceEdit
from bot.editor.screen_edits import ScreenEdit
from bot.editor.stages import StageChanges
from bot.editor.stepview import Json
from bot.editor.value_tables import rename_value, unmark
from bot.editor.walls import WallEdit
from bot.rewriting.splicing import set_entry
from bot.sequence.model import Sequence


class OnStage(BaseModel):
    text: str
    stage: int = Field(ge=0)


class _Wall(OnStage):
    edit: WallEdit


class _Place(OnStage):
    edit: PlaceEdit


class _Screen(OnStage):
    edit: ScreenEdit


class _Unmark(OnStage):
    name: str | None


class _MapMark(OnStage):
    mark: MapMark


class _Subject(OnStage):
    """A step, or else a value by its name, or else the position."""

    step: StepId | None = None
    name: str | None = None


class _NewOptions(_Subject):
    typed: dict[str, Annotated[str, Field(max_length=10_000)]] = Field(max_length=100)


class _Rename(OnStage):
    name: str
    new_name: str = Field(max_length=1000)


class _TakeBack(BaseModel):
    change: int


class StageCalls:
    def __init__(self, path: Path, files: FileChanges) -> None:
        self._path, self._files = path, files

    def calls(self) -> list[Call]:
        return [
            Call("POST", "wall", _Wall, self._wall),
            Call("POST", "place", _Place, self._place),
            Call("POST", "screen", _Screen, self._screen),
            Call("POST", "unmark", _Unmark, self._unmark),
            Call("POST", "rename-value", _Rename, self._rename_value),
            Call("POST", "mark-map", _MapMark, self._mark_map),
            Call("POST", "options", _Subject, lambda body: self._options(body)[1].form()),
            Call("POST", "set-options", _NewOptions, self._set_options),
            Call("POST", "name-stage", OnStage, self._name_stage),
            Call("POST", "take-back", _TakeBack, lambda body: self._files.take_back(body.change)),
        ]

    def _wall(self, body: _Wall) -> Json:
        sequence = sequence_of(self._path, body.text)
        changes, stage = StageChanges(sequence), stage_at(sequence, body.stage)
        changes.change(stage, partial(body.edit.splices, stage))
        changes.check()
        return self._files.keep(changes)

    def _place(self, body: _Place) -> Json:
        changes = StageChanges(sequence := sequence_of(self._path, body.text))
        name = body.edit.apply(changes, sequence, stage_at(sequence, body.stage))
        changes.check(in_other_sequences=body.edit.op != "move")
        return self._files.keep(changes) | {"name": name}

    def _screen(self, body: _Screen) -> Json:
        sequence, index = self._with_what_is_handed_on(body)
        body.edit.apply(changes := StageChanges(sequence), sequence, index)
        return self._keep_if_sound(changes)

    def _unmark(self, body: _Unmark) -> Json:
        sequence, index = self._with_what_is_handed_on(body)
        unmark(changes := StageChanges(sequence), sequence, index, body.name)
        return self._keep_if_sound(changes)

    def _rename_value(self, body: _Rename) -> Json:
        sequence, _ = self._with_what_is_handed_on(body)
        rename_value(changes := StageChanges(sequence), sequence, body.name, body.new_name)
        return self._keep_if_sound(changes)

    def _mark_map(self, body: _MapMark) -> Json:
        sequence, index = self._with_what_is_handed_on(body)
        body.mark.apply(changes := StageChanges(sequence), sequence.stages[index])
        return self._keep_if_sound(changes)

    def _options(self, body: _Subject) -> tuple[Sequence, Options]:
        sequence, index = self._with_what_is_handed_on(body)
        if body.step:
            return sequence, Options.of_step(sequence, body.step)
        return sequence, Options.of_value(sequence, index, body.name)

    def _set_options(self, body: _NewOptions) -> Json:
        sequence, options = self._options(body)
        options.write(changes := StageChanges(sequence), body.typed)
        return self._keep_if_sound(changes)

    def _keep_if_sound(self, changes: StageChanges) -> Json:
        """Keep the changes, unless they break this sequence or another that shares a stage file."""
        changes.check(in_other_sequences=True)
        return self._files.keep(changes)

    def _with_what_is_handed_on(self, body: OnStage) -> tuple[Sequence, int]:
        stage_at(sequence := sequence_of(self._path, body.text), body.stage)
        return among_its_users(sequence, body.stage)

    def _name_stage(self, body: OnStage) -> Json:
        sequence = sequence_of(self._path, body.text)
        taken = {stage.name.lower() for stage in sequence.stages}
        name = next(
            name for number in itertools.count(body.stage + 1) if (name := f"Stage {number}").lower() not in taken
        )
        changes = StageChanges(sequence)
        changes.change(stage_at(sequence, body.stage), lambda text, stage: set_entry(text, stage, ["name"], name))
        return self._files.keep(changes)
