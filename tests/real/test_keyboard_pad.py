"""`waypad run --pad keyboard` in a process of its own, judged by what real windows on a real X server are sent."""

import contextlib
import os
import signal
import time
from pathlib import Path

import pytest

from bot.desktop.keys import KEYS
from bot.devices import HeldUpError
from bot.gamepad import NEUTRAL, Button, PadState
from bot.pads.keyboard.pad import KeyboardPad
from tests.helpers import waypad, write
from tests.rigs.adapter import wait_for
from tests.rigs.desktop import desktop
from tests.rigs.playing import Playing

PAD = "keyboard:cross=ctrl,square=space,start=enter"
ENDLESS = "steps: [press: [square, right], wait: 10min]"
CROSS = PadState(frozenset({Button.CROSS}))


@pytest.fixture
def screen(request):
    with desktop(managed=getattr(request, "param", "") == "openbox") as screen:
        yield screen


@pytest.fixture
def play(tmp_path, screen):
    with contextlib.ExitStack() as stack:
        yield lambda text, pad=f"{PAD},window=ゲーム", **options: Playing(
            stack, tmp_path, text, "--pad", pad, **options
        )


@pytest.fixture
def windows(screen):
    """The game has the focus, beside another window."""
    other, game = screen.window("Letter", (10, 30, 100, 100)), screen.window("ゲーム", (200, 30, 400, 400))
    game.take_focus()
    return game, other


on_both = pytest.mark.parametrize("screen", ["bare", "openbox"], indirect=True)


def test_with_no_focus_set_keys_go_to_the_window_under_the_pointer_and_never_repeat(screen, play):
    game, repeating = screen.window("Game"), screen.repeating_keys()
    play("steps: [{tap: cross, times: 2}, {hold: up, for: 1s}, tap: start]", PAD).finish()
    assert game.events == [*["+Control_L", "-Control_L"] * 2, "+Up", "-Up", "+Return", "-Return"]
    assert screen.repeating_keys() == repeating


def test_every_named_key_is_a_key_of_its_own(screen):
    from bot.desktop.connecting import connect

    game = screen.window("Game")
    with contextlib.closing(connect("keyboard")) as keys:
        for key in KEYS:
            keys.press([], [key])
            assert keys.keys_down() == [key]
            keys.press([key], [])
    assert len(set(game.presses)) == len(game.presses) == len(KEYS)


@on_both
def test_losing_the_focus_lets_go_and_pauses_until_it_is_back(screen, windows, play):
    game, other = windows
    run = play(ENDLESS)
    run.until(lambda: len(game.presses) == 2)
    other.take_focus()
    run.until_it_says("Paused: the game lacks the focus. Click on 'ゲーム'")
    wait_for(lambda: not screen.keys_down())
    game.take_focus()
    run.until(lambda: screen.keys_down() == {"space", "Right"})
    run.process.terminate()
    assert "lost the focus 1 time with keys down" in run.finish(130)
    assert (other.presses, screen.keys_down()) == ([], set())


def test_a_tap_that_the_loss_cuts_is_not_made_again_and_the_next_ones_wait(windows, play):
    game, other = windows
    run = play("steps: [{tap: cross, for: 2s}, {tap: square, times: 5}]")
    run.until(lambda: game.presses)
    other.take_focus()
    run.until_it_says("Paused")
    game.take_focus()
    run.finish()
    assert (game.presses, other.presses) == (["Control_L", *["space"] * 5], [])


def test_a_press_just_after_the_loss_is_handed_back(windows, monkeypatch):
    monkeypatch.setattr("bot.pads.keyboard.typist._ANSWER_S", 60)
    monkeypatch.setattr("bot.pads.keyboard.typist._GLANCE_S", 60)  # only the look before each press can tell
    game, other = windows
    with contextlib.closing(KeyboardPad("cross=z,window=ゲーム")) as pad:
        pad.open()
        assert pad.held_up() is None
        other.take_focus()
        with pytest.raises(HeldUpError, match="lacks the focus"):
            pad.send(CROSS)
        pad.send(NEUTRAL)
    assert (game.events, other.events) == ([], [])
    assert not any("never got" in note for note in pad.notes(None))


def test_a_press_that_the_player_did_not_wait_for_is_made_once_the_focus_is_back(screen, windows, monkeypatch):
    monkeypatch.setattr("bot.pads.keyboard.typist._ANSWER_S", 0)
    game, other = windows
    with contextlib.closing(KeyboardPad("cross=z,window=ゲーム")) as pad:
        pad.open()
        assert pad.held_up() is None
        other.take_focus()
        wait_for(pad.held_up)
        screen.server.send_signal(signal.SIGSTOP)
        try:
            for state in (CROSS, NEUTRAL, CROSS, NEUTRAL):
                pad.send(state)
        finally:
            screen.server.send_signal(signal.SIGCONT)
        game.take_focus()
        wait_for(lambda: len(game.events) == 4 and not pad.held_up())
    assert (game.events, other.events) == (["+z", "-z"] * 2, [])
    assert not any("never got" in note for note in pad.notes(None))


def test_however_the_focus_comes_and_goes_every_tap_reaches_the_game_once(windows, play):
    game, other = windows
    run = play("steps: [{tap: cross, times: 30, for: 20ms, gap: 20ms}, wait: 200ms]", "keyboard:cross=z,window=ゲーム")
    while (seen := len(game.presses)) < 30:
        run.until(lambda seen=seen: len(game.presses) > seen)
        time.sleep(seen % 7 * 0.03)
        other.take_focus()
        game.take_focus()
    run.finish()
    assert (game.presses, other.presses) == (["z"] * 30, [])


def test_a_screen_lock_gets_no_keys(screen, windows, play):
    game, lock = windows
    run = play("steps: [{tap: cross, gap: 2s}, tap: square]")
    run.until(lambda: game.presses)
    lock.grab_keyboard()
    run.until_it_says("Paused")
    assert lock.presses == []
    lock.close()
    run.finish()
    assert game.presses == ["Control_L", "space"]


@pytest.mark.parametrize("sign", ["WINDOWID", "its process"])
def test_the_terminal_that_started_it_is_never_taken_for_the_game(screen, play, monkeypatch, sign):
    game = screen.window("Game", (200, 30, 400, 400))
    terminal = screen.window("waypad run", (0, 0, 99, 99), process=os.getpid() if sign == "its process" else None)
    terminal.take_focus()
    if sign == "WINDOWID":
        monkeypatch.setenv("WINDOWID", str(terminal.handle))
    run = play("steps: [tap: start]", PAD)
    run.until_it_says("Click on 'Game'")
    game.take_focus()
    run.finish()
    assert (game.presses, terminal.events) == (["Return"], [])


@pytest.mark.parametrize(
    ("layout", "pad", "places"),
    [
        ("ru", "keyboard:cross=z,circle=period", "z period"),
        ("ru", "keyboard:cross=я,circle=Ю", "z period"),
        ("gr", "keyboard:cross=q,circle=χ", "q x"),
        ("ru,us", "keyboard:cross=z,circle=period", "z period"),
        ("de", "keyboard:cross=z,circle=1", "y 1"),
        ("fr", "keyboard:cross=z,circle=1", "w 1"),
        ("fr", "keyboard:pcsx2,cross=q,circle=1", "a Shift_L 1 Shift_L"),
    ],
)
def test_keys_are_found_in_any_layout(screen, play, layout, pad, places):
    game = screen.window("Game")
    screen.use_layout(layout)
    play("steps: [tap: cross, tap: circle]", pad).finish()
    assert not screen.keys_down()
    screen.use_layout("us")
    assert game.presses == places.split()


def test_pcsx2_which_takes_only_latin_letters_is_refused_in_another_layout(screen, play):
    game = screen.window("Okami", program="pcsx2-qt")
    screen.use_layout("ru")
    assert "Switch to a Latin one" in play("steps: [tap: cross]", "keyboard:pcsx2").finish(1)
    assert game.events == []


def test_a_named_window_is_waited_for(windows, play):
    game, other = windows
    other.take_focus()
    run = play("steps: [tap: cross]", "keyboard:retroarch,window=ｹﾞｰﾑ")
    run.until_it_says("lacks the focus")
    game.take_focus()
    run.finish()
    assert (game.presses, other.events) == (["z"], [])


def test_a_window_that_is_not_there_is_refused_but_release_needs_none(screen, windows, tmp_path):
    outcome = waypad("run", write(tmp_path, "steps: [tap: up]"), "--pad", "keyboard:window=Doom")
    assert outcome.status
    assert (
        "no window has 'Doom' in its title. Start the game first.\nThe windows are:\n  ゲーム\n  Letter" in outcome.err
    )
    screen.set_key("k", is_down=True)
    screen.set_key("Shift_R", is_down=True)
    assert screen.keys_down() == {"k", "Shift_R"}
    assert waypad("release", "--pad", "keyboard:window=Doom").status == 0
    assert screen.keys_down() == set()


def test_closing_the_game_ends_the_run(screen, windows, play):
    game, other = windows
    run = play(ENDLESS)
    run.until(lambda: len(game.presses) == 2)
    game.close()
    assert "the game's window 'ゲーム' has been closed" in run.finish(1)
    assert (screen.keys_down(), other.presses) == (set(), [])


def test_after_sigkill_of_the_whole_group_the_keys_come_up_and_nothing_is_left_running(screen, windows, play):
    run = play(ENDLESS)
    run.until(lambda: screen.keys_down() == {"space", "Right"})
    cleanup = cleanup_of(run.process)
    os.killpg(run.process.pid, signal.SIGKILL)
    wait_for(lambda: not screen.keys_down())
    wait_for(lambda: not is_running(cleanup))


def test_a_run_does_not_go_on_without_its_cleanup(screen, windows, play):
    run = play(ENDLESS)
    run.until(screen.keys_down)
    os.kill(cleanup_of(run.process), signal.SIGKILL)
    assert "has itself ended" in run.finish(1)
    assert screen.keys_down() == set()


@pytest.mark.long
def test_a_frozen_x_server_does_not_hang_the_run_and_its_keys_come_up_afterwards(screen, windows, play):
    run = play(ENDLESS)
    run.until(screen.keys_down)
    screen.server.send_signal(signal.SIGSTOP)
    try:
        assert "the desktop has stopped answering" in run.finish(1)
    finally:
        screen.server.send_signal(signal.SIGCONT)
    wait_for(lambda: not screen.keys_down())


def test_an_x_server_that_ends_is_named(screen, windows, play):
    run = play(ENDLESS)
    run.until(screen.keys_down)
    screen.server.terminate()
    assert "the X server has gone" in run.finish(1)


def cleanup_of(process):
    def parent_of(folder):
        with contextlib.suppress(OSError):
            return int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1])

    [child] = (int(folder.name) for folder in Path("/proc").glob("[0-9]*") if parent_of(folder) == process.pid)
    return child


def is_running(process):
    with contextlib.suppress(OSError):
        return bool(Path(f"/proc/{process}/cmdline").read_bytes())
    return False
