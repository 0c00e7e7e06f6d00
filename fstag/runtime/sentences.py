"""Encoding each sentence once. Its features do not depend on the support, so they are kept, up to a size in bytes."""

import threading
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from cachetools import LRUCache

from fstag.core.batches import batches
from fstag.encoding.passages import Passage, PassageKey, PieceSplitter
from fstag.encoding.table import PieceTable
from fstag.scoring.arrays import Floats

# Supports have a cache of their own, so that tagging many texts does not push their sentences out.
SUPPORT_CACHE_BYTES = 256_000_000
QUERY_CACHE_BYTES = 32_000_000
CHUNK_WORDS = 4096
_ENTRY_BYTES = 1000  # a key, and the objects around it


class SentenceFeatures:
    """Threads may share it: none waits while another encodes."""

    def __init__(self, splitter: PieceSplitter, encode: Callable[[PieceTable], Floats]) -> None:
        self._splitter, self._encode = splitter, encode
        self._supports = LRUCache[PassageKey, Floats](SUPPORT_CACHE_BYTES, _size)
        self._queries = LRUCache[PassageKey, Floats](QUERY_CACHE_BYTES, _size)
        self._lock = threading.Lock()

    def of_passages(self, passages: Sequence[Passage], for_support: bool = False) -> Floats:
        """The features of the passages' kept words, end to end: (words, size)."""
        with self._lock:
            known = {passage.key: self._look_up(passage.key) for passage in passages}
        features = {key: found for key, found in known.items() if found is not None}
        new = list({passage.key: passage for passage in passages if passage.key not in features}.values())
        for chunk in chunks(new):
            features |= self._encoded(chunk)
        cache = self._supports if for_support else self._queries
        with self._lock:
            cache.update((key, found) for key, found in features.items() if _size(found) <= cache.maxsize)
        return np.concat([features[passage.key][passage.keep.start : passage.keep.stop] for passage in passages])

    def _look_up(self, key: PassageKey) -> Floats | None:
        return self._supports[key] if key in self._supports else self._queries.get(key)

    def _encoded(self, distinct: Sequence[Passage]) -> dict[PassageKey, Floats]:
        table = PieceTable(self._splitter)
        starts = [table.add(passage).start - passage.keep.start for passage in distinct]
        words = self._encode(table)
        # A view would keep its whole batch alive.
        return {
            one.key: words[start : start + len(one.words)].copy() for one, start in zip(distinct, starts, strict=True)
        }


def chunks(passages: Sequence[Passage], copies: int = 1, added: int = 0) -> Iterator[Sequence[Passage]]:
    """Runs of bounded size, where a passage counts as `copies` of its words and `added` more."""
    return batches(passages, lambda passage: copies * len(passage.words) + added, CHUNK_WORDS)


def _size(features: Floats) -> int:
    return features.nbytes + _ENTRY_BYTES
