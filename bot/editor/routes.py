"""The requests that the page makes. They name no paths, so they reach only the opened file and what belongs to it."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, to_json
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from bot.editor.backdrop import Backdrop, read_backdrop, write_backdrop
from bot.editor.document import ConflictError, Document
from bot.editor.edits import Edit, apply
from bot.editor.planview import plan_view
from bot.editor.playing import Stagehand
from bot.errors import WaypadError
from bot.files import stamp

Body = TypeVar("Body", bound=BaseModel)
_STATIC = Path(__file__).with_name("static")
# Not left to `mimetypes`, which on Windows may call JavaScript plain text.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_NEWS_EVERY_S = 0.05


class _Nothing(BaseModel):
    pass


class _Text(BaseModel):
    text: str


class _Edit(_Text):
    edit: Edit


class _Save(_Text):
    revision: str


class _Play(_Text):
    line: int | None = None
    page: str


def _json(data: object, status: int = 200) -> Response:
    try:
        body = to_json(data)  # several times quicker than `json` on a plan's floats
    except PydanticSerializationError:  # a lone surrogate, as in a file name that is not UTF-8
        body = json.dumps(data).encode()
    return Response(body, status, media_type="application/json")


def _route(method: str, name: str, model: type[Body], answer: Callable[[Body], object]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            body = model.model_validate_json(await request.body() or b"{}")
            return _json(await run_in_threadpool(answer, body))
        except ValidationError as error:
            problem = error.errors()[0]
            return _json({"error": f"{'.'.join(map(str, problem['loc'])) or 'the request'}: {problem['msg']}"}, 400)
        except ConflictError as error:
            return _json({"error": str(error), **error.theirs._asdict()}, 409)
        except WaypadError as error:
            return _json({"error": str(error)}, 422)

    return Route(f"/api/{name}", endpoint, methods=[method])


class Editor:
    def __init__(self, document: Document, stagehand: Stagehand) -> None:
        self._document = document
        self._path = document.path
        self._stagehand = stagehand
        self._stage_files: dict[Path, object] = {}
        self._stage_changes = 0
        self._revision: tuple[object, str] = (), ""
        self.closing = False

    def routes(self) -> list[Route]:
        hand, path = self._stagehand, self._path
        return [
            _route(
                "GET",
                "file",
                _Nothing,
                lambda _: {"name": path.name, "pad": hand.pad, **self._document.read()._asdict()},
            ),
            _route("POST", "plan", _Text, lambda body: self._view(body.text)),
            _route("POST", "edit", _Edit, self._edit),
            _route("POST", "save", _Save, lambda body: {"revision": self._document.save(body.text, body.revision)}),
            _route("POST", "play", _Play, lambda body: hand.play(path, body.text, body.line, body.page)),
            _route("POST", "stop", _Nothing, lambda _: hand.stop("the stop button")),
            _route("POST", "enter", _Nothing, lambda _: hand.enter()),
            _route("GET", "backdrop", _Nothing, lambda _: (found := read_backdrop(path)) and found.model_dump()),
            _route("POST", "backdrop", Backdrop, lambda body: write_backdrop(path, body)),
            Route("/api/events", self._events),
            Route("/", _static),
            Route("/{name}", _static),
        ]

    def _view(self, text: str) -> dict[str, Any]:
        view, files = plan_view(self._path, text)
        self._stage_files = {file: stamp(file) for file in files if file != self._path}
        return view

    def _edit(self, body: _Edit) -> dict[str, Any]:
        text, offset = apply(body.text, body.edit)
        selected = None
        if offset is not None:
            lines = text[:offset].split("\n")
            selected = f"{len(lines)}:{len(lines[-1]) + 1}"
        return {"text": text, "view": self._view(text), "select": selected}

    def _news(self) -> dict[str, Any]:
        if (now := stamp(self._path)) != self._revision[0]:
            with contextlib.suppress(WaypadError):  # in the middle of another program's save
                self._revision = now, self._document.revision()
        if (stamps := {file: stamp(file) for file in self._stage_files}) != self._stage_files:
            self._stage_files, self._stage_changes = stamps, self._stage_changes + 1
        return {"revision": self._revision[1], "stages": self._stage_changes, "run": self._stagehand.as_json()}

    async def _events(self, request: Request) -> Response:
        page = request.query_params.get("page", "")

        async def stream() -> AsyncIterator[str]:
            self._stagehand.pages.add(page)
            last = None
            try:
                while not self.closing:
                    news = json.dumps(self._news())
                    yield f"data: {news}\n\n" if news != last else ":\n\n"  # writing is how a closed page is noticed
                    last = news
                    await asyncio.sleep(_NEWS_EVERY_S)
            finally:
                self._stagehand.leave(page)

        return StreamingResponse(stream(), media_type="text/event-stream")


def _static(request: Request) -> Response:
    name = request.path_params.get("name", "index.html")
    for file in _STATIC.iterdir():
        if file.name == name and file.suffix in _TYPES:
            return Response(file.read_bytes(), media_type=_TYPES[file.suffix])
    return Response("There is no such file.", 404, media_type="text/plain")
