"""This is an X11 desktop, through python-xlib. It needs no window manager.

A window manager puts each program's window inside a frame, and marks it with WM_STATE. Without one, the program's
window is itself a child of the root, and keys go to whichever is under the pointer until a program takes the focus.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from bot.desktop.interface import Box, Desktop, DesktopError, View, Window
from bot.desktop.keys import KEYS
from bot.desktop.x11_keys import recording
from bot.errors import describe, printable, quoted
from bot.extras import need

_DEEPEST_FRAME = 3
_TITLE_WORDS = 1024


class X11(Desktop):
    def __init__(self, extra: str) -> None:
        self._extra = extra
        self._x, self._errors = need("Xlib.X", extra), need("Xlib.error", extra)
        display, keysyms = need("Xlib.display", extra), need("Xlib.XK", extra)
        try:
            with contextlib.redirect_stdout(None):  # it prints a warning where there is no Xauthority file
                self._display = display.Display()
        except Exception as error:
            name = quoted(os.environ.get("DISPLAY", ""))
            raise DesktopError(
                f"the X server {name} cannot be reached ({printable(describe(error))}). "
                "Run it in a terminal on the desktop, or correct DISPLAY."
            ) from error
        self._display.set_error_handler(lambda *_: None)  # a window may go at any moment, and the next reply shows it
        self._gone = self._errors.BadWindow, self._errors.BadDrawable, self._errors.BadMatch
        self._views: dict[int, View | None] = {}
        self._owners: dict[int, int] = {}
        self._robbed: set[int] = set()
        with self._talking():
            screen = self._display.screen()
            self._root = screen.root
            self.is_managed = bool(self._root.get_attributes().all_event_masks & self._x.SubstructureRedirectMask)
            self._root.change_attributes(event_mask=self._x.SubstructureNotifyMask)
            self._repeats = self._display.get_keyboard_control().auto_repeats
        codes = {name: self._display.keysym_to_keycode(keysyms.string_to_keysym(k.keysym)) for name, k in KEYS.items()}
        self._codes = {name: code for name, code in codes.items() if code}

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._display.close()

    @contextlib.contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except (self._errors.ConnectionClosedError, OSError) as error:
            raise DesktopError("the X server has gone. Start the desktop and the game again.") from error

    def _hear_news(self) -> None:
        """What is known of the windows holds until the server tells of a change."""
        x = self._x
        while self._display.pending_events():
            event = self._display.next_event()
            self._views.clear()
            self._owners.clear()
            # A screen lock or a menu takes all keys by a grab, and leaves the focus where it was.
            if event.type == x.FocusOut and event.mode == x.NotifyGrab and event.detail != x.NotifyInferior:
                self._robbed.add(event.window.id)
            elif event.type == x.FocusIn and event.mode != x.NotifyWhileGrabbed:
                self._robbed.discard(event.window.id)

    # Windows

    def windows(self) -> list[Window]:
        found = []
        with self._talking():
            for top in self._root.query_tree().children:
                with contextlib.suppress(*self._gone):
                    looks, inner = top.get_attributes(), self._managed_in(top)
                    is_bare = not (self.is_managed or looks.override_redirect) and self._shows(looks)
                    if inner or is_bare or (not self.is_managed and self._title(top) and self._is_large(top)):
                        found.append(Window((inner or top).id, self._title(inner or top)))
        return found

    def exists(self, window: Window) -> bool:
        with self._talking(), contextlib.suppress(*self._gone):
            return bool(self._window(window.handle).get_attributes())
        return False

    def view(self, window: Window) -> View | None:
        with self._talking():
            self._display.sync()
            self._hear_news()
            if window.handle not in self._views:
                try:
                    self._views[window.handle] = self._measure(self._window(window.handle))
                except self._gone:
                    return None
            return self._views[window.handle]

    def _measure(self, window: Any) -> View:
        self._listen_to(window)
        if not self._shows(window.get_attributes()):
            return View(None)
        box, above = self._box(window), []
        frame, tops = self._line_of(window)[-1], self._root.query_tree().children
        for top in tops[tops.index(frame) + 1 :] if frame in tops else []:
            with contextlib.suppress(*self._gone):
                if self._shows(top.get_attributes()) and box.overlap(self._box(top)):
                    inner = self._managed_in(top) or top
                    above.append((Window(inner.id, self._title(inner)), self._without_shadow(self._box(top), inner)))
        return View(box, tuple(above))

    def _without_shadow(self, box: Box, window: Any) -> Box:
        edges = self._property(window, "_GTK_FRAME_EXTENTS")
        left, right, top, bottom = edges if edges is not None and len(edges) == 4 else (0, 0, 0, 0)
        return Box(box.x + left, box.y + top, box.width - left - right, box.height - top - bottom)

    def _listen_to(self, window: Any) -> None:
        window.change_attributes(event_mask=self._x.StructureNotifyMask | self._x.FocusChangeMask)

    def _window(self, handle: int) -> Any:
        return self._display.create_resource_object("window", handle)

    def _shows(self, looks: Any) -> bool:
        return bool(looks.map_state == self._x.IsViewable and looks.win_class == self._x.InputOutput)

    def _is_large(self, window: Any) -> bool:
        """Tell a window that was put away from the tiny ones that toolkits keep for themselves."""
        return min(self._box(window)[2:]) > 16

    def _box(self, window: Any) -> Box:
        size, corner = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        return Box(corner.x, corner.y, size.width, size.height)

    def _property(self, window: Any, name: str) -> Any:
        reply = window.get_property(self._display.get_atom(name), self._x.AnyPropertyType, 0, _TITLE_WORDS)
        return reply.value if reply else None

    def _title(self, window: Any) -> str:
        title = self._property(window, "_NET_WM_NAME") or self._property(window, "WM_NAME")
        return title.decode(errors="replace") if isinstance(title, bytes) else ""

    def _managed_in(self, top: Any) -> Any:
        """Give the program's window in this frame, or None."""
        level = [top] if self.is_managed else []
        for _ in range(_DEEPEST_FRAME):
            for window in level:
                if (state := self._property(window, "WM_STATE")) and state[0]:
                    return window
            level = [child for window in level for child in window.query_tree().children]
        return None

    def _line_of(self, window: Any) -> list[Any]:
        """Give the window and each that it lies in, short of the root."""
        line = [window]
        while (parent := line[-1].query_tree().parent) and parent != self._root:
            line.append(parent)
        return line

    def started_us(self, window: Window) -> bool:
        if os.environ.get("WINDOWID") == str(window.handle):
            return True
        with self._talking(), contextlib.suppress(*self._gone):
            process = self._property(self._window(window.handle), "_NET_WM_PID")
            return bool(process) and process[0] in _ancestors()
        return False

    # Keys

    def focus(self) -> int | None:
        with self._talking(), contextlib.suppress(*self._gone):
            window = self._display.get_input_focus().focus
            if window in (self._x.PointerRoot, self._root):
                window = self._root.query_pointer().child
            self._hear_news()
            if not window:
                return None
            if window.id not in self._owners:
                top = self._line_of(window)[-1]
                self._listen_to(owner := self._managed_in(top) or top)
                self._owners[window.id] = owner.id
            handle = self._owners[window.id]
            return None if handle in self._robbed else handle
        return None

    def check_keys(self, keys: Iterable[str], window: Window | None = None) -> None:
        if not self._display.has_extension("XTEST"):
            raise DesktopError("this X server lacks the XTEST extension, so no key can be pressed. Turn that on.")
        for key in keys:
            if key not in self._codes:
                raise DesktopError(f"the keyboard's layout has no key {quoted(key)}. Choose another key or layout.")

    def press(self, up: Collection[str], down: Collection[str]) -> None:
        with self._talking():
            self._ask_to_press(up, down)
            self._display.sync()

    def press_into(self, window: Window, up: Collection[str], down: Collection[str]) -> bool:
        with self._talking():
            self._display.grab_server()  # for one exchange, no other client is served, so none can move the focus
            try:
                if has_focus := self.focus() == window.handle:
                    self._ask_to_press(up, down)
            finally:
                self._display.ungrab_server()
                self._display.sync()
        return has_focus

    def _ask_to_press(self, up: Collection[str], down: Collection[str]) -> None:
        x, display = self._x, self._display
        for key in up:
            display.xtest_fake_input(x.KeyRelease, self._codes[key])
        for code in (self._codes[key] for key in down):
            # The server would repeat a held key, which a game can take for more presses. It decides that as the key
            # goes down, so the setting is put back at once, in the same write.
            display.change_keyboard_control(key=code, auto_repeat_mode=x.AutoRepeatModeOff)
            display.xtest_fake_input(x.KeyPress, code)
            if _bit(self._repeats, code):
                display.change_keyboard_control(key=code, auto_repeat_mode=x.AutoRepeatModeOn)

    @contextlib.contextmanager
    def hearing(self, key: str, on_press: Callable[[], None]) -> Iterator[None]:
        self.check_keys([key])
        with (
            contextlib.closing(X11(self._extra)) as other,
            recording(self._display, other._display, self._codes[key], on_press),
        ):
            yield

    def keys_down(self) -> list[str]:
        with self._talking():
            bits = self._display.query_keymap()
        return [name for name, code in self._codes.items() if _bit(bits, code)]


def _bit(bits: list[int], number: int) -> bool:
    return bool(bits[number // 8] >> number % 8 & 1)


def _ancestors() -> set[int]:
    found: set[int] = set()
    process = os.getppid()
    with contextlib.suppress(OSError):
        while process > 1 and process not in found:
            found.add(process)
            process = int(Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].split()[1])
    return found
