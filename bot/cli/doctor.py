from __future__ import annotations

import platform
import textwrap

import click

from bot.devices import Finding, Pad, Sensor
from bot.errors import describe, printable_lines
from bot.plugins import find, names, own_method


@click.command("doctor")
def doctor() -> None:
    """Say which pads, sensors, capture cards and windows work here, and how to mend the rest."""
    print(f"Python {platform.python_version()} on {platform.system()} {platform.release()}\n")
    for kind, name in [(each, name) for each in ("pad", "sensor") for name in names(each)]:
        for finding in _examine(kind, name):
            head = f"{'ok' if finding.works else 'no':4}--{kind} {finding.spec}"
            print(printable_lines(f"{head}\n{textwrap.indent(finding.detail, ' ' * 6)}"))


def _examine(kind: str, name: str) -> list[Finding]:
    try:
        device = find(kind, name)
        if not own_method(device, Pad.diagnose if kind == "pad" else Sensor.diagnose):
            return [Finding(name, True, "is installed, and has no self-test")]
        return [Finding(*finding) for finding in device.diagnose()]
    except Exception as error:  # one broken plug-in must not hide the others
        return [Finding(name, False, describe(error))]
