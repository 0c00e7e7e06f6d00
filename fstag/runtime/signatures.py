"""The types of what a tagger takes, and of results that have the shape of their inputs.

The decorators change nothing at run time. They give a method its overloads, which are written here once.
"""

# A string is a collection of strings too, so the overloads overlap. The first that fits is the right one.
# mypy: disable-error-code="overload-overlap"

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Literal,
    ParamSpec,
    Protocol,
    TypeAlias,
    TypeVar,
    Union,
    cast,
    overload,
)

from fstag.core.examples import Example
from fstag.core.labels import Label
from fstag.core.schema import Episode, Schema
from fstag.jobs.redaction.results import Redaction

if TYPE_CHECKING:
    import pandas
    import pydantic

Options = ParamSpec("Options")
Result = TypeVar("Result")

FilePath: TypeAlias = str | os.PathLike[str]
Words: TypeAlias = Sequence[str]

Inputs: TypeAlias = str | Iterable[str] | Iterable[Sequence[str]]
"""One text, or a list or generator of texts. With `is_split_into_words`, each text is a list of words."""

Examples: TypeAlias = Union[Iterable[str | Mapping[str, Any] | Example], "pandas.DataFrame", Schema]
"""Labelled texts: strings in markup or dicts, in a list or a Dataset; a data frame; or a Schema."""

Labels: TypeAlias = Iterable[str | Label] | Mapping[str, str | Mapping[str, Any] | None] | type["pydantic.BaseModel"]
"""A list of names, a dict from each name to its description or to a dict of its options, or a pydantic model."""

Episodes: TypeAlias = Iterable[Episode | Mapping[str, Any]]
"""Episodes, or dicts with a `support` and a `query`, in a list or a Dataset."""

OneOrEach: TypeAlias = Result | list[Result] | Iterator[Result]


class PerText(Protocol[Options, Result]):
    """One text gives one result, a generator gives an iterator, and any other collection gives a list."""

    @overload
    def __call__(self, inputs: str, *_: Options.args, **options: Options.kwargs) -> Result: ...
    @overload
    def __call__(self, inputs: Words, *, is_split_into_words: Literal[True], **options: Any) -> Result: ...
    @overload
    def __call__(self, inputs: Iterator[Words], *_: Options.args, **options: Options.kwargs) -> Iterator[Result]: ...
    @overload
    def __call__(self, inputs: Iterable[Words], *_: Options.args, **options: Options.kwargs) -> list[Result]: ...


class RedactionPerText(Protocol[Options]):
    """As `PerText`, where each result is a `Redaction` with `details`, and otherwise a string."""

    @overload
    def __call__(self, inputs: str, *, details: Literal[True], **options: Any) -> Redaction: ...
    @overload
    def __call__(
        self, inputs: Words, *, is_split_into_words: Literal[True], details: Literal[True], **options: Any
    ) -> Redaction: ...
    @overload
    def __call__(self, inputs: Iterator[Words], *, details: Literal[True], **options: Any) -> Iterator[Redaction]: ...
    @overload
    def __call__(self, inputs: Iterable[Words], *, details: Literal[True], **options: Any) -> list[Redaction]: ...
    @overload
    def __call__(self, inputs: Inputs, *, details: bool, **options: Any) -> Any: ...
    @overload
    def __call__(self, inputs: str, *_: Options.args, **options: Options.kwargs) -> str: ...
    @overload
    def __call__(self, inputs: Words, *, is_split_into_words: Literal[True], **options: Any) -> str: ...
    @overload
    def __call__(self, inputs: Iterator[Words], *_: Options.args, **options: Options.kwargs) -> Iterator[str]: ...
    @overload
    def __call__(self, inputs: Iterable[Words], *_: Options.args, **options: Options.kwargs) -> list[str]: ...


Method: TypeAlias = Callable[Concatenate[Any, Inputs, Options], object]


def per_text(result: type[Result]) -> Callable[[Method[Options]], PerText[Options, Result]]:
    return lambda method: cast(Any, method)


def redaction_per_text(method: Method[Options]) -> RedactionPerText[Options]:
    return cast(Any, method)
