from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from bot.api import make_pad, make_sensor
from bot.cli.messages import say
from bot.cli.options import Countdown, PadName, Plugins, SensorName, duration_ms, load_plugins


def edit(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A sequence file. Saving makes it if need be.")],
    pad: PadName = "sim",
    sensor: SensorName = None,
    countdown: Countdown = "0",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    plugins: Plugins = None,
) -> None:
    """Draw the route and see its presses, in the browser."""
    import threading
    import webbrowser

    from bot.editor.playing import Rig
    from bot.editor.server import serve

    def announce(address: str) -> None:
        print(address, flush=True)
        say(f"Editing {file}. Ctrl+C ends this.")
        if not no_browser:  # a text-mode browser would not return
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    countdown_ms = duration_ms("--countdown", countdown)
    load_plugins(plugins)
    make_pad(pad)
    make_sensor(sensor)
    serve(file, Rig(pad, sensor, countdown_ms), port=port, announce=announce)
    raise typer.Exit(130)
