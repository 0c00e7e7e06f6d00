"""Evidence beside the model's: a label's type, and then a span's place on the page.

A span that cannot be read as its type loses to one that can.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from fstag.core.examples import ScoredSpan, Span
from fstag.core.labels import Label
from fstag.jobs.records.candidates import CERTAIN, MOST_LIKELY, Overlaps, as_scored, with_odds
from fstag.jobs.records.document import Document
from fstag.jobs.records.fields import Fields
from fstag.jobs.records.placing import by_captions, by_tables
from fstag.values import Found


def reweigh(fields: Fields, document: Document, candidates: Iterable[tuple[Span, float]]) -> list[ScoredSpan]:
    """The candidates with new scores, and perhaps new spans, in text order. They may overlap.

    Certain spans stay as they are, and so does all of a text that the support has marked.
    """
    given = as_scored(candidates)
    if not fields.needs_candidates or document.text in fields.shown_texts:
        return sorted(given)
    by_label: dict[str, dict[Span, float]] = {name: {} for name in fields.labels}
    for span, score in given:
        by_label[span.label][span] = score
    scores: dict[Span, float] = {}
    unshown = defaultdict(list)
    for name, label in fields.labels.items():
        scores |= _moved_to_values(fields, document, label, by_label[name]) if label.type else by_label[name]
        if label.type and name not in fields.schema.shown_labels and not label.has_rules:
            unshown[label.type].append(name)
    for kind, names in unshown.items():
        scores |= _lifted(fields, document, kind, names, scores)
    if fields.placed_labels:
        scores = by_tables(fields, document, by_captions(fields, document, scores))
    return sorted(as_scored(scores.items()))


def _moved_to_values(fields: Fields, document: Document, label: Label, scores: dict[Span, float]) -> dict[Span, float]:
    """A span that holds only part of a value, or more than it, hands its score to that value."""
    assert label.type is not None
    overlapping = Overlaps(as_scored(scores.items()))
    moved: dict[Span, float] = defaultdict(float)
    for span, score in scores.items():
        overlapped = document.values_in(label.type, span.start, span.end)
        kept = score if score >= CERTAIN else _kept_score(fields, document, ScoredSpan(span, score), overlapped)
        if kept:
            moved[span] += kept
        for value in overlapped if kept < score else ():
            moved[_span_of(fields, document, value, label.name, overlapping)] += (score - kept) / len(overlapped)
    return {span: min(score, max(scores.get(span, 0), MOST_LIKELY)) for span, score in moved.items()}


def _kept_score(fields: Fields, document: Document, candidate: ScoredSpan, overlapped: Sequence[Found]) -> float:
    span, score = candidate
    reading = fields.reading(document, span)
    if not overlapped:
        return score if reading else with_odds(score, fields.settings.unreadable_odds)
    first = overlapped[0]
    if reading and _is_range(first.reading.value):  # its ends may well be two fields
        return score
    extra = document.text[span.start : first.start] + document.text[first.end : span.end]
    both = Span(min(span.start, first.start), max(span.end, first.end), span.label)
    if not any(map(str.isalnum, extra)) or fields.reading(document, both) == first.reading:  # the rest adds nothing
        return 0.0
    return score if reading else with_odds(score, fields.settings.beside_value_odds)


def _lifted(
    fields: Fields, document: Document, kind: str, names: Sequence[str], scores: Mapping[Span, float]
) -> dict[Span, float]:
    """With no example, the type is much of what is known: a text's only date is its date, even if the model is mute.

    These labels gain from the chance that a value is no span at all, and take nothing from other labels.
    """
    values, overlapping, lifted = document.values(kind), Overlaps(as_scored(scores.items())), {}
    for value in values:
        outside = MOST_LIKELY - sum(score for _, score in overlapping(value.start, value.end))
        if outside <= 0:
            continue
        spans = [_span_of(fields, document, value, name, overlapping) for name in names]
        prior = outside * fields.settings.unshown_prior / (len(values) * len(names))
        weights = [fields.settings.unshown_odds * max(scores.get(span, 0.0), prior) for span in spans]
        at_stake = outside + sum(scores.get(span, 0.0) for span in spans)
        for span, weight in zip(spans, weights, strict=True):
            lifted[span] = max(scores.get(span, 0.0), at_stake * weight / (sum(weights) + outside))
    return lifted


def _span_of(fields: Fields, document: Document, value: Found, label: str, overlapping: Overlaps) -> Span:
    """The model's likeliest span that reads as this value, such as `30` in `30 x`, or else all of the value's words."""
    own = (found for found in overlapping(value.start, value.end) if found.span.label == label)
    alike = [found for found in own if fields.reading(document, found.span) == value.reading]
    return max(alike, key=lambda found: found.score).span if alike else Span(value.start, value.end, label)


def _is_range(value: object) -> bool:
    return isinstance(value, dict) and "from" in value
