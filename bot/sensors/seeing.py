"""`--sensor screen`, `camera` and `video` each join a source of frames with a frame analyser."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING

from bot.capture import camera, screen
from bot.capture.frames import Frame, OutOfSight, Source
from bot.capture.opencv import opencv
from bot.capture.video import VideoSource
from bot.desktop.connecting import window_name
from bot.devices import Diagnosis, Sensor, SensorValues
from bot.geometry import Point
from bot.sequence.screen import Screen

if TYPE_CHECKING:
    from bot.vision.images import Image

_RECORDED_FRAME_MS = 1000 / 30
_COVERED = "a value of the game is behind another window, or off the screen. Bring the game into view to go on."


class SeeingSensor(Sensor):
    patience_ms = 10_000  # a source says itself why it has fallen silent, and a large map takes a while to search

    def __init__(self, source: Source, now: Callable[[], float] = time.perf_counter) -> None:
        self._cv2 = opencv()
        from bot.sensors.analyser import FrameAnalyser
        from bot.vision.stillness import ChangeCounter

        self.source, self._analyser, self._now = source, FrameAnalyser(), now
        self._threads, self._changes = 0, ChangeCounter()
        self._number: int | None = None
        """The number of the frame that was last analysed."""
        self._screen = Screen()
        self.unseen: str | None = None
        """Why the game could not be seen at the last reading, and what to do."""
        self._misfit: str | None = None

    def use_screen(self, screen: Screen) -> None:
        self._analyser.use(screen)
        self._screen, self._number = screen, None

    def look_near(self, position: Point, has_jumped: bool) -> None:
        self._analyser.look_near(position, has_jumped)
        self._number = None if has_jumped else self._number

    def want(self, names: Collection[str]) -> None:
        """Have the text of these values read, if it has changed. Any thread may call this."""
        self._analyser.want(names)

    def open(self) -> None:
        """Open the source, and keep OpenCV to one thread, which leaves the other cores to the game and the player."""
        self._number = self.unseen = self._misfit = self._analyser.framing.first_size = None
        self._analyser.warnings.clear()
        self.source.open()
        self._threads = self._threads or self._cv2.getNumThreads()
        self._cv2.setNumThreads(1)

    def read(self) -> SensorValues:
        try:
            frame = self.source.newest()
        except OutOfSight as reason:
            self.unseen = str(reason)
            return dict.fromkeys(self._screen.names)
        self._analyser.demand.is_live = True
        if self.source.is_preview:
            self.want(self._screen.names)
        now_ms, self.age_ms = self._now() * 1000, frame.age_ms
        if frame.number == self._number:
            values = self._analyser.see_again(now_ms)
        else:
            values = self._see(frame, now_ms - frame.age_ms)
            if not self.source.is_recording and self.frame is not None:
                self._changes.see(self.frame, now_ms)
                self.picture_changes = self._changes.count
        self._number, self.unseen = frame.number, _COVERED if self._analyser.is_covered else None
        return values

    def read_each_frame(self) -> Iterator[SensorValues]:
        """Return the values of every frame of a recording, as if it had 30 a second."""
        while frame := self.source.next():
            yield self._see(frame, frame.number * _RECORDED_FRAME_MS)

    def _see(self, frame: Frame, ms: float) -> SensorValues:
        if self.source.is_preview and not self.source.is_recording:  # it shows what a run that began now would see
            self._analyser.framing.first_size = None
        values = self._analyser.see(frame.pixels, ms, frame.visibility)
        self._misfit = self._analyser.misfit or self._misfit
        return values

    def held_up(self) -> str | None:
        return self.unseen and f"Paused: {self.unseen}"

    def notes(self) -> list[str]:
        texts = self._misfit, self._analyser.other_shape, *self._analyser.warnings.copy().values()
        return [f"Warning: {text}" for text in texts if text]

    @property
    def reasons(self) -> dict[str, str]:
        """Why values of the last frame were 0 or unknown. The position's is under `x`."""
        return {} if self.unseen and not self._analyser.is_covered else self._analyser.reasons

    @property
    def corner(self) -> Point | None:
        return self._analyser.corner

    @property
    def frame(self) -> Image | None:
        """The last frame, cropped and scaled as the values see it."""
        return self._analyser.frame

    def close(self) -> None:
        self.source.close()
        if self._threads:
            self._cv2.setNumThreads(self._threads)


class ScreenSensor(SeeingSensor):
    source: screen.ScreenSource

    def __init__(self, text: str = "") -> None:
        super().__init__(screen.ScreenSource(text))
        from bot.sensors.framing import places_in

        self.source.places = lambda area: places_in(area, self._screen)

    def claims(self) -> list[str]:
        return [window_name(self.source.window)] if self.source.window else []

    @staticmethod
    def diagnose() -> list[Diagnosis]:
        return screen.diagnose()


class CameraSensor(SeeingSensor):
    def __init__(self, text: str = "") -> None:
        super().__init__(camera.CameraSource(text))

    @staticmethod
    def diagnose() -> list[Diagnosis]:
        return camera.diagnose()


class VideoSensor(SeeingSensor):
    def __init__(self, text: str = "") -> None:
        super().__init__(VideoSource(text))

    @staticmethod
    def diagnose() -> list[Diagnosis]:
        """Report nothing: it needs no device, and the camera's diagnosis says whether OpenCV is there."""
        return []
