"""This hears a key on X11 without taking it from any window. The RECORD extension misses no tap, however short."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any

from bot.desktop.interface import DesktopError

_EVENT_BYTES = 32
_KEY_PRESS = 2
_READY_S = 5


@contextlib.contextmanager
def recording(control: Any, listener: Any, code: int, on_press: Callable[[], None]) -> Iterator[None]:
    """It takes two connections, since the one that listens can do nothing else."""
    from Xlib.ext import record

    if not control.has_extension("RECORD"):
        raise DesktopError("this X server lacks the RECORD extension, so no key can be heard. Turn that on.")
    nothing: dict[str, object] = dict.fromkeys(("core_requests", "core_replies", "delivered_events", "errors"), (0, 0))
    wanted: dict[str, object] = nothing | dict.fromkeys(("ext_requests", "ext_replies"), (0, 0, 0, 0))
    wanted |= {"device_events": (_KEY_PRESS, _KEY_PRESS), "client_started": False, "client_died": False}
    context, is_ready = control.record_create_context(0, [record.AllClients], [wanted]), threading.Event()
    control.sync()

    def hear(reply: Any) -> None:
        is_ready.set()
        if reply.category == record.FromServer and code in reply.data[1::_EVENT_BYTES]:
            on_press()

    def listen() -> None:
        with contextlib.suppress(Exception):  # the server may go, which the pad and the sensors report
            listener.record_enable_context(context, hear)

    thread = threading.Thread(target=listen, name="waypad stop key", daemon=True)
    thread.start()
    try:
        if not is_ready.wait(_READY_S):
            raise DesktopError("the X server did not start to report keys. Run again.")
        yield
    finally:
        with contextlib.suppress(Exception):
            control.record_disable_context(context)
            control.flush()
        thread.join(1)
