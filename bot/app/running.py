"""The app's run belongs to no page. These calls start its process, and show and steer it."""

from __future__ import annotations

import contextlib
import pickle
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from bot.app.focus import bring_forward
from bot.app.games import rig_of
from bot.app.history import History
from bot.app.library import Library
from bot.app.night import News, Order, Request, play_for_the_app
from bot.app.sequences import Chosen
from bot.editor.calls import Call
from bot.editor.jobs import PAD_HUNG, Job, Rig
from bot.editor.playing import RunManager
from bot.editor.stepview import Json
from bot.errors import PadError, UsageError, describe
from bot.night.format import SUMMARY, read_summary
from bot.plugins import loaded_files
from bot.processes import start_apart

NO_PAGE = ""
"""The app's jobs belong to this page, which never closes."""
_LONGEST_MINUTES = 1_000_000
_GONE = "the run's process has ended without a word. Start the run again."


def job_manager(rig: Rig) -> RunManager:
    """Return a manager whose jobs go on when the page is closed."""
    manager = RunManager(rig)
    manager.pages.add(NO_PAGE)
    return manager


class _Start(Chosen):
    game: str = Field(max_length=1000)
    settings: dict[str, str] = Field(default_factory=dict)
    minutes: float | None = Field(None, gt=0, le=_LONGEST_MINUTES)
    overwrite_states: bool = False


class _Live(BaseModel):
    with_picture: bool = False


class _Order(BaseModel):
    order: Literal["pause", "resume", "stop", "enter", "focus"]


class RunProcess:
    """The app's end of `night`. Making one raises UsageError if the run is refused."""

    def __init__(self, request: Request) -> None:
        self.request, self._asking = request, threading.Lock()
        try:
            self._process = start_apart(play_for_the_app)
        except OSError as error:
            raise UsageError(f"the run did not start ({describe(error)}). Allow Python to start programs.") from None
        if isinstance(answer := self._exchange(request), str):
            self.close()
            raise UsageError(answer)
        self._news = answer

    def ask(self, order: Order) -> News:
        """Give an order, and return the news. Once the run has ended, that is its last."""
        with self._asking:
            if self._news["state"] == Job.doing:
                if isinstance(answer := self._exchange(order), str):
                    answer = self._news | {"state": "failed", "report": answer, "refusal": answer}
                self._news = answer
                if answer["state"] != Job.doing:
                    self.close()
            return self._news

    def _exchange(self, message: Request | Order) -> News | str:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()
            answer: News | str = pickle.load(self._process.stdout)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            return _GONE
        return answer

    def close(self) -> None:
        """Stop the run, and return once everything is released."""
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        try:
            while self._process.poll() is None:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(0.05)  # on Windows, a signal cannot end a longer wait
        except KeyboardInterrupt:
            self._process.kill()
            raise PadError(PAD_HUNG) from None
        self._process.stdout.close()


class Runs:
    """One run goes at a time. `make_way` is called before each, to close whatever else looks at the game."""

    def __init__(self, library: Library, history: History, make_way: Callable[[], None]) -> None:
        self._library, self._history, self._make_way = library, history, make_way
        self._last: RunProcess | None = None
        self._starting = threading.Lock()

    def calls(self) -> list[Call]:
        return [
            Call("POST", "start", _Start, self._start),
            Call("POST", "carry-on", Chosen, self._carry_on),
            Call("POST", "run", _Live, self._live),
            Call("POST", "order", _Order, self._order),
        ]

    def close(self) -> None:
        if self._last:
            self._last.close()

    def _start(self, body: _Start) -> None:
        rig = rig_of(body.game)._replace(overwrite_states=body.overwrite_states)
        self._begin(body.id, rig, body.settings, body.minutes and body.minutes * 60_000)
        self._library.keep_choices(body.id, body.model_dump(exclude={"id"}))

    def _carry_on(self, body: Chosen) -> None:
        """Carry on with the same game and time limit, in a journal of its own."""
        start, sequence_id = read_summary(folder := self._library.journal(body.id)).start, body.id.rpartition("/")[0]
        if not start.game:
            raise UsageError("that run had no game of games.yaml. Carry on from it with `waypad run --resume`.")
        choices = self._library.choices(sequence_id)
        rig = rig_of(start.game)._replace(
            overwrite_states=isinstance(choices, dict) and choices.get("overwrite_states") is True
        )
        self._begin(sequence_id, rig, {}, start.max_ms, resume=folder)

    def _begin(
        self, id_: str, rig: Rig, variables: dict[str, str], max_ms: float | None, resume: Path | None = None
    ) -> None:
        with self._starting:
            if self._last and self._last.ask("news")["state"] == Job.doing:
                raise UsageError("another run is going. Stop it first.")
            path, journal = self._library.sequence(id_), self._library.journals / self._library.new_journal(id_)
            self._make_way()
            self._last = RunProcess(Request(path, rig, variables, max_ms, journal, resume, loaded_files))

    def _live(self, body: _Live) -> Json | None:
        """Describe the run that is going, or else the last one with its ending."""
        if not (run := self._last):
            return None
        request, news = run.request, run.ask("picture" if body.with_picture else "news")
        known: Json = {
            "sequence": self._library.id_of(request.sequence),
            "game": request.rig.game,
            "max_ms": request.max_ms,
        }
        if news["state"] != Job.doing and (request.journal / SUMMARY).exists():
            known["outcome"] = self._history.row(request.journal.relative_to(self._library.journals).as_posix())
        return news | known | {"picture": news.get("picture") if body.with_picture else None}

    def _order(self, body: _Order) -> None:
        if not (run := self._last):
            return
        if body.order in ("resume", "enter", "focus"):
            bring_forward(run.request.rig)
        if body.order != "focus":
            run.ask(body.order)
