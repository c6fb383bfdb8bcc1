"""The readings that `waypad look` shows."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from bot.cli.messages import say
from bot.clock import WallClock
from bot.devices import SensorValues
from bot.errors import SensorError, UsageError, quoted
from bot.files import check_writable, refuse_existing, replacing
from bot.geometry import Point
from bot.ocr.loading import load_models
from bot.sensing.group import Sensors, merged
from bot.sequence.stage import Stage

if TYPE_CHECKING:
    from bot.vision.images import Image

_EVERY_MS = 1000 / 30
_FRAMES = 25
_LONGEST_MS = 600_000


class Snapshot:
    """A snapshot is one frame, or what stayed still in several. Making one checks that its file can be written."""

    def __init__(self, path: Path, sensors: Sensors, over_ms: float, *, force: bool) -> None:
        if not (seeing := [sensor.seeing for sensor in sensors if sensor.seeing]):
            raise UsageError("--save needs a sensor that sees. Use --sensor screen, camera or video:PATH.")
        if path.suffix.lower() != ".png":
            raise UsageError(f"--save writes a PNG, but the name is {quoted(path.name)}. End it in .png.")
        if over_ms > _LONGEST_MS:
            raise UsageError("--over: the most is 10min. Half a minute of walking about is usually enough.")
        self._path, self._sensor, self._force = path, seeing[0], force
        self._wanted = {round(over_ms / _EVERY_MS * index / (_FRAMES - 1)) for index in range(_FRAMES)}
        self._frames: list[Image] = []
        check_writable(path)
        refuse_existing(path, force=force)

    def offer(self, reading: int) -> bool:
        """Keep the frame of this reading if it is wanted, and say whether that was the last."""
        if reading in self._wanted and (reason := self._sensor.unseen):
            raise SensorError(f"nothing was saved, since {reason}")
        if reading in self._wanted and self._sensor.frame is not None:
            self._frames.append(self._sensor.frame.copy())
        return reading == max(self._wanted)

    def write(self) -> None:
        from bot.vision.decoding import as_png
        from bot.vision.images import middle_of

        picture = middle_of(self._frames)
        refuse_existing(self._path, force=self._force)
        with replacing(self._path) as file:
            file.write(as_png(picture))
        say(f"Wrote {self._path}, {picture.shape[1]}×{picture.shape[0]}.")


@contextlib.contextmanager
def readings(
    sensors: Sensors, stage: Stage, near: Point | None, snapshot: Snapshot | None
) -> Iterator[Iterator[SensorValues]]:
    """The readings end with a recording. Those of a live game end only with a snapshot."""
    if stage.screen and stage.screen.reads_text and any(sensor.seeing for sensor in sensors):
        load_models()
    with sensors.opened(stage.memory, stage.screen, near, is_preview=True):
        yield _paced(sensors, snapshot)


def _paced(sensors: Sensors, snapshot: Snapshot | None) -> Iterator[SensorValues]:
    clock, is_live = WallClock(), not any(sensor.seeing and sensor.seeing.source.is_recording for sensor in sensors)
    due_ms, said = clock.now_ms(), None
    for count, joined in enumerate(map(merged, zip(*(sensor.each_reading() for sensor in sensors), strict=False))):
        if (reason := sensors.held_up()) and reason != said:
            say(reason)
        said = reason
        is_taken = bool(snapshot and snapshot.offer(count))
        if snapshot and is_taken:
            snapshot.write()
            snapshot = None
        yield joined
        if is_live and is_taken:
            return
        if is_live:
            due_ms = max(due_ms + _EVERY_MS, now_ms := clock.now_ms())
            clock.sleep_ms(due_ms - now_ms)
    if snapshot:  # the recording was shorter than --over
        snapshot.write()
