"""Edit opens the editor on a sequence and a game, under the app's own address."""

from __future__ import annotations

import contextlib
import threading
from pathlib import Path

from starlette.routing import BaseRoute, Mount, Router

from bot.app.games import Spec, started_rig
from bot.app.library import Library, file_name, unused
from bot.app.sequences import Chosen
from bot.editor.calls import Call
from bot.editor.jobs import Rig
from bot.editor.playing import RunManager
from bot.editor.routes import Editor
from bot.editor.stepview import Json
from bot.errors import UsageError, WaypadError
from bot.packages.unpacking import unpack
from bot.rewriting.document import Document

_MOST_EDITORS = 50


class _Edit(Chosen):
    game: Spec | None


class Editors:
    def __init__(self, library: Library) -> None:
        self._library, self._router = library, Router()
        self._open: dict[tuple[Path, Rig], RunManager] = {}
        self._closing, self._opening = contextlib.ExitStack(), threading.Lock()

    def routes(self) -> list[BaseRoute]:
        return [Call("POST", "edit", _Edit, self._edit).route(), Mount("/editors", self._router)]

    def _edit(self, body: _Edit) -> Json:
        """A package stays as it is, and a copy of it is edited."""
        path, rig = self._library.sequence(body.id), started_rig(body.game) if body.game else Rig("sim", (), 0)
        with self._opening:
            if (path, rig) not in self._open and len(self._open) >= _MOST_EDITORS:
                raise UsageError(
                    f"{_MOST_EDITORS} editors have been opened, which is the limit. Quit Waypad, and start it again."
                )
            if path.suffix.lower() == ".zip":
                path = unpack(path, unused(self._library.sequences, file_name(path.stem)))
            if (path, rig) not in self._open:
                self._mount(path, rig)
            return {"address": f"editors/{list(self._open).index((path, rig))}/", "id": self._library.id_of(path)}

    def _mount(self, path: Path, rig: Rig) -> None:
        (document := Document(path)).read()
        editor = Editor(document, runs := RunManager(rig))
        self._closing.enter_context(editor.watching())
        self._router.routes.append(Mount(f"/{len(self._open)}", routes=editor.routes()))
        self._open[path, rig] = runs

    def make_way(self) -> None:
        for runs in list(self._open.values()):
            with contextlib.suppress(WaypadError):
                runs.viewer.close(patience_s=1)

    def close(self) -> None:
        with self._closing:
            for runs in list(self._open.values()):
                runs.close()
