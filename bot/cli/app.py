"""The list of commands.

Every command's file is imported at each start, so each imports what is heavy (Rich, pydantic, NumPy) only as it runs.
"""

from __future__ import annotations

import click

from bot.cli.application import application
from bot.cli.authoring import new, schema
from bot.cli.calibrate import calibrate
from bot.cli.check import check
from bot.cli.doctor import doctor
from bot.cli.edit import edit
from bot.cli.find import find
from bot.cli.look import look
from bot.cli.map import map_
from bot.cli.movies import export, import_
from bot.cli.pack import pack
from bot.cli.plan import plan
from bot.cli.record import record
from bot.cli.release import release
from bot.cli.report import report
from bot.cli.run import run

_AUTHORING = application, new, edit, record, map_
_SETTING_UP = find, calibrate, doctor, release, schema


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """Help lists the commands in the order in which they are needed."""
        return list(self.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if command := super().get_command(ctx, cmd_name):
            command.short_help = (command.help or "").partition("\n")[0]  # Click would cut it short
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Click would make it status 1
            raise SystemExit(130) from None


@click.group(
    cls=_Commands,
    commands=[*_AUTHORING, check, plan, run, report, look, pack, export, import_, *_SETTING_UP],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(package_name="waypad", message="waypad %(version)s", help="Print the version.")
def app() -> None:
    """Turn YAML waypoints into exactly timed gamepad presses."""
