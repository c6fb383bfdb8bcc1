"""A journal's streams, boiled down to what its report shows, in bounded memory."""

from __future__ import annotations

import contextlib
import itertools
from collections import defaultdict, deque
from dataclasses import dataclass, field, replace
from pathlib import Path

from bot.errors import WaypadError
from bot.geometry import Point
from bot.night.format import FILES, Failure, Happening, Press, RoutePoint, Summary
from bot.night.streams import read_stream
from bot.night.trips import Trips
from bot.planner.excerpt import Excerpt
from bot.planner.plan import Plan
from bot.player.report import Lateness, Report
from bot.sequence.faults import Place
from bot.sequence.loader import read_sequence
from bot.sequence.source import read_source
from bot.sequence.start import started
from bot.views.scene import Scene, scenes

BARS = 96
_LAST_EVENTS, _LAST_MESSAGES, _LAST_FAILURES = 40, 200, 3
_MOST_STEPS = 1000
_MOST_DOTS = 20_000
_PLANNED_HOLDS, _PLANNED_MS = 20_000, 600_000


@dataclass
class StepFailures:
    count: int = 0
    retries: int = 0
    last: deque[tuple[float, Failure]] = field(default_factory=lambda: deque(maxlen=_LAST_FAILURES))


class EventDigest:
    """A journal's failures by step, its ways to screens, and its last messages and decisions."""

    def __init__(self, folder: Path) -> None:
        self.failures: defaultdict[str, StepFailures] = defaultdict(StepFailures)
        self.messages: deque[Happening] = deque(maxlen=_LAST_MESSAGES)
        self.last: deque[Happening] = deque(maxlen=_LAST_EVENTS)
        self.message_count = 0
        self.trips = Trips()
        for event in read_stream(folder, Happening):
            self.trips.add(event)
            if event.line is not None or not event.text.startswith("steer "):
                self.last.append(event)
            if event.is_spoken:
                self.messages.append(event)
                self.message_count += 1
            if (failure := event.failure) and (failure.place in self.failures or len(self.failures) < _MOST_STEPS):
                step = self.failures[failure.place]
                step.count, step.retries = step.count + 1, step.retries + failure.is_retried
                step.last.append((event.at_ms, failure))


def lateness_of(folder: Path, played_ms: float) -> tuple[Report, list[float]]:
    """Give the usual figures, and the worst lateness in each of some equal parts of the run."""
    lateness, report, worst = Lateness(), Report(), [0.0] * BARS
    for press in read_stream(folder, Press):
        lateness.add(late := press.sent_ms - press.planned_ms, press.line)
        bar = max(0, min(BARS - 1, int(BARS * press.planned_ms / max(1, played_ms))))
        worst[bar], report.changes = max(worst[bar], late), report.changes + 1
    lateness.write_to(report)
    return report, worst


def routes_of(folder: Path, summary: Summary) -> list[Scene]:
    """Give each stage with the route that a blind plan takes, and the points at which the character was seen."""
    walked: dict[int, dict[Point, None]] = {}
    strides: dict[int, int] = {}
    for number, seen in enumerate(read_stream(folder, RoutePoint)):
        if number % strides.setdefault(seen.stage, 1) == 0 and seen.stage < _MOST_STEPS:
            dots = walked.setdefault(seen.stage, {})
            dots[seen.x, seen.y] = None
            if len(dots) > _MOST_DOTS:  # every other one goes, now and from now on
                walked[seen.stage], strides[seen.stage] = dict.fromkeys(list(dots)[::2]), 2 * strides[seen.stage]
    try:
        plan = _blind_plan(folder, summary, next(iter(walked.get(0, ())), None))
    except WaypadError:
        return []
    holds = []
    with contextlib.suppress(WaypadError):
        for hold in itertools.islice(plan, _PLANNED_HOLDS):
            holds.append(hold)
    found = scenes(plan, holds)
    for index, stage in enumerate(plan.sequence.stages or [plan.sequence.stage]):
        if points := list(walked.get(index, ())):
            found.setdefault(stage, Scene(stage, points[0], stage.places, plan.bodies_on(stage))).walked = points
    for scene in found.values():
        scene.decisions = []
    return [scene for scene in found.values() if scene.segments or scene.walked]


def _blind_plan(folder: Path, summary: Summary, first_seen: Point | None) -> Plan:
    """Hooks are left out, since they may be plug-ins that are not here."""
    start = summary.start
    sequence, _ = read_sequence(read_source(folder / FILES / start.file))
    sequence = replace(
        started(sequence, start.given, start.assumed, start.seed, is_typed=False), hooks=[], will_be_sensed=True
    )
    if first_seen and not sequence.start[1]:
        sequence.start = first_seen, Place(sequence.source, 1, 1)
    return Plan(sequence, Excerpt(), cut_ms=_PLANNED_MS, keep_going=True)
