"""Examples and episodes to train on, from paths, data sets or lists."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeGuard

from fstag.core.errors import InputError, located
from fstag.core.examples import DEFAULT_DOMAIN, Example, labels_of
from fstag.core.rows import in_domain
from fstag.core.schema import Episode
from fstag.episodes.sampling import sample_episodes
from fstag.io.files import is_stream
from fstag.io.frames import is_frame
from fstag.io.reading import PathLike, episodes_in, load_episodes, load_examples

# For each domain of examples that are given for validation, as `fstag train` draws them by default.
_DRAWN, _DRAWN_QUERIES = 20, 20


def domain_examples(source: object, keep_longest: bool = False) -> list[Example]:
    """Examples from what `load_examples` takes, or from a list of paths. A string in a list is a sentence."""
    if isinstance(source, str | os.PathLike):
        _refuse_descriptions(source)
    if not _is_list_of_paths(source):
        return load_examples(source, keep_longest=keep_longest)
    paths = [Path(path) for path in source]
    for path in paths:
        _refuse_descriptions(path)
    return [example for path in paths for example in file_examples(path, paths, keep_longest)]


def file_examples(path: Path, among: Sequence[Path], keep_longest: bool = False) -> list[Example]:
    """A file that names no domains is a domain of its own, apart from any namesake `among` the others."""
    examples = load_examples(path, keep_longest=keep_longest)
    if not labels_of(examples):
        raise InputError(f"{path}: it has no span to learn from")
    namesakes = [other for other in among if other.name == path.name]
    name = path.name if len(namesakes) == 1 else f"{path.name} ({namesakes.index(path) + 1})"
    return [in_domain(example, name) if example.domain == DEFAULT_DOMAIN else example for example in examples]


def check_episodes(source: object, for_training: bool = True) -> list[Episode]:
    """Episodes from an episode file, a list of such files, a Dataset or a list, each fit to be used.

    For validation, the source may hold examples instead, from which the same episodes are drawn each time.
    """
    if not for_training and _holds_examples(source):
        source = sample_episodes(domain_examples(source), shots=1, episodes=_DRAWN, queries=_DRAWN_QUERIES, seed=0)
    episodes = _episodes(source)
    if not episodes:
        raise InputError("there are no episodes")
    for position, episode in enumerate(episodes):
        with located(f"episode {position}"):
            _check_episode(episode, for_training)
    return episodes


def _holds_examples(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        return episodes_in(source) is None and not is_stream(Path(source))
    if isinstance(source, list | tuple):
        return any(map(_is_example_or_their_file, source[:1]))
    columns = source.columns if is_frame(source) else getattr(source, "column_names", None)
    return columns is not None and "support" not in columns


def _is_example_or_their_file(item: object) -> bool:
    if isinstance(item, os.PathLike):
        return _holds_examples(item)
    return isinstance(item, str | Example) or (isinstance(item, Mapping) and not item.keys() & {"support", "query"})


def _refuse_descriptions(path: PathLike) -> None:
    """Only its sentences are taken from an episode file, and each episode may describe a label in its own way."""
    if any(label.description for episode in episodes_in(path) or () for label in episode.labels):
        raise InputError(f"{path}: fresh episodes would lose its descriptions; use FixedEpisodes, or --fixed-episodes")


def _check_episode(episode: Episode, for_training: bool) -> None:
    schema = episode.schema
    schema.check_size()
    if not schema.labels:
        raise InputError("the support set has no span; mark at least one, as in 'fly to [Oslo](city)'")
    if not episode.query:
        raise InputError("it has no query")
    unknown = [label for label in labels_of(episode.query) if label not in schema.tag_set.labels]
    if for_training and unknown:
        raise InputError(f"a query has the label {unknown[0]!r}, which is in neither its support nor its labels")


def _episodes(source: object) -> list[Episode]:
    if _is_list_of_paths(source):
        return [episode for path in source for episode in load_episodes(path)]
    datasets = sys.modules.get("datasets")  # slow to import, and loaded already if the source is one of its own
    if datasets and isinstance(source, datasets.Dataset):
        return load_episodes([_with_names(row, source.features) for row in source.with_format(None)])
    return load_episodes(source)


def _with_names(value: Any, feature: Any) -> Any:
    """A cell of a Dataset, with the name of each `ClassLabel` in place of its id, however deep it lies."""
    if isinstance(value, list):
        return [_with_names(item, getattr(feature, "feature", None)) for item in value]
    if isinstance(value, dict) and isinstance(feature, dict):
        return {key: _with_names(item, feature[key]) for key, item in value.items()}
    if not (isinstance(value, int) and hasattr(feature, "names")):
        return value
    if not 0 <= value < len(feature.names):
        raise InputError(f"the tag id {value} is not among the {len(feature.names)} names of its ClassLabel")
    return feature.names[value]


def _is_list_of_paths(source: object) -> TypeGuard[Sequence[os.PathLike[str]]]:
    return isinstance(source, list | tuple) and bool(source) and all(isinstance(item, os.PathLike) for item in source)
