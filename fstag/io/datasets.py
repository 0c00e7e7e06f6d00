"""The bridge to the `datasets` library, which is slow to import: import this module only where it is needed."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import datasets
import pyarrow.parquet

from fstag.core import limits
from fstag.core.errors import InputError, excerpt, located
from fstag.core.examples import Example
from fstag.core.labels import labels_to_plain
from fstag.core.rows import TAG_KEYS, to_row
from fstag.core.schema import Episode

_STRING, _INTEGER = datasets.Value("string"), datasets.Value("int64")
_EXAMPLE = {
    "text": _STRING,
    "spans": datasets.List({"start": _INTEGER, "end": _INTEGER, "label": _STRING}),
    "tokens": datasets.List(_STRING),
    "domain": _STRING,
    "intent": _STRING,
}
_PARQUET_BATCH_ROWS = 256
_NAMED_KEYS = (*TAG_KEYS, "spans", "entities", "domain", "intent")
_EPISODE = {"domain": _STRING, "support": datasets.List(_EXAMPLE), "query": datasets.List(_EXAMPLE)}


def named_rows(dataset: datasets.Dataset | datasets.IterableDataset) -> Iterator[tuple[str, dict[str, Any]]]:
    """A Dataset's rows and their places, with the names of its `ClassLabel`s in place of their ids."""
    features = {key: feature for key, feature in (dataset.features or {}).items() if key in _NAMED_KEYS}
    for position, row in enumerate(dataset.with_format(None)):
        with located(f"row {position}"):
            named = {key: _named(row[key], feature) for key, feature in features.items()}
        yield f"row {position}", row | named


def read_parquet(raw: bytes, check_count: Callable[[int], None]) -> datasets.Dataset:
    """With the features that `datasets` stores in the file, such as the names of tag ids."""
    batches, unpacked = [], 0
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(raw))
        check_count(file.metadata.num_rows)
        # A value that repeats is stored once, so only reading shows the size.
        for batch in file.iter_batches(_PARQUET_BATCH_ROWS):
            unpacked += batch.nbytes
            limits.check_limit(unpacked, limits.FILE_BYTES, "or more bytes when unpacked")
            batches.append(batch)
        return datasets.Dataset(pyarrow.Table.from_batches(batches, file.schema_arrow), fingerprint="parquet")
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"it is a damaged Parquet file: {error}") from None


def read_saved(folder: Path, split: str) -> datasets.Dataset:
    """What `save_to_disk` wrote."""
    try:
        saved = datasets.load_from_disk(str(folder.resolve()))
    except (pyarrow.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"it is a damaged folder of save_to_disk: {error}") from None
    if not isinstance(saved, datasets.DatasetDict):
        return saved
    if split not in saved:
        raise InputError(f"it has no split {excerpt(split)}; give the subfolder of one of {excerpt(list(saved), 200)}")
    return saved[split]


def examples_dataset(examples: Iterable[Example]) -> datasets.Dataset:
    return datasets.Dataset.from_list([to_row(example) for example in examples], datasets.Features(_EXAMPLE))


def episodes_dataset(episodes: Iterable[Episode]) -> datasets.Dataset:
    """If any episode has labels of its own, a `labels` column holds them as JSON."""
    listed = list(episodes)
    columns = {
        "domain": [episode.domain for episode in listed],
        "support": [list(map(to_row, episode.support)) for episode in listed],
        "query": [list(map(to_row, episode.query)) for episode in listed],
    }
    features = dict(_EPISODE)
    if any(episode.labels for episode in listed):
        columns["labels"] = [json.dumps(labels_to_plain(episode.labels)) for episode in listed]
        features["labels"] = _STRING
    return datasets.Dataset.from_dict(columns, datasets.Features(features))


def _named(value: Any, feature: Any) -> Any:
    if isinstance(value, list):
        return [_named(item, getattr(feature, "feature", None)) for item in value]
    if isinstance(value, dict) and isinstance(feature, dict):
        return {key: _named(item, feature.get(key)) for key, item in value.items()}
    if value is None or not isinstance(feature, datasets.ClassLabel):
        return value
    if not 0 <= value < len(feature.names):
        raise InputError(f"the tag id {value} is not among the {len(feature.names)} names of its ClassLabel")
    return feature.names[value]
