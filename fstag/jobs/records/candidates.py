"""Spans with their probabilities. They may overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fstag.core.examples import Span

# A pattern's match, or a span that a user marked, scores at least this.
CERTAIN = 0.9999
# No evidence takes another span past this.
MOST_LIKELY = 0.999


class Candidate(NamedTuple):
    """A span in characters, and the probability that it is right."""

    span: Span
    score: float


def as_candidates(scored: Iterable[tuple[Span, float]]) -> list[Candidate]:
    return list(map(Candidate._make, scored))


class Overlaps:
    """Finds the candidates that overlap a span."""

    def __init__(self, candidates: Iterable[Candidate]) -> None:
        self._candidates = sorted(candidates)
        self._longest = max((span.end - span.start for span, _ in self._candidates), default=0)

    def __call__(self, start: int, end: int) -> Iterator[Candidate]:
        first = bisect_right(self._candidates, start - self._longest, key=lambda found: found.span.start)
        last = bisect_left(self._candidates, end, key=lambda found: found.span.start)
        return (found for found in self._candidates[first:last] if found.span.end > start)


def with_odds(score: float, factor: float) -> float:
    """The probability whose odds are `factor` times those of `score`. What is certain stays so."""
    if score >= CERTAIN:
        return score
    return min(factor * score / (factor * score + 1 - score), max(score, MOST_LIKELY))
