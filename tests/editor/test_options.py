"""Options are written into any layout, and a value's new name goes wherever the old one was meant."""

import json

import cv2
import numpy as np
import pytest

from bot.editor.file_changes import FileChanges
from bot.editor.stage_calls import StageCalls
from tests.helpers import waypad, write

STAGE = "stage: {unit: 1s}\nplaces: {door: [1, 1]}\nsteps:\n"
ROOM = """\
unit: 1s
screen:
  values:
    hp: {colour: b00000, in: [0, 0, 40, 4]}  # hp
    hp2: {change: [0, 0, 9, 9]}
screens:
  hurt: {when: hp < 0.5 and hp_score > 0}
"""
ROUTE = """\
stage: room.yaml
vars: {laps: 0}
routines:
  own: {takes: {hp: 1}, steps: [say: $hp]}
steps:
  - say: "hp is $hp, or $(round(hp * hp2))"  # hp
  - {until: {hp: {below: 0.5}}, timeout: 1s}
  - {until: 'known("hp")', timeout: 1s}
  - do: own
"""


@pytest.fixture
def call(tmp_path):
    path = tmp_path / "route.yaml"
    calls = {each.name: each for each in StageCalls(path, FileChanges(path)).calls()}

    def call(word, text, **body):
        return calls[word].reply(json.dumps({"text": text, "stage": 0, **body}))[1]

    return call


@pytest.mark.parametrize(
    ("step", "typed", "after"),
    [
        ("[3, 4]  # far", {"within": "2"}, "{to: [3, 4], within: 2}  # far"),
        ("door", {"hold": "cross", "label": "a: b"}, '{to: door, hold: cross, label: "a: b"}'),
        ("{x: 3, y: 4}", {"to": "[5, -6]"}, "{to: [5, -6]}"),
        ("tap: x  # go", {"tap": "start", "times": " 3 "}, "tap: start  # go\n    times: 3"),
        ("label: a\n    tap: x  # go", {"label": ""}, "tap: x  # go"),
        ("label: a\n    # go\n    tap: x", {"label": ""}, "# go\n    tap: x"),
        ("{tap: x, times: 2, gap: 1s}", {"times": "", "gap": "", "for": "80ms"}, "{tap: x, for: 80ms}"),
        ("say: a", {"say": "[boss] down # now"}, 'say: "[boss] down # now"'),
        ("say: a", {"say": "[a]\nsteps: []"}, 'say: "[a]\\nsteps: []"'),
    ],
)
def test_a_steps_options_are_written_and_read_back(call, step, typed, after):
    text = call("set-options", f"{STAGE}  - {step}\n", step="4:5", typed=typed)["text"]
    assert text == f"{STAGE}  - {after}\n"
    fields = call("options", text, step="5:5" if after.startswith("#") else "4:5")["fields"]
    assert {field["word"]: field["text"] for field in fields}.items() >= {
        k: v.strip() for k, v in typed.items()
    }.items()


@pytest.mark.parametrize(
    ("step", "typed", "words"),
    [
        ("tap: x", {"tap": " "}, "cannot be empty"),
        ("tap: x", {"for": "soon"}, "soon"),
        ("tap: x", {"steps": "[]"}, "no option"),
        ("label: a", {"label": ""}, "Delete the step"),
        ("- 3\n    - 4", {"within": "1"}, "in the text"),
    ],
)
def test_a_bad_option_is_refused(call, step, typed, words):
    assert words in call("set-options", f"{STAGE}  - {step}\n", step="4:5", typed=typed)["error"]


def test_a_values_option_goes_into_its_stage_file(call, tmp_path):
    room = write(tmp_path, ROOM, "room.yaml")
    assert call("set-options", ROUTE, name="hp", typed={"tolerance": "20"})["text"] == ROUTE
    assert room.read_text() == ROOM.replace("40, 4]}", "40, 4], tolerance: 20}")
    assert "255" in call("set-options", ROUTE, name="hp", typed={"tolerance": "300"})["error"]


def test_a_value_is_renamed_in_each_use_and_in_no_other_word(call, tmp_path):
    room = write(tmp_path, ROOM, "room.yaml")
    cave = write(tmp_path, "unit: 1s\nscreen: {values: {hp: {change: [0, 0, 9, 9]}}}\n", "cave.yaml")
    steps = "steps:\n  - {warp: [0, 0], stage: cave.yaml}\n  - {until: hp, timeout: 1s}\n"
    other = write(tmp_path, "stage: room.yaml\n" + steps, "other.yaml")
    text = call("rename-value", ROUTE, name="hp", new_name="life")["text"]
    uses = {"$hp, or $(round(hp": "$life, or $(round(life", "{hp: {": "{life: {", '("hp")': '("life")'}
    expected = ROUTE
    for old, new in uses.items():
        expected = expected.replace(old, new)
    assert text == expected
    assert room.read_text() == ROOM.replace("hp:", "life:").replace("hp <", "life <").replace("hp_", "life_")
    assert ("{life: {" in cave.read_text(), "until: life" in other.read_text()) == (True, True)
    assert waypad("check", write(tmp_path, text, "route.yaml"), other).status == 0


@pytest.mark.parametrize(
    ("more", "new", "words"),
    [
        ("", "hp2", "is taken"),
        ("", "laps", "is taken"),
        ("", "not", "will not do"),
        ("  - until: >\n      laps or\n      hp\n    timeout: 1s\n", "life", "line 10 of"),
    ],
)
def test_a_name_that_cannot_be_given_changes_no_file(call, tmp_path, more, new, words):
    room = write(tmp_path, ROOM, "room.yaml")
    assert words in call("rename-value", ROUTE + more, name="hp", new_name=new)["error"]
    assert room.read_text() == ROOM


@pytest.mark.parametrize(
    ("old", "kind", "new"),
    [
        ("", "ignore", "    ignore: [[2, 4, 10, 20]]\n"),
        ("    ignore: [0, 0, 5, 5]\n", "ignore", "    ignore: [[0, 0, 5, 5], [2, 4, 10, 20]]\n"),
        (
            "    ignore:\n      - [0, 0, 5, 5] # life\n",
            "ignore",
            "    ignore:\n      - [0, 0, 5, 5] # life\n      - [2, 4, 10, 20]\n",
        ),
        ("    at: [1, 1]\n", "at", "    at: [7, 24]\n"),
    ],
)
def test_a_box_is_added_to_a_map(call, tmp_path, old, kind, new):
    cv2.imwrite(str(tmp_path / "map.png"), np.random.default_rng(1).integers(0, 256, (99, 99, 3), np.uint8))
    room = write(tmp_path, (head := "unit: 1s\nscreen:\n  position:\n    map: map.png\n") + old, "room.yaml")
    call("mark-map", "stage: room.yaml\nsteps: []\n", mark={"kind": kind, "box": [2, 4, 10, 20]})
    assert room.read_text() == head + new
