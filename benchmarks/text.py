"""Measure the reading of text: `accuracy`, `picks`, `speed`, `timing` or `memory`.

Set WAYPAD_MODELS to the `models` folder of rapidocr's wheel, so that the baseline has the same models.
"""

from __future__ import annotations

import argparse
import itertools
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import cv2
import psutil

import bot
from benchmarks.common import machine, print_table
from bot.capture.frames import Frame, Source
from bot.recognition.text_value import TextValue
from bot.sensors.seeing import SeeingSensor
from bot.sequence.screen import Context
from bot.vision.images import Pyramid, cut
from tests.ocr import areas
from tests.simulated_menus import DrawnMenuGame, MenuGame, trial
from tests.vision.scenes import card, figure, save, scenery, standing

STAGE = """
stage:
  rate: 60
  origin: top-left
  screen:
    values: {message: {text: [20, 420, 600, 40]}}
    position: {room: room.png, size: [24, 48], in: [0, 0, 640, 400]}
hooks: [{watch: {when: %s}}]
steps: [{tap: cross, times: %d}]
"""


def accuracy(_: argparse.Namespace) -> None:
    labels = areas.labels()
    counts = Counter((each.kind, is_card, areas.outcome(each, is_card)) for each in labels for is_card in (False, True))
    ends = "right", "missed", "wrong"
    rows = (
        [kind, *(str(counts[kind, is_card, end]) for is_card in (False, True) for end in ends)]
        for kind in ("text", "number", "scenery")
    )
    print(f"{len(labels)} labels on {len({(each.frame, each.area) for each in labels})} areas\n")
    print_table(["Kind", *ends, *(f"{end}, card" for end in ends)], rows)


def picks(options: argparse.Namespace) -> None:
    """Pick from menus that a sensor tells, and from drawn ones, of which every other goes through the made-up card."""

    def row(kind: type[MenuGame], count: int) -> list[str]:
        counts = Counter[str]()
        for seed in range(count):
            more = {"is_through_a_card": bool(seed % 2)} if kind is DrawnMenuGame else {}
            ending = trial(seed, Path(folder), kind, **more)
            counts[ending if ending in ("right", "wrong") else "failed"] += 1
            if ending != "right":
                print(f"seed {seed}: {ending.splitlines()[0]}", file=sys.stderr, flush=True)
            if counts.total() % 100 == 0:
                print(dict(counts), file=sys.stderr, flush=True)
        return [kind.__name__, *(str(counts[end]) for end in ("right", "failed", "wrong"))]

    with tempfile.TemporaryDirectory() as folder:
        rows = [row(MenuGame, options.told), row(DrawnMenuGame, options.drawn)]
    print_table(["Game", "Right", "Failed", "Wrong"], rows)


def _ms(work, *arguments) -> float:
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


def speed(_: argparse.Namespace) -> None:
    """Time both on one-line areas of the real games. The baseline has every core, and Waypad one."""
    from rapidocr import RapidOCR

    cv2.setNumThreads(1)
    baseline, times = RapidOCR(params={"Global.log_level": "critical"}), []
    lines = [each for each in areas.labels() if each.kind == "text" and each.area[3] <= 32][::4]
    for label in [lines[0], *lines]:
        frame = Pyramid(areas.frame_of(label.frame))
        read = TextValue(places={}, text=label.area).recogniser(Context(frame.area))
        times.append([_ms(baseline, cut(frame.image, label.area)), _ms(read, frame, 0)])
    noisy = [Pyramid(card(areas.frame_of("flare-talk-1"), seed=seed)) for seed in range(4)]
    read = TextValue(places={}, text=(30, 352, 580, 92)).recogniser(Context(noisy[0].area))
    unchanged = statistics.median([_ms(read, frame, 0) for frame in noisy * 50][4:])
    theirs, ours = (statistics.median(column) for column in zip(*times[1:], strict=True))
    row = [str(len(lines)), f"{theirs:.0f}", f"{ours:.0f}", f"{theirs / ours:.1f}", f"{unchanged:.2f}"]
    print_table(["Lines", "rapidocr's defaults, ms", "Waypad, ms", "Ratio", "580×92 unchanged, ms"], [row])


class TalkingGame(Source):
    """A character walks about, and a new message comes with every twentieth frame."""

    def __init__(self, rate: int) -> None:
        self.room, self._rate, self._began, self._frame = scenery(1) // 2, rate, time.perf_counter(), None
        self.frames, self.megabytes = 0, []

    def newest(self) -> Frame:
        number = int((time.perf_counter() - self._began) * self._rate)
        if not self._frame or self._frame.number != number:
            pixels = standing(self.room, figure(), 100 + abs(number % 400 - 200), 200)
            pixels[410:] = 30
            text = f"You found {number // 20} coins" + " in a chest" * (number // 20 % 4)
            cv2.putText(pixels, text, (30, 446), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255), 1, cv2.LINE_AA)
            self._frame, self.frames = Frame(pixels, 0.01, number), self.frames + 1
            if self.frames % 100 == 0:
                self.megabytes.append(psutil.Process().memory_info().rss / 1e6)
        return self._frame

    def send(self, state: bot.PadState) -> None:
        pass


def _played(condition: str, seconds: float, rate: int = 60) -> tuple[TalkingGame, bot.Report]:
    with tempfile.TemporaryDirectory() as folder:
        save(Path(folder, "room.png"), (game := TalkingGame(rate)).room)
        (path := Path(folder, "talk.yaml")).write_text(STAGE % (condition, seconds * 10))
        return game, bot.play(bot.load(path), game, SeeingSensor(game))


def timing(options: argparse.Namespace) -> None:
    rows = []
    conditions = {"No text is read": "x < 0", "Text is read": "x < 0 or message has 'dragon'"}
    for _, (name, condition) in itertools.product(range(3), conditions.items()):
        game, report = _played(condition, options.seconds)
        rows.append(
            [name, f"{report.median_late_ms:.2f}", f"{report.p99_late_ms:.2f}", f"{game.frames / options.seconds:.1f}"]
        )
    print_table(["Run", "Median lateness, ms", "p99, ms", "Frames a second"], rows)


def memory(options: argparse.Namespace) -> None:
    sizes = _played("message has 'dragon', unknown: ignore", options.minutes * 60, rate=15)[0].megabytes
    parts = [sizes[len(sizes) * at // 6 : len(sizes) * (at + 1) // 6] for at in range(6)]
    print_table([f"Most in sixth {at + 1}, MB" for at in range(6)], [[f"{max(part):.0f}" for part in parts]])


def main() -> None:
    measures = {measure.__name__: measure for measure in (accuracy, picks, speed, timing, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    for name, default in {"told": 1000, "drawn": 1000, "seconds": 20, "minutes": 60}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    print(machine(), "\n")
    measures[(options := parser.parse_args()).measure](options)


if __name__ == "__main__":
    main()
