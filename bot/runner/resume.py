"""`--resume` fills in a run's options from a journal."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from bot.errors import UsageError, printable
from bot.night.format import Start
from bot.night.resuming import Resuming
from bot.runner.options import RunOptions
from bot.sequence.model import Sequence


def resumed(folder: Path, sequence: Sequence, options: RunOptions) -> tuple[RunOptions, Resuming]:
    """Return the options that carry on from a journal. Those that were given win."""
    resuming = Resuming(folder, sequence, has_own_start=bool(options.excerpt.start))
    if not options.game and (game := resuming.start.game):
        options = replace(options, game=game)
        options.say(f"It plays the journal's --game {printable(game)}")
    options = replace(
        _with_devices(resuming.start, options),
        variables={**resuming.variables(), **options.variables},
        seed=resuming.start.seed if options.seed is None else options.seed,
        excerpt=replace(options.excerpt, checkpoint=resuming.checkpoint),
    )
    if resuming.checkpoint:  # visits, which --from goes by, are then not counted from the beginning
        options.player.advise = None
    return options, resuming


def _with_devices(start: Start, options: RunOptions) -> RunOptions:
    """Take the journal's pad and sensors where none are given, so that a forgotten pad cannot become `sim`."""
    devices, lacks_sensors = start.devices, start.is_sensed and not (options.sensors or options.assumed)
    lacks_sensors = lacks_sensors and bool(not devices or devices.sensors)
    if not devices:
        if options.pad is None or lacks_sensors:
            option = "--pad" if options.pad is None else "--sensor"
            raise UsageError(f"this journal does not say what it was played with. Give its {option} again.")
        return options
    is_same_journal = options.journal and options.resume and options.journal.resolve() == options.resume.resolve()
    if options.pad == "sim" != devices.pad and is_same_journal:
        raise UsageError("no game sees --pad sim, so it would spoil this journal. Leave --pad out, or --journal.")
    if options.pad is None:
        options = replace(options, pad=devices.pad)
        options.say(f"It plays on the journal's --pad {devices.pad}")
    if lacks_sensors:
        options = replace(options, sensors=devices.sensors)
        options.say("It reads the journal's " + " ".join(f"--sensor {sensor}" for sensor in devices.sensors))
    if options.player.latency_ms is None and list(options.sensors) == devices.sensors:
        options.player.latency_ms = devices.latency_ms
    return options
