"""Which of a corpus's converted rows are kept."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator

from recipes.sources.rows import Row

MAX_ROWS = 20_000
OTHER_MAX_ROWS = {"train/wikisql": 30_000, "train/qanom": 8_000}
SHORT_WORDS = 60
MAX_CHARACTERS = 1_000
MAX_SHARE_WITHOUT_SPANS = 0.25
UNDECODABLE = "\N{REPLACEMENT CHARACTER}"
SEED = 0


def select(converted: Iterable[Row], limit_unlabelled: bool, max_rows: int | None = None) -> list[Row]:
    """A seeded sample of the distinct, usable rows."""
    rows = _shuffled(_distinct(filter(_is_usable, converted)))
    if limit_unlabelled:
        # The rows without spans that stay are all near the front, so shuffle again before cutting.
        rows = _shuffled(_with_few_unlabelled(rows))
    return rows[: max_rows or MAX_ROWS]


def is_short_and_labelled(row: Row) -> bool:
    """Whether it is a sentence of two words or more, with spans that neither begin nor end inside a word."""
    edges = (edge for span in row.spans for edge in (span.start, span.end) if 0 < edge < len(row.text))
    splits_a_word = any(row.text[edge - 1 : edge + 1].isalnum() for edge in edges)
    return bool(row.spans) and 1 < len(row.text.split()) <= SHORT_WORDS and not splits_a_word


def thinned(rows: Iterable[Row], per_label: int) -> Iterator[Row]:
    """In a seeded order, the rows with a label that fewer than `per_label` of the rows so far have."""
    holders: Counter[str] = Counter()
    for row in _shuffled(rows):
        labels = {span.label for span in row.spans}
        if any(holders[label] < per_label for label in labels):
            holders.update(labels)
            yield row


def _is_usable(row: Row) -> bool:
    return 0 < len(row.text) <= MAX_CHARACTERS and UNDECODABLE not in row.text


def _distinct(rows: Iterable[Row]) -> list[Row]:
    first: dict[tuple[str, str, str], Row] = {}
    for row in rows:
        first.setdefault((row.text, row.domain, row.language), row)
    return list(first.values())


def _shuffled(rows: Iterable[Row]) -> list[Row]:
    shuffled = list(rows)
    random.Random(SEED).shuffle(shuffled)
    return shuffled


def _with_few_unlabelled(rows: list[Row]) -> list[Row]:
    unlabelled = [position for position, row in enumerate(rows) if not row.spans]
    room = int((len(rows) - len(unlabelled)) * MAX_SHARE_WITHOUT_SPANS / (1 - MAX_SHARE_WITHOUT_SPANS))
    surplus = set(unlabelled[room:])
    return [row for position, row in enumerate(rows) if position not in surplus]
