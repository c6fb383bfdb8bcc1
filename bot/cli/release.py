from __future__ import annotations

from bot.api import make_pad
from bot.cli.messages import say
from bot.cli.options import PadName, Plugins, load_plugins
from bot.gamepad import NEUTRAL


def release(
    pad: PadName = "retroarch",
    plugins: Plugins = None,
) -> None:
    """Let go of every button and centre the sticks, as is needed after a run was killed."""
    from bot.player.clock import WallClock
    from bot.player.controls import Controls
    from bot.player.run import Run, Watcher

    load_plugins(plugins)
    run = Run(make_pad(pad), WallClock(), Controls(), Watcher(), None)
    with run.pad_open():
        run.send(NEUTRAL)
        run.call("check")
    say("\n".join([f"Released everything on {pad}.", *run.report.notes]))
