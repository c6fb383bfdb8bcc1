"""Mega Wing in real time, through the real command line: `python -m benchmarks.mega_wing [RUNS] [PAD]`."""

import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "examples" / "mega_wing"
SENSOR = "--sensor", "mega-wing"
GOALS = {"route.yaml": (50, 136), "wrong-unit.yaml": (32, 88)}


def waypad(pad: str, *arguments: object) -> str:
    command = [sys.executable, "-m", "bot", *arguments, "--plugin", FOLDER / "plugin.py", "--pad", pad]
    done = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)
    if done.returncode:
        print(done.stderr, file=sys.stderr)
    return "" if done.returncode else done.stderr


def main(runs: str = "10", pad: str = "mega-wing:headless") -> None:
    for name, goal in GOALS.items():
        for sensor in ((), SENSOR):
            reports = [waypad(pad, "run", FOLDER / name, *sensor) for _ in range(int(runs))]
            ends = [re.search(r"ended at \((\d+), (\d+)\)", report) for report in reports]
            misses = [round(math.dist(goal, (int(end[1]), int(end[2]))), 1) if end else "failed" for end in ends]
            print(f"{name}, {'with the sensor' if sensor else 'blind'}: misses in pixels {misses}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(int(runs)):
            report = waypad(pad, "calibrate", Path(folder, "stage.yaml"), "--force", "--rate", 30, *SENSOR)
            print("calibrate:", *re.findall(r"^\w+: .*", re.sub(" +", " ", report), re.MULTILINE), sep=" | ")


if __name__ == "__main__":
    main(*sys.argv[1:])
