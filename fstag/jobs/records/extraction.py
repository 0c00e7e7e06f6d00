"""The results that users get: entities with values and groups, and the data that they make up."""

from collections.abc import Iterable, Sequence
from typing import Any

from typing_extensions import TypedDict  # pydantic cannot describe typing's before Python 3.12

from fstag.core.entities import Entity
from fstag.core.examples import ScoredSpan, Span
from fstag.jobs.records.candidates import as_scored
from fstag.jobs.records.choosing import Slot, fill, records_of
from fstag.jobs.records.document import Document
from fstag.jobs.records.fields import Fields, field_key
from fstag.jobs.records.review import Reason, review


class Extraction(TypedDict):
    """What was read from a text.

    Args:
        data: A value or a list of values for each label, and a list of dicts for each record.
        review: Why it needs a look, the gravest reason first. Empty if nothing is in doubt.
        doubt: An estimate of how many of its values are wrong or missing. Check the texts with the most first.
        entities: The spans that the data was read from, in text order.
    """

    data: dict[str, Any]
    review: list[Reason]
    doubt: float
    entities: list[Entity]


def finish(fields: Fields, document: Document, selected: Iterable[tuple[Span, float]]) -> list[Entity]:
    """Every selected span as an entity, in text order."""
    spans = sorted(as_scored(selected))
    groups = {
        span: number
        for name in fields.records
        for number, record in enumerate(records_of(fields, name, document, spans))
        for span, _ in record
    }
    return [_entity(fields, document, found, groups.get(found.span)) for found in spans]


def extract(
    fields: Fields,
    document: Document,
    selected: Iterable[tuple[Span, float]],
    candidates: Iterable[tuple[Span, float]] = (),
) -> Extraction:
    """
    Args:
        selected: Spans that pass their thresholds and do not overlap.
        candidates: What `reweigh` gave. Among them are the rivals, and a required field that fell short.
    """
    others = as_scored(candidates)
    slots = fill(fields, document, sorted(as_scored(selected)), others)
    reasons, doubt = review(fields, document, slots, others)
    entities = [_entity(fields, document, found, slot.group) for slot in slots for found in slot.taken]
    entities.sort(key=lambda entity: entity["start"])
    return Extraction(data=_data(fields, document, slots), review=reasons, doubt=doubt, entities=entities)


def _data(fields: Fields, document: Document, slots: Sequence[Slot]) -> dict[str, Any]:
    data: dict[str, Any] = {label.record or label.name: [] for label in fields.labels.values()}
    for slot in slots:
        values = [value for span, _ in slot.taken if (value := fields.value(document, span)) is not None]
        holder = data
        if slot.label.record is not None:
            records = data[slot.label.record]
            if slot.group == len(records):
                records.append({})
            holder = records[-1]
        holder[field_key(slot.label)] = values if slot.label.holds_many else next(iter(values), None)
    return data


def _entity(fields: Fields, document: Document, found: ScoredSpan, group: int | None) -> Entity:
    start, end, label = found.span
    entity = Entity(entity_group=label, score=found.score, word=document.text[start:end], start=start, end=end)
    if fields.labels[label].type:
        entity["value"] = fields.value(document, found.span)
    elif (canonical := fields.canonical(document, found.span)) is not None:
        entity["value"] = canonical
    if group is not None:
        entity["group"] = group
    return entity
