"""The Windows desktop. Keys go as scan codes, which DirectInput and raw input need."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from ctypes import byref, create_unicode_buffer, sizeof
from ctypes.wintypes import DWORD, HANDLE, POINT, RECT
from pathlib import PureWindowsPath

from bot.desktop.interface import Box, Desktop, DesktopError, Grabber, Hearing, KeysRefused, Window
from bot.desktop.keys import Key, Keymap, Stroke, is_latin, strokes
from bot.errors import quoted

assert sys.platform == "win32"

from bot.desktop.win32_calls import EachWindow, Input, Process, functions  # noqa: E402
from bot.desktop.win32_keys import hot_key  # noqa: E402

_GA_ROOTOWNER, _GWL_EXSTYLE = 3, -20
_WS_EX_TRANSPARENT, _WS_EX_TOOLWINDOW = 0x20, 0x80
_DWMWA_EXTENDED_FRAME_BOUNDS, _DWMWA_CLOAKED = 9, 14
_MAPVK_VK_TO_VSC, _MAPVK_VSC_TO_VK_EX = 0, 3
_INPUT_KEYBOARD, _KEYEVENTF_EXTENDEDKEY, _KEYEVENTF_KEYUP, _KEYEVENTF_SCANCODE = 1, 1, 2, 8
_TH32CS_SNAPPROCESS, _PROCESS_QUERY_LIMITED_INFORMATION, _TOKEN_QUERY, _TOKEN_ELEVATION = 2, 0x1000, 8, 20
_VK_NUMPAD0 = 0x60
_RIGHT_HAND_KEYS = {0x36: 0xA1, 0xE01D: 0xA3, 0xE038: 0xA5}  # MapVirtualKey can take these for the left ones
_SM_SCREEN, _SM_VIRTUAL_SCREEN = (0, 1), (76, 77, 78, 79)
_PER_MONITOR_DPI_AWARE, _DESKTOP_READOBJECTS = 2, 1
_LONGEST_TITLE = 1024
_MOST_WINDOWS = 10_000  # a walk down the stack could go round if windows change places meanwhile
_CONSOLE = "ConsoleWindowClass"
_ELEVATED = "while a program that runs as administrator has the focus, and one is open"


class Win32(Desktop):
    def __init__(self) -> None:
        super().__init__()
        self._api = functions()
        self._api.SetProcessDpiAwareness(_PER_MONITOR_DPI_AWARE)  # so that every size is in true pixels
        self.use_keymap(Keymap.LABEL)

    # Windows

    def windows(self) -> list[Window]:
        handles: list[int] = []

        def note(handle: int, _: int) -> bool:
            handles.append(handle)
            return True

        self._api.EnumWindows(EachWindow(note), 0)
        own = (handle for handle in handles if self._shows(handle) and not self._style(handle) & _WS_EX_TOOLWINDOW)
        return [Window(handle, title, self._program(handle)) for handle in own if (title := self._title(handle))]

    def exists(self, window: Window) -> bool:
        return bool(self._api.IsWindow(window.handle))

    def client_area(self, window: Window) -> Box | None:
        api, handle, size, corner = self._api, window.handle, RECT(), POINT()
        if not (api.GetClientRect(handle, byref(size)) and api.ClientToScreen(handle, byref(corner))):
            return None
        is_shown = size.right and size.bottom and self._shows(handle) and not api.IsIconic(handle)
        return Box(corner.x, corner.y, size.right, size.bottom) if is_shown else None

    def covers(self, window: Window) -> list[Box]:
        """FindWindowEx walks the whole stack, where EnumWindows leaves out the Start menu and toasts."""
        if not (box := self.client_area(window)):
            return []
        found, handle, shown = list[Box](), None, box.intersection(self.bounds()) or box
        for _ in range(_MOST_WINDOWS):
            if (handle := self._api.FindWindowExW(None, handle, None, None)) == window.handle:
                return found
            if not handle:
                break
            # An overlay, such as a graphics driver's, spans the game and lets the mouse and the picture through.
            place = self._frame(handle) if self._shows(handle) else None
            if (
                place
                and place.intersection(box)
                and not (self._style(handle) & _WS_EX_TRANSPARENT and place.contains(shown))
            ):
                found.append(place)
        return [box]  # the stack changed under the walk

    def is_locked(self, window: Window) -> bool:
        """A UAC prompt and the sign-in are on a desktop that is closed to us. The lock screen is a window on ours."""
        if not (desktop := self._api.OpenInputDesktop(0, False, _DESKTOP_READOBJECTS)):
            return True
        self._api.CloseDesktop(desktop)
        front = self._api.GetForegroundWindow()
        return bool(front) and front != window.handle and self._program(front).casefold() == "lockapp"

    def _shows(self, handle: int) -> bool:
        return bool(self._api.IsWindowVisible(handle)) and not self._is_cloaked(handle)

    def _is_cloaked(self, handle: int) -> bool:
        """A window on another virtual desktop counts as visible, and so does a suspended app's."""
        cloaked = DWORD()
        self._api.DwmGetWindowAttribute(handle, _DWMWA_CLOAKED, byref(cloaked), sizeof(cloaked))
        return bool(cloaked.value)

    def _frame(self, handle: int) -> Box:
        """Give all that a window hides. GetWindowRect would count its unseen borders too."""
        edges = RECT()
        if self._api.DwmGetWindowAttribute(handle, _DWMWA_EXTENDED_FRAME_BOUNDS, byref(edges), sizeof(edges)):
            self._api.GetWindowRect(handle, byref(edges))
        return Box(edges.left, edges.top, edges.right - edges.left, edges.bottom - edges.top)

    def _style(self, handle: int) -> int:
        return int(self._api.GetWindowLongW(handle, _GWL_EXSTYLE))

    def _title(self, handle: int) -> str:
        text = create_unicode_buffer(_LONGEST_TITLE)
        self._api.InternalGetWindowText(handle, text, len(text))  # it never waits for a window that hangs
        return text.value

    # Pixels

    def bounds(self) -> Box:
        return Box(*map(self._api.GetSystemMetrics, _SM_VIRTUAL_SCREEN))

    def main_monitor(self) -> Box:
        return Box(0, 0, *map(self._api.GetSystemMetrics, _SM_SCREEN))

    def grabber(self) -> Grabber:
        from bot.desktop.win32_pixels import Win32Grabber

        return Win32Grabber(self._api)

    # Processes

    def _program(self, handle: int) -> str:
        api, text = self._api, create_unicode_buffer(_LONGEST_TITLE)
        if api.GetClassNameW(handle, text, len(text)) and text.value == _CONSOLE:
            return _CONSOLE  # Windows gives its process as whichever runs in it
        text.value = ""
        if process := api.OpenProcess(_PROCESS_QUERY_LIMITED_INFORMATION, False, self._process_of(handle)):
            api.QueryFullProcessImageNameW(process, 0, text, byref(DWORD(len(text))))
            api.CloseHandle(process)
        return PureWindowsPath(text.value).stem

    def started_us(self, window: Window) -> bool:
        console = self._api.GetConsoleWindow()  # Windows Terminal owns a hidden one
        if console and window.handle in (console, self._api.GetAncestor(console, _GA_ROOTOWNER)):
            return True
        return self._process_of(window.handle) in self._ancestors()

    def process_of(self, window: Window) -> int | None:
        return None if window.program == _CONSOLE else self._process_of(window.handle) or None

    def is_hung(self, window: Window) -> bool:
        return bool(self._api.IsHungAppWindow(window.handle))

    def activate(self, window: Window) -> None:
        """Only a thread that shares the input of the window in front may put another there."""
        api, own = self._api, threading.get_native_id()
        front = api.GetWindowThreadProcessId(api.GetForegroundWindow(), None)
        is_attached = front and api.AttachThreadInput(own, front, True)
        api.SetForegroundWindow(window.handle)
        if is_attached:
            api.AttachThreadInput(own, front, False)

    def _process_of(self, handle: int) -> int:
        process = DWORD()
        self._api.GetWindowThreadProcessId(handle, byref(process))
        return process.value

    def _ancestors(self) -> set[int]:
        api, entry, parents = self._api, Process(size=sizeof(Process)), {}
        snapshot = api.CreateToolhelp32Snapshot(_TH32CS_SNAPPROCESS, 0)
        has_more = api.Process32FirstW(snapshot, byref(entry))
        while has_more:
            parents[entry.id] = entry.parent
            has_more = api.Process32NextW(snapshot, byref(entry))
        api.CloseHandle(snapshot)
        found, process = set(), os.getpid()
        while process := parents.pop(process, 0):
            found.add(process)
        return found

    def _is_elevated(self, process_id: int) -> bool:
        api, token, elevated = self._api, HANDLE(), DWORD()
        if process := api.OpenProcess(_PROCESS_QUERY_LIMITED_INFORMATION, False, process_id):
            if api.OpenProcessToken(process, _TOKEN_QUERY, byref(token)):
                api.GetTokenInformation(token, _TOKEN_ELEVATION, byref(elevated), sizeof(elevated), byref(DWORD()))
                api.CloseHandle(token)
            api.CloseHandle(process)
        return bool(elevated.value)

    def _outranks_us(self, window: Window) -> bool:
        return self._is_elevated(self._process_of(window.handle)) and not self._is_elevated(os.getpid())

    # Keys

    def focus(self) -> int | None:
        handle: int | None = self._api.GetForegroundWindow()
        return None if not handle or self._api.IsIconic(handle) else handle

    def use_keymap(self, keymap: Keymap) -> None:
        def typing(key: Key) -> Stroke | None:
            if (found := self._api.VkKeyScanW(key.character)) == -1:
                return None
            modifiers, virtual_key = divmod(found, 256)
            return Stroke(self._api.MapVirtualKeyW(virtual_key, _MAPVK_VK_TO_VSC), modifiers == 1)

        self._strokes, self.is_latin = strokes(keymap, typing, lambda key: key.scan_code), is_latin(typing)

    def _virtual_key(self, scan_code: int) -> int:
        return _RIGHT_HAND_KEYS.get(scan_code) or int(self._api.MapVirtualKeyW(scan_code, _MAPVK_VSC_TO_VK_EX))

    def check_keys(self, keys: Iterable[str], window: Window | None = None) -> None:
        super().check_keys(keys)
        if window and self._outranks_us(window):
            raise DesktopError(
                f"{quoted(window.title)} runs as administrator, so Windows would drop our keys. "
                "Start the game in the ordinary way, or Waypad as administrator too."
            )

    def _send(self, changes: list[tuple[int, bool]]) -> None:
        inputs = (Input * len(changes))()
        for one, (code, is_down) in zip(inputs, changes, strict=True):
            is_extended, one.key.scan_code = divmod(code, 256)
            one.kind = _INPUT_KEYBOARD
            one.key.virtual_key = self._virtual_key(code)  # Windows works this out, but Wine does not
            one.key.flags = (
                _KEYEVENTF_SCANCODE | _KEYEVENTF_KEYUP * (not is_down) | _KEYEVENTF_EXTENDEDKEY * bool(is_extended)
            )
        if changes and self._api.SendInput(len(inputs), inputs, sizeof(Input)) != len(inputs):
            raise KeysRefused("Windows refused a key, as it does while the screen is locked. Unlock it.")

    def _virtual_keys(self, key: str) -> list[int]:
        with_num_lock = [_VK_NUMPAD0 + int(key[3:])] if key.startswith("num") else []
        return [*with_num_lock, self._virtual_key(self._strokes[key].code)]

    def keys_down(self) -> list[str]:
        is_down = self._api.GetAsyncKeyState
        return [key for key in self._strokes if any(is_down(each) < 0 for each in self._virtual_keys(key))]

    @contextlib.contextmanager
    def hearing(self, key: str, on_press: Callable[[], None]) -> Iterator[Hearing]:
        self.check_keys([key])
        deaf = _ELEVATED if any(map(self._outranks_us, self.windows())) else ""
        with hot_key(self._api, self._virtual_keys(key), on_press) as is_kept:
            yield Hearing(is_kept, deaf)
