"""Any model behind the stages, with its head in torch. Its encoder runs in torch too, or in ONNX Runtime."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fstag.core.examples import ScoredSpan
from fstag.encoding.passages import Passage, PieceSplitter
from fstag.encoding.table import PieceArrays, PieceTable
from fstag.encoding.tasks import SplitSchema
from fstag.models.encoder import Pieces, encode_words
from fstag.models.head import Support
from fstag.models.rescoring.serving import SpanRescorer
from fstag.runtime.network import FittedHead, Network, Reading
from fstag.runtime.sentences import SentenceFeatures, chunks
from fstag.scoring.arrays import Flags, Floats
from fstag.scoring.blend import Blend
from fstag.scoring.marginals import SpanMarginals
from fstag.scoring.transitions import Transitions

if TYPE_CHECKING:
    from fstag.models.base import FewShotTaggingModel

# Keeps the score of every span of the best path above a threshold of 0.
_LOWEST_LOG_SCORE = -700.0


class TorchNetwork(Network):
    """The model must be in eval mode, and must not change while this is in use.

    Args:
        encode: Gives the words' vectors in place of the model's encoder, on this `backend`.
    """

    def __init__(
        self,
        model: "FewShotTaggingModel",
        backend: str = "torch",
        encode: Callable[[PieceArrays], Floats] | None = None,
    ) -> None:
        assert model.tokenizer is not None
        self.model, self.backend, self._encode = model, backend, encode
        self.name, self.settings, self.reach = (
            model.name_or_path or "the model",
            model.config._serving,
            model.head.reach,
        )
        self.splitter, self.device = PieceSplitter.of(model.tokenizer, model.config), model.device

    @torch.inference_mode()
    def encode(self, table: PieceTable) -> Floats:
        arrays = table.arrays()
        pieces = Pieces._make(map(self.tensor, arrays))
        words = encode_words(self.model.encoder, pieces) if self._encode is None else self.tensor(self._encode(arrays))
        with self.exactly():
            return self.model.head.featurize(words, pieces.lengths).numpy(force=True)

    def fit(self, split: SplitSchema, sentences: SentenceFeatures) -> FittedHead:
        return TorchHead(self, split, sentences)

    def tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.device)

    @contextmanager
    def exactly(self) -> Iterator[None]:
        """A head works in fp32, whatever the caller's autocast makes of the encoder."""
        with torch.inference_mode(), torch.autocast(self.device.type, enabled=False):
            yield


class TorchHead(FittedHead):
    """A pair-wise model has no state, and fits one for each passage that it reads."""

    def __init__(self, network: TorchNetwork, split: SplitSchema, sentences: SentenceFeatures) -> None:
        self._network, self._model, self._split, self._sentences = network, network.model, split, sentences
        self._names, model, settings = self._encoded_names(), network.model, network.settings
        self._state = self.rescorer = self.marginals = self._blend = None
        by_marginals = model.config.span_choice == "marginals"
        if not settings.pairwise:
            words = network.tensor(sentences.of_passages(split.passages, for_support=True)) if split.passages else None
            self._state = self._fit(words)
            if by_marginals and model.rescorer is not None:
                with network.exactly():
                    self.rescorer = SpanRescorer(model, split, words)
        if by_marginals:
            transitions = Transitions._make(part.numpy(force=True) for part in model.transitions(len(split.tag_set)))
            self.marginals = SpanMarginals(split.tag_set, transitions, settings.temperature)
        if model.tuned is not None:
            weights, bias = model.tuned.weights.numpy(force=True), model.tuned.bias.numpy(force=True)
            self._blend = Blend.of(weights, bias, model.tuned.tag_set.labels, settings.tuned_share, split.tag_set)

    def read(self, passages: Sequence[Passage], opens: Flags) -> Reading:
        if self._network.settings.pairwise:
            return Reading(np.concat(list(self._pairwise_emissions(passages))))
        features = self._sentences.of_passages(passages)
        if self.rescorer is None:
            return Reading(self.emit(features, opens))
        with self._network.exactly():
            notes = self.rescorer.evidence(self._network.tensor(features), passages)
        return Reading(self.emit(features, opens), notes.numpy(force=True))

    def emit(self, features: Floats, opens: Flags) -> Floats:
        return self._emit(self._state, features, torch.from_numpy(opens))

    def weigh(self, texts: Sequence[Reading], least_score: float) -> list[list[ScoredSpan]]:
        emissions = [text.emissions for text in texts]
        if self.marginals is None:
            return self._best_paths(emissions)
        if self.rescorer is None:
            return self.marginals(emissions, least_score)
        with self._network.exactly():  # a span from below the threshold may rise above it
            found = self.marginals(emissions, self._network.settings.least_score)
            return self.rescorer(found, [self._network.tensor(text.notes) for text in texts])

    def _encoded_names(self) -> Floats | None:
        if self._split.name_reading is None:
            return None
        if self._split.name_reading == "labels":
            return self._sentences.of_passages([name.passage for name in self._split.names], for_support=True)
        table = PieceTable(self._network.splitter)
        numbers = self._split.add_names(table)
        return self._network.encode(table)[numbers]

    def _fit(self, words: Tensor | None) -> Any:
        """A schema may lack support words, and a model may read no names, but never both."""
        split, names = self._split, None if self._names is None else self._network.tensor(self._names)
        present = words if words is not None else names
        assert present is not None
        words, names = (present[:0] if part is None else part for part in (words, names))
        tags, name_tags = (present.new_tensor(numbers, dtype=torch.long) for numbers in (split.tags, split.name_tags))
        opens = present.new_tensor(split.opens, dtype=torch.bool)
        with self._network.exactly():
            return self._model.head.fit(Support(words, tags, names, name_tags, len(split.tag_set), opens))

    def _emit(self, state: Any, features: Floats, opens: Tensor | None = None) -> Floats:
        with self._network.exactly():
            emissions = self._model.emit(state, self._network.tensor(features), opens).numpy(force=True)
        return emissions if self._blend is None else self._blend(emissions, features)

    def _pairwise_emissions(self, passages: Sequence[Passage]) -> Iterator[Floats]:
        """Each passage is encoded with every support passage."""
        shown = self._split.passages
        for chunk in chunks(passages, len(shown), len(self._split.tags)):
            table = PieceTable(self._network.splitter)
            pairs = [table.add_pairs(passage, shown) for passage in chunk]
            features = self._network.encode(table)
            for query_words, support_words in pairs:
                yield self._emit(self._fit(self._network.tensor(features[support_words])), features[query_words])

    def _best_paths(self, emissions: Sequence[Floats]) -> list[list[ScoredSpan]]:
        with self._network.exactly():
            padded = pad_sequence(list(map(self._network.tensor, emissions)), batch_first=True)
            lengths = self._network.tensor([len(text) for text in emissions])
            mask = torch.arange(padded.shape[1], device=padded.device) < lengths[:, None]
            paths, terms = (part.tolist() for part in self._model.decode(padded, mask))
        decode = self._split.tag_set.decode
        return [
            [ScoredSpan(span, _probability(sum(row[span.start : span.end]))) for span in decode(path)]
            for path, row in zip(paths, terms, strict=True)
        ]


def _probability(log_score: float) -> float:
    return math.exp(min(0.0, max(_LOWEST_LOG_SCORE, log_score)))
