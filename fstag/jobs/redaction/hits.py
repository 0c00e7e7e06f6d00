"""What redaction is given, and what it finds on the way."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Cause = Literal["pattern", "value", "field", "shape", "cue", "encoded", "model", "recurrence", "name part"]

# Of two hits on one stretch, the one whose cause comes first names it.
_RULES: tuple[Cause, ...] = ("pattern", "value", "field", "shape", "cue", "encoded")
_PRECEDENCE: tuple[Cause, ...] = (*_RULES, "model", "recurrence", "name part")


class Part(NamedTuple):
    """One text of a row or a document, such as a cell, a header or a file's name.

    Args:
        key: Its column or key, which says what a short text is, as "dob" does.
        searched: If not, it only loses the values that were found in other parts. For JSON it may be the keys
            whose values are searched.
        label: What the whole text is known to be.
        place: For a record of the redaction, such as "row 3, notes".
    """

    text: str
    key: str | None = None
    searched: bool | frozenset[str] = True
    label: str | None = None
    place: str = ""


class Hit(NamedTuple):
    """A stretch to replace.

    Args:
        is_sure: Whether its value is to go wherever it recurs.
        stands_for: The full name of which this is a part or another spelling.
    """

    start: int
    end: int
    label: str
    score: float
    cause: Cause
    is_sure: bool = True
    stands_for: str | None = None


class Miss(NamedTuple):
    """A stretch that was considered and left."""

    hit: Hit
    reason: str


def merged(hits: Iterable[Hit]) -> list[Hit]:
    """In text order. Hits that overlap become one, which is named by the weightiest of them."""
    groups: list[list[Hit]] = []
    end = 0
    for hit in sorted(hits, key=lambda hit: hit.start):
        if groups and hit.start < end:
            groups[-1].append(hit)
        else:
            groups.append([hit])
        end = max(end, hit.end)
    return list(map(joined, groups))


def joined(hits: list[Hit]) -> Hit:
    return max(hits, key=_weight)._replace(
        start=min(hit.start for hit in hits),
        end=max(hit.end for hit in hits),
        is_sure=any(hit.is_sure for hit in hits),
    )


def _weight(hit: Hit) -> tuple[int, int]:
    """A rule gives way only to a guess of over twice its length, and so does a sure guess to a weak one."""
    trust = 4 if hit.cause in _RULES else 2 if hit.is_sure else 1
    return trust * (hit.end - hit.start), -_PRECEDENCE.index(hit.cause)
