"""Choosing the text that is most worth labelling, while the pool is still being encoded."""

import threading
from collections.abc import Hashable

from cachetools import LRUCache, cached

from fstag.runtime.suggestions import SuggestionPool
from fstag.runtime.tagger import Tagger
from fstag.web.labelling.priority import Priority
from fstag.web.labelling.shapes import PoolState
from fstag.web.labelling.task import Task
from fstag.web.labelling.texts import Input

_KEPT = 8


class Choice:
    """Threads may share it.

    A choice stands for as long as the same texts are labelled, whatever their marks. So it can be made while the user
    is still correcting the text before.
    """

    def __init__(self, tagger: Tagger, texts: Input, priority: Priority) -> None:
        self._texts, self._priority = texts, priority
        self._pool = SuggestionPool(tagger, texts.offered)
        self.next = cached(LRUCache(_KEPT), key=self._grounds, condition=threading.Condition())(self._choose)

    def encode_pool(self) -> None:
        while self._priority.wait_for_turn() and self._pool.encode_more():
            pass

    def state(self, task: Task, skipped_keys: tuple[str, ...]) -> PoolState:
        labelled = self._texts.places_of(task.labelled_keys)
        skipped = len(self._texts.places_of(skipped_keys) - labelled)
        left = len(self._texts.offered) - len(labelled) - skipped
        return PoolState(left=left, skipped=skipped, encoded=self._pool.encoded, sampled=self._pool.size)

    def _grounds(self, task: Task, skipped_keys: tuple[str, ...]) -> Hashable:
        is_all_encoded = self._pool.encoded == self._pool.size
        return task.labelled_keys, frozenset(skipped_keys) - task.labelled_keys, task.schema.labels, is_all_encoded

    def _choose(self, task: Task, skipped_keys: tuple[str, ...]) -> str | None:
        """Near copies of examples come last. None once every text is labelled or skipped."""
        offered, done = self._texts.offered, self._texts.places_of([*task.labelled_keys, *skipped_keys])
        if len(done) == len(offered):
            return None
        best = self._pool.choose(task.tagger or task.given.tagger, 1, done)
        return offered[best[0] if best else next(place for place in range(len(offered)) if place not in done)]
