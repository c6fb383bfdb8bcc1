"""Comments in brackets, what a touch means, presses in time and walls are each changed in any layout."""

import random
import re
import sys
from functools import partial
from pathlib import Path

import pytest
import yaml

import bot
from bot.editor.backdrop import Backdrop, Backdrops, Replacement
from bot.editor.edits import Edit, apply
from bot.editor.opened import sequence_of
from bot.editor.planview import view_of
from bot.editor.stages import StageChanges
from bot.editor.walls import WallEdit
from bot.rewriting.document import encoded_like
from bot.sequence.faults import Source
from tests.editor.test_text import HEAD, edited

PATH = Path("route.yaml")


def plan_of(text):
    view = view_of(Source(PATH, text))[0]
    assert not [fault for fault in view["faults"] if not fault["warning"]], text
    return view["plan"]


@pytest.mark.parametrize("seed", range(60))
def test_each_comment_in_brackets_stays_with_its_step(seed):
    rng = random.Random(seed)
    commented = {n for n in range(5) if rng.random() < 0.6}
    text = HEAD + "steps: [\n"
    for n in range(5):
        ending = "," if n < 4 else rng.choice(["", ","])
        text += f"  [{n}, 0]{ending}" + (f"  # about {n}\n" if n in commented else rng.choice(["\n", ""]))
    text, order = text + "]\n", list(range(5))
    for new in range(5, 9):
        index, op, by = rng.randrange(len(order)), rng.choice(["add", "delete", "reorder"]), rng.choice([-1, 1])
        step = plan_of(text)["steps"][index]["id"]
        text, offset = apply(Source(PATH, text), Edit(op=op, step=step, after=step, by=by, to=(new, 0)))
        chosen = new if op == "add" else order[index]
        if op == "add":
            order.insert(index + 1, new)
        elif op == "delete":
            commented.discard(order.pop(index))
        elif 0 <= index + by < len(order):
            order[index], order[index + by] = order[index + by], order[index]
        assert [x for x, _ in yaml.safe_load(text)["steps"]] == order, text
        assert sorted(re.findall(r"\[(\d), 0\][],]* *# about (\d)", text)) == [(str(n),) * 2 for n in sorted(commented)]
        assert (text.count("#"), op == "delete" or text[offset:].startswith(f"[{chosen},")) == (len(commented), True)


BODIES = HEAD + "bodies: {a: {at: [5, 5], radius: 1}, b: {at: [9, 5], radius: 1}, 'c, d': {at: [1, 9], radius: 1}}\n"


@pytest.mark.parametrize("touch", ["nothing", "avoid", "stop", "skip", "collect"])
@pytest.mark.parametrize(
    "hooks",
    [
        "",
        "hooks: []",
        "hooks: [collision]",
        "hooks:\n  - collision:\n  - steering",
        "hooks:\n  - collision:\n      then: avoid",
        "hooks: [collision: {with: [a, b], collect: true}]",
        "hooks:\n- collision: {with: a, then: [tap: x]}\n- collision:\n    with:\n    - b\n    then: avoid",
    ],
    ids=ascii,
)
def test_one_body_gets_its_meaning_and_the_others_keep_theirs(hooks, touch):
    def touches(text):
        return {body["name"]: body["touch"] for body in plan_of(text)["bodies"]}

    text = f"{BODIES}{hooks}\nsteps: []\n"
    new = edited(text, "touch-body", name="a", touch=touch, bodies=["a", "b", "c, d"])
    assert touches(new) == touches(text) | {"a": touch}
    assert new.count("avoid") <= 1


@pytest.mark.parametrize(
    ("before", "op", "by_ms", "after"),
    [
        ("[wait: 1s, tap: x, wait: 1.5s]", "shift", 200, "[wait: 1.2s, tap: x, wait: 1.3s]"),
        ("[wait: 100ms, tap: x, wait: 1s]", "shift", -300, "[wait: 20ms, tap: x, wait: 1.08s]"),
        ("[wait: &w 1s, tap: x]", "shift", 200, "[wait: &w 1.2s, tap: x]"),
        ("[tap: o, tap: x]", "shift", 100, "[{tap: o, gap: 8f}, tap: x]"),
        ("[[1, 0], tap: x, [2, 0]]", "shift", 100, "[[1, 0], wait: 5f, {tap: x, gap: 1f}, [2, 0]]"),
        ("[[1, 0], {at: 4beats, tap: x}, at: 9s]", "shift", 125, "[[1, 0], {at: 17/4 beats, tap: x}, at: 9s]"),
        ("[[1, 0], {at: 4beats, tap: x}]", "shift", 20, "[[1, 0], {at: 4.04beats, tap: x}]"),
        ("[say: a, {at: 1/5 beats, tap: x}]", "shift", 125, "[say: a, {at: 0.45 beats, tap: x}]"),
        ("[say: a, {at: 1/7 beats, tap: x}]", "shift", 125, "[say: a, {at: 11/28 beats, tap: x}]"),
        ("[say: a, {at: 0beats, tap: x}]", "shift", 1500, "[say: a, {at: 3beats, tap: x}]"),
        ("[[1, 0], {at: 2beats + 3f, tap: x}]", "shift", 40, "[[1, 0], {at: 2beats + 5f, tap: x}]"),
        ("[say: a, {at: 2.5 frames, tap: x}]", "shift", 40, "[say: a, {at: 4.5 frames, tap: x}]"),
        ("[[1, 0], {at: 2min, tap: x}]", "shift", -40, "[[1, 0], {at: 1min 59.96s, tap: x}]"),
        ("[[1, 0], {at: 1:05, tap: x}]", "shift", 40, "[[1, 0], {at: 1:05.04, tap: x}]"),
        ("[[1, 0], {tap: x, for: 50ms}]", "stretch", 40, "[[1, 0], {tap: x, for: 90ms}]"),
        ("[[1, 0], {tap: x, times: 3, gap: 1s}]", "stretch", 40, "[[1, 0], {tap: x, times: 3, gap: 0.96s, for: 4f}]"),
        ("[[1, 0], tap: x, [2, 0]]", "stretch", 100, "[[1, 0], {tap: x, gap: 1f, for: 8f}, [2, 0]]"),
        (
            "[[1, 0], {hold: x, for: 1s}, [2, 0]]",
            "stretch",
            -5000,
            "[[1, 0], {hold: x, for: 0.02s}, wait: 49f, [2, 0]]",
        ),
        ("\n- wait: enter\n- tap: x # jump", "shift", 100, "\n- wait: enter\n- wait: 5f\n- tap: x # jump"),
        ("\n- wait: 1s\n- tap: x # jump", "stretch", 40, "\n- wait: 1s\n- tap: x # jump\n  for: 4f"),
    ],
    ids=ascii,
)
def test_a_press_is_retimed_in_the_units_that_are_written(before, op, by_ms, after):
    head = "stage: {unit: 1s, rate: pal}\ntempo: 120\nsteps: "
    step = plan_of(head + before)["steps"][1]
    text, offset = apply(Source(PATH, head + before), Edit(op=op, step=step["id"], by_ms=by_ms, rate=50, tempo=120))
    assert text == head + after
    assert re.match(r"\{?(at: [^,]*, )?(tap|hold): x", text[offset:])


@pytest.mark.parametrize(
    ("steps", "op", "message"),
    [("[tap: x]", "shift", "no time before"), ("[{hold: x, for: $n}]", "stretch", "not written as a plain time")],
)
def test_a_press_that_cannot_be_retimed_says_why(steps, op, message):
    with pytest.raises(bot.UsageError, match=message):
        edited(f"steps: {steps}", op, step="1:9", by_ms=-100)


@pytest.mark.parametrize(("by_ms", "begins"), [(-500, 500), (-5000, 20), (500, 1500)])
def test_a_press_and_its_release_keep_their_distance(by_ms, begins):
    text = "steps:\n- wait: 1s\n- press: x\n- wait: 100ms\n- release: x\n- wait: 1s\n- tap: o"
    plan = plan_of(edited(text, "shift", step="3:3", release="5:3", by_ms=by_ms))
    assert [press["at_ms"] for press in plan["presses"]] == [begins, begins + 100, 2100]


@pytest.mark.parametrize("first", ["- say: |\n    hi\n", "- say: >-\n    hi\n", "-\n  - 1\n  - 2\n"], ids=ascii)
def test_a_step_of_several_lines_is_taken_whole_and_no_more(first):
    head, second, step = HEAD + "steps:\n", "- tap: cross\n", "4:3" if first[1] == "\n" else "3:3"
    assert edited(head + first + second, "delete", step=step) == head + second
    assert edited(head + first + second, "reorder", step=step, by=1) == head + second + first
    assert edited(head + first + second, "add", after=step, to=[5, 6]) == f"{head}{first}- [5, 6]\n{second}"


def test_what_a_merge_key_brings_is_not_hidden():
    with pytest.raises(bot.UsageError, match="`for` comes from a `<<`"):
        edited("steps:\n- &t {tap: x, for: 1s}\n- {<<: *t, tap: o}", "stretch", step="3:3", by_ms=100)
    text = "stage: &s {walls: [box: [[1, 1], [2, 2]]]}\nsteps: [{warp: [0, 0], stage: {<<: [*s], name: b}}]"
    with pytest.raises(bot.UsageError, match="`walls` comes from a `<<`"):
        with_wall(text, 1, op="add", points=[(5, 5), (6, 7)])


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_backdrop_is_not_written_through_a_link_to_another_folder(tmp_path):
    (tmp_path / "routes").mkdir()
    (tmp_path / "routes/route.backdrop.svg").symlink_to(tmp_path / "outside.svg")
    with pytest.raises(bot.UsageError, match="outside the folder"):
        Backdrops(tmp_path / "routes/route.yaml").replace(
            Replacement(old=Backdrop(image=None), new=Backdrop(image="data:image/png;base64,AAAA")),
        )


def with_wall(text, stage=0, **fields):
    changes = StageChanges(sequence := sequence_of(PATH, text))
    changes.change(sequence.stages[stage], partial(WallEdit(**fields).splices, sequence.stages[stage]))
    changes.check()
    return changes.text


@pytest.mark.parametrize(
    ("text", "stage"),
    [
        ("", 0),
        ("steps: []", 0),
        ("stage:\nsteps: []", 0),
        ("stage: {}\nsteps: []", 0),
        ("stage:\n  walls:\n    - map: |\n        ..\n        ..\nsteps: []", 0),
        ("stage:\n  walls: []\nsteps: []", 0),
        ("steps:\n  - warp: [0, 0]\n    stage:\n      unit: 1s\n  - tap: x", 1),
        ("steps:\n  - stage: {unit: 1s}\n    warp: [0, 0]", 1),
        ('steps: [{warp: [0, 0], stage: {walls: [map: "..\\n.."]}}]', 1),
    ],
    ids=ascii,
)
def test_a_wall_is_added_resized_and_deleted_in_any_layout(text, stage):
    points = [(5, 5), (6, 7)]
    text = with_wall(text, stage, op="add", kind="line", points=points)
    text = with_wall(text, stage, op="resize", was=points, radius=0.5)
    assert [(wall["points"], wall["radius"]) for wall in plan_of(text)["stages"][stage]["walls"]] == [((*points,), 0.5)]
    assert plan_of(with_wall(text, stage, op="delete", was=points))["stages"][stage]["walls"] == []


def test_a_wall_that_is_not_as_the_page_shows_it_is_left_alone():
    with pytest.raises(bot.UsageError, match="changed meanwhile"):
        with_wall("stage: {walls: [line: [[0, 0], [1, 1]]]}\nsteps: []", op="delete", was=[(0, 0), (2, 2)])


def test_one_changed_line_among_many_that_are_alike_leaves_every_other_byte():
    """A search that is quadratic in lines that recur would take minutes here."""
    lines = [b"  - [%d, 1]%s" % (n % 150, (b"\n", b"\r\n")[n % 7 == 0]) for n in range(200_000)]
    new = [*lines[:5], b"  - tap: x\n", *lines[5:-5], *lines[-4:]]
    assert encoded_like(PATH, b"".join(lines), b"".join(new).decode()) == b"".join(new)
