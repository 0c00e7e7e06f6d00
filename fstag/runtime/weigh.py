"""The third stage: from many texts' emissions to their spans' probabilities, in batches of bounded memory."""

from collections.abc import Iterator, Sequence

from fstag.core.examples import ScoredSpan
from fstag.core.schema import Schema
from fstag.runtime.network import FittedHead, Reading
from fstag.runtime.settings import Settings

_BATCH_CELLS = 1 << 22
# A text joins a batch unless it would be padded to over twice its length, and this many words more.
_FREE_PADDING = 16


def weigh(head: FittedHead, texts: Sequence[Reading], least_score: float) -> list[list[ScoredSpan]]:
    """Each text's likely spans, which count words and may overlap."""
    found: list[list[ScoredSpan]] = [[] for _ in texts]
    for rows in _batches([len(text.emissions) for text in texts], texts[0].emissions.shape[1]):
        for row, spans in zip(rows, head.weigh([texts[row] for row in rows], least_score), strict=True):
            found[row] = spans
    return found


def caution_for(schema: Schema, settings: Settings) -> float:
    """A model is too sure of a task that it has seen little of, so its caution fades as the labels get examples."""
    spans_a_label = sum(len(example.spans) for example in schema.examples) / len(schema.tag_set.labels)
    return settings.caution / (1 + spans_a_label / settings.caution_spans)


def cautious(score: float, caution: float) -> float:
    """Lowers high scores the most. Their order stays, and so does a score of 1."""
    return score / (score + (1 - score) ** (1 - caution)) if caution and score < 1 else score


def _batches(lengths: list[int], tag_count: int) -> Iterator[list[int]]:
    """The numbers of texts of similar length, longest first. An empty text is in none."""
    order, start = sorted((row for row, length in enumerate(lengths) if length), key=lambda row: -lengths[row]), 0
    while start < len(order):
        longest = lengths[order[start]]
        most = max(1, _BATCH_CELLS // (tag_count * max(tag_count, longest)))
        rows = [row for row in order[start : start + most] if 2 * lengths[row] + _FREE_PADDING >= longest]
        yield rows
        start += len(rows)
