"""`waypad app`."""

from __future__ import annotations

import click

from bot.cli.messages import say
from bot.cli.options import no_browser_option, plugin_option, port_option


@click.command("app")
@port_option
@no_browser_option
@plugin_option
def application(port: int, no_browser: bool) -> None:
    """Add a game, make a sequence from a recipe and run it, in the browser."""
    import threading
    import webbrowser

    from bot.app.serving import serve

    def announce(address: str, was_running: bool) -> None:
        print(address, flush=True)
        say("Waypad is running already." if was_running else "Quit in the page ends this, and so does Ctrl+C.")
        if not no_browser:  # a text-mode browser would not return
            threading.Thread(target=webbrowser.open, args=(address,), daemon=not was_running).start()

    if serve(port=port, announce=announce):
        raise SystemExit(130)
