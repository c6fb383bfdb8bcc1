"""A plan as a table, a row for each step that takes time and each wait for an `at`. Any length will do.

What hooks and steps decided stands between the rows. A hook's steering takes one line a row, however often it turns.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from bot.errors import printable
from bot.formatting import plural, show_ms
from bot.gamepad import Button
from bot.geometry import show_point
from bot.planner.interface import Body
from bot.planner.plan import Plan
from bot.planner.records import Event, PlannedHold, Purpose

_HEADINGS = ("line", "starts", "lasts", "step", "LR", "UD", "ends at", "also held")
_WIDTHS = (5, 9, 16, 22, 17, 16, 16, 0)
_RIGHT_ALIGNED = 3
_MOST_TURNS = 6
_DPAD = frozenset({Button.LEFT, Button.RIGHT, Button.UP, Button.DOWN})
_MOST_BODIES = 30


def table_lines(plan: Plan, holds: Iterable[PlannedHold]) -> Iterator[str]:
    """`plan` has been run to its end, and gave `holds`."""
    if plan.all_bodies:
        yield from _body_lines(plan.all_bodies)
        yield ""
    yield _line(_HEADINGS)
    for _, group in itertools.groupby(holds, key=lambda hold: (hold.run, hold.purpose is Purpose.SLACK)):
        first, *rest = row = list(group)
        yield from _decisions(first.events)  # they ended the row before, or began this one
        yield from map(_line, _row(row))
        if plan.sequence.hooks:
            yield from _steering(row)
        if later := [event for hold in rest for event in hold.events]:
            yield from _decisions(later)
    yield from _decisions(plan.last_events)


def _body_lines(bodies: list[Body]) -> Iterator[str]:
    shown = [(printable(body.name), body) for body in bodies[:_MOST_BODIES]]
    width = max(4, *(cell_len(name) for name, _ in shown))
    yield f"{'body':{width}}  radius  where"
    for name, body in shown:
        where = ("patrols " if body.top_speed else "") + ", ".join(map(show_point, body.route))
        if shape := body.shape:
            corners = ", ".join(map(show_point, shape.points[:8])) + (", ..." if len(shape.points) > 8 else "")
            where = f"{'inside' if shape.is_filled else 'along'} {corners}"
        height = f", z {body.z:g}" if body.z else ""
        yield f"{name}{' ' * (width - cell_len(name))}  {body.radius:6g}  {where}{height}"
    if len(bodies) > len(shown):
        yield f"and {len(bodies) - len(shown):,} more"


def _decisions(events: Iterable[Event]) -> Iterator[str]:
    for event in events:
        if event.line is not None:
            yield _note(event.at_ms, "", str(event), str(event.line))
        elif not event.steers:
            yield _note(event.at_ms, "", f"{event}, at {show_point(event.position)}")


def _steering(holds: list[PlannedHold]) -> Iterator[str]:
    for hook in dict.fromkeys(hold.steered_by for hold in holds if hold.steered_by):
        own = [hold for hold in holds if hold.steered_by == hook]
        ways = [str(way or "nowhere") for way, _ in itertools.groupby(hold.direction for hold in own)]
        more = f" and {plural(len(ways) - _MOST_TURNS, 'more turn')}" if len(ways) > _MOST_TURNS else ""
        lasts = _lasts(sum(hold.ms for hold in own), own)
        yield _note(own[0].at_ms, lasts, f"{hook}: steer {', '.join(ways[:_MOST_TURNS])}{more}")


def _note(at_ms: float, lasts: str, text: str, line: str = "") -> str:
    return _line((line, show_ms(at_ms), lasts, "> " + printable(text), "", "", "", ""))


def _lasts(ms: float, holds: list[PlannedHold]) -> str:
    return f"{ms:.1f} ms" + ("" if holds[0].frames is None else f" {sum(hold.frames or 0 for hold in holds):3}f")


def _line(cells: tuple[str, ...]) -> str:
    padded = []
    for index, (cell, width) in enumerate(zip(cells, _WIDTHS, strict=True)):
        padding = " " * (width - (len(cell) if cell.isascii() else cell_len(cell)))
        padded.append(padding + cell if index < _RIGHT_ALIGNED else cell + padding)
    return "  ".join(padded).rstrip()


def _row(holds: list[PlannedHold]) -> Iterator[tuple[str, ...]]:
    """One line of cells, and a second if the walk went both ways on an axis."""
    first, last = holds[0], holds[-1]
    walked: dict[Button, float] = {}
    held: set[Button] = set()
    for hold in holds:
        way = hold.direction.buttons if hold.direction else frozenset()
        if way and hold.run.stage.walk == "dpad":  # a camera turns the buttons, and a slide needs none
            way = way if way <= hold.state.buttons else hold.state.buttons & _DPAD
        held |= hold.state.buttons - way
        for button in way:
            walked[button] = walked.get(button, 0) + hold.ms
    step = first.run.step
    if first.purpose is Purpose.SLACK:
        words = f"wait until {step.at}"
    else:
        words = str(step)
        held -= step.named_buttons
    lr, ud = (
        [f"{button} {ms:.3f} ms" for button, ms in walked.items() if button in pair] + ["", ""]
        for pair in ((Button.LEFT, Button.RIGHT), (Button.UP, Button.DOWN))
    )
    lasts = _lasts(last.at_ms + last.ms - first.at_ms, holds)
    ends = show_point(last.end) if walked else ""
    yield str(first.line), show_ms(first.at_ms), lasts, words, lr[0], ud[0], ends, " ".join(sorted(held))
    if lr[1] or ud[1]:
        yield "", "", "", "", lr[1], ud[1], "", ""
