"""The third stage: from many texts' emissions to their spans' probabilities, in batches of bounded memory."""

from collections.abc import Iterator, Sequence

from fstag.core.examples import ScoredSpan
from fstag.runtime.network import FittedHead, Reading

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


def _batches(lengths: list[int], tag_count: int) -> Iterator[list[int]]:
    """The numbers of texts of similar length, longest first. An empty text is in none."""
    order, start = sorted((row for row, length in enumerate(lengths) if length), key=lambda row: -lengths[row]), 0
    while start < len(order):
        longest = lengths[order[start]]
        most = max(1, _BATCH_CELLS // (tag_count * max(tag_count, longest)))
        rows = [row for row in order[start : start + most] if 2 * lengths[row] + _FREE_PADDING >= longest]
        yield rows
        start += len(rows)
