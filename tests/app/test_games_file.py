"""The app changes one game in games.yaml, keeps all else as it was typed, and never tells the page a secret."""

import json
import sys

import pytest

from bot.app import games
from bot.games.file import find_game, games_path, read_games
from tests.night.server import SECRET

ADDRESS = f"json://127.0.0.1:9/{SECRET}"
TYPED = f"""\
# My games\r
Old Game:   # the first\r
    Pad: keyboard:cross=z    # z confirms\r
    sensor: screen:Old\r
    notify: {ADDRESS}   # my phone\r
\r
# the other one\r
other: {{pad: sim, notify: ["{ADDRESS}"], launch: [python, --key={SECRET}]}}\r
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WAYPAD_HOME", str(tmp_path / "home"))


@pytest.fixture
def typed():
    games_path().parent.mkdir()
    games_path().write_bytes(TYPED.encode("utf-16"))


def call(called, /, **body):
    status, answer = next(each for each in games.calls() if each.name == called).reply(json.dumps(body))
    assert SECRET not in json.dumps(answer)
    return answer if status == 200 else answer["error"]


def saved():
    return games_path().read_bytes().decode("utf-16")


@pytest.mark.parametrize(
    "name", ["Flare", "true", "1942", 'Zelda: Link\'s "Day" #2', "ゼルダ", "steps", "vars", "- *a"]
)
def test_a_first_game_reads_back_as_it_was_given(name):
    call("save-game", name=name, is_new=True, pad="keyboard:cross=z", sensors=[f"screen:{name}"], address=ADDRESS)
    call("save-game", name="second", is_new=True, pad="sim", sensors=[])
    game = find_game(name)
    assert (game.name, game.pad_spec(), game.sensor_specs()) == (name, "keyboard:cross=z", (f"screen:{name}",))
    assert game.notify == (ADDRESS,)
    assert {row["name"]: row["addresses"] for row in call("games")["rows"]} == {name: 1, "second": 0}
    assert sys.platform == "win32" or games_path().stat().st_mode & 0o077 == 0


def test_adding_and_removing_a_game_leaves_every_other_byte(typed):
    call("save-game", name="New", is_new=True, pad="virtual", sensors=["screen:New", "pine"])
    assert saved() == TYPED + 'New:\r\n  pad: "virtual"\r\n  sensor: ["screen:New", "pine"]\r\n'
    call("remove-game", name="New")
    assert saved() == TYPED


def test_a_change_touches_only_its_own_value(typed):
    call("save-game", name="Old Game", is_new=False, pad="keyboard:cross=x")
    assert saved() == TYPED.replace("keyboard:cross=z", '"keyboard:cross=x"')


@pytest.mark.parametrize("name", ["Old Game", "other"])
def test_an_address_joins_those_that_are_there_unless_they_are_forgotten(typed, name):
    call("save-game", name=name, is_new=False, address=f" {ADDRESS}2 ")
    assert find_game(name).notify == (ADDRESS, f"{ADDRESS}2")
    call("save-game", name=name, is_new=False, address=f"{ADDRESS}3", forget_addresses=True)
    assert find_game(name).notify == (f"{ADDRESS}3",)
    assert "# my phone" in saved()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"name": "old game"}, "already"),
        ({"name": " "}, "a name"),
        ({"pad": "keyboard:cross=z,circle=z"}, "two buttons"),
        ({"sensors": [ADDRESS]}, "notice's address"),
        ({"address": f"nosuch://{SECRET}"}, "no address"),
        ({"program": "game.bat"}, "batch file"),
        ({"name": "Gone", "is_new": False}, "no longer"),
    ],
)
def test_a_game_with_a_fault_is_not_saved(typed, body, words):
    assert words in call("save-game", **{"name": "New", "is_new": True, "pad": "sim"} | body)
    assert saved() == TYPED


def test_a_program_that_is_missing_is_told_until_it_is_there(tmp_path):
    listing = games.calls()[0]
    assert "fault" in call("save-game", name="New", is_new=True, pad="sim", program=f'"{tmp_path / "game.exe"}"')
    assert "fault" in listing.reply("")[1]["rows"][0]
    (tmp_path / "game.exe").touch(0o700)
    assert "fault" not in listing.reply("")[1]["rows"][0]


def test_a_change_that_would_reach_another_game_is_refused():
    games_path().parent.mkdir()
    games_path().write_text(text := "one: &both\n  pad: sim\ntwo: *both\n")
    assert "text editor" in call("save-game", name="one", is_new=False, pad="virtual")
    assert "text editor" in call("remove-game", name="one")
    assert games_path().read_text() == text
    assert list(read_games()) == ["one", "two"]


def test_a_broken_file_is_neither_shown_nor_written():
    games_path().parent.mkdir()
    games_path().write_text(text := f"one:\n  notify: [{ADDRESS}\n")
    assert "games.yaml:" in call("games")["fault"]
    assert "games.yaml:" in call("save-game", name="two", is_new=True, pad="sim")
    assert games_path().read_text() == text
