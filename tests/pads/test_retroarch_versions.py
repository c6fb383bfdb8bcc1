"""The RetroArch pad against a model of the versions after 1.22.2, written from their `input_remote_poll`."""

import contextlib
import random
import socket
import struct
from pathlib import Path

import pytest

from bot.gamepad import NEUTRAL, Button, PadState
from bot.pads.retroarch import RetroArchPad
from tests.helpers import waypad, write
from tests.rigs.retroarch import FRAME_S, as_pad_state

JOIN = Path(__file__).parents[1] / "cases" / "retroarch-join.yaml"
CHORD = PadState(frozenset({Button.CROSS, Button.CIRCLE, Button.UP}), left=(1, 0))


def waiting(link, most):
    for _ in range(most):
        try:
            yield link.recvfrom(100)
        except BlockingIOError:
            return


class Newer:
    """It takes up to 64 packets a frame, and drops any of the wrong size. The pad's clock counts its frames."""

    def __init__(self, pad_port, command_port):
        self._pad_port, self._command_port = pad_port, command_port
        self.version, self.frames, self.buttons, self.axes = None, 0, 0, [0] * 4
        self.address = "{}:{}".format(*pad_port.getsockname())
        self.pad = RetroArchPad(
            self.address, now=lambda: self.frames * FRAME_S, sleep=lambda seconds: self.step(round(seconds / FRAME_S))
        )

    def step(self, count=1):
        """Give what the game sees in the last of these frames."""
        for _ in range(count):
            self.frames += 1
            for command, sender in waiting(self._command_port, 1):
                if command == b"VERSION" and self.version:
                    self._command_port.sendto(self.version, sender)
            for packet, _ in waiting(self._pad_port, 64):
                if len(packet) == 20:
                    self._obey(*struct.unpack("<4xiiih2x", packet))
        return as_pad_state(struct.pack("<H4h", self.buttons, *self.axes))

    def _obey(self, device, stick, number, value):
        if device == 1:
            self.buttons = self.buttons & ~(1 << number) | bool(value) << number
        elif device == 5:
            self.axes[stick * 2 + number] = value


@pytest.fixture
def game(monkeypatch):
    with socket.socket(type=socket.SOCK_DGRAM) as pad_port, socket.socket(type=socket.SOCK_DGRAM) as command_port:
        for link in (pad_port, command_port):
            link.bind(("127.0.0.1", 0))
            link.setblocking(False)
        monkeypatch.setattr("bot.pads.retroarch._PORT", pad_port.getsockname()[1])
        monkeypatch.setattr("bot.pads.retroarch.RETROARCH_COMMAND_PORT", command_port.getsockname()[1])
        monkeypatch.setattr("platform.system", lambda: "Linux")
        game = Newer(pad_port, command_port)
        with contextlib.closing(game.pad):
            yield game


@pytest.mark.parametrize("version", [None, b"1.22.2\n", b"1.23.0\n", b"\xff?"])
def test_every_state_arrives_whole_in_the_next_frame(game, version):
    game.version = version
    game.pad.open()
    dice, buttons = random.Random(1), frozenset()
    for _ in range(300):
        buttons = dice.choice([buttons, frozenset()]) | set(dice.sample(list(Button), dice.randrange(3)))
        state = PadState(buttons, right=dice.choice([(0, 0), (0, 0), (1, -1), (-1, 0)]))
        game.pad.send(state)
        assert game.step() == state
        game.step(8)


def test_a_known_new_version_is_never_held_back(game):
    game.version = b"1.23.0\n"
    game.pad.open()
    assert game.frames <= 6
    began = game.frames
    for state in [CHORD, NEUTRAL] * 100:
        game.pad.send(state)
        assert game.step() == state
    assert (game.frames - began, game.pad.notes(60)) == (200, [])


def test_a_press_within_one_frame_is_not_lost_in_silence(game):
    game.version = b"1.23.0\n"
    game.pad.open()
    game.pad.send(CHORD)
    game.pad.send(NEUTRAL)
    assert game.step() == NEUTRAL
    assert "1 change came within a frame" in game.pad.notes(60)[0]


def test_closing_makes_up_for_a_lost_release(game):
    game.pad.open()
    game.pad.send(CHORD)
    game.step()
    stuck = game.buttons, list(game.axes)
    game.pad.send(NEUTRAL)
    game.step()
    game.buttons, game.axes = stuck
    game.pad.close()
    assert game.step() == NEUTRAL


def test_nothing_stays_down_after_a_run(game):
    assert waypad("run", JOIN, "--pad", f"retroarch:{game.address}").status == 0
    assert game.step(3) == NEUTRAL


def test_release_lets_go_of_everything(game):
    game.buttons, game.axes = 0xFFFF, [5, -5, 5, -5]
    assert waypad("release", "--pad", f"retroarch:{game.address}").status == 0
    assert game.step() == NEUTRAL


@pytest.mark.parametrize("system", ["Windows", "Linux"])
def test_on_windows_a_run_warns_before_it_starts(game, tmp_path, monkeypatch, system):
    monkeypatch.setattr("platform.system", lambda: system)
    said = waypad("run", write(tmp_path, "steps: [tap: cross]"), "--pad", f"retroarch:{game.address}").err
    assert ("--pad keyboard:retroarch" in said.partition("Played")[0]) == (system == "Windows")
    assert ("Windows builds" in RetroArchPad.diagnose()[0].detail) == (system == "Windows")
