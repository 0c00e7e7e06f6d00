"""Training batches for the bundled checkpoints.

The encoder takes nearly all of a step's time, so a batch is one pool of sentences from one domain, encoded once and
split into support and queries several times over.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from random import Random

from fstag.core.examples import Example, labels_of
from fstag.core.labels import Label
from fstag.core.markup import example_from_chunks
from fstag.core.schema import Episode
from fstag.core.words import split_words
from fstag.episodes.augment import swap_values, values_by_label
from fstag.episodes.sampling import Domain
from fstag.episodes.sources import fingerprint_of
from recipes import splits
from recipes.conventions import vary_episode, vary_pool
from recipes.corpora import Corpus
from recipes.layouts import bare_lists, laid_out, recased

POOL_WORDS = 330  # each sentence counts for SENTENCE_WORDS more, for its special pieces
SENTENCE_WORDS = 3
LEAST_POOL = 12
MOST_DRAWS = 200
RICHEST = 10  # a domain is drawn in proportion to its labels, up to this many
PLAIN_SHARES = (0, 0.1, 0.2, 0.35)  # of a pool: sentences with no span. One is drawn for each pool.
SWAP_SHARES = (0, 0.5)  # of a pool: sentences that take other sentences' values
BARE_SHARE = 0.04  # of sentences, which are cut down to one value, as an answer in a dialogue is
STRANGERS = 4
STRANGER_CHARACTERS = 90
ABSENT_LABELS = 3
DESCRIBED_ROWS = 0.5  # of the rows that are a task by themselves

# A sentence from another domain is a fair negative only if it has no span of a kind that the episode asks for.
KINDS = {
    "time": r"date|time|day|year|period|duration|frequency|when|month|deadline|hour|since|until",
    "number": r"num|amount|price|fare|cost|count|quantity|rating|size|total|balance|rent|seats|code|id\b|ssn|fee"
    r"|budget",
    "person": r"person|artist|name|writer|scientist|politician|direct|actor|star|cast|author|recipient|relation|owner",
    "place": r"city|location|place|country|state|address|area|destination|origin|station|airport|poi|venue|where|town",
    "title": r"title|song|album|book|movie|track|playlist|event|object|entity|podcast|game",
    "group": r"org|company|business|band|party|university|brand|airline|restaurant|hotel|vendor|supplier|team",
}


@dataclass(frozen=True)
class Style:
    """
    Args:
        shots: Each of the `few_shot` episodes of a batch takes one of these.
        most_labels: A pool is drawn to show between 2 and this many labels.
        conventions: The share of episodes that draw span edges their own way.
        names: Add an episode with names alone and a mixed one, and lay the texts out in various ways.
        lists: Add bare lists of values.
        pool_words: Each sentence counts for SENTENCE_WORDS more.
    """

    shots: tuple[int, ...]
    few_shot: int
    most_labels: int
    conventions: float = 0.0
    names: bool = False
    lists: bool = False
    pool_words: int = POOL_WORDS


PLAIN = Style(shots=(1, 1, 1, 1, 2, 3, 5), few_shot=5, most_labels=12)
CONVENTIONS = Style(shots=(1, 1, 2, 3, 4, 5, 7), few_shot=5, most_labels=7, conventions=0.7)
NAMES = Style(shots=(1, 1, 1, 2, 2, 3, 5), few_shot=5, most_labels=7, conventions=0.35, names=True)
MANY_SHOTS = Style(shots=(1, 2, 3, 4, 5, 7), few_shot=5, most_labels=5, conventions=0.8, names=True)
LISTS = replace(MANY_SHOTS, conventions=0.6, lists=True)
BALANCED = Style(shots=(1, 1, 2, 3, 5, 7), few_shot=4, most_labels=6, conventions=0.5, names=True, lists=True)
# Supports as large as users have them.
LARGE = replace(BALANCED, shots=(1, 1, 2, 3, 5, 5, 8), few_shot=5, most_labels=9, conventions=0.3, pool_words=1100)


def kinds_of(labels: Iterable[str]) -> set[str]:
    """The labels themselves, and the broad kinds that their names suggest."""
    names = set(labels)
    return names | {kind for kind, pattern in KINDS.items() if any(re.search(pattern, name.lower()) for name in names)}


@dataclass(frozen=True)
class Source:
    corpus: Corpus
    domain: Domain
    values: dict[str, list[str]]
    plain: list[Example]


class Mixture:
    def __init__(self, corpora: Sequence[tuple[Corpus, float]], style: Style = PLAIN) -> None:
        """Each corpus comes with its share of the batches."""
        self.style = style
        self.sources: list[Source] = []
        self.weights: list[float] = []
        for corpus, share in corpora:
            sources = [
                Source(corpus, Domain(name, rows), values_by_label(rows), [row for row in rows if not row.spans])
                for name, rows in corpus.domains.items()
            ]
            richness = [min(len(source.values), RICHEST) for source in sources]
            self.sources += sources
            self.weights += [share * labels / sum(richness) for labels in richness]
        self.summary = [corpus.summary() for corpus, _ in corpora]
        self.fingerprint = fingerprint_of(self.summary, self.weights, style)

    def batch(self, number: int, seed: int) -> list[Episode]:
        random = Random(f"{seed}/{number}")
        while True:
            source = self._source(random)
            drawn = _lone_rows(source.corpus, random) if source.corpus.lone_rows else self._episodes(source, random)
            if episodes := [episode for episode in drawn if episode]:
                return episodes

    def _source(self, random: Random) -> Source:
        return random.choices(self.sources, self.weights)[0]

    def _episodes(self, source: Source, random: Random) -> list[Episode | None]:
        pool, episodes = self._pool(source, random), []
        for shots in random.sample(self.style.shots, self.style.few_shot):
            varied = random.random() < self.style.conventions
            examples = vary_episode(pool.examples, random) if varied else pool.examples
            episodes.append(splits.few_shot(replace(pool, examples=examples), shots, random))
        if self.style.names:
            episodes += [splits.names_alone(pool, random), splits.mixed(pool, random.choice((1, 1, 2)), random)]
        return episodes

    def _pool(self, source: Source, random: Random) -> splits.Pool:
        examples = self._sentences(source, random)
        labels = labels_of(examples)
        strangers = self._strangers(source, labels, random)
        examples, strangers = recased([vary_pool(examples, random), strangers], random)
        if self.style.names:
            examples = laid_out(examples, random)
        if self.style.lists:
            examples += bare_lists(examples, source.values, random)
        distinct = list({example.text: example for example in examples}.values())
        absent = self._absent_labels(source, labels_of(distinct), random) if self.style.names else []
        name, descriptions = source.domain.name, source.corpus.descriptions
        return splits.Pool(name, distinct, strangers, absent, lambda label: descriptions.get((name, label)))

    def _sentences(self, source: Source, random: Random) -> list[Example]:
        domain = source.domain
        label_count = min(len(domain.totals), random.randint(2, self.style.most_labels))
        focus = random.sample(sorted(domain.totals), label_count)
        plain_share = random.choice(PLAIN_SHARES) if source.plain else 0
        swap_share = random.choice(SWAP_SHARES)
        # By the text as the corpus has it: with other values, a support sentence would be too easy a query.
        pool: dict[str, Example] = {}
        words = 0
        for label in islice(cycle(focus), MOST_DRAWS):
            plain = random.random() < plain_share
            drawn = random.choice(source.plain) if plain else domain.examples[random.choice(domain.holders[label])]
            if drawn.text in pool:
                continue
            example = swap_values(drawn, source.values, random) if random.random() < swap_share else drawn
            if example.spans and random.random() < BARE_SHARE:
                start, end, bare_label = random.choice(example.spans)
                example = example_from_chunks([(example.text[start:end], bare_label)])
            pool[drawn.text] = example
            words += len(split_words(example.text)) + SENTENCE_WORDS
            if words > self.style.pool_words and len(pool) >= LEAST_POOL:
                break
        return list(pool.values())

    def _strangers(self, source: Source, labels: Sequence[str], random: Random) -> list[Example]:
        wanted, found = kinds_of(labels), []
        for _ in range(MOST_DRAWS):
            other = self._source(random)
            example = random.choice(other.domain.examples)
            fair = not _related(source, other) and not wanted & kinds_of(example.labels)
            # Only in commands and written passages is everything of note labelled.
            if fair and other.corpus.off_topic and len(example.text) < STRANGER_CHARACTERS:
                found.append(Example(example.text))
            if len(found) == STRANGERS:
                break
        return found

    def _absent_labels(self, source: Source, labels: Sequence[str], random: Random) -> list[str]:
        """One more of the domain's labels, and others' labels that are too specific to occur unmarked."""
        own = sorted(source.values.keys() - set(labels))
        found = random.sample(own, min(1, len(own)))
        for _ in range(MOST_DRAWS):
            other = self._source(random)
            label = random.choice(sorted(other.values))
            specific = kinds_of([label]) == {label} and other.corpus.off_topic and not _related(source, other)
            if specific and label.lower() not in {name.lower() for name in (*labels, *found)}:
                found.append(label)
            if len(found) == ABSENT_LABELS:
                break
        return found


def _related(source: Source, other: Source) -> bool:
    stem = other.domain.name.lower()[:5]
    return stem in source.domain.name.lower()


def _lone_rows(corpus: Corpus, random: Random) -> list[Episode | None]:
    """Rows that are each a task by names alone, and are also asked for a label of the row before."""
    episodes: list[Episode | None] = []
    words, before = 0, list[Label]()
    for name in random.choices(list(corpus.domains), k=MOST_DRAWS):
        row = random.choice(corpus.domains[name])
        described = random.random() < DESCRIBED_ROWS
        labels = [Label(one, corpus.descriptions.get((name, one)) if described else None) for one in sorted(row.labels)]
        absent = [label for label in before if not kinds_of([label.name]) & kinds_of(row.labels)][:1]
        episodes.append(Episode((), (row,), name, (*labels, *absent)))
        words += sum(len(split_words(text)) + SENTENCE_WORDS for text in (row.text, *(one.words for one in labels)))
        before = labels
        if words > POOL_WORDS:
            break
    return episodes
