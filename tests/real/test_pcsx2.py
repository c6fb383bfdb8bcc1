"""Waypad plays the real PCSX2 by its default keys, and reads it through PINE. The game's own memory is the judge.

Each run waits for the game rather than for the clock, so that a busy machine only makes it slower.
"""

import contextlib
import itertools
import re
import subprocess
import sys
import time

import pytest

from bot.sequence.lone_stage import read_stage_file
from bot.sequence.source import read_source
from tests.helpers import waypad, write
from tests.rigs import on_request, run
from tests.rigs.adapter import wait_for
from tests.rigs.bench import NOTHING, planned
from tests.rigs.pcsx2 import BITS, BUTTONS, GAME_WINDOW, KNOWN_VERSION, X, Y, pcsx2, require
from tests.rigs.playing import Playing

pytestmark = on_request("PCSX2")
POLLS_A_CELL = 20
STAGE = f"""
stage:
  unit: {POLLS_A_CELL}f
  rate: ntsc
  memory:
    x: {{address: {X}, type: s32, scale: {1 / POLLS_A_CELL}}}
    y: {{address: {Y}, type: s32, scale: {1 / POLLS_A_CELL}}}
    down: {{address: {BUTTONS}, type: u16}}
    sticks: {{address: {BUTTONS + 2}, type: u32}}
"""


@pytest.fixture(scope="module")
def version():
    return require()


@pytest.fixture(autouse=True)
def allow_for_drift(version, request):
    """Another version may have other menus and settings. A failure there is reported, and does not fail the suite."""
    if version != KNOWN_VERSION:
        request.applymarker(pytest.mark.xfail(reason=f"the rig knows PCSX2 {KNOWN_VERSION}, and sid has {version}"))


@pytest.fixture
def home(tmp_path_factory):
    """Its name is short, since a socket's path has to be."""
    return tmp_path_factory.mktemp("ps2")


@pytest.fixture
def game(home):
    with pcsx2(home, "-nogui") as emulator:
        run("xdotool", "windowsize", emulator.focus(GAME_WINDOW), "64", "64")  # a small picture is cheap to draw
        yield emulator


@pytest.fixture
def play(game, tmp_path):
    with contextlib.ExitStack() as stack:
        devices = ["--pad", f"keyboard:pcsx2,window={GAME_WINDOW}", "--sensor", game.sensor]
        yield lambda steps, *options: Playing(stack, tmp_path, f"{STAGE}steps: [{steps}]", *devices, *options)


def once_seen(*buttons):
    return f"{{wait: {{down: {sum(1 << BITS.index(button) for button in buttons)}}}}}"


def walk(x, y):
    return f"{{to: [{x}, {y}], within: 0.25}}"


def near(x, y):
    return pytest.approx((x * POLLS_A_CELL, y * POLLS_A_CELL), abs=POLLS_A_CELL / 2)


def changes(history):
    return [state for state, _ in itertools.groupby(history) if state != NOTHING]


def test_each_button_arrives_by_its_default_key(game, play):
    play(", ".join(f"press: {name}, {once_seen(name)}, release: all, {once_seen()}" for name in BITS)).finish()
    assert [buttons for buttons, *_ in changes(game.history)] == BITS


def test_its_digits_arrive_on_azerty_where_they_take_shift(game, play):
    for command in (("xdotool", "key", "shift"), ("setxkbmap", "fr")):
        run(*command)
    steps = f"press: [l2, cross], {once_seen('l2', 'cross')}, release: l2, {once_seen('cross')}, release: all"
    play(f"{steps}, {once_seen()}").finish()
    assert changes(game.history)[-1][0] == "cross"


def test_each_way_of_each_stick_arrives_by_its_default_key(game, play):
    ways, centred = [(0, 1), (1, 0), (0, -1), (-1, 0)], 0x7F7F7F7F
    tilts = [*((way, (0, 0)) for way in ways), *(((0, 0), way) for way in ways)]
    steps = (
        f"{{stick: {{left: {list(left)}, right: {list(right)}}}, until: sticks != {centred}}}, "
        f"until: sticks == {centred}"
        for left, right in tilts
    )
    play(", ".join(steps)).finish()
    assert changes(game.history) == [("", *tilt) for tilt in tilts]


def test_a_route_arrives_though_the_character_is_not_where_it_was_thought_to_be(game, play):
    run("xdotool", "keydown", "Left")
    wait_for(lambda: game.position[0] < -2 * POLLS_A_CELL)
    run("xdotool", "keyup", "Left")
    play(f"{walk(3, 2)}, {walk(1, -2)}").finish()
    assert game.position == near(1, -2)


def test_a_state_is_saved_in_its_slot_and_loaded_again(game, play):
    assert "unconfirmed" not in play(f"{walk(2, 0)}, save: 3, {walk(2, 3)}", "--overwrite-states").finish()
    [state] = wait_for(lambda: game.states)
    assert (state.endswith(".03.p2s"), game.position) == (True, near(2, 3))
    assert "unconfirmed" not in play("load: 3, wait: {y: {below: 1}}").finish()
    assert game.position == near(2, 0)
    assert re.search("did not load slot 4.*Save a state there first", play("load: 4").finish(1))


def test_a_pause_is_waited_out_and_a_held_button_stays_one_press(game, play, tmp_path):
    log = tmp_path / "log.jsonl"
    playing = play(f"press: cross, {walk(8, 0)}, {once_seen('cross', 'triangle')}", "--log", log)
    playing.until(lambda: log.exists() and "right" in log.read_text())
    run("xdotool", "key", "space")
    playing.until_it_says("paused")
    time.sleep(3)  # a walk that comes no nearer for two seconds is stuck
    run("xdotool", "key", "space", "keydown", "i")
    assert "The game was paused 1 time" in playing.finish()
    assert game.position == near(8, 0)
    assert sum(is_down for is_down, _ in itertools.groupby("cross" in state[0] for state in game.history)) == 1


@pytest.mark.long
def test_find_gets_the_position_and_calibrate_takes_its_file(game, tmp_path):
    devices = ["--pad", f"keyboard:pcsx2,window={GAME_WINDOW}", "--sensor", game.sensor]
    run(sys.executable, "-m", "bot", "find", found := tmp_path / "found.yaml", *devices)
    memory = read_stage_file(read_source(found)).memory
    assert [(each.address, each.type, each.scale) for each in memory.values()] == [(X, "s32", 1), (Y, "s32", 1)]
    assert "origin: bottom-left" in found.read_text()
    command = [sys.executable, "-m", "bot", "calibrate", tmp_path / "stage.yaml", "--stage", found, *devices]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 or "running unevenly" in done.stderr, done.stderr  # it does so on a busy machine


def test_doctor_finds_it_and_tells_whether_it_is_paused(game, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(game.home))
    assert "its game is running" in waypad("doctor").out
    run("xdotool", "key", "space")
    wait_for(lambda: game.is_paused)
    assert "its game is paused" in waypad("doctor").out


def test_an_exported_movie_replays_poll_for_poll(home, tmp_path):
    taps = ", ".join(f"{{tap: {name}, for: 1f, gap: 1f}}" for name in BITS)
    tilt = "{stick: {left: [1, -0.4], right: [-0.6, 1]}, for: 3f}"
    route = write(tmp_path, f"stage: {{unit: 10f, rate: ntsc}}\nsteps: [{taps}, {tilt}, [4, 2], [-1, 3]]")
    assert waypad("export", route, tmp_path / "route.p2m2").status == 0
    with pcsx2(home) as game:
        game.replay(tmp_path / "route.p2m2")
        history = game.history
    wanted = planned(route)
    assert history[: len(wanted)] == wanted
    assert set(history[len(wanted) :]) == {NOTHING}
