"""Where the training loop gets its episodes."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any, Protocol

from fstag.core.errors import InputError, check_count, check_number, excerpt, expect
from fstag.core.examples import labels_of
from fstag.core.labels import Label
from fstag.core.schema import Episode, Schema
from fstag.episodes.loading import check_episodes, domain_examples
from fstag.episodes.sampling import draw_episode, split_domains, withhold_examples
from fstag.io.reading import load_labels


class EpisodeSource(Protocol):
    """Batches by number. The same number and seed always give the same batch, which makes a run resumable."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever the batches would."""

    @property
    def summary(self) -> list[dict[str, Any]]:
        """Rows for the model card's table of training data."""

    def batch(self, number: int, seed: int) -> list[Episode]: ...


def fingerprint_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


class FreshEpisodes:
    """New episodes for every batch, each from a random domain and with a random one of `shots`.

    Args:
        examples: A path, a Dataset, a Schema, a list of examples, or a list of `Path`s. Of several files, each that
            names no domains is a domain of its own.
        labels: Descriptions of the examples' labels, in any form that a tagger's `labels=` takes.
        withheld: The share of episodes in which some labels, or all, have only their name and no example. Only
            EvidenceCRF, and KernelCRF with `names_alone`, take those, and they need them to learn from names.
        keep_longest: Of spans that overlap, keep the longest. By default they are an error.
    """

    def __init__(
        self,
        examples: object,
        shots: Sequence[int] = (1, 2, 5),
        queries: int = 12,
        batch_size: int = 1,
        *,
        labels: object = None,
        withheld: float = 0.0,
        keep_longest: bool = False,
    ) -> None:
        for count in expect(shots, Sequence, "a list of numbers for shots") or [0]:
            check_count("shots", count)
        check_count("queries", queries)
        check_count("batch_size", batch_size)
        check_number("withheld", withheld)
        own = examples if isinstance(examples, Schema) else Schema(domain_examples(examples, keep_longest))
        self._described = _described_labels(own, () if labels is None else load_labels(labels))
        self._domains = split_domains(own.examples, min(shots))
        self._shots, self._queries, self._batch_size, self._withheld = list(shots), queries, batch_size, withheld
        sentences = [domain.examples for domain in self._domains]
        naming = (self._described, withheld) if self._described or withheld else ()
        self.fingerprint = fingerprint_of(sentences, self._shots, queries, batch_size, *naming)
        self.summary = [
            {"domain": domain.name, "sentences": len(domain.examples), "labels": len(domain.totals)}
            for domain in self._domains
        ]

    def batch(self, number: int, seed: int) -> list[Episode]:
        random = Random(f"{seed}/{number}")
        episodes = []
        for domain in random.choices(self._domains, k=self._batch_size):
            # A small domain may be too small for the larger shot counts.
            episode = domain.episode(random.choice(self._shots), self._queries, random)
            episode = episode or draw_episode(domain, min(self._shots), self._queries, random)
            episode = replace(episode, labels=tuple(label for label in self._described if label.name in domain.totals))
            if self._withheld and random.random() < self._withheld:
                episode = withhold_examples(episode, random)
            episodes.append(episode)
        return episodes


class FixedEpisodes:
    """The given episodes, shuffled anew for each epoch.

    Args:
        episodes: An episode file, a list of such `Path`s, a Dataset or a list of episodes.
        queries: Cuts each episode into smaller ones with this many queries, and the same support and labels.
    """

    def __init__(self, episodes: object, queries: int | None = None, batch_size: int = 1) -> None:
        check_count("batch_size", batch_size)
        if queries is not None:
            check_count("queries", queries)
        whole = check_episodes(episodes)
        self._episodes = [part for episode in whole for part in _cut(episode, queries or len(episode.query))]
        self._batch_size = batch_size
        self.fingerprint = fingerprint_of(self._episodes, batch_size)
        counts = Counter(episode.domain for episode in whole)
        self.summary = [{"domain": name, "episodes": count} for name, count in counts.items()]

    def batch(self, number: int, seed: int) -> list[Episode]:
        size = len(self._episodes)
        places = [divmod(index, size) for index in range(number * self._batch_size, (number + 1) * self._batch_size)]
        return [self._episodes[Random(f"{seed}/{epoch}").sample(range(size), size)[place]] for epoch, place in places]


def _cut(episode: Episode, queries: int) -> list[Episode]:
    starts = range(0, len(episode.query), queries)
    return [replace(episode, query=episode.query[start : start + queries]) for start in starts]


def _described_labels(own: Schema, given: Sequence[Label]) -> list[Label]:
    """The labels that have a description. Thresholds, values and patterns have no part in training."""
    shown = labels_of(own.examples)
    if unknown := [label.name for label in given if label.name not in shown]:
        raise InputError(f"no example has the label {excerpt(unknown[0])}, so there is nothing to train it on")
    joined = Schema(labels=(*own.labels, *given)).labels
    return [Label(label.name, label.description) for label in joined if label.description]
