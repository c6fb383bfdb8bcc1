"""A value that is made by a box is read back, and is refused with the reason if that fails."""

import cv2
import numpy as np
import pytest
import yaml

from bot.editor.marking import Mark, Marker
from bot.editor.opened import sequence_of
from bot.editor.viewer import Wanted
from bot.errors import UsageError
from bot.sensors.analyser import FrameAnalyser
from tests.vision.scenes import counter, figure, pasted, scenery, sign, standing

ROOM = scenery() // 2 + 20
SIGN, HERO, NUMBER = (200, 100, 100, 60), (186, 250, 28, 52), (297, 447, 96, 24)


class Editor:
    def __init__(self, folder):
        self.folder, self.text = folder, "stage: {unit: 10ms, origin: top-left}\nsteps: []\n"

    @property
    def sequence(self):
        return sequence_of(self.folder / "route.yaml", self.text)

    def mark(self, frame, box, kind, earlier=(), name="it", **more):
        sequence = self.sequence
        marker = Marker(
            Mark(kind=kind, box=box, name=name, **more), sequence, 0, Wanted.on_stage(sequence, 0).screen, frame
        )
        note, self.text = marker.apply(earlier), marker.changes.text
        return note

    def read(self, frame):
        analyser = FrameAnalyser()
        analyser.use(self.sequence.stage.screen)
        return analyser.see(frame, 0)["it"]

    @property
    def written(self):
        return yaml.safe_load(self.text)["stage"]["screen"]["values"]["it"]


@pytest.fixture
def editor(tmp_path):
    return Editor(tmp_path)


@pytest.mark.parametrize("name", ["true", "FALSE", "not", "None", "X", "2nd", "ﬁre", "con"])
def test_a_name_that_cannot_be_used_is_refused(editor, name):
    with pytest.raises(UsageError, match="will not do as a name"):
        editor.mark(ROOM, SIGN, "picture", name=name)


def test_the_note_tells_what_the_recent_frames_gave(editor):
    shown, other = (pasted(ROOM, sign(text), *SIGN[:2]) for text in ("START", "STARS"))
    note = editor.mark(shown, SIGN, "picture", [shown.copy(), *[other] * 5])
    assert (
        note == "It reads 1 here. On recent frames it reads 0 (nearly the same, but a part differs) on 5, "
        "and 1 on 1 of them."
    )


def test_a_picture_with_a_clock_in_it_is_refused(editor):
    *earlier, now = (pasted(ROOM, sign(f"TIME {second}"), *SIGN[:2]) for second in (0, 1, 2, 3, 4, 7))
    with pytest.raises(UsageError, match="a part of it keeps changing"):
        editor.mark(now, SIGN, "picture", earlier)


@pytest.mark.parametrize("grain", [0, 9])
def test_a_colour_takes_its_tolerance_from_the_sample(editor, grain):
    def fur(colour):
        noise = np.random.default_rng(0).normal(0, grain, (60, 100, 1))
        return pasted(ROOM, (colour + noise).astype(np.uint8), *SIGN[:2])

    editor.mark(fur((90, 150, 200)), SIGN, "colour")
    assert editor.read(fur((90, 150, 200))) > 0.95
    assert editor.read(fur((90, 164 + 5 * grain, 200))) < 0.05


def test_a_box_says_whether_it_is_a_bar_whatever_its_shape(editor):
    frame = pasted(ROOM, np.full((60, 100, 3), (0, 0, 200), np.uint8), *SIGN[:2])
    editor.mark(frame, SIGN, "bar")
    assert (editor.written["bar"], editor.read(frame), editor.read(ROOM)) == (True, 1, None)
    editor.mark(frame, (200, 100, 100, 10), "colour")
    assert (editor.written["bar"], editor.read(frame), editor.read(ROOM)) == (False, 1, 0)


def walk(picture):
    return [standing(ROOM, picture(step), 260 + 40 * step, 300) for step in range(6)]


@pytest.mark.parametrize("kind", ["by-picture", "by-colour", "room"])
def test_a_position_that_follows_the_character_is_taken(editor, kind):
    def on_grass(x):
        return standing(np.full_like(ROOM, (60, 120, 60)), figure(), x, 300)

    note = editor.mark(on_grass(200), HERO, kind, [on_grass(x) for x in range(260, 500, 40)])
    assert "and on 6 of 6 recent frames" in note


def test_one_pose_of_a_character_that_turns_round_is_refused(editor):
    earlier = walk(lambda step: cv2.flip(figure(), 0))
    with pytest.raises(UsageError, match="does not follow the character: it was found on only 0 of 6"):
        editor.mark(standing(ROOM, figure(), 200, 300), HERO, "by-picture", earlier)


def test_the_colour_of_something_beside_the_character_is_refused(editor):
    mat = np.full((40, 14, 3), (255, 0, 255), np.uint8)
    crowd = [(figure(), x, 100) for x in range(30, 600, 40)]  # so the character's own colours do not stand out
    frames = [standing(ROOM, figure(), 200, 300), *walk(lambda step: figure())]
    for picture, x, y in [*crowd, (mat, 221, 300)]:
        frames = [standing(frame, picture, x, y) for frame in frames]
    with pytest.raises(UsageError, match="does not follow the character"):
        editor.mark(frames[0], (186, 250, 44, 52), "by-colour", frames[1:])


def test_a_font_that_was_learnt_wrongly_can_be_learnt_afresh(editor):
    def teach(shown, typed, **more):
        return editor.mark(counter(ROOM, shown), NUMBER, "digits", reads=typed, **more)

    teach("01234", "01243")
    teach("56789", "56789")
    wrong = {path: path.read_bytes() for path in editor.folder.glob("pictures/it/*")}
    with pytest.raises(UsageError, match=r"reads back as 443\..*afresh"):
        teach("334", "334")
    assert "lacks 5, 6, 7, 8, 9" in teach("01234", "01234", afresh=True)
    assert teach("56789", "56789") == "It reads 56789 here."
    assert (editor.written["digits"], editor.read(counter(ROOM, "334"))) == ("pictures/it.1", 334)
    assert {path: path.read_bytes() for path in editor.folder.glob("pictures/it/*")} == wrong
    with pytest.raises(UsageError, match="not a whole number"):
        teach("87", "87/95")
    with pytest.raises(UsageError, match=r"reads as unknown \(no digits show\)"):
        editor.mark(counter(ROOM, ""), NUMBER, "digits", name="second")
