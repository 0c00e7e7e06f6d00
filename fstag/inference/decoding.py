"""From the emissions of many texts to their spans, in batches of bounded memory."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fstag.core.tagset import TagSet
from fstag.inference.rescoring import SpanRescorer
from fstag.models.base import FewShotTaggingModel
from fstag.models.marginals import ScoredSpan, SpanMarginals, likeliest_apart

_BATCH_CELLS = 1 << 22
# A text joins a batch unless it would be padded to over twice its length, and this many words more.
_FREE_PADDING = 16
# Keeps the score of every span of the best path above a threshold of 0.
_LOWEST_LOG_SCORE = -700.0


class Reading(NamedTuple):
    """What the decoder needs of each word."""

    emissions: Tensor  # (words, tags)
    evidence: Tensor  # (words, ...) for the rescorer; without one it holds no values

    def of(self, words: list[int] | slice) -> "Reading":
        return Reading(self.emissions[words], self.evidence[words])


class SpanDecoder:
    """For one model and one support. Its spans count words."""

    def __init__(self, model: FewShotTaggingModel, tag_set: TagSet, rescorer: SpanRescorer | None = None) -> None:
        self._model, self._tag_set, self._least_score = model, tag_set, model.config.least_score
        self.rescorer = rescorer
        self._marginals = None
        if model.config.span_choice == "marginals":
            self._marginals = SpanMarginals(tag_set, model.transitions(len(tag_set)), model.config.temperature)

    def __call__(self, texts: Sequence[Reading], threshold: float, apart: bool = True) -> list[list[ScoredSpan]]:
        """Each text's spans. Those that score no more than `threshold` may be left out, which changes no other."""
        found: list[list[ScoredSpan]] = [[] for _ in texts]
        for rows in self._batches([len(text.emissions) for text in texts]):
            batch = [texts[row] for row in rows]
            for row, spans in zip(rows, self._decode(batch, threshold, apart), strict=True):
                found[row] = spans
        return found

    def candidates(self, batch: Sequence[Reading], threshold: float = 0.0) -> list[list[ScoredSpan]]:
        """Each text's likely spans by their marginals. They may overlap."""
        assert self._marginals is not None
        return self._marginals([text.emissions.numpy(force=True) for text in batch], max(threshold, self._least_score))

    def _decode(self, batch: list[Reading], threshold: float, apart: bool) -> list[list[ScoredSpan]]:
        if self._marginals is None:
            return self._best_paths([text.emissions for text in batch])
        if self.rescorer is None:
            found = self.candidates(batch, threshold)
        else:  # a span from below the threshold may rise above it
            found = self.rescorer(self.candidates(batch), [text.evidence for text in batch])
        if not apart:
            return [sorted(spans) for spans in found]
        return [likeliest_apart(spans, len(text.emissions)) for spans, text in zip(found, batch, strict=True)]

    def _best_paths(self, batch: list[Tensor]) -> list[list[ScoredSpan]]:
        padded = pad_sequence(batch, batch_first=True)
        lengths = torch.tensor([len(text) for text in batch], device=padded.device)
        mask = torch.arange(padded.shape[1], device=padded.device) < lengths[:, None]
        paths, terms = (part.tolist() for part in self._model.decode(padded, mask))
        return [
            [ScoredSpan(span, _probability(sum(row[span.start : span.end]))) for span in self._tag_set.decode(path)]
            for path, row in zip(paths, terms, strict=True)
        ]

    def _batches(self, lengths: list[int]) -> Iterator[list[int]]:
        """The numbers of texts of similar length, longest first. An empty text is in none."""
        order = sorted((row for row, length in enumerate(lengths) if length), key=lambda row: -lengths[row])
        start, tag_count = 0, len(self._tag_set)
        while start < len(order):
            longest = lengths[order[start]]
            most = max(1, _BATCH_CELLS // (tag_count * max(tag_count, longest)))
            rows = [row for row in order[start : start + most] if 2 * lengths[row] + _FREE_PADDING >= longest]
            yield rows
            start += len(rows)


def _probability(log_score: float) -> float:
    return math.exp(min(0.0, max(_LOWEST_LOG_SCORE, log_score)))
