"""Filling the fields of a text and of its records. A one-valued field takes its likeliest span."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from fstag.core.examples import ScoredSpan, Span
from fstag.core.labels import Label
from fstag.jobs.records.candidates import Overlaps
from fstag.jobs.records.document import Document
from fstag.jobs.records.fields import Fields
from fstag.jobs.records.grouping import group


@dataclass
class Slot:
    """One label's place in the data: in a record, or else in the text as a whole.

    Args:
        group: The record's number.
        taken: The spans that give it its value or values, in text order.
        candidates: All spans that might, the taken ones included.
    """

    label: Label
    group: int | None
    taken: list[ScoredSpan]
    candidates: list[ScoredSpan] = field(default_factory=list)


def fill(
    fields: Fields, document: Document, selected: Sequence[ScoredSpan], candidates: Sequence[ScoredSpan]
) -> list[Slot]:
    """A slot for each label outside a record, and one for each label of each record."""
    pool = list({found.span: found for found in (*candidates, *selected)}.values())
    overlapping = Overlaps(pool)
    outside = [label for label in fields.labels.values() if label.record is None]
    slots = _slots(outside, None, selected, sorted(pool))
    for name, labels in fields.records.items():
        records = records_of(fields, name, document, selected)
        for number, (spans, (start, end)) in enumerate(zip(records, _regions(document, records), strict=True)):
            near = [found for found in overlapping(start, end) if start <= found.span.start and found.span.end <= end]
            slots += _slots(labels, number, spans, near)
    for slot in slots:
        if slot.taken and not slot.label.holds_many:
            slot.taken = [max(slot.taken, key=lambda found: _preference(fields, document, found))]
    _fill_empty(fields, document, slots, overlapping)
    return slots


def records_of(
    fields: Fields, record: str, document: Document, selected: Sequence[ScoredSpan]
) -> list[list[ScoredSpan]]:
    own = [found for found in selected if fields.labels[found.span.label].record == record]
    return group(fields.records[record], document, own, fields.settings)


def usual_in_records(slots: Sequence[Slot]) -> set[str]:
    """The one-valued labels that at least half of their records have."""
    records = Counter(slot.label.name for slot in slots if slot.group is not None and not slot.label.holds_many)
    filled = Counter(slot.label.name for slot in slots if slot.taken)
    return {name for name, count in records.items() if 2 * filled[name] >= count}


def _slots(
    labels: Sequence[Label], number: int | None, taken: Iterable[ScoredSpan], candidates: Iterable[ScoredSpan]
) -> list[Slot]:
    slots = {label.name: Slot(label, number, []) for label in labels}
    for found in taken:
        if found.span.label in slots:
            slots[found.span.label].taken.append(found)
    for found in candidates:
        if found.span.label in slots:
            slots[found.span.label].candidates.append(found)
    return list(slots.values())


def _regions(document: Document, records: Sequence[Sequence[ScoredSpan]]) -> Iterator[tuple[int, int]]:
    """Where each record's missing fields may lie: in its lines, short of the records before and after it."""
    layout = document.layout
    for number, spans in enumerate(records):
        start = layout.extents[layout.line_number(spans[0].span.start)][0]
        end = layout.extents[layout.line_number(spans[-1].span.end)][1]
        if number > 0:
            start = max(start, records[number - 1][-1].span.end)
        if number + 1 < len(records):
            end = min(end, records[number + 1][0].span.start)
        yield start, end


def _preference(fields: Fields, document: Document, found: ScoredSpan) -> tuple[bool, float]:
    return fields.reading(document, found.span) is not None, found.score


def _fill_empty(fields: Fields, document: Document, slots: Sequence[Slot], overlapping: Overlaps) -> None:
    """A span that lost its one-valued field to another is free to be its second-best label, and is likelier to be."""
    used = bytearray(len(document.text))
    for span, _ in (found for slot in slots for found in slot.taken):
        used[span.start : span.end] = b"\1" * (span.end - span.start)
    beaten = {found.span for slot in slots for found in _beaten(fields, document, slot)}

    def given_the_others(found: ScoredSpan) -> ScoredSpan:
        start, end, _ = found.span
        freed = sum(score for span, score in overlapping(start, end) if span in beaten)
        return ScoredSpan(found.span, found.score / max(1 - freed, found.score + fields.settings.least_remainder))

    usual = usual_in_records(slots)
    empty = [slot for slot in slots if not slot.taken and (slot.label.required or not slot.label.holds_many)]
    offers = [(max(found, given_the_others(found)), slot) for slot in empty for found in slot.candidates]
    for (span, score), slot in sorted(offers, key=lambda offer: -offer[0].score):
        least = _least_score(fields, slot.label, slot.label.name in usual)
        if score > least and not slot.taken and _is_free(used, span) and fields.reading(document, span):
            slot.taken = [ScoredSpan(span, score)]
            used[span.start : span.end] = b"\1" * (span.end - span.start)


def _least_score(fields: Fields, label: Label, is_usual: bool) -> float:
    """What an empty field asks of a span. It asks less where a value is to be expected."""
    settings, threshold = fields.settings, fields.thresholds[label.name]
    if label.patterns:  # what no pattern matches is more likely absent
        return threshold
    if label.required:
        return threshold * settings.required_share
    return threshold * settings.usual_share if is_usual else threshold


def _beaten(fields: Fields, document: Document, slot: Slot) -> list[ScoredSpan]:
    """The candidates that cannot have the slot's label. A text may repeat a value, but a record does not."""
    if slot.label.holds_many or not slot.taken:
        return []
    if slot.group is not None:
        return [found for found in slot.candidates if found.span != slot.taken[0].span]
    value = fields.value(document, slot.taken[0].span)
    return [found for found in slot.candidates if fields.value(document, found.span) != value]


def _is_free(used: bytearray, span: Span) -> bool:
    return used.find(1, span.start, span.end) < 0
