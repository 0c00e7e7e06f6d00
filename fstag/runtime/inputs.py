"""What the pipeline takes as texts."""

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any, Literal, TypeVar

from fstag.core.batches import batches
from fstag.core.errors import InputTypeError, excerpt, located
from fstag.core.examples import Example, check_text, check_tokens

Shape = Literal["one", "batch", "stream"]

Result = TypeVar("Result")

# The most texts that are taken at a time, from a list and from a stream, and the characters that end such a batch.
BATCH, STREAM_BATCH = 4096, 256
_CHUNK_CHARACTERS = 200_000


def to_queries(inputs: Any, split: bool) -> tuple[Shape, Iterable[Example]]:
    """A batch is checked whole before any of it runs. A stream is checked as it comes."""
    if hasattr(inputs, "column_names"):
        raise InputTypeError(
            'expected texts, got a whole data set; pass a column such as dataset["text"], or use tag_dataset'
        )
    listed = isinstance(inputs, list | tuple)
    if isinstance(inputs, str) or (split and listed and inputs and isinstance(inputs[0], str)):
        return "one", [_query(inputs, split)]
    iterable = isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")
    if not iterable or isinstance(inputs, Mapping | Set | bytes) or hasattr(inputs, "columns"):
        raise InputTypeError(f"expected a text, or a list or generator of texts, got {excerpt(inputs)}")
    queries = _numbered(inputs, split)
    return ("batch", list(queries)) if hasattr(inputs, "__len__") else ("stream", queries)


def shaped(shape: Shape, results: Iterator[Result]) -> Result | list[Result] | Iterator[Result]:
    """The results in the shape that the inputs had."""
    return results if shape == "stream" else list(results) if shape == "batch" else next(results)


def chunked(queries: Iterable[Example], size: int) -> Iterator[list[Example]]:
    """Lists of up to `size` queries, and fewer where they are long."""
    return batches(queries, lambda query: len(query.text), _CHUNK_CHARACTERS, size)


def _numbered(inputs: Iterable[Any], split: bool) -> Iterator[Example]:
    for position, item in enumerate(inputs):
        with located(f"input {position}"):
            query = _query(item, split)
        yield query


def _query(item: Any, split: bool) -> Example:
    if split:
        tokens = check_tokens(item)
        return Example(check_text(" ".join(tokens)), tokens=tokens)
    if isinstance(item, list | tuple):
        raise InputTypeError(f"expected a text, got {excerpt(item)}; for lists of words, pass is_split_into_words=True")
    return Example(check_text(item))
