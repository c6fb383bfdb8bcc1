"""The viewer shows the page what the sensors see, or what they would make of a frame that stands still."""

from __future__ import annotations

import base64
import contextlib
import functools
import itertools
import threading
from collections import OrderedDict, deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from bot.capture.opencv import opencv
from bot.clock import WallClock
from bot.devices import SensorValues
from bot.errors import UsageError, WaypadError, with_private_advice
from bot.geometry import Point
from bot.sensing.group import Sensors, merged, position_in
from bot.sequence import limits
from bot.sequence.faults import SequenceError
from bot.sequence.memory import Variable
from bot.sequence.model import Sequence
from bot.sequence.screen import MENU_KINDS, VALUE_KINDS, Position, Screen

if TYPE_CHECKING:
    from bot.vision.images import Image

_KEPT = 12
_JOURNAL_SIDE = 640
_ROOM_FRAMES, _ROOM_EVERY_MS = 40, 1000
_IDLE_S = 5.0
_PATIENCE_S = 15.0


class Wanted(NamedTuple):
    """A stage has this looked for."""

    memory: Mapping[str, Variable]
    screen: Screen

    @staticmethod
    def on_stage(sequence: Sequence, index: int) -> Wanted:
        """What the stages before it hand on is included. A value with a fault is left out."""
        stages = sequence.stages[: index + 1]
        screen = functools.reduce(lambda old, new: new.after(old), filter(None, (s.screen for s in stages)), Screen())
        values = {name: seen for name, seen in (screen.values or {}).items() if type(seen) in VALUE_KINDS.values()}
        menus = {name: menu for name, menu in (screen.menus or {}).items() if type(menu) in MENU_KINDS.values()}
        screen = replace(
            screen, values=values, menus=menus, position=None if type(screen.position) is Position else screen.position
        )
        return Wanted(next((stage.memory for stage in reversed(stages) if stage.memory), {}), screen)


class Snapshot(NamedTuple):
    number: int | None
    """The frame goes by this, if there is one."""
    frame: Image | None
    values: SensorValues
    trouble: str = ""
    reasons: Mapping[str, str] = MappingProxyType({})
    corner: Point | None = None


class _Kept(NamedTuple):
    pixels: Image
    is_cropped: bool
    may_be_shrunk: bool = False
    """Whether it is like a journal's frame, and as large as those get."""


class Viewer:
    """The sensors are open only while a page asks for them, and never during a run, which opens its own."""

    def __init__(self, sensors: tuple[str, ...]) -> None:
        self._names, self._turn = sensors, threading.RLock()
        self._open: dict[str, tuple[Sensors, contextlib.ExitStack]] = {}
        self._wanted: Wanted | None = None
        self._closer: threading.Timer | None = None
        self._frames: OrderedDict[int, _Kept] = OrderedDict()
        self._numbers, self._last = itertools.count(1), Snapshot(None, None, {})
        self._noted_ms = 0.0
        self.earlier: deque[Image] = deque(maxlen=_ROOM_FRAMES)
        """Frames that came a second or more apart, so that their median is the empty room."""
        self.near: Point | None = None
        """The character was last seen or pointed at here."""

    @contextlib.contextmanager
    def alone(self, patience_s: float = _PATIENCE_S) -> Iterator[None]:
        if not self._turn.acquire(timeout=patience_s):
            raise UsageError("a sensor has stopped answering. Check the game, or start the editor again.")
        try:
            yield
        finally:
            self._turn.release()

    def close(self, patience_s: float = _PATIENCE_S) -> None:
        with self.alone(patience_s):
            for name in list(self._open):
                self._close(name)

    def _close(self, name: str) -> None:
        self._open.pop(name)[1].close()

    def _close_when_idle(self) -> None:
        def close() -> None:
            with contextlib.suppress(WaypadError):
                self.close()

        if self._closer:
            self._closer.cancel()
        self._closer = threading.Timer(_IDLE_S, close)
        self._closer.daemon = True
        self._closer.start()

    # The game as it is now

    def live(self, wanted: Wanted) -> Snapshot:
        """A sensor that fails is opened afresh next time. Meanwhile the last frame stays."""
        is_new, self._wanted = wanted is not self._wanted, wanted
        values, troubles, frame = SensorValues(), [], None
        for name in self._names:
            try:
                values = merged([values, self._read(name, wanted, is_new=is_new)])
                troubles += [each.seeing.unseen for each in self._open[name][0] if each.seeing and each.seeing.unseen]
            except WaypadError as error:
                troubles.append(_in_words(error))
                if name in self._open and not isinstance(error, SequenceError):
                    self._close(name)
            if frame is None and name in self._open:
                frame = self._open[name][0].frame
        self._close_when_idle()
        if frame is None and troubles and self._last.number and self._last.number in self._frames:
            return self.still(self._last.number, wanted)._replace(trouble=" ".join(troubles))
        reasons = {name: why for sensors, _ in self._open.values() for name, why in sensors.reasons.items()}
        corner = next(filter(None, (sensors.corner for sensors, _ in self._open.values())), None)
        return self.shown(frame, values, reasons, corner)._replace(trouble=" ".join(troubles))

    def _read(self, name: str, wanted: Wanted, *, is_new: bool) -> SensorValues:
        if name not in self._open:
            sensors, stack = Sensors([name]), contextlib.ExitStack()
            stack.enter_context(sensors.opened(*wanted, self.near, is_preview=True))
            self._open[name] = sensors, stack
        elif is_new:
            self._open[name][0][0].aim(*wanted, self.near)
        return self._open[name][0].read()

    def shown(
        self, frame: Image | None, values: SensorValues, reasons: Mapping[str, str], corner: Point | None
    ) -> Snapshot:
        """Note what the page is about to be shown, so that it can point at that very frame."""
        self.near = position_in(values) or self.near
        number = None if frame is None else self._last.number if frame is self._last.frame else self._keep(frame, True)
        if frame is not None and (now_ms := WallClock().now_ms()) - self._noted_ms >= _ROOM_EVERY_MS:
            self._noted_ms = now_ms
            self.earlier.append(frame)
        self._last = Snapshot(number, frame, values, reasons=reasons, corner=corner)
        return self._last

    # Frames that stand still

    def _keep(self, pixels: Image, is_cropped: bool, may_be_shrunk: bool = False) -> int:
        self._frames[number := next(self._numbers)] = _Kept(pixels, is_cropped, may_be_shrunk)
        if len(self._frames) > _KEPT:
            self._frames.popitem(last=False)
        return number

    def take(self, data: bytes, wanted: Wanted, *, is_cropped: bool) -> int:
        """Keep a picture from a file, and give its number. One of the stage's own `size` needs no cropping."""
        opencv()
        from bot.vision.decoding import decode, stated_size
        from bot.vision.images import split_opacity

        size = stated_size(data)
        if size and max(size) > limits.SCREEN_SIDE:
            raise UsageError(
                f"that picture is past the limit of {limits.SCREEN_SIDE} pixels a side. Use a smaller one."
            )
        if not size or (pixels := decode(data)) is None:
            raise UsageError("that file is damaged, or is not a PNG, JPEG or BMP. Choose another.")
        may_be_shrunk = data.startswith(b"\xff\xd8") and max(size) - _JOURNAL_SIDE in (0, 1)  # it rounds up
        number = self._keep(split_opacity(pixels)[0], is_cropped or size == wanted.screen.size, may_be_shrunk)
        if (frame := self.still(number, wanted).frame) is not None:
            self.earlier.append(frame)
        return number

    def refuse_another_scale(self, snapshot: Snapshot) -> None:
        """Raise UsageError unless a frame can be taken to have the game's own size."""
        assert snapshot.number is not None and snapshot.frame is not None
        if (live := self._last.frame) is not None:
            if live.shape[:2] == snapshot.frame.shape[:2]:
                return
            reason = f"this frame is not of the game's size, which is {live.shape[1]}×{live.shape[0]}"
        elif self._frames[snapshot.number].may_be_shrunk:
            reason = "this frame may be scaled down, as a journal's are"
        else:
            return
        raise UsageError(
            f"{reason}, and the other values are in the game's own pixels. Write the game's `size: [width, height]` "
            "under `screen`, or drag the box on the live game or on a screenshot of its full size."
        )

    def still(self, number: int, wanted: Wanted) -> Snapshot:
        if number not in self._frames:
            raise UsageError("that frame is no longer kept. Go back to the live game, or open it again.")
        from bot.sensors.analyser import FrameAnalyser

        self._frames.move_to_end(number)
        kept, analyser = self._frames[number], FrameAnalyser()
        analyser.use(replace(wanted.screen, crop=None) if kept.is_cropped else wanted.screen)
        if self.near:
            analyser.look_near(self.near, True)
        try:
            values = analyser.see(kept.pixels, 0)
        except WaypadError as error:
            return Snapshot(number, analyser.frame, {}, _in_words(error))
        return Snapshot(number, analyser.frame, values, reasons=analyser.reasons, corner=analyser.corner)


def _in_words(error: WaypadError) -> str:
    return error.faults[0].message if isinstance(error, SequenceError) else with_private_advice(error)


def as_data_url(image: Image, suffix: str = ".jpeg") -> str:
    encoded: Any = opencv().imencode(suffix, image)[1]
    return f"data:image/{suffix[1:]};base64," + base64.b64encode(encoded.tobytes()).decode()
