"""The PINE sensor loads and saves states on a server that is as slow about it as PCSX2, by a clock of the test's."""

import contextlib
import types

import pytest

from bot.errors import SensorError, UsageError
from bot.sensors import pine
from bot.sequence.memory import Variable
from tests.rigs.pine import LOAD, PAUSED, RUNNING, SAVE, SHUT_DOWN, PineServer


class Clock:
    now = 0.0

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def server(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(pine, "time", types.SimpleNamespace(sleep=clock.sleep, monotonic=lambda: clock.now))
    monkeypatch.setattr(pine, "_FIRST_REPLY_S", 30)
    monkeypatch.setattr(pine, "_REPLY_S", 30)
    with PineServer() as server:
        server.now = lambda: clock.now
        yield server


@pytest.fixture
def sensor(server):
    with contextlib.closing(pine.PineSensor(server.argument)) as sensor:
        sensor.use_slots([1, 10])
        sensor.watch({"hp": Variable(address=0x40, type="u8")})
        sensor.open()
        yield sensor


@pytest.mark.parametrize("state", [RUNNING, PAUSED])
def test_a_load_straight_after_a_save_shows_in_the_next_reading(server, sensor, state):
    server.state = state
    server.poke(0x40, "B", 7)
    sensor.save_state(10)
    server.poke(0x40, "B", 8)
    sensor.load_state(10)
    assert sensor.read() == {"hp": 7}
    assert server.slots.keys() == {10}
    others = [request[4:] for request in server.requests if request[4] not in (0x00, 0x0F)]
    assert others == [bytes([SAVE, 10]), bytes([LOAD, 10])], "nothing is ever written to the game"


def test_an_empty_slot_goes_unnoticed(server, sensor):
    server.poke(0x40, "B", 8)
    sensor.load_state(1)
    assert sensor.read() == {"hp": 8}


@pytest.mark.parametrize("slot", [0, 11, 255, 256])
def test_a_slot_that_pcsx2_lacks(server, sensor, slot):
    with pytest.raises(UsageError, match=f"no slot {slot} .*from 1 to 10"):
        sensor.use_slots([1, slot])
    for method in (sensor.load_state, sensor.save_state):
        with pytest.raises(SensorError, match="from 1 to 10"):
            method(slot)
    assert not server.requests


def test_a_refusal(server, sensor):
    server.refusing = True
    with pytest.raises(SensorError, match="refused to save slot 1"):
        sensor.save_state(1)


def test_the_game_goes_during_a_load(server, sensor):
    def deliver(client, reply):
        server.state = SHUT_DOWN
        client.sendall(reply)

    server.deliver = deliver
    with pytest.raises(SensorError, match="no game loaded"):
        sensor.load_state(1)


def test_states_need_no_memory(server, sensor):
    sensor.watch({})
    assert sensor.read() == {}
    server.state = SHUT_DOWN
    with pytest.raises(SensorError, match="no game loaded"):
        sensor.read()
