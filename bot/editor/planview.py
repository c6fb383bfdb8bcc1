"""A plan as the page draws it. Text with faults still gives as much of a plan as can be made."""

from __future__ import annotations

import itertools
from pathlib import Path

from bot.editor.lanes import Lanes
from bot.editor.opened import is_stage, read_opened
from bot.editor.stepview import Json, StepViews, located, place_named
from bot.editor.touching import touch_of
from bot.editor.walls import shaped_walls
from bot.files import stamp
from bot.gamepad import Button, PadState, state_as_json
from bot.geometry import Point
from bot.geometry.shapes import Shape
from bot.planner.interface import Body
from bot.planner.plan import Plan, all_events
from bot.planner.records import PlanFailure, PlannedHold
from bot.sequence.faults import Fault, SequenceError, Source, in_order
from bot.sequence.loader import collector_paused
from bot.sequence.model import Sequence
from bot.sequence.stage import Stage
from bot.sequence.variables import listed
from bot.sequence.walls import Wall

CUT_MS = 120_000
"""Of an endless sequence."""
_MOST_HOLDS = 50_000
_MOST_CHANGES = 5000
_MOST_BOXES = 50_000


def view_of(source: Source) -> tuple[Json, list[Path]]:
    """Give the view, and the stage files that it depends on."""
    with collector_paused():
        try:
            sequence, faults = read_opened(source)
        except SequenceError as error:
            files = [fault.place.source.path for fault in error.faults]
            return {"faults": _faults(error.faults, source), "plan": None}, files
        plan = Plan(sequence, cut_ms=CUT_MS, keep_going=True)
        lanes = Lanes(plan)
        if in_a_stage := is_stage(source):  # its routines cannot be planned without a sequence
            faults += sequence.warnings
        view = _plan(plan, [] if in_a_stage else _holds(plan, faults), StepViews(sequence), lanes)
        view["is_stage"] = in_a_stage
        return {"faults": _faults(faults if source.text.strip() else [], source), "plan": view}, sequence.files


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


def _plan(plan: Plan, holds: list[PlannedHold], steps: StepViews, lanes: Lanes) -> Json:
    sequence, events = plan.sequence, all_events(plan, holds)[:_MOST_HOLDS]
    rate, start = sequence.stage.rate, sequence.start[0]
    states, numbers = _numbers(holds, steps)
    views, starts = steps.of(holds)
    return lanes.as_json(holds, events, steps) | {
        "duration_ms": plan.duration_ms,
        "truncated": plan.truncated or len(holds) == _MOST_HOLDS,
        "rate": rate and float(rate),
        "tempo": sequence.tempo and float(sequence.tempo),
        "start": located(sequence, start, sequence.stage) or (0, 0),
        "start_place": place_named(sequence, start, sequence.stage),
        "has_start": bool(sequence.start[1]),
        "stages": [_stage(plan, stage) | steps.about(stage) for stage in steps.stages],
        "instead": steps.instead(),
        "steps": views,
        "step_starts": starts,
        "buttons": list(Button),
        "states": [state_as_json(state) for state in states],
        "holds": numbers,
        "events": [
            {"at_ms": event.at_ms, "hook": event.hook, "answer": event.answer, "point": event.position}
            for event in events
        ],
        "body_names": list(sequence.all_bodies),
        "value_names": _value_names(sequence),
        "routine_names": sorted({name for owner in (sequence, *sequence.stages) for name in owner.routines}),
        "screen_names": sorted({screen.name for screen in sequence.all_screens()}),
        "menu_names": sorted({name for stage in sequence.stages if stage.screen for name in stage.screen.menus or ()}),
        "variable_names": list(sequence.vars),
        "variables": _variables(plan, holds),
        "bodies": [_body(sequence, body, holds) for body in plan.all_bodies if _is_editable(sequence, body)],
    }


def _value_names(sequence: Sequence) -> list[str]:
    """Give the names that a condition can use."""
    groups = [sequence.vars, sequence.derived, *(stage.value_names for stage in sequence.stages)]
    return sorted({name for group in groups for name in group})


def _variables(plan: Plan, holds: list[PlannedHold]) -> list[Json]:
    """Give the variables in words, from each time at which they change."""
    if not plan.variables:
        return []
    changes = [next(same) for _, same in itertools.groupby(holds, lambda hold: id(hold.variables))]
    moments = [*((hold.at_ms, hold.variables) for hold in changes[:_MOST_CHANGES]), (plan.duration_ms, plan.variables)]
    return [{"at_ms": at_ms, "text": listed(variables)[:300]} for at_ms, variables in moments]


def _numbers(holds: list[PlannedHold], steps: StepViews) -> tuple[list[PadState], list[float]]:
    """The states that occur, and for one hold after another the numbers that `withNamedHolds` in plan.js names."""
    states: dict[PadState, int] = {}
    by_identity: dict[int, int] = {}  # holds share their states, and hashing one is slow
    numbers: list[float] = []
    run, step, stage = None, 0, 0
    for hold in holds:
        if hold.run is not run:
            run = hold.run
            step, stage = steps.indices.get(run.step, -1), steps.stages.get(run.stage, 0)
            step = steps.by_line.get(run.line, -1) if step < 0 else step
        if (state := by_identity.get(id(hold.state))) is None:
            state = by_identity[id(hold.state)] = states.setdefault(hold.state, len(states))
        (x0, y0), (x1, y1) = hold.start, hold.end
        numbers += hold.at_ms, hold.ms, state, step, x0, y0, x1, y1, stage, 1 if hold.steered_by else 0
    return list(states), numbers


def _stage(plan: Plan, stage: Stage) -> Json:
    sequence = plan.sequence
    path = stage.where.source.path if stage.where and stage.where.source is not sequence.source else None
    folder = sequence.source.path.parent
    return {
        "name": stage.name or (path.name if path else ""),
        "file": path and (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix(),
        "written_at": stage.where and not path and [stage.where.line, stage.where.typed_column],
        "size": stage.size,
        "origin": stage.origin,
        "radius": stage.radius,
        "places": stage.places | sequence.places,
        "filed_places": [name for name in stage.places if path and name not in sequence.places],
        "walls": [*(_wall(wall, sequence) for wall in shaped_walls(stage)), *map(_trail, stage.trails)],
        "map": _map_version(stage),
        "map_boxes": [box for grid in stage.grids for box in grid.boxes[:_MOST_BOXES].tolist()],
        "map_bounds": [grid.bounds for grid in stage.grids],
        "fixed_bodies": [_fixed(sequence, body) for body in plan.bodies_on(stage) if not _is_editable(sequence, body)],
    }


def _map_version(stage: Stage) -> str | None:
    """Return text that changes whenever the stage's map does, if it has one."""
    position = stage.screen and stage.screen.position
    ground = position and position.ground()
    return str((ground.path, stamp(ground.path), position.offset, position.scale)) if position and ground else None


def _is_editable(sequence: Sequence, body: Body) -> bool:
    """Only the sequence's own spheres can be dragged. The page draws the others with their stage."""
    return body.name in sequence.bodies and not body.shape


def _wall(wall: Wall, sequence: Sequence) -> Json:
    assert wall.shape and wall.where
    line = wall.where.line if wall.where.source is sequence.source else None
    return wall.shape._asdict() | {"kind": "box" if wall.box else "line" if wall.line else "polygon", "line": line}


def _trail(points: tuple[Point, ...]) -> Json:
    """The page selects and changes a trail as it does a wall that is a line."""
    return {"kind": "trail", "points": points, "is_filled": False, "radius": 0, "line": None}


def _fixed(sequence: Sequence, body: Body) -> Json:
    shape = body.shape or Shape(body.route[:1], radius=body.radius)
    return shape._asdict() | {"name": body.name, "label_at": body.route[0], "touch": touch_of(sequence, body.name)}


def _body(sequence: Sequence, body: Body, holds: list[PlannedHold]) -> Json:
    runs = (list(run) for gone, run in itertools.groupby(holds, lambda hold: body.name not in hold.bodies) if gone)
    where = sequence.bodies[body.name].where
    return {
        "name": body.name,
        "line": where.line if where else 1,
        "radius": body.radius,
        "touch": touch_of(sequence, body.name),
        "route": body.route,
        "times": body.times_ms,
        "absent": [(run[0].at_ms, run[-1].at_ms + run[-1].ms) for run in runs] if sequence.hooks else [],
    }
