"""Edits from the stage change only the characters concerned, and saving keeps every other byte."""

import random
from pathlib import Path

import pytest

import bot
from bot.editor.edits import Edit, apply
from bot.editor.planview import view_of
from bot.rewriting.document import ConflictError, Document
from bot.sequence.faults import Source
from tests.helpers import SEQUENCES

HEAD = "stage: {unit: 1s}\n"


def edited(text, op, **fields):
    return apply(Source(Path("route.yaml"), text), Edit.model_validate({"op": op, **fields}))[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[8, 2]   # note", "[8, 3.5]   # note"),
        ("[ 08,2 ]", "[ 08,3.5 ]"),
        ("［８，２］　＃メモ", "［８，3.5］　＃メモ"),
        ("(8, 2)", "(8, 3.5)"),
        ("{y:2,x:8}", "{y:3.5,x:8}"),
        ("{to:(8,2),hold:x}", "{to:(8,3.5),hold:x}"),
        ("To：[8, 2]\n  hold: x", "To：[8, 3.5]\n  hold: x"),
        ("{warp: [8, 2]}", "{warp: [8, 3.5]}"),
        ("move: [1, -1]", "move: [1, 0.5]"),
        ("to: door\nplaces: {door: [8, 2]}", "to: door\nplaces: {door: [8, 3.5]}"),
        ("&a [8, 2]\n- *a", "&a [8, 3.5]\n- *a"),
    ],
    ids=ascii,
)
def test_a_move_rewrites_one_number(before, after):
    moved = edited(f"{HEAD}steps:\n- {before}\n", "move", step="3:3", to=[8, 3.5], **{"from": [8, 2]})
    assert moved == f"{HEAD}steps:\n- {after}\n"


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("steps:\n  - [1, 1] # a\n# end", {"op": "add"}, "steps:\n  - [1, 1] # a\n  - [5, 6]\n# end"),
        (
            "steps:\n- tap: x\n  gap: 1s\n- [1, 1]",
            {"op": "add", "after": "3:3"},
            "steps:\n- tap: x\n  gap: 1s\n- [5, 6]\n- [1, 1]",
        ),
        ("steps: [tap: x]", {"op": "add"}, "steps: [tap: x, [5, 6]]"),
        ("steps: []  # none\n", {"op": "add"}, "steps:  # none\n  - [5, 6]\n"),
        ("steps:\n", {"op": "add"}, "steps:\n  - [5, 6]\n"),
        ("", {"op": "add"}, "steps:\n  - [5, 6]\n"),
        ("steps:\n  # a\n  - [1, 1] # b\n  - [2, 2]", {"op": "delete", "step": "4:5"}, "steps:\n  # a\n  - [2, 2]"),
        ("steps: # all\n  - [1, 1]\n", {"op": "delete", "step": "3:5"}, "steps: [] # all\n"),
        ("steps: [[1, 1], [2, 2]]", {"op": "delete", "step": "2:9"}, "steps: [[2, 2]]"),
        ("steps: [[1, 1], [2, 2]]", {"op": "delete", "step": "2:17"}, "steps: [[1, 1]]"),
        (
            "steps:\n- [1, 1] # a\n# stays\n- tap: x\n  gap: 1s",
            {"op": "reorder", "step": "3:3", "by": 1},
            "steps:\n- tap: x\n  gap: 1s\n# stays\n- [1, 1] # a",
        ),
        ("steps: [[1, 1]]", {"op": "reorder", "step": "2:9", "by": -1}, "steps: [[1, 1]]"),
        ("steps: []", {"op": "move-start"}, "start: [5, 6]\nsteps: []"),
        ("steps: []", {"op": "add-body"}, "bodies:\n  rock1: {at: [5, 6], radius: 1}\nsteps: []"),
        (
            "bodies: {a: {at: [1, 1, 9], radius: 2}}",
            {"op": "move-body", "name": "a"},
            "bodies: {a: {at: [5, 6, 9], radius: 2}}",
        ),
        (
            "bodies: {a: {patrol: [[1, 1], [2, 2]]}}",
            {"op": "move-body", "name": "a", "corner": 1},
            "bodies: {a: {patrol: [[1, 1], [5, 6]]}}",
        ),
        (
            "bodies:\n a:\n  radius: 2 # big",
            {"op": "resize-body", "name": "a", "radius": 0.5},
            "bodies:\n a:\n  radius: 0.5 # big",
        ),
        ("bodies:\n a:\n  radius: 2\n b: {}\n", {"op": "delete-body", "name": "a"}, "bodies:\n b: {}\n"),
    ],
    ids=ascii,
)
def test_edits(before, edit, after):
    assert edited(HEAD + before, to=[5, 6], **edit) == HEAD + after


@pytest.mark.parametrize(
    "text", ["", "# only a comment", "name: a\n", "stage:\n  rate: pal\nsteps: []", '{"steps": []}']
)
def test_the_first_waypoint_brings_a_unit(tmp_path, text):
    (tmp_path / "a.yaml").write_text(edited(text, "add", to=[3, 0]))
    assert [(hold.state.buttons, hold.ms) for hold in bot.plan(bot.load(tmp_path / "a.yaml"))] == [({"right"}, 300)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: [", "not valid YAML"),
        ("steps: [oak]", "not written out under `places`"),
        ("steps: [tap: x]", "no point"),
    ],
)
def test_what_cannot_be_edited_says_why(text, message):
    with pytest.raises(bot.UsageError, match=message):
        edited(text, "move", step="1:9", to=[1, 1])


@pytest.mark.parametrize("name", ["tour", "rhythm-stage", "menu-macro", "endless-patrol"])
def test_random_gestures_keep_the_examples_readable_and_select_the_right_step(name):
    rng, path = random.Random(name), SEQUENCES / f"{name}.yaml"
    text = path.read_text(encoding="utf-8")
    for _ in range(30):
        steps = view_of(Source(path, text))[0]["plan"]["steps"]
        step, op = rng.choice(steps), rng.choice(["add", "add", "delete", "reorder"])
        edit = Edit(op=op, step=step["id"], after=step["id"], by=rng.choice([-1, 1]), to=(1, 2))
        text, offset = apply(Source(path, text), edit)
        now = view_of(Source(path, text))[0]["plan"]["steps"]
        assert len(now) < len(steps) if op == "delete" else len(now) == len(steps) + (op == "add")
        if offset is not None:
            place = f"{text.count(chr(10), 0, offset) + 1}:{offset - text.rfind(chr(10), 0, offset)}"
            assert {s["id"]: s["text"] for s in now}[place] == ("to (1, 2)" if op == "add" else step["text"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp932"])
def test_saving_keeps_the_encoding_and_each_line_end(tmp_path, encoding):
    path, text = tmp_path / "a.yaml", "# 最初のステージ\r\nstage: {unit: 1s}\nsteps:\r\n  - [8, 2]\n  - [1, 1]\r\n# end"
    path.write_bytes(text.encode(encoding))
    document = Document(path)
    version = document.read()
    new = edited(edited(version.text, "move", step="4:5", to=[9, 2]), "add", to=[5, 6])
    assert document.save(new, version.revision) == document.read().revision
    assert path.read_bytes() == text.replace("[8", "[9").replace("# end", "  - [5, 6]\r\n# end").encode(encoding)


def test_a_second_spelling_in_shift_jis_survives(tmp_path):
    path, head = tmp_path / "a.yaml", "# ひらがな".encode("cp932") + b"\x87\x90\n"
    path.write_bytes(head + b"steps: []\n")
    version = Document(path).read()
    Document(path).save(version.text.replace("[]", "[tap: x]"), version.revision)
    assert path.read_bytes() == head + b"steps: [tap: x]\n"
    with pytest.raises(bot.UsageError, match="cp932, which has no '😀'"):
        Document(path).save("# 😀", Document(path).revision())


def test_an_outside_change_is_never_overwritten_unasked(tmp_path):
    document = Document(tmp_path / "a.yaml")
    missing = document.read()
    document.path.write_text("theirs")
    with pytest.raises(ConflictError) as conflict:
        document.save("mine", missing.revision)
    assert document.path.read_text() == conflict.value.theirs.text == "theirs"
    document.save("mine", conflict.value.theirs.revision)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
