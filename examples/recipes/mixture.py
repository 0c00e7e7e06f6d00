"""Training batches for the bundled checkpoints.

The encoder takes nearly all of a step's time, so a batch is one pool of sentences from one domain, encoded once and
split into support and queries several times over.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum
from functools import partial
from itertools import accumulate
from random import Random
from typing import NamedTuple

from fstag.core.examples import labels_of
from fstag.core.labels import Label
from fstag.core.schema import Episode
from fstag.episodes.sources import fingerprint_of
from recipes import splits
from recipes.conventions import vary_episode
from recipes.converted import TypedCorpus
from recipes.corpora import Corpus
from recipes.nouns import Nouns
from recipes.pools import MOST_DRAWS, Source, draw_pool, kinds_of, words_in

POOL_WORDS, POOL_LABELS = range(350, 540), 9
SHOTS, FEW_SHOT_EPISODES = (1, 1, 1, 2, 3, 5), 3
LARGE_WORDS, LARGE_LABELS = 1900, 14
LARGE_SHOTS, LARGE_EPISODES = (1, 2, 3, 5, 5), 2  # of each kind: with even shots, and with uneven ones
LARGE_DOMAIN_CHARACTERS = 12_500  # a smaller domain cannot fill a large pool
CONVENTIONS_SHARE = 0.4  # of episodes, which draw span edges their own way
RICHEST = 10  # a domain is drawn in proportion to its labels, up to this many
DESCRIBED_ROWS = 0.35  # of the rows that are a task by themselves
DESCRIPTION_WORDS = 16


class Origin(Enum):
    PUBLIC = "public corpora in English"
    WRITTEN = "written passages in English"
    FOREIGN = "other languages"


class Part(NamedTuple):
    """A corpus, and its share of the batches."""

    corpus: Corpus | TypedCorpus
    share: float
    origin: Origin = Origin.PUBLIC

    @property
    def titles(self) -> tuple[str, ...]:
        return self.corpus.titles if isinstance(self.corpus, TypedCorpus) else (self.corpus.name,)


class _Choice(NamedTuple):
    """What a pool can be drawn from. A whole corpus is one of lone rows."""

    material: Source | Nouns | Corpus
    weight: float
    origin: Origin


class _Choices:
    def __init__(self, choices: Sequence[_Choice]) -> None:
        self.all, self._summed = choices, list(accumulate(choice.weight for choice in choices))

    def draw(self, random: Random) -> _Choice:
        return random.choices(self.all, cum_weights=self._summed)[0]


class Mixture:
    """
    Args:
        large_share: The share of pools that hold supports as large as users have them.
    """

    def __init__(self, parts: Sequence[Part], large_share: float = 0.0) -> None:
        choices = [choice for part in parts for choice in _choices(part)]
        self._any, self._large = _Choices(choices), _Choices([one for one in choices if _is_large(one.material)])
        self._domains = _Choices([choice for choice in choices if isinstance(choice.material, Source)])
        self._large_share = large_share
        self.summary = [{"corpus": title} for part in parts for title in part.titles]
        self.fingerprint = fingerprint_of(self.summary, [choice.weight for choice in choices], large_share)

    def batch(self, number: int, seed: int) -> list[Episode]:
        return self.draw(number, seed)[0]

    def draw(self, number: int, seed: int) -> tuple[list[Episode], Origin]:
        random = Random(f"{seed}/{number}")
        while True:
            is_large = bool(self._large.all) and random.random() < self._large_share
            material, _, origin = (self._large if is_large else self._any).draw(random)
            if episodes := [_briefly(one) for one in self._episodes(material, is_large, random) if one]:
                return episodes, origin

    def _episodes(self, material: Source | Nouns | Corpus, is_large: bool, random: Random) -> list[Episode | None]:
        if isinstance(material, Corpus):
            return _lone_rows(material, random)
        words, labels = (LARGE_WORDS, LARGE_LABELS) if is_large else (random.choice(POOL_WORDS), POOL_LABELS)
        source = material.source(words, random) if isinstance(material, Nouns) else material
        pool = draw_pool(source, lambda: self._domains.draw(random).material, words, labels, random)
        varied = partial(_varied, pool, random)
        if is_large:
            even = [splits.few_shot(varied(), shots, random) for shots in random.sample(LARGE_SHOTS, LARGE_EPISODES)]
            return [*even, *(splits.uneven(varied(), random) for _ in range(LARGE_EPISODES))]
        few_shot = [splits.few_shot(varied(), shots, random) for shots in random.sample(SHOTS, FEW_SHOT_EPISODES)]
        return [*few_shot, splits.names_alone(pool, random), splits.mixed(pool, random.choice((1, 1, 2)), random)]


def _choices(part: Part) -> Iterator[_Choice]:
    corpus, share, origin = part
    if isinstance(corpus, TypedCorpus):
        yield _Choice(Nouns(corpus), share, origin)
    elif corpus.lone_rows:
        yield _Choice(corpus, share, origin)
    else:
        richness = {name: min(len(labels_of(rows)), RICHEST) for name, rows in corpus.domains.items()}
        total = sum(richness.values())
        yield from (_Choice(Source(corpus, name), share * labels / total, origin) for name, labels in richness.items())


def _is_large(material: Source | Nouns | Corpus) -> bool:
    if isinstance(material, Source):
        return sum(len(row.text) for row in material.corpus.domains[material.name]) > LARGE_DOMAIN_CHARACTERS
    return isinstance(material, Nouns)


def _varied(pool: splits.Pool, random: Random) -> splits.Pool:
    return replace(pool, examples=vary_episode(pool.examples, random)) if random.random() < CONVENTIONS_SHARE else pool


def _briefly(episode: Episode) -> Episode:
    """With long descriptions cut short."""
    cut = (Label(label.name, " ".join(label.words.split()[:DESCRIPTION_WORDS])) for label in episode.labels)
    return replace(episode, labels=tuple(cut))


def _lone_rows(corpus: Corpus, random: Random) -> list[Episode | None]:
    """Rows that are each a task by names alone, and are also asked for a label of the row before."""
    episodes: list[Episode | None] = []
    words, before = 0, list[Label]()
    for name in random.choices(list(corpus.domains), k=MOST_DRAWS):
        row = random.choice(corpus.domains[name])
        described = random.random() < DESCRIBED_ROWS
        labels = [Label(one, corpus.descriptions.get((name, one)) if described else None) for one in sorted(row.labels)]
        absent = [label for label in before if not kinds_of([label.name]) & kinds_of(row.labels)][:1]
        episodes.append(Episode((), (row,), name, (*labels, *absent)) if labels else None)
        words += sum(map(words_in, (row.text, *(label.words for label in labels))))
        before = labels
        if words > POOL_WORDS.start:
            break
    return episodes
