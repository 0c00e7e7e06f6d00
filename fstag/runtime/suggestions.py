"""Choosing the texts that are most worth labelling next.

A sample of the pool's words serves as probes, each weighed by how much the tagger doubts its tag. The best text is the
one that most raises the doubtful probes' similarity to their nearest labelled word, less a mild penalty for length.
"""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter
from random import Random
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fstag.core.batches import batches
from fstag.core.copies import Copies
from fstag.core.schema import Schema
from fstag.core.words import has_word, split_words
from fstag.runtime.runner import Caches
from fstag.scoring.arrays import Flags, Floats, Numbers, softmax, unit

# A larger pool is sampled down to these.
SAMPLE_TEXTS, SAMPLE_WORDS = 2_000, 50_000
JUDGED_CHARACTERS = 1_500  # of a longer text, only the start is judged
PROBES = 1_024
LENGTH_PENALTY = 0.25  # a text's gain is divided by its words to this power
_CHUNK_WORDS = 256
_COMPARED_TEXTS = 256  # at a time

Halves = NDArray[np.float16]


class Labeller(Protocol):
    """What choosing needs of a Tagger."""

    @property
    def schema(self) -> Schema: ...

    def _running(self) -> AbstractContextManager[Caches]: ...


@dataclass(frozen=True)
class _Snippets:
    """Each probe between its neighbours, as a short text of its own, for a head that looks at those."""

    features: Floats  # (words, size)
    opens: Flags  # (words,)
    probes: Numbers  # (probes,): where they lie among those words


@dataclass(frozen=True)
class _Probes:
    """Words drawn from the encoded texts, with a lean towards rare spellings."""

    snippets: _Snippets
    directions: Floats  # (probes, size), from the centre
    owners: Numbers  # (probes,): the place of each one's text in the sample
    weights: Floats  # (probes,): how many of the pool's words each stands for
    centre: Floats  # (size,)
    drawn_from: int  # texts
    shown: dict[str, Floats] = field(default_factory=dict)  # the nearness of each labelled text

    def nearness(self, texts: Sequence[Floats | Halves]) -> Floats:
        """(texts, probes): each probe's cosine to its nearest word in each text, if that is above 0."""
        rows = []
        for start in range(0, len(texts), _COMPARED_TEXTS):
            part = texts[start : start + _COMPARED_TEXTS]
            cosines = unit(np.concat(part, dtype=np.float32) - self.centre) @ self.directions.T
            rows += [words.max(0) for words in _by_text(cosines, map(len, part))]
        return np.stack(rows).clip(0)


@dataclass(frozen=True)
class _Encoded:
    """The start of the sample. It is replaced whole as it grows, so that choosing never waits for encoding."""

    features: tuple[Halves, ...]  # for each text (words, size)
    spellings: tuple[str, ...]  # of all words
    probes: _Probes
    nearness: Floats  # (texts, probes)


class SuggestionPool:
    """Unlabelled texts, of which a seeded sample is encoded bit by bit. Threads may share it.

    It serves the tagger that it is made with, and all that are bound from that one.
    """

    def __init__(self, tagger: Labeller, texts: Sequence[str], seed: int = 0) -> None:
        self._tagger, self._texts, self._seed = tagger, texts, seed
        self._order = Random(seed).sample(range(len(texts)), len(texts))
        self._sample = _sample(texts, self._order)
        self._encoded: _Encoded | None = None
        self._encoding = threading.Lock()

    @property
    def size(self) -> int:
        """The number of texts in the sample."""
        return len(self._sample)

    @property
    def encoded(self) -> int:
        return len(self._encoded.features) if self._encoded else 0

    def encode_more(self) -> bool:
        """Encode the next few texts of the sample. Returns whether any are left."""
        with self._encoding:
            if chunk := self._next_chunk():
                self._encoded = self._grown(chunk)
            return self.encoded < self.size

    def choose(self, tagger: Labeller, count: int, skipped: Collection[int] = ()) -> list[int]:
        """The places of up to `count` texts, best first. None is a near copy of another, or of a labelled text."""
        if not self.encoded:
            self.encode_more()
        seen = Copies(example.text for example in tagger.schema.examples)

        def is_new(index: int) -> bool:
            text = self._texts[index]
            return index not in skipped and has_word(text, 0, len(text)) and seen.add(text)

        def candidates() -> Iterator[int]:
            yield from _best_first(self._encoded, tagger, self._sample, is_new) if self._encoded else ()
            yield from filter(is_new, self._order)  # all that was encoded is used up

        return list(islice(candidates(), count))

    def _next_chunk(self) -> list[str]:
        left = (_judged(self._texts[index]) for index in self._sample[self.encoded :])
        return next(batches(left, _word_count, _CHUNK_WORDS), [])

    def _grown(self, chunk: Sequence[str]) -> _Encoded:
        """The probes are drawn anew whenever the texts have doubled, and at the end."""
        old = self._encoded
        new = tuple(words.astype(np.float16) for words in _encode(self._tagger, chunk))
        spellings = tuple(text[start:end].casefold() for text in chunk for start, end in split_words(text))
        features, spellings = (old.features + new, old.spellings + spellings) if old else (new, spellings)
        if old and len(features) < min(2 * old.probes.drawn_from, self.size):
            return _Encoded(features, spellings, old.probes, np.concat([old.nearness, old.probes.nearness(new)]))
        probes = _draw_probes(features, spellings, self._seed, _reach(self._tagger))
        nearness = probes.nearness(features)
        # A probe stands for many words, so being near itself would count for far too much.
        nearness[probes.owners, np.arange(len(probes.owners))] = 0
        return _Encoded(features, spellings, probes, nearness)


def _sample(texts: Sequence[str], order: Iterable[int]) -> list[int]:
    counted = ((index, words) for index in order if (words := _word_count(_judged(texts[index]))))
    return [index for index, _ in next(batches(counted, itemgetter(1), SAMPLE_WORDS, SAMPLE_TEXTS), [])]


def _word_count(text: str) -> int:
    return len(split_words(text))


def _judged(text: str) -> str:
    return text.lstrip()[:JUDGED_CHARACTERS]


def _by_text(words: Floats, counts: Iterable[int]) -> list[Floats]:
    return np.split(words, np.cumsum(list(counts))[:-1])


def _reach(tagger: Labeller) -> int:
    """The nearest neighbours say the most, and each further one would cost as much as the probes themselves."""
    with tagger._running() as caches:
        return min(1, caches.engine.network.reach)


def _encode(tagger: Labeller, texts: Sequence[str]) -> list[Floats]:
    """Each text's features (words, size)."""
    words = [split_words(text) for text in texts]
    with tagger._running() as caches:
        engine = caches.engine
        passages = [one for pair in zip(texts, words, strict=True) for one in engine.splitter.passages(*pair)]
        return _by_text(engine.sentences.of_passages(passages), map(len, words))


def _draw_probes(texts: Sequence[Halves], spellings: Sequence[str], seed: int, reach: int) -> _Probes:
    """Common words are seldom in doubt, so they are drawn less often, and count for more when they are."""
    counts = Counter(spellings)
    chances = np.array([counts[spelling] ** -0.5 for spelling in spellings])
    chances /= chances.sum()
    count = min(PROBES, len(spellings))
    drawn = np.random.default_rng(abs(seed)).choice(len(spellings), count, replace=False, p=chances)
    weights = (1 / (chances[drawn] * count).clip(max=1)).astype(np.float32)
    owners = np.repeat(np.arange(len(texts)), [len(words) for words in texts])
    snippets = _snippets(np.concat(texts), owners, drawn, reach)
    features = snippets.features[snippets.probes]
    centre = weights @ features / weights.sum()
    return _Probes(snippets, unit(features - centre), owners[drawn], weights, centre, len(texts))


def _snippets(words: Halves, owners: Numbers, drawn: Numbers, reach: int) -> _Snippets:
    """Probes that stand close together share one."""
    around = (drawn[:, None] + np.arange(-reach, reach + 1)).clip(0, len(words) - 1)
    taken = np.unique(around[owners[around] == owners[drawn, None]])
    opens = np.append(True, (np.diff(taken) > 1) | (np.diff(owners[taken]) > 0))
    return _Snippets(words[taken].astype(np.float32), opens, taken.searchsorted(drawn))


def _doubts(tagger: Labeller, snippets: _Snippets) -> Floats:
    """For each probe, the chance that its likeliest tag is wrong; 1 where the model cannot say."""
    schema = tagger.schema
    unshown = set(schema.tag_set.labels) - schema.shown_labels
    with tagger._running() as caches:
        settings = caches.engine.settings
        if not schema.labels or settings.pairwise or (unshown and settings.needs_examples):
            return np.ones(len(snippets.probes), np.float32)
        emissions = caches.fitted(schema, bound=True).head.emit(snippets.features, snippets.opens)
    return 1 - softmax(emissions[snippets.probes] / settings.temperature).max(1)


def _covered(probes: _Probes, tagger: Labeller) -> Floats:
    """(probes,): each one's nearness to the labelled texts."""
    texts = {text for example in tagger.schema.examples if has_word(text := _judged(example.text), 0, len(text))}
    if new := sorted(texts - probes.shown.keys()):
        probes.shown.update(zip(new, probes.nearness(_encode(tagger, new)), strict=True))
    return np.stack([np.zeros_like(probes.weights), *(probes.shown[text] for text in texts)]).max(0)


def _best_first(
    encoded: _Encoded, tagger: Labeller, sample: Sequence[int], is_new: Callable[[int], bool]
) -> Iterator[int]:
    """Each text is chosen as if those before it had been labelled."""
    weights = encoded.probes.weights * _doubts(tagger, encoded.probes.snippets)
    covered = _covered(encoded.probes, tagger)
    costs = np.array([len(words) ** LENGTH_PENALTY for words in encoded.features])
    left = np.ones(len(costs), bool)
    while left.any():
        gains = (encoded.nearness - covered).clip(0) @ weights / costs
        for place in np.where(left, -gains, np.inf).argsort(kind="stable")[: left.sum()].tolist():
            left[place] = False
            if is_new(sample[place]):
                yield sample[place]
                covered = np.maximum(covered, encoded.nearness[place])
                break
