"""One vector for a whole text, from a second encoder: a tagger's own word vectors tell intents apart poorly."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from cachetools import LRUCache
from tokenizers import Encoding

from fstag.core.errors import InputError
from fstag.encoding.vocabulary import Vocabulary
from fstag.jobs.intents import IntentSettings, Lead
from fstag.runtime import layout, prepared
from fstag.runtime.encoder import PASS_COST, RunEncoder, allowed_padding, run_sorted
from fstag.runtime.origin import Origin, digest_of
from fstag.runtime.session import Session
from fstag.scoring.arrays import Floats, unit

CACHED_SENTENCES = 20_000
_PARTS_AT_ONCE = 512
# Every piece has this much, so a text in which no word has a weight gets its plain mean.
_LEAST_WEIGHT = 1e-3


class SentenceEncoder:
    """The `TextEncoder` of intents. Threads may share it."""

    def __init__(self, run: RunEncoder, vocabulary: Vocabulary, part_pieces: int, padding: int = PASS_COST) -> None:
        self._run, self._padding, self._padding_piece = run, padding, vocabulary.padding
        self._tokenizer = vocabulary.backend()
        self._tokenizer.enable_truncation(min(part_pieces, vocabulary.longest_row // 2))
        # What marks a piece as a word's first: nothing in WordPiece, "▁" in SentencePiece.
        self._word_mark = "".join(self._tokenizer.encode(" a", add_special_tokens=False).tokens).removesuffix("a")
        self._supports = LRUCache[tuple[str, Lead | None], Floats](CACHED_SENTENCES)
        self._lock = threading.Lock()

    @classmethod
    def on_onnx(
        cls,
        origin: Origin | None,
        settings: IntentSettings,
        int8: bool,
        threads: int,
        prepare: Callable[[bool], prepared.Prepared],
    ) -> "SentenceEncoder":
        """`int8` says how the tagger runs. `prepare` is asked only if neither an export nor the cache has the graph."""
        int8 = int8 and settings.int8
        ready = prepared.exported(origin.folder if origin else None, layout.INTENTS_RUNTIME_NAME, int8)
        ready = ready or prepared.cached(_source(origin, settings), int8, prepare)
        return cls(Session(ready.graph, threads), ready.vocabulary, settings.part_pieces, allowed_padding(int8))

    def __call__(self, texts: Sequence[str], for_support: bool = False, lead: Lead | None = None) -> Floats:
        """The vectors of a support's texts are kept."""
        with self._lock:
            vectors = {text: self._supports[text, lead] for text in texts if (text, lead) in self._supports}
        if new := [text for text in dict.fromkeys(texts) if text not in vectors]:
            vectors |= dict(zip(new, self._encode(new, lead), strict=True))
        if for_support:
            with self._lock:
                self._supports.update({(text, lead): vector for text, vector in vectors.items()})
        return np.stack([vectors[text] for text in texts])

    def rank(self, word: str) -> int | None:
        place: int | None = self._tokenizer.token_to_id(self._word_mark + word)
        return place

    def _encode(self, texts: Sequence[str], lead: Lead | None) -> list[Floats]:
        encodings = [self._tokenizer.encode(text.encode(errors="replace").decode()) for text in texts]
        weights = [lead(text) for text in texts] if lead else None
        parts = [(row, part) for row, first in enumerate(encodings) for part in (first, *first.overflowing)]
        parts.sort(key=lambda part: len(part[1]))
        sums: dict[int, Floats] = {}
        for start in range(0, len(parts), _PARTS_AT_ONCE):
            batch = parts[start : start + _PARTS_AT_ONCE]
            for (row, part), pieces in zip(batch, self._pieces([part.ids for _, part in batch]), strict=True):
                weighted = [_piece_weights(part, weights[row]) @ pieces] if weights else []
                sums[row] = sums.get(row, 0) + np.stack([pieces.sum(0), *weighted])
        if not all(np.isfinite(summed).all() for summed in sums.values()):
            raise InputError("the sentence encoder gives vectors that are not finite; its weights are damaged")
        return [unit(sums[row]) for row in range(len(texts))]

    def _pieces(self, rows: Sequence[list[int]]) -> list[Floats]:
        """The vectors of each row's pieces."""
        sizes = np.array([len(row) for row in rows])
        mask = np.arange(sizes.max()) < sizes[:, None]
        ids = np.full(mask.shape, self._padding_piece, np.int64)
        ids[mask] = np.concat(rows)
        vectors, starts = run_sorted(self._run, ids, mask, np.zeros_like(ids), self._padding)
        return [vectors[start : start + size] for start, size in zip(starts, sizes, strict=True)]


def _piece_weights(part: Encoding, by_character: Floats) -> Floats:
    """A piece has the weight of its last character, as its first may be a blank."""
    weights = [by_character[end - 1] if end > start else 0 for start, end in part.offsets]
    return np.array(weights, np.float32) + _LEAST_WEIGHT


def _source(origin: Origin | None, settings: IntentSettings) -> str | None:
    """A digest of the encoder that was saved with the model, or else of the public one, if that cannot change."""
    if origin is not None and origin.find(layout.INTENTS_CONFIG_NAME):
        return origin.digest(layout.INTENTS_NAMES)
    is_pinned = settings.revision is not None and not Path(settings.encoder).is_dir()
    return digest_of("intents", settings.encoder, settings.revision) if is_pinned else None
