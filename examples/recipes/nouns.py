"""Domains made on the spot from WordNet's types, which give far more label names than any corpus has."""

from collections import defaultdict
from itertools import accumulate
from random import Random

from fstag.core.examples import Example, Span
from recipes.converted import TypedCorpus, TypedRow
from recipes.corpora import Corpus
from recipes.pools import Source

DOMAIN = "nouns"
TYPE_COUNTS = range(2, 13)  # in a domain
LEAST_ROWS = 6  # that mention a type
WORDS_BY_ROW = 12  # a domain has a row for every this many words of its pool, which is about twice what that takes


class Nouns:
    def __init__(self, corpus: TypedCorpus) -> None:
        holders = defaultdict(list)
        for row in corpus.rows:
            for name in sorted({name for noun in row.nouns for name in noun.types}):
                holders[name].append(row)
        self._holders = {name: rows for name, rows in holders.items() if len(rows) >= LEAST_ROWS}
        self._names = list(self._holders)
        self._chances = list(accumulate(len(rows) ** 0.5 for rows in self._holders.values()))
        self._glosses = corpus.glosses

    def source(self, words: int, random: Random) -> Source:
        """A domain of a few types, large enough for a pool of this many words."""
        drawn = random.choices(self._names, cum_weights=self._chances, k=random.choice(TYPE_COUNTS))
        holders = {name: self._holders[name] for name in drawn}
        each = max(LEAST_ROWS, words // WORDS_BY_ROW // len(holders))
        rows = [row for found in holders.values() for row in random.sample(found, min(each, len(found)))]
        examples = [_by_nearest_type(row, set(holders)) for row in rows]
        descriptions = {(DOMAIN, name): self._glosses[name] for name in holders if name in self._glosses}
        return Source(Corpus("WordNet", "", "", "", {DOMAIN: examples}, descriptions, off_topic=False), DOMAIN)


def _by_nearest_type(row: TypedRow, chosen: set[str]) -> Example:
    nearest = ((noun, next((name for name in noun.types if name in chosen), None)) for noun in row.nouns)
    return Example(row.text, tuple(Span(noun.start, noun.end, label) for noun, label in nearest if label))
