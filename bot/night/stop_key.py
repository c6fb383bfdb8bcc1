"""The stop key ends a run from any window."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from bot.desktop.finding import connect
from bot.desktop.interface import DesktopError
from bot.desktop.keys import key_named
from bot.devices import AnyPad
from bot.errors import UsageError
from bot.pads.keyboard.pad import KeyboardPad
from bot.player.controls import Controls

_USUAL = "f12"


@contextlib.contextmanager
def listening_for(
    asked: str | None, pad: AnyPad, controls: Controls, *, is_usual: bool = False
) -> Iterator[str | None]:
    """The block is given the key's name, if there is one. The keyboard pad has one without being asked.

    With `is_usual`, so has any other pad.
    """
    pressed = pad.keys if isinstance(pad, KeyboardPad) else ()
    usual = _USUAL if (pressed or is_usual) and _USUAL not in pressed else None
    key = usual if asked is None else None if asked.casefold() == "none" else key_named(asked, "--stop-key")
    if key in pressed:
        raise UsageError(f"--stop-key {key} is a key that the pad presses. Choose another, such as f11.")

    def stop() -> None:
        controls.stop = controls.stop or f"the stop key, {name}"

    name = key and key.upper()
    with contextlib.ExitStack() as stack:
        try:
            if key:
                desktop = stack.enter_context(contextlib.closing(connect("keyboard")))
                stack.enter_context(desktop.hearing(key, stop))
        except (DesktopError, UsageError) as error:
            if asked:
                raise UsageError(f"--stop-key cannot work: {error}") from error
            name = None  # the pad will say what is wrong with the desktop
        yield name
