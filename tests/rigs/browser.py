"""The editor as a person meets it: `waypad edit` in a process of its own, and its page in a real browser."""

import contextlib
import shutil
import subprocess
import sys

from tests.rigs import ROOT, unavailable

PATIENCE_MS = 30_000
PROGRAMS = {"chromium": ["chromium", "chromium-browser"], "firefox": ["firefox-esr", "firefox"]}
LAPTOP = {"width": 1280, "height": 768}
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextlib.contextmanager
def launched(name="chromium"):
    """Give Debian's Chromium or its Firefox. Playwright drives the second by WebDriver BiDi."""
    if not (program := next(filter(None, map(shutil.which, PROGRAMS[name])), None)):
        unavailable(f"{PROGRAMS[name][0]} is not on PATH")
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        unavailable("playwright is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    options = {"args": FLAGS} if name == "chromium" else {"channel": "moz-firefox"}
    with (
        sync_playwright() as playwright,
        contextlib.closing(playwright[name].launch(executable_path=program, **options)) as browser,
    ):
        yield browser


@contextlib.contextmanager
def serving(path, *options):
    """Yield the address that `waypad edit` prints."""
    with served([sys.executable, "-m", "bot", "edit", path, *options]) as address:
        yield address


@contextlib.contextmanager
def served(command, cwd=ROOT, env=None):
    command = [*map(str, command), "--no-browser"]
    with subprocess.Popen(
        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), address
            yield address
        finally:
            server.terminate()
            try:
                server.wait(10)
            except subprocess.TimeoutExpired:
                server.kill()


@contextlib.contextmanager
def editing(browser, path, *options, scheme="light"):
    """Yield an Editor. An uncaught error on the page, or anything that its policy blocks, is a failure."""
    with (
        serving(path, *options) as address,
        contextlib.closing(browser.new_context(viewport=LAPTOP, color_scheme=scheme)) as context,
    ):
        context.set_default_timeout(PATIENCE_MS)
        page, problems = context.new_page(), []
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
        page.goto(address)
        editor = Editor(page, path, address)
        editor.settle()
        yield editor
        assert problems == []


class Editor:
    """Works the page by mouse and keyboard. Points are in stage coordinates."""

    def __init__(self, page, path, address):
        self.page, self.path, self.address = page, path, address

    def __getitem__(self, selector):
        return self.page.locator(selector)

    @property
    def text(self):
        """The text that CodeMirror holds, of which it draws only the lines in view."""
        return self.page.evaluate(
            """async () => (await import("./codemirror.js")).EditorView
                .findFromDOM(document.querySelector("#text .cm-editor")).state.doc.toString()"""
        )

    def state(self, name):
        return self.page.evaluate("async name => (await import('./state.js')).state[name]", name)

    def line(self, mark):
        """Locate the number of each line that has a mark, such as `error` or `now`."""
        return self[f".cm-lineNumbers .{mark}"]

    def fill(self, text):
        self[".cm-content"].focus()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(text)
        self.await_plan()

    def type(self, text):
        self.page.keyboard.type(text)
        self.await_plan()

    def await_plan(self):
        """Typing is planned only after a pause."""
        self.page.wait_for_timeout(200)
        self.settle()

    def settle(self):
        """Wait until no request is left, and what came of them is drawn."""
        self["body[aria-busy=false]"].wait_for()
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def pixel(self, point):
        return self.page.evaluate(
            """async point => {
                const [left, top] = (await import("./camera.js")).toScreen(point);
                const box = document.getElementById("stage").getBoundingClientRect();
                return [box.left + left, box.top + top];
            }""",
            list(point),
        )

    def colour(self, point):
        """The red, green and blue that the stage shows at a point."""
        return self.page.evaluate(
            """async point => {
                const at = (await import("./camera.js")).toScreen(point);
                const pen = document.getElementById("stage").getContext("2d");
                return [...pen.getImageData(...at, 1, 1).data].slice(0, 3);
            }""",
            list(point),
        )

    def click(self, point):
        self.page.mouse.click(*self.pixel(point))
        self.settle()

    def drag(self, start, end):
        self.drag_between(self.pixel(start), self.pixel(end))

    def drag_between(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()
        self.settle()

    def click_time(self, ms):
        """Click the timeline's lane of steps."""
        left = self.page.evaluate("async ms => (await import('./time-axis.js')).toLeft(ms)", ms)
        self["#timeline"].click(position={"x": left, "y": 35})
        self.settle()

    def drag_time(self, lane, start_ms, end_ms):
        points = self.page.evaluate(
            """async ([name, times]) => {
                const [{toLeft}, {rowsIn}] = [await import("./time-axis.js"), await import("./timeline-drawing.js")];
                const box = document.getElementById("timeline").getBoundingClientRect();
                const [, top, tall] = rowsIn(box.height).find(([lane]) => lane.name === name);
                return times.map(ms => [box.left + toLeft(ms), box.top + top + tall / 2]);
            }""",
            [lane, [start_ms, end_ms]],
        )
        self.drag_between(*points)

    def click_line(self, number):
        """Click past the end of a line of the text."""
        box = self[f".cm-lineNumbers .cm-gutterElement:text-is('{number}')"].last.bounding_box()
        panel = self["#text"].bounding_box()
        self.page.mouse.click(panel["x"] + panel["width"] - 30, box["y"] + box["height"] / 2)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def enter(self, field, typed):
        self[field].fill(typed)
        self.press("Enter")

    def show_stage(self, index):
        self["#stages"].select_option(index=index)
        self.settle()

    def save(self):
        self["#save"].click()
        self.settle()
