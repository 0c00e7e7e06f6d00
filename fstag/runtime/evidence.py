"""EvidenceCRF in NumPy, on an encoder that runs in ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fstag.core.examples import ScoredSpan
from fstag.encoding.passages import Passage, PieceSplitter
from fstag.encoding.table import PieceTable
from fstag.encoding.tasks import SplitSchema
from fstag.runtime.encoder import allowed_padding, encode_words
from fstag.runtime.network import FittedHead, Network, Reading
from fstag.runtime.prepared import Prepared
from fstag.runtime.sentences import SentenceFeatures
from fstag.runtime.session import Session
from fstag.runtime.settings import EvidenceSettings
from fstag.scoring import evidence
from fstag.scoring.arrays import Flags, Floats, standardised
from fstag.scoring.blend import Blend
from fstag.scoring.marginals import SpanMarginals
from fstag.scoring.transitions import expand_transitions


class EvidenceNetwork(Network):
    settings: EvidenceSettings
    reach = evidence.REACH

    def __init__(self, name: str, prepared: Prepared, settings: EvidenceSettings, threads: int) -> None:
        self.name, self.backend, self.settings = name, prepared.backend, settings
        self.splitter = PieceSplitter(prepared.vocabulary, settings)
        self._session, self._padding = Session(prepared.graph, threads), allowed_padding(prepared.int8)
        self._stored = prepared.weights
        self._weights = evidence.Weights._make(self._stored[f"head.{name}"] for name in evidence.Weights._fields)

    def encode(self, table: PieceTable) -> Floats:
        return standardised(encode_words(self._session, table.arrays(), self._padding))

    def fit(self, split: SplitSchema, sentences: SentenceFeatures) -> FittedHead:
        settings, stored, tag_set = self.settings, self._stored, split.tag_set
        names = sentences.of_passages([name.passage for name in split.names], for_support=True)
        words = sentences.of_passages(split.passages, for_support=True) if split.passages else names[:0]
        tags, opens, name_tags = np.array(split.tags, np.int64), np.array(split.opens, bool), np.array(split.name_tags)
        shown = evidence.Shown(words, tags, opens, names, name_tags, len(tag_set.labels))
        start, table, end = (stored[f"transitions.{part}"] for part in ("start", "table", "end"))
        blend = None
        if settings.tuned_labels:
            tuned = stored["tuned.weights"], stored["tuned.bias"]
            blend = Blend.of(*tuned, settings.tuned_labels, settings.tuned_share, tag_set)
        return _Head(
            self._weights,
            evidence.fit(self._weights, shown, settings.max_points),
            float(np.exp(stored["scale.log_scale"])),
            blend,
            SpanMarginals(tag_set, expand_transitions(start, table, end, len(tag_set)), settings.temperature),
            sentences,
        )


@dataclass(frozen=True)
class _Head(FittedHead):
    weights: evidence.Weights
    fit: evidence.Fit
    scale: float
    blend: Blend | None
    marginals: SpanMarginals
    sentences: SentenceFeatures

    def read(self, passages: Sequence[Passage], opens: Flags) -> Reading:
        return Reading(self.emit(self.sentences.of_passages(passages), opens))

    def emit(self, features: Floats, opens: Flags) -> Floats:
        emissions = self.scale * evidence.emit(self.weights, self.fit, features, opens)
        return emissions if self.blend is None else self.blend(emissions, features)

    def weigh(self, texts: Sequence[Reading], least_score: float) -> list[list[ScoredSpan]]:
        return self.marginals([text.emissions for text in texts], least_score)
