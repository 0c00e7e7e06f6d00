"""A schema's labels, as the fields that they fill."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from fstag.core.examples import Span
from fstag.core.labels import Label, check_record_names
from fstag.core.schema import Schema
from fstag.jobs.records.captions import Captions
from fstag.jobs.records.document import Document
from fstag.jobs.records.settings import RecordSettings
from fstag.values import Reading


class Fields:
    """
    Args:
        thresholds: For each label that a span can get, the score that it must pass.
        canonical: Gives the canonical value that a span of a text spells, or None.
        order: Names of labels in the order in which the data should have them. The others follow, by name.
    """

    def __init__(
        self,
        schema: Schema,
        thresholds: Mapping[str, float],
        settings: RecordSettings,
        canonical: Callable[[str, Span], str | None] = lambda text, span: None,
        order: Sequence[str] = (),
    ) -> None:
        self.schema, self.thresholds, self.settings, self._canonical = schema, thresholds, settings, canonical
        self.labels = {label.name: label for label in field_labels(schema, order)}
        self.records: dict[str, list[Label]] = {}
        for label in self.labels.values():
            if label.record:
                self.records.setdefault(label.record, []).append(label)

    @cached_property
    def needs_candidates(self) -> bool:
        """Whether `reweigh` may lift a span from below its threshold."""
        return any(label.type or not label.holds_many for label in self.labels.values())

    @cached_property
    def placed_labels(self) -> list[Label]:
        """Those that are fields of a form or a table, for which a span's place on the page is evidence."""
        return [label for label in self.labels.values() if not label.holds_many and not label.patterns]

    @cached_property
    def captions(self) -> Captions:
        return Captions.of(self.schema)

    @cached_property
    def shown_texts(self) -> frozenset[str]:
        return frozenset(example.text for example in self.schema.examples)

    def canonical(self, document: Document, span: Span) -> str | None:
        return self._canonical(document.text, span)

    def reading(self, document: Document, span: Span) -> Reading | None:
        """The span as its label's type, or as text if it has none. None if it cannot be read so."""
        kind, canonical = self.labels[span.label].type, self.canonical(document, span)
        words = document.text[span.start : span.end]
        if kind is None:
            return Reading(" ".join(words.split()) if canonical is None else canonical)
        return document.read(words, kind) or (None if canonical is None else document.read(canonical, kind))

    def value(self, document: Document, span: Span) -> Any:
        reading = self.reading(document, span)
        return None if reading is None else reading.value


def field_labels(schema: Schema, order: Sequence[str] = ()) -> list[Label]:
    """The labels that spans can get, those in `order` first. A role such as `date.from` has the type of `date`."""
    check_record_names(schema.tagged_labels)
    typed = [label for label in schema.labels if label.type]
    places = {name: place for place, name in enumerate(dict.fromkeys(order))}

    def with_type(label: Label) -> Label:
        lenders = [other for other in typed if other.serves(label.name)]
        return replace(label, type=max(lenders, key=lambda other: len(other.name)).type) if lenders else label

    return sorted(map(with_type, schema.tagged_labels), key=lambda label: places.get(label.name, len(places)))


def field_key(label: Label) -> str:
    """The label's key in the data. In the record `item`, that of `item.total` is `total`."""
    return label.name.removeprefix(f"{label.record}.") if label.record else label.name
