"""`waypad look`."""

import json

import cv2
import numpy as np
import pytest

from tests.helpers import waypad, write
from tests.vision.scenes import counter, figure, glyph, pasted, save, scenery, sign, standing

STAGE = """
screen:
  size: [640, 480]
  crop: auto
  values:
    go: {picture: sign.png}
    gold: {digits: font, in: [296, 446, 100, 26]}
    moving: {change: [200, 100, 100, 60]}
  position: {picture: hero.png, scale: [0.1, -0.1], offset: [0, 48]}
"""
PLUGIN = """
import bot

@bot.sensor("counter")
class Counter:
    count = 0

    def read(self):
        self.count += 1
        if self.count > 3:
            raise KeyboardInterrupt
        return {"hp": min(2, self.count), "\\x1b[red]": float("nan")}
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    save(tmp_path / "sign.png", sign())
    save(tmp_path / "hero.png", figure())
    for digit in range(10):
        save(tmp_path / f"font/{digit}.png", glyph(digit))
    busy = standing(counter(pasted(scenery(), sign(), 200, 100), "42"), figure(), 100, 300)
    for number, frame in enumerate([scenery(), scenery(), busy, standing(busy, figure(), 500, 300)]):
        wide = pasted(np.zeros((720, 1280, 3), np.uint8), cv2.resize(frame, (960, 720)), 160, 0)
        save(tmp_path / f"録画/{number}.bmp", wide)
    write(tmp_path, STAGE, "stage.yaml")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def objects(*arguments):
    outcome = waypad("look", *arguments, "--json")
    assert outcome.status == 0, outcome.err
    return [json.loads(line) for line in outcome.out.splitlines()]


def test_a_recording_gives_an_object_for_each_frame(folder):
    rows = objects("stage.yaml", "--sensor", "video:録画")
    assert [[row[name] for name in ("go", "go_x", "gold", "x", "y")] for row in rows] == [
        *[[0, None, None, None, None]] * 2,
        *[[1, 200, 42, 10, 18]] * 2,
    ]
    assert [row["moving"] for row in rows] == [None, 0, *[pytest.approx(1, abs=0.1)] * 2]


def test_start_and_near_say_where_to_look(folder):
    write(folder, "stage: stage.yaml\nstart: [50, 18]\nsteps: []")
    twins = "--sensor", "video:録画/3.bmp"
    files = [["stage.yaml"], ["route.yaml"], ["route.yaml", "--near", "9,17"]]
    assert [objects(*file, *twins)[0]["x"] for file in files] == [None, 50, 10]


def test_each_value_is_shown_with_its_score(folder):
    lines = waypad("look", "stage.yaml", "--sensor", "video:録画").out.splitlines()
    assert "gold=unknown (score 0." in lines[0]
    assert "go=1 (score 0.9" in lines[-1]


def test_any_sensor_will_do(folder, own_plugins):
    write(folder, PLUGIN, "counter.py")
    outcome = waypad("look", "stage.yaml", "--plugin", "counter.py", "--sensor", "counter")
    assert (outcome.status, outcome.out) == (130, "hp=1  ?[red]=unknown\nhp=2  ?[red]=unknown\n")


def test_save_keeps_a_frame_and_replaces_none_unasked(folder):
    command = "look", "stage.yaml", "--sensor", "video:録画", "--save", "枠.png"
    assert waypad(*command).status == 0
    saved = cv2.imdecode(np.fromfile("枠.png", np.uint8), cv2.IMREAD_COLOR)
    assert cv2.absdiff(saved, scenery()).mean() < 6
    (folder / "枠.png").write_text("mine")
    refused = waypad(*command)
    assert (refused.status, "--force" in refused.err, (folder / "枠.png").read_text()) == (2, True, "mine")
    assert waypad(*command, "--force").status == 0
    assert (folder / "枠.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "needs a sensor"),
        (["--sensor", "pine", "--save", "a.png"], "a sensor that sees"),
        (["--sensor", "video:録画", "--save", "a.jpg"], "End it in .png"),
        (["--sensor", "video:録画", "--near", "here"], "--near: expected two numbers"),
        (["--sensor", "video:録画", "--sensor", "video:録画"], "two sensors both give"),
        (["--sensor", "video:gone"], "no file or folder"),
    ],
)
def test_a_slip_is_explained(folder, options, words):
    outcome = waypad("look", "stage.yaml", *options)
    assert outcome.status in (1, 2)
    assert words in outcome.err
