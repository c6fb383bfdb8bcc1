"""The RetroArch pad against a model of the versions after 1.22.2, written from their `input_remote_poll`."""

import contextlib
import random
import socket
import struct
from pathlib import Path

import pytest

from bot import plugins
from bot.devices import HeldUpError
from bot.errors import PadError, PadOpenError, PadUnavailableError
from bot.gamepad import NEUTRAL, Button, PadState
from bot.pads.retroarch.pad import RetroArchPad
from tests.helpers import waypad
from tests.rigs.retroarch import FRAME_S, as_pad_state

JOIN = Path(__file__).parents[1] / "cases" / "retroarch-join.yaml"
KEYS = JOIN.with_name("runs") / "keys.yaml"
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
        self.folder, self.status, self.is_frozen, self.asked = b"", b"PLAYING a,b,crc32=0", False, set()
        self.address = "{}:{}".format(*pad_port.getsockname())
        self.pad = RetroArchPad(
            self.address, now=lambda: self.frames * FRAME_S, sleep=lambda seconds: self.step(round(seconds / FRAME_S))
        )

    def step(self, count=1):
        """Give what the game sees in the last of these frames."""
        for _ in range(count):
            self.frames += 1
            if self.is_frozen:
                continue
            for commands, sender in waiting(self._command_port, 64) if self.version else ():
                for command in commands.splitlines():
                    self._command_port.sendto(self._answer(command), sender)
            for packet, _ in waiting(self._pad_port, 64):
                if len(packet) == 20:
                    self._obey(*struct.unpack("<4xiiih2x", packet))
        return as_pad_state(struct.pack("<H4h", self.buttons, *self.axes))

    def _answer(self, command):
        self.asked.add(command)
        if command == b"VERSION":
            return self.version
        return command + b" " + (self.status if command == b"GET_STATUS" else self.folder)

    def open(self, version):
        """Open the pad. Without a version, the command port is off."""
        self.version = version
        if not version:
            self._command_port.close()
        self.pad.open()

    def wait(self, frames):
        """Do as the player does between two changes, and give the reason for which it would pause."""
        for _ in range(frames):
            self.step()
            self.pad.check()
        return self.pad.held_up()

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
        monkeypatch.setattr("bot.pads.retroarch.pad._PORT", pad_port.getsockname()[1])
        monkeypatch.setattr("bot.pads.retroarch.pad.RETROARCH_COMMAND_PORT", command_port.getsockname()[1])
        monkeypatch.setattr("platform.system", lambda: "Linux")
        game = Newer(pad_port, command_port)
        with contextlib.closing(game.pad):
            yield game


@pytest.fixture
def commands_off(game):
    game._command_port.close()


@pytest.mark.parametrize("version", [None, b"1.22.2\n", b"1.23.0\n"])
def test_every_state_arrives_whole_in_the_next_frame(game, version):
    game.open(version)
    dice, buttons = random.Random(1), frozenset()
    for _ in range(300):
        buttons = dice.choice([buttons, frozenset()]) | set(dice.sample(list(Button)[:16], dice.randrange(3)))
        state = PadState(buttons, right=dice.choice([(0, 0), (0, 0), (1, -1), (-1, 0)]))
        game.pad.send(state)
        assert game.step() == state
        game.step(8)


def test_a_known_new_version_is_never_held_back(game):
    game.open(b"1.23.0\n")
    assert game.frames <= 8
    began = game.frames
    for state in [CHORD, NEUTRAL] * 100:
        game.pad.send(state)
        assert game.step() == state
    assert (game.frames - began, game.pad.notes(60)) == (200, [])


def test_a_press_within_one_frame_is_not_lost_in_silence(game):
    game.open(b"1.23.0\n")
    game.pad.send(CHORD)
    game.pad.send(NEUTRAL)
    assert game.step() == NEUTRAL
    assert "1 change came within a frame" in game.pad.notes(60)[0]


def test_closing_makes_up_for_a_lost_release(game):
    game.open(None)
    game.pad.send(CHORD)
    game.step()
    stuck = game.buttons, list(game.axes)
    game.pad.send(NEUTRAL)
    game.step()
    game.buttons, game.axes = stuck
    game.pad.close()
    assert game.step() == NEUTRAL


@pytest.mark.usefixtures("commands_off")
def test_nothing_stays_down_after_a_run(game):
    assert waypad("run", JOIN, "--pad", f"retroarch:{game.address}").status == 0
    assert game.step(3) == NEUTRAL


@pytest.mark.usefixtures("commands_off")
def test_release_lets_go_of_everything(game):
    game.buttons, game.axes = 0xFFFF, [5, -5, 5, -5]
    assert waypad("release", "--pad", f"retroarch:{game.address}").status == 0
    assert game.step() == NEUTRAL


@pytest.mark.usefixtures("commands_off")
def test_on_windows_a_run_is_refused_before_any_press(game, monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Windows")
    monkeypatch.setattr("bot.pads.retroarch.pad._FROZEN_S", 0.1)
    outcome = waypad("run", KEYS, "--pad", f"retroarch:{game.address}")
    assert (outcome.status, "--pad keyboard:retroarch" in outcome.err) == (1, True)
    assert not any(any(packet) for packet, _ in waiting(game._pad_port, 99))
    assert "Windows builds" in RetroArchPad.diagnose()[0].detail


@pytest.mark.parametrize(
    ("system", "version", "folder", "is_refused"),
    [
        ("Windows", b"1.22.2", b"", True),
        ("Linux", b"1.14.0", rb"C:\RetroArch-Win64\states", True),
        ("Windows", b"1.23.0", rb"C:\RetroArch-Win64\states", False),
        ("Windows", b"1.22.2", b"/home/me/states", False),
    ],
)
def test_it_is_the_build_that_is_refused_and_not_this_system(game, monkeypatch, system, version, folder, is_refused):
    monkeypatch.setattr("platform.system", lambda: system)
    game.folder = folder
    with pytest.raises(PadUnavailableError, match="virtual:x360") if is_refused else contextlib.nullcontext():
        game.open(version)


@pytest.mark.usefixtures("commands_off")
@pytest.mark.parametrize("is_usual_port", [True, False])
def test_presses_that_nothing_reads_are_called_unconfirmed(game, monkeypatch, is_usual_port):
    if not is_usual_port:
        monkeypatch.setattr("bot.pads.retroarch.pad._PORT", 0)
    outcome = waypad("run", KEYS, "--pad", f"retroarch:{game.address}")
    assert (outcome.status, "the presses are unconfirmed" in outcome.err) == (0, True)


def test_a_retroarch_that_is_frozen_from_the_start_is_refused(game):
    game.is_frozen = True
    with pytest.raises(PadOpenError, match="not frozen"):
        game.open(b"1.23.0")


def test_a_stall_holds_the_run_up_and_a_freeze_fails_it(game):
    game.open(b"1.22.2")
    game.pad.send(CHORD)
    assert not game.wait(600)
    game.is_frozen = True
    assert game.wait(30)
    game.is_frozen = False
    assert not game.wait(2)
    assert any("stalled 1 time" in note for note in game.pad.notes(60))
    game.is_frozen = True
    with pytest.raises(PadError, match="not frozen"):
        game.wait(600)
    game.pad.send(NEUTRAL)
    game.is_frozen = False
    assert game.step() == NEUTRAL


def test_a_freeze_of_this_host_is_not_taken_for_retroarchs(game):
    game.open(b"1.23.0")
    game.wait(2)
    game.is_frozen = True
    game.step(6000)
    game.pad.check()
    assert not game.pad.held_up()


def test_a_freeze_just_before_the_end_fails_the_run(game):
    game.open(b"1.23.0")
    game.is_frozen = True
    game.pad.send(CHORD)
    game.pad.send(NEUTRAL)
    with pytest.raises(PadError, match="unconfirmed"):
        game.pad.close()


@pytest.mark.parametrize("afterwards", [CHORD, NEUTRAL])
def test_what_is_down_stays_down_until_the_game_runs_again(game, afterwards):
    game.open(b"1.23.0")
    game.pad.send(CHORD)
    game.status = b"PAUSED a,b,crc32=0"
    assert "paused" in game.wait(3)
    game.pad.send(NEUTRAL)
    with pytest.raises(HeldUpError):
        game.pad.send(PadState(frozenset({Button.START})))
    game.status = b"PLAYING a,b,crc32=0"
    while game.wait(1):
        pass
    assert game.step() == CHORD
    if afterwards != NEUTRAL:
        game.pad.send(afterwards)
    game.pad.check()
    assert game.step() == afterwards


def test_a_closed_game_fails_the_next_press(game):
    game.status = b"CONTENTLESS"
    game.open(b"1.23.0")
    with pytest.raises(PadError, match="no game loaded"):
        game.pad.send(CHORD)


@pytest.mark.parametrize("version", [b"1.20.0", b"1.22.2"])
def test_a_version_that_may_crash_is_never_asked_for_its_status(game, version):
    game.open(version)
    game.pad.send(CHORD)
    game.wait(10)
    game.pad.close()
    assert b"GET_STATUS" not in game.asked
    assert "whether it is paused" in game.pad.notes(60)[-1]


def test_claims_tell_players_apart_but_not_spellings():
    def claims(kind, argument):
        return plugins.build(kind, f"retroarch{argument}").claims()

    assert claims("pad", "") == claims("pad", ":LocalHost:55400") == claims("pad", ":127.0.0.2:55400")
    assert not {*claims("pad", "")} & {*claims("pad", ":localhost:55401")}
    assert claims("sensor", "") == claims("sensor", ":ram") == claims("sensor", ":localhost:55355,ram")
    assert claims("sensor", "") != claims("sensor", ":localhost:55356")
