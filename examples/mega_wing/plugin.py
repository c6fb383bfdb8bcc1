"""A pad and a sensor for Mega Wing, a shooter that comes with `pip install pyxel`. See docs/reference/real-game.md.

--pad mega-wing[:OPTION,...]    starts the game. The options are headless, stepped and record=FILE.gif
--sensor mega-wing              reads x, y and score from the game that the pad started
"""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

import bot

FRAME_S = 1 / 30
GAME = Path(__file__).resolve().with_name("game.py")


class Game:
    """The child process. game.py describes what the two say to each other."""

    def __init__(self, arguments: list[str]) -> None:
        self.values: dict[str, float] = {}
        self._scratch = tempfile.TemporaryDirectory(prefix="mega-wing-", ignore_cleanup_errors=True)
        self._errors = Path(self._scratch.name, "errors.txt")
        with self._errors.open("wb") as errors:
            self.process = subprocess.Popen(
                [sys.executable, str(GAME), *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                bufsize=0,
                env={"SDL_AUDIODRIVER": "dummy", **os.environ, "TMPDIR": self._scratch.name},  # Pyxel unpacks it there
            )

    def frame(self, state: Callable[[], bot.PadState]) -> None:
        """Play one frame, with the state that the pad has when the game polls it."""
        assert self.process.stdin
        self._hear()
        with contextlib.suppress(OSError):  # if the game has gone, the next line says why
            self.process.stdin.write(" ".join(state().buttons).encode() + b"\n")
        self.values = json.loads(self._hear())

    def _hear(self) -> bytes:
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return bytes(line)
        said = self._errors.read_text("utf-8", "replace").strip().splitlines()
        raise bot.PadError(f"Mega Wing has ended: {said[-1]}" if said else "Mega Wing was closed.")

    def close(self) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.close()
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(20)  # it may be saving a recording
        finally:
            self.process.kill()
            self.process.wait()
            self.process.stdout.close()
            self._scratch.cleanup()


class FreeRunning:
    """The game keeps its own time, as any game does, and polls the pad once a frame."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._state = bot.PadState()
        self._error: Exception | None = None
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._answer_polls, name="mega wing", daemon=True)
        self._thread.start()

    def _answer_polls(self) -> None:
        try:
            while not self._over.is_set():
                self._game.frame(lambda: self._state)
        except Exception as error:
            self._error = error

    def send(self, state: bot.PadState) -> None:
        self._state = state

    def catch_up(self) -> None:
        if self._error:
            raise self._error

    def stop(self) -> None:
        self._over.set()
        self._thread.join(2)


class Stepped:
    """The game plays a frame only when told: by `queue`, or else as `clock` passes the middle of each frame."""

    def __init__(self, game: Game, clock: Callable[[], float]) -> None:
        self._game = game
        self._clock = clock
        self._state = bot.PadState()
        self._due: float | None = None
        self._lock = threading.Lock()  # the sensor is read from another thread

    def queue(self, state: bot.PadState, polls: int) -> None:
        self._due = None
        for _ in range(polls):
            self._game.frame(lambda: state)

    def send(self, state: bot.PadState) -> None:
        self.catch_up()
        self._state = state
        if self._due is None:
            self._due = self._clock() + FRAME_S / 2

    def catch_up(self) -> None:
        with self._lock:
            now = self._clock()
            while self._due is not None and self._due <= now:
                self._due += FRAME_S
                self._game.frame(lambda: self._state)

    def stop(self) -> None:
        self._due = None


@bot.pad("mega-wing")
class MegaWingPad:
    running: ClassVar[MegaWingPad | None] = None
    """The one that is open, for the sensor to find."""

    def __init__(self, options: str = "", clock: Callable[[], float] = time.perf_counter) -> None:
        self._clock = clock
        self._arguments: list[str] = []
        self._game: Game | None = None
        self._pace: FreeRunning | Stepped | None = None
        words = [word for word in options.split(",") if word]
        self._stepped = "stepped" in words
        for word in words:
            if word == "headless":
                self._arguments.append("--headless")
            elif word.startswith("record=") and word.endswith(".gif"):
                path = Path(word.removeprefix("record=")).resolve()
                if path.exists() or not path.parent.is_dir():
                    raise bot.UsageError(f"cannot record to {path}. Name a new file in a folder that exists.")
                self._arguments.append(f"--record={path}")
            elif word != "stepped":
                raise bot.UsageError(f"mega-wing has no option {word!r}. It has headless, stepped and record=FILE.gif.")
        if set(words) == {"headless", "stepped"}:
            self._arguments.append("--unpaced")  # nobody is watching

    def open(self) -> None:
        """Start the game, and get past its title screen."""
        if not importlib.util.find_spec("pyxel"):
            raise bot.PadUnavailableError("Mega Wing comes with Pyxel. Run: pip install pyxel")
        self._game = game = Game(self._arguments)
        try:
            game.frame(bot.PadState)
            game.frame(lambda: bot.PadState(frozenset({bot.Button.START})))
        except bot.PadError as error:
            self.close()
            remedy = "" if "--headless" in self._arguments else "\nWith no display, use --pad mega-wing:headless"
            raise bot.PadOpenError(f"{error}{remedy}") from None
        self._pace = Stepped(game, self._clock) if self._stepped else FreeRunning(game)
        if isinstance(self._pace, Stepped):
            # With these, a pad counts frames itself, and a blind run needs no clock.
            self.queue, self.drain, self.polls_left = self._pace.queue, lambda: None, lambda: 0
        MegaWingPad.running = self

    def send(self, state: bot.PadState) -> None:
        assert self._pace
        self._pace.send(state)

    def check(self) -> None:
        """The player calls this while it waits."""
        assert self._pace
        self._pace.catch_up()

    def values(self) -> dict[str, float]:
        assert self._game
        self.check()
        return self._game.values

    def close(self) -> None:
        MegaWingPad.running = None
        if self._pace:
            self._pace.stop()
        if self._game:
            self._game.close()

    def notes(self, rate: float | None) -> list[str]:
        """For the end of the report."""
        values = self._game.values if self._game else {}
        return [f"The ship ended at ({values['x']}, {values['y']})." if "x" in values else "The ship was shot down."]


@bot.sensor("mega-wing")
class MegaWingSensor:
    def read(self) -> dict[str, float]:
        if not (pad := MegaWingPad.running):
            raise bot.SensorError("this sensor reads the game that its pad starts. Add --pad mega-wing.")
        values = pad.values()
        if "x" not in values:
            raise bot.SensorError("the ship was shot down.")
        return values
