"""`waypad record`."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.api import load, rehearse
from bot.claims import claiming
from bot.cli.messages import ask_a_person, say
from bot.cli.options import (
    PATH,
    countdown_option,
    duration_ms,
    force_option,
    game_option,
    near_option,
    pad_option,
    plugin_option,
    sensor_option,
)
from bot.devices import AnyPad
from bot.errors import UsageError, WaypadError, printable_lines, quoted
from bot.geometry import Point
from bot.planner.records import PlanFailure
from bot.plugins import make_pad
from bot.sequence import limits
from bot.sequence.faults import SequenceError
from bot.sequence.screen import Screen
from bot.sequence.spelling import fold

if TYPE_CHECKING:
    from bot.cli.games import NamedGame
    from bot.player.performance import Options
    from bot.recording.controller import Controller
    from bot.recording.filming import Filming
    from bot.recording.keyboard import Keyboard
    from bot.recording.sequence_file import SequenceFile
    from bot.recording.tape import Tape


@click.command("record")
@click.argument("out", metavar="OUT.yaml", type=PATH)
@click.option("--device", metavar="DEVICE", help="keyboard:KEYS, or a physical pad's number or a part of its name.")
@click.option("--rate", metavar="RATE", help="Write times in frames: ntsc, pal or frames a second.")
@game_option
@pad_option(help="Pass the presses on to this pad.")
@click.option(
    "--stage",
    "base",
    metavar="STAGE.yaml",
    type=PATH,
    help="The stage to walk on. Without it, a sensor that sees makes maps.",
)
@sensor_option
@click.option("--tolerance", metavar="CELLS", type=float, help="How far the legs may lie from the walk.")
@near_option
@countdown_option
@click.option("--stop-key", metavar="KEY", help="Stop from any window. The default is f11; or none.")
@force_option
@plugin_option
def record(
    out: Path,
    device: str | None,
    rate: str | None,
    game: str | None,
    pad: str | None,
    base: Path | None,
    sensors: tuple[str, ...],
    tolerance: float | None,
    near: Point | None,
    countdown: str,
    stop_key: str | None,
    force: bool,
) -> None:
    """Write a sequence from what you play on a pad or the keyboard, until Ctrl+C or F11."""
    from bot.cli.games import NamedGame
    from bot.cli.walks import Announcer
    from bot.night.stop_key import listening_for
    from bot.player.controls import Controls, catching_signals
    from bot.player.keyboard import listening
    from bot.player.performance import Options
    from bot.recording.positions import PositionObserver
    from bot.recording.sequence_file import SequenceFile
    from bot.recording.session import Observer, Session
    from bot.sensing.group import Sensors

    named = NamedGame(game)
    sensors = named.sensors(sensors, lambda sensor: base or sensor.seeing)
    if not pad and (pad := named.pad(None)) and _is_keyboard(device or pad):  # the game hears the keys themselves
        device, pad = device or pad, None
    file, group = SequenceFile(out, base, rate, force=force), Sensors(sensors)
    makes_maps = not base and any(sensor.seeing for sensor in group)
    if sensors and not (file.stage.unit or makes_maps):
        raise UsageError("waypoints need a --stage with a `unit`. Make one with `waypad calibrate`.")
    if near and makes_maps:
        raise UsageError("--near needs a --stage. Leave it out, and the character is told by how you steer it.")
    if not sensors and (near or tolerance is not None):
        raise UsageError("--tolerance and --near do nothing without --sensor. Add a sensor, or leave them out.")
    if tolerance is not None and not 0 < tolerance <= limits.NUMBER:
        raise UsageError("--tolerance: give a number of cells above 0, such as 0.5.")
    options = Options(countdown_ms=duration_ms("--countdown", countdown, file.stage.rate), watcher=Announcer())
    options.sensors, passed_to, filming = group, make_pad(pad or "sim"), None
    with contextlib.ExitStack() as stack:
        observer: Observer | None = PositionObserver(group, file.stage, options.clock, near) if sensors else None
        if makes_maps:
            from bot.recording.filming import Filming

            observer = filming = Filming(group, options.clock)
            stack.callback(filming.film.close)
        source = stack.enter_context(_device(device, passed_to, options, file.stage.screen, named))
        stack.enter_context(claiming(passed_to))
        key = stack.enter_context(listening_for(stop_key, passed_to, options.controls, say, is_usual=True))
        session = Session(source, passed_to, file.stage, options, observer)
        stack.enter_context(listening(options.controls, for_keys=True))
        stack.enter_context(catching_signals(options.controls, session.run.release))
        ending = f"Ctrl+C stops, and so does {key} in any window." if key else "Ctrl+C stops."
        with file.drafting(session.tape):
            failure = session.record(lambda: say(f"Recording {quoted(source.name)}. {ending}"))
        for note in session.notes:
            say(note)
        with catching_signals(Controls(), lambda: None):  # it takes two more signals to cut this short
            _keep(file, session.tape, tolerance, filming)
    if failure:
        raise failure


def _is_keyboard(spec: str) -> bool:
    return fold(spec).partition(":")[0].strip() == "keyboard"


@contextlib.contextmanager
def _device(
    wanted: str | None, pad: AnyPad, options: Options, screen: Screen | None, game: NamedGame
) -> Iterator[Controller | Keyboard]:
    """Open what the person plays on, and choose the game's window."""
    from bot.pads.keyboard.pad import KeyboardPad
    from bot.recording import controller, keyboard
    from bot.runner.game_window import choose_game_window

    def choose_window(device: AnyPad) -> None:
        is_new = game.start(device, options.sensors)
        choose_game_window(device, options.sensors, screen, ask_a_person(), say, is_chosen=is_new)

    if not (wanted and _is_keyboard(wanted)):
        with controller.opened(wanted) as source:  # before the pad opens, or a virtual one would be among the choices
            choose_window(pad)
            yield source
        return
    if isinstance(pad, KeyboardPad):
        raise UsageError(
            "the game hears your keys already, and the keyboard pad would hold them down. Leave --pad out."
        )
    choose_window(heard := KeyboardPad(*re.split("[:：]", wanted, maxsplit=1)[1:]))
    with keyboard.opened(heard, options.clock) as keys_source:
        yield keys_source


def _keep(file: SequenceFile, tape: Tape, tolerance: float | None, filming: Filming | None) -> None:
    if not tape.changes:
        raise WaypadError("nothing was pressed, so no file was written.")
    text, summary = file.compose_with_maps(tape, filming, tolerance, say) if filming else file.compose(tape, tolerance)
    for note in file.notes:
        say(note)
    try:
        file.write(text)
    except UsageError as error:
        print(printable_lines(text), end="")
        draft = f", and {file.draft} has its presses" * file.draft.exists()
        raise WaypadError(f"{error} The sequence is printed above{draft}.") from error
    say(f"Wrote {file.path}: {summary}.")
    try:
        warnings = rehearse(load(file.path)).warnings
    except (SequenceError, PlanFailure) as error:  # the person may have walked where the stage has a wall
        say(f"Mend this before you play it:\n{error}")
    else:
        for warning in warnings:
            say(warning)
