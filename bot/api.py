"""Load, plan and play: turns names into pads and sensors, and joins the parts."""

from __future__ import annotations

import contextlib
import inspect
import os
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from bot.errors import UsageError
from bot.gamepad import Hold
from bot.planner.plan import Plan
from bot.planner.records import PlanFailure
from bot.planner.schedule import Schedule
from bot.planner.window import HOUR_MS, Excerpt
from bot.plugins import build
from bot.sequence.faults import SequenceError, Source
from bot.sequence.loader import read_sequence
from bot.sequence.model import Sequence
from bot.sequence.source import read_source

if TYPE_CHECKING:
    from bot.player.play import Options
    from bot.player.report import Report
    from bot.player.run import Pad
    from bot.player.sensing import Sensor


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
    for _ in rehearsal:
        pass
    return rehearsal


def plan(sequence: Sequence) -> Iterator[Hold]:
    """The holds, one at a time; an endless sequence gives them for ever. Raises SequenceError on reaching a fault."""
    return iter(Plan(sequence))


def play(
    sequence: Sequence,
    pad: str | Pad = "sim",
    sensor: str | Sensor | None = None,
    *,
    latency_ms: float | None = None,
    start: str | int | None = None,
    until: str | int | None = None,
    max_ms: float | None = None,
    max_late_ms: float | None = None,
    log: str | os.PathLike[str] | None = None,
) -> Report:
    """Play a sequence on a pad: a name such as "virtual", or any object with `send(state)`.

    A sensor is a name such as "pine", or any object with `read()`. Without one, `latency_ms` is ignored.
    The other arguments are those of `waypad run`. However the run ends, everything is released first. A failure then
    raises RunError, and a signal (Ctrl+C, SIGTERM) goes on to do what it would have done.
    """
    from bot.player.play import Options
    from bot.player.report import RunError

    options = Options(max_late_ms=max_late_ms, log=Path(log) if log else None, latency_ms=latency_ms)
    options.sensor = make_sensor(sensor)
    device = make_pad(pad)
    try:
        schedule = Schedule(sequence, Excerpt(start, until, max_ms), sensed=sensor is not None)
        return perform(schedule, device, options, show=pad == "sim")
    except RunError as error:
        if isinstance(error.__cause__, KeyboardInterrupt) and not options.controls.signal:
            raise error.__cause__ from None
        raise
    finally:
        if options.controls.signal:
            signal.raise_signal(options.controls.signal)


def make_pad(pad: str | Pad) -> Pad:
    device: Pad = build("pad", pad) if isinstance(pad, str) else pad
    if not callable(getattr(device, "send", None)):
        raise UsageError(f"a {type(device).__name__} is no pad: it has no send(state) method.")
    if inspect.iscoroutinefunction(device.send):
        raise UsageError(f"{type(device).__name__}.send is async, so it would press nothing. Make it a plain method.")
    return device


def make_sensor(sensor: str | Sensor | None) -> Sensor | None:
    if sensor is None:
        return None
    device: Sensor = build("sensor", sensor) if isinstance(sensor, str) else sensor
    if not callable(getattr(device, "read", None)):
        raise UsageError(f"a {type(device).__name__} is no sensor: it has no read() method.")
    return device


def perform(schedule: Schedule, pad: Pad, options: Options, *, show: bool) -> Report:
    """Play a schedule, with the live view on stderr if `show` is set."""
    from bot.pads.sim import SimPad
    from bot.player.play import play

    with contextlib.ExitStack() as stack:
        if show:
            from bot.views.live import view_for

            view = view_for(schedule, options.clock, is_sim=isinstance(pad, SimPad), keys=options.keyboard)
            options.watcher = stack.enter_context(view.showing())
        return play(schedule, pad, options)
