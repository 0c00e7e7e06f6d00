"""The fourth stage: from a text's candidate spans, which may overlap, to those that are returned."""

from collections.abc import Sequence
from typing import NamedTuple

from fstag.core.examples import ScoredSpan, likeliest_apart
from fstag.jobs import records
from fstag.jobs.intents import favour


class Selection(NamedTuple):
    document: records.Document
    spans: list[ScoredSpan]  # apart, above their thresholds, and in text order
    candidates: Sequence[ScoredSpan]


def select(
    fields: records.Fields, document: records.Document, weighed: Sequence[ScoredSpan], expected: str | None = None
) -> Selection:
    """The threshold comes last, so that raising it only removes spans."""
    candidates = records.reweigh(fields, document, weighed) if fields.needs_candidates else weighed
    if expected is not None:
        candidates = favour(fields, document, candidates, expected)
    apart = likeliest_apart(candidates, len(document.text))
    return Selection(document, [one for one in apart if one.score > fields.thresholds[one.span.label]], candidates)
