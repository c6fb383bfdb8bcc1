"""How long a dragged waypoint takes to reach the screen. Needs Chromium on PATH, and Playwright.

Each sample is one move of a mouse that holds a waypoint, to another cell. It runs from the time stamp of the pointer
event to the start of the frame after the one that drew the result. The page redraws the route at once, with the two
legs stretched to the waypoint, and the planner's exact answer follows. So each route is dragged twice:

- Redrawn: each move is sent once the browser has taken the last, and waits for no plan. So the server plans all the
  while, and the page takes those plans in. The canvas must have the waypoint's colour at each new place.
- Planned: each move waits until its own plan is on the stage, the timeline and the text. The same file is then also
  read and planned afresh in this process, which shows how fast the machine is just then.

The baseline is a route of 10 waypoints: what the browser's frames and the request cost anyway. The last route is not
judged: it shows the cost of steps that are more than a bare waypoint.
"""

from __future__ import annotations

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import best_seconds, machine, print_table
from bot.editor.planview import view_of
from bot.rewriting.document import Document
from bot.sequence.faults import Source
from tests.rigs.browser import editing, launched

TARGET_MS = 50
MOVES, SWEEP_MOVES = 100, 300
HELD = (40, 4)  # below the rest of the route, so that no other waypoint is grabbed

# The views began to watch the plan earlier, so they draw earlier in the frame than this watcher's callback runs.
STOPWATCH = """async () => {
    const {state, watch} = await import("./state.js");
    let began, finish;
    addEventListener("pointermove", event => { began = event.timeStamp; }, {capture: true});
    window.arm = () => { window.sample = new Promise(resolve => { finish = resolve; }); };
    watch(["plan"], () => {
        const {point} = state.plan.steps.find(step => step.id === state.selection.id);
        const stop = () => finish([performance.now() - began, point]);
        requestAnimationFrame(() => requestAnimationFrame(stop));
    });
}"""

REDRAWS = """async () => {
    const [{state, watch}, {toScreen}, {theme}] = await Promise.all(
        ["state", "camera", "canvas"].map(name => import(`./${name}.js`)));
    const pen = document.getElementById("stage").getContext("2d");
    let began;
    window.redraws = [];
    for (const name of ["pointerrawupdate", "pointermove"]) {
        addEventListener(name, event => { began = event.timeStamp; }, {capture: true});
    }
    function isDrawn() {
        const [left, top] = toScreen(state.held.point).map(each => each * devicePixelRatio);
        const [...levels] = pen.getImageData(left, top - 6 * devicePixelRatio, 1, 1).data.slice(0, 3);
        return `#${levels.map(level => level.toString(16).padStart(2, "0")).join("")}` === theme.chosen;
    }
    watch(["held"], () => {
        const from = began;
        if (state.held) requestAnimationFrame(() => {
            const isRight = isDrawn();
            requestAnimationFrame(() => redraws.push([performance.now() - from, isRight]));
        });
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


def target(move: int) -> list[int]:
    """Never the same twice running, nor within 210 moves, so that no answer can be reused."""
    return [42 + move % 30, 1 + move % 7]


def sweep(editor) -> list[float]:
    """Return the milliseconds until each move was redrawn."""
    pixels, page = [editor.pixel(target(move)) for move in range(SWEEP_MOVES)], editor.page
    page.evaluate(REDRAWS)
    began = time.perf_counter()
    for pixel in pixels:
        page.mouse.move(*pixel)
    print(f"{SWEEP_MOVES / (time.perf_counter() - began):.0f} moves a second", file=sys.stderr)
    editor.settle()
    samples = page.evaluate("redraws")
    assert len(samples) == SWEEP_MOVES and all(is_drawn for _, is_drawn in samples), samples
    return [ms for ms, _ in samples]


def step_by_step(editor, text: str) -> tuple[list[float], list[float]]:
    """Return the milliseconds of planning alone, and until each move's plan was on screen."""
    page, alone, shown = editor.page, [], []
    page.evaluate(STOPWATCH)
    for move in range(MOVES):
        pixel = editor.pixel(target(move))
        page.evaluate("arm()")
        page.mouse.move(*pixel)
        shown_ms, point = page.evaluate("sample")
        assert point == target(move), point
        shown.append(shown_ms)
        alone.append(1000 * best_seconds(lambda: view_of(Source(editor.path, text)), runs=1))
    return alone, shown


def drag(browser, text: str) -> tuple[list[float], list[float], list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "route.yaml")).write_text(text, "utf-8")
        with editing(browser, path) as editor:
            editor.page.mouse.move(*editor.pixel(HELD))
            editor.page.mouse.down()
            editor.settle()
            return sweep(editor), *step_by_step(editor, text)


def main() -> int:
    routes = {
        "10": route(10),
        "1,000": route(1000),
        "1,000, each with `hold`": route(1000, "{{to: [{}, {}], hold: x}}"),
    }
    with launched() as browser:
        print(f"{machine()}, headless Chromium {browser.version} with no GPU\n")
        samples = {name: drag(browser, text) for name, text in routes.items()}
    rows, median = [], statistics.median
    for name, (redrawn, alone, shown) in samples.items():
        figures = (
            median(redrawn),
            percentile_95(redrawn),
            max(redrawn),
            median(shown),
            percentile_95(shown),
            median(alone),
        )
        rows.append([name, *(f"{ms:.0f} ms" for ms in figures)])
    print_table(["Waypoints", "Redrawn", "p95", "Worst", "Planned", "p95", "Planning afresh"], rows)
    in_time = sum(ms <= TARGET_MS for ms in samples["1,000"][0])
    print(f"With 1,000 waypoints, {in_time} of {SWEEP_MOVES} moves were redrawn within {TARGET_MS} ms.")
    few, many = saving_ms(6000), saving_ms(60_000)
    print(f"Saving one changed line takes {few:.0f} ms of 6,000, and {many / few:.1f} times as long of 60,000.")
    return 0 if percentile_95(samples["1,000"][0]) <= TARGET_MS else 1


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
