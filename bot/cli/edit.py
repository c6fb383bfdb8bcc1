from __future__ import annotations

from pathlib import Path

import click

from bot.cli.messages import say
from bot.cli.options import (
    countdown_option,
    duration_ms,
    file_argument,
    game_option,
    no_browser_option,
    overwrite_states_option,
    pad_option,
    plugin_option,
    port_option,
    sensor_option,
)
from bot.plugins import make_pad


@click.command("edit")
@file_argument
@game_option
@pad_option(show_default="sim")
@sensor_option
@countdown_option
@overwrite_states_option
@port_option
@no_browser_option
@plugin_option
def edit(
    file: Path,
    game: str | None,
    pad: str | None,
    sensors: tuple[str, ...],
    countdown: str,
    overwrite_states: bool,
    port: int,
    no_browser: bool,
) -> None:
    """Draw the route and see its presses, in the browser.

    Saving makes FILE if need be.
    """
    import threading
    import webbrowser

    from bot.cli.games import NamedGame
    from bot.editor.jobs import Rig
    from bot.editor.server import serve
    from bot.sensing.group import Sensors

    def announce(address: str) -> None:
        print(address, flush=True)
        say(f"Editing {file}. Ctrl+C ends this.")
        if not no_browser:  # a text-mode browser would not return
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    countdown_ms = duration_ms("--countdown", countdown)
    named = NamedGame(game)
    pad, sensors = named.needed_pad(pad, "sim"), named.sensors(sensors)
    named.start(make_pad(pad), Sensors(sensors))
    serve(file, Rig(pad, sensors, countdown_ms, overwrite_states, game), port=port, announce=announce)
    raise SystemExit(130)
