from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.api import make_pad, make_sensor
from bot.cli.messages import say
from bot.cli.options import Countdown, Force, PadName, Plugins, SensorName, duration_ms, load_plugins
from bot.errors import UsageError


def calibrate(
    out: Annotated[Path, typer.Argument(metavar="OUT.yaml", help="The stage file to write.", show_default=False)],
    pad: PadName = "sim",
    sensor: SensorName = None,
    base: Annotated[
        Path | None, typer.Option("--stage", metavar="BASE.yaml", help="Keep `memory` and the rest of this stage file.")
    ] = None,
    rate: Annotated[str | None, typer.Option("--rate", metavar="RATE", help="ntsc, pal or frames a second.")] = None,
    walk: Annotated[
        str | None, typer.Option(metavar="TIME", help="How long each walk lasts: 500ms with a sensor, 1s without.")
    ] = None,
    countdown: Countdown = "0",
    force: Force = False,
    plugins: Plugins = None,
) -> None:
    """Measure how the character moves, and write a stage file. Without a sensor, it asks how far each walk went."""
    from bot.calibration import asked, sensed
    from bot.calibration.merging import spell
    from bot.calibration.stage_file import StageFile
    from bot.calibration.walks import Walker
    from bot.player.play import Options
    from bot.player.run import Status, Watcher

    class Announcer(Watcher):
        said = ""

        def status(self, text: str) -> None:
            if text not in (self.said, Status.PLAYING, Status.OPENING):
                say(text)
                self.said = text

    file = StageFile(out, base, rate, force=force)
    walk_ms = duration_ms("--walk", walk or ("500ms" if sensor else "1s"), file.stage.rate)
    if not 100 <= walk_ms <= 60_000:
        raise UsageError("--walk: give a time from 100ms to 1min.")
    options = Options(countdown_ms=duration_ms("--countdown", countdown, file.stage.rate), watcher=Announcer())
    load_plugins(plugins)
    reader = make_sensor(sensor)
    walker = Walker(make_pad(pad), file.stage, walk_ms, options)
    try:
        if pad == "sim":
            say("The pad is `sim`, which no game sees. Choose another with --pad.")
        say(f"Walking right, left, up, down and along a diagonal, for {walker.walk_ms:.0f} ms each.")
        findings = asked.measure(walker, _ask) if reader is None else sensed.measure(walker, reader)
    finally:
        walker.close()
        for note in walker.notes:
            say(note)
    say("\n".join([*spell(findings.settings), *findings.notes]))
    file.write(findings.settings)
    say(f"Wrote {out}.")


def _ask(question: str) -> str | None:
    print(question, end="", file=sys.stderr, flush=True)
    try:
        answer = sys.stdin.readline() if sys.stdin else ""
    except UnicodeDecodeError:
        answer = "?"
    if not (answer and sys.stdin.isatty()):
        say("")  # no terminal has echoed the end of the line
    return answer or None
