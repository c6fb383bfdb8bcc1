"""The app's run, which belongs to no page, and the calls that start, show and steer it."""

from __future__ import annotations

import base64
import threading
from collections import deque
from collections.abc import Callable, Container
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from bot.api import load
from bot.app.focus import bring_forward
from bot.app.games import rig_of
from bot.app.history import History
from bot.app.library import Library
from bot.app.sequences import Chosen
from bot.app.wording import in_plain_words
from bot.editor.calls import Call
from bot.editor.jobs import Job, Rig
from bot.editor.playing import RunManager
from bot.editor.stepview import Json
from bot.errors import UsageError
from bot.night.format import SUMMARY, read_summary
from bot.night.frames import as_jpeg
from bot.planner.endless import HOUR_MS
from bot.planner.excerpt import Excerpt
from bot.planner.records import Event, PlannedHold, Purpose
from bot.player.run import Status
from bot.runner.options import RunOptions
from bot.runner.run import Runner
from bot.sequence.model import Sequence
from bot.sequence.variables import written

NO_PAGE = ""
"""The app's jobs belong to this page, which never closes."""
_MOST_SHOWN, _LINES_KEPT = 40, 8
_LONGEST_MINUTES = 1_000_000
_STATUSES: dict[str, str] = {
    Status.PAUSED: "Paused, with everything released.",
    Status.ENTER: "The sequence waits for you.",
}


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


class _Request(NamedTuple):
    """What is to be played, and how."""

    sequence_id: str
    variables: dict[str, str]
    max_ms: float | None
    resume: Path | None = None


class NightRun(Job):
    """A run with a journal and the game's notices."""

    def __init__(self, library: Library, request: _Request, rig: Rig) -> None:
        super().__init__(NO_PAGE, rig)
        self.rig, self._request, self.journal = rig, request, library.new_journal(request.sequence_id)
        self._sequence: Sequence = load(library.sequence(request.sequence_id))
        self._lines = deque[str](maxlen=_LINES_KEPT)
        self._playing: tuple[PlannedHold, float] | None = None
        self.options.advise, self.options.overwrite_states = None, rig.overwrite_states
        options = RunOptions(
            game=rig.game,
            variables=request.variables,
            excerpt=Excerpt(max_ms=request.max_ms),
            journal=library.journals / self.journal,
            resume=request.resume,
            say=self.say,
            player=self.options,
        )
        self._runner = Runner(self._sequence, options)

    def work(self) -> str:
        return str(self._runner.play())

    def say(self, text: str) -> None:
        self._lines.append(text)

    def starting(self) -> None:
        bring_forward(self.rig)

    def hold_began(self, hold: PlannedHold, wall_ms: float) -> None:
        self._playing = hold, wall_ms

    def happened(self, events: tuple[Event, ...]) -> None:
        self._lines.extend(event.answer for event in events if event.is_spoken)

    def as_json(self) -> Json:
        job, request = super().as_json(), self._request
        return job | {
            "title": self._sequence.title,
            "sequence": request.sequence_id,
            "game": self.rig.game,
            "max_ms": request.max_ms,
            "status": _STATUSES.get(job["status"], job["status"]) or ("" if self._playing else "Getting ready"),
            "refusal": in_plain_words(job["report"]),
            "is_paused": self.options.controls.paused,
            "said": list(self._lines.copy()),
            **(self._progress(*self._playing) if self._playing else {}),
        }

    def _progress(self, hold: PlannedHold, began_ms: float) -> Json:
        is_enter, settings = hold.purpose is Purpose.ENTER, self._sequence.settings
        at_ms = hold.at_ms + (0 if is_enter else min(hold.ms, max(0, self.options.clock.now_ms() - began_ms)))
        counters = [(name, written(value)) for name, value in hold.variables.items() if name not in settings]
        read = self.sight()[1]
        values = [(name, read[name]) for name in sorted(read) if not _is_a_detail(name, read)]
        return {
            "at_ms": at_ms,
            "awaits_enter": is_enter and bool(self._status),
            "step": f"Line {hold.line}: {hold.run.step}"[:200],
            "counters": counters[:_MOST_SHOWN],
            "values": values[:_MOST_SHOWN],
            "laps_an_hour": hold.laps * HOUR_MS / at_ms if hold.laps and at_ms else None,
        }

    def picture(self) -> str | None:
        if (frame := self.options.sensors.frame) is None:
            return None
        return "data:image/jpeg;base64," + base64.b64encode(as_jpeg(frame)).decode()


def _is_a_detail(name: str, values: Container[str]) -> bool:
    """Tell whether a value is a score, or the place at which a picture was found."""
    stem, _, suffix = name.rpartition("_")
    return suffix == "score" or (suffix in ("x", "y") and stem in values)


class Runs:
    """One run goes at a time. `make_way` is called before each, to close whatever else looks at the game."""

    def __init__(self, library: Library, history: History, make_way: Callable[[], None]) -> None:
        self._library, self._history, self._make_way = library, history, make_way
        self.manager = job_manager(Rig("sim", (), 0))
        self._last: NightRun | None = None
        self._starting = threading.Lock()

    def calls(self) -> list[Call]:
        return [
            Call("POST", "start", _Start, self._start),
            Call("POST", "carry-on", Chosen, self._carry_on),
            Call("POST", "run", _Live, self._live),
            Call("POST", "order", _Order, self._order),
        ]

    def _start(self, body: _Start) -> None:
        request = _Request(sequence_id=body.id, variables=body.settings, max_ms=body.minutes and body.minutes * 60_000)
        self._begin(request, rig_of(body.game)._replace(overwrite_states=body.overwrite_states))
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
        self._begin(_Request(sequence_id, {}, start.max_ms, folder), rig)

    def _begin(self, request: _Request, rig: Rig) -> None:
        with self._starting:
            if self.manager.playing:
                raise UsageError("another run is going. Stop it first.")
            try:
                run = NightRun(self._library, request, rig)
            except UsageError as error:
                raise UsageError(in_plain_words(str(error))) from None
            self._make_way()
            self.manager.begin(run)
            self._last = run

    def _live(self, body: _Live) -> Json | None:
        """Describe the run that is going, or else the last one with its ending."""
        if not (run := self._last):
            return None
        news = run.as_json()
        if news["state"] != run.doing and (self._library.journals / run.journal / SUMMARY).exists():
            news["outcome"] = self._history.row(run.journal)
        return news | {"picture": run.picture() if body.with_picture else None}

    def _order(self, body: _Order) -> None:
        if not (run := self._last):
            return
        if body.order in ("resume", "enter", "focus"):
            bring_forward(run.rig)
        if body.order == "stop":
            self.manager.stop("the Stop button")
        elif body.order == "enter":
            self.manager.enter()
        elif body.order != "focus":
            run.options.controls.paused = body.order == "pause"
