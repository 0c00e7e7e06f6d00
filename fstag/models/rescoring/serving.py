"""A model's rescorer, fitted to one support: from passages to evidence, and from candidate spans to new scores."""

from collections.abc import Sequence
from itertools import accumulate, islice
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from fstag.core.examples import ScoredSpan
from fstag.encoding.passages import Passage
from fstag.encoding.tasks import SplitSchema
from fstag.models.head import group_means
from fstag.models.rescoring.network import Candidates

if TYPE_CHECKING:
    from fstag.models.base import FewShotTaggingModel

_SPANS_AT_ONCE = 16_384


class SpanRescorer:
    def __init__(self, model: "FewShotTaggingModel", split: SplitSchema, features: Tensor | None) -> None:
        """`features` are those of the support's words, if it has any."""
        assert model.rescorer is not None
        self._rescorer, self._device = model.rescorer, model.device
        self._word_size = model.config.encoder_config.hidden_size
        embeddings = model.encoder.get_input_embeddings().get_parameter("weight").detach()
        self._spellings = embeddings[:, : model.rescorer.settings.spelling_size]
        self._numbers = {label: number for number, label in enumerate(split.tag_set.labels)}
        views = () if features is None else self._views(features, split.passages)
        lengths = [len(passage.keep) for passage in split.passages]
        self._shown = self._rescorer.fit(views, self._tensor(split.tags), self._tensor(lengths), split.tag_set)

    def evidence(self, features: Tensor, passages: Sequence[Passage]) -> Tensor:
        """What the support says of each of the passages' kept words, which have these features."""
        return self._rescorer.evidence(self._shown, self._views(features, passages))

    def __call__(self, found: Sequence[list[ScoredSpan]], evidence: Sequence[Tensor]) -> list[list[ScoredSpan]]:
        """Each text's spans with their new scores."""
        if not any(found):
            return list(found)
        joined, scores = torch.cat(list(evidence)), list[float]()
        columns = (column.split(_SPANS_AT_ONCE) for column in self.candidates(found, [len(one) for one in evidence]))
        for spans in map(Candidates._make, zip(*columns, strict=True)):
            scores += self._rescorer.scores(self._shown, joined, spans).tolist()
        in_order = iter(scores)
        return [list(map(ScoredSpan, (span for span, _ in spans), islice(in_order, len(spans)))) for spans in found]

    def inputs(self, evidence: Tensor, spans: Candidates) -> Tensor:
        return self._rescorer.inputs(self._shown, evidence, spans)

    def candidates(self, found: Sequence[list[ScoredSpan]], lengths: Sequence[int]) -> Candidates:
        """The spans of texts with these numbers of words. There must be at least one."""
        rows = [
            (offset + start, offset + end, self._numbers[label], start == 0, end == length, score)
            for spans, length, offset in zip(found, lengths, accumulate(lengths, initial=0), strict=False)
            for (start, end, label), score in spans
        ]
        return Candidates._make(torch.tensor(column, device=self._device) for column in zip(*rows, strict=True))

    def _views(self, features: Tensor, passages: Sequence[Passage]) -> tuple[Tensor, Tensor]:
        """Each word in its context, and as the mean of its pieces' input embeddings."""
        words = [one.pieces[start:end] for one in passages for start, end in one.words[one.keep.start : one.keep.stop]]
        pieces = self._tensor([piece for word in words for piece in word])
        owners = self._tensor([number for number, word in enumerate(words) for _ in word])
        spellings, _ = group_means(self._spellings[pieces].float(), owners, len(words))
        return features[:, : self._word_size], spellings

    def _tensor(self, numbers: Sequence[int]) -> Tensor:
        return torch.tensor(numbers, dtype=torch.long, device=self._device)
