"""The PINE sensor, against the server in rigs/pine.py."""

import contextlib
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from bot import plugins
from bot.errors import SensorError, UsageError
from bot.sensors import pine
from bot.sequence.memory import Variable
from tests.helpers import read_log, waypad, write
from tests.rigs.pine import PAUSED, RUNNING, SHUT_DOWN, PineServer, byte_by_byte

HP = {"hp": Variable(address=0x100000, type="f32")}
unix_only = pytest.mark.skipif(sys.platform == "win32", reason="PINE uses TCP on Windows")


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(pine, "_FIRST_REPLY_S", 30)
    monkeypatch.setattr(pine, "_REPLY_S", 30)


@pytest.fixture
def folder():
    with tempfile.TemporaryDirectory() as name:  # tmp_path can be too long for a socket
        yield Path(name)


@pytest.fixture(params=["tcp", pytest.param("unix", marks=unix_only)])
def server(request, folder):
    with PineServer(folder / "pine.sock" if request.param == "unix" else None) as server:
        server.poke(0x100000, "<f", 1)
        yield server


@contextlib.contextmanager
def opened(argument, memory=HP):
    with contextlib.closing(plugins.build("sensor", f"pine:{argument}")) as sensor:
        sensor.watch(memory)
        sensor.open()
        yield sensor


@pytest.fixture
def sensor(server):
    with opened(server.argument) as sensor:
        yield sensor


def test_the_bytes_on_the_wire(server, sensor):
    server.deliver = lambda client, _: client.sendall(bytes.fromhex("09 00 00 00 00 00 00 80 3F"))
    assert sensor.read() == {"hp": 1}
    assert server.requests == [bytes.fromhex("09 00 00 00 02 00 00 10 00")]


@pytest.mark.parametrize("deliver", [socket.socket.sendall, byte_by_byte])
def test_a_reading_is_one_batch_however_its_reply_is_split(server, sensor, deliver):
    server.deliver = deliver
    server.poke(0x20, "<BhId", 200, -3, 70000, 2.5)
    types = {"u8": 0x20, "s16": 0x21, "u32": 0x23, "f64": 0x27}
    sensor.watch({name: Variable(address=at, type=name, scale=2, offset=1) for name, at in types.items()})
    for _ in range(2):
        assert sensor.read() == {"u8": 401, "s16": -5, "u32": 140001, "f64": 6}
    assert len(server.requests) == 2


def test_a_paused_game_is_still_read(server, sensor):
    assert not sensor.is_paused()
    server.state = PAUSED
    assert (sensor.read(), sensor.is_paused()) == ({"hp": 1}, True)


def test_a_failure_that_the_question_of_a_pause_meets_is_reported_by_the_next_reading(server, sensor):
    server.deliver = lambda client, reply: client.shutdown(socket.SHUT_RDWR)
    assert not sensor.is_paused()
    with pytest.raises(SensorError, match="lost the connection"):
        sensor.read()


def test_no_game(server, sensor):
    server.state = SHUT_DOWN
    with pytest.raises(SensorError, match=r"no game loaded\. Start the game"):
        sensor.read()


def test_a_failed_batch(server, sensor):
    server.refusing = True
    with pytest.raises(SensorError, match="refused the reading"):
        sensor.read()


def test_a_second_client(server, sensor, monkeypatch):
    sensor.read()
    monkeypatch.setattr(pine, "_FIRST_REPLY_S", 0.05)
    with pytest.raises(SensorError, match="one PINE client at a time"), opened(server.argument) as second:
        second.read()
    assert sensor.read() == {"hp": 1}


@pytest.mark.parametrize("sent", [0, 3, 7])
def test_a_reply_that_stops(server, sensor, monkeypatch, sent):
    sensor.read()
    server.deliver = lambda client, reply: client.sendall(reply[:sent])
    monkeypatch.setattr(pine, "_REPLY_S", 0.05)
    with pytest.raises(SensorError, match="stopped answering"):
        sensor.read()
    with pytest.raises(SensorError, match="not open"):
        sensor.read()


@pytest.mark.parametrize("sent", [0, 7])
def test_a_lost_connection(server, sensor, sent):
    server.deliver = lambda client, reply: (client.sendall(reply[:sent]), client.shutdown(socket.SHUT_RDWR))
    with pytest.raises(SensorError, match="lost the connection"):
        sensor.read()


@pytest.mark.parametrize("reply", [b"HTTP/1.1 400\r\n", b"\5\0\0\0\0", b"\x09\0\0\0\7abcd"])
def test_a_reply_that_is_not_pine(server, sensor, reply):
    server.deliver = lambda client, _: client.sendall(reply)
    with pytest.raises(SensorError, match="does not follow PINE"):
        sensor.read()


@unix_only
def test_the_usual_socket_and_its_absence(folder, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    with PineServer(folder / "pcsx2.sock"), opened("") as sensor:
        assert sensor.read() == {"hp": 0}
    with pytest.raises(SensorError, match=r"pcsx2\.sock\.28012.*PINE enabled"), opened("28012"):
        pass


@unix_only
@pytest.mark.parametrize(("argument", "name"), [("", "pcsx2.sock"), ("7", "pcsx2.sock.7")])
def test_flatpaks_socket_is_found_past_a_stale_one(folder, monkeypatch, argument, name):
    monkeypatch.chdir(folder)
    for variable in ("XDG_RUNTIME_DIR", "TMPDIR"):
        monkeypatch.setenv(variable, ".")
    inside = Path(".flatpak/net.pcsx2.PCSX2/xdg-run")
    inside.mkdir(parents=True)
    with PineServer(Path(name)):
        pass
    with PineServer(inside / name), opened(argument) as sensor:
        assert sensor.read() == {"hp": 0}


@pytest.mark.parametrize(("state", "words"), [(RUNNING, "is running"), (PAUSED, "is paused"), (SHUT_DOWN, "no game")])
def test_doctor_asks_pcsx2(server, monkeypatch, state, words):
    server.state, place = state, pine.locate(server.argument)
    monkeypatch.setattr(pine, "locate", lambda argument: place)
    assert re.search(f"^ok +--sensor pine\n.*{words}", waypad("doctor").out, re.MULTILINE)


@pytest.mark.parametrize(
    ("argument", "platform", "place"),
    [
        ("", "win32", 28011),
        ("28012", "win32", 28012),
        ("tcp:5", "linux", 5),
        ("28011", "linux", "/tmp/pcsx2.sock"),
        ("7", "darwin", "/private/pcsx2.sock.7"),
        ("./a.sock", "linux", "./a.sock"),
    ],
)
def test_where_the_server_is(monkeypatch, argument, platform, place):
    monkeypatch.delenv("XDG_RUNTIME_DIR", raising=False)
    monkeypatch.setenv("TMPDIR", "/private/")
    assert pine.locate(argument, platform) == place


@pytest.mark.parametrize("argument", ["0", "65536", "tcp:", "slot", "C:/pcsx2.sock"])
def test_a_bad_argument(argument):
    with pytest.raises(UsageError, match="Write pine:28011"):
        pine.locate(argument, "win32")


def test_a_stage_with_no_memory_is_refused(server, tmp_path):
    outcome = waypad("run", write(tmp_path, "steps: [{tap: cross}]"), "--sensor", f"pine:{server.argument}")
    assert (outcome.status, server.requests) == (2, [])
    assert "`memory`" in outcome.err


def test_a_run_waits_on_a_value(server, tmp_path):
    def deliver(client, reply):
        server.poke(0x40, "B", len(server.requests) >= 20)
        client.sendall(reply)

    server.deliver = deliver
    route = """
        stage: {memory: {battle: {address: 0x40, type: u8}}}
        steps: [{wait: {battle: 1}, timeout: 1min, assume: 1s}, {tap: cross}]
        """
    command = ["run", write(tmp_path, route), "--sensor", f"pine:{server.argument}", "--log", tmp_path / "log.jsonl"]
    done = subprocess.run([sys.executable, "-m", "bot", *command], input="", capture_output=True, text=True, timeout=90)
    assert done.returncode == 0, done.stderr
    assert len(server.requests) > 20
    assert ["cross"] in [change["buttons"] for change in read_log(tmp_path / "log.jsonl")]


def test_a_run_waits_while_pcsx2_is_paused(server, tmp_path):
    log, logged_in_the_pause = tmp_path / "log.jsonl", []

    def deliver(client, reply):
        if len(server.requests) == 150:  # these take at least half a second, and the wait is far shorter
            logged_in_the_pause.extend(change["buttons"] for change in read_log(log))
            server.state = RUNNING
        client.sendall(reply)

    server.deliver, server.state = deliver, PAUSED
    route = "stage: {memory: {hp: {address: 0x40, type: u8}}}\nsteps: [{wait: 100ms}, {tap: cross}]"
    command = ["run", write(tmp_path, route), "--sensor", f"pine:{server.argument}", "--log", log]
    done = subprocess.run([sys.executable, "-m", "bot", *command], input="", capture_output=True, text=True, timeout=90)
    assert (done.returncode, "The game was paused 1 time" in done.stderr) == (0, True), done.stderr
    assert ["cross"] not in logged_in_the_pause
    assert ["cross"] in [change["buttons"] for change in read_log(log)]
