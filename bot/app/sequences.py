"""The calls that list sequences, describe one for its form, pack it and take in a package."""

from __future__ import annotations

import contextlib
import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from bot.api import load
from bot.app.library import FileCache, Library, file_name, unused
from bot.editor.calls import Call
from bot.editor.stepview import Json
from bot.errors import UsageError, WaypadError, printable
from bot.files import rename, writing
from bot.packages.packing import pack
from bot.packages.unpacking import MOST_BYTES
from bot.sequence.faults import Misread
from bot.sequence.nodes import Pairs, Text, parse
from bot.sequence.settings import Setting
from bot.sequence.source import read_source
from bot.sequence.spelling import fold
from bot.sequence.variables import written

PAGE = 50
_LONGEST_SHOWN = 200
_MOST_PARSED_BYTES = 256 << 10


class Listing(BaseModel):
    search: str = Field(default="", max_length=1000)
    count: int = Field(default=PAGE, ge=1)


class Chosen(BaseModel):
    id: str = Field(max_length=2000)


class _Heading(NamedTuple):
    title: str
    about: str = ""


def _heading_of(path: Path) -> _Heading | None:
    """Return None for a stage file. A file that is broken, large or a package is listed by its name alone."""
    with contextlib.suppress(WaypadError, Misread, OSError):
        is_parsed = path.suffix.lower() != ".zip" and path.stat().st_size <= _MOST_PARSED_BYTES
        if is_parsed and isinstance(root := parse(read_source(path)), Pairs):
            pairs = zip(root.items[::2], root.items[1::2], strict=True)
            texts = {fold(k.text): v.text if isinstance(v, Text) else "" for k, v in pairs if isinstance(k, Text)}
            name, about = (" ".join(texts.get(word, "").split())[:_LONGEST_SHOWN] for word in ("name", "about"))
            return _Heading(name or path.stem, about) if "steps" in texts else None
    return _Heading(path.stem)


class Sequences:
    def __init__(self, library: Library) -> None:
        self._library, self._headings = library, FileCache(_heading_of)

    def routes(self) -> list[BaseRoute]:
        calls = [
            Call("POST", "sequences", Listing, self.listing),
            Call("POST", "sequence", Chosen, self._describe),
            Call("POST", "pack", Chosen, self._pack),
        ]
        return [*(call.route() for call in calls), Route("/api/add-package", self._add_package, methods=["POST"])]

    def listing(self, body: Listing) -> Json:
        """List the sequences that have every word of the search, those that were changed last first."""
        words, found = body.search.casefold().split(), []
        for id_, entry in self._library.sequence_files():
            heading = self._headings[entry]
            if heading and all(word in f"{id_} {heading.title} {heading.about}".casefold() for word in words):
                with contextlib.suppress(OSError):
                    found.append((-entry.stat().st_mtime, id_, heading))
        rows = [{"id": id_, **heading._asdict()} for _, id_, heading in sorted(found)[: body.count]]
        return {"rows": rows, "total": len(found), "folder": str(self._library.sequences)}

    def _describe(self, body: Chosen) -> Json:
        path = self._library.sequence(body.id)
        known = {"is_package": path.suffix.lower() == ".zip", "choices": self._library.choices(body.id)}
        try:
            sequence = load(path)
        except WaypadError as error:
            return known | {"title": path.stem, "fault": _without_folder(error, self._library.sequences)}
        return known | {
            "title": sequence.title,
            "about": sequence.about,
            "settings": [_field(name, setting) for name, setting in sequence.settings.items()],
            "saves_states": any(step.word == "save" for step in sequence.all_steps()),
        }

    def _pack(self, body: Chosen) -> Json:
        path = self._library.sequence(body.id)
        warnings = pack(path, out := unused(self._library.packages, file_name(path.stem), ".zip"))
        return {"name": out.name, "path": str(out), "warnings": warnings}

    async def _add_package(self, request: Request) -> Response:
        data = bytearray()
        try:
            async for chunk in request.stream():
                data += chunk
                if len(data) > MOST_BYTES:
                    raise UsageError(f"that file is past a package's limit of {MOST_BYTES >> 20} MiB. Choose another.")
            return JSONResponse(await run_in_threadpool(self._keep, request.query_params.get("name", ""), data))
        except WaypadError as error:
            return JSONResponse({"error": str(error)}, 422)

    def _keep(self, name: str, data: bytearray) -> Json:
        """Put a package into the library, but only once it has been read without a fault."""
        if not name.lower().endswith(".zip"):
            raise UsageError(f"a package is a .zip. Put a sequence's own files in {self._library.sequences}.")
        folder, stem = self._library.sequences, file_name(name[: -len(".zip")])
        with writing(folder), tempfile.TemporaryDirectory(prefix=".waypad-", dir=folder) as scratch:
            (draft := Path(scratch, f"{stem}.zip")).write_bytes(data)
            try:
                load(draft)
            except WaypadError as error:
                raise UsageError(_without_folder(error, draft.parent)) from None
            rename(draft, path := unused(folder, stem, ".zip"))
        return {"id": self._library.id_of(path)}


def _without_folder(error: WaypadError, folder: Path) -> str:
    return str(error).replace(printable(f"{folder}{os.sep}"), "")


def _field(name: str, setting: Setting) -> Json:
    """Describe a setting to the form. Its values are written as they would be typed."""
    is_number = isinstance(setting.default, int | float)
    return {
        "name": name,
        "ask": setting.ask,
        "kind": "choice" if setting.options else "flag" if setting.is_flag else "number" if is_number else "text",
        "default": written(setting.default, exactly=True),
        "options": [written(option, exactly=True) for option in setting.options or ()],
        "min": setting.min,
        "max": setting.max,
    }
