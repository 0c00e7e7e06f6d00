"""Taking items a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batches(items: Iterable[Item], size: Callable[[Item], int], budget: int, most: int = 0) -> Iterator[list[Item]]:
    """Each batch ends with the item that uses up the budget, or with its `most`-th. No item is read ahead."""
    batch, used = [], 0
    for item in items:
        batch.append(item)
        used += size(item)
        if used >= budget or len(batch) == most:
            yield batch
            batch, used = [], 0
    if batch:
        yield batch
