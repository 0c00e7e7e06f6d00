"""From the options of `fstag train` to settings and episodes. It needs no torch, so a mistake shows at once."""

import json
import math
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fstag.core.errors import InputError, excerpt, located
from fstag.core.schema import Episode
from fstag.episodes.loading import check_episodes, file_examples
from fstag.episodes.sampling import sample_episodes
from fstag.episodes.sources import EpisodeSource, FixedEpisodes, FreshEpisodes
from fstag.io.reading import episodes_in

PAIRWISE_BY_DEFAULT = ("ltapnet",)
NAMES_ALONE_BY_DEFAULT = ("evidence",)
# What is drawn from a file of examples where fixed episodes are wanted, as in the papers' files.
FIXED_EPISODES, FIXED_QUERIES = 100, 20
# The share of episodes with labels that have no example, for a model that is to tag from names alone.
WITHHELD = 0.5


def parse_settings(pairs: Sequence[str]) -> dict[str, Any]:
    """`name=value` pairs as a model's settings. A value is JSON (0.5, false, null) or else a string."""
    settings = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"expected a setting as name=value, got {excerpt(pair)}")
        try:
            settings[name] = json.loads(value.lower() if value in ("True", "False") else value)
        except json.JSONDecodeError:
            settings[name] = value
    return settings


@dataclass(frozen=True)
class EpisodeShape:
    """
    Args:
        names_alone: The model can tag a label that has a name and no example.
        names_asked_for: A setting says so, which would be pointless with no such label to learn from.
    """

    shots: Sequence[int]
    queries: int
    batch_size: int
    names_alone: bool
    names_asked_for: bool

    @classmethod
    def for_model(
        cls, kind: str, settings: Mapping[str, Any], shots: Sequence[int] | None, queries: int | None, batch_size: int
    ) -> "EpisodeShape":
        """A pair-wise model encodes every query with every support sentence, so its default episodes are smaller."""
        pairwise = settings.get("pairwise", kind in PAIRWISE_BY_DEFAULT)
        usual_shots, usual_queries = ((1,), 4) if pairwise else ((1, 1, 2, 5), 12)
        queries = usual_queries if queries is None else queries
        asked = settings.get("names_alone") is True
        return cls(shots or usual_shots, queries, batch_size, asked or kind in NAMES_ALONE_BY_DEFAULT, asked)


def fresh_episodes(paths: Sequence[Path], shape: EpisodeShape, keep_longest: bool) -> EpisodeSource:
    withheld = WITHHELD if shape.names_alone else 0.0
    return FreshEpisodes(
        paths, shape.shots, shape.queries, shape.batch_size, withheld=withheld, keep_longest=keep_longest
    )


def fixed_episodes(paths: Sequence[Path], shape: EpisodeShape, seed: int, keep_longest: bool) -> EpisodeSource:
    episodes = [
        episode for path in paths for episode in _episodes_of(path, shape.shots, FIXED_EPISODES, seed, keep_longest)
    ]
    all_shown = all(len(episode.schema.shown_labels) == len(episode.schema.labels) for episode in episodes)
    if all_shown and shape.names_asked_for:
        raise InputError("names_alone needs episodes in which a label has no example; leave out --fixed-episodes")
    if all_shown and shape.names_alone:
        warnings.warn(
            "every label of these episodes has an example, so the model will not learn to tag from names alone; "
            "for that, leave out --fixed-episodes",
            stacklevel=2,
        )
    return FixedEpisodes(episodes, shape.queries, shape.batch_size)


def validation_episodes(path: Path, count: int, seed: int, keep_longest: bool) -> list[Episode]:
    """The first `count` episodes of each domain."""
    by_domain = defaultdict(list)
    for episode in _episodes_of(path, (1,), count, seed, keep_longest):
        by_domain[episode.domain].append(episode)
    with located(path):
        return check_episodes([episode for own in by_domain.values() for episode in own[:count]], for_training=False)


def _episodes_of(path: Path, shots: Sequence[int], count: int, seed: int, keep_longest: bool) -> list[Episode]:
    """An episode file's episodes, or about `count` per domain drawn from any other file."""
    if (stored := episodes_in(path)) is not None:
        return stored
    examples, distinct = file_examples(path, [path], keep_longest), sorted(set(shots))
    share = math.ceil(count / len(distinct))
    return [episode for size in distinct for episode in sample_episodes(examples, size, share, FIXED_QUERIES, seed)]
