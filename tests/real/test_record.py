"""`waypad record` reads a real kernel device through SDL. A vgamepad pad stands in for the physical one."""

import contextlib
import itertools
import signal
import subprocess
import sys
import time

import pytest

import bot
from bot.gamepad import NEUTRAL, Button, PadState
from bot.pads.virtual import VirtualPad
from bot.recording import controller
from tests.rigs import ROOT, evdev
from tests.rigs.adapter import wait_for

pytestmark = pytest.mark.guest
WAYPAD = [sys.executable, "-m", "bot"]
CROSS = PadState(frozenset({Button.CROSS}))


@pytest.fixture(autouse=True)
def no_udev(monkeypatch):
    monkeypatch.setenv("SDL_JOYSTICK_DISABLE_UDEV", "1")


@contextlib.contextmanager
def plugged_in(model="ds4"):
    with contextlib.closing(VirtualPad(model, sleep=lambda seconds: None)) as pad:
        pad.open()
        yield pad


@contextlib.contextmanager
def started(*arguments):
    options = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True, "cwd": ROOT}
    with subprocess.Popen([*WAYPAD, *arguments], **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def recording(out, *options):
    with started("record", out, *options) as process:
        assert (line := process.stderr.readline()).startswith("Recording"), line + process.stderr.read()
        time.sleep(0.5)
        yield process


def play(pad, out, states):
    """Each state stays until the draft shows it, so a slow guest loses none."""
    draft = out.with_stem(f"{out.stem}.unfinished")
    for state in states:
        size = draft.stat().st_size if draft.exists() else 0
        pad.send(state)
        if state.left != (0, 0) or state.right != (0, 0) or state == CROSS:
            wait_for(lambda size=size: draft.exists() and draft.stat().st_size > size)
        time.sleep(0.3)


def changes(path):
    return [state for state, _ in itertools.groupby(hold.state for hold in bot.plan(bot.load(path)))]


def test_what_is_recorded_plays_back_as_the_same_presses(tmp_path):
    played = [state for button in Button for state in (PadState(frozenset({button})), NEUTRAL)]
    played += [PadState(left=(1, 0)), NEUTRAL, PadState(right=(0, -1)), NEUTRAL]
    out = tmp_path / "out.yaml"
    with plugged_in() as pad, recording(out, "--rate", "ntsc") as process:
        play(pad, out, played)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0, process.stderr.read()
    assert [*changes(out), NEUTRAL] == played
    with started("run", out, "--pad", "virtual") as process:
        assert list(evdev.states(process)) == played


def test_no_pad_and_several_pads():
    with pytest.raises(bot.PadOpenError, match="no pad is plugged in"), controller.opened(None):
        pass
    both = r"several pads are plugged in. Choose one:\n  --device 1 .*\n  --device 2 .*$"
    with plugged_in(), plugged_in("x360"), pytest.raises(bot.UsageError, match=both), controller.opened(None):
        pass


def test_the_chosen_pad_is_passed_on_until_it_is_unplugged(tmp_path):
    out, log, plugin = tmp_path / "out.yaml", tmp_path / "log", tmp_path / "plugin.py"
    plugin.write_text(
        "import bot\n@bot.pad('log')\nclass Log:\n"
        f"    def send(self, state):\n        print(state, file=open({str(log)!r}, 'a'), flush=True)\n"
    )
    options = "--device", "360", "--plugin", plugin, "--pad", "log"
    with plugged_in() as other, plugged_in("x360") as pad, recording(out, *options) as process:
        other.send(PadState(frozenset({Button.START})))
        play(pad, out, [CROSS])
        pad._device = None  # with the button still down
        assert (process.wait(), "was unplugged" in process.stderr.read()) == (1, True)
    assert (changes(out), log.read_text().split()) == ([CROSS], ["nothing", "cross", "nothing"])


def test_a_recorder_that_is_killed_leaves_a_draft_that_plays(tmp_path):
    out, draft = tmp_path / "out.yaml", tmp_path / "out.unfinished.yaml"
    with plugged_in() as pad, recording(out):
        play(pad, out, [CROSS, NEUTRAL])
        wait_for(lambda: "release" in draft.read_text())
    assert (changes(draft), out.exists()) == ([CROSS], False)
