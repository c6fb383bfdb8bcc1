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
from bot.planner.records import Cue, PlanFailure, PlannedHold
from bot.sequence.faults import Fault, SequenceError, Source, in_order
from bot.sequence.loader import collector_paused, read_sequence
from bot.sequence.model import Sequence
from bot.sequence.stage import Stage
from bot.sequence.steps import Move, Repeat, Step, To, Warp
from bot.views.wording import describe_step

CUT_MS = 120_000
"""Of an endless sequence."""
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
            plan = Plan(sequence, cut_ms=CUT_MS, keep_going=True)
            syncs = _note_syncs(plan)
            holds = _holds(plan, faults)
            view = {"faults": _faults(faults if text.strip() else [], source), "plan": _plan(plan, holds, syncs)}
            return view, sequence.files


def _note_syncs(plan: Plan) -> list[tuple[float, float]]:
    """A list that fills as the plan goes: each time at which the clock for `at` is set, and when it then reads 0."""
    syncs = [(0.0, 0.0)]

    def note(cue: Cue) -> None:
        if plan.sync_ms != syncs[-1][1]:
            syncs.append((plan.duration_ms, plan.sync_ms))

    if plan.sequence.tempo:
        plan.tell(note)
    return syncs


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


def _plan(plan: Plan, holds: list[PlannedHold], syncs: list[tuple[float, float]]) -> Json:
    sequence = plan.sequence
    stages = {stage: index for index, stage in enumerate(sequence.stages)}
    own = [step for step in sequence.all_steps() if step.where.source is sequence.source]
    own.sort(key=operator.attrgetter("where.line", "where.column"))
    states, rows = _rows(holds, own, stages)
    first = {hold.cue.step: hold for hold in reversed(holds)}
    rate, start = sequence.stage.rate, sequence.start[0]
    stage, steps = sequence.stage, []
    last = _last_steps(sequence)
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
        "stages": [_stage(sequence, stage, last.get(stage)) for stage in stages],
        "syncs": syncs,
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


def _last_steps(sequence: Sequence) -> dict[Stage, Step]:
    """For each stage, the step that a new waypoint follows unless another is chosen."""
    last: dict[Stage, Step] = {}
    stage, track = sequence.stage, iter(sequence.steps)
    while step := next(track, None):
        if isinstance(step, Repeat) and step.never_ends:
            track = iter(step.steps)
            continue
        if isinstance(step, Warp) and step.stage:
            stage = step.stage
        last[stage] = step
    return last


def _stage(sequence: Sequence, stage: Stage, last: Step | None) -> Json:
    path = stage.where.source.path if stage.where and stage.where.source is not sequence.source else None
    folder = sequence.source.path.parent
    return {
        "name": stage.name or (path.name if path else ""),
        "file": path and (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix(),
        "size": stage.size,
        "origin": stage.origin,
        "radius": stage.radius,
        "places": stage.places | sequence.places,
        "last_step": last and ("end" if last is sequence.steps[-1] else f"{last.where.line}:{last.where.typed_column}"),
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
