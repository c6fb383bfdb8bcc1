"""These are the Win32 functions and structures that the desktop uses, with their types."""

from __future__ import annotations

import ctypes
import sys
from ctypes import POINTER, c_int, c_size_t, c_void_p
from ctypes.wintypes import BOOL, DWORD, HANDLE, HWND, LONG, LPARAM, LPWSTR, POINT, RECT, SHORT, UINT, WCHAR, WORD
from types import SimpleNamespace

assert sys.platform == "win32"

EachWindow = ctypes.WINFUNCTYPE(BOOL, HWND, LPARAM)


class _KeyboardInput(ctypes.Structure):
    _fields_ = (("virtual_key", WORD), ("scan_code", WORD), ("flags", DWORD), ("time", DWORD), ("extra", c_size_t))


class Input(ctypes.Structure):
    """SendInput wants the size of the whole union, in which a mouse's input is 8 bytes longer than a key's."""

    _fields_ = (("kind", DWORD), ("key", _KeyboardInput), ("padding", DWORD * 2))


class Process(ctypes.Structure):
    """This is PROCESSENTRY32W."""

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


# Each has the type of its result, and then those of its arguments.
_FUNCTIONS: dict[str, dict[str, tuple[type, ...]]] = {
    "user32": {
        "ClientToScreen": (BOOL, HWND, POINTER(POINT)),
        "EnumWindows": (BOOL, EachWindow, LPARAM),
        "GetAncestor": (HWND, HWND, UINT),
        "GetAsyncKeyState": (SHORT, c_int),
        "GetClientRect": (BOOL, HWND, POINTER(RECT)),
        "GetForegroundWindow": (HWND,),
        "GetWindowLongW": (LONG, HWND, c_int),
        "GetWindowRect": (BOOL, HWND, POINTER(RECT)),
        "GetWindowThreadProcessId": (DWORD, HWND, POINTER(DWORD)),
        "InternalGetWindowText": (c_int, HWND, LPWSTR, c_int),
        "IsIconic": (BOOL, HWND),
        "IsWindow": (BOOL, HWND),
        "IsWindowVisible": (BOOL, HWND),
        "MapVirtualKeyW": (UINT, UINT, UINT),
        "SendInput": (UINT, UINT, POINTER(Input), c_int),
        "VkKeyScanW": (SHORT, WCHAR),
    },
    "kernel32": {
        "CloseHandle": (BOOL, HANDLE),
        "CreateToolhelp32Snapshot": (HANDLE, DWORD, DWORD),
        "GetConsoleWindow": (HWND,),
        "OpenProcess": (HANDLE, DWORD, BOOL, DWORD),
        "Process32FirstW": (BOOL, HANDLE, POINTER(Process)),
        "Process32NextW": (BOOL, HANDLE, POINTER(Process)),
    },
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
