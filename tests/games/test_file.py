"""games.yaml as people type it."""

import re
import sys
from pathlib import Path

import pytest

from bot.errors import UsageError
from bot.games.file import find_game, games_path, read_games
from tests.helpers import waypad, write

CLEAN = """\
my-game:
  pad: keyboard:cross=z,circle=x
  sensor: screen:My Game    # or a list
  launch: [game, --windowed]
  notify: [ntfys://s3cr3t]
"""


def game_in(text, name="g", encoding="utf-8"):
    games_path().write_bytes(text.encode(encoding))
    return find_game(name)


def refusal(text, name="g"):
    with pytest.raises(UsageError) as caught:
        game = game_in(text, name)
        game.pad_spec(), game.sensor_specs()
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN, "utf-16"),
        ("# ゲームの名前と、その遊び方です。\n" + CLEAN.replace("\n  ", "\n　").replace(": ", "："), "cp932"),
        (CLEAN.replace(": ", ":").replace("pad", "Pad").replace("my-game", "My-Game"), "utf-8"),
        ("```yaml\n" + "".join(f"    {line}" for line in CLEAN.splitlines(keepends=True)) + "```", "utf-8"),
        ("---\n" + CLEAN.replace(": ", ":\n      "), "utf-8"),
        (CLEAN.replace("[game, --windowed]", "\n  - game\n  - --windowed"), "utf-8"),
        (CLEAN.replace("[game, --windowed]", "[\n    “game”,\n    '--windowed',\n  ]"), "utf-8"),
        ("base: &base\n" + CLEAN.partition("\n")[2] + "my-game:\n  <<: *base", "utf-8"),
        ("my-game: {" + ", ".join(line.partition("#")[0].strip() for line in CLEAN.splitlines()[1:]) + "}", "utf-8"),
    ],
)
def test_each_form_means_the_same(text, encoding):
    game = game_in(text, "my-game", encoding)
    assert (game.pad_spec(), game.sensor_specs()) == ("keyboard:cross=z,circle=x", ("screen:My Game",))
    assert (game.launch, game.notify) == (("game", "--windowed"), ("ntfys://s3cr3t",))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"C:\Program Files (x86)\new game\a.iso", None),
        (r"D:\roms\Tom's Game [USA] (v1.0).iso", None),
        (r"\\server\share\a.iso", None),
        ("--mods=a,b", None),
        ("010", None),
        ("no", None),
        ("$HOME; rm x", None),
        (r'"C:\Users\Tom\new\table.iso"', r"C:\Users\Tom\new\table.iso"),
        (r'"C:\\Users\\Tom"', r"C:\Users\Tom"),
        (r'"C:\Game #2, too\"', "C:\\Game #2, too\\"),
        ("\u202aC:\\a.iso", r"C:\a.iso"),
        (r"%GAMES%\a.iso", r"E:\x\a.iso"),
        ("~/a.iso", f"{Path.home()}/a.iso"),
    ],
)
def test_an_argument_stays_as_it_was_typed(monkeypatch, typed, meant):
    monkeypatch.setenv("GAMES", r"E:\x")
    for launch in (f"[game, {typed}, -x]", f"\n    - game\n    - {typed}\n    - -x"):
        assert game_in(f"g:\n  launch: {launch}").launch == ("game", meant or typed, "-x")


def test_a_path_counts_from_the_file_and_a_name_may_have_a_colon(tmp_path):
    game = game_in("Saga II: The End:\n  launch: bin/my game\n  lock_files: a.lock", "saga ii: the end")
    assert (game.launch, game.lock_files) == ((str(tmp_path / "bin/my game"),), (tmp_path / "a.lock",))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("  pad: virtul", "Did you mean 'virtual'"),
        ("  notfy: ntfys://s3cr3t", "Did you mean 'notify'"),
        ("  ntfys://s3cr3t", "unknown key"),
        ("  sensor: ntfys://s3cr3t", "Move it to `notify`"),
        ("  settle: ntfys://s3cr3t", "not a duration"),
        ("  notify: [ntfys://s3cr3t", "never closed"),
        ("\tnotify: ntfys://s3cr3t", "tab"),
        ("  restarts: 2", "given twice"),
        ("  timeout: 2h", "limit of one hour"),
        (r'  launch: "C:\My Games\a.exe" --key s3cr3t', "as a list"),
        (r"  launch: C:\My Games\a.exe --key s3cr3t", "as a list"),
        (r"  launch: [C:\s3cr3t.BAT]", "needs a shell"),
        ("  launch: steam://s3cr3t", "is a link"),
        ("  launch: [a, [s3cr3t]]", "one value"),
        pytest.param(f"  launch: [{'s3cr3t, ' * 300}]", "limit of 256", id="many words"),
    ],
)
def test_a_fault_has_its_line_and_no_secret(line, words):
    message = refusal(f"g:\n  restarts: 1\n{line}\n")
    assert ("games.yaml:3:" in message, words in message, "s3cr3t" in message) == (True, True, False), message


def test_one_games_fault_leaves_the_others_usable():
    assert game_in("bad:\n  pda: sim\ng:\n  pad: sim").pad_spec() == "sim"
    assert [bool(game.faults) for game in read_games().values()] == [True, False]


def test_a_missing_game_or_file_is_named_with_a_remedy(tmp_path):
    write(tmp_path, CLEAN, "games.yaml.txt")
    with pytest.raises(UsageError, match=r"Rename games\.yaml\.txt"):
        find_game("my-game")
    assert "Did you mean 'my-game'" in refusal(CLEAN, "mygame")
    assert "indented lines below its name" in refusal("pad: sim", "pad")


@pytest.mark.skipif(sys.platform != "linux", reason="the folder is the system's own")
def test_without_a_home_of_its_own_it_is_in_the_configuration_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("WAYPAD_HOME")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert games_path() == tmp_path / "waypad/games.yaml"


def test_check_and_doctor_go_through_every_game_and_show_no_secret(tmp_path, monkeypatch):
    path = write(tmp_path, "a:\n  pad: sim\n  notify: ntfys://s3cr3t\n", "games.yaml")
    assert "ok, 1 game" in waypad("check", path).err
    write(tmp_path, f"{path.read_text()}b:\n  launch: no-such-s3cr3t\nc:\n  sensor: scren\n", "games.yaml")
    checked = waypad("check", path)
    assert (checked.status, [line for line, _, _ in checked.faults()]) == (2, [4, 7])
    monkeypatch.setattr("bot.cli.doctor.names", lambda kind: [])
    told = waypad("doctor").out
    assert re.findall(r"(ok|no) +--game (\w)", told) == [("ok", "a"), ("no", "b"), ("no", "c")]
    assert "s3cr3t" not in told + checked.err
