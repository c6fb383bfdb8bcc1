"""The app's run, as its own process sees it. It thus shares no interpreter with the app or an editor.

The app sends a `Request`, and then `Order`s. Each is answered with the run's news. The run stops once the app has gone.
"""

from __future__ import annotations

import base64
import contextlib
import os
import pickle
import threading
from collections import deque
from collections.abc import Container
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

from bot.api import load
from bot.app.focus import bring_forward
from bot.app.wording import in_plain_words
from bot.editor.jobs import PlayingJob, Rig
from bot.errors import WaypadError
from bot.night.frames import as_jpeg
from bot.planner.endless import HOUR_MS
from bot.planner.excerpt import Excerpt
from bot.planner.records import Event, PlannedHold
from bot.player.run import Status
from bot.plugins import load_file
from bot.runner.options import RunOptions
from bot.runner.run import Runner
from bot.sequence.variables import written

Order = Literal["news", "picture", "pause", "resume", "stop", "enter"]
News = dict[str, Any]
_MOST_SHOWN, _LINES_KEPT = 40, 8
_STATUSES: dict[str, str] = {
    Status.PAUSED: "Paused, with everything released.",
    Status.ENTER: "The sequence waits for you.",
}


class Request(NamedTuple):
    """What is to be played, and how."""

    sequence: Path
    rig: Rig
    variables: dict[str, str]
    max_ms: float | None
    journal: Path
    resume: Path | None
    plugins: list[Path]


class NightRun(PlayingJob):
    """A run with a journal and the game's notices."""

    def __init__(self, request: Request) -> None:
        super().__init__("", request.rig)
        self._rig, self._sequence, self._lines = request.rig, load(request.sequence), deque[str](maxlen=_LINES_KEPT)
        self.options.advise, self.options.overwrite_states = None, request.rig.overwrite_states
        options = RunOptions(
            game=request.rig.game,
            variables=request.variables,
            excerpt=Excerpt(max_ms=request.max_ms),
            journal=request.journal,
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
        bring_forward(self._rig)

    def happened(self, events: tuple[Event, ...]) -> None:
        self._lines.extend(event.answer for event in events if event.is_spoken)

    def obey(self, order: Order) -> News:
        controls, frame = self.options.controls, self.options.sensors.frame
        if order in ("pause", "resume"):
            controls.paused = order == "pause"
        elif order == "stop":
            controls.stop = "the Stop button"
        elif order == "enter":
            controls.enters = 1
        news = self.as_json()
        if frame is not None and (order == "picture" or news["state"] != self.doing):
            news["picture"] = "data:image/jpeg;base64," + base64.b64encode(as_jpeg(frame)).decode()
        return news

    def as_json(self) -> News:
        job = super().as_json()
        return job | {
            "title": self._sequence.title,
            "status": _STATUSES.get(job["status"], job["status"]) or ("" if self._playing else "Getting ready"),
            "refusal": in_plain_words(job["report"]),
            "is_paused": self.options.controls.paused,
            "said": list(self._lines.copy()),
        }

    def whereabouts(self, hold: PlannedHold, at_ms: float) -> News:
        settings, read = self._sequence.settings, self.sight()[1]
        counters = [(name, written(value)) for name, value in hold.variables.items() if name not in settings]
        values = [(name, read[name]) for name in sorted(read) if not _is_a_detail(name, read)]
        return {
            "at_ms": at_ms,
            "step": f"Line {hold.line}: {hold.run.step}"[:200],
            "counters": counters[:_MOST_SHOWN],
            "values": values[:_MOST_SHOWN],
            "laps_an_hour": hold.laps * HOUR_MS / at_ms if hold.laps and at_ms else None,
        }


def _is_a_detail(name: str, values: Container[str]) -> bool:
    """Tell whether a value is a score, or the place at which a picture was found."""
    stem, _, suffix = name.rpartition("_")
    return suffix == "score" or (suffix in ("x", "y") and stem in values)


def play_for_the_app() -> None:
    """Run as the run's process. A request that is refused is answered with the reason alone."""
    orders, answers = _take_the_pipes()
    try:
        request: Request = pickle.load(orders)
        for path in request.plugins:
            load_file(path)
        run = NightRun(request)
    except WaypadError as error:
        _send(in_plain_words(str(error)), answers)
        return
    listener = threading.Thread(target=_listen, args=(run, orders, answers), name="waypad orders", daemon=True)
    listener.start()
    run.run()
    listener.join()


def _take_the_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move them off the standard streams, which a plug-in may print to."""
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    return orders, answers


def _listen(run: NightRun, orders: BinaryIO, answers: BinaryIO) -> None:
    try:
        with contextlib.suppress(EOFError, OSError):
            _send(run.obey("news"), answers)
            while True:
                _send(run.obey(pickle.load(orders)), answers)
    finally:
        run.options.controls.stop = "the app closing"


def _send(answer: News | str, answers: BinaryIO) -> None:
    answers.write(pickle.dumps(answer))
    answers.flush()
