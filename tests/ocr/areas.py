"""Areas of real games' frames, with model-labelled answers, and what Waypad makes of them."""

import csv
import functools
from pathlib import Path
from typing import NamedTuple

import cv2

from bot.recognition.number_value import NumberValue
from bot.recognition.text_value import TextValue
from bot.sequence.phrases import has
from bot.sequence.screen import Context
from bot.vision.images import Pyramid
from tests.vision.scenes import card

FOLDER = Path(__file__).with_name("areas")


class Label(NamedTuple):
    frame: str
    kind: str
    area: tuple
    answer: str


def labels():
    with (FOLDER / "labels.csv").open(encoding="utf-8", newline="") as file:
        return [
            Label(name, kind, tuple(map(int, area)), answer) for name, kind, *area, answer in [*csv.reader(file)][1:]
        ]


@functools.cache
def frame_of(name, is_through_a_card=False):
    """A small game is enlarged for the card, as its console would be."""
    pixels = cv2.imread(str(FOLDER / f"{name}.webp"))
    if not is_through_a_card:
        return pixels
    times = max(1, round(480 / len(pixels)))
    large = card(cv2.resize(pixels, None, fx=times, fy=times, interpolation=cv2.INTER_NEAREST))
    return cv2.resize(large, pixels.shape[1::-1], interpolation=cv2.INTER_AREA)


def read(pixels, kind, area):
    value = NumberValue(places={}, number=area) if kind == "number" else TextValue(places={}, text=area)
    return value.recogniser(Context((frame := Pyramid(pixels)).area))(frame, 0)


def outcome(label, is_through_a_card):
    """Return `right`, `wrong`, or `missed` for a phrase that is not found and a number that is unknown."""
    result = read(frame_of(label.frame, is_through_a_card), label.kind, label.area)
    if label.kind == "scenery":
        return "wrong" if result.value else "right"
    if label.kind == "text":
        return "right" if has(result.value, label.answer) else "missed"
    wanted = [float(part) for part in label.answer.split("/")]
    got = [number for number in (result.value, result.extras.get("_max")) if number is not None]
    return "right" if got == wanted else "wrong" if got else "missed"
