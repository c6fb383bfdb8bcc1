"""Putting a stage's `screen` to work: each frame is turned into that section's values."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from bot.capture.frames import WHOLE, Visibility
from bot.desktop.interface import Box
from bot.devices import SensorValues
from bot.errors import SensorError, quoted
from bot.geometry import Point
from bot.ocr.demand import Demand
from bot.sensors.framing import Framing, area_of
from bot.sequence.faults import SequenceError
from bot.sequence.screen import Context, Position, Recogniser, Screen, ScreenValue
from bot.sequence.screen_checks import misfits
from bot.vision.images import Area, Image, Pyramid, scaled
from bot.vision.result import Recognition
from bot.vision.tracking import Finder, Tracker

_SLIVER = 2  # pixels by which a borderless window may overhang the screen
_SLIVER_SHARE = 0.02
_HIDDEN = Recognition(None, reason="hidden by another window, or off the screen")
_RESIZED = Recognition(None, reason="the game's picture has changed its size")


class FrameAnalyser:
    def __init__(self) -> None:
        self._screen = Screen()
        self.framing = Framing()
        self._context = Context((0, 0, 0, 0))
        self.demand = self._context.shared(Demand)
        self._recognisers: dict[ScreenValue, Recogniser] = {}
        self._finders: dict[Position, Finder] = {}
        self._tracker: Tracker | None = None
        self._placed: Point | None = None
        self._last: Pyramid | None = None
        self._has_found = False
        self.results: dict[str, Recognition] = {}
        """What each of the screen's `targets` was on the last frame."""
        self.warnings: dict[str, str] = {}
        """The first reason that came with a remedy, for each value that has had one."""
        self.frame: Image | None = None
        """The last frame, cropped and scaled as the values see it."""
        self.misfit: str | None = None
        """Why the last frame gave no values, if the game's picture has changed its size."""

    @property
    def is_covered(self) -> bool:
        """Whether a value of the last frame was hidden."""
        return any(result is _HIDDEN for result in self.results.values())

    @property
    def reasons(self) -> dict[str, str]:
        """Why values of the last frame were 0 or unknown. The position's is under `x`."""
        return {name: result.reason for name, result in self.results.items() if result.reason}

    @property
    def other_shape(self) -> str | None:
        """Why no picture and no position may have been found so far, if the frames had to be stretched."""
        looks = self._screen.position or any(target.contents() for target in self._screen.targets.values())
        return self.framing.stretch if looks and not self._has_found else None

    @property
    def corner(self) -> Point | None:
        """Where on its map the last frame's top left lay, if the position has one."""
        return self._tracker.finder.corner if self._tracker else None

    def use(self, screen: Screen) -> None:
        self.framing.use(screen)
        self._screen, self._tracker, self._placed, self.results = screen, None, None, {}

    def want(self, names: Collection[str]) -> None:
        for name, value in self._screen.all_values.items():
            if value.reads_text and any(name + suffix in names for suffix in value.suffixes):
                self.demand.wanted.add(value)

    def look_near(self, position: Point, has_jumped: bool) -> None:
        if spec := self._screen.position:
            x, y = (
                (cell - offset) / scale for cell, offset, scale in zip(position, spec.offset, spec.scale, strict=True)
            )
            if has_jumped:
                self._placed = x, y
            elif self._tracker:
                self._tracker.expect((x, y))

    def see(self, pixels: Image, ms: float, visibility: Visibility = WHOLE) -> SensorValues:
        """Return the values of a frame. One that is hidden, or that the frame cannot bear out, is unknown."""
        screen, self._last = self._screen, None
        self.misfit = self.framing.misfit(pixels, visibility) if screen.names else None
        if self.misfit:
            self.frame = pixels if self.frame is None else scaled(pixels, self.frame.shape[1::-1])
            self.results = dict.fromkeys(screen.targets, _RESIZED)
            return self._values()
        self.frame = self.framing.fitted(pixels)
        self._prepare((frame := Pyramid(self.frame)).area)
        hidden, results = self._hidden(visibility, Box(*frame.area)), {}
        if screen.position:
            results["x"] = _HIDDEN if "x" in hidden else self._position(screen.position, frame, ms)
        for name, value in screen.all_values.items():
            results[name] = result = _HIDDEN if name in hidden else self._recognisers[value](frame, ms)
            if result.remedy:
                self.warnings.setdefault(name, f"{quoted(name)} was unknown: it was {result.reason}. {result.remedy}")
        self._last, self.results = frame, results
        self._has_found = self._has_found or any(result.point for result in results.values())
        return self._values()

    def see_again(self, ms: float) -> SensorValues:
        """Return the last frame's values at a later time."""
        for name, value in self._screen.all_values.items():
            if value.depends_on_time and self._last and self.results.get(name, _HIDDEN) is not _HIDDEN:
                self.results = self.results | {name: self._recognisers[value](self._last, ms)}
        return self._values()

    def _values(self) -> SensorValues:
        values: SensorValues = {}
        for name, target in self._screen.targets.items():
            result = self.results.get(name, _HIDDEN)
            (x, y), score = result.point or (None, None), result.score and round(result.score, 3)
            if isinstance(target, ScreenValue):
                numbers = {"": result.value, "_x": x, "_y": y, "_score": score, **result.extras}
                values |= {name + suffix: numbers.get(suffix) for suffix in target.suffixes}
            else:
                values |= {"x": x, "y": y, "position_score": score}
        return values

    def _hidden(self, visibility: Visibility, whole: Box) -> set[str]:
        """Return what lies under a hidden part of the frame, and refuse what lies outside the game."""
        game, found = self.framing.in_frame(visibility.game) if visibility.game else whole, set()
        for name, target in self._screen.targets.items() if visibility.game or visibility.hidden else ():
            if not (area := game.intersection(area_of(target) or whole)):
                remedy = "Move the window back to where it was when that was marked, or mark it again."
                shown = "position" if target is self._screen.position else name
                raise SensorError(f"{quoted(shown)} lies outside the game's window. {remedy}")
            for part in visibility.hidden:
                shared = area.intersection(self.framing.in_frame(part))
                if shared and not (min(part.size) <= _SLIVER and _pixels(shared) < _SLIVER_SHARE * _pixels(area)):
                    found.add(name)
        return found

    def _prepare(self, area: Area) -> None:
        """Make what is not there yet. All is kept through warps, since a door should cost no time."""
        screen = self._screen
        if area != self._context.whole:
            self._context, self._recognisers, self._finders, self._tracker = (
                replace(self._context, whole=area),
                {},
                {},
                None,
            )
        new = [value for value in screen.all_values.values() if value not in self._recognisers]
        if (new or (screen.position and not self._tracker)) and (faults := misfits(screen, area[2:])):
            raise SequenceError(faults)
        self._recognisers |= {value: value.recogniser(self._context) for value in new}
        if (spec := screen.position) and not self._tracker:
            self._finders[spec] = self._finders.get(spec) or spec.finder(self._context)
            self._tracker = Tracker(self._finders[spec])

    def _position(self, spec: Position, frame: Pyramid, ms: float) -> Recognition:
        assert self._tracker
        if self._placed:
            self._tracker.place(self._placed)
            self._placed = None
        if not (spot := self._tracker.find(frame, ms)):
            return Recognition(None, self._tracker.finder.score, self._tracker.reason)
        x, y = (pixel * scale + offset for pixel, scale, offset in zip(spot[:2], spec.scale, spec.offset, strict=True))
        return Recognition(1, spot.score, point=(round(x, 9), round(y, 9)))


def _pixels(box: Box) -> int:
    return box.width * box.height
