"""A stage drawn in text, with Braille dots for the route: two across and four down in each character."""

from __future__ import annotations

import itertools

from rich.segment import Segment
from rich.style import Style

from bot.errors import printable
from bot.geometry import Point
from bot.views.scene import Scene, multiples

_DOTS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
_MOST_SEGMENTS = 2000
FAINT, ROUTE, PLACE = Style(dim=True), Style(color="blue"), Style(color="yellow")

Cell = tuple[str, Style]


class Canvas:
    """What never moves is drawn once. Each frame then costs only the rows in which something does."""

    def __init__(self, scene: Scene, columns: int, rows: int, *, plain: bool) -> None:
        """With `plain` it keeps to ASCII."""
        self._to = to = scene.project(columns * 2 - 2, rows * 4 - 4)
        self._plain = plain
        self._columns, self._rows = int(to.size[0] / 2) + 2, int(to.size[1] / 4) + 2
        self._cells: list[list[Cell]] = [[(" ", FAINT)] * self._columns for _ in range(self._rows)]
        (left, low), (right, high) = scene.bounds()
        step = to.grid_step(7)
        for point in itertools.product(multiples(step, left, right), multiples(step, low, high)):
            self._write(point, "." if plain else "·", FAINT)
        self._trace(list(itertools.islice(scene.segments, _MOST_SEGMENTS)), ROUTE)
        for point in itertools.islice(scene.waypoints, _MOST_SEGMENTS):
            self._write(point, "o", ROUTE + Style(bold=True))
        for name, point in scene.places.items():
            self._write(point, "+" + (printable(name) if name.isascii() else ""), PLACE)
        self._lines = [_join(row) for row in self._cells]

    def _dot(self, point: Point) -> tuple[int, int]:
        x, y = self._to(point)
        return max(0, min(self._columns * 2 - 1, round(x) + 1)), max(0, min(self._rows * 4 - 1, round(y) + 2))

    def _write(self, point: Point, text: str, style: Style) -> None:
        x, y = self._dot(point)
        for column, character in zip(range(x // 2, self._columns), text, strict=False):
            self._cells[y // 4][column] = character, style

    def _trace(self, segments: list[tuple[Point, Point]], style: Style) -> None:
        bits: dict[tuple[int, int], int] = {}
        for start, end in segments:
            (x0, y0), (x1, y1) = self._dot(start), self._dot(end)
            count = max(abs(x1 - x0), abs(y1 - y0), 1)
            for index in range(count + 1):
                x, y = round(x0 + (x1 - x0) * index / count), round(y0 + (y1 - y0) * index / count)
                bits[x // 2, y // 4] = bits.get((x // 2, y // 4), 0) | _DOTS[x % 2][y % 4]
        for (column, row), pattern in bits.items():
            self._cells[row][column] = "*" if self._plain else chr(0x2800 + pattern), style

    def lines(self, movers: list[tuple[Point, Cell]]) -> list[list[Segment]]:
        changed: dict[int, list[Cell]] = {}
        for point, cell in movers:
            x, y = self._dot(point)
            changed.setdefault(y // 4, list(self._cells[y // 4]))[x // 2] = cell
        return [_join(changed[index]) if index in changed else line for index, line in enumerate(self._lines)]


def _join(cells: list[Cell]) -> list[Segment]:
    runs = itertools.groupby(cells, key=lambda cell: cell[1])
    return [Segment("".join(character for character, _ in run), style) for style, run in runs]
