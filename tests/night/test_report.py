"""The report tells what happened. tests/real/test_report_page.py opens it in a browser."""

import cv2
import pytest

from bot.night import folder as folder_module
from bot.night.format import Happening, frame_path, read_summary
from bot.night.streams import read_stream
from tests.helpers import waypad, write
from tests.night.nights import run
from tests.night.pictured import PicturedGame

TWICE = "steps:\n- wait: 10s\n- try: [fail: First]\n- wait: 10s\n- fail: Second"


def seconds_shown(night, numbers):
    return [cv2.imread(str(frame_path(night, number))).mean() / 10 for number in numbers]


def test_the_last_seconds_before_each_failure_are_kept(tmp_path):
    run(PicturedGame(), write(tmp_path, TWICE), "--journal", night := tmp_path / "night")
    (caught,) = (event.failure for event in read_stream(night, Happening) if event.failure)
    for numbers, failed_at in ((caught.frames, 10), (read_summary(night).end.frames, 20)):
        first, *_, last = seconds_shown(night, numbers)
        assert (first, last) == (pytest.approx(failed_at - 5, abs=0.6), pytest.approx(failed_at, abs=0.2))
    assert cv2.imread(str(frame_path(night, caught.frames[0]))).shape == (360, 640, 3)
    assert (night / "report.html").read_text(encoding="utf-8").count("<img") == 30


def test_a_storm_of_failures_shares_its_frames(tmp_path):
    path = write(tmp_path, "steps: [{repeat: 500, steps: [try: [wait: 10ms, fail: Again]]}]")
    run(PicturedGame(), path, "--journal", night := tmp_path / "night")
    assert sum(bool(event.failure) for event in read_stream(night, Happening)) == 500
    assert 0 < len(list((night / "frames").iterdir())) <= 52


def test_past_their_limit_the_oldest_frames_make_way(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_module, "FRAME_BYTES", 20_000)
    run(PicturedGame(), write(tmp_path, TWICE), "--journal", night := tmp_path / "night")
    files = sorted((night / "frames").iterdir())
    assert sum(file.stat().st_size for file in files) <= 20_000
    assert files[-1] == frame_path(night, read_summary(night).end.frames[-1])


def test_it_can_be_made_from_the_summary_alone(tmp_path):
    waypad("run", write(tmp_path, "stage: {unit: 1s}\nsteps: [[1, 1], fail: Lost]"), "--journal", tmp_path / "night")
    (tmp_path / "bare").mkdir()
    (tmp_path / "night/journal.json").rename(tmp_path / "bare/journal.json")
    assert waypad("report", tmp_path / "bare").status == 0
    assert "Lost" in (tmp_path / "bare/report.html").read_text(encoding="utf-8")
