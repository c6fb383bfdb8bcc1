"""vgamepad's own Windows back end, judged by the reports that reach a stand-in for the driver's library."""

import contextlib
import itertools

import pytest

from tests.rigs.playing import Playing

# These are the bits of ViGEm's Common.h, from the lowest up. On a DualShock 4 the lowest four are a compass point.
DS4 = "- - - - square cross circle triangle l1 r1 l2 r2 select start l3 r3".split()  # noqa: SIM905
X360 = "up down left right start select l3 r3 l1 r1 - - cross circle square triangle".split()  # noqa: SIM905
COMPASS = ["up", "right+up", "right", "down+right", "down", "down+left", "left", "left+up", ""]
PRESSES = [*DS4[4:], *COMPASS[:-1]]


@pytest.fixture
def play(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda text, pad: Playing(stack, tmp_path, text, "--pad", pad)


def read_report(model, line):
    """Give the buttons and the four axes, with up positive."""
    word, l2, r2, *axes = map(int, line.split())
    down = {name for bit, name in enumerate(DS4 if model == "ds4" else X360) if word >> bit & 1} - {"-"}
    pulled = {name for name, depth in (("l2", l2), ("r2", r2)) if depth == 255}
    if model == "ds4":
        assert down & {"l2", "r2"} == pulled
        down |= set(COMPASS[word & 15].split("+")) - {""}
        tilts = [(axis - 128) / 127 * sign for axis, sign in zip(axes, (1, -1, 1, -1), strict=True)]
    else:
        tilts = [axis / 32767 for axis in axes]
    return "+".join(sorted(down | pulled)), [round(tilt, 1) for tilt in tilts]


@pytest.mark.parametrize("model", ["ds4", "x360"])
def test_every_button_direction_and_stick_is_reported_and_the_pad_is_unplugged(play, tmp_path, monkeypatch, model):
    monkeypatch.setenv("WAYPAD_REPORTS", str(tmp_path / "reports"))
    holds = "".join(f"{{hold: [{names.replace('+', ', ')}], for: 20ms}}, " for names in PRESSES)
    play(f"steps: [{holds}{{stick: {{left: [1, -0.5], right: [-1, 0.2]}}, for: 20ms}}]", f"virtual:{model}").finish()
    first, *lines, last = (tmp_path / "reports").read_text().splitlines()
    assert (first, last) == (f"plugged {model}", f"unplugged {model}")
    reports, neutral = [read_report(model, line) for line in lines], ("", [0] * 4)
    shown = [report for report, _ in itertools.groupby(reports) if report != neutral]
    assert shown == [*((names, [0] * 4) for names in PRESSES), ("", [1, -0.5, -1, 0.2])]
    assert reports[-1] == neutral


def test_without_the_driver_its_installer_is_named(play):
    said = play("steps: [tap: cross]", "virtual").finish(1)
    assert ("VIGEM_ERROR_BUS_NOT_FOUND" in said, "ViGEmBus/releases" in said) == (True, True)
