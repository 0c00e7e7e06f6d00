"""One task on one snapshot: from a batch of texts to spans, records or parsed messages."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import TypedDict

from fstag.core.binding import Binding
from fstag.core.entities import Entity
from fstag.core.examples import Example, Span, labels_of
from fstag.core.schema import Schema
from fstag.core.scripts import is_unreadable
from fstag.jobs import records
from fstag.jobs.intents import Intent, Ranking, as_answer, check_has_intents
from fstag.runtime.inputs import BATCH, chunked
from fstag.runtime.runner import Runner
from fstag.runtime.select import Selection, select
from fstag.values import Now

# What each text's dates count from. None stands for the bound one, in all texts or in one.
Nows = Sequence[Now] | None


class Parse(TypedDict):
    """A text with its intent, all intents from the likeliest down, and its spans."""

    text: str
    intent: Intent
    intent_ranking: list[Intent]
    entities: list[Entity]


@dataclass(frozen=True)
class Work:
    """
    Args:
        bound: The schema of the tagger that the user holds. Its fit is kept for as long as that tagger lives.
    """

    runner: Runner
    binding: Binding
    bound: Schema

    def entities(
        self, queries: Sequence[Example], nows: Nows = None, expected: str | None = None
    ) -> list[list[Entity]]:
        fields, found = self._select(self.binding.schema, queries, nows, expected is not None, expected)
        return [records.finish(fields, document, spans) for document, spans, _ in found]

    def extractions(self, queries: Sequence[Example], nows: Nows) -> list[records.Extraction]:
        fields, found = self._select(self.binding.schema, queries, nows, wants_rivals=True)
        return [records.extract(fields, *selection) for selection in found]

    def parses(self, queries: Sequence[Example], nows: Nows, expected: str | None) -> list[Parse]:
        schema, parses = self.binding.schema, []
        check_has_intents(schema)
        # The first fit takes much memory for a moment, so it comes before the sentence encoder is opened.
        found, rankings = self.entities(queries, nows, expected), self._rank(schema, queries)
        for query, ranked, entities in zip(queries, rankings, found, strict=True):
            ranking = ranked if expected is None else as_answer(ranked, query.text, entities, expected, schema)
            parses.append(Parse(text=query.text, intent=ranking.best, intent_ranking=ranking.all, entities=entities))
        return parses

    def predict(self, schema: Schema, queries: Sequence[Example]) -> list[list[Span]]:
        """The spans under a fold's or an episode's schema, in the form that the metrics take."""
        if self.runner.snapshot.network.settings.needs_examples:  # a fold may lack a rare label
            shown = labels_of(schema.examples)
            schema = Schema(schema.examples, (label for label in schema.labels if any(map(label.serves, shown))))
        found = (one for batch in chunked(queries, BATCH) for one in self._select(schema, batch)[1])
        return [[span for span, _ in selection.spans] for selection in found]

    def classify(self, schema: Schema, queries: Sequence[Example]) -> list[str | None]:
        return [ranking.best["name"] for batch in chunked(queries, BATCH) for ranking in self._rank(schema, batch)]

    def _rank(self, schema: Schema, queries: Sequence[Example]) -> list[Ranking]:
        with self.runner.running() as caches:
            return caches.classifier(schema, schema is self.bound)([query.text for query in queries])

    def _select(
        self,
        schema: Schema,
        queries: Sequence[Example],
        nows: Nows = None,
        wants_rivals: bool = False,
        expected: str | None = None,
    ) -> tuple[records.Fields, list[Selection]]:
        binding = self.binding
        documents = [
            records.Document(query.text, now or binding.now, binding.locale, query.token_offsets)
            for query, now in zip(queries, nows or repeat(None), strict=False)
        ]
        if not schema.labels:
            no_fields = records.Fields(schema, {}, self.runner.snapshot.network.settings.records)
            return no_fields, [Selection(document, [], []) for document in documents]
        with self.runner.running() as caches:
            settings, fitted = caches.engine.settings, caches.fitted(schema, schema is self.bound)
            _warn_of_unreadable((query.text for query in queries), settings.scripts)
            thresholds = ((one.name, binding.threshold_for(one, settings.threshold)) for one in schema.tagged_labels)
            fields = caches.fields(schema, fitted.rules, tuple(thresholds), tuple(one.name for one in binding.labels))
            least = 0.0 if wants_rivals or fields.needs_candidates else min(fields.thresholds.values())
            weighed = caches.engine.candidates(fitted, queries, least)
        return fields, [select(fields, *of_text, expected) for of_text in zip(documents, weighed, strict=True)]


def _warn_of_unreadable(texts: Iterable[str], scripts: list[str] | None) -> None:
    if scripts and any(is_unreadable([text], scripts) for text in texts):
        warnings.warn(
            f"this checkpoint reads only the {' and '.join(scripts)} script, and will miss spans in others; use "
            'model=fstag.pretrained("multilingual"), or --model multilingual',
            stacklevel=2,
        )
