"""`waypad report`."""

from __future__ import annotations

from pathlib import Path

import click

from bot.cli.messages import say
from bot.cli.options import PATH


@click.command("report")
@click.argument("journal", metavar="DIR", type=PATH)
def report(journal: Path) -> None:
    """Write a journal's report.html again, even if its run was cut off."""
    from bot.night.page import write_report

    say(f"Wrote {write_report(journal)}.")
