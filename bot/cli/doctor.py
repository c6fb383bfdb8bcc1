from __future__ import annotations

import platform
import textwrap
from collections.abc import Callable
from functools import partial

import click

from bot.devices import Finding, Pad
from bot.errors import describe, printable_lines
from bot.plugins import find, names, own_method


@click.command("doctor")
def doctor() -> None:
    """Say which pads, capture cards and windows work here, and how to mend the rest."""
    from bot.capture import camera, screen

    print(f"Python {platform.python_version()} on {platform.system()} {platform.release()}\n")
    for name in names("pad"):
        _show("--pad", name, partial(_examine_pad, name))
    _show("--sensor", "camera", camera.diagnose)
    _show("--sensor", "screen", screen.diagnose)


def _show(option: str, name: str, examine: Callable[[], list[Finding]]) -> None:
    try:
        findings = examine()
    except Exception as error:  # one broken plug-in must not hide the others
        findings = [Finding(name, False, describe(error))]
    for finding in findings:
        head = f"{'ok' if finding.works else 'no':4}{option} {finding.spec}"
        print(printable_lines(f"{head}\n{textwrap.indent(finding.detail, ' ' * 6)}"))


def _examine_pad(name: str) -> list[Finding]:
    pad = find("pad", name)
    if not own_method(pad, Pad.diagnose):
        return [Finding(name, True, "is installed, and has no self-test")]
    return [Finding(*finding) for finding in pad.diagnose()]
