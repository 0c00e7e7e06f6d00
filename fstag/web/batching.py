"""Requests that arrive together are tagged together, as the encoder is several times faster on a batch."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from fstag.core.cancellation import cancellable

Text = TypeVar("Text")
Result = TypeVar("Result")

# A batch holds no more than this, which bounds the wait behind one. A larger request runs by itself.
BATCH_CHARACTERS = 8_000
# Clients that were just answered often ask again at once. The next batch waits for them, for at most this share of
# the time that the last one took, and at most this long. A client that is alone never waits.
_LINGER_SHARE, _LINGER_SECONDS = 0.25, 0.05
_SIDE_THREADS = 2


@dataclass(frozen=True)
class _Request(Generic[Text, Result]):
    texts: Sequence[Text]
    characters: int
    answer: asyncio.Future[Sequence[Result]]


@dataclass
class _Lane(Generic[Text, Result]):
    """The requests that can share a batch."""

    work: Callable[[Sequence[Text]], Sequence[Result]]
    threads: Executor
    waiting: deque[_Request[Text, Result]] = field(default_factory=deque)
    arrival: asyncio.Event = field(default_factory=asyncio.Event)


class Batcher(Generic[Text, Result]):
    """For use from one event loop. The work is done in threads, and stops once every call that waits is cancelled."""

    def __init__(self) -> None:
        self._lanes: dict[Hashable, _Lane[Text, Result]] = {}
        self._drains: set[asyncio.Task[None]] = set()  # the loop itself keeps no task alive
        self._main_thread = ThreadPoolExecutor(1, "fstag-batches")
        self._side_threads = ThreadPoolExecutor(_SIDE_THREADS, "fstag-slow-requests")
        self._large_threads = ThreadPoolExecutor(_SIDE_THREADS, "fstag-large-requests")

    async def run(
        self,
        key: Hashable,
        work: Callable[[Sequence[Text]], Sequence[Result]],
        texts: Sequence[Text],
        characters: int,
        may_be_slow: bool = False,
    ) -> Sequence[Result]:
        """What `work(texts)` gives or raises. Requests with equal keys must bring work that does the same.

        Args:
            may_be_slow: The work has a task to fit first. It waits for no large request, and no other waits for it.
        """
        loop = asyncio.get_running_loop()
        if characters > BATCH_CHARACTERS:
            return await _in_thread(self._large_threads, work, texts)
        if key not in self._lanes:
            self._lanes[key] = _Lane(work, self._side_threads if may_be_slow else self._main_thread)
            drain = loop.create_task(self._drain(key))
            self._drains.add(drain)
            drain.add_done_callback(self._drains.discard)
        request = _Request[Text, Result](texts, characters, loop.create_future())
        self._lanes[key].waiting.append(request)
        self._lanes[key].arrival.set()
        return await request.answer

    async def _drain(self, key: Hashable) -> None:
        lane = self._lanes[key]
        try:
            while lane.waiting:
                batch, started = _next_batch(lane.waiting), time.monotonic()
                await _answer(lane, batch)
                patience = min(_LINGER_SECONDS, _LINGER_SHARE * (time.monotonic() - started))
                await _linger(lane, len(lane.waiting) + len(batch), patience)
        finally:
            del self._lanes[key]


def _next_batch(waiting: deque[_Request[Text, Result]]) -> list[_Request[Text, Result]]:
    batch, room = [], BATCH_CHARACTERS
    while waiting and waiting[0].characters <= room:
        room -= waiting[0].characters
        batch.append(waiting.popleft())
    return batch


async def _in_thread(
    threads: Executor, work: Callable[[Sequence[Text]], Sequence[Result]], texts: Sequence[Text]
) -> Sequence[Result]:
    """If this is cancelled, the work does not start, or ends at its next check."""
    unwanted = threading.Event()

    def work_while_wanted() -> Sequence[Result]:
        with cancellable(unwanted):
            return work(texts)

    try:
        return await asyncio.get_running_loop().run_in_executor(threads, work_while_wanted)
    finally:
        unwanted.set()


async def _answer(lane: _Lane[Text, Result], batch: Sequence[_Request[Text, Result]]) -> None:
    """If the batch fails, each request is tried alone, so that only the one at fault gets the error."""
    batch = [request for request in batch if not request.answer.cancelled()]
    if not batch:
        return
    texts = [text for request in batch for text in request.texts]
    working = asyncio.create_task(_in_thread(lane.threads, lane.work, texts))
    all_left = asyncio.create_task(asyncio.wait([request.answer for request in batch]))
    try:
        done, _ = await asyncio.wait((working, all_left), return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        all_left.cancel()
    if working not in done:
        return
    if (error := working.exception()) is None:
        _hand_out(batch, working.result())
    elif len(batch) > 1:
        for request in batch:
            await _answer(lane, [request])
    elif not batch[0].answer.cancelled():
        batch[0].answer.set_exception(error)


def _hand_out(batch: Sequence[_Request[Text, Result]], results: Sequence[Result]) -> None:
    remaining = iter(results)
    for request in batch:
        own = [next(remaining) for _ in request.texts]
        if not request.answer.cancelled():
            request.answer.set_result(own)


async def _linger(lane: _Lane[Text, Result], expected: int, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while len(lane.waiting) < expected:
                lane.arrival.clear()
                await lane.arrival.wait()
