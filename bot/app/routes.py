"""The app's parts, and their routes."""

from __future__ import annotations

import contextlib
from pathlib import Path

from starlette.routing import BaseRoute, Mount, Route

from bot.app import games
from bot.app.devices import Devices
from bot.app.drafts import Drafts
from bot.app.editors import Editors
from bot.app.history import History
from bot.app.library import Library
from bot.app.running import Runs
from bot.app.sequences import Listing, Sequences
from bot.app.trials import Trials
from bot.editor.calls import Call
from bot.editor.routes import STATIC, static_files
from bot.player.controls import Controls


class App:
    def __init__(self, library: Library) -> None:
        self.controls = Controls()
        """The server ends once these say stop."""
        self._library, self._sequences, self._history = library, Sequences(library), History(library)
        self._devices, self._trials, self._drafts, self._editors = (
            Devices(),
            Trials(),
            Drafts(library),
            Editors(library),
        )
        self._runs = Runs(library, self._history, self._make_way)
        self._sequences.listing(Listing())  # so that the first page finds each file read

    def routes(self) -> list[BaseRoute]:
        calls = [
            *games.calls(),
            *self._devices.calls(),
            *self._trials.calls(),
            *self._runs.calls(),
            Call("POST", "quit", games.Nothing, lambda _: self._quit()),
        ]
        return [
            *(call.route() for call in calls),
            *(
                route
                for part in (self._sequences, self._history, self._drafts, self._editors)
                for route in part.routes()
            ),
            Mount("/packages", static_files(self._library.packages)),
            Mount("/shared", static_files(STATIC)),
            Route("/{name:path}", static_files(Path(__file__).with_name("static"))),
        ]

    def _quit(self) -> None:
        self.controls.stop = "Quit"

    def _make_way(self) -> None:
        self._devices.close()
        self._drafts.make_way()
        self._editors.make_way()

    def close(self) -> None:
        """Stop every run, the app's own first, and return once everything is released."""
        with contextlib.ExitStack() as closing:
            for close in (self._devices.close, self._drafts.close, self._editors.close, self._trials.manager.close):
                closing.callback(close)
            self._runs.close()
