"""How many crops of real games' screenshots are still found after video has spoilt them, and how many forgeries pass.

Give it a folder of screenshots, such as /usr/share/games/thumbnails from Debian's `games-thumbnails`.
"""

from __future__ import annotations

import argparse
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import machine, print_table
from bot.vision.images import Area, Image, Pyramid, cut
from bot.vision.pictures import Picture
from tests.vision.scenes import card


def resampled(frame: Image, scale: float, there: int, back: int) -> Image:
    other = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=there)
    return cv2.resize(other, frame.shape[1::-1], interpolation=back)


def blurred(frame: Image, spread: float) -> Image:
    return cv2.GaussianBlur(frame, (0, 0), spread)


def washed(frame: Image, gain: float, lift: float, saturation: float = 1) -> Image:
    pale = frame * saturation + cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)[..., None] * (1 - saturation)
    levels: Image = (pale * gain + lift).round().clip(0, 255).astype(np.uint8)
    return levels


def compressed(frame: Image, quality: float) -> Image:
    return np.asarray(cv2.imdecode(cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, int(quality)])[1], 1))


def sharpened(frame: Image, amount: float, spread: float) -> Image:
    return cv2.addWeighted(frame, 1 + amount, blurred(frame, spread), -amount, 0)


def zoomed(frame: Image, scale: float, shift: Image) -> Image:
    matrix = np.c_[scale * np.eye(2), shift + (1 - scale) * np.array(frame.shape[1::-1]) / 2]
    return cv2.warpAffine(frame, matrix, frame.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def with_gamma(frame: Image, gamma: float) -> Image:
    return cv2.LUT(frame, (255 * np.linspace(0, 1, 256) ** gamma).round().astype(np.uint8))


Change = Callable[[Image, np.random.Generator], Image]
DISTORTIONS: dict[str, Change] = {
    "Capture card": lambda f, r: card(f, seed=r.integers(1000)),
    "Shrunk and enlarged": lambda f, r: resampled(f, r.uniform(0.5, 0.9), int(r.choice([1, 3])), int(r.choice([1, 2]))),
    "Enlarged by whole pixels": lambda f, r: resampled(f, r.uniform(1.2, 2.5), cv2.INTER_NEAREST, cv2.INTER_AREA),
    "Zoomed by up to 2%": lambda f, r: zoomed(f, r.uniform(0.98, 1.02), r.uniform(-0.5, 0.5, 2)),
    "Blurred": lambda f, r: blurred(f, r.uniform(0.6, 1.5)),
    "Sharpened": lambda f, r: sharpened(f, r.uniform(0.3, 1), r.uniform(0.8, 2)),
    "Washed out": lambda f, r: washed(f, r.uniform(0.8, 0.9), r.uniform(14, 30), r.uniform(0.8, 1)),
    "Levels stretched": lambda f, r: washed(f, 255 / 219, -16 * 255 / 219),
    "Other gamma": lambda f, r: with_gamma(f, r.uniform(0.85, 1.15)),
    "JPEG": lambda f, r: compressed(f, r.uniform(30, 70)),
    "Shrunk, then the card": lambda f, r: card(resampled(f, r.uniform(0.67, 0.9), 3, 1), r.uniform(-0.5, 0.5, 2)),
}


def crop_of(frame: Image, rng: np.random.Generator) -> Area | None:
    """Choose an area that has something in it, well inside the frame."""
    for _ in range(100):
        width, height = rng.integers((24, 16), (120, 64)).tolist()
        x, y = rng.integers(8, (frame.shape[1] - width - 8, frame.shape[0] - height - 8)).tolist()
        if cv2.cvtColor(cut(frame, (x + 3, y + 3, width - 6, height - 6)), cv2.COLOR_BGR2GRAY).std() > 20:
            return x, y, width, height
    return None


def forgeries(frame: Image, area: Area) -> Iterator[tuple[str, Image]]:
    marked, spot = frame.copy(), (area[0] + area[2] // 2 - 5, area[1] + area[3] // 2 - 5, 10, 10)
    cut(marked, spot)[:] += 128
    for name, forged in ("A mark in the middle", marked), ("Faded to 70%", washed(frame, 0.7, 0)):
        yield name, forged
        yield f"{name}, then the card", card(forged)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    options = parser.parse_args()
    paths, found, tried = sorted(options.folder.glob("*.[pj][np]g")), Counter[str](), 0
    for rng, path in itertools.product(map(np.random.default_rng, options.seeds), paths):
        frame = cv2.imread(str(path))
        if frame is None or min(frame.shape[:2]) < 150 or not (area := crop_of(frame, rng)):
            continue
        picture, tried = Picture(cut(frame, area).copy()), tried + 1
        shots = [(name, change(frame, rng)) for name, change in DISTORTIONS.items()]
        for name, shot in [*shots, *forgeries(frame, area)]:
            found[name] += picture.find(Pyramid(shot), picture.around(*area[:2]), 0.8).score >= 0.8
    print(f"{machine()}, OpenCV {cv2.__version__}\n")
    print_table(
        ["The frame is", "Should match", f"Matches, of {tried}"],
        ([name, "yes" if name in DISTORTIONS else "no", str(count)] for name, count in found.items()),
    )


if __name__ == "__main__":
    main()
