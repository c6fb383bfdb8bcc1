"""Who may talk to the editor's server.

Any web page can send requests to 127.0.0.1, and can point its own name there. So every path starts with a random token,
the Host must be ours, and so must any Origin.
"""

from __future__ import annotations

import secrets

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# CodeMirror writes its own style sheet into the page.
_POLICY = b"default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class AccessControl:
    """ASGI middleware that refuses foreign requests, and adds the security headers to each response."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token.encode()
        self._hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host, first = headers.get("host"), scope["path"].removeprefix("/").partition("/")[0]
        return (
            host in self._hosts
            and headers.get("origin") in (None, f"http://{host}")
            and secrets.compare_digest(first.encode(errors="replace"), self._token)
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        refusal = PlainTextResponse("Open the address that `waypad edit` or `waypad app` printed.", 403)
        await (self._app if self._admits(scope) else refusal)(scope, receive, send_with_headers)
