from __future__ import annotations

import platform
import textwrap

import click

from bot.devices import Finding, Pad
from bot.errors import describe, printable_lines
from bot.plugins import find, names, own_method


@click.command("doctor")
def doctor() -> None:
    """Say which pads work on this machine, and how to mend the rest."""
    print(f"Python {platform.python_version()} on {platform.system()} {platform.release()}\n")
    for name in names("pad"):
        for finding in _examine(name):
            head = f"{'ok' if finding.works else 'no':4}--pad {finding.spec}"
            print(printable_lines(f"{head}\n{textwrap.indent(finding.detail, ' ' * 6)}"))


def _examine(name: str) -> list[Finding]:
    try:
        pad = find("pad", name)
        if not own_method(pad, Pad.diagnose):
            return [Finding(name, True, "is installed, and has no self-test")]
        return [Finding(*finding) for finding in pad.diagnose()]
    except Exception as error:  # one broken plug-in must not hide the others
        return [Finding(name, False, describe(error))]
