"""From a model's overlapping spans to the stretches that lie inside a span of a label, wherever that begins and ends.

A model that is torn between "Maria", "Maria Lopez" and "Lopez" gives each a low score. Their sum is what matters.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from fstag.core.examples import ScoredSpan, Span

_EDGE = 0.25  # of a stretch's highest score; what scores less beside it is a stretch of its own
_NOTHING = 1e-9  # what rounding leaves of a sum


class _Step(NamedTuple):
    start: int
    end: int
    score: float


def pooled(text: str, spans: Iterable[ScoredSpan]) -> Iterator[ScoredSpan]:
    """Stretches of one label are apart, and each has the highest sum of scores at any of its characters."""
    changes: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for (start, end, label), score in spans:
        changes[label][start] += score
        changes[label][end] -= score
    for label, change_at in changes.items():
        steps, level = [], 0.0
        for start, end in pairwise(sorted(change_at)):
            level += change_at[start]
            steps.append(_Step(start, end, level))
        for run in _runs(steps):
            for start, end, score in _stretches(run):
                written = text[start:end]
                if written.strip():
                    span = Span(end - len(written.lstrip()), start + len(written.rstrip()), label)
                    yield ScoredSpan(span, min(score, 1.0))


def _runs(steps: list[_Step]) -> Iterator[list[_Step]]:
    return (list(run) for is_inside, run in groupby(steps, lambda step: step.score > _NOTHING) if is_inside)


def _stretches(run: list[_Step]) -> Iterator[_Step]:
    edge = _EDGE * max(step.score for step in run)
    for is_high, grouped in groupby(run, lambda step: step.score >= edge):
        steps = list(grouped)
        if is_high:
            yield _Step(steps[0].start, steps[-1].end, max(step.score for step in steps))
        else:
            yield from _stretches(steps)
