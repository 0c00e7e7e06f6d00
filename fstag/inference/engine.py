"""From a schema and texts to scored spans, with any model and any way of running its encoder."""

import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import torch
from cachetools import LRUCache, cached
from torch import Tensor

from fstag.core.errors import InputError
from fstag.core.examples import Example, Span
from fstag.core.schema import Schema
from fstag.encoding.passages import Passage, PieceSplitter
from fstag.encoding.table import PieceTable
from fstag.encoding.tasks import SplitSchema, split_schema
from fstag.inference.decoding import Reading, SpanDecoder
from fstag.inference.queries import Query
from fstag.inference.rescoring import SpanRescorer
from fstag.inference.rules import Rules
from fstag.inference.sentences import SentenceFeatures, chunks
from fstag.models.base import FewShotTaggingModel
from fstag.models.encoder import EncodeWords, encode_words
from fstag.models.head import Support
from fstag.models.marginals import ScoredSpan, likeliest_apart
from fstag.models.tuned import Blend

CACHED_RULES = 4
# Emissions are made and decoded for at most this many words, and this many words times tags, at once.
BLOCK_WORDS = 32_768
BLOCK_CELLS = 1 << 22
# A longer text is decoded in blocks that overlap by twice this. The CRF has forgotten a word long before that.
BLOCK_MARGIN = 256


@dataclass(frozen=True)
class Fitted:
    """All that a query needs of a schema. A pair-wise model has no `state`, and goes back to `split` for each."""

    split: SplitSchema
    names: Tensor | None
    state: Any
    blend: Blend | None
    decoder: SpanDecoder
    rules: Rules
    by_text: Mapping[str, list[Example]]


class _Block(NamedTuple):
    """The words of a query that are decoded together, and the character at which the next block takes over."""

    row: int
    words: range
    handover: int


class Engine:
    """Valid for one state of a model in eval mode. Threads may share it."""

    def __init__(self, model: FewShotTaggingModel, splitter: PieceSplitter, encode: EncodeWords | None = None) -> None:
        self.model, self.splitter, self.device = model, splitter, model.device
        self.sentences = SentenceFeatures(model, splitter, encode or partial(encode_words, model.encoder))
        self._pairwise, self._value_bonus = model.config.pairwise, model.config.value_bonus
        self._rules = cached(LRUCache(CACHED_RULES), condition=threading.Condition())(Rules)

    @torch.inference_mode()
    def fit(self, schema: Schema) -> Fitted:
        self.model.config.check_schema(schema)
        split = split_schema(self.splitter, schema, self.model.config.name_reading)
        names = self._names(split)
        state = rescorer = None
        if not self._pairwise:
            words = self.sentences.of_passages(split.passages, for_support=True) if split.passages else None
            state, rescorer = self._fit_head(split, words, names), self._fit_rescorer(split, words)
        rules = self._rules(tuple(label for label in schema.labels if label.has_rules), schema.tag_set.labels)
        by_text = defaultdict(list)
        for example in schema.examples:
            by_text[example.text].append(example)
        tuned = self.model.tuned
        blend = None if tuned is None else tuned.blend(schema.tag_set, self.model.config.tuned_share)
        return Fitted(split, names, state, blend, SpanDecoder(self.model, schema.tag_set, rescorer), rules, by_text)

    @torch.inference_mode()
    def tag(
        self, fitted: Fitted, examples: Sequence[Example], threshold: float = 0.0, apart: bool = True
    ) -> list[list[ScoredSpan]]:
        """The spans of each example's text, in text order; its own spans are not looked at.

        Spans that score no more than `threshold` may be left out. Unless `apart`, spans may overlap.
        """
        tag_set = fitted.split.tag_set
        queries = [
            Query.prepare(example, fitted.by_text.get(example.text, ()), tag_set, fitted.rules, self.splitter)
            for example in examples
        ]
        if any(query.certain for query in queries):
            threshold = 0.0  # a match is a span even where the model is torn between its roles
        results: list[list[ScoredSpan]] = [[] for _ in queries]
        taken_up_to = [0] * len(queries)
        for blocks in _batches_of_blocks(queries, min(BLOCK_WORDS, BLOCK_CELLS // len(tag_set))):
            decoded = self._decode(fitted, queries, blocks, threshold, apart)
            for (row, _, handover), spans in zip(blocks, decoded, strict=True):
                results[row] += [found for found in spans if taken_up_to[row] <= found.span.start < handover]
                taken_up_to[row] = max(handover, results[row][-1].span.end if apart and results[row] else 0)
        return results

    def predict(self, schema: Schema, examples: Sequence[Example]) -> list[list[Span]]:
        """Spans above the checkpoint's threshold, in the form that the metrics take."""
        threshold = self.model.config.threshold
        found = self.tag(self.fit(schema), examples, threshold)
        return [[span for span, score in spans if score > threshold] for spans in found]

    @torch.inference_mode()
    def emit(self, fitted: Fitted, features: Tensor) -> Tensor:
        """The emissions (words, tags) of encoded words. A pair-wise model has none without its passages."""
        return self._emit(fitted.state, fitted.blend, features)

    @torch.inference_mode()
    def read(self, fitted: Fitted, passages: Sequence[Passage]) -> Reading:
        """Of the passages' kept words, end to end."""
        if self._pairwise:
            emissions = torch.cat(list(self._pairwise_emissions(fitted, passages)))
            return Reading(emissions, emissions[:, :0])
        parts, rescorer = [], fitted.decoder.rescorer
        for chunk in chunks(passages):
            features = self.sentences.of_passages(chunk)
            emissions = self.emit(fitted, features)
            parts.append((emissions, emissions[:, :0] if rescorer is None else rescorer.evidence(features, chunk)))
        return Reading._make(map(torch.cat, zip(*parts, strict=True)))

    def _decode(
        self, fitted: Fitted, queries: Sequence[Query], blocks: Sequence[_Block], threshold: float, apart: bool
    ) -> Iterator[list[ScoredSpan]]:
        """Each block's spans, in characters."""
        judged = []
        for block, (emissions, evidence) in zip(blocks, self._read_blocks(fitted, queries, blocks), strict=True):
            query = queries[block.row]
            joined = query.with_evidence(emissions, block.words, fitted.split.tag_set, self._value_bonus)
            units, judges = query.units(joined, block.words)
            judged.append((units, Reading(joined, evidence).of(judges)))
        decoded = fitted.decoder([reading for _, reading in judged], threshold, apart)
        for block, (units, _), spans in zip(blocks, judged, decoded, strict=True):
            placed = [(Span(units[start][0], units[end - 1][1], label), score) for (start, end, label), score in spans]
            query = queries[block.row]
            matches = [ScoredSpan(span, score) for span, score in placed if query.holds_certain(span)]
            certain = (
                [ScoredSpan(span, 1.0) for span, _ in likeliest_apart(matches, len(query.text))] if matches else []
            )
            yield sorted(certain + [ScoredSpan(span, score) for span, score in placed if not query.holds_certain(span)])

    def _read_blocks(self, fitted: Fitted, queries: Sequence[Query], blocks: Sequence[_Block]) -> list[Reading]:
        passages: list[Passage] = []
        wanted, position = [], 0
        for row, words, _ in blocks:
            starts = queries[row].passage_starts
            first, last = bisect_right(starts, words.start) - 1, bisect_left(starts, words.stop)
            passages += queries[row].passages[first:last]
            offset = position + words.start - starts[first]
            wanted.append(slice(offset, offset + len(words)))
            position += starts[last] - starts[first]
        reading = self.read(fitted, passages)
        if not reading.emissions.sum().isfinite():
            name = self.model.name_or_path or "the model"
            raise InputError(f"{name} gives scores that are not finite; its weights or its ONNX graph are damaged")
        return [reading.of(part) for part in wanted]

    def _pairwise_emissions(self, fitted: Fitted, passages: Sequence[Passage]) -> Iterator[Tensor]:
        """Each passage is encoded with every support passage, and has a fit of its own."""
        split = fitted.split
        for chunk in chunks(passages, len(split.passages), len(split.tags)):
            table = PieceTable(self.splitter)
            pairs = [table.add_pairs(passage, split.passages) for passage in chunk]
            features = self.sentences.of_table(table)
            for query_words, support_words in pairs:
                state = self._fit_head(split, features[support_words], fitted.names)
                yield self._emit(state, fitted.blend, features[list(query_words)])

    def _names(self, split: SplitSchema) -> Tensor | None:
        if split.name_reading is None:
            return None
        if split.name_reading == "labels":
            return self.sentences.of_passages([name.passage for name in split.names], for_support=True)
        table = PieceTable(self.splitter)
        numbers = split.add_names(table)
        return self.sentences.of_table(table)[numbers]

    def _fit_head(self, split: SplitSchema, words: Tensor | None, names: Tensor | None) -> Any:
        """A schema may lack support words, and a model may read no names, but never both."""
        present = words if words is not None else names
        assert present is not None
        words, names = (present[:0] if part is None else part for part in (words, names))
        tags, name_tags = (present.new_tensor(numbers, dtype=torch.long) for numbers in (split.tags, split.name_tags))
        with torch.autocast(self.device.type, enabled=False):
            return self.model.head.fit(Support(words, tags, names, name_tags, len(split.tag_set)))

    def _fit_rescorer(self, split: SplitSchema, words: Tensor | None) -> SpanRescorer | None:
        if self.model.rescorer is None or self.model.config.span_choice != "marginals":
            return None
        with torch.autocast(self.device.type, enabled=False):
            return SpanRescorer(self.model, split, words)

    def _emit(self, state: Any, blend: Blend | None, features: Tensor) -> Tensor:
        with torch.autocast(self.device.type, enabled=False):
            emissions = self.model.emit(state, features)
            return emissions if blend is None else blend(emissions, features)


def _batches_of_blocks(queries: Sequence[Query], most_words: int) -> Iterator[list[_Block]]:
    """All words of all queries in order, with at most `most_words` in a batch."""
    batch: list[_Block] = []
    words = 0
    for row, query in enumerate(queries):
        for block in _blocks(row, query, most_words):
            if words + len(block.words) > most_words:
                yield batch
                batch, words = [], 0
            batch.append(block)
            words += len(block.words)
    if batch:
        yield batch


def _blocks(row: int, query: Query, most_words: int) -> Iterator[_Block]:
    start, count = 0, len(query.words)
    while count - start > most_words:
        end = start + most_words
        yield _Block(row, range(start, end), query.words[end - BLOCK_MARGIN][0])
        start = end - 2 * BLOCK_MARGIN
    if count:
        yield _Block(row, range(start, count), len(query.text))
