"""An X11 desktop, through python-xlib. It needs no window manager.

A window manager puts each program's window inside a frame, and marks it with WM_STATE. Without one, the program's
window is itself a child of the root, and keys go to whichever is under the pointer until a program takes the focus.
"""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from bot.desktop.interface import Box, Desktop, DesktopError, Grabber, Hearing, Window
from bot.desktop.keys import Key, Keymap, Stroke, is_latin, strokes
from bot.desktop.x11_keys import grabbing, recording
from bot.errors import describe, printable, quoted
from bot.extras import need

_DEEPEST_FRAME = 3
_TITLE_WORDS = 1024
_FIRST_KEYCODE = 8  # X11's code for a key that types is the PC keyboard's and this much
_GROUP_BITS = 13  # where a state's mask has the number of the layout that is in use
_CLIENT_PID, _FROM_A_PAGER = 2, 2
_FURNITURE = "DESKTOP", "DOCK", "NOTIFICATION", "SPLASH", "TOOLTIP"


class X11(Desktop):
    def __init__(self, extra: str) -> None:
        super().__init__()
        self._extra = extra
        self._x, self._errors = need("Xlib.X", extra), need("Xlib.error", extra)
        display, self._keysyms = need("Xlib.display", extra), need("Xlib.XK", extra)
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
        self._areas: dict[int, Box | None] = {}
        self._covers: dict[int, list[Box]] = {}
        self._owners: dict[int, int] = {}
        self._robbed: set[int] = set()
        self.times_shown = Counter[int]()
        """A count for each watched window, by its handle, that goes up before it is back in view."""
        with self.talking():
            screen = self._display.screen()
            self._root = screen.root
            self._is_managed = bool(self._root.get_attributes().all_event_masks & self._x.SubstructureRedirectMask)
            self._root.change_attributes(event_mask=self._x.SubstructureNotifyMask)
            self._repeats = self._display.get_keyboard_control().auto_repeats
        self.use_keymap(Keymap.LABEL)

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._display.close()

    @contextlib.contextmanager
    def talking(self) -> Iterator[None]:
        """Wrap an exchange with the server, which may have gone."""
        try:
            yield
        except (self._errors.ConnectionClosedError, OSError) as error:
            raise DesktopError("the X server has gone. Start the desktop and the game again.") from error

    def _hear_news(self) -> None:
        """Forget what is known of the windows if the server has told of a change."""
        x = self._x
        while self._display.pending_events():
            event = self._display.next_event()
            self._areas.clear()
            self._covers.clear()
            self._owners.clear()
            if event.type == x.MapNotify and event.window == event.event:
                self.times_shown[event.window.id] += 1
            # A screen lock or a menu takes all keys by a grab, and leaves the focus where it was.
            if event.type == x.FocusOut and event.mode == x.NotifyGrab and event.detail != x.NotifyInferior:
                self._robbed.add(event.window.id)
            elif event.type == x.FocusIn and event.mode != x.NotifyWhileGrabbed:
                self._robbed.discard(event.window.id)

    # Windows

    def windows(self) -> list[Window]:
        found = []
        with self.talking():
            for top in reversed(self._root.query_tree().children):
                with contextlib.suppress(*self._gone):
                    window = self._managed_in(top) or (top if self._is_bare_window(top) else None)
                    if window and not self._is_furniture(window):
                        found.append(Window(window.id, self._title(window), self._class(window)))
        return found

    def _is_bare_window(self, top: Any) -> bool:
        if self._is_managed or (looks := top.get_attributes()).override_redirect:
            return False
        return self._shows(looks) or bool(self._title(top) and self._is_large(top))

    def _is_furniture(self, window: Any) -> bool:
        kinds = self._property(window, "_NET_WM_WINDOW_TYPE") or ()
        return any(self._display.get_atom(f"_NET_WM_WINDOW_TYPE_{kind}") in list(kinds) for kind in _FURNITURE)

    def exists(self, window: Window) -> bool:
        with self.talking(), contextlib.suppress(*self._gone):
            return bool(self._window(window.handle).get_attributes())
        return False

    def client_area(self, window: Window) -> Box | None:
        with self.talking(), contextlib.suppress(*self._gone):
            self._display.sync()
            self._hear_news()
            if window.handle not in self._areas:
                self._listen_to(own := self._window(window.handle))
                self._areas[window.handle] = self._box(own) if self._shows(own.get_attributes()) else None
                self.times_shown[window.handle] += not self._areas[window.handle]  # its frame may be shown by itself
            return self._areas[window.handle]
        return None

    def covers(self, window: Window) -> list[Box]:
        if not (box := self.client_area(window)):
            return []
        with self.talking(), contextlib.suppress(*self._gone):
            if window.handle not in self._covers:
                frame, tops = self._line_of(self._window(window.handle))[-1], self._root.query_tree().children
                above = map(self._place_of, tops[tops.index(frame) + 1 :] if frame in tops else [])
                self._covers[window.handle] = [place for place in above if place and place.intersection(box)]
            return self._covers[window.handle]
        return [box]

    def _place_of(self, top: Any) -> Box | None:
        with contextlib.suppress(*self._gone):
            if self._shows(top.get_attributes()):
                size = top.get_geometry()
                whole = Box(size.x, size.y, size.width + 2 * size.border_width, size.height + 2 * size.border_width)
                return self._without_shadow(whole, self._managed_in(top) or top)
        return None

    def is_locked(self, window: Window) -> bool:
        """A screen lock takes the keyboard as a menu does, but hides the whole window too."""
        if not (box := self.client_area(window)) or window.handle not in self._robbed:
            return False
        shown = box.intersection(self.bounds()) or box
        return any(cover.contains(shown) for cover in self.covers(window))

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

    def _class(self, window: Any) -> str:
        names = self._property(window, "WM_CLASS")
        return names.decode(errors="replace").strip("\0").rpartition("\0")[2] if isinstance(names, bytes) else ""

    def _managed_in(self, top: Any) -> Any:
        """Give the program's window in this frame, or None."""
        level = [top] if self._is_managed else []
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
        with self.talking(), contextlib.suppress(*self._gone):
            process = self._property(self._window(window.handle), "_NET_WM_PID")
            return bool(process) and process[0] in _ancestors()
        return False

    def process_of(self, window: Window) -> int | None:
        """Ask the server, since a window's own _NET_WM_PID names a stranger if it comes from a sandbox or afar."""
        if not self._display.has_extension("X-Resource"):
            return None

        def owner(resource: int) -> int | None:
            found = self._display.res_query_client_ids([{"client": resource, "mask": _CLIENT_PID}]).ids
            return int(found[0].value[0]) if found and found[0].value else None

        with self.talking(), contextlib.suppress(self._errors.XError):
            if owner(self._display.display.info.resource_id_base) == os.getpid():  # or it numbers them otherwise
                return owner(window.handle)
        return None

    def activate(self, window: Window) -> None:
        x, own = self._x, self._window(window.handle)
        with self.talking():
            if self._is_managed:
                kind, data = self._display.get_atom("_NET_ACTIVE_WINDOW"), (32, [_FROM_A_PAGER, x.CurrentTime, 0, 0, 0])
                event = need("Xlib.protocol.event", self._extra).ClientMessage(window=own, client_type=kind, data=data)
                self._root.send_event(event, event_mask=x.SubstructureRedirectMask | x.SubstructureNotifyMask)
            else:
                own.raise_window()
                own.set_input_focus(x.RevertToPointerRoot, x.CurrentTime)
            self._display.sync()

    def focus(self) -> int | None:
        with self.talking(), contextlib.suppress(*self._gone):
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

    # Pixels

    def bounds(self) -> Box:
        with self.talking():
            size = self._root.get_geometry()
        return Box(0, 0, size.width, size.height)

    def main_monitor(self) -> Box:
        with self.talking():
            can_list = hasattr(self._root, "xrandr_get_monitors")
            monitors = self._root.xrandr_get_monitors().monitors if can_list else []
        if not monitors:
            return self.bounds()
        main = max(monitors, key=lambda one: (one.primary, one.x == one.y == 0))
        return Box(main.x, main.y, main.width_in_pixels, main.height_in_pixels)

    def grabber(self) -> Grabber:
        from bot.desktop.x11_pixels import X11Grabber

        with self.talking():
            return X11Grabber(self, self._display)

    # Keys

    def use_keymap(self, keymap: Keymap) -> None:
        with self.talking():
            first, last = self._display.display.info.min_keycode, self._display.display.info.max_keycode
            rows = dict(enumerate(self._display.get_keyboard_mapping(first, last - first + 1), first))
            is_second_layout = self._root.query_pointer().mask >> _GROUP_BITS & 3 == 1
        # A row has a key's plain and shifted symbols in the first layout, then in the second, and then the rest.
        plain, symbol = 2 * is_second_layout, self._keysyms.string_to_keysym
        columns = [{row[at]: code for code, row in reversed(rows.items())} for at in (plain, plain + 1)]

        def typing(key: Key) -> Stroke | None:
            for is_shifted, codes in zip((False, True), columns, strict=True):
                if code := codes.get(symbol(key.keysym)):
                    return Stroke(code, is_shifted)
            return None if key.character.isalpha() else Stroke(self._display.keysym_to_keycode(symbol(key.keysym)))

        def placed(key: Key) -> int:
            return (
                key.scan_code + _FIRST_KEYCODE
                if key.character
                else int(self._display.keysym_to_keycode(symbol(key.keysym)))
            )

        self._strokes, self.is_latin = strokes(keymap, typing, placed), is_latin(typing)

    def check_keys(self, keys: Iterable[str], window: Window | None = None) -> None:
        if not self._display.has_extension("XTEST"):
            raise DesktopError("this X server lacks the XTEST extension, so no key can be pressed. Turn that on.")
        super().check_keys(keys)

    def press_into(self, window: Window, up: Collection[str], down: Collection[str]) -> bool:
        with self.talking():
            self._display.grab_server()  # for one exchange, no other client is served, so none can move the focus
            try:
                if has_focus := self.focus() == window.handle:
                    self.press(up, down)
            finally:
                self._display.ungrab_server()
                self._display.flush()
        return has_focus

    def _send(self, changes: list[tuple[int, bool]]) -> None:
        with self.talking():
            for code, is_down in changes:
                self._change_key(code, is_down=is_down)
            self._display.sync()

    def _change_key(self, code: int, *, is_down: bool) -> None:
        x, display = self._x, self._display
        if not is_down:
            display.xtest_fake_input(x.KeyRelease, code)
        else:
            # The server would repeat a held key, which a game can take for more presses. It decides that as the key
            # goes down, so the setting is put back at once, in the same write.
            display.change_keyboard_control(key=code, auto_repeat_mode=x.AutoRepeatModeOff)
            display.xtest_fake_input(x.KeyPress, code)
            if _bit(self._repeats, code):
                display.change_keyboard_control(key=code, auto_repeat_mode=x.AutoRepeatModeOn)

    @contextlib.contextmanager
    def hearing(self, key: str, on_press: Callable[[], None]) -> Iterator[Hearing]:
        self.check_keys([key])
        code = self._strokes[key].code
        with (
            contextlib.closing(X11(self._extra)) as other,
            recording(self._display, other._display, code, on_press),
            grabbing(self._display, code) as is_kept,
        ):
            yield Hearing(is_kept)

    def keys_down(self) -> list[str]:
        with self.talking():
            bits = self._display.query_keymap()
        return [name for name, stroke in self._strokes.items() if _bit(bits, stroke.code)]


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
