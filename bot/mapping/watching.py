"""Taking a walk's frames from a sensor, each once and with its time."""

from __future__ import annotations

from collections.abc import Iterator

from bot.clock import Clock
from bot.errors import UsageError
from bot.mapping.survey import Survey
from bot.sensing.adapter import SensorAdapter
from bot.sensing.group import Sensors
from bot.vision.images import Image

FRAME_MS = 1000 / 30


def one_that_sees(sensors: Sensors, need: str) -> SensorAdapter:
    if len(sensors) != 1 or not sensors[0].seeing:
        raise UsageError(f"{need} one sensor, which sees. Use --sensor screen:TITLE, camera or video:PATH.")
    return sensors[0]


def frames_of(sensor: SensorAdapter, clock: Clock) -> Iterator[tuple[Image, float] | None]:
    """Yield each new frame with the time that it shows, and None for a reading that has none."""
    assert sensor.seeing
    last, readings, number, first_ms = None, sensor.each_reading(), -1, clock.now_ms()
    while True:
        began_ms = clock.now_ms()
        if next(readings, None) is None:
            return
        frame, number = None if sensor.seeing.unseen else sensor.frame, number + 1
        ms = first_ms + number * FRAME_MS if sensor.seeing.source.is_recording else began_ms - sensor.age_ms
        yield None if frame is None or frame is last else (frame, ms)
        last = frame


def surveying(sensor: SensorAdapter, survey: Survey, clock: Clock) -> Iterator[str]:
    """Add each frame to a survey, and yield how far that has come. A live game is read 30 times a second."""
    assert sensor.seeing
    due_ms = 0.0
    for frame in frames_of(sensor, clock):
        if frame:
            survey.add(*frame)
        yield _progress(survey)
        if not sensor.seeing.source.is_recording:
            due_ms = max(due_ms + FRAME_MS, now_ms := clock.now_ms())
            clock.sleep_ms(due_ms - now_ms)


def _progress(survey: Survey) -> str:
    if not survey.scene:
        return f"Frame {survey.frames:,}: there is nothing to follow in the picture."
    number = survey.scenes.index(survey.scene) + 1 if survey.scene in survey.scenes else len(survey.scenes) + 1
    return "Frame {:,}: scene {} is {}×{} so far.".format(survey.frames, number, *survey.scene.extent)
