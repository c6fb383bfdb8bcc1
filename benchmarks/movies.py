"""Export and import of long movies through the command line, beside the same at a tenth of the length."""

from __future__ import annotations

import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import best_seconds, machine, print_table

HOUR = 215_784


def busy_sequence(frames: int) -> str:
    """A change every five frames on average, with nothing that repeats."""
    rng = random.Random(1)
    lines = ["stage: {rate: ntsc}", "steps:"]
    while frames > 0:
        length = rng.randint(1, 9)
        frames -= length
        button = rng.choice(["cross", "square", "[up, right]", "left", "r2"])
        tilt = f"{{left: [{rng.uniform(-1, 1):.2f}, {rng.uniform(-1, 1):.2f}]}}"
        lines.append(f"  - {{{rng.choice([f'hold: {button}', f'hold: {button}', f'stick: {tilt}'])}, for: {length}f}}")
    return "\n".join(lines)


def seconds(*arguments: object) -> float:
    command = [sys.executable, "-m", "bot", *map(str, arguments), "--force"]
    return best_seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def rows(folder: Path) -> Iterator[list[str]]:
    for suffix in (".p2m2", ".bk2"):
        times = []
        for frames in (HOUR // 10, HOUR):
            route, movie = folder / "route.yaml", folder / f"movie{suffix}"
            route.write_text(busy_sequence(frames))
            times.append((seconds("export", route, movie), seconds("import", movie, folder / "back.yaml")))
        for command, short, long in zip(("export", "import"), *times, strict=True):
            yield [f"`{command}` {suffix}", f"{short:.2f}", f"{long:.2f}", f"{long / short:.1f}"]


if __name__ == "__main__":
    print(f"{machine()}\n")
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Command", "6 minutes, s", "An hour, s", "Ratio"], rows(Path(scratch)))
