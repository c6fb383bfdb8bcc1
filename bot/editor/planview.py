"""A plan as the page draws it. Text with faults still gives as much of a plan as can be made."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Any

from bot.errors import WaypadError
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


def plan_view(path: Path, text: str) -> tuple[Json, list[Path]]:
    """The view, and the stage files that it depends on."""
    source = Source(path, text)
    with collector_paused():
        try:
            sequence, faults = read_sequence(source)
        except SequenceError as error:
            return {"faults": _faults(error.faults, source), "plan": None}, [f.place.source.path for f in error.faults]
        plan = Plan(sequence, cut_ms=_CUT_MS, keep_going=True)
        holds: list[PlannedHold] = []
        try:
            holds.extend(itertools.islice(plan, _MOST_HOLDS))
        except SequenceError as error:
            faults += error.faults
        except PlanFailure as failure:
            faults.append(failure.fault)
        except WaypadError:
            pass
        faults += plan.warnings
        if plan.stopped:
            faults.append(Fault(plan.stopped.fault.place, plan.stopped.fault.message, warning=True))
        return {"faults": _faults(faults if text.strip() else [], source), "plan": _plan(plan, holds)}, sequence.files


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
    own = sorted(
        (step for step in sequence.all_steps() if step.where.source is sequence.source),
        key=lambda step: (step.where.line, step.where.column),
    )
    indices = {step: index for index, step in enumerate(own)}
    by_line = {step.where.line: index for step, index in indices.items()}
    states: dict[PadState, int] = {}
    first: dict[Step, PlannedHold] = {}
    by_identity: dict[int, int] = {}  # holds share their states, and hashing one is slow
    rows = []
    for hold in holds:
        cue = hold.cue
        first.setdefault(cue.step, hold)
        if (state := by_identity.get(id(hold.state))) is None:
            state = by_identity[id(hold.state)] = states.setdefault(hold.state, len(states))
        index = indices.get(cue.step, by_line.get(hold.line, -1))
        rows.append(
            (
                hold.at_ms,
                hold.ms,
                state,
                index,
                *hold.start,
                *hold.end,
                stages.get(cue.stage, 0),
                int(bool(hold.steered_by)),
            )
        )
    rate, start = sequence.stage.rate, sequence.start[0]
    stage, steps = sequence.stage, []
    for step in own:
        stage = first[step].cue.stage if step in first else (isinstance(step, Warp) and step.stage) or stage
        steps.append(_step(sequence, step, first.get(step), stage) | {"stage": stages[stage]})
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


def _step(sequence: Sequence, step: Step, hold: PlannedHold | None, stage: Stage) -> Json:
    target = step.to if isinstance(step, To) else step.warp if isinstance(step, Warp) else None
    written = _located(sequence, target, stage) if target else None
    point = written or (hold and hold.cue.target)
    column = step.where.typed_column
    return {
        "id": f"{step.where.line}:{column}",
        "line": step.where.line,
        "column": column,
        "text": describe_step(step),
        "point": point,
        "at_ms": hold and hold.at_ms,
        "movable": bool(written or (point and isinstance(step, Move))),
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
