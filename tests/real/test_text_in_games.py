"""Text, numbers and menus in Flare and FreeDink."""

import re

from tests.helpers import write
from tests.rigs import flare
from tests.rigs.freedink import PAD, freedink

FLARE = """
stage:
  rate: 60
  screen:
    size: [640, 480]
    values:
      speech: {text: [30, 352, 580, 92]}
      mental: {number: [86, 113, 29, 16]}
      corner: {text: [60, 40, 120, 30]}
    menus:
      pause: {in: [400, 36, 140, 74]}
steps:
  - {tap: cross, gap: 1s}
  - {tap: cross, gap: 1s, until: speech has "if you plan on venturing further", timeout: 1min}
  - say: "Florin: $speech"
  - {tap: circle, gap: 1s}
  - {tap: triangle, gap: 1s}
  - say: "Mental: $mental"
  - {tap: circle, gap: 1s}
  - {tap: circle, gap: 1s}
  - {until: corner has "paused", timeout: 30s}
  - {pick: Save & Exit, menu: pause}
  - {until: not corner has "paused", timeout: 30s}
"""


def test_flares_dialogue_character_sheet_and_pause_menu(tmp_path):
    with flare.in_town(home := tmp_path / "home", (25, 9)) as screen:
        saved = flare.save_file(home).read_text()
        pad = f"{flare.DEVICE},circle=escape,triangle=c"
        done = flare.play(write(tmp_path, FLARE), "--sensor", "screen:Flare", "--pad", pad)
        assert (done.returncode, screen.keys_down()) == (0, set()), done.stderr
    assert "Florin: " in done.stderr
    assert re.search(r"^Mental: (.*)", done.stderr, re.M)[1] == re.search(r"^build=\d+,(\d+)", saved, re.M)[1]
    assert "time_played=" in flare.save_file(home).read_text(), "the game has not saved"


def test_freedinks_escape_menu(tmp_path):
    text = """
    stage: {rate: 60, screen: {size: [640, 480], menus: {escape: {in: [190, 142, 260, 122]}}}}
    steps:
      - {tap: select, gap: 1s}
      - {pick: Continue, menu: escape, until: escape == ""}
      - {hold: left, for: 200ms}
    """
    with freedink(tmp_path) as game:
        game.begin()
        done = game.play(write(tmp_path, text), "--sensor", "screen", "--pad", f"{PAD},select=escape")
        assert done.returncode == 0, done.stderr
        assert game.position[0] < 325  # he began at 334, and walks only while no menu is open
