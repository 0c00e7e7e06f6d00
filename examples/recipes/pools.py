"""Drawing a pool of sentences from one domain, with off-topic sentences and absent labels from others."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from random import Random

from fstag.core.examples import Example, labels_of
from fstag.core.markup import example_from_chunks
from fstag.core.words import split_words
from fstag.episodes.augment import swap_values, values_by_label
from fstag.episodes.sampling import Domain
from recipes import layouts, splits
from recipes.conventions import vary_pool
from recipes.corpora import Corpus

SENTENCE_WORDS = 3  # each sentence counts for this many more, for its special pieces
LEAST_POOL = 12
MOST_DRAWS = 200
MOST_LABELS = 13  # the commonest of a pool
PLAIN_SHARES = (0, 0.1, 0.2, 0.35)  # of a pool: sentences with no span. One is drawn for each pool.
SWAP_SHARES = (0, 0.5)  # of a pool: sentences that take other sentences' values
# Of a pool: sentences drawn without regard to their labels, so that those are as rare as they really are. That takes
# a domain of many sentences and not too many labels.
NATURAL_SHARES, NATURAL_SENTENCES, NATURAL_LABELS = (0, 0, 0.3, 0.6), 100, 40
BARE_SHARE = 0.04  # of sentences, which are cut down to one value, as an answer in a dialogue is
STRANGERS = 4
STRANGER_CHARACTERS = 90
ABSENT_LABELS = 3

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
class Source:
    """One domain of a corpus."""

    corpus: Corpus
    name: str

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.name, self.corpus.domains[self.name])

    @cached_property
    def values(self) -> dict[str, list[str]]:
        return values_by_label(self.domain.examples)

    @cached_property
    def plain(self) -> list[Example]:
        return [example for example in self.domain.examples if not example.spans]


def kinds_of(labels: Iterable[str]) -> set[str]:
    """The labels themselves, and the broad kinds that their names suggest."""
    names = set(labels)
    return names | {kind for kind, pattern in KINDS.items() if any(re.search(pattern, name.lower()) for name in names)}


def words_in(text: str) -> int:
    return len(split_words(text)) + SENTENCE_WORDS


def draw_pool(source: Source, other: Callable[[], Source], words: int, most_labels: int, random: Random) -> splits.Pool:
    """About `words` words that show between 2 and `most_labels` labels. `other` draws any domain."""
    examples = _sentences(source, words, most_labels, random)
    strangers = _strangers(source, other, labels_of(examples), random)
    examples, strangers = layouts.recased([vary_pool(examples, random), strangers], random)
    examples = layouts.laid_out(examples, random)
    examples += layouts.bare_lists(examples, source.values, random) + layouts.tables(examples, source.values, random)
    distinct = list({example.text: example for example in examples}.values())
    absent = _absent_labels(source, other, labels_of(distinct), random)
    descriptions = source.corpus.descriptions
    return splits.Pool(source.name, distinct, strangers, absent, lambda label: descriptions.get((source.name, label)))


def _sentences(source: Source, words: int, most_labels: int, random: Random) -> list[Example]:
    everything = source.domain.examples
    has_natural_rates = len(everything) > NATURAL_SENTENCES and len(source.values) < NATURAL_LABELS
    natural_words = words * random.choice(NATURAL_SHARES) if has_natural_rates else 0
    pool = _showing_labels(source, words - natural_words, most_labels, random)
    for example in random.sample(everything, NATURAL_SENTENCES) if natural_words else ():
        if (natural_words := natural_words - words_in(example.text)) < 0:
            break
        pool.setdefault(example.text, example)
    counts = Counter(span.label for example in pool.values() for span in example.spans)
    commonest = {label for label, _ in counts.most_common(MOST_LABELS)}
    return splits.keeping(random.sample(list(pool.values()), len(pool)), commonest)


def _showing_labels(source: Source, words: float, most_labels: int, random: Random) -> dict[str, Example]:
    """By the text as the corpus has it: with other values, a support sentence would be too easy a query."""
    domain = source.domain
    focus = random.sample(sorted(domain.totals), min(len(domain.totals), random.randint(2, most_labels)))
    plain_share = random.choice(PLAIN_SHARES) if source.plain else 0
    swap_share = random.choice(SWAP_SHARES)
    pool: dict[str, Example] = {}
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
        words -= words_in(example.text)
        if words < 0 and len(pool) >= LEAST_POOL:
            break
    return pool


def _strangers(source: Source, draw: Callable[[], Source], labels: Sequence[str], random: Random) -> list[Example]:
    wanted, found = kinds_of(labels), []
    for other in (draw() for _ in range(MOST_DRAWS)):
        example = random.choice(other.corpus.domains[other.name])
        fair = not _related(source, other) and not wanted & kinds_of(example.labels)
        # Only in commands and written passages is everything of note labelled.
        if fair and other.corpus.off_topic and len(example.text) < STRANGER_CHARACTERS:
            found.append(Example(example.text))
        if len(found) == STRANGERS:
            break
    return found


def _absent_labels(source: Source, draw: Callable[[], Source], labels: Sequence[str], random: Random) -> list[str]:
    """One more of the domain's labels, and others' labels that are too specific to occur unmarked."""
    own = sorted(source.values.keys() - set(labels))
    found = random.sample(own, min(1, len(own)))
    for other in (draw() for _ in range(MOST_DRAWS)):
        if not other.corpus.off_topic or _related(source, other):
            continue
        label = random.choice(sorted(other.values))
        if kinds_of([label]) == {label} and label.lower() not in {name.lower() for name in (*labels, *found)}:
            found.append(label)
        if len(found) == ABSENT_LABELS:
            break
    return found


def _related(source: Source, other: Source) -> bool:
    return other.name.lower()[:5] in source.name.lower()
