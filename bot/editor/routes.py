"""The routes answer the page's requests, which name no paths and so reach only the opened file and its belongings."""

from __future__ import annotations

import asyncio
import contextlib
import json
import mimetypes
import threading
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from sse_starlette import EventSourceResponse
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.staticfiles import StaticFiles

from bot.editor.backdrop import Backdrops
from bot.editor.calls import Call
from bot.editor.edits import Edit, apply, outline_of
from bot.editor.file_changes import FileChanges
from bot.editor.game import Game
from bot.editor.planview import view_of
from bot.editor.playing import Here, RunManager
from bot.editor.recording import RecordCalls
from bot.editor.stage_calls import StageCalls
from bot.errors import UsageError, WaypadError
from bot.files import await_change, stamp
from bot.rewriting.document import Document
from bot.sequence.faults import Source
from bot.sequence.schema import json_schema

_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_NEWS_EVERY_S = 0.05
STATIC = Path(__file__).with_name("static")


def static_files(folder: Path) -> StaticFiles:
    for suffix, media_type in _MEDIA_TYPES.items():  # Windows' registry may call JavaScript plain text
        mimetypes.add_type(media_type, suffix)
    return StaticFiles(directory=folder, html=True)


class _Nothing(BaseModel):
    pass


class _Text(BaseModel):
    text: str


class _Edit(_Text):
    edit: Edit | None
    """The edit is None when a point has just been grabbed, so that the server can get ready for its first move."""


class _Save(_Text):
    revision: str


class _Play(_Text, Here):
    page: str


class Editor:
    def __init__(self, document: Document, runs: RunManager) -> None:
        self._document = document
        self._path = document.path
        self._runs = runs
        self._stage_files: dict[Path, object] = {}
        self._stage_changes = 0
        self._revision: tuple[object, str] = (), ""
        self._look_again = threading.Event()
        self.closing = False

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """The editor notices changes to the file and its stage files during the block, and is closing after it."""
        self._look()
        thread = threading.Thread(target=self._watch, name="waypad watcher", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self.closing = True
            self._look_again.set()
            thread.join(3)

    def close(self) -> None:
        """Stop any run, and end the pages' news once everything is released."""
        self._runs.close()
        self.closing = True

    def routes(self) -> list[BaseRoute]:
        runs, path, document = self._runs, self._path, self._document
        edit = Call("POST", "edit", _Edit, self._edit)
        changes = FileChanges(path)
        calls = [
            edit,
            Call("GET", "file", _Nothing, lambda _: self._file()),
            Call("POST", "plan", _Text, lambda body: self._view(body.text)),
            Call("POST", "save", _Save, lambda body: {"revision": document.save(body.text, body.revision)}),
            Call("POST", "play", _Play, lambda body: runs.start(path, body.text, body, body.page)),
            Call("POST", "stop", _Nothing, lambda _: runs.stop("the stop button")),
            Call("POST", "enter", _Nothing, lambda _: runs.enter()),
            *Backdrops(path).calls(),
            Call("GET", "schema", _Nothing, lambda _: json_schema()),
            *StageCalls(path, changes).calls(),
            *RecordCalls(path, runs, changes).calls(),
            *Game(path, runs, changes).calls(),
        ]
        files = Route("/{name:path}", static_files(STATIC))
        return [*(call.route() for call in calls), edit.socket(), Route("/api/events", self._events), files]

    def _file(self) -> dict[str, Any]:
        rig = self._runs.rig
        about = {"name": self._path.name, "exists": self._path.exists(), "pad": rig.pad, "sensors": rig.sensors}
        return about | self._document.read()._asdict()

    def _view(self, text: str) -> dict[str, Any]:
        view, files = view_of(Source(self._path, text))
        if (stamps := {file: stamp(file) for file in files if file != self._path}) != self._stage_files:
            self._stage_files = stamps
            self._look_again.set()
        return view

    def _edit(self, body: _Edit) -> dict[str, Any]:
        if not body.edit:
            outline_of(body.text)
            return {}
        text, offset = apply(Source(self._path, body.text), body.edit)
        selected = None
        if offset is not None:
            lines = text[:offset].split("\n")
            selected = f"{len(lines)}:{len(lines[-1]) + 1}"
        view = self._view(text)
        if text != body.text and not view["plan"] and (errors := [f for f in view["faults"] if not f["file"]]):
            raise UsageError(f"that would break line {errors[0]['line']}: {errors[0]['message']}")
        return {"text": text, "view": view, "select": selected}

    def _watch(self) -> None:
        while not self.closing:
            await_change({self._path: self._revision[0]} | self._stage_files, self._look_again)
            self._look_again.clear()
            self._look()

    def _look(self) -> None:
        if (now := stamp(self._path)) != self._revision[0]:
            try:
                self._revision = now, self._document.revision()
            except WaypadError:  # in the middle of another program's save, or for good
                self._revision = now, ""
        if (stamps := {file: stamp(file) for file in self._stage_files}) != self._stage_files:
            self._stage_files, self._stage_changes = stamps, self._stage_changes + 1

    def _news(self) -> dict[str, Any]:
        stamped, revision = self._revision
        return {
            "revision": revision,
            "exists": bool(stamped),
            "stages": self._stage_changes,
            "run": self._runs.as_json(),
        }

    async def _events(self, request: Request) -> Response:
        page = request.query_params.get("page", "")

        async def stream() -> AsyncIterator[str]:
            self._runs.pages.add(page)
            last = None
            try:
                while not self.closing:
                    if (news := json.dumps(self._news())) != last:
                        yield (last := news)
                    await asyncio.sleep(_NEWS_EVERY_S)
            finally:
                self._runs.leave(page)

        return EventSourceResponse(stream())
