"""Connections that ask for nothing cannot stay, or keep others out. uvicorn by itself waits for them without end."""

import asyncio
import time

from uvicorn.protocols.http.h11_impl import H11Protocol

# For a new connection to send its request's headers. One that was answered before may first be idle for a while.
HEAD_SECONDS = 10.0


class Connection(H11Protocol):
    """Between the headers of a request and its answer, the deadlines are those of `Guards` and of the route."""

    _deadline: asyncio.TimerHandle | None = None
    _waiting_since = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait(HEAD_SECONDS)
        if self.limit_concurrency is not None and len(self.connections) >= self.limit_concurrency:
            self._make_room()

    def on_response_complete(self) -> None:
        self._wait(self.timeout_keep_alive + HEAD_SECONDS)
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    @property
    def _is_waiting(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _wait(self, seconds: float) -> None:
        self._stop_waiting()
        self._waiting_since, self._deadline = time.monotonic(), self.loop.call_later(seconds, self._drop_if_waiting)

    def _stop_waiting(self) -> None:
        if self._deadline is not None:
            self._deadline.cancel()

    def _make_room(self) -> None:
        """Drop the connection that has been without a request for longest, unless it is still reading its answer."""
        others = (other for other in self.connections if isinstance(other, Connection) and other is not self)
        idle = [other for other in others if other._is_waiting and not other.transport.get_write_buffer_size()]
        if idle:
            min(idle, key=lambda other: other._waiting_since)._drop_if_waiting()

    def _drop_if_waiting(self) -> None:
        if self._is_waiting:
            self.connections.discard(self)
            self.transport.abort()  # `close` would wait for a client that never reads its answer
