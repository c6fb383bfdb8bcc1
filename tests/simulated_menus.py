"""A game that is one menu, on a fake clock. It lags, and drops and doubles presses."""

import contextlib
import functools
import random
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from unittest import mock

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import bot
from bot.capture.frames import Frame, Source
from bot.sensors.seeing import SeeingSensor
from tests.helpers import FakeClock, RecordingPad, play, write
from tests.vision.scenes import card, pasted, save

NAMES = (
    *("Potion", "Super Potion", "Hi-Potion", "Bomb 20", "Bomb 30", "Bomb 200", "Ether", "Turbo Ether", "Ram", "Roc"),
    *("Fire", "Fira", "Fire Sword", "Antidote", "Tent", "Phoenix Down", "Restore Magic", "Restore Magic 2"),
)
CURSORS = {"picture": "cursor: arrow.png", "pointer": "cursor: ffd020", "letters": "cursor: ffd020"}
CURSORS |= {"bar": "cursor: 2060c0", "brighter": "", "lighter bar": ""}
_PAPER, _INK, _DIM, _GOLD, _BAR = (16, 24, 64), (245, 245, 245), (150, 150, 160), (255, 208, 32), (32, 96, 192)
_WAYS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
_PITCH = 190, 30


@dataclass
class Layout:
    names: list
    columns: int = 1
    window: tuple = (99, 99)
    """The most rows and columns that show."""
    wraps: bool = False
    cursor: str = "picture"
    blinks: bool = False
    has_counts: bool = False
    start: int = 0

    @classmethod
    def at_random(cls, rng):
        names = rng.sample(NAMES, rng.randint(2, 12))
        columns = rng.choice((1, 1, 2, 3, len(names)))
        flags = [rng.random() < 0.5 for _ in range(3)]
        window = rng.choice((3, 4, 12)), 3
        return cls(names, columns, window, flags[0], rng.choice(list(CURSORS)), *flags[1:], rng.randrange(len(names)))


class MenuGame(RecordingPad):
    """The pad and the sensor in one. The sensor tells the menu as the screen's would, after the time of a reading."""

    def __init__(self, layout, *, seed=0, drops=0.0, doubles=0.0, lag_ms=(30, 120), closes=True):
        super().__init__(FakeClock())
        self.layout, self._random, self._closes = layout, random.Random(seed), closes
        self._drops, self._doubles, self._lag_ms = drops, doubles, lag_ms
        names, columns = layout.names, layout.columns
        self.rows = [names[at : at + columns] for at in range(0, len(names), columns)]
        self.place, self._corner, self._changed_ms = divmod(layout.start, columns), [0, 0], 0
        self.chosen, self.taps, self.is_open, self.sensor = [], [], True, self
        self._scroll()

    def send(self, state):
        new = state.buttons - (self.states[-1].buttons if self.states else frozenset())
        super().send(state)
        for button in map(str, new):
            self.taps.append(button)
            ms, luck = self.clock.elapsed + self._random.uniform(*self._lag_ms), self._random.random()
            for repeat in range(0 if luck < self._drops else 1 + (luck > 1 - self._doubles)):
                self.clock.at(ms + 90 * repeat, functools.partial(self._answer, button))

    def _answer(self, button):
        row, column = self.place
        if self.is_open and button == "cross":
            self.chosen.append(self.rows[row][column])
            self.is_open = not self._closes
        elif self.is_open and button in _WAYS:
            down, right = _WAYS[button]
            row, column = row + down, column + right
            if self.layout.wraps:
                row %= len(self.rows)
                column %= len(self.rows[row]) if right else 99
            if 0 <= row < len(self.rows) and 0 <= column < len(self.rows[row]):
                self.place, self._changed_ms = (row, column), self.clock.elapsed
                self._scroll()

    def _scroll(self):
        for axis, (at, size) in enumerate(zip(self.place, self.layout.window, strict=True)):
            self._corner[axis] = min(at, max(self._corner[axis], at - size + 1))

    def showing(self):
        """Return the rows in view, and the place of the cursor among them unless it is blinking."""
        (top, left), (height, width) = self._corner, self.layout.window
        counted = lambda name: f"{name} x{len(name)}" if self.layout.has_counts else name  # noqa: E731
        rows = [list(map(counted, row[left : left + width])) for row in self.rows[top : top + height]]
        is_dark = self.layout.blinks and self.clock.elapsed // 350 % 2
        return rows * self.is_open, None if is_dark or not self.is_open else (self.place[0] - top, self.place[1] - left)

    def read(self):
        values = dict.fromkeys(("items", "items_entries", "items_row", "items_column", "items_score"))
        if self.clock.elapsed - self._changed_ms > 150:
            rows, cursor = self.showing()
            values |= {
                "items_entries": "\n".join(map("\t".join, rows)),
                "items_score": 1,
                "items": None if rows else "",
            }
            if cursor:
                row, column = cursor
                values |= {"items": rows[row][column], "items_row": row + 1, "items_column": column + 1}
        return values | {"done": len(self.chosen)}

    def _cursor_picture(self):
        return np.array(_arrow())[..., [2, 1, 0, 3]]

    def stage(self, folder):
        save(folder / "arrow.png", self._cursor_picture())
        area = [
            8,
            8,
            _PITCH[0] * min(3, self.layout.columns) + 20,
            _PITCH[1] * min(len(self.rows), self.layout.window[0]) + 16,
        ]
        menu = f"menus: {{items: {{in: {area}, {CURSORS[self.layout.cursor]}}}}}"
        return f"stage:\n  screen:\n    values: {{done: {{colour: 00ff00, in: [620, 460, 10, 10]}}}}\n    {menu}\n"

    def play(self, folder, *steps):
        """Return the words of the failure, if there is one."""
        text = self.stage(folder) + "steps:\n" + "".join(f"  - {step}\n" for step in (*steps, "wait: 500ms"))
        try:
            with reading_at_once():
                play(write(folder, text), self, sensors=[self.sensor])
        except bot.RunError as error:
            return str(error)
        return ""


class DrawnMenuGame(MenuGame, Source):
    """The same, seen only by its pixels."""

    def __init__(self, layout, *, is_through_a_card=False, **others):
        super().__init__(layout, **others)
        self.sensor, self._is_through_a_card = SeeingSensor(self, lambda: self.clock.elapsed / 1000), is_through_a_card
        self._frames = {}

    def newest(self):
        state = repr((*self.showing(), bool(self.chosen)))
        if state not in self._frames:
            pixels = self._drawn()
            self._frames[state] = Frame(card(pixels) if self._is_through_a_card else pixels, 0, len(self._frames))
        return self._frames[state]

    def _cursor_picture(self):
        """A card blurs a thin outline into what lies round it, so some of that is cut out too."""
        arrow = super()._cursor_picture()
        return pasted(np.full((22, 22, 3), _PAPER[::-1], np.uint8), arrow, 2, 2) if self._is_through_a_card else arrow

    def _drawn(self):
        (rows, cursor), kind = self.showing(), self.layout.cursor
        draw = ImageDraw.Draw(image := Image.new("RGB", (640, 480), _PAPER))
        for r, row in enumerate(rows):
            for c, text in enumerate(row):
                x, y, is_on = 40 + c * _PITCH[0], 20 + r * _PITCH[1], (r, c) == cursor
                if is_on and "bar" in kind:
                    draw.rectangle((x - 8, y - 4, x + _PITCH[0] - 24, y + 22), _BAR)
                if is_on and kind == "pointer":
                    draw.polygon([(x - 20, y + 3), (x - 9, y + 9), (x - 20, y + 15)], _GOLD)
                if is_on and kind == "picture":
                    image.paste(_arrow(), (x - 24, y), _arrow())
                ink = _GOLD if is_on and kind == "letters" else _DIM if kind == "brighter" and not is_on else _INK
                draw.text((x, y), text, ink, ImageFont.load_default(15))
        if self.chosen:
            draw.rectangle((610, 450, 640, 480), (0, 255, 0))
        return np.ascontiguousarray(np.array(image)[..., ::-1])


@functools.cache
def _arrow():
    draw = ImageDraw.Draw(image := Image.new("RGBA", (18, 18)))
    draw.polygon([(1, 5), (8, 5), (8, 1), (16, 9), (8, 17), (8, 13), (1, 13)], (230, 60, 60), (255, 255, 255))
    return image


class _AtOnce(Executor):
    def submit(self, work, *arguments):
        (future := Future()).set_result(work(*arguments))
        return future


@contextlib.contextmanager
def reading_at_once():
    """Read text in no time, since a fake clock waits for no thread."""
    with mock.patch("bot.ocr.reader.background", _AtOnce):
        yield


def trial(seed, folder, kind=MenuGame, **options):
    """Pick a random entry of a random menu. Return `right`, `wrong` or the words of the failure."""
    rng = random.Random(seed)
    layout = Layout.at_random(rng)
    game, wanted = kind(layout, seed=seed, drops=0.15, doubles=0.15, **options), rng.choice(layout.names)
    failure = game.play(folder, f"{{pick: {wanted}, menu: items, until: done > 0}}")
    return "wrong" if game.chosen not in ([], [wanted]) or not (failure or game.chosen) else failure or "right"
