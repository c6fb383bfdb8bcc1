"""A plan as JSON, written one hold at a time."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import lru_cache

from bot.gamepad import PadState, state_as_json
from bot.planner.plan import Plan, all_events
from bot.planner.records import Event, PlannedHold, Purpose


def tidy(value: float, digits: int = 3) -> float:
    value = round(value, digits)
    return int(value) if value == int(value) else value


@lru_cache(maxsize=1024)
def _state(state: PadState) -> str:
    return json.dumps(state_as_json(state))[1:-1]


def _event(event: Event) -> dict[str, object]:
    of_a_step = {"line": event.line, "guess": event.is_guess} if event.line else {}
    return {"at_ms": tidy(event.at_ms), "hook": event.hook, "answer": event.answer, **of_a_step}


def json_lines(plan: Plan, holds: list[PlannedHold]) -> Iterator[str]:
    """`plan` has been run to its end, and gave `holds`."""
    head: dict[str, object] = {
        "duration_ms": tidy(plan.duration_ms),
        "end": [tidy(value, 6) for value in plan.end],
        "truncated": plan.truncated,
        "events": [_event(event) for event in all_events(plan, holds)],
    }
    if plan.variables:
        head["variables"] = plan.variables
    yield json.dumps(head)[:-1] + ', "holds": ['
    for hold in holds:
        frames = "null" if hold.frames is None else hold.frames
        wait = ', "wait": "enter"' if hold.purpose is Purpose.ENTER else ""
        yield (
            f' {{"at_ms": {tidy(hold.at_ms)}, "ms": {tidy(hold.ms)}, "frames": {frames}, '
            f'{_state(hold.state)}, "line": {hold.line}{wait}}}{"" if hold is holds[-1] else ","}'
        )
    yield "]}"
