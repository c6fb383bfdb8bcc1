"""The one place where a recording is put together, for the command line and for the editor."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.claims import claiming
from bot.desktop.choosing import Ask
from bot.devices import AnyPad
from bot.errors import UsageError, WaypadError, quoted
from bot.geometry import Point
from bot.night.stop_key import listening_for
from bot.pads.keyboard.pad import KeyboardPad
from bot.player.performance import Options
from bot.plugins import make_pad
from bot.recording import controller, keyboard
from bot.recording.positions import PositionObserver
from bot.recording.sequence_file import SequenceFile
from bot.recording.session import Observer, Session
from bot.runner.game_window import choose_game_window
from bot.sequence.spelling import fold

if TYPE_CHECKING:
    from bot.recording.filming import Filming


def is_keyboard(spec: str) -> bool:
    return fold(spec).partition(":")[0].strip() == "keyboard"


@dataclass(kw_only=True)
class Recorder:
    """Call `record` and then `compose`, both inside `opened`. The sensors are those of the player's `options`."""

    file: SequenceFile
    options: Options
    say: Callable[[str], None]
    device: str | None = None
    """What the person plays on: keyboard:KEYS, or a physical pad's number or a part of its name."""
    pad: str | None = None
    """The presses are passed on to this."""
    makes_maps: bool = False
    near: Point | None = None
    tolerance: float | None = None
    stop_key: str | None = None
    ask: Ask | None = None
    start_game: Callable[[AnyPad], bool] = lambda pad: False
    """Tells whether it has started the game, whose window is then chosen."""

    @contextlib.contextmanager
    def opened(self) -> Iterator[Session]:
        options, stage, pad = self.options, self.file.stage, make_pad(self.pad or "sim")
        self._filming: Filming | None = None
        with contextlib.ExitStack() as stack:
            observer: Observer | None = None
            if self.makes_maps:
                from bot.recording.filming import Filming

                observer = self._filming = Filming(options.sensors, options.clock)
                stack.callback(self._filming.film.close)
            elif options.sensors:
                observer = PositionObserver(options.sensors, stage, options.clock, self.near)
            self._source = stack.enter_context(self._device(pad))
            stack.enter_context(claiming(pad))
            self._key = stack.enter_context(
                listening_for(self.stop_key, pad, options.controls, self.say, is_usual=True)
            )
            self._session = Session(self._source, pad, stage, options, observer)
            yield self._session

    def record(self, stopper: str) -> WaypadError | None:
        """Record until it is stopped, and return any failure that ended it. `stopper` is the front end's own way."""
        ending = f"{stopper} stops, and so does {self._key} in any window." if self._key else f"{stopper} stops."
        with self.file.drafting(self._session.tape):
            failure = self._session.record(lambda: self.say(f"Recording {quoted(self._source.name)}. {ending}"))
        for note in self._session.notes:
            self.say(note)
        return failure

    def compose(self) -> tuple[str, str]:
        """Write any stage files, and return the sequence's text with what it holds in a few words."""
        file, tape, filming = self.file, self._session.tape, self._filming
        if not tape.changes:
            raise WaypadError("nothing was pressed, so no file was written.")
        if filming:
            composed = file.compose_with_maps(tape, filming, self.tolerance, self.say)
        else:
            composed = file.compose(tape, self.tolerance)
        for note in file.notes:
            self.say(note)
        return composed

    @contextlib.contextmanager
    def _device(self, pad: AnyPad) -> Iterator[controller.Controller | keyboard.Keyboard]:
        """Open what the person plays on, and choose the game's window."""
        if not (self.device and is_keyboard(self.device)):
            with controller.opened(self.device) as source:  # before the pad opens, or a virtual one would be a choice
                self._choose_window(pad)
                yield source
            return
        if isinstance(pad, KeyboardPad):
            raise UsageError(
                "the game hears your keys already, and the keyboard pad would hold them down. Leave --pad out."
            )
        self._choose_window(heard := KeyboardPad(*re.split("[:：]", self.device, maxsplit=1)[1:]))
        with keyboard.opened(heard, self.options.clock) as keys:
            yield keys

    def _choose_window(self, device: AnyPad) -> None:
        is_new = self.start_game(device)
        choose_game_window(device, self.options.sensors, self.file.stage.screen, self.ask, self.say, is_chosen=is_new)
