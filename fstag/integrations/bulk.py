"""Tagging a data set, on one process or shared among several."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import datasets
import xxhash

from fstag.core.entities import Entity
from fstag.core.errors import InputError, check_count, expect, located

TagTexts = Callable[[list[str]], list[list[Entity]]]
Rows = TypeVar("Rows", datasets.Dataset, datasets.IterableDataset)

_ENTITY = {
    "entity_group": datasets.Value("string"),
    "score": datasets.Value("float64"),
    "word": datasets.Value("string"),
    "start": datasets.Value("int64"),
    "end": datasets.Value("int64"),
}


def tag_dataset(
    tagger: TagTexts,
    dataset: Rows,
    column: str = "text",
    output: str = "entities",
    batch_size: int = 2000,
    *,
    split_between_processes: bool = False,
) -> Rows:
    """Add a column of spans with `map`, lazily if the data set streams. The tagger must have its labels bound.

    A null is an empty text. If any label gives its spans a `value` or a `group`, every span has one, which may be null.

    Args:
        split_between_processes: Every process of torch's process group makes this call on the same rows. Each tags
            its share of every batch, and all end with all rows in order. Otherwise a process tags its rows alone.
    """
    expect(dataset, datasets.Dataset | datasets.IterableDataset, "a Dataset or an IterableDataset")
    check_count("batch_size", batch_size)
    shared = expect(split_between_processes, bool, "True or False for split_between_processes")
    optional = _optional_keys(tagger)

    def tag(cells: Sequence[str | None], rows: list[int]) -> dict[str, Any]:
        texts = ["" if cell is None else cell for cell in cells]
        with located(f"in the batch from row {rows[0]}"):
            found = _tag_together(tagger, texts) if shared else tagger(texts)
        if optional:
            return {output: [[{**dict.fromkeys(optional), **entity} for entity in entities] for entities in found]}
        return {output: found}

    def check_and_tag(batch: Mapping[str, Sequence[Any]], rows: list[int]) -> dict[str, Any]:
        _check_columns(list(batch), column, output)
        return tag(batch[column], rows)

    options: dict[str, Any] = {"batched": True, "batch_size": batch_size, "with_indices": True}
    if dataset.features is None:  # a stream whose columns show only as it is read
        return dataset.map(check_and_tag, **options)
    _check_columns(dataset.column_names, column, output)
    # Without stated features, a first batch with no span would fix the column's type as null.
    options["features"] = datasets.Features({**dataset.features, output: datasets.List(_ENTITY | optional)})
    if isinstance(dataset, datasets.Dataset):
        options["new_fingerprint"] = uuid.uuid4().hex  # otherwise the whole model is pickled to be hashed
    return dataset.map(tag, input_columns=column, **options)


def _check_columns(columns: list[str], column: str, output: str) -> None:
    if column not in columns:
        raise InputError(f"there is no column {column!r} among {columns}")
    if output in columns:
        raise InputError(f"there is already a column {output!r}; choose another with output=")


def _optional_keys(tagger: TagTexts) -> dict[str, Any]:
    """The types of the keys that only some spans have."""
    labels = tagger.schema.labels if hasattr(tagger, "schema") else ()
    keys: dict[str, Any] = {}
    if any(label.type for label in labels):
        keys["value"] = datasets.Json()
    elif any(value.canonical is not None for label in labels for value in label.values):
        keys["value"] = datasets.Value("string")
    if any(label.record for label in labels):
        keys["group"] = datasets.Value("int64")
    return keys


def _tag_together(tagger: TagTexts, texts: list[str]) -> list[list[Entity]]:
    """Process r of n tags texts r, r + n and so on."""
    from torch import distributed

    if not distributed.is_initialized():
        return tagger(texts)
    processes = distributed.get_world_size()
    digest = xxhash.xxh3_64_hexdigest(ascii(texts).encode())
    gathered: list[Any] = [None] * processes
    distributed.all_gather_object(gathered, (digest, tagger(texts[distributed.get_rank() :: processes])))
    if any(other != digest for other, _ in gathered):
        raise InputError("the processes hold different rows; leave out split_between_processes, and each tags its own")
    shares = [share for _, share in gathered]
    return [shares[row % processes][row // processes] for row in range(len(texts))]
