"""Runs Mega Wing (by Takashi Kitao, MIT licence) from the pyxel package, unmodified. plugin.py starts this file.

Each frame is three lines. It says "poll" when the frame is due, is told the buttons, and answers with the game's values
as JSON. It ends with its input, so it cannot outlive the process that started it.
"""

import argparse
import json
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import pyxel
import pyxel.cli

BUTTONS = {
    "up": pyxel.GAMEPAD1_BUTTON_DPAD_UP,
    "down": pyxel.GAMEPAD1_BUTTON_DPAD_DOWN,
    "left": pyxel.GAMEPAD1_BUTTON_DPAD_LEFT,
    "right": pyxel.GAMEPAD1_BUTTON_DPAD_RIGHT,
    "cross": pyxel.GAMEPAD1_BUTTON_A,
    "start": pyxel.GAMEPAD1_BUTTON_START,
}
SEED = 1  # the same enemies every time
TRAIL_COLOUR = 10


class Console:
    """Stands in for pyxel.init and pyxel.run, which are the first and the last thing that the game calls."""

    def __init__(self, options: argparse.Namespace, out: TextIO) -> None:
        self._options = options
        self._out = out
        self._init: Callable[..., None] = pyxel.init

    def init(self, *size: int, **settings: Any) -> None:
        fps = 100_000 if self._options.unpaced else 30
        self._init(*size, **settings, headless=self._options.headless, fps=fps, capture_sec=30)
        # pyxel.init has moved to its caller's folder, which is this one. The game's assets are beside the game.
        os.chdir(Path(sys._getframe(1).f_code.co_filename).parent)
        pyxel.rseed(SEED)

    def run(self, update: Any, draw: Callable[[], None]) -> None:
        game = update.__self__
        trail: list[tuple[int, int]] = []
        while line := self._poll():
            for name, button in BUTTONS.items():
                pyxel.set_btn(button, name in line.split())
            update()
            draw()
            values = {"score": game.score}
            if game.player:
                values |= {"x": game.player.x, "y": game.player.y}
            print(json.dumps(values), file=self._out, flush=True)
            if self._options.record and game.player:
                trail.append((game.player.x + 4, game.player.y + 4))
                for x, y in trail:
                    pyxel.pset(x, y, TRAIL_COLOUR)
            pyxel.flip()
        if self._options.record:
            pyxel.screencast(self._options.record, scale=2)

    def _poll(self) -> str:
        try:
            print("poll", file=self._out, flush=True)
        except OSError:
            return ""
        return sys.stdin.readline()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--headless", action="store_true")
    parser.add_argument("--unpaced", action="store_true")
    parser.add_argument("--record")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for Waypad, which then closes the game
    console = Console(parser.parse_args(), os.fdopen(os.dup(1), "w"))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Pyxel prints there too
    pyxel.init, pyxel.run = console.init, console.run  # type: ignore[assignment]
    pyxel.cli.play_pyxel_app(str(Path(pyxel.__file__).parent / "examples" / "apps" / "mega_wing.pyxapp"))


if __name__ == "__main__":
    main()
