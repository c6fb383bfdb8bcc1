"""A run, shown as it plays.

Drawing and writing happen in a thread of their own, because a terminal can block for as long as it likes (Ctrl+S, a
selection on Windows, a slow link). The player lets that thread start only when it has time to spare, so the two never
compete for the interpreter near a deadline.
"""

from __future__ import annotations

import contextlib
import threading
from collections import deque
from collections.abc import Iterator

from rich.console import Console
from rich.live import Live
from rich.segment import Segment, SegmentLines
from rich.style import Style
from rich.text import Text

from bot.clock import Clock
from bot.dualshock import BITS
from bot.errors import printable
from bot.formatting import show_ms
from bot.gamepad import NEUTRAL, PadState
from bot.geometry import show_point
from bot.planner.records import Event, PlanFailure, PlannedHold
from bot.planner.schedule import Schedule
from bot.player.report import RunError
from bot.player.watcher import Watcher
from bot.sequence.variables import listed
from bot.views.canvas import FAINT, STEERED, Canvas
from bot.views.scene import scenes

_SPARE_MS = 10
_FRAME_MS = 95
_BOLD, _LIT, _GREEN = Style(bold=True), Style(bold=True, reverse=True, color="green"), Style(bold=True, color="green")


class _Background(Watcher):
    """Calls `draw` in its own thread, in the player's gaps."""

    def __init__(self, console: Console, clock: Clock, schedule: Schedule) -> None:
        self._console = console
        self._schedule = schedule
        self._clock = clock
        self._drawn_at = -float("inf")
        self._go = threading.Event()
        self._over = False

    def draw(self) -> None:
        raise NotImplementedError

    def played_out(self) -> None:
        """The last hold is over, so what hooks decided after it has now happened."""

    def frame(self) -> contextlib.AbstractContextManager[object]:
        return contextlib.nullcontext()

    def idle(self, remaining_ms: float) -> None:
        if remaining_ms >= _SPARE_MS and self._clock.now_ms() - self._drawn_at >= _FRAME_MS:
            self._drawn_at = self._clock.now_ms()
            self._go.set()

    def _loop(self) -> None:
        # The terminal or pipe has gone (Rich turns a broken pipe into SystemExit). The run does not depend on it.
        with contextlib.suppress(OSError, SystemExit), self.frame():
            last = False
            while not last:
                self._go.wait()
                self._go.clear()
                last = self._over
                self.draw()

    @contextlib.contextmanager
    def showing(self) -> Iterator[Watcher]:
        thread = threading.Thread(target=self._loop, name="waypad view", daemon=True)
        thread.start()
        try:
            yield self
            self.played_out()
        except RunError as error:
            if isinstance(error.__cause__, PlanFailure):
                self.played_out()
            raise
        finally:
            self._over = True
            self._go.set()
            thread.join()


class PlainLines(_Background):
    """For a stderr that is no terminal: what the run waits for and, with `changes`, each change and decision."""

    def __init__(
        self, console: Console, clock: Clock, schedule: Schedule, *, changes: bool, statuses: bool = True
    ) -> None:
        super().__init__(console, clock, schedule)
        self._changes, self._statuses = changes, statuses
        self._waiting: deque[PlannedHold | Event | str] = deque(maxlen=10_000)
        self._hold: PlannedHold | None = None
        self._status = ""

    def hold_began(self, hold: PlannedHold, wall_ms: float) -> None:
        if not self._changes:
            return
        if not self._hold or (hold.state, hold.steered_by) != (self._hold.state, self._hold.steered_by):
            self._waiting.append(hold)
        self._hold = hold

    def happened(self, events: tuple[Event, ...]) -> None:
        self._waiting.extend(event for event in events if event.is_spoken or (self._changes and not event.steers))

    def status(self, text: str) -> None:
        if text and text != self._status and self._statuses:
            self._waiting.append(text)
        self._status = text

    def draw(self) -> None:
        while self._waiting:
            item = self._waiting.popleft()
            if isinstance(item, Event):
                item = item.answer if item.is_spoken else f"{show_ms(item.at_ms):>10}  > {printable(str(item))}"
            elif not isinstance(item, str):
                steered = f" (steered by {printable(item.steered_by)})" if item.steered_by else ""
                where = f" at {show_point(item.start)}" if item.run.stage.unit else ""
                item = f"{show_ms(item.at_ms):>10}  line {item.line}{where}: {item.state}{steered}"
            self._console.file.write(item + "\n")
        self._console.file.flush()


class LiveView(_Background):
    """The stage, the route, the bodies, the character, the held buttons, the last decision and a progress bar."""

    def __init__(self, console: Console, clock: Clock, schedule: Schedule, *, keys: bool) -> None:
        super().__init__(console, clock, schedule)
        self._keys = keys
        self._plain = not console.encoding.startswith("utf") or console.legacy_windows
        self._width = min(console.width - 1, 100)
        rows = min(console.height - 9 - bool(schedule.sequence.vars), 24)
        self._canvases = {
            stage: Canvas(scene, self._width - 1, rows - 1, plain=self._plain)
            for stage, scene in scenes(schedule.plan, schedule.holds[:20_000]).items()
            if (scene.segments or scene.bodies or stage.walls) and rows >= 4 and self._width >= 8
        }
        self._live = Live(console=console, auto_refresh=False, redirect_stdout=False, redirect_stderr=False)
        self._playing = (schedule.holds[0], float("inf")) if schedule.holds else None
        self._status = ""
        self._game_ms = 0.0
        self._start_ms = schedule.plan.start_ms
        self._decided: Event | None = None
        self._to_say: deque[str] = deque(maxlen=10_000)
        self._played_out = False

    def frame(self) -> contextlib.AbstractContextManager[object]:
        return self._live

    def hold_began(self, hold: PlannedHold, wall_ms: float) -> None:
        self._playing = hold, wall_ms

    def played_out(self) -> None:
        self._played_out = True

    def happened(self, events: tuple[Event, ...]) -> None:
        for event in events:
            if not event.steers:
                self._decided = event
            if event.is_spoken:
                self._to_say.append(event.answer)

    def status(self, text: str) -> None:
        self._status = text

    def draw(self) -> None:
        while self._to_say:
            self._console.print(Text(self._to_say.popleft()), soft_wrap=True)
        if not self._playing:
            return
        hold, began = self._playing
        if not self._status:
            self._game_ms = hold.at_ms + min(hold.ms, max(0, self._clock.now_ms() - began))
        position = hold.position_at(self._game_ms)
        canvas = self._canvases.get(hold.run.stage)
        down = began < float("inf") and not self._over and not self._status.startswith("Paused")
        where = f"  at {show_point((round(position[0], 1), round(position[1], 1)))}" if canvas else ""
        bodies = self._schedule.plan.bodies if self._played_out else hold.bodies
        variables = self._schedule.plan.variables if self._played_out else hold.variables
        hint = "Space pauses, Q stops" if self._keys and not self._over else ""
        lines = [
            [Segment(printable(self._schedule.sequence.title), _BOLD)],
            *(canvas.lines(position, bodies, self._start_ms + self._game_ms) if canvas else []),
            _buttons(hold.state if down else NEUTRAL),
            [Segment(f"line {hold.line}  ", FAINT), Segment(str(hold.run.step)), Segment(where, FAINT)],
            *([self._decisions(hold)] if self._schedule.sequence.hooks or self._decided else []),
            *([[Segment(listed(variables), FAINT)]] if variables else []),
            self._progress(hold),
            [Segment(self._status, _BOLD) if self._status else Segment(hint, FAINT)],
        ]
        self._live.update(
            SegmentLines([Segment.adjust_line_length(line, self._width, pad=False) for line in lines], new_lines=True),
            refresh=True,
        )

    def _decisions(self, hold: PlannedHold) -> list[Segment]:
        line = []
        if event := self._decided:
            line += [Segment(f"{show_ms(event.at_ms)}  ", FAINT), Segment(printable(f"{event}  "))]
        if hold.steered_by and not self._over:
            line.append(Segment(printable(f"{hold.steered_by}: steer {hold.direction or 'nowhere'}"), STEERED))
        return line

    def _progress(self, hold: PlannedHold) -> list[Segment]:
        total = self._schedule.duration_ms
        if not total:
            return [Segment(f"{show_ms(self._game_ms)}, step {hold.run.number:,}")]
        times = f" {show_ms(self._game_ms)} of {show_ms(total)}"
        room = max(0, min(50, self._width - len(times)))
        done = round(room * min(1, self._game_ms / total))
        full, empty = ("#", "-") if self._plain else ("━", "─")
        return [Segment(full * done, _GREEN), Segment(empty * (room - done), FAINT), Segment(times)]


def _buttons(state: PadState) -> list[Segment]:
    """Light the buttons of a DualShock 2, which fill a line of 80 columns. A state with more is spelt out."""
    others = PadState(state.buttons.difference(BITS), state.left, state.right)
    line = []
    for button in BITS:
        line += [Segment(button, _LIT if button in state.buttons else FAINT), Segment(" ")]
    return line if others == NEUTRAL else [Segment(str(state), _LIT)]


def only_speech(schedule: Schedule, clock: Clock) -> _Background:
    """Give a view that prints nothing but what the sequence says."""
    return PlainLines(Console(stderr=True), clock, schedule, changes=False, statuses=False)


def view_for(schedule: Schedule, clock: Clock, *, is_sim: bool, keys: bool) -> _Background:
    console = Console(stderr=True)
    if console.file.isatty() and not console.is_dumb_terminal:
        return LiveView(console, clock, schedule, keys=keys)
    return PlainLines(console, clock, schedule, changes=is_sim)
