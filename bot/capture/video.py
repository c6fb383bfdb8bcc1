"""`video:PATH` is a recording: a video, a picture, or a folder of pictures in name order."""

from __future__ import annotations

import itertools
import math
import re
import struct
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bot.capture.frames import Frame, Source
from bot.capture.opencv import opencv
from bot.errors import SensorError, UsageError, printable

_PICTURES = {".png", ".jpg", ".jpeg", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm"}
_RATE = 30.0  # for a folder, and for a video that does not tell its own
_MOST_FILES = 200_000
_MOST_BYTES = 256 * 2**20
_LONGEST_SIDE = 8192
_LONGEST_PATH = 4096
_CATCH_UP_S = 0.1


class VideoSource(Source):
    """`newest` plays it in real time from the first call on, and then stays on the last frame."""

    is_recording = True

    def __init__(self, text: str = "", *, now: Callable[[], float] = time.perf_counter) -> None:
        if not text or "\0" in text or len(text) > _LONGEST_PATH:
            raise UsageError("`video` needs the path of a video, a picture or a folder, as in video:run.mp4.")
        self._path, self._now = Path(text), now
        self._reel: _Pictures | _Video | None = None
        self._shown: Frame | None = None
        self._began: float | None = None

    def open(self) -> None:
        self.close()
        try:
            if self._path.is_dir():
                self._reel = _Pictures(_pictures_in(self._path))
            elif not self._path.is_file():
                raise SensorError(f"there is no file or folder {_named(self._path)}. Check the name and the folder.")
            else:
                self._reel = _Pictures([self._path]) if self._path.suffix.lower() in _PICTURES else _Video(self._path)
        except OSError as error:
            raise _unreadable(self._path, error) from error

    def newest(self) -> Frame:
        reel, now = self._opened(), self._now()
        if self._began is None:
            self._began = now
        due = math.floor((now - self._began) * reel.rate)
        if self._shown is None or due > self._shown.number:
            self._shown = reel.advance(due) or self._shown
        assert self._shown
        age_s = 0 if reel.has_ended else now - self._began - self._shown.number / reel.rate
        return self._shown._replace(age_ms=max(0, age_s * 1000))

    def next(self) -> Frame | None:
        frame = self._opened().advance(self._shown.number + 1 if self._shown else 0)
        self._shown = frame or self._shown
        return frame

    def close(self) -> None:
        # A video's file is closed with its last reference, so a reading that is under way can finish.
        self._reel = self._shown = self._began = None

    def _opened(self) -> _Pictures | _Video:
        if not (reel := self._reel):
            raise SensorError("the recording is not open. Call open() first.")
        return reel


class _Pictures:
    rate = _RATE

    def __init__(self, paths: list[Path]) -> None:
        self._paths, self._number, self.has_ended = paths, -1, False
        self._first = _picture(paths[0])

    def advance(self, number: int) -> Frame | None:
        """Go on to that frame, or to the last one. Give None if that is no step forward."""
        if self.has_ended:
            return None
        self._number = min(number, len(self._paths) - 1)
        self.has_ended = self._number == len(self._paths) - 1
        return Frame(_picture(self._paths[self._number]) if self._number else self._first, 0, self._number)


class _Video:
    def __init__(self, path: Path) -> None:
        cv2 = opencv()
        path.open("rb").close()  # OpenCV never says why it fails
        self._capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)  # a relative one could pass for a URL
        _check_size(path, self._capture.get(cv2.CAP_PROP_FRAME_WIDTH), self._capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        works, pixels = self._capture.read()
        if not works:
            raise SensorError(f"{_named(path)} is damaged, or is no video. Record it again, as MP4, MKV or AVI.")
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate: float = rate if 0.01 <= rate <= 1000 else _RATE
        self._ahead: Frame | None = Frame(pixels, 0, 0)

    @property
    def has_ended(self) -> bool:
        return self._ahead is None

    def advance(self, number: int) -> Frame | None:
        """Go on towards that frame. A video that decodes slower than it plays falls behind, and its frames are old."""
        frame, give_up_at = None, time.perf_counter() + _CATCH_UP_S
        while self._ahead and self._ahead.number <= number and not (frame and time.perf_counter() > give_up_at):
            frame = self._ahead
            works, pixels = self._capture.read()
            self._ahead = Frame(pixels, 0, frame.number + 1) if works else None
        return frame


def _pictures_in(folder: Path) -> list[Path]:
    files = list(itertools.islice(folder.iterdir(), _MOST_FILES + 1))
    if len(files) > _MOST_FILES:
        raise SensorError(f"{_named(folder)} has more than the limit of {_MOST_FILES:,} files. Split it up.")
    pictures = [path for path in files if path.suffix.lower() in _PICTURES and not path.name.startswith(".")]
    if not pictures:
        raise SensorError(f"the folder {_named(folder)} has no pictures. Put PNG, JPEG or BMP files in it.")
    # Numbers go by their value, so that 2.png comes before 10.png.
    return sorted(pictures, key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.casefold()), path))


def _picture(path: Path) -> Any:
    import numpy as np

    cv2 = opencv()
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise SensorError(f"{_named(path)} is past the limit of {_MOST_BYTES >> 20} MB. Scale it down.")
        data = path.read_bytes() if path.is_file() else b""  # on Windows, imread cannot open a Japanese name
    except OSError as error:
        raise _unreadable(path, error) from error
    if data.startswith(b"\x89PNG") and len(data) >= 24:  # a small one can unpack to gigabytes
        _check_size(path, *struct.unpack_from(">II", data, 16))
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise SensorError(f"{_named(path)} is damaged, or is no picture. Save it again, as PNG.")
    _check_size(path, pixels.shape[1], pixels.shape[0])
    return pixels


def _check_size(path: Path, width: float, height: float) -> None:
    if max(width, height) > _LONGEST_SIDE:
        raise SensorError(
            f"{_named(path)} is {width:.0f}x{height:.0f}, and a side's limit is {_LONGEST_SIDE}. Scale it down."
        )


def _unreadable(path: Path, error: OSError) -> SensorError:
    return SensorError(f"{_named(path)} cannot be read: {error.strerror}. Check the name and its permissions.")


def _named(path: Path) -> str:
    return f"'{printable(str(path))}'"
