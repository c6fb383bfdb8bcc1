from __future__ import annotations

import click

from bot.claims import claiming
from bot.cli.messages import say
from bot.cli.options import game_option, pad_option, plugin_option
from bot.devices import Pad
from bot.gamepad import NEUTRAL
from bot.plugins import call, make_pad


@click.command("release")
@game_option
@pad_option(show_default="retroarch")
@plugin_option
def release(game: str | None, pad: str | None) -> None:
    """Let go of every button and centre the sticks, as is needed after a run was killed."""
    from bot.cli.games import NamedGame
    from bot.clock import WallClock
    from bot.player.controls import Controls
    from bot.player.run import Run
    from bot.player.watcher import Watcher

    pad = NamedGame(game).needed_pad(pad, "retroarch")
    run = Run(make_pad(pad), WallClock(), Controls(), Watcher(), None)
    with claiming(run.pad), run.pad_open():
        run.send(NEUTRAL)
        call(run.pad, Pad.check)
    say("\n".join([f"Released everything on {pad}.", *run.report.notes]))
