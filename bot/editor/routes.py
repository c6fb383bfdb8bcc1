"""The requests that the page makes. They name no paths, so they reach only the opened file and what belongs to it."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from bot.editor.backdrop import Backdrop, OfStage, read_backdrop, write_backdrop
from bot.editor.document import ConflictError, Document
from bot.editor.edits import Edit, apply
from bot.editor.packing import Packer, as_json
from bot.editor.planview import Planner
from bot.editor.playing import Here, Stagehand
from bot.errors import UsageError, WaypadError
from bot.files import stamp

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


class _Play(_Text, Here):
    page: str


class _Call(NamedTuple):
    method: str
    name: str
    model: type[BaseModel]
    answer: Callable[[Any], object]

    def reply(self, request: bytes | str) -> tuple[int, object]:
        """The status and the answer."""
        try:
            return 200, self.answer(self.model.model_validate_json(request or "{}"))
        except ValidationError as error:
            problem = error.errors()[0]
            return 400, {"error": f"{'.'.join(map(str, problem['loc'])) or 'the request'}: {problem['msg']}"}
        except ConflictError as error:
            return 409, {"error": str(error), **error.theirs._asdict()}
        except WaypadError as error:
            return 422, {"error": str(error)}

    def route(self) -> Route:
        async def endpoint(request: Request) -> Response:
            given = await request.body() if self.method == "POST" else json.dumps(dict(request.query_params))
            status, answer = await run_in_threadpool(self.reply, given)
            return Response(as_json(answer), status, media_type="application/json")

        return Route(f"/api/{self.name}", endpoint, methods=[self.method])

    def socket(self) -> WebSocketRoute:
        """The same call again and again, without the 10 ms or so that a browser spends on each HTTP request."""

        async def endpoint(socket: WebSocket) -> None:
            packer = Packer()
            await socket.accept()
            with contextlib.suppress(WebSocketDisconnect):
                async for request in socket.iter_text():
                    await socket.send_bytes(packer.pack(*await run_in_threadpool(self.reply, request)))

        return WebSocketRoute(f"/api/{self.name}", endpoint)


class Editor:
    def __init__(self, document: Document, stagehand: Stagehand) -> None:
        self._document = document
        self._path = document.path
        self._stagehand = stagehand
        self._planner = Planner(document.path)
        self._stage_files: dict[Path, object] = {}
        self._stage_changes = 0
        self._revision: tuple[object, str] = (), ""
        self.closing = False

    def routes(self) -> list[BaseRoute]:
        hand, path, document = self._stagehand, self._path, self._document
        edit = _Call("POST", "edit", _Edit, self._edit)
        calls = [
            edit,
            _Call("GET", "file", _Nothing, lambda _: self._file()),
            _Call("POST", "plan", _Text, lambda body: self._view(body.text)),
            _Call("POST", "save", _Save, lambda body: {"revision": document.save(body.text, body.revision)}),
            _Call("POST", "play", _Play, lambda body: hand.play(path, body.text, body, body.page)),
            _Call("POST", "stop", _Nothing, lambda _: hand.stop("the stop button")),
            _Call("POST", "enter", _Nothing, lambda _: hand.enter()),
            _Call("GET", "backdrop", OfStage, lambda body: (got := read_backdrop(path, body)) and got.model_dump()),
            _Call("POST", "backdrop", Backdrop, lambda body: write_backdrop(path, body)),
        ]
        pages = Route("/api/events", self._events), Route("/", _static), Route("/{name}", _static)
        return [*(call.route() for call in calls), edit.socket(), *pages]

    def _file(self) -> dict[str, Any]:
        about = {"name": self._path.name, "exists": self._path.exists(), "pad": self._stagehand.rig.pad}
        return about | self._document.read()._asdict()

    def _view(self, text: str) -> dict[str, Any]:
        view, files = self._planner.view(text)
        self._stage_files = {file: stamp(file) for file in files if file != self._path}
        return view

    def _edit(self, body: _Edit) -> dict[str, Any]:
        text, offset = apply(body.text, body.edit)
        selected = None
        if offset is not None:
            lines = text[:offset].split("\n")
            selected = f"{len(lines)}:{len(lines[-1]) + 1}"
        view = self._view(text)
        if text != body.text and not view["plan"] and (errors := [f for f in view["faults"] if not f["file"]]):
            raise UsageError(f"that would break line {errors[0]['line']}: {errors[0]['message']}")
        return {"text": text, "view": view, "select": selected}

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
