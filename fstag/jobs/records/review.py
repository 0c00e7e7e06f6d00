"""Why an extraction needs a look, and how much."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, NotRequired

from typing_extensions import TypedDict  # pydantic cannot describe typing's before Python 3.12

from fstag.core.examples import ScoredSpan
from fstag.jobs.records.candidates import Overlaps
from fstag.jobs.records.choosing import Slot, usual_in_records
from fstag.jobs.records.document import Document
from fstag.jobs.records.fields import Fields

MISSING = "missing"
RIVAL = "rival value"
LOW_SCORE = "low score"
UNREADABLE = "unreadable"
TWO_WAYS = "reads in two ways"
INCOMPLETE = "incomplete record"

# A user who marks a text settles which spans it has, but not how they read.
_DESPITE_MARKS = (MISSING, UNREADABLE, TWO_WAYS)


class Reason(TypedDict):
    """Why one field needs a look.

    Args:
        reason: "missing", "rival value", "low score", "unreadable", "reads in two ways" or "incomplete record".
        group: For a label in a record, the place of that record in its list, from 0.
        detail: The rival, the other reading, or the words that could not be read or were left out.
    """

    label: str
    reason: str
    group: NotRequired[int]
    detail: NotRequired[str]


class _Doubt(NamedTuple):
    """The chance that a field is wrong, and the reason if that is worth a look."""

    risk: float
    reason: str | None = None
    detail: str | None = None


def review(
    fields: Fields, document: Document, slots: Sequence[Slot], candidates: Iterable[ScoredSpan]
) -> tuple[list[Reason], float]:
    """The reasons, the gravest first, and the doubt: an estimate of how many values are wrong or missing."""
    taken = Overlaps(found for slot in slots for found in slot.taken)
    expected = usual_in_records(slots)
    is_marked = document.text in fields.shown_texts
    total, flagged = 0.0, []
    for slot in (*slots, *_outside_records(fields, slots, candidates)):
        is_expected = slot.label.name in expected and slot.group is not None
        for doubt in _doubts(fields, document, slot, taken, is_expected):
            if is_marked and doubt.reason not in _DESPITE_MARKS:
                continue
            total += doubt.risk
            if doubt.reason:
                flagged.append((doubt.risk, _reason(slot, doubt)))
    gravest_first = [reason for _, reason in sorted(flagged, key=lambda entry: -entry[0])]
    return list({tuple(reason.items()): reason for reason in gravest_first}.values()), total


def describe(reasons: Iterable[Reason]) -> str:
    """The reasons as the text of one cell: `total: rival value (12.50); quantity 2: incomplete record`."""

    def one(reason: Reason) -> str:
        number = f" {reason['group'] + 1}" if "group" in reason else ""
        detail = f" ({reason['detail']})" if "detail" in reason else ""
        return f"{reason['label']}{number}: {reason['reason']}{detail}"

    return "; ".join(map(one, reasons))


def _outside_records(fields: Fields, slots: Sequence[Slot], candidates: Iterable[ScoredSpan]) -> Iterator[Slot]:
    """For each label of a record, its candidates that are in no record. They may be one that was missed.

    A required label is missing there only if the text has no record at all.
    """
    placed = {span for slot in slots for span, _ in slot.candidates}
    found_records = {slot.label.record for slot in slots}
    by_label = defaultdict(list)
    for found in candidates:
        if found.span not in placed:
            by_label[found.span.label].append(found)
    for name, labels in fields.records.items():
        for label in labels:
            required = label.required and name not in found_records
            yield Slot(replace(label, required=required), None, [], by_label[label.name])


def _doubts(fields: Fields, document: Document, slot: Slot, taken: Overlaps, is_expected: bool) -> Iterator[_Doubt]:
    settings = fields.settings
    others = [found for found in slot.candidates if not _is_settled(found, taken, settings.close_share)]
    near = Overlaps(others)
    for found in slot.taken:
        rivals = near(found.span.start, found.span.end) if slot.label.holds_many else others
        yield _of_value(fields, document, found, rivals)
    if not slot.taken and (slot.label.required or is_expected):
        is_in_record = slot.group is not None
        yield _Doubt(settings.incomplete_risk, INCOMPLETE) if is_in_record else _Doubt(settings.missing_risk, MISSING)
    elif not slot.taken or slot.label.holds_many:
        own = Overlaps(slot.taken)
        left_out = [found for found in others if not any(own(found.span.start, found.span.end))]
        if best := max(left_out, key=lambda found: found.score, default=None):
            is_close = best.score > settings.close_share * fields.thresholds[slot.label.name]
            yield _Doubt(best.score, LOW_SCORE if is_close else None, f"left out: {_words(document, best)}")


def _is_settled(found: ScoredSpan, taken: Overlaps, close_share: float) -> bool:
    """Whether the span was taken, or its words went to another field by a wide margin."""
    return any(
        span == found.span or (span.label != found.span.label and close_share * score > found.score)
        for span, score in taken(found.span.start, found.span.end)
    )


def _of_value(fields: Fields, document: Document, found: ScoredSpan, others: Iterable[ScoredSpan]) -> _Doubt:
    settings, reading = fields.settings, fields.reading(document, found.span)
    if reading is None:
        return _Doubt(settings.unreadable_risk, UNREADABLE, _words(document, found))
    rivals = [other for other in others if not _is_same(fields.value(document, other.span), reading.value)]
    rival = max(rivals, key=lambda other: other.score, default=None)
    risk = max(1 - found.score, rival.score / (rival.score + found.score) if rival else 0)
    if reading.ambiguous:
        either = 1 - (1 - risk) * (1 - settings.two_ways_risk)
        other_way = reading.rival if isinstance(reading.rival, str) else json.dumps(reading.rival)
        return _Doubt(either, TWO_WAYS, f"or {other_way}")
    if rival and rival.score >= settings.close_share * found.score:
        return _Doubt(risk, RIVAL, _words(document, rival))
    return _Doubt(risk, LOW_SCORE if found.score < settings.sure else None)


def _is_same(other: Any, value: Any) -> bool:
    """Whether another span is no rival: it says the same, or nothing that can be read."""
    if isinstance(other, str) and isinstance(value, str):
        return other.casefold() == value.casefold()
    return other is None or bool(other == value)


def _words(document: Document, found: ScoredSpan) -> str:
    return " ".join(document.text[found.span.start : found.span.end].split())


def _reason(slot: Slot, doubt: _Doubt) -> Reason:
    assert doubt.reason is not None
    reason = Reason(label=slot.label.name, reason=doubt.reason)
    if slot.group is not None:
        reason["group"] = slot.group
    if doubt.detail is not None:
        reason["detail"] = doubt.detail
    return reason
