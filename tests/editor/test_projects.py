"""What the page's tests leave out: recordings added to any text, merged undos, line ends, and screens in any layout."""

from pathlib import Path

import pytest
import yaml

import bot
from bot.editor.opened import sequence_of
from bot.editor.recorded import add_recording
from bot.editor.screen_edits import ScreenEdit
from bot.editor.stages import StageChanges
from bot.rewriting.document import Document
from bot.rewriting.merging import merged
from bot.rewriting.splicing import spelt_text
from tests.helpers import waypad, write

WALK = "start: [1, 2]\nsteps:\n  - [3, 4]\n  - repeat: 2\n    steps:\n      - tap: cross\n      - wait: 5f\n"
WALKED = [[3, 4], {"repeat": 2, "steps": [{"tap": "cross"}, {"wait": "5f"}]}]
OWN = "stage: {unit: 1s, rate: 60}\n"


@pytest.mark.parametrize(
    ("text", "after", "has_maps", "start", "steps"),
    [
        ("", None, True, [1, 2], WALKED),
        ("# mine\nsteps: [tap: start]\n", None, True, [1, 2], [{"tap": "start"}, *WALKED]),
        (OWN + "steps: []\n", None, False, [1, 2], WALKED),
        (OWN + "steps:\n  - [5, 5]  # one\n  - [6, 6]\n", "3:5", False, None, [[5, 5], [1, 2], *WALKED, [6, 6]]),
        (
            "stage: {unit: 1s}\nsteps: [[5, 5], [6, 6]]\n",
            "2:9",
            True,
            None,
            [[5, 5], [6, 6], {"warp": [1, 2], "stage": "new.yaml"}, *WALKED],
        ),
    ],
)
def test_a_recording_joins_the_text_and_plays(tmp_path, text, after, has_maps, start, steps):
    write(tmp_path, "unit: 1s\nrate: 60\n", "new.yaml")
    changes = StageChanges(sequence := sequence_of(tmp_path / "route.yaml", text))
    add_recording(changes, sequence, "stage: new.yaml\n" * has_maps + WALK, after, has_maps=has_maps)
    written = yaml.safe_load(changes.text)
    assert (written.get("start"), written["steps"], changes.text.count("#")) == (start, steps, text.count("#"))
    assert waypad("check", write(tmp_path, changes.text)).status == 0


@pytest.mark.parametrize(
    ("ours", "theirs", "both"),
    [
        ("aXc", "abcd", "aXcd"),
        ("ac", "Zabc", "Zac"),
        ("aXc", "abY", "aXY"),
        ("aXc", "aYc", None),
        ("abcX", "abcY", None),
    ],
)
def test_changes_are_merged_unless_they_meet(ours, theirs, both):
    def lines(letters):
        return letters and "".join(f"{letter}\r\n" for letter in letters).encode()

    assert merged(lines("abc"), lines(ours), lines(theirs)) == lines(both)


def test_a_line_keeps_its_own_end_when_it_moves_or_comes_back(tmp_path):
    (path := tmp_path / "route.yaml").write_bytes(before := b"a\nb\r\nc\nd\n")
    document = Document(path)

    def saved(text):
        document.save(text, document.revision())
        return path.read_bytes()

    assert saved("a\nc\nb\nd\n") == b"a\nc\nb\r\nd\n"
    assert saved("a\nc\nd\n") == b"a\nc\nd\n"
    assert saved("a\nb\nc\nd\n") == before
    path.write_bytes(b"a\r\nb\r\nc\r\nd\r\n")
    assert saved("a\nc\nd\n") == b"a\r\nc\r\nd\r\n", "another program's choice of line ends holds"


@pytest.mark.parametrize("text", ['a has "b, c"', "it's: #1", 'say "it\'s"', "hp > 5 and not (a or b)", "- x", "薬草 "])
def test_a_phrase_is_spelt_so_that_it_reads_back(text):
    assert yaml.safe_load(f"{{when: {spelt_text(text)}}}") == {"when": text}


@pytest.mark.parametrize(
    "screens",
    [
        "screens: {Bag: {when: a, to: {field: [tap: x]}}, field: {when: b}}\n",
        "screens:\n  Bag:\n    when: a  # open\n    to:\n      field:\n        - tap: x\n  field:\n    when: b\n",
    ],
)
def test_screens_are_changed_in_any_layout(screens):
    text, tap = screens + "steps: []\n", {"word": "tap", "value": "start"}

    def after(**edit):
        nonlocal text
        changes = StageChanges(sequence := sequence_of(Path("route.yaml"), text))
        ScreenEdit(**edit).apply(changes, sequence, 0)
        changes.check()
        text = changes.text
        return yaml.safe_load(text)["screens"]

    assert list(after(op="add", name="shop", text="c", before="Bag")) == ["shop", "Bag", "field"]
    after(op="add-step", name="field", text="Bag", step=tap)
    assert after(op="add-step", name="field", text="Bag", step=tap)["field"]["to"] == {"Bag": [{"tap": "start"}] * 2}
    assert after(op="delete-step", name="Bag", text="field")["Bag"] == {"when": "a"}
    assert after(op="delete", name="Bag") == {"shop": {"when": "c"}, "field": {"when": "b"}}
    with pytest.raises(bot.UsageError, match="is taken"):
        after(op="add", name="SHOP", text="d")
    after(op="add-step", name=None, step=tap)
    after(op="delete-step", name=None)
    assert "lost" not in text
