"""A plan as the page draws it. Text with faults still gives as much of a plan as can be made."""

from __future__ import annotations

import itertools
import operator
import threading
from pathlib import Path
from typing import Any

from bot.editor.reparsing import Reparser
from bot.gamepad import PadState, state_as_json
from bot.geometry import Point
from bot.planner.interface import Body
from bot.planner.plan import Plan, all_events
from bot.planner.records import PlanFailure, PlannedHold
from bot.sequence.faults import Fault, SequenceError, Source, in_order
from bot.sequence.loader import collector_paused, read_sequence
from bot.sequence.model import Sequence
from bot.sequence.stage import Stage
from bot.sequence.steps import Move, Step, To, Warp
from bot.views.wording import describe_step

_CUT_MS = 120_000  # of an endless sequence
_MOST_HOLDS = 50_000
Json = dict[str, Any]
Row = tuple[float, ...]


class Planner:
    """Plans the texts of one file."""

    def __init__(self, path: Path) -> None:
        self._reparser = Reparser(path)
        self._lock = threading.Lock()

    def view(self, text: str) -> tuple[Json, list[Path]]:
        """The view, and the stage files that it depends on."""
        with self._lock, collector_paused():
            source = self._reparser.source(text)
            try:
                sequence, faults = read_sequence(source, self._reparser.parse)
            except SequenceError as error:
                files = [fault.place.source.path for fault in error.faults]
                return {"faults": _faults(error.faults, source), "plan": None}, files
            plan = Plan(sequence, cut_ms=_CUT_MS, keep_going=True)
            holds = _holds(plan, faults)
            return {
                "faults": _faults(faults if text.strip() else [], source),
                "plan": _plan(plan, holds),
            }, sequence.files


def _holds(plan: Plan, faults: list[Fault]) -> list[PlannedHold]:
    """As many as it gives. What goes wrong is added to `faults`."""
    holds: list[PlannedHold] = []
    try:
        holds.extend(itertools.islice(plan, _MOST_HOLDS))
    except SequenceError as error:
        faults += error.faults
    except PlanFailure as failure:
        faults.append(failure.fault)
    faults += plan.warnings
    if plan.stopped:
        faults.append(Fault(plan.stopped.fault.place, plan.stopped.fault.message, warning=True))
    return holds


def _faults(faults: list[Fault], source: Source) -> list[Json]:
    return [
        {
            "line": fault.place.line,
            "column": fault.place.typed_column,
            "message": fault.message,
            "warning": fault.warning,
            "file": None if fault.place.source.path == source.path else fault.place.source.path.name,
        }
        for fault in in_order(faults)
    ]


def _plan(plan: Plan, holds: list[PlannedHold]) -> Json:
    sequence = plan.sequence
    stages = {stage: index for index, stage in enumerate(sequence.stages)}
    own = [step for step in sequence.all_steps() if step.where.source is sequence.source]
    own.sort(key=operator.attrgetter("where.line", "where.column"))
    states, rows = _rows(holds, own, stages)
    first = {hold.cue.step: hold for hold in reversed(holds)}
    rate, start = sequence.stage.rate, sequence.start[0]
    stage, steps = sequence.stage, []
    for step in own:
        hold = first.get(step)
        stage = hold.cue.stage if hold else (isinstance(step, Warp) and step.stage) or stage
        steps.append(_step(sequence, step, hold, stage, stages[stage]))
    return {
        "duration_ms": plan.duration_ms,
        "truncated": plan.truncated or len(holds) == _MOST_HOLDS,
        "rate": rate and float(rate),
        "tempo": sequence.tempo and float(sequence.tempo),
        "start": _located(sequence, start, sequence.stage) or (0, 0),
        "stages": [_stage(sequence, stage) for stage in stages],
        "steps": steps,
        "states": [state_as_json(state) for state in states],
        "holds": rows,
        "events": [
            {"at_ms": event.at_ms, "hook": event.hook, "answer": event.answer, "point": event.position}
            for event in all_events(plan, holds)
        ],
        "bodies": [_body(sequence, body, holds) for body in plan.all_bodies],
    }


def _rows(holds: list[PlannedHold], own: list[Step], stages: dict[Stage, int]) -> tuple[list[PadState], list[Row]]:
    """The states that occur, and for each hold the numbers that `withNamedHolds` in plan.js names."""
    indices = {step: index for index, step in enumerate(own)}
    by_line = {step.where.line: index for step, index in indices.items()}
    states: dict[PadState, int] = {}
    by_identity: dict[int, int] = {}  # holds share their states, and hashing one is slow
    rows: list[Row] = []
    for hold in holds:
        cue, (x0, y0), (x1, y1) = hold.cue, hold.start, hold.end
        if (state := by_identity.get(id(hold.state))) is None:
            state = by_identity[id(hold.state)] = states.setdefault(hold.state, len(states))
        step = indices[cue.step] if cue.step in indices else by_line.get(hold.line, -1)
        steered = 1 if hold.steered_by else 0
        rows.append((hold.at_ms, hold.ms, state, step, x0, y0, x1, y1, stages.get(cue.stage, 0), steered))
    return list(states), rows


def _located(sequence: Sequence, target: Point | str, stage: Stage) -> Point | None:
    return sequence.place(target, stage) if isinstance(target, str) else target


def _stage(sequence: Sequence, stage: Stage) -> Json:
    file = stage.where.source.path.name if stage.where and stage.where.source is not sequence.source else ""
    places = stage.places | sequence.places
    return {
        "name": stage.name or file,
        "size": stage.size,
        "origin": stage.origin,
        "radius": stage.radius,
        "places": places,
    }


def _step(sequence: Sequence, step: Step, hold: PlannedHold | None, stage: Stage, stage_index: int) -> Json:
    target = step.to if isinstance(step, To) else step.warp if isinstance(step, Warp) else None
    written = _located(sequence, target, stage) if target else None
    point = written or (hold and hold.cue.target)
    line, column = step.where.line, step.where.typed_column
    return {
        "id": f"{line}:{column}",
        "line": line,
        "column": column,
        "text": describe_step(step),
        "point": point,
        "at_ms": hold and hold.at_ms,
        "movable": bool(written or (point and isinstance(step, Move))),
        "stage": stage_index,
    }


def _body(sequence: Sequence, body: Body, holds: list[PlannedHold]) -> Json:
    runs = (list(run) for gone, run in itertools.groupby(holds, lambda hold: body.name not in hold.bodies) if gone)
    where = sequence.bodies[body.name].where
    return {
        "name": body.name,
        "line": where.line if where else 1,
        "radius": body.radius,
        "route": body.route,
        "times": body.times_ms,
        "absent": [(run[0].at_ms, run[-1].at_ms + run[-1].ms) for run in runs] if sequence.hooks else [],
    }
