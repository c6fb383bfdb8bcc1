"""The server offers the editor, or the app, on 127.0.0.1 until it is told to stop."""

from __future__ import annotations

import gc
import logging
import secrets
import socket
import threading
from collections.abc import Callable
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import BaseRoute, Mount

from bot.clock import WallClock
from bot.editor.access import AccessControl
from bot.editor.jobs import Rig
from bot.editor.playing import RunManager
from bot.editor.routes import Editor
from bot.errors import UsageError
from bot.player.controls import Controls, catching_signals
from bot.rewriting.document import Document


def serve(path: Path, rig: Rig, *, port: int, announce: Callable[[str], None]) -> None:
    """Serve the editor until it is stopped."""
    if not path.parent.is_dir():
        raise UsageError(f"there is no folder {path.parent}. Make it, or name a file in another.")
    document = Document(path)
    document.read()
    editor = Editor(document, RunManager(rig))
    with editor.watching():
        serve_routes(editor.routes(), editor.close, Controls(), port=port, announce=announce)


def serve_routes(
    routes: list[BaseRoute],
    close: Callable[[], None],
    controls: Controls,
    *,
    port: int,
    announce: Callable[[str], None],
) -> None:
    """Serve until a signal comes or `controls` says stop. `close` then ends every run, and releases its pad.

    The web server runs in a thread, so that this one can take signals and release the pad before anything else.
    """
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(
            f"cannot listen on port {port}: {error.strerror}. Choose another, or leave out --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    app = AccessControl(Starlette(routes=[Mount(f"/{token}", routes=routes)]), token, port)
    config = uvicorn.Config(
        app, log_level="error", lifespan="off", ws="wsproto", ws_per_message_deflate=False, timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="waypad editor", daemon=True)
    gc.freeze()  # or a full collection goes through every imported module in the middle of a drag
    with listener, catching_signals(controls, close):
        thread.start()
        try:
            announce(f"http://127.0.0.1:{port}/{token}/")
            while thread.is_alive() and not controls.stop:
                thread.join(0.05)
        finally:
            controls.begin_release(WallClock())
            close()
            controls.released.set()
            logging.getLogger("uvicorn.error").disabled = True  # it prints a traceback for a request that is cut off
            server.should_exit = True
            thread.join(3)
