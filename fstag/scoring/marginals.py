"""Every span's probability under the CRF.

Given the emissions, the tags form a Markov chain, so

    P(span) = P(B at its first word) x P(each I | the tag before) x P(no further I | its last tag).

This is in NumPy, whose small operations cost a fraction of torch's: no gradient is needed, and a step is tiny.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstag.core.examples import ScoredSpan, Span
from fstag.core.tagset import BEGIN, INSIDE, OUTSIDE, TagSet
from fstag.scoring.transitions import IMPOSSIBLE, Transitions

Array = NDArray[np.float64]

# Scores that are merely far below the best are held where products of a few of them still fit fp64.
_LOWEST_LOG_WEIGHT = np.log(np.finfo(np.float64).tiny) / 5
# A temperature may have divided the score of a move that cannot be.
_SURELY_IMPOSSIBLE = IMPOSSIBLE / 1000


class Chain(NamedTuple):
    """All three are (rows, words, labels)."""

    begins: Array  # P(B at this word)
    after_begin: Array  # P(I at the next word | B at this one)
    after_inside: Array  # P(I at the next word | I at this one)

    def along(self, tags: NDArray[np.int64]) -> Array:
        """For a path (rows, words), terms of that shape whose product over each of its spans is its probability."""
        terms, real = np.ones(tags.shape), tags[:, : self.begins.shape[1]]
        labels, is_begin = (TagSet.group(real) - 1)[..., None], TagSet.kind(real) == BEGIN
        begins, after_begin, after_inside = (np.take_along_axis(part, labels, 2)[..., 0] for part in self)
        goes_on = np.where(is_begin, after_begin, after_inside)
        is_continued = TagSet.kind(np.pad(real[:, 1:], ((0, 0), (0, 1)))) == INSIDE
        in_span = np.where(is_begin, begins, 1) * np.where(is_continued, goes_on, 1 - goes_on)
        terms[:, : real.shape[1]] = np.where(real == OUTSIDE, 1, in_span.clip(0, 1))
        return terms


class ForwardBackward:
    """The CRF of one tag set, with all scores divided by `temperature`."""

    def __init__(self, transitions: Transitions, temperature: float = 1.0) -> None:
        self._temperature = temperature
        self._start, self._between, self._end = (
            self._weights(scores, scores.max()) * (scores > _SURELY_IMPOSSIBLE)
            for scores in (part.astype(np.float64) for part in transitions)
        )
        self._begin_to_inside = self._between[TagSet.BEGINS, TagSet.INSIDES].diagonal()
        self._inside_to_inside = self._between[TagSet.INSIDES, TagSet.INSIDES].diagonal()

    def __call__(self, emissions: Sequence[NDArray[np.float32]]) -> Chain:
        """For each text's emissions (words, tags). Each step is normalised where it stands, so that a
        text of any length keeps its precision.
        """
        lengths = np.array([len(text) for text in emissions])
        scores = np.zeros((lengths.max(), len(emissions), len(self._start)))  # words first, to step along them
        for row, text in enumerate(emissions):
            scores[: len(text), row] = text
        weights = self._weights(scores, scores.max(2, keepdims=True))
        places = np.arange(len(scores))[:, None, None]
        real, continues = places < lengths[:, None], places < lengths[:, None] - 1

        # `later` weighs all that follows a word, given its tag; `ahead` includes the word itself.
        later, ahead = np.empty_like(weights), np.zeros((len(weights) + 1, *weights.shape[1:]))
        for word in reversed(range(len(weights))):
            later[word] = np.where(continues[word], ahead[word + 1] @ self._between.T, self._end)
            ahead[word] = _shares(weights[word] * later[word])
        earlier = np.empty_like(weights)
        earlier[0] = self._start
        for word in range(1, len(weights)):
            earlier[word] = _shares(earlier[word - 1] * weights[word - 1]) @ self._between

        begins = _shares(earlier * ahead[:-1])[..., TagSet.BEGINS] * real
        next_inside = ahead[1:, :, TagSet.INSIDES] * continues
        after_begin = self._begin_to_inside * next_inside / later[..., TagSet.BEGINS]
        after_inside = self._inside_to_inside * next_inside / later[..., TagSet.INSIDES]
        return Chain(*(part.swapaxes(0, 1) for part in (begins, after_begin, after_inside)))

    def _weights(self, scores: Array, top: Array | float) -> Array:
        return np.exp(np.maximum((scores - top) / self._temperature, _LOWEST_LOG_WEIGHT))


class SpanMarginals:
    def __init__(self, tag_set: TagSet, transitions: Transitions, temperature: float) -> None:
        self._labels, self._chain = tag_set.labels, ForwardBackward(transitions, temperature)

    def __call__(self, emissions: Sequence[NDArray[np.float32]], least_score: float) -> list[list[ScoredSpan]]:
        """For each text's emissions (words, tags), all spans that score above `least_score`. They count words."""
        chain = self._chain(emissions)
        found: list[list[ScoredSpan]] = [[] for _ in emissions]
        for row, start, label in np.argwhere(chain.begins > least_score).tolist():
            for end, score in _ends(chain, row, start, label, least_score):
                found[row].append(ScoredSpan(Span(start, end, self._labels[label]), score))
        return found


def _ends(chain: Chain, row: int, start: int, label: int, least_score: float) -> Iterator[tuple[int, float]]:
    """Where a span that begins at `start` may end, and its probability if it does."""
    reached, onward, word = chain.begins.item(row, start, label), chain.after_begin, start
    while reached > least_score:
        goes_on = onward.item(row, word, label)
        if (score := reached * (1 - goes_on)) > least_score:
            yield word + 1, min(score, 1.0)
        reached, onward, word = reached * goes_on, chain.after_inside, word + 1


def _shares(weights: Array) -> Array:
    return weights / weights.sum(-1, keepdims=True)
