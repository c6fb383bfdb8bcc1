"""How long a dragged waypoint's new plan takes to reach the screen. Needs Chromium on PATH, and Playwright.

Each sample is one move of a mouse that holds a waypoint, to another cell. It runs from the time stamp of the pointer
event to the start of the frame after the one that drew the new plan on the stage, the timeline and the text.
The baseline is the same drag in a route of 10 waypoints: what the browser's frames and the request cost anyway.
After each move the same file is also read and planned afresh in this process, which shows how fast the machine is just
then. The last route is not judged: it shows the cost of steps that are more than a bare waypoint.
"""

from __future__ import annotations

import random
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.common import best_seconds, machine, print_table
from bot.editor.planview import view_of
from bot.rewriting.document import Document
from bot.sequence.faults import Source
from tests.rigs.browser import editing, launched

TARGET_MS = 100
MOVES = 100
HELD = (40, 4)  # below the rest of the route, so that no other waypoint is grabbed

# The views began to watch the plan earlier, so they draw earlier in the frame than this watcher's callback runs.
STOPWATCH = """async () => {
    const {state, watch} = await import("./state.js");
    let began, finish;
    addEventListener("pointermove", event => { began = event.timeStamp; }, {capture: true});
    window.arm = () => { window.sample = new Promise(resolve => { finish = resolve; }); };
    watch(["plan"], () => {
        const arrived = performance.now(); // which may be before the pointermove, since that waits for a frame
        const {point} = state.plan.steps.find(step => step.id === state.selection.id);
        const stop = () => finish([arrived - began, performance.now() - began, point]);
        requestAnimationFrame(() => requestAnimationFrame(stop));
    });
}"""


def route(waypoints: int, step: str = "[{}, {}]") -> str:
    """A random walk over the stage in legs of up to 6 cells each way, with the held waypoint in the middle."""
    chance, (x, y), points = random.Random(1), (40, 25), []
    while len(points) < waypoints - 1:
        to = x + chance.randint(-6, 6), y + chance.randint(-6, 6)
        if to != (x, y) and 0 <= to[0] <= 80 and 10 <= to[1] <= 40:
            x, y = to
            points.append(to)
    points.insert(waypoints // 2, HELD)
    steps = "".join(f"  - {step.format(*point)}\n" for point in points)
    return f"stage:\n  unit: 100ms\n  size: [80, 40]\n  rate: ntsc\nstart: [40, 25]\nsteps:\n{steps}"


def drag(browser, text: str) -> tuple[list[float], list[float], list[float]]:
    """For each move, the milliseconds of planning alone, until its plan had arrived, and until it was on screen."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "route.yaml")
        path.write_text(text, "utf-8")
        with editing(browser, path) as editor:
            page, alone, arrived, shown = editor.page, [], [], []
            page.evaluate(STOPWATCH)
            page.mouse.move(*editor.pixel(HELD))
            page.mouse.down()
            editor.settle()
            for move in range(MOVES):
                to = [42 + move % 30, 1 + move % 7]  # never the same twice, so no answer can be reused
                pixel = editor.pixel(to)
                page.evaluate("arm()")
                page.mouse.move(*pixel)
                arrived_ms, shown_ms, point = page.evaluate("sample")
                assert point == to, (point, to)
                arrived.append(arrived_ms)
                shown.append(shown_ms)
                alone.append(1000 * best_seconds(lambda: view_of(Source(path, text)), runs=1))
            page.mouse.up()
            return alone, arrived, shown


def main() -> int:
    routes = {
        "10": route(10),
        "1,000": route(1000),
        "1,000, each with `hold`": route(1000, "{{to: [{}, {}], hold: x}}"),
    }
    with launched() as browser:
        print(f"{machine()}, headless Chromium {browser.version} with no GPU, medians of {MOVES} moves\n")
        samples = {name: drag(browser, text) for name, text in routes.items()}
    rows, baseline = [], statistics.median(samples["10"][2])
    for name, (alone, arrived, shown) in samples.items():
        figures = *map(statistics.median, (alone, arrived, shown)), percentile_95(shown), shown[0], max(shown)
        rows.append([name, *(f"{ms:.0f} ms" for ms in figures), f"{figures[2] / baseline:.1f}"])
    print_table(
        [
            "Waypoints",
            "Planning afresh",
            "Plan arrived",
            "On screen",
            "95th percentile",
            "First",
            "Worst",
            "÷ first row",
        ],
        rows,
    )
    in_time = sum(ms <= TARGET_MS for ms in samples["1,000"][2])
    print(f"With 1,000 waypoints, {in_time} of {MOVES} moves were on screen within {TARGET_MS} ms.")
    few, many = saving_ms(6000), saving_ms(60_000)
    print(f"Saving one changed line takes {few:.0f} ms of 6,000, and {many / few:.1f} times as long of 60,000.")
    return 0 if percentile_95(samples["1,000"][2]) <= TARGET_MS else 1


def saving_ms(lines: int) -> float:
    """Time the saving of one changed line, in a route whose lines recur."""
    with tempfile.TemporaryDirectory() as folder:
        document, text = Document(Path(folder, "route.yaml")), route(lines)

        def save() -> None:
            document.path.write_text(text)
            document.save(text.replace(str(list(HELD)), "[41, 4]"), document.revision())

        return 1000 * best_seconds(save, runs=5)


def percentile_95(samples: list[float]) -> float:
    return statistics.quantiles(samples, n=20)[-1]


if __name__ == "__main__":
    sys.exit(main())
