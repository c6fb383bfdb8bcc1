"""A game is started from a Windows path, killed and hung, on Windows's own calls."""

import contextlib
import sys

import psutil

from bot.desktop.connecting import connect
from tests.helpers import write
from tests.rigs import windows_game
from tests.rigs.playing import Playing

TAPS = "steps: [{repeat: forever, steps: [{try: [{tap: cross, gap: 300ms}], else: [restart: game]}]}]"


def test_a_game_is_started_and_restarted_after_a_kill_and_a_hang(tmp_path, monkeypatch):
    (log := tmp_path / "new folder (x86)" / "keys").parent.mkdir()
    log.touch()
    launch = f'[{sys.executable}, -P, {windows_game.__file__}, Quest 2, "{log}", 40, 40, 200, 100]'
    write(tmp_path, f"g:\n  pad: keyboard:pcsx2,window=Quest\n  launch: {launch}\n  timeout: 20s", "games.yaml")
    monkeypatch.setenv("WAYPAD_HOME", str(tmp_path))
    games = []

    def new_games():
        owners = [desktop.process_of(window) for window in desktop.windows() if window.title == "Quest 2"]
        return [psutil.Process(owner) for owner in owners if owner and owner not in [game.pid for game in games]]

    def played_game():
        """Return the next game, once it gets keys."""
        playing.until(new_games)
        games.append(game := new_games()[0])
        before = log.read_text().count("+k")
        playing.until(lambda: log.read_text().count("+k") > before + 1)
        return game

    with contextlib.ExitStack() as stack:
        desktop = stack.enter_context(contextlib.closing(connect("keyboard")))
        stack.callback(lambda: [game.kill() for game in games if game.is_running()])
        playing = Playing(stack, tmp_path, TAPS, "--game", "g")
        played_game().kill()
        played_game().suspend()
        played_game()
        assert [game.is_running() for game in games] == [False, False, True]
