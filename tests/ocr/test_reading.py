"""`text` and `number` on frames, and when they are read."""

import json
from collections import Counter
from concurrent.futures import Executor, Future
from unittest import mock

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import bot
from bot.ocr.numbers import number_in
from bot.sensors.analyser import FrameAnalyser
from tests.helpers import waypad, write
from tests.ocr.areas import labels, outcome
from tests.vision.scenes import card, save, scenery

pytestmark = pytest.mark.slow
SCREEN = "screen: {values: {message: {text: [10, 10, 300, 30]}, gold: {number: [20, 60, 80, 24]}}}"
FRAME_MS = 20


def frame(message="", gold="", behind=None):
    image = Image.fromarray(np.full((100, 320, 3), 40, np.uint8) if behind is None else behind.copy())
    for text, place in ((message, (16, 14)), (gold, (24, 62))):
        ImageDraw.Draw(image).text(
            place, text, "white", ImageFont.load_default(18), stroke_width=1, stroke_fill="black"
        )
    return np.array(image)


class Live(Executor):
    """An analyser that is given a frame every 20 ms, and whose readings each take five frames."""

    def __init__(self, folder):
        self.analyser, self.ms, self.readings, self._jobs = FrameAnalyser(), 0, 0, []
        self.analyser.use(bot.load(write(folder, f"stage: {{{SCREEN}}}\nsteps: []")).stage.screen)
        self.analyser.demand.is_live = True

    def submit(self, work, *arguments):
        self.readings += 1
        self._jobs.append((self.ms + 5 * FRAME_MS, future := Future(), work(*arguments)))
        return future

    def watch(self, name, frames, *, is_wanted=True):
        """Return the value on each frame."""
        values = []
        for pixels in frames:
            self.ms += FRAME_MS
            while self._jobs and self._jobs[0][0] <= self.ms:
                self._finish()
            self.analyser.want([name] * is_wanted)
            values.append(self.analyser.see(pixels, self.ms)[name])
        return values

    def _finish(self):
        _, future, page = self._jobs.pop(0)
        future.set_result(page)


@pytest.fixture
def live(tmp_path):
    with mock.patch("bot.ocr.reader.background", return_value=(made := Live(tmp_path))):
        yield made


def test_text_is_read_only_while_it_is_wanted_and_again_only_when_it_changes(live):
    assert (set(live.watch("message", [frame("Hello there")] * 30, is_wanted=False)), live.readings) == ({None}, 0)
    assert live.watch("message", [frame("Hello there", str(n)) for n in range(60)])[10:] == ["Hello there"] * 50
    assert live.readings == 1


def test_it_is_unknown_until_the_present_picture_has_been_read(live):
    texts = ["You won", "You lost", "", "You won", "Bomb 20", "Bomb 30"]
    for text in texts:
        values = live.watch("message", [frame(text)] * 40)
        assert (set(values) - {None}, values[-1]) == ({text}, text)
    assert live.readings == len(set(texts))


def test_a_capture_cards_noise_is_no_change_and_one_digit_is(live):
    for gold in (1280, 1260):
        frames = [card(frame(gold=str(gold)), seed=seed) for seed in range(8)] * 6
        values = live.watch("gold", frames)
        assert (set(values) - {None}, values[-8:]) == ({gold}, [gold] * 8)


@pytest.mark.parametrize("frames_a_letter", [2, 15])
@pytest.mark.parametrize(("name", "text", "whole"), [("gold", "1250", 1250), ("message", "Got 1250", "Got 1250")])
def test_half_a_number_is_never_given(live, name, text, whole, frames_a_letter):
    typed = [frame(**{name: text[:at]}) for at in range(len(text) + 1) for _ in range(frames_a_letter)]
    values = live.watch(name, typed + typed[-1:] * 40)
    assert ({value for value in values if value and str(value)[-1].isdigit()}, values[-1]) == ({whole}, whole)


def scrolling(count, first=0, **texts):
    ground = cv2.GaussianBlur(scenery(3, (900, 100)), (0, 0), 3) // 3 + 30
    return [frame(behind=ground[:, 2 * at : 2 * at + 320], **texts) for at in range(first, first + count)]


def test_a_number_over_moving_scenery_is_known_and_never_the_last_one(live):
    for first, gold in ((0, 85), (70, 86)):
        values = live.watch("gold", scrolling(70, first, gold=str(gold)))
        assert (set(values) - {None}, values[-20:].count(gold) > 15) == ({gold}, True)


def test_moving_scenery_is_no_text_until_some_comes(live):
    assert live.watch("message", scrolling(50))[-10:] == [""] * 10
    assert set(live.watch("message", scrolling(40, 50, message="Danger"))) == {None, "Danger"}


def test_a_number_that_outgrows_its_area_is_unknown(live):
    assert set(live.watch("gold", [frame(gold=" " * 14 + "1250")] * 50)) == {None}
    assert live.analyser.reasons["gold"] == "partly outside its area"


def test_look_reads_each_frame_of_a_recording(tmp_path):
    for at, (message, gold) in enumerate([("Hello", "85/440"), ("", "-30"), ("[red]x[/]", "1,250")]):
        save(tmp_path / f"frames/{at}.png", frame(message, gold))
    look = "look", write(tmp_path, SCREEN), "--sensor", f"video:{tmp_path / 'frames'}"
    rows = map(json.loads, waypad(*look, "--json").out.splitlines())
    expected = [("Hello", 85, 440), ("", -30, None), ("[red]x[/]", 1250, None)]
    assert [(row["message"], row["gold"], row["gold_max"]) for row in rows] == expected
    assert "message='[red]x[/]'" in waypad(*look).out


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(("12.5", 12.5), ("Gold: 1,250 G", 1250), ("1.250.000", 1_250_000), ("Lv. 7", 7), ("x3", 3), ("007", 7)),
        *(("1.250", None), ("12 34", None), ("1O5", None), ("12k", None), ("85/", None), ("1\ufffd", None), ("", None)),
    ],
)
def test_what_is_a_number(text, value):
    assert number_in(text, 1).value == value


@pytest.mark.parametrize("is_through_a_card", [False, True])
@pytest.mark.long
def test_real_games(is_through_a_card):
    """A sample is enough here. benchmarks/text.py reads them all."""
    tried = labels()[is_through_a_card::8]
    counts = Counter(outcome(label, is_through_a_card) for label in tried)
    assert (counts["wrong"], counts["right"] >= (0.7 if is_through_a_card else 0.9) * len(tried)) == (0, True), counts
