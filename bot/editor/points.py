"""These functions write numbers and points, and move a written point without touching what has not changed."""

from __future__ import annotations

import re
from typing import Annotated

from pydantic import Field

from bot.geometry import Point
from bot.rewriting.outline import Part
from bot.rewriting.splicing import Splice
from bot.sequence import limits
from bot.sequence.quantities import parse_number
from bot.sequence.spelling import fold

Number = Annotated[float, Field(ge=-limits.NUMBER, le=limits.NUMBER)]
Figure = Annotated[str, Field(pattern=r"^-?([0-9]{1,12} )?[0-9]{1,12}/[1-9][0-9]{0,11}$")]
"""This is a fraction as a person typed it, which is written in place of its decimals."""
Figures = tuple[Figure | None, Figure | None]
_NUMBER = re.compile(r"[-+−－]?[\d.．/]+")
_SAME = 1e-6


def spelt_number(value: float) -> str:
    return f"{round(value, 4) + 0.0:.14g}"


def spelt_point(point: Point) -> str:
    return f"[{spelt_number(point[0])}, {spelt_number(point[1])}]"


def value_of(text: str) -> float | None:
    try:
        return float(parse_number(text))
    except ValueError:
        return None


def axes_of(text: str, point: Part) -> list[Splice]:
    """Give where a point's x and y are written and how, or nothing if it is a name or an alias."""
    if point.kind == "value":
        found = [(*number.span(), number[0]) for number in _NUMBER.finditer(text, point.start, point.end)]
        return found if len(found) == 2 and not fold(point.text)[:1].isalpha() else []
    axes = [point.get("x"), point.get("y")] if point.kind == "mapping" else point.parts[:2]
    return [(*axis.span, axis.text) for axis in axes if axis] if len(axes) == 2 and all(axes) else []


def moved(text: str, point: Part, to: Point, figures: Figures = (None, None)) -> list[Splice]:
    """Only the numbers that change are written anew, so the point keeps its style."""
    if not (axes := axes_of(text, point)):
        return [(point.start, point.end, spelt_point(to))]
    return [
        (start, end, figure or spelt_number(new))
        for (start, end, written), new, figure in zip(axes, to, figures, strict=True)
        if (old := value_of(written)) is None or abs(old - new) > _SAME
    ]
