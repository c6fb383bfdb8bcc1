"""Load, plan and play: turns names into pads and sensors, and joins the parts."""

from __future__ import annotations

import contextlib
import inspect
import os
import signal
from collections.abc import Iterable, Iterator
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

if TYPE_CHECKING:
    from bot.player.performance import Options
    from bot.player.report import Report

_MOST_SENSORS = 16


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


def plan(sequence: Sequence) -> Iterator[Hold]:
    """The holds, one at a time; an endless sequence gives them for ever. Raises SequenceError on reaching a fault."""
    return iter(Plan(sequence))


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
) -> Report:
    """Play a sequence on a pad: a name such as "virtual", or any object with `send(state)`.

    A sensor is a name such as "pine", any object with `read()`, or a list of those. Without one, `latency_ms` is
    ignored. The other arguments are those of `waypad run`. However the run ends, everything is released first.
    A failure then raises RunError, and a signal (Ctrl+C, SIGTERM) goes on to do what it would have done.
    """
    from bot.player.performance import Options
    from bot.player.report import RunError

    options = Options(max_late_ms=max_late_ms, log=Path(log) if log else None, latency_ms=latency_ms)
    options.sensors = make_sensors(sensor)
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
    """Play a schedule, with the live view on stderr if `show` is set."""
    from bot.pads.sim import SimPad
    from bot.player.performance import play_schedule

    with contextlib.ExitStack() as stack:
        if show:
            from bot.views.live import view_for

            view = view_for(schedule, options.clock, is_sim=isinstance(pad, SimPad), keys=options.keyboard)
            options.watcher = stack.enter_context(view.showing())
        return play_schedule(schedule, pad, options)
