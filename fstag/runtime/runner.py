"""What a tagger derives from its weights and keeps between calls: encoded sentences, and fitted schemas."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary, WeakSet

from cachetools import LRUCache, cached

from fstag.core.forks import at_fork
from fstag.core.schema import Schema
from fstag.jobs.intents import IntentClassifier
from fstag.jobs.records import Fields, RecordSettings
from fstag.runtime.engine import Engine
from fstag.runtime.rules import Rules
from fstag.runtime.snapshot import Snapshot

Fit = TypeVar("Fit")

CACHED_FITS = 8


class Fits(Generic[Fit]):
    """The fits of the last few schemas. That of a bound schema stays for as long as its tagger does.

    Threads that want the same new schema wait for one fit. No other thread waits.
    """

    def __init__(self, fit: Callable[[Schema], Fit]) -> None:
        self._recent = cached(LRUCache(CACHED_FITS), condition=threading.Condition())(fit)
        self._bound = WeakKeyDictionary[Schema, Fit]()

    def __call__(self, schema: Schema, bound: bool) -> Fit:
        if (fit := self._bound.get(schema)) is None:
            fit = self._recent(schema)
            if bound:
                self._bound[schema] = fit
        return fit


class Caches:
    def __init__(self, snapshot: Snapshot) -> None:
        self.engine = engine = Engine(snapshot.network)
        self.fitted = Fits(engine.fit)
        self.fields = cached(LRUCache(CACHED_FITS), lock=threading.Lock())(partial(_fields, engine.settings.records))
        # Loaded once, when it is first needed.
        encoder = cached({}, condition=threading.Condition())(snapshot.sentence_encoder)
        self.classifier = Fits(lambda schema: IntentClassifier(schema, encoder, engine.settings.intents))


def _fields(
    settings: RecordSettings,
    schema: Schema,
    rules: Rules,
    thresholds: Iterable[tuple[str, float]],
    order: Sequence[str],
) -> Fields:
    return Fields(schema, dict(thresholds), settings, rules.canonical, order)


class Runner:
    """Hands out the caches of a snapshot. Taggers that were bound from one another share one."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self._caches, self._calls = snapshot, Caches(snapshot), set[object]()
        _RUNNERS.add(self)

    def __reduce__(self) -> tuple[type["Runner"], tuple[Snapshot]]:
        return Runner, (self.snapshot,)

    @contextmanager
    def running(self) -> Iterator[Caches]:
        self._calls.add(call := object())
        try:
            yield self._caches
        finally:
            self._calls.discard(call)

    def _after_fork(self) -> None:
        """A thread that was at work stayed in the parent, and would never release its locks or finish its fit."""
        if self._calls:
            self._caches, self._calls = Caches(self.snapshot), set()


class LazyRunner:
    """The runner of a snapshot that is only made when it is first needed."""

    def __init__(self, make: Callable[[], Snapshot]) -> None:
        self._make = make
        self._runner = cached({}, condition=threading.Condition())(lambda: Runner(make()))

    def __reduce__(self) -> tuple[type["LazyRunner"], tuple[Callable[[], Snapshot]]]:
        return LazyRunner, (self._make,)

    def __call__(self) -> Runner:
        return self._runner()


_RUNNERS = WeakSet[Runner]()


def _recover_runners() -> None:
    for runner in _RUNNERS:
        runner._after_fork()


at_fork(after_in_child=_recover_runners)
