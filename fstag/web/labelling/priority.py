"""Keeping slow work out of the way of what the user is waiting for."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from fstag.io.texts import Row

# Accepting a text and getting the next are two requests. Slow work must not start in the gap between them.
_QUIET_SECONDS = 0.1
_STEP_CHARACTERS = 2_000
_log = logging.getLogger(__name__)


class Priority:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._urgent, self._quiet_from, self._stopped = 0, 0.0, False

    @contextmanager
    def urgent(self) -> Iterator[None]:
        with self._changed:
            self._urgent += 1
        try:
            yield
        finally:
            with self._changed:
                self._urgent -= 1
                self._quiet_from = time.monotonic() + _QUIET_SECONDS
                self._changed.notify_all()

    def wait_for_turn(self, least_seconds: float = 0) -> bool:
        """Slow work calls this before each small step. False means that the server is stopping."""
        with self._changed:
            self._changed.wait_for(lambda: self._stopped, least_seconds)
            while not self._stopped and (self._urgent or time.monotonic() < self._quiet_from):
                self._changed.wait(_QUIET_SECONDS)
            return not self._stopped

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()


class Background:
    """Work without which labelling can go on.

    Attributes:
        problems: What went wrong in it, for the page to show.
    """

    def __init__(self) -> None:
        self.problems: list[str] = []

    def start(self, work: Callable[[], None], consequence: str) -> threading.Thread:
        def run() -> None:
            try:
                work()
            except Exception as error:
                _log.exception(consequence)
                self.problems.append(f"{consequence}: {error}")

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread


def in_steps(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """As many rows as are tagged at a time, between which urgent work goes first."""
    step, characters = [], 0
    for row in rows:
        step.append(row)
        characters += len(row.text) + 1
        if characters >= _STEP_CHARACTERS:
            yield step
            step, characters = [], 0
    if step:
        yield step
