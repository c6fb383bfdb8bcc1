"""`waypad find` against the real RetroArch."""

import contextlib
import subprocess
import sys

import pytest

from bot import plugins
from bot.errors import SensorError
from tests.rigs import retroarch
from tests.rigs.retroarch import X, Y


def find(sensor):
    command = [sys.executable, "-m", "bot", "find", "--pad", "retroarch", "--sensor", sensor]
    return subprocess.run(command, input="", capture_output=True, text=True, timeout=300)


def test_the_position_is_found_in_a_core_with_a_memory_map():
    with retroarch.mirror(mapped=True):
        refused, done = find("retroarch"), find("retroarch:ram")
    assert (refused.returncode, "Use --sensor retroarch:ram" in refused.stderr) == (1, True), refused.stderr
    assert f"x: {{address: 0x{X:X}, type: s16}}" in done.stdout, done.stderr
    assert f"y: {{address: 0x{Y:X}, type: s16}}" in done.stdout, done.stderr


@pytest.mark.long
def test_a_ball_that_never_stops_gets_no_stage_but_a_reason():
    """The ball bounces and dies by chance, and a few tries then show too little to name an address."""
    with retroarch.escape_from_pong():
        for _ in range(3):
            done = find("retroarch")
            assert (done.returncode, done.stdout) == (1, ""), done.stderr
            if "y is likely 0x17 (s16), and its speed 0x1B (s16)" in done.stderr:
                return
    pytest.fail(done.stderr)


def test_all_the_ram_is_read_and_no_more():
    with contextlib.closing(plugins.build("sensor", "retroarch")) as sensor, retroarch.escape_from_pong() as game:
        game.tell("WRITE_CORE_RAM 7ff 2A")
        sensor.open()
        ram = sensor.read_ram()
        assert (len(ram), ram[-1]) == (2048, 42)
        game.kill()
        with pytest.raises(SensorError, match="lost RetroArch"):
            sensor.read_ram()
