"""From a schema and texts to scored spans, with any network: the stages score, constrain and weigh."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from cachetools import LRUCache, cached

from fstag.core.cancellation import check_cancelled
from fstag.core.errors import InputError
from fstag.core.examples import Example, ScoredSpan, Span, likeliest_apart
from fstag.core.schema import Schema
from fstag.core.tagset import TagSet
from fstag.encoding.tasks import split_schema
from fstag.runtime.constrain import Query
from fstag.runtime.network import FittedHead, Network
from fstag.runtime.rules import Rules
from fstag.runtime.score import Block, batches_of_blocks, score
from fstag.runtime.sentences import SentenceFeatures
from fstag.runtime.weigh import caution_for, cautious, weigh

CACHED_RULES = 4


@dataclass(frozen=True)
class Fitted:
    """All that a query needs of a schema."""

    tag_set: TagSet
    head: FittedHead
    rules: Rules
    by_text: Mapping[str, list[Example]]
    caution: float


class Engine:
    """Threads may share it."""

    def __init__(self, network: Network) -> None:
        self.network, self.splitter, self.settings = network, network.splitter, network.settings
        self.sentences = SentenceFeatures(network.splitter, network.encode)
        is_word = None if self.settings.near_value_bonus is None else self.splitter.is_one_piece
        self._rules = cached(LRUCache(CACHED_RULES), condition=threading.Condition())(partial(Rules, is_word=is_word))

    def fit(self, schema: Schema) -> Fitted:
        self.settings.check_schema(schema)
        head = self.network.fit(split_schema(self.splitter, schema, self.settings.name_reading), self.sentences)
        rules = self._rules(tuple(label for label in schema.labels if label.has_rules), schema.tag_set.labels)
        by_text = defaultdict(list)
        for example in schema.examples:
            by_text[example.text].append(example)
        return Fitted(schema.tag_set, head, rules, by_text, caution_for(schema, self.settings))

    def candidates(self, fitted: Fitted, examples: Sequence[Example], threshold: float = 0.0) -> list[list[ScoredSpan]]:
        """The likely spans of each example's text, which may overlap. Its own spans are not looked at.

        Spans that score no more than `threshold` may be left out, which changes no other.
        """
        queries = [
            Query.prepare(example, fitted.by_text.get(example.text, ()), fitted.tag_set, fitted.rules, self.splitter)
            for example in examples
        ]
        if any(query.certain for query in queries):
            threshold = 0.0  # a match is a span even where the model is torn between its roles
        found: list[list[ScoredSpan]] = [[] for _ in queries]
        for blocks in batches_of_blocks(queries, len(fitted.tag_set)):
            check_cancelled()
            weighed = self._weigh(fitted, queries, blocks, max(threshold, self.settings.least_score))
            for block, spans in zip(blocks, weighed, strict=True):
                found[block.row] += [one for one in spans if one.span.start in block.starts]
        return [query.with_matches_certain(spans) for query, spans in zip(queries, found, strict=True)]

    def predict(self, schema: Schema, examples: Sequence[Example], threshold: float | None = None) -> list[list[Span]]:
        """Spans above the threshold, by default the checkpoint's, in the form that the metrics take."""
        threshold = self.settings.threshold if threshold is None else threshold
        found = zip(examples, self.candidates(self.fit(schema), examples, threshold), strict=True)
        apart = (likeliest_apart(spans, len(example.text)) for example, spans in found)
        return [[span for span, score in spans if score > threshold] for spans in apart]

    def _weigh(
        self, fitted: Fitted, queries: Sequence[Query], blocks: Sequence[Block], least_score: float
    ) -> Iterator[list[ScoredSpan]]:
        """Each block's spans, in characters."""
        try:
            readings = score(fitted.head, queries, blocks)
        except FloatingPointError:
            cause = "its weights or its ONNX graph are damaged"
            raise InputError(f"{self.network.name} gives scores that are not finite; {cause}") from None
        constrained = [
            queries[block.row].constrain(reading, block.words, fitted.tag_set, self.settings)
            for block, reading in zip(blocks, readings, strict=True)
        ]
        weighed = weigh(fitted.head, [reading for _, reading in constrained], least_score)
        for (units, _), spans in zip(constrained, weighed, strict=True):
            yield [
                ScoredSpan(Span(units[start][0], units[end - 1][1], name), cautious(p, fitted.caution))
                for (start, end, name), p in spans
            ]
