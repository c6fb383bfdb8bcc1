"""Load, plan and play: turns names into pads and sensors, and joins the parts."""

from __future__ import annotations

import contextlib
import inspect
import os
import random
import signal
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bot.steps  # noqa: F401 - the kinds of step register themselves
from bot.devices import AnyPad, AnySensor
from bot.errors import UsageError
from bot.gamepad import Hold
from bot.planner.endless import HOUR_MS
from bot.planner.excerpt import Excerpt
from bot.planner.plan import Plan
from bot.planner.records import PlanFailure
from bot.planner.schedule import Schedule
from bot.plugins import build
from bot.sequence.faults import SequenceError, Source
from bot.sequence.loader import read_sequence
from bot.sequence.model import Sequence
from bot.sequence.source import read_source
from bot.sequence.start import started

if TYPE_CHECKING:
    from bot.player.performance import Options
    from bot.player.report import Report

_MOST_SENSORS = 16
Given = Mapping[str, object] | None


def load(path: str | os.PathLike[str]) -> Sequence:
    """Read a sequence file. Raises SequenceError with its faults, or UsageError if it cannot be read at all."""
    return checked(read_source(Path(path)))


def checked(source: Source) -> Sequence:
    sequence, faults = read_sequence(source)
    if not faults:
        return sequence
    try:
        rehearse(sequence)  # for the faults that only planning shows
    except SequenceError as error:
        faults += error.faults
    except PlanFailure:
        pass  # it may well follow from the faults
    raise SequenceError(faults)


def rehearse(sequence: Sequence) -> Plan:
    """Plan it through, to the cut if it is endless, and keep no holds."""
    rehearsal = Plan(sequence, cut_ms=HOUR_MS, keep_going=True)
    for _ in rehearsal.messages():
        pass
    return rehearsal


def plan(sequence: Sequence, *, variables: Given = None, assume: Given = None, seed: int = 0) -> Iterator[Hold]:
    """Give the holds one at a time, for ever if it is endless. On reaching a fault, this raises SequenceError."""
    return iter(Plan(started(sequence, variables, assume, seed)))


def for_a_run(sequence: Sequence, variables: Given, assumed: Given, seed: int | None) -> Sequence:
    """Unless it is given a seed, each run draws other numbers."""
    if seed is None:
        seed = random.SystemRandom().randrange(10**9) if sequence.uses_random else 0
    return started(sequence, variables, assumed, seed)


def play(
    sequence: Sequence,
    pad: str | AnyPad = "sim",
    sensor: str | AnySensor | list[str | AnySensor] | None = None,
    *,
    latency_ms: float | None = None,
    start: str | int | None = None,
    until: str | int | None = None,
    max_ms: float | None = None,
    max_late_ms: float | None = None,
    log: str | os.PathLike[str] | None = None,
    variables: Given = None,
    seed: int | None = None,
    overwrite_states: bool = False,
) -> Report:
    """Play a sequence on a pad: a name such as "virtual", or any object with `send(state)`.

    A sensor is a name such as "pine", any object with `read()`, or a list of those. Without one, `latency_ms` is
    ignored. The other arguments are those of `waypad run`. However the run ends, everything is released first.
    A failure then raises RunError, and a signal (Ctrl+C, SIGTERM) goes on to do what it would have done.
    """
    from bot.player.performance import Options
    from bot.player.report import RunError

    options = Options(max_late_ms=max_late_ms, log=Path(log) if log else None, latency_ms=latency_ms)
    options.sensors, options.overwrite_states = make_sensors(sensor), overwrite_states
    sequence = for_a_run(sequence, variables, None, seed)
    device = make_pad(pad)
    try:
        schedule = Schedule(sequence, Excerpt(start, until, max_ms), sensed=bool(options.sensors))
        return perform(schedule, device, options, show=pad == "sim")
    except RunError as error:
        if isinstance(error.__cause__, KeyboardInterrupt) and not options.controls.signal:
            raise error.__cause__ from None
        raise
    finally:
        if options.controls.signal:
            signal.raise_signal(options.controls.signal)


def make_pad(pad: str | AnyPad) -> AnyPad:
    device: AnyPad = build("pad", pad) if isinstance(pad, str) else pad
    if not callable(getattr(device, "send", None)):
        raise UsageError(f"a {type(device).__name__} is no pad: it has no send(state) method.")
    if inspect.iscoroutinefunction(device.send):
        raise UsageError(f"{type(device).__name__}.send is async, so it would press nothing. Make it a plain method.")
    return device


def make_sensors(sensors: str | AnySensor | Iterable[str | AnySensor] | None) -> list[AnySensor]:
    if sensors is None:
        return []
    given = list(sensors) if type(sensors) in (list, tuple) else [sensors]  # type: ignore[arg-type]
    if len(given) > _MOST_SENSORS:
        raise UsageError(f"there are {len(given)} sensors, and the limit is {_MOST_SENSORS}. Let one give more values.")
    return [_make_sensor(sensor) for sensor in given]


def _make_sensor(sensor: Any) -> AnySensor:
    device: AnySensor = build("sensor", sensor) if isinstance(sensor, str) else sensor
    if not callable(getattr(device, "read", None)):
        raise UsageError(f"a {type(device).__name__} is no sensor: it has no read() method.")
    return device


def perform(schedule: Schedule, pad: AnyPad, options: Options, *, show: bool) -> Report:
    """Play a schedule, with the live view on stderr if `show` is set. What it says is printed either way."""
    from bot.pads.sim import SimPad
    from bot.player.performance import play_schedule
    from bot.player.watcher import Watcher
    from bot.views.live import only_speech, view_for

    with contextlib.ExitStack() as stack:
        if show:
            view = view_for(schedule, options.clock, is_sim=isinstance(pad, SimPad), keys=options.keyboard)
            options.watcher = stack.enter_context(view.showing())
        elif type(options.watcher) is Watcher:
            options.watcher = stack.enter_context(only_speech(schedule, options.clock).showing())
        return play_schedule(schedule, pad, options)
