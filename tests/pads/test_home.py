"""`home` is on some pads only. The contract test shows it arriving on those."""

import socket

import pytest

from tests.helpers import plan_json, timeline, waypad, write
from tests.night.nights import run
from tests.simulated_screens import ScreenGame

SEQUENCE = "stage: {rate: pal}\nsteps:\n- {tap: cross, for: 1f}\n- {tap: home, for: 1f}"


@pytest.mark.parametrize("word", ["home", "PS", "Guide"])
def test_it_goes_by_each_makers_name(tmp_path, word):
    assert timeline(plan_json(write(tmp_path, f"steps: [tap: {word}]")))[0][0] == "home"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run s.yaml --pad serial:no-such-port", "a DualShock 2 has no home button"),
        ("run s.yaml --pad retroarch:127.0.0.1:{port}", "RetroArch's pad has no home button"),
        ("run s.yaml --pad keyboard:pcsx2", "the keyboard pad has no key for home"),
        ("export s.yaml out.p2m2", "the movie's pad has no home button"),
        ("export s.yaml out.bk2", "the movie's pad has no home button"),
    ],
)
def test_what_lacks_it_refuses_it_at_its_line_before_opening(tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(write(tmp_path, SEQUENCE, "s.yaml").parent)
    with socket.socket(type=socket.SOCK_DGRAM) as own:
        own.bind(("127.0.0.1", 0))
        refused = waypad(*words.format(port=own.getsockname()[1]).split())
    assert (refused.status, [line for line, _, text in refused.faults() if message in text]) == (2, [4]), refused.err
    assert not list(tmp_path.glob("out.*"))


def test_it_is_refused_in_a_move_that_no_plan_goes_through(tmp_path):
    path, game = (
        write(tmp_path, "screens: {a: {when: is_a}}\n\nlost: [tap: home]\nsteps: [reach: a]"),
        ScreenGame({}, "a"),
    )
    refused = run(game, path, devices=("--pad", "serial:no-such-port", "--sensor", "game"))
    assert [line for line, _, text in refused.faults() if "no home button" in text] == [3], refused.err
