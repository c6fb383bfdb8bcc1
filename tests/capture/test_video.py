"""Recordings, as OpenCV itself writes them."""

import struct

import cv2
import numpy as np
import pytest

from bot.capture.video import VideoSource
from bot.errors import SensorError, UsageError


def grey(level):
    return np.full((48, 64, 3), level, np.uint8)


def png(level):
    return cv2.imencode(".png", grey(level))[1].tobytes()


def level_of(frame):
    return round(frame.pixels.mean() / 20)


@pytest.fixture(params=["video", "folder"])
def recording(request, tmp_path):
    """Twelve frames at 30 a second, each 20 levels brighter than the last."""
    if request.param == "folder":
        (folder := tmp_path / "録画").mkdir()
        for number in range(12):
            (folder / f"場面{number}.PNG").write_bytes(png(number * 20))
        (folder / "notes.txt").write_text("This is no picture.")
        return folder
    writer = cv2.VideoWriter(str(tmp_path / "made.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (64, 48))
    for number in range(12):
        writer.write(grey(number * 20))
    writer.release()
    return (tmp_path / "made.avi").rename(tmp_path / "録画 100%d.avi")


def test_next_gives_every_frame_in_order_and_starts_again_when_reopened(recording):
    source = VideoSource(str(recording))
    for _ in range(2):
        source.open()
        assert [(frame.number, level_of(frame)) for frame in iter(source.next, None)] == [(n, n) for n in range(12)]
        assert source.next() is None
        source.close()


def test_newest_follows_the_clock_and_stays_on_the_last_frame(recording):
    times = iter([50, 50.01, 50.21, 99, 100])
    source = VideoSource(str(recording), now=lambda: next(times))
    source.open()
    seen = [(frame.number, level_of(frame), round(frame.age_ms)) for frame in (source.newest() for _ in range(5))]
    assert seen == [(0, 0, 0), (0, 0, 10), (6, 6, 10), (11, 11, 0), (11, 11, 0)]


def test_a_picture_is_one_frame_of_three_colours(tmp_path):
    (tmp_path / "絵.png").write_bytes(cv2.imencode(".png", np.full((4, 6), 9, np.uint8))[1].tobytes())
    source = VideoSource(str(tmp_path / "絵.png"))
    source.open()
    assert source.next().pixels.tolist() == [[[9] * 3] * 6] * 4
    assert (source.next(), source.newest().number) == (None, 0)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("gone.mp4", None, "there is no file or folder"),
        (".", None, "has no pictures"),
        ("empty.png", b"", "is damaged, or is no picture"),
        ("cut.png", png(0)[:40], "is damaged, or is no picture"),
        ("text.mp4", b"hello", "is damaged, or is no video"),
        ("huge.png", png(0)[:16] + struct.pack(">II", 30_000, 30_000) + png(0)[24:], "is 30000x30000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_recording_is_refused_as_it_opens(tmp_path, name, content, words):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SensorError, match=words):
        VideoSource(str(tmp_path / name)).open()


@pytest.mark.parametrize("text", ["", "a\0b", "a" * 5000], ids=["none", "nul", "long"])
def test_a_path_is_needed(text):
    with pytest.raises(UsageError, match="needs the path"):
        VideoSource(text)
