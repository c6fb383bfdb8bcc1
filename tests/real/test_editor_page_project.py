"""The editor on a project with several stage files: places, what Undo selects, and a long random session."""

import difflib
import random
import re

import pytest
import yaml

from tests.helpers import waypad, write
from tests.rigs.browser_plugin import ROUTE, eventually, expect


def places_in(path):
    return yaml.safe_load(path.read_text())["places"]


def test_each_waypoint_of_freedinks_quest_is_moved_and_a_place_is_added_and_renamed(edit, freedink_copy):
    editor = edit(name="quest.yaml")
    text, moved = editor.text, 0
    for index, name in enumerate(["house.yaml", "yard.yaml", "pen.yaml"]):
        editor.show_stage(index)
        for place, (x, y) in places_in(freedink_copy / name).items():
            editor.drag((x, y), (x + 9, y))
            assert places_in(freedink_copy / name)[place] == pytest.approx([x + 9, y], abs=2)
            moved += 1
    assert (moved, editor.text) == (8, text)

    editor.click(places_in(pen := freedink_copy / "pen.yaml")["trough"])
    editor.enter("#place", "feed box")
    assert editor.path.read_text() == editor.text == text.replace("to: trough", 'to: "feed box"')
    editor["#delete"].click()
    expect(editor["#toast"]).to_contain_text("of 'quest.yaml' still uses")
    editor["#tool-place"].click()
    editor.click((400, 300))
    editor.enter("#place", "south")
    expect(editor["#toast"]).to_contain_text("is taken")
    editor.enter("#place", "sty")
    assert list(places_in(pen)) == ["south", "feed box", "sty"]
    editor.press("Escape", "Control+z", "Control+z", "Control+z")
    assert (list(places_in(pen)), editor.path.read_text()) == (["south", "trough"], text)


def test_a_place_is_renamed_in_each_step_that_means_it_and_in_no_other(edit, tmp_path):
    for name in "hall.yaml", "cave.yaml":
        write(tmp_path, "unit: 1s\nsize: [9, 9]\nplaces: {door: [6, 6]}\n", name)
    route = "stage: hall.yaml\nstart: door\nsteps:\n  - {warp: [1, 1], stage: cave.yaml}\n  - DOOR\n"
    write(tmp_path, route)
    other = write(tmp_path, "stage: cave.yaml\nsteps: [to: door]  # door\n", "other.yaml")
    editor = edit(name="cave.yaml")
    editor.click((6, 6))
    editor.enter("#place", "exit")
    assert (tmp_path / "route.yaml").read_text() == route.replace("DOOR", "exit")
    assert other.read_text().endswith("[to: exit]  # door\n")
    assert waypad("check", tmp_path / "route.yaml", other).status == 0

    other.write_text("stage: cave.yaml\nvars: {goal: exit}\nsteps: [to: $goal]\n")
    editor.enter("#place", "gate")
    expect(editor["#toast"]).to_contain_text("other.yaml")
    assert "exit" in editor.text


def test_the_route_follows_a_place_in_a_stage_file_before_that_is_saved(edit, tmp_path):
    stage = write(tmp_path, before := "unit: 1s\nsize: [20, 12]\nplaces: {well: [5, 1]}\n", "hall.yaml")
    editor = edit("stage: hall.yaml\nstart: [1, 1]\nsteps: [well, [9, 1]]\n")
    editor.page.mouse.move(*editor.pixel((5, 1)))
    editor.page.mouse.down()
    editor.page.mouse.move(*editor.pixel((5, 9)))
    editor.settle()
    blue = pytest.approx([59, 91, 219], abs=60)
    assert (editor.colour((2.2, 3.4)) == blue, editor.colour((7.8, 3.4)) == blue, editor.colour((7.5, 1)) == blue) == (
        True,
        True,
        False,
    )
    editor.press("Escape")
    editor.page.mouse.up()
    editor.settle()
    assert stage.read_text() == before


def test_undo_and_redo_select_what_they_change(edit):
    editor = edit(
        ROUTE.replace("start:", "  walls:\n    - box: [[8, 2], [10, 4]]\n    - box: [[14, 2], [16, 4]]\nstart:")
    )

    def selected_after(*keys):
        editor.press(*keys)
        return editor["#selected"].inner_text() if editor.state("selection") else None

    editor.click((9, 3))
    editor["#tool-wall"].click()
    editor.drag((14, 9), (16, 11))
    editor.press("Escape")
    editor.drag((15, 3), (16, 3))
    editor.click((5, 1))
    assert selected_after("Control+z") == "Wall 2, a box"
    assert selected_after("Control+z") is None
    editor.click((12, 8))
    assert selected_after("Control+Shift+z") == "Wall 3, a box"

    editor.click((5, 8))
    editor.press("Delete")
    editor.click((12, 8))
    assert selected_after("Control+z").startswith("Line 13: ")
    editor.click((3, 10))
    assert selected_after("Control+z") is None
    editor.fill(editor.text.replace("[5, 1]", "[6, 1]"))
    editor.click((9, 3))
    assert selected_after("Control+z").startswith("Line 11: ")


# A random session

ROOM = """\
# {0}
unit: 10ms
size: [40, 24]
places:
  door: [4, 4]    # the way in
  {0}_chest: {{x: 10, y: 4}}
  spare: 16 4
walls:
  - box: [[4, 14], [8, 17]]    # 岩
  - line: [[14, 14], [20, 17]]
# the end
"""
QUEST = """\
# quest
stage: hall.yaml
start: [2, 8]
steps:
  - to: door
  - [8, 8]    # a note
  - tap: cross
  - hall_chest
  - {warp: door, stage: rooms/cave.yaml}
  - {to: [14,  8], hold: square}
  - to: cave_chest    # open it
  - {warp: door, stage: yard.yaml}
  - [20, 8]
  - to: yard_chest
# the end
"""


def with_mixed_ends(text, chance):
    return "".join(line + chance.choice(["\n", "\r\n"]) for line in text.splitlines())


class Session:
    """Each action returns what it means to do: by file, patterns for the lines that go and for those that come."""

    def __init__(self, editor, paths, chance):
        self.editor, self.paths, self.chance = editor, paths, chance
        self.past, self.notes = [], 0
        """How the files were before each change that can be undone."""

    def files(self):
        return {path: path.read_bytes() for path in self.paths}

    def look(self):
        self.stage, self.steps, self.index = self.editor.page.evaluate(
            """import("./state.js").then(({state: {plan, stage}}) =>
                [plan.stages[stage], plan.steps.filter(step => step.stage === stage && step.point), stage])"""
        )
        self.room = self.paths[1 + self.index]

    def free(self, rows):
        """Walls keep to the upper rows, and all else to the lower ones, two cells apart."""
        taken = [[2, 8], *self.stage["places"].values(), *(step["point"] for step in self.steps)]
        return self.chance.choice([[x, y] for x in range(2, 39, 2) for y in rows if [x, y] not in taken])

    def waypoint(self):
        return self.chance.choice([step["point"] for step in self.steps if not step["place"]] or [None])

    def a_wall(self):
        """Return the only corner that is at its place, of any wall."""
        corners = [point for wall in self.stage["walls"] for point in wall["points"]]
        return self.chance.choice([point for point in corners if corners.count(point) == 1] or [None])

    def move_waypoint(self):
        if not (old := self.waypoint()):
            return None
        self.editor.drag(old, new := self.free((2, 4, 6, 8)))
        return {self.paths[0]: ([spelt(old)], [spelt(new)])}

    def add_waypoint(self):
        self.editor.click(new := self.free((2, 4, 6, 8)))
        return {self.paths[0]: ([], [spelt(new)])}

    def delete_waypoint(self):
        if not (old := self.waypoint()):
            return None
        self.editor.click(old)
        self.editor.press("Delete")
        return {self.paths[0]: ([spelt(old)], [])}

    def move_place(self):
        name, old = self.chance.choice(list(self.stage["places"].items()))
        self.editor.drag(old, new := self.free((2, 4, 6, 8)))
        return {self.room: ([f"{name}: .*{spelt(old)}"], [f"{name}: .*{spelt(new)}"])}

    def add_place(self):
        self.editor["#tool-place"].click()
        self.editor.click(new := self.free((2, 4, 6, 8)))
        return {self.room: ([], [rf"place\d+: \[{spelt(new)}"])}

    def rename_place(self):
        old, point = self.chance.choice(list(self.stage["places"].items()))
        self.editor.click(point)
        self.editor.enter("#place", new := f"spot{self.chance.randrange(10**6)}")
        uses = sum(step["place"] == old for step in self.steps)
        return {self.room: ([f"{old}:"], [f"{new}:"]), self.paths[0]: ([old] * uses, [new] * uses)}

    def add_wall(self):
        x, y = self.free((12, 14, 16, 18))
        self.editor["#tool-wall"].click()
        self.editor.drag((x, y), (x + 2, y + 2))
        self.editor.press("Escape")
        return {self.room: ([], [rf"box: \[\[{x}, {y}\], \[{x + 2}, {y + 2}\]\]"])}

    def change_wall(self):
        if not (corner := self.a_wall()):
            return None
        self.editor.page.keyboard.press("Escape")  # or a selected wall would give its corner
        self.editor.click(corner)
        points = self.stage["walls"][self.editor.state("selection")["index"]]["points"]
        was, is_deleted = spelt(points[0]), self.chance.random() < 0.3 and len(self.stage["walls"]) > 1
        way = 1 if max(x for x, _ in points) < 30 else -1
        self.editor.press("Delete" if is_deleted else "ArrowRight" if way > 0 else "ArrowLeft")
        return {self.room: ([was], [] if is_deleted else [spelt((points[0][0] + way, points[0][1]))])}

    def change_room(self):
        self.editor.show_stage(self.chance.randrange(3))
        return {}

    def change_outside(self):
        """Another program adds a note to one of the files. The opened file's can be undone, and the others' stay."""
        path, self.notes = self.chance.choice(self.paths), self.notes + 1
        before, plan = (
            self.files(),
            self.editor.page.evaluate_handle("import('./state.js').then(({state}) => state.plan)"),
        )
        path.with_name("draft").write_bytes(b"# note %d\n" % self.notes + before[path])
        path.with_name("draft").replace(path)
        is_new = "plan => import('./state.js').then(({state}) => state.plan !== plan)"
        eventually(lambda: self.editor.page.evaluate(is_new, plan))
        self.editor.settle()
        self.past += [before] * (path == self.paths[0])
        return {path: ([], ["# note"])}

    def undo(self):
        """Undo, and see that each file is as it was, but for other programs' notes in the stage files."""
        if self.is_theirs():
            self.undo_theirs()
        else:
            self.editor.press("Control+z", "Control+s")
        before, now = self.past.pop(), self.files()
        assert now[self.paths[0]] == before[self.paths[0]]
        assert [without_notes(now[path]) for path in self.paths] == [without_notes(before[path]) for path in self.paths]

    def is_theirs(self):
        return self.paths[0].read_bytes().count(b"# note") > self.past[-1][self.paths[0]].count(b"# note")

    def undo_theirs(self):
        self.editor.press("Control+z")
        self.editor["#save"].click()
        self.editor["#conflict [value=overwrite]"].click()
        expect(self.editor["#saved"]).to_have_text("Saved")


def spelt(point):
    return rf"\b{point[0]:g}\b[ ,y:]+{point[1]:g}\b"


def without_notes(data):
    return re.sub(rb"# note \d+\n", b"", data)


def assert_only(meant, before, after):
    for path in before:
        lines = list(difflib.ndiff(*(each[path].decode("latin-1").splitlines(True) for each in (before, after))))
        for sign, patterns in zip("-+", meant.get(path, ([], [])), strict=True):
            changed = [line for line in lines if line[0] == sign]
            assert len(changed) == len(patterns) and all(map(re.search, patterns, changed)), (path.name, lines)


def test_200_random_changes_touch_only_what_is_meant_and_can_all_be_undone(edit, tmp_path):
    chance = random.Random(29)
    originals = {
        tmp_path / "quest.yaml": with_mixed_ends(QUEST, chance).encode(),
        tmp_path / "hall.yaml": with_mixed_ends(ROOM.format("hall"), chance).encode(),
        tmp_path / "rooms/cave.yaml": ROOM.format("cave").replace("\n", "\r\n").encode("cp932"),
        tmp_path / "yard.yaml": ROOM.format("yard").encode(),
    }
    (tmp_path / "rooms").mkdir()
    for path, data in originals.items():
        path.write_bytes(data)
    session = Session(editor := edit(name="quest.yaml"), list(originals), chance)
    edits = ["move_waypoint", "add_waypoint", "delete_waypoint", "move_place", "add_place", "rename_place"]
    edits += ["add_wall", "change_wall"]
    done = []
    while len(done) < 200:
        action, before = (
            chance.choice([*edits, "undo", "undo", "undo", "change_room", "change_outside"]),
            session.files(),
        )
        session.look()
        if action == "undo":
            if not session.past:
                continue
            session.undo()
        else:
            if (meant := getattr(session, action)()) is None:
                continue
            editor.press("Control+s")
            assert_only(meant, before, session.files())
            session.past += [before] * (action in edits)
        done.append(action)
        checked = waypad("check", editor.path)  # which reads the stage files too
        assert checked.status == 0, (done, checked.err)
    assert min(map(done.count, done)) >= 8

    notes = {path: re.findall(rb"# note \d+\n", data) for path, data in list(session.files().items())[1:]}
    while session.past:
        session.undo()
    expect(editor["#undo"]).to_be_disabled()
    assert all(notes.values())
    assert session.files() == {path: b"".join(notes.get(path, ())) + data for path, data in originals.items()}
