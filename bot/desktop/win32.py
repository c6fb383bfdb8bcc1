"""This is the Windows desktop. Keys go as scan codes, which DirectInput and raw input need."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterable
from ctypes import byref, create_unicode_buffer, sizeof
from ctypes.wintypes import DWORD, HANDLE, POINT, RECT

from bot.desktop.interface import Box, Desktop, DesktopError, View, Window
from bot.desktop.keys import KEYS, Key
from bot.errors import quoted

assert sys.platform == "win32"

from bot.desktop.win32_calls import EachWindow, Input, Process, functions  # noqa: E402

_GA_ROOTOWNER, _GWL_EXSTYLE = 3, -20
_WS_EX_TRANSPARENT, _WS_EX_TOOLWINDOW = 0x20, 0x80
_DWMWA_EXTENDED_FRAME_BOUNDS, _DWMWA_CLOAKED = 9, 14
_MAPVK_VK_TO_VSC, _MAPVK_VSC_TO_VK_EX = 0, 3
_INPUT_KEYBOARD, _KEYEVENTF_EXTENDEDKEY, _KEYEVENTF_KEYUP, _KEYEVENTF_SCANCODE = 1, 1, 2, 8
_TH32CS_SNAPPROCESS, _PROCESS_QUERY_LIMITED_INFORMATION, _TOKEN_QUERY, _TOKEN_ELEVATION = 2, 0x1000, 8, 20
_VK_NUMPAD0 = 0x60
_RIGHT_HAND_KEYS = {0x36: 0xA1, 0xE01D: 0xA3, 0xE038: 0xA5}  # MapVirtualKey can take these for the left ones
_LONGEST_TITLE = 1024


class Win32(Desktop):
    def __init__(self) -> None:
        self._api = functions()
        codes = {name: self._scan_code(key) for name, key in KEYS.items()}
        self._codes = {name: code for name, code in codes.items() if code}

    # Windows

    def windows(self) -> list[Window]:
        shown = (Window(handle, self._title(handle)) for handle in self._front_to_back())
        return [window for window in shown if window.title and not self._style(window.handle) & _WS_EX_TOOLWINDOW]

    def exists(self, window: Window) -> bool:
        return bool(self._api.IsWindow(window.handle))

    def view(self, window: Window) -> View | None:
        api, handle, size, corner = self._api, window.handle, RECT(), POINT()
        if not (api.GetClientRect(handle, byref(size)) and api.ClientToScreen(handle, byref(corner))):
            return None
        shown = self._front_to_back(as_far_as=handle)
        if api.IsIconic(handle) or handle not in shown:
            return View(None) if self.exists(window) else None
        box = Box(corner.x, corner.y, size.right, size.bottom)
        # An overlay, such as a graphics driver's, spans the screen and lets the mouse and the picture through.
        solid = ((other, self._frame(other)) for other in shown[:-1] if not self._style(other) & _WS_EX_TRANSPARENT)
        return View(box, tuple((Window(other, self._title(other)), at) for other, at in solid if box.overlap(at)))

    def _front_to_back(self, as_far_as: int | None = None) -> list[int]:
        handles = []

        def note(handle: int, _: int) -> bool:
            handles.append(handle)
            return handle != as_far_as

        self._api.EnumWindows(EachWindow(note), 0)
        return [handle for handle in handles if self._api.IsWindowVisible(handle) and not self._is_cloaked(handle)]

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

    # Processes

    def started_us(self, window: Window) -> bool:
        console = self._api.GetConsoleWindow()  # Windows Terminal owns a hidden one
        if console and window.handle in (console, self._api.GetAncestor(console, _GA_ROOTOWNER)):
            return True
        return self._process_of(window) in self._ancestors()

    def _process_of(self, window: Window) -> int:
        process = DWORD()
        self._api.GetWindowThreadProcessId(window.handle, byref(process))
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

    # Keys

    def focus(self) -> int | None:
        handle: int | None = self._api.GetForegroundWindow()
        return None if not handle or self._api.IsIconic(handle) else handle

    def _scan_code(self, key: Key) -> int:
        if not key.character:
            return key.scan_code
        found = ord(key.character.upper()) if key.character.isalnum() else self._api.VkKeyScanW(key.character)
        return 0 if found == -1 else int(self._api.MapVirtualKeyW(found & 0xFF, _MAPVK_VK_TO_VSC))

    def _virtual_key(self, scan_code: int) -> int:
        return _RIGHT_HAND_KEYS.get(scan_code) or int(self._api.MapVirtualKeyW(scan_code, _MAPVK_VSC_TO_VK_EX))

    def check_keys(self, keys: Iterable[str], window: Window | None = None) -> None:
        for key in keys:
            if key not in self._codes:
                raise DesktopError(f"the keyboard's layout has no key {quoted(key)}. Choose another key or layout.")
        if window and self._is_elevated(self._process_of(window)) and not self._is_elevated(os.getpid()):
            raise DesktopError(
                f"{quoted(window.title)} runs as administrator, so Windows would drop our keys. "
                "Start the game in the ordinary way, or Waypad as administrator too."
            )

    def press(self, up: Collection[str], down: Collection[str]) -> None:
        changes = [*((key, _KEYEVENTF_KEYUP) for key in up), *((key, 0) for key in down)]
        inputs = (Input * len(changes))()
        for one, (key, flags) in zip(inputs, changes, strict=True):
            is_extended, one.key.scan_code = divmod(self._codes[key], 256)
            one.kind = _INPUT_KEYBOARD
            one.key.virtual_key = self._virtual_key(self._codes[key])  # Windows works this out, but Wine does not
            one.key.flags = flags | _KEYEVENTF_SCANCODE | (_KEYEVENTF_EXTENDEDKEY if is_extended else 0)
        if changes and self._api.SendInput(len(inputs), inputs, sizeof(Input)) != len(inputs):
            raise DesktopError(
                "Windows refused a key, as it does while the screen is locked. Turn the screen lock off."
            )

    def is_down(self, key: str) -> bool:
        virtual_keys = [self._virtual_key(self._codes[key])]
        if key.startswith("num"):  # with Num Lock on, it has another meaning
            virtual_keys.append(_VK_NUMPAD0 + int(key[3:]))
        return any(self._api.GetAsyncKeyState(virtual_key) < 0 for virtual_key in virtual_keys)

    def keys_down(self) -> list[str]:
        return list(filter(self.is_down, self._codes))
