"""What every request passes before it reaches a route, and the headers that every answer carries."""

import asyncio
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fstag.core.errors import excerpt
from fstag.web.answers import failure
from fstag.web.listening import is_loopback

DOCS_PATH = "/docs"
BODY_BYTES = 10_000_000
# For the bodies of all requests that are under way. The start of each is not counted, so small ones always pass.
ALL_BODIES_BYTES, _UNCOUNTED_BYTES = 100_000_000, 64_000
# A body may pause for this long, and fall this far behind the slowest rate.
STALL_SECONDS, _SLOWEST_BYTES_A_SECOND = 10.0, 20_000

_TOO_LARGE = f"the request is past the limit of {BODY_BYTES:,} bytes; send it in parts"
_TOO_SLOW = "the request's body stopped coming, or came too slowly"
_TOO_BUSY = "the server is busy with other large requests; try again shortly"
_CLOSED = "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    f"require-trusted-types-for 'script'; {_CLOSED}"
)
# Swagger UI starts from an inline script, and has its pictures in its style sheet.
_DOCS_POLICY = f"default-src 'self' 'unsafe-inline'; img-src 'self' data:; {_CLOSED}"
_HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}


class Guards:
    """
    Args:
        local: The server is on loopback. Any web page that its user opens could then reach it, by a request across
            origins or by a name that resolves to this machine, so it refuses a foreign Origin and a foreign Host.
    """

    def __init__(self, app: ASGIApp, local: bool) -> None:
        self._app, self._local, self._budget = app, local, _Budget(ALL_BODIES_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        policy = _DOCS_POLICY if scope["path"] == DOCS_PATH else _PAGE_POLICY

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update({**_HEADERS, "content-security-policy": policy})
            await send(message)

        headers = MutableHeaders(scope=scope)
        headers["content-type"] = "application/json"  # as in Rasa, `curl -d` works without naming the type
        answer = self._refusal(headers) or self._app
        body = _Body(receive, self._budget)
        try:
            await answer(scope, body.receive, send_with_headers)
        finally:
            body.release()

    def _refusal(self, headers: Headers) -> Response | None:
        host, origin, length = headers.get("host", ""), headers.get("origin"), headers.get("content-length", "")
        if self._local and not _names_loopback(host):
            return failure(403, f"this server answers only to localhost, and not to the host {excerpt(host)}")
        if self._local and origin not in (None, f"http://{host}"):
            return failure(403, f"this server answers only its own pages, and not the origin {excerpt(origin)}")
        if length.isdecimal() and int(length) > BODY_BYTES:
            return failure(413, _TOO_LARGE)
        return None


@dataclass
class _Budget:
    bytes_left: int


class _Body:
    """One request's body, held to the limits as it comes. It need not give its length, or may give a false one."""

    def __init__(self, receive: Receive, budget: _Budget) -> None:
        self._receive, self._budget = receive, budget
        self._started = asyncio.get_running_loop().time()
        self._received = self._counted = 0
        self._is_complete = False

    async def receive(self) -> Message:
        if self._is_complete:  # all that can still come is word that the client has left
            return await self._receive()
        on_schedule = self._started + self._received / _SLOWEST_BYTES_A_SECOND
        try:
            async with asyncio.timeout_at(min(on_schedule, asyncio.get_running_loop().time()) + STALL_SECONDS):
                message = await self._receive()
        except TimeoutError:
            raise HTTPException(408, _TOO_SLOW, {"connection": "close"}) from None
        self._is_complete = not message.get("more_body", False)
        self._count(len(message.get("body", b"")))
        return message

    def release(self) -> None:
        self._budget.bytes_left += self._counted

    def _count(self, size: int) -> None:
        self._received += size
        if self._received > BODY_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        needed = max(self._received - _UNCOUNTED_BYTES, 0) - self._counted
        if needed > self._budget.bytes_left:
            raise HTTPException(503, _TOO_BUSY, {"retry-after": "1"})
        self._budget.bytes_left -= needed
        self._counted += needed


def _names_loopback(host: str) -> bool:
    """On any port, as a tunnel may end on another."""
    try:
        parts = urlsplit(f"//{host}")
    except ValueError:
        return False
    return parts.netloc == host and parts.username is None and is_loopback(parts.hostname or "")
