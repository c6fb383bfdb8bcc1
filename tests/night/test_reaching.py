"""`reach` in a journal: its report, its replay and --resume."""

import html
import re

from tests.helpers import waypad, write
from tests.night.nights import run
from tests.simulated_screens import BLANK, ScreenGame
from tests.steps.test_reach import MOVES, SCREENS, pressed, steps


def rows_of(night):
    page = (night / "report.html").read_text(encoding="utf-8").partition("Reaching screens")[2].partition("<h2>")[0]
    return [re.findall("<td>(.*?)</td>", html.unescape(row)) for row in page.splitlines() if "<td>" in row]


def test_the_report_says_where_each_began_and_how_it_went_and_a_replay_agrees(tmp_path):
    game = ScreenGame(MOVES, "title", seed=3, drops=0.3)
    game.show_at(30_000, BLANK)
    path = write(tmp_path, steps("reach: bag", "reach: bag", "wait: 30s", "reach: field"))
    night = tmp_path / "night"
    assert run(game, path, "--journal", night).status == 1
    *totals, first, second = rows_of(night)
    assert totals == [
        ["bag", "already there", "1", "1", "0", "0"],
        ["bag", "title", "1", "1", "0", "0"],
        ["field", "no known screen", "1", "0", "1", "0"],
    ]
    seen = [screen for screen, _ in game.taps if screen != BLANK]
    assert (first[1:3], first[4:]) == (["8", "bag"], ["arrived", " → ".join([*seen, "bag"])])
    assert len(seen) > 2, "no press was dropped"
    assert second[4] == "failed"
    replay = waypad("plan", path, "--replay", night)
    assert "has the presses of the run" in replay.out + replay.err


def test_a_run_carries_on_from_before_a_reach_and_never_from_inside_a_move(tmp_path):
    screens = SCREENS.replace("[{tap: start}]", "[{tap: start, label: inside}, {repeat: 2, steps: [wait: 2s]}]")
    path = write(tmp_path, steps("{reach: bag, label: back}", screens=screens))
    run(ScreenGame(MOVES, "title"), path, "--journal", tmp_path / "night", "--max-time", "3s")
    resumed = run(game := ScreenGame(MOVES, "map"), path, "--resume", tmp_path / "night")
    assert (resumed.status, pressed(game)) == (0, ["l1", "triangle"]), resumed.err
