"""One rig for each pad, for the contract test.

To add a pad, write a context manager that gives a `Rig`, and list it in `RIGS` under its `--pad` text.
"""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pytest

from bot import plugins
from bot.gamepad import PadState


@dataclass
class Rig:
    pad: Any
    """Made, and not yet opened."""
    seen: Callable[[], PadState | None]
    """What the far side sees once all that was sent has arrived, or None if it sees no pad."""
    stick_error: float = 0
    """How far a stick's reading may be from what was sent."""
    has_home: bool = True


@contextlib.contextmanager
def sim():
    pad = plugins.build("pad", "sim")
    yield Rig(pad, lambda: pad.state)


@contextlib.contextmanager
def virtual(model):
    from tests.rigs.sdl import Game

    with contextlib.closing(Game()) as game:
        # The game polls while the pad waits. SDL misses a trigger that is already down when it finds the pad.
        pad = plugins.find("pad", "virtual")(model, sleep=lambda seconds: game.poll())
        yield Rig(pad, game.poll, stick_error=0.012)


@contextlib.contextmanager
def serial():
    from tests.rigs.adapter import Simulator, as_pad_state, wait_for

    with Simulator() as simulator:
        pad = plugins.build("pad", f"serial:{simulator.go_live(patience_ms=60)}")
        simulator.tell("hurry")

        def seen():
            wait_for(lambda: not pad._sender.backlog)
            return as_pad_state(simulator.poll())

        yield Rig(pad, seen, stick_error=0.004, has_home=False)


@contextlib.contextmanager
def retroarch():
    from tests.rigs.retroarch import stepped

    with stepped() as game:
        yield Rig(game.pad, game.seen, stick_error=0.0001, has_home=False)


@contextlib.contextmanager
def keyboard():
    from tests.rigs.desktop import desktop

    with desktop() as screen, pytest.MonkeyPatch.context() as patch:
        patch.setattr("bot.pads.keyboard.typist._ANSWER_S", 60)  # so that each state has arrived once it is sent
        game, pad = screen.window("Game"), plugins.build("pad", "keyboard:pcsx2,home=home,window=Game")
        game.take_focus()
        yield Rig(pad, game.as_pcsx2_sees_it, stick_error=0.601)  # a key tilts a stick all the way


RIGS = [
    pytest.param(keyboard, id="keyboard:pcsx2"),
    pytest.param(sim, id="sim"),
    pytest.param(retroarch, id="retroarch"),
    pytest.param(serial, id="serial:PORT"),
    pytest.param(partial(virtual, "ds4"), id="virtual:ds4", marks=pytest.mark.guest),
    pytest.param(partial(virtual, "x360"), id="virtual:x360", marks=pytest.mark.guest),
]
