"""One pool of sentences as several episodes: with examples, with names alone, and with both."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from random import Random

from fstag.core.examples import Example, labels_of
from fstag.core.labels import Label
from fstag.core.schema import Episode
from fstag.episodes.sampling import Domain

LEAST_QUERIES = 3
SUBSET_SHARE = 0.25  # of episodes, which ask for only some of the pool's labels
MEANINGLESS_SHARE = 0.1  # of episodes with examples, whose labels are called "slot 1" and so on
DESCRIBED_SHARE = 0.15
DESCRIBED_SHARE_ALONE = 0.35  # where there is no example
NEGATIVES_SHARE = 0.25  # of supports, which also hold sentences with no span
NEGATIVES = 2
# Of mixed episodes: their support holds mentions of the labels that only have a name, and leaves them unmarked.
UNMARKED_SHARE = 0.25
UNEVEN_SHARES = (0.3, 0.78)  # the least and the most of a pool that an uneven support takes


@dataclass(frozen=True)
class Pool:
    """
    Args:
        strangers: Off-topic queries, in which there is nothing to find.
        absent: Labels that no sentence of the pool shows.
        describe: A label's description, if it has one.
    """

    domain: str
    examples: list[Example]
    strangers: list[Example]
    absent: list[str]
    describe: Callable[[str], str | None]


def few_shot(pool: Pool, shots: int, random: Random) -> Episode | None:
    names = _some_labels(pool, random)
    examples = keeping(pool.examples, names)
    if random.random() < MEANINGLESS_SHARE:
        labels = tuple(Label(name, f"{random.choice(('slot', 'label', 'x'))} {n}") for n, name in enumerate(names))
    else:
        labels = _labels(pool, names, DESCRIBED_SHARE, random)
    return _episode(pool, _support(examples, shots, random), examples, labels) if names else None


def names_alone(pool: Pool, random: Random) -> Episode | None:
    names = _some_labels(pool, random)
    labels = _labels(pool, [*names, *pool.absent], DESCRIBED_SHARE_ALONE, random)
    return _episode(pool, [], keeping(pool.examples, names), labels) if names else None


def mixed(pool: Pool, shots: int, random: Random) -> Episode | None:
    """Some labels have examples and the others only a name, as while a user marks their first few texts."""
    names = labels_of(pool.examples)
    if not names:
        return None
    shown = set(random.sample(names, random.randrange(len(names))))
    if random.random() < UNMARKED_SHARE:
        candidates = keeping(pool.examples, shown)
    else:
        candidates = [example for example in pool.examples if example.labels <= shown]
    support = _support(candidates, shots, random) or candidates[:NEGATIVES]
    return _episode(pool, support, pool.examples, _labels(pool, [*names, *pool.absent[:1]], DESCRIBED_SHARE, random))


def uneven(pool: Pool, random: Random) -> Episode | None:
    """A support as a user has it after some minutes of labelling: many shots, unevenly spread."""
    names = _some_labels(pool, random)
    examples = keeping(pool.examples, names)
    support = random.sample(examples, int(len(examples) * random.uniform(*UNEVEN_SHARES)))
    return _episode(pool, support, examples, _labels(pool, names, DESCRIBED_SHARE, random)) if names else None


def _some_labels(pool: Pool, random: Random) -> list[str]:
    names = labels_of(pool.examples)
    if len(names) > 1 and random.random() < SUBSET_SHARE:
        return random.sample(names, random.randint(1, len(names) - 1))
    return names


def keeping(examples: Sequence[Example], names: Collection[str]) -> list[Example]:
    return [Example(one.text, tuple(span for span in one.spans if span.label in names)) for one in examples]


def _labels(pool: Pool, names: Sequence[str], described_share: float, random: Random) -> tuple[Label, ...]:
    described = random.random() < described_share
    return tuple(Label(name, pool.describe(name) if described else None) for name in names)


def _support(examples: Sequence[Example], shots: int, random: Random) -> list[Example]:
    domain = Domain("pool", examples)
    support = [domain.examples[index] for index in domain.support(shots, random)]
    if random.random() < NEGATIVES_SHARE:
        support += [example for example in domain.examples if not example.spans][:NEGATIVES]
    return support


def _episode(pool: Pool, support: list[Example], examples: list[Example], labels: tuple[Label, ...]) -> Episode | None:
    shown = {example.text for example in support}
    query = [example for example in examples if example.text not in shown]
    if len(query) < LEAST_QUERIES:
        return None
    return Episode(tuple(support), (*query, *pool.strangers), pool.domain, labels)
