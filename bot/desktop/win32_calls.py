"""The Win32 functions and structures that the desktop uses, with their types."""

from __future__ import annotations

import ctypes
import sys
from ctypes import POINTER, c_int, c_size_t, c_void_p
from ctypes.wintypes import (
    BOOL,
    DWORD,
    HANDLE,
    HWND,
    LONG,
    LPARAM,
    LPWSTR,
    MSG,
    POINT,
    RECT,
    SHORT,
    UINT,
    WCHAR,
    WORD,
    WPARAM,
)
from types import SimpleNamespace

assert sys.platform == "win32"

EachWindow = ctypes.WINFUNCTYPE(BOOL, HWND, LPARAM)


class _KeyboardInput(ctypes.Structure):
    _fields_ = (("virtual_key", WORD), ("scan_code", WORD), ("flags", DWORD), ("time", DWORD), ("extra", c_size_t))


class Input(ctypes.Structure):
    """SendInput wants the size of the whole union, in which a mouse's input is 8 bytes longer than a key's."""

    _fields_ = (("kind", DWORD), ("key", _KeyboardInput), ("padding", DWORD * 2))


class Process(ctypes.Structure):
    """PROCESSENTRY32W."""

    _fields_ = (
        ("size", DWORD),
        ("usage", DWORD),
        ("id", DWORD),
        ("heap", c_size_t),
        ("module", DWORD),
        ("threads", DWORD),
        ("parent", DWORD),
        ("priority", LONG),
        ("flags", DWORD),
        ("program", WCHAR * 260),
    )


class BitmapHeader(ctypes.Structure):
    """BITMAPINFOHEADER. A negative height puts the top row first."""

    _fields_ = (
        ("size", DWORD),
        ("width", LONG),
        ("height", LONG),
        ("planes", WORD),
        ("bits", WORD),
        ("rest", DWORD * 6),
    )


# Each has the type of its result, and then those of its arguments.
_FUNCTIONS: dict[str, dict[str, tuple[type, ...]]] = {
    "user32": {
        "AttachThreadInput": (BOOL, DWORD, DWORD, BOOL),
        "ClientToScreen": (BOOL, HWND, POINTER(POINT)),
        "CloseDesktop": (BOOL, HANDLE),
        "EnumWindows": (BOOL, EachWindow, LPARAM),
        "FindWindowExW": (HWND, HWND, HWND, LPWSTR, LPWSTR),
        "GetAncestor": (HWND, HWND, UINT),
        "GetAsyncKeyState": (SHORT, c_int),
        "GetClassNameW": (c_int, HWND, LPWSTR, c_int),
        "GetClientRect": (BOOL, HWND, POINTER(RECT)),
        "GetDC": (HANDLE, HWND),
        "GetForegroundWindow": (HWND,),
        "GetSystemMetrics": (c_int, c_int),
        "GetWindowDpiAwarenessContext": (HANDLE, HWND),
        "GetWindowLongW": (LONG, HWND, c_int),
        "GetWindowRect": (BOOL, HWND, POINTER(RECT)),
        "GetWindowThreadProcessId": (DWORD, HWND, POINTER(DWORD)),
        "InternalGetWindowText": (c_int, HWND, LPWSTR, c_int),
        "IsHungAppWindow": (BOOL, HWND),
        "IsIconic": (BOOL, HWND),
        "IsWindow": (BOOL, HWND),
        "IsWindowVisible": (BOOL, HWND),
        "MapVirtualKeyW": (UINT, UINT, UINT),
        "OpenInputDesktop": (HANDLE, DWORD, BOOL, DWORD),
        "PeekMessageW": (BOOL, POINTER(MSG), HWND, UINT, UINT, UINT),
        "PrintWindow": (BOOL, HWND, HANDLE, UINT),
        "RegisterHotKey": (BOOL, HWND, c_int, UINT, UINT),
        "ReleaseDC": (c_int, HWND, HANDLE),
        "SendInput": (UINT, UINT, POINTER(Input), c_int),
        "SendMessageTimeoutW": (LPARAM, HWND, UINT, WPARAM, LPARAM, UINT, UINT, c_void_p),
        "SetForegroundWindow": (BOOL, HWND),
        "SetThreadDpiAwarenessContext": (HANDLE, HANDLE),
        "UnregisterHotKey": (BOOL, HWND, c_int),
        "VkKeyScanW": (SHORT, WCHAR),
    },
    "kernel32": {
        "CloseHandle": (BOOL, HANDLE),
        "CreateToolhelp32Snapshot": (HANDLE, DWORD, DWORD),
        "GetConsoleWindow": (HWND,),
        "OpenProcess": (HANDLE, DWORD, BOOL, DWORD),
        "Process32FirstW": (BOOL, HANDLE, POINTER(Process)),
        "Process32NextW": (BOOL, HANDLE, POINTER(Process)),
        "QueryFullProcessImageNameW": (BOOL, HANDLE, DWORD, LPWSTR, POINTER(DWORD)),
    },
    "gdi32": {
        "BitBlt": (BOOL, HANDLE, c_int, c_int, c_int, c_int, HANDLE, c_int, c_int, DWORD),
        "CreateCompatibleDC": (HANDLE, HANDLE),
        "CreateDIBSection": (HANDLE, HANDLE, POINTER(BitmapHeader), UINT, POINTER(c_void_p), HANDLE, DWORD),
        "DeleteDC": (BOOL, HANDLE),
        "DeleteObject": (BOOL, HANDLE),
        "GdiFlush": (BOOL,),
        "SelectObject": (HANDLE, HANDLE, HANDLE),
    },
    "shcore": {"SetProcessDpiAwareness": (LONG, c_int)},
    "advapi32": {
        "GetTokenInformation": (BOOL, HANDLE, c_int, c_void_p, DWORD, POINTER(DWORD)),
        "OpenProcessToken": (BOOL, HANDLE, DWORD, POINTER(HANDLE)),
    },
    "dwmapi": {"DwmGetWindowAttribute": (LONG, HWND, DWORD, c_void_p, DWORD)},
}


def functions() -> SimpleNamespace:
    """Load the libraries afresh, since `ctypes.windll` would share these types with every other package."""
    found = SimpleNamespace()
    for library_name, signatures in _FUNCTIONS.items():
        library = ctypes.WinDLL(library_name)
        for name, (result, *arguments) in signatures.items():
            function = library[name]
            function.restype, function.argtypes = result, arguments
            setattr(found, name, function)
    return found
