"""Spans with their probabilities. They may overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping

from fstag.core.examples import ScoredSpan, Span

# A pattern's match, or a span that a user marked, scores at least this.
CERTAIN = 0.9999
# No evidence takes another span past this.
MOST_LIKELY = 0.999


def as_scored(scored: Iterable[tuple[Span, float]]) -> list[ScoredSpan]:
    return list(map(ScoredSpan._make, scored))


class Overlaps:
    """Finds the candidates that overlap a span."""

    def __init__(self, candidates: Iterable[ScoredSpan]) -> None:
        self._candidates = sorted(candidates)
        self._longest = max((span.end - span.start for span, _ in self._candidates), default=0)

    def __call__(self, start: int, end: int) -> Iterator[ScoredSpan]:
        first = bisect_right(self._candidates, start - self._longest, key=lambda found: found.span.start)
        last = bisect_left(self._candidates, end, key=lambda found: found.span.start)
        return (found for found in self._candidates[first:last] if found.span.end > start)


def with_odds(score: float, factor: float) -> float:
    """The probability whose odds are `factor` times those of `score`. What is certain stays so."""
    if score >= CERTAIN:
        return score
    return min(factor * score / (factor * score + 1 - score), max(score, MOST_LIKELY))


def rescaled(scores: Mapping[Span, float], odds: Mapping[Span, float]) -> dict[Span, float]:
    """The scores once some spans' odds are multiplied. Spans that overlap compete, so one's gain is another's loss."""
    overlapping = Overlaps(as_scored(scores.items()))

    def new_score(span: Span, score: float) -> float:
        rivals = list(overlapping(span.start, span.end))
        none = max(1 - sum(other for _, other in rivals), 1 - MOST_LIKELY)
        before = none + sum(other for _, other in rivals)
        after = none + sum(other * odds.get(rival, 1.0) for rival, other in rivals)
        return min(score * odds.get(span, 1.0) * before / after, max(score, MOST_LIKELY))

    return {span: score if score >= CERTAIN else new_score(span, score) for span, score in scores.items()}
