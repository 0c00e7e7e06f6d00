"""Stopping long work whose result nobody waits for any more.

A thread cannot be interrupted from outside, so the work itself calls `check_cancelled` between its steps.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_signal: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)


class Cancelled(BaseException):
    """Not an Exception, so that no handler of faults on its way takes it for one."""


@contextmanager
def cancellable(signal: threading.Event) -> Iterator[None]:
    """Once `signal` is set, the work that this thread does inside ends at its next `check_cancelled`."""
    token = _signal.set(signal)
    try:
        yield
    finally:
        _signal.reset(token)


def check_cancelled() -> None:
    """Raise `Cancelled` if the work has been called off. Outside `cancellable` it never has."""
    signal = _signal.get()
    if signal is not None and signal.is_set():
        raise Cancelled
