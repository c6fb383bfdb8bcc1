"""The host and the emulator freeze together, and the game answers a frame after they thaw."""

import contextlib
import struct
import time
from unittest import mock

import pytest

from bot.errors import SensorError
from bot.sensors.pine import PineSensor
from bot.sensors.retroarch import RetroArchSensor
from bot.sequence.memory import Variable

FRAME_S = 1 / 60


class Link:
    """This socket has a clock of its own. The next `freezes` waits each lose 1.3 s, and then the game answers."""

    def __init__(self, reply):
        self.reply, self.unread = reply, b""
        self.now = self.due = self.timeout = 0.0
        self.freezes = 0

    def connect(self, place):
        pass

    def close(self):
        pass

    def setsockopt(self, *option):
        pass

    def settimeout(self, seconds):
        self.timeout = seconds

    def setblocking(self, flag):
        self.timeout = 0

    def send(self, request):
        self.unread = self.reply

    sendall = send

    def recv(self, size):
        if not self.timeout:
            raise BlockingIOError
        if self.freezes:
            self.freezes -= 1
            self.now += 1.3
            self.due = self.now + FRAME_S
            raise TimeoutError
        if not self.unread or self.due > self.now + self.timeout:
            self.now += self.timeout
            raise TimeoutError
        part, self.unread = self.unread[:size], self.unread[size:]
        return part


@pytest.fixture(
    params=[(PineSensor, struct.pack("<IBB", 6, 0, 7)), (RetroArchSensor, b"READ_CORE_MEMORY 40 07\n")],
    ids=["pine", "retroarch"],
)
def rig(request, monkeypatch):
    kind, reply = request.param
    link = Link(reply)
    monkeypatch.setattr("bot.sensors.patience.time", mock.Mock(time, perf_counter=lambda: link.now))
    with contextlib.closing(kind()) as sensor:
        sensor.watch({"hp": Variable(address=0x40, type="u8")})
        with mock.patch("socket.socket", return_value=link):
            sensor.open()
        sensor.read()
        yield sensor, link


@pytest.mark.parametrize("freezes", [1, 4])
def test_the_sensor_carries_on(rig, freezes):
    sensor, link = rig
    link.freezes = freezes
    assert sensor.read() == {"hp": 7}


def test_an_emulator_that_freezes_alone_is_given_up_in_the_usual_time(rig):
    sensor, link = rig
    link.reply = b""
    with pytest.raises(SensorError, match="stopped answering"):
        sensor.read()
    assert link.now == pytest.approx(0.9, abs=0.01)
