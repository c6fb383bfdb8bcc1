"""A journal keeps a run, however that ends, and never costs the run or an earlier journal anything."""

import contextlib
import errno
import gzip
import json
import os
import random
import subprocess
import sys

import pytest

from bot.errors import UsageError
from bot.night import folder as folder_module
from bot.night.format import STREAMS, Happening, Press, Read, read_summary
from bot.night.streams import StreamWriter, read_stream
from tests.helpers import NEUTRAL, ROOT, read_log, waypad, write
from tests.night.nights import run
from tests.rigs.adapter import wait_for
from tests.simulated_game import Game

LAPS = """
    stage: {unit: 100ms, rate: ntsc}
    vars: {laps: 0}
    steps:
      - repeat: 3
        steps:
          - {to: [4, 3], label: out}
          - to: [0, 0]
          - add: laps
          - say: Lap $laps
"""


@pytest.fixture
def night(tmp_path):
    return tmp_path / "夜"


def test_it_keeps_presses_readings_decisions_and_variables(tmp_path, night):
    outcome = run(Game(), write(tmp_path, LAPS), "--journal", night, "--log", tmp_path / "log.jsonl")
    assert (outcome.status, "report.html" in outcome.err) == (0, True), outcome.err
    logged = [(line["sent_ms"], line["buttons"]) for line in read_log(tmp_path / "log.jsonl")]
    assert [(press.sent_ms, press.state.buttons) for press in read_stream(night, Press)] == logged
    assert [e.text for e in read_stream(night, Happening) if e.is_spoken] == ["Lap 1", "Lap 2", "Lap 3"]
    assert next(read_stream(night, Read)).changed == {"x": 0, "y": 0}
    summary = read_summary(night)
    assert (summary.version, summary.variables, summary.laps, summary.end.status) == (1, {"laps": "3"}, 3, 0)
    assert len(gzip.decompress((night / "presses.jsonl.gz").read_bytes()).splitlines()) == len(logged)


def test_the_copy_of_the_files_can_be_played(tmp_path, night):
    for name in ("routes", "stages"):
        (tmp_path / name).mkdir()
    write(tmp_path / "stages", "unit: 100ms", "部屋.yaml")
    path = write(tmp_path / "routes", "stage: ../stages/部屋.yaml\nsteps: [[1, 1]]")
    assert waypad("run", path, "--journal", night).status == 0
    (tmp_path / "stages/部屋.yaml").unlink()
    assert (copy := night / "files/routes/route.yaml").read_bytes() == path.read_bytes()
    assert "has the presses of the run" in waypad("plan", copy, "--replay", night).err


def test_an_earlier_journal_is_kept_whole(tmp_path, night):
    path = write(tmp_path, LAPS)
    waypad("run", path, "--journal", night)
    before = {file.relative_to(night): file.read_bytes() for file in night.rglob("*") if file.is_file()}
    for number in (1, 2):
        assert f"is now {night}.{number}." in waypad("run", path, "--journal", night, "--set", "laps=5").err
    assert {name: (tmp_path / "夜.1" / name).read_bytes() for name in before} == before


def test_a_run_that_cannot_start_leaves_the_earlier_journal_in_its_place(tmp_path, night):
    class Absent(Game):
        def open(self):
            raise OSError("unplugged")

    waypad("run", path := write(tmp_path, LAPS), "--journal", night)
    assert run(Absent(), path, "--journal", night).status == 1
    assert (read_summary(night).laps, (tmp_path / "夜.1").exists()) == (3, False)


@pytest.mark.parametrize("name", [".", "route.yaml", "route.yaml/night"])
def test_a_place_that_holds_something_else_is_refused_before_any_press(tmp_path, name):
    outcome = run(game := Game(), path := write(tmp_path, LAPS), "--journal", tmp_path / name)
    assert (outcome.status, list(tmp_path.iterdir())) == (2, [path]), outcome.err
    assert not any(state.buttons for state in game.sent)


def test_another_program_s_journal_and_a_log_inside_are_refused(tmp_path, night):
    path = write(tmp_path, LAPS)
    assert "--log is inside" in waypad("run", path, "--journal", night, "--log", night / "log.jsonl").err
    night.mkdir()
    (night / "journal.json").write_text('{"diary": 1}')
    assert "holds something else" in waypad("run", path, "--journal", night).err


@pytest.mark.parametrize("writes", [0, 1, 4, 9])
def test_a_full_disk_costs_only_the_journal(tmp_path, night, monkeypatch, writes):
    """tests/real/test_full_disk.py fills a real one."""
    allowed, fsync = iter(range(writes)), os.fsync

    def filling(descriptor):
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", filling)
    outcome = run(game := Game(), write(tmp_path, LAPS.replace("repeat: 3", "repeat: 20")), "--journal", night)
    assert (outcome.status, game.state, "laps = 20" in outcome.err) == (0, NEUTRAL, True), outcome.err
    assert "Warning: the journal" in outcome.err


def test_past_its_limit_it_still_knows_how_the_run_ended(tmp_path, night, monkeypatch):
    monkeypatch.setattr(folder_module, "STREAM_BYTES", 1)
    outcome = run(Game(), write(tmp_path, LAPS.replace("repeat: 3", "repeat: 40")), "--journal", night)
    assert (outcome.status, "reached its limit" in outcome.err) == (0, True)
    assert read_summary(night).variables == {"laps": "40"}
    assert "reached its limit" in (night / "report.html").read_text(encoding="utf-8")


def test_a_stream_gives_its_whole_batches_wherever_it_is_cut(tmp_path):
    writer, ends = StreamWriter(path := tmp_path / STREAMS[Read]), []
    for number in range(3):
        writer.add(Read(number, 0, 0, 0, {"x": number}, []))
        writer.flush()
        ends.append(writer.size)
    writer.file.close()
    whole, rng = path.read_bytes(), random.Random(0)
    for length in range(len(whole) + 1):
        for tail in (b"", bytes(200), rng.randbytes(200)):
            path.write_bytes(data := whole[:length] + tail)
            batches = sum(data[:end] == whole[:end] for end in ends)
            assert [record.at_ms for record in read_stream(tmp_path, Read)] == list(range(batches))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"played_ms": float("nan")}), "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"version": 2}), "Upgrade Waypad"),
    ],
)
def test_a_spoilt_summary_is_explained(tmp_path, night, spoil, words):
    waypad("run", path := write(tmp_path, LAPS), "--journal", night)
    (night / "journal.json").write_text(spoil((night / "journal.json").read_text()))
    for command in (["report", night], ["plan", path, "--replay", night], ["run", path, "--resume", night]):
        outcome = waypad(*command)
        assert (outcome.status, words in outcome.err) == (2, True), outcome.err


def test_after_a_real_kill_it_can_be_read_replayed_and_resumed(tmp_path, night):
    path = write(
        tmp_path, "vars: {n: 0}\nsteps: [add: n, tap: x, {wait: 0, label: long}, add: n, wait: 1h, say: n is $n]"
    )
    command = [sys.executable, "-m", "bot", "run", str(path), "--journal", str(night)]

    def has_label():
        with contextlib.suppress(UsageError):
            return read_summary(night).label

    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(has_label)
            rival = waypad("run", path, "--journal", night)
        finally:
            process.kill()
    assert ("another run is writing" in rival.err, (tmp_path / "夜.1").exists()) == (True, False)
    assert waypad("report", night).status == 0
    assert "The run was cut off." in (night / "report.html").read_text(encoding="utf-8")
    assert "has the presses of the run" in waypad("plan", path, "--replay", night).err
    assert "n is 2" in waypad("run", path, "--resume", night).err
