"""The RetroArch sensor against the real program, alone and in a closed loop with the pad."""

import contextlib
import signal
import struct
import subprocess
import sys

import pytest

from bot import plugins
from bot.errors import SensorError
from bot.sequence.memory import Variable
from tests.helpers import waypad, write
from tests.rigs import retroarch
from tests.rigs.network import loopback_only
from tests.rigs.retroarch import FRAMES, MAPPED_AT, X, Y

FRAME = {"frame": Variable(address=FRAMES, type="u32")}


@contextlib.contextmanager
def opened(memory, spec="retroarch"):
    with contextlib.closing(plugins.build("sensor", spec)) as sensor:
        sensor.watch(memory)
        sensor.open()
        yield sensor


def run(route):
    command = [sys.executable, "-m", "bot", "run", route, "--pad", "retroarch", "--sensor", "retroarch"]
    return subprocess.run(command, input="", capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("mapped", "spec", "base"),
    [(False, "retroarch", 0), (True, "retroarch", MAPPED_AT), (True, "retroarch:localhost:55355,ram", 0)],
)
def test_the_values_of_a_reading_come_from_one_frame(mapped, spec, base):
    memory = {f"copy{n}": Variable(address=base + FRAMES + 32 * n, type="u32") for n in range(31)}
    memory["low"] = Variable(address=base + FRAMES, type="u8", scale=-1)
    with retroarch.mirror(mapped=mapped), opened(memory, spec) as sensor:
        readings = [sensor.read() for _ in range(10)]
    for reading in readings:
        assert reading == dict.fromkeys(memory, reading["copy0"]) | {"low": -(reading["copy0"] % 256)}
    frames = [reading["copy0"] for reading in readings]
    assert frames == sorted(frames)


def test_many_values_and_a_new_stage():
    memory = {f"copy{n}": Variable(address=FRAMES + 4 * n, type="u32") for n in range(256)}
    with retroarch.mirror() as game, opened(FRAME, "retroarch:ram") as sensor:
        game.seen()
        first = sensor.read()["frame"]
        sensor.watch(memory)
        reading = sensor.read()
    assert reading.keys() == memory.keys()
    assert min(reading.values()) >= first > 0


@pytest.mark.parametrize(
    ("mapped", "address", "remedy"),
    [(False, 0x9000, "offset into"), (True, FRAMES, "retroarch:ram"), (True, MAPPED_AT + 0x44E, "memory map")],
)
def test_a_bad_address(mapped, address, remedy):
    with (
        retroarch.mirror(mapped=mapped),
        opened({"hp": Variable(address=address, type="u32")}) as sensor,
        pytest.raises(SensorError, match=f"cannot read 'hp' at {address:#x}.*{remedy}"),
    ):
        sensor.read()


def test_retroarch_freezes_and_then_goes():
    with retroarch.mirror() as game, opened(FRAME) as sensor:
        sensor.read()
        game.process.send_signal(signal.SIGSTOP)
        with pytest.raises(SensorError, match="stopped answering"):
            retroarch.wait_for(lambda: not sensor.read())
        game.process.send_signal(signal.SIGCONT)
        (since,) = struct.unpack("<I", game.peek(FRAMES, 4))
        assert sensor.read()["frame"] >= since, "a late reply was taken for a new one"
        game.kill()
        with pytest.raises(SensorError, match="lost RetroArch"):
            sensor.read()


def test_no_retroarch():
    with loopback_only(), opened(FRAME) as sensor, pytest.raises(SensorError, match="turn on Network Commands"):
        sensor.read()


def test_a_stage_with_no_memory_is_refused(tmp_path):
    with loopback_only():
        outcome = waypad("run", write(tmp_path, "steps: [{tap: cross}]"), "--sensor", "retroarch")
    assert outcome.status == 2
    assert "`memory`" in outcome.err


def test_a_walk_arrives_though_its_unit_is_wrong(tmp_path):
    route = f"""
        stage:
          unit: 20ms  # it is really one frame
          rate: ntsc
          diagonal: 1
          memory: {{x: {{address: {X}, type: s16}}, y: {{address: {Y}, type: s16}}}}
        steps: [{{to: [50, 30], within: 2, timeout: 1min}}]
        """
    with retroarch.mirror() as game:
        done = run(write(tmp_path, route))
        assert done.returncode == 0, done.stderr
        assert struct.unpack("<2h", game.peek(X, 4)) == pytest.approx((50, 30), abs=4)


def test_a_run_waits_on_a_real_games_memory(tmp_path):
    """Only thrust can bring the ball to this speed."""
    route = """
        stage: {memory: {vy: {address: 0x1B, type: s16}}}
        steps:
          - press: up
          - {wait: {vy: {above: 300}}, timeout: 1min, assume: 2s}
        """
    with retroarch.escape_from_pong():
        done = run(write(tmp_path, route))
    assert done.returncode == 0, done.stderr
