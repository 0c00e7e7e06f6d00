"""Rows with what a tagger found in them, on their way to an output."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from fstag.core.errors import InputError, located
from fstag.core.examples import Example
from fstag.core.labels import Label
from fstag.core.schema import Schema
from fstag.io.texts import Row, Texts
from fstag.jobs.records import Reason, field_labels
from fstag.views.highlight import Entities, as_example

# The formats that hold what `extract` gives. The others hold every span.
FIELD_FORMATS = ("table", "records")


class RowTagger(Protocol):
    """A pipeline or a plain Tagger."""

    @property
    def schema(self) -> Schema: ...
    def __call__(self, inputs: Any, *, now: Any = None, locale: str | None = None) -> Any: ...
    def parse(self, inputs: Any, *, now: Any = None, locale: str | None = None) -> Any: ...
    def extract(self, inputs: Any, *, now: Any = None, locale: str | None = None) -> Any: ...
    def redactor(self, *, threshold: Any = None) -> Any: ...


@dataclass(frozen=True)
class Tagged:
    """
    Args:
        intent: Has a `name` and a `confidence`, if intents were asked for.
        review: With `doubt`, as `extract` gives it.
    """

    row: Row
    entities: Entities = ()
    intent: Mapping[str, Any] | None = None
    review: Sequence[Reason] = ()
    doubt: float | None = None

    @property
    def example(self) -> Example:
        return as_example(self.row.text, self.entities)

    @property
    def intent_name(self) -> str:
        return (self.intent or {}).get("name") or ""


@dataclass(frozen=True)
class Heading:
    """What an output must know before its first row."""

    texts: Texts
    schema: Schema
    with_intents: bool = False

    @property
    def labels(self) -> Sequence[str]:
        return self.schema.tag_set.labels

    @cached_property
    def fields(self) -> Sequence[Label]:
        return field_labels(self.schema)

    @cached_property
    def records(self) -> Sequence[str]:
        return sorted({label.record for label in self.fields if label.record})


def tag_rows(
    tagger: RowTagger,
    rows: Sequence[Row],
    with_intents: bool = False,
    as_fields: bool = False,
    locale: str | None = None,
) -> list[Tagged]:
    """Each row is read from its own `now`, if it has one. An error that one row causes names that row.

    Args:
        as_fields: Give only the spans that fill fields, and the reasons for review, as `FIELD_FORMATS` need.
    """

    def tag(some: Sequence[Row]) -> list[Tagged]:
        return _tagged(tagger, some, with_intents, as_fields, locale)

    try:
        return tag(rows)
    except InputError:
        tag([Row("", {})])  # an error that this raises too is no row's
        for row in rows:
            with located(row.place):
                tag([row])
        raise


def _tagged(
    tagger: RowTagger, rows: Sequence[Row], with_intents: bool, as_fields: bool, locale: str | None
) -> list[Tagged]:
    texts = [row.text for row in rows]
    options: dict[str, Any] = {"locale": locale} if locale else {}
    if any(row.now for row in rows):
        options["now"] = [row.now for row in rows]
    parses = tagger.parse(texts, **options) if with_intents else [{} for _ in rows]
    if as_fields and tagger.schema.labels:
        found = tagger.extract(texts, **options)
    else:
        found = parses if with_intents else [{"entities": entities} for entities in tagger(texts, **options)]
    return [
        Tagged(row, _with_pages(row, one["entities"]), parse.get("intent"), one.get("review", ()), one.get("doubt"))
        for row, one, parse in zip(rows, found, parses, strict=True)
    ]


def _with_pages(row: Row, entities: Entities) -> Entities:
    return [{**entity, "page": row.page_of(entity["start"])} for entity in entities] if row.page_starts else entities
