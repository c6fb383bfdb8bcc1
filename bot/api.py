"""The public calls: load, plan and play."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import bot.recognition  # the kinds of screen value register themselves
import bot.steps  # noqa: F401 - the kinds of step register themselves
from bot.devices import AnyPad, AnySensor
from bot.gamepad import Hold
from bot.planner.endless import HOUR_MS
from bot.planner.excerpt import Excerpt
from bot.planner.plan import Plan
from bot.planner.records import PlanFailure
from bot.sequence.faults import SequenceError, Source
from bot.sequence.loader import read_sequence
from bot.sequence.model import Sequence
from bot.sequence.source import read_source
from bot.sequence.start import started

if TYPE_CHECKING:
    from bot.player.report import Report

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
    rehearsal.end_when_repeating()
    for _ in rehearsal.messages():
        pass
    return rehearsal


def plan(sequence: Sequence, *, variables: Given = None, assume: Given = None, seed: int = 0) -> Iterator[Hold]:
    """Give the holds one at a time, for ever if it is endless. On reaching a fault, this raises SequenceError."""
    return iter(Plan(started(sequence, variables, assume, seed)))


def play(
    sequence: Sequence,
    pad: str | AnyPad | None = None,
    sensor: str | AnySensor | list[str | AnySensor] | None = None,
    *,
    game: str | None = None,
    latency_ms: float | None = None,
    start: str | int | None = None,
    until: str | int | None = None,
    max_ms: float | None = None,
    max_late_ms: float | None = None,
    log: str | os.PathLike[str] | None = None,
    variables: Given = None,
    seed: int | None = None,
    overwrite_states: bool = False,
    journal: str | os.PathLike[str] | None = None,
    notify: str | Iterable[str] = (),
    stop_key: str | None = None,
) -> Report:
    """Play a sequence on a pad: a name such as "virtual", or any object with `send(state)`.

    The default is the pad of the `game`, or else "sim".
    A sensor is a name such as "pine", any object with `read()`, or a list of those. Without one, `latency_ms` is
    ignored. The other arguments are those of `waypad run`. However the run ends, everything is released first.
    A failure then raises RunError, and a signal (Ctrl+C, SIGTERM) goes on to do what it would have done.
    """
    from bot.player.performance import Options
    from bot.player.report import RunError
    from bot.runner.options import RunOptions
    from bot.runner.run import Runner

    options = Options(max_late_ms=max_late_ms, log=Path(log) if log else None, latency_ms=latency_ms)
    options.overwrite_states = overwrite_states
    run_options = RunOptions(
        game=game,
        pad=pad,
        sensors=[] if sensor is None else list(sensor) if type(sensor) in (list, tuple) else [sensor],  # type: ignore[arg-type, list-item]
        excerpt=Excerpt(start, until, max_ms),
        variables=variables or {},
        seed=seed,
        journal=Path(journal) if journal else None,
        notify=[notify] if isinstance(notify, str) else list(notify) or None,
        stop_key=stop_key,
        view="live" if pad == "sim" or (pad is None and not game) else "speech",
        player=options,
    )
    try:
        return Runner(sequence, run_options).play()
    except RunError as error:
        if isinstance(error.__cause__, KeyboardInterrupt) and not options.controls.signal:
            raise error.__cause__ from None
        raise
    finally:
        if options.controls.signal:
            signal.raise_signal(options.controls.signal)
