"""What a game can be seen and played through here: windows and capture cards with their thumbnails, and diagnoses."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field

from bot.app.games import Nothing
from bot.capture.camera import cards
from bot.capture.frames import OutOfSight
from bot.capture.opencv import opencv
from bot.capture.window import WindowReader
from bot.desktop.choosing import open_windows
from bot.desktop.connecting import WAYLAND_ADVICE, connect, is_wayland
from bot.desktop.interface import Desktop, Grabber, Window
from bot.desktop.programs import is_emulator, is_workplace
from bot.editor.calls import Call
from bot.editor.stepview import Json
from bot.editor.viewer import Viewer, Wanted, as_data_url
from bot.errors import WaypadError, printable
from bot.pads.keyboard.bindings import read_bindings
from bot.plugins import find
from bot.sequence.screen import Screen

if TYPE_CHECKING:
    from bot.vision.images import Image

_THUMBNAIL_SIDE = 320
_MOST_WINDOWS = 24
_EMULATORS = "pcsx2", "retroarch"
_WHOLE_PICTURE = Wanted({}, Screen())


class _Windows(BaseModel):
    with_others: bool = False
    """Whether to include browsers, editors and the like."""


class _Device(BaseModel):
    kind: Literal["pad", "sensor"]
    name: Literal["keyboard", "virtual", "retroarch", "serial", "pine"]


class _Keys(BaseModel):
    keys: str = Field(max_length=4000)


class Devices:
    def __init__(self) -> None:
        self._viewers: dict[str, Viewer] = {}

    def calls(self) -> list[Call]:
        return [
            Call("POST", "windows", _Windows, _windows),
            Call("POST", "cards", Nothing, lambda _: self._cards()),
            Call("POST", "diagnose", _Device, lambda body: [*map(list, find(body.kind, body.name).diagnose())]),
            Call("POST", "keys", _Keys, lambda body: read_bindings(body.keys).keys),
        ]

    def close(self) -> None:
        """Let go of the capture cards, which only one reader can have."""
        for viewer in list(self._viewers.values()):
            with contextlib.suppress(WaypadError):
                viewer.close(patience_s=1)

    def _cards(self) -> Json:
        rows, names = [], [card.name for card in cards()]
        for card in cards():
            is_unique = names.count(card.name) == 1 and card.name.strip() and not card.name.isdecimal()
            spec = f"camera:{card.name if is_unique else card.number}"  # a number may change with the next start
            with (viewer := self._viewers.setdefault(spec, Viewer((spec,)))).alone():
                view = viewer.live(_WHOLE_PICTURE)
            rows.append(
                {
                    "title": printable(card.name),
                    "sensor": spec,
                    "picture": _thumbnail(view.frame),
                    "trouble": view.trouble,
                }
            )
        return {"rows": rows}


def _windows(body: _Windows) -> Json:
    opencv()
    with contextlib.closing(connect("vision")) as desktop, contextlib.closing(desktop.grabber()) as grabber:
        titled = [window for window in open_windows(desktop) if window.title.strip()]
        shown = [window for window in titled if body.with_others or not is_workplace(window)][:_MOST_WINDOWS]
        rows = [_window(desktop, grabber, window) for window in sorted(shown)]
    return {"rows": rows, "others": len(titled) - len(shown), "advice": WAYLAND_ADVICE if is_wayland() else ""}


def _window(desktop: Desktop, grabber: Grabber, window: Window) -> Json:
    emulator = next((name for name in _EMULATORS if is_emulator(window, name)), None)
    row: Json = {"title": window.title, "sensor": f"screen:{window.title}", "emulator": emulator}
    try:
        return row | {"picture": _thumbnail(WindowReader(desktop, grabber, window).read()[0])}
    except (OutOfSight, WaypadError) as error:
        return row | {"trouble": str(error)}


def _thumbnail(frame: Image | None) -> str | None:
    from bot.vision.images import scaled

    if frame is None:
        return None
    share = min(1, _THUMBNAIL_SIDE / max(frame.shape[:2]))
    return as_data_url(scaled(frame, (max(1, round(frame.shape[1] * share)), max(1, round(frame.shape[0] * share)))))
