"""A plan as a picture: the route on each stage, above a lane for each button."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from bot.errors import printable
from bot.gamepad import CENTRE, Button
from bot.geometry import Point
from bot.planner.plan import Plan
from bot.planner.records import PlannedHold
from bot.player.report import show_ms
from bot.views.scene import Scene, multiples, scenes

_WIDTH, _LEFT, _RIGHT = 760, 84, 36
_INNER = _WIDTH - _LEFT - _RIGHT
_LANE = 20
_MOST_LABELS = 60
_STYLE = """
text { font: 12px system-ui, sans-serif; fill: #6b7280 }
.paper { fill: #fff } .strong { fill: #1f2937; font-weight: 600 } .title { font-size: 16px }
.grid { stroke: #e5e7eb; fill: none } .end { text-anchor: end } .middle { text-anchor: middle }
.route { stroke: #3b82f6; stroke-width: 2.5; fill: none; stroke-linecap: round }
.waypoint, .press { fill: #3b82f6 } .start { fill: #16a34a } .place { stroke: #d97706; stroke-width: 2; fill: none }
@media (prefers-color-scheme: dark) {
  .paper { fill: #111827 } text { fill: #9ca3af } .strong { fill: #f3f4f6 } .grid { stroke: #2b3546 }
}
"""


def draw_svg(plan: Plan, holds: list[PlannedHold]) -> str:
    """`plan` has been run to its end, and gave `holds`."""
    length = show_ms(plan.duration_ms) + (", cut short" if plan.truncated else "")
    parts = [_text((_LEFT, 30), plan.sequence.title, "strong title"), _text((_WIDTH - _RIGHT, 30), length, "end")]
    top = 56.0
    for scene in scenes(plan.sequence, holds).values():
        if scene.segments or scene.stage.size:
            parts += [f'<g transform="translate({_LEFT} {top:.0f})">', *_stage(scene), "</g>"]
            top += scene.project(_INNER, 440).size[1] + 44
    lanes = _lanes(holds)
    parts += [f'<g transform="translate({_LEFT} {top:.0f})">', *_timeline(lanes, plan.duration_ms or 1), "</g>"]
    height = round(top + len(lanes) * _LANE + 36)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
            f'viewBox="0 0 {_WIDTH} {height}">',
            f"<style>{_STYLE}</style>",
            '<rect class="paper" width="100%" height="100%"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _text(at: Point, text: str, style: str = "") -> str:
    return f'<text x="{at[0]:.1f}" y="{at[1]:.1f}" class="{style}">{escape(printable(text[:80]))}</text>'


def _circle(at: Point, radius: float, style: str) -> str:
    return f'<circle cx="{at[0]:.1f}" cy="{at[1]:.1f}" r="{radius:.1f}" class="{style}"/>'


def _path(segments: list[tuple[Point, Point]], style: str) -> str:
    moves = "".join(f"M{a[0]:.1f} {a[1]:.1f}L{b[0]:.1f} {b[1]:.1f}" for a, b in segments)
    return f'<path class="{style}" d="{moves}"/>'


def _stage(scene: Scene) -> Iterator[str]:
    to = scene.project(_INNER, 440)
    (left, low), (right, high) = scene.bounds()
    step = to.grid_step(14)
    columns = [(to((x, low)), to((x, high))) for x in (*multiples(step, left, right), left, right)]
    rows = [(to((left, y)), to((right, y))) for y in (*multiples(step, low, high), low, high)]
    yield _path(columns + rows, "grid")
    for x in multiples(to.grid_step(40), left, right):
        yield _text((to((x, low))[0], to.size[1] + 18), f"{x:g}", "middle")
    for y in multiples(to.grid_step(40), low, high):
        yield _text((-10, to((left, y))[1] + 4), f"{y:g}", "end")
    yield _path([(to(a), to(b)) for a, b in scene.segments], "route")
    for name, point in scene.places.items():
        x, y = to(point)
        yield _circle((x, y), 8, "place") + _text((x + 12, y + 18), name, "strong")
    for point, line in scene.waypoints.items() if len(scene.waypoints) <= _MOST_LABELS else ():
        x, y = to(point)
        yield _circle((x, y), 4.5, "waypoint") + _text((x + 9, y - 9), f"line {line}")
    x, y = to(scene.start)
    yield _circle((x, y), 6, "start") + _text((x - 10, y - 9), "start", "strong end")


def _lanes(holds: list[PlannedHold]) -> dict[str, list[list[float]]]:
    """For each button and stick that is used, the [start, end] of its presses."""
    lanes: dict[str, list[list[float]]] = {name: [] for name in (*Button, "left stick", "right stick")}
    for hold in holds:
        state = hold.state
        sticks = [name for name, tilt in (("left stick", state.left), ("right stick", state.right)) if tilt != CENTRE]
        for name in (*state.buttons, *sticks):
            presses = lanes[name]
            if presses and hold.at_ms - presses[-1][1] < 1e-6:
                presses[-1][1] = hold.at_ms + hold.ms
            else:
                presses.append([hold.at_ms, hold.at_ms + hold.ms])
    return {name: presses for name, presses in lanes.items() if presses}


def _timeline(lanes: dict[str, list[list[float]]], total_ms: float) -> Iterator[str]:
    scale, bottom = _INNER / total_ms, len(lanes) * _LANE
    step = next(d * 10**power for power in range(30) for d in (1, 2, 5) if d * 10**power * scale >= 60)
    ticks = multiples(step, 0, total_ms)
    yield _path([((tick * scale, 0), (tick * scale, bottom)) for tick in ticks], "grid")
    for tick in ticks:
        yield _text((tick * scale, bottom + 16), f"{tick / 1000:g} s", "middle")
    for index, (name, presses) in enumerate(lanes.items()):
        yield _text((-10, index * _LANE + 14), name, "end")
        bars = dict.fromkeys((round(start * scale, 1), round((end - start) * scale, 1)) for start, end in presses)
        for x, width in bars:
            yield f'<rect class="press" x="{x}" y="{index * _LANE + 4}" width="{max(width, 1)}" height="12" rx="2"/>'
