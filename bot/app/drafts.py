"""A draft is a recipe that is being fitted to a game. It joins the library only once it is whole.

The page points and records through the editor's own calls, on the draft's text.
"""

from __future__ import annotations

import contextlib
import itertools
import shutil
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field
from starlette.routing import BaseRoute, Mount, Router

from bot.api import checked
from bot.app.focus import bring_forward
from bot.app.games import Nothing, Spec, started_rig
from bot.app.library import Library, file_name, unused
from bot.app.running import job_manager
from bot.editor.calls import Call
from bot.editor.file_changes import FileChanges
from bot.editor.game import Game
from bot.editor.jobs import Rig
from bot.editor.recording import RecordCalls
from bot.editor.stepview import Json
from bot.errors import UsageError, WaypadError, quoted
from bot.files import rename, replacing, writing
from bot.recipes import RECIPES, Recipe
from bot.recipes.laps import with_lap
from bot.recording.recorder import is_keyboard
from bot.rewriting.splicing import spelt_text, with_entry
from bot.sensing.group import Sensors
from bot.sequence.faults import Source
from bot.sequence.source import read_source

_MOST_DRAFTS = 8
_LONGEST_TITLE = 100


class _Begin(BaseModel):
    recipe: str = Field(pattern=f"^({'|'.join(RECIPES)})$")
    game: Spec


class _Finish(BaseModel):
    text: str
    title: Spec


class _Order(BaseModel):
    order: Literal["stop", "focus"]


class _Draft:
    def __init__(self, library: Library, folder: Path, recipe: Recipe, rig: Rig) -> None:
        self._library, self._recipe, self._path = library, recipe, folder / f"{recipe.name}.yaml"
        self.runs = job_manager(rig)
        with writing(folder):
            folder.mkdir(parents=True)

    def calls(self) -> list[Call]:
        path, runs, changes = self._path, self.runs, FileChanges(self._path)
        return [
            *Game(path, runs, changes).calls(),
            *RecordCalls(path, runs, changes).calls(),
            Call("POST", "job", Nothing, lambda _: runs.as_json()),
            Call("POST", "order", _Order, self._order),
            Call("POST", "finish", _Finish, self._finish),
        ]

    def _order(self, body: _Order) -> None:
        if body.order == "stop":
            self.runs.stop("the Stop button")
        else:
            bring_forward(self.runs.rig)

    def _finish(self, body: _Finish) -> Json:
        if not 0 < len(title := " ".join(body.title.split())) <= _LONGEST_TITLE:
            raise UsageError(f"give it a name of up to {_LONGEST_TITLE} characters.")
        text = with_entry(body.text if self._recipe.sights else self._with_lap(body.text), ["name"], spelt_text(title))
        path = self._path.with_stem(stem := file_name(title))
        sequence = checked(Source(path, text))
        for sight in self._recipe.sights:
            if not (sequence.stage.screen and sight.name in (sequence.stage.screen.values or {})):
                raise UsageError(f"it cannot see {sight.title.lower()} yet. Point at that first.")
        path = unused(path.parent, stem, ".yaml")
        with replacing(path) as file:
            file.write(text.encode())
        self.runs.close()
        self._discard_leftovers({path, *sequence.files})
        with writing(folder := unused(self._library.sequences, stem)):
            rename(path.parent, folder)
        self._library.keep_choices(id_ := self._library.id_of(folder / path.name), {"game": self.runs.rig.game})
        return {"id": id_}

    def _with_lap(self, text: str) -> str:
        if self.runs.playing or not (walk := self.runs.as_json().get("walk")):
            raise UsageError("no lap has been recorded yet. Record one first.")
        return with_lap(text, read_source(self._path.with_name(walk)).text)

    def _discard_leftovers(self, used: set[Path]) -> None:
        """Delete the pictures and recordings of earlier tries."""
        kept = {path.resolve() for path in used}
        for path in self._path.parent.rglob("*"):
            if path.is_file() and path.resolve() not in kept:
                with contextlib.suppress(OSError):
                    path.unlink()


class Drafts:
    """Only one app has a library at a time, so any draft that is found at the start has been given up."""

    def __init__(self, library: Library) -> None:
        self._library, self._folder = library, library.root / ".drafts"
        self._open: list[_Draft] = []
        self._router, self._numbers = Router(), itertools.count(1)
        shutil.rmtree(self._folder, ignore_errors=True)

    def routes(self) -> list[BaseRoute]:
        recipes = [recipe._asdict() | {"sights": [s._asdict() for s in recipe.sights]} for recipe in RECIPES.values()]
        calls = Call("POST", "recipes", Nothing, lambda _: recipes), Call("POST", "draft", _Begin, self._begin)
        return [*(call.route() for call in calls), Mount("/api/drafts", self._router)]

    def _begin(self, body: _Begin) -> Json:
        recipe, rig, number = RECIPES[body.recipe], started_rig(body.game), next(self._numbers)
        sees = any(sensor.seeing for sensor in Sensors(rig.sensors))
        if recipe.sights and not sees:
            raise UsageError(f"Waypad cannot see {quoted(body.game)}. Choose its window or capture card, under Games.")
        self.make_way()
        if len(self._open) >= _MOST_DRAFTS:
            self._open.pop(0).runs.close()
            del self._router.routes[0]
        self._open.append(draft := _Draft(self._library, self._folder / str(number), recipe, rig))
        self._router.routes.append(Mount(f"/{number}", routes=[call.route() for call in draft.calls()]))
        return {"number": number, "text": recipe.text(), "sees": sees, "device": rig.pad * is_keyboard(rig.pad)}

    def make_way(self) -> None:
        """Let go of the game, and end a recording whose page has gone."""
        for draft in self._open:
            draft.runs.stop("another start")
            with contextlib.suppress(WaypadError):
                draft.runs.viewer.close(patience_s=1)

    def close(self) -> None:
        for draft in self._open:
            draft.runs.close("the app closing")
        shutil.rmtree(self._folder, ignore_errors=True)
