"""A real X server of the test's own, with or without a window manager, and real clients on it."""

import contextlib
import os
import shutil
import subprocess
import sys
import time

import pytest

from bot.gamepad import Button, PadState
from tests.rigs import unavailable
from tests.rigs.adapter import wait_for

PCSX2_BUTTONS = dict(
    zip(
        "Up Down Left Right k l j i q e 1 3 2 4 BackSpace Return Home".split(),  # noqa: SIM905
        "up down left right cross circle square triangle l1 r1 l2 r2 l3 r3 select start home".split(),  # noqa: SIM905
        strict=True,
    )
)


@contextlib.contextmanager
def desktop(*, managed=False, size="640x480", without=()):
    """DISPLAY names it during the block. `without` lists the extensions that it lacks."""
    programs = ["Xvfb", *["openbox"] * managed]
    if sys.platform != "linux" or not all(map(shutil.which, programs)):
        unavailable("this needs Linux with Xvfb and Openbox: sudo apt install xvfb openbox")
    with contextlib.ExitStack() as stack:
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
        command += [word for extension in without for word in ("-extension", extension)]
        server = stack.enter_context(running(command, stdout=subprocess.PIPE))
        number = int(server.stdout.readline())
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("DISPLAY", f":{number}")
        for name in ("WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "WINDOWID"):
            patch.delenv(name, raising=False)
        from Xlib.protocol import display, event

        # python-xlib keeps one table of events for all servers, though their numbers depend on the extensions.
        patch.setattr(display.Display, "event_classes", event.event_class.copy())
        screen = Screen(server, stack)
        if managed:
            started = ["--startup", "echo"]
            manager = stack.enter_context(running(["openbox", "--sm-disable", *started], stdout=subprocess.PIPE))
            manager.stdout.readline()
        yield screen


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Screen:
    def __init__(self, server, stack):
        self.server, self._stack = server, stack
        self._display = self.connect()

    def connect(self):
        from Xlib.display import Display

        display = Display(os.environ["DISPLAY"])
        self._stack.callback(_close, display)
        return display

    def window(self, title, box=(0, 0, 640, 480), colour=0x204080, **options):
        return Client(self.connect(), title, box, colour, **options)

    def keys_down(self):
        """Return the keys that are down by the server's own account, whoever has the focus."""
        bits = self._display.query_keymap()
        return {_name(self._display, code) for code in range(256) if bits[code // 8] >> code % 8 & 1}

    def set_key(self, name, *, is_down):
        """Press or release a key as another program would."""
        from Xlib import XK, X

        code = self._display.keysym_to_keycode(XK.string_to_keysym(name))
        self._display.xtest_fake_input(X.KeyPress if is_down else X.KeyRelease, code)
        self._display.sync()

    def use_layout(self, layout):
        """Give the keyboard another layout."""
        if not shutil.which("setxkbmap"):
            unavailable("this needs setxkbmap: sudo apt install x11-xkb-utils")
        self.set_key("Shift_L", is_down=False)  # until a first key, XTest's keyboard keeps a layout of its own
        subprocess.run(["setxkbmap", layout], check=True)

    def repeating_keys(self):
        return self._display.get_keyboard_control().auto_repeats


def _close(display):
    with contextlib.suppress(Exception):  # a test may have ended the server
        display.close()


def _name(display, code):
    from Xlib import XK

    keysym = display.keycode_to_keysym(code, 0)
    return next(name[3:] for name, value in vars(XK).items() if name.startswith("XK_") and value == keysym)


class Client:
    """A window of one colour, on a connection of its own, that notes each key that it is sent.

    With no colour it draws nothing, so that it is wholly transparent, or keeps whatever was there before.
    """

    def __init__(self, display, title, box, colour, process=None, program=None, is_popup=False):
        from Xlib import X, Xatom, Xutil

        self._display, self._root, self._events = display, display.screen().root, []
        mask = X.KeyPressMask | X.KeyReleaseMask
        ground = {} if colour is None else {"background_pixel": colour}
        self._window = window = self._root.create_window(
            *box, 0, X.CopyFromParent, event_mask=mask, override_redirect=is_popup, **ground
        )
        if program:
            window.set_wm_class(program.lower(), program)
        self.handle = window.id
        window.change_property(display.get_atom("_NET_WM_NAME"), display.get_atom("UTF8_STRING"), 8, title.encode())
        window.set_wm_normal_hints(flags=Xutil.USPosition | Xutil.USSize)
        if process:
            window.change_property(display.get_atom("_NET_WM_PID"), Xatom.CARDINAL, 32, [process])
        self.show()

    def show(self):
        self._window.map()
        wait_for(self._shows)

    def _shows(self):
        from Xlib import X

        return self._window.get_attributes().map_state == X.IsViewable

    def take_focus(self):
        from Xlib import X

        def has_it():
            self._window.set_input_focus(X.RevertToParent, X.CurrentTime)
            time.sleep(0.02)  # a window manager may still be giving it to a new window
            return self._display.get_input_focus().focus == self._window

        wait_for(has_it)

    def grab_keyboard(self):
        """Take the whole keyboard, as a screen lock does."""
        from Xlib import X

        assert self._window.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime) == X.GrabSuccess

    def paint(self, colour, box):
        self._window.fill_rectangle(self._window.create_gc(foreground=colour), *box)
        self._display.sync()

    def draw(self, pixels):
        """Show a whole frame at once. It has rows of blue, green, red and a spare byte, and is under 256 KB."""
        from Xlib import X

        self._pen = getattr(self, "_pen", None) or self._window.create_gc()
        self._window.put_image(self._pen, 0, 0, *pixels.shape[1::-1], X.ZPixmap, 24, 0, pixels.tobytes())
        self._display.sync()

    def turn(self, colour):
        """Take on a colour that lasts, as a game does that draws every frame."""
        self._window.change_attributes(background_pixel=colour)
        self._window.clear_area()
        self._display.sync()

    def resize(self, width, height):
        self._window.configure(width=width, height=height)
        wait_for(lambda: self._window.get_geometry().width == width)

    def move(self, x, y):
        before = self._corner()
        self._window.configure(x=x, y=y)
        wait_for(lambda: self._corner() != before)

    def _corner(self):
        corner = self._root.translate_coords(self._window, 0, 0)
        return corner.x, corner.y

    def minimise(self):
        from Xlib import X, Xutil
        from Xlib.protocol.event import ClientMessage

        if self._window.get_wm_state():
            kind, data = self._display.get_atom("WM_CHANGE_STATE"), (32, [Xutil.IconicState, 0, 0, 0, 0])
            message = ClientMessage(window=self._window, client_type=kind, data=data)
            self._root.send_event(message, event_mask=X.SubstructureRedirectMask | X.SubstructureNotifyMask)
        else:
            self._window.unmap()
        wait_for(lambda: not self._shows())

    def close(self):
        self._window.destroy()
        self._display.sync()

    @property
    def events(self):
        """Each is `+KEY` or `-KEY`."""
        from Xlib import X

        self._display.sync()
        while self._display.pending_events():
            event = self._display.next_event()
            if event.type in (X.KeyPress, X.KeyRelease):
                self._events.append("+-"[event.type == X.KeyRelease] + _name(self._display, event.detail))
        return self._events

    @property
    def presses(self):
        return [event[1:] for event in self.events if event[0] == "+"]

    def as_pcsx2_sees_it(self):
        down = {key for key, sign in {event[1:]: event[0] for event in self.events}.items() if sign == "+"}

        def stick(up, left, below, right):
            return (right in down) - (left in down), (up in down) - (below in down)

        buttons = frozenset(Button(button) for key, button in PCSX2_BUTTONS.items() if key in down)
        return PadState(buttons, stick(*"wasd"), stick(*"tfgh"))
