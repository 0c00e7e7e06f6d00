"""One text, with what is worked out about it once: its lines, and how its values read."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import TypeGuard, cast

from fstag.core.errors import InputError
from fstag.core.words import Offsets
from fstag.jobs.records.layout import Layout
from fstag.values import Context, Found, Now, Reading, find_values, make_context, read


class Document:
    """
    Args:
        tokens: Where the caller's own words lie, if the text came split. Spans must then be made of whole ones.
    """

    def __init__(self, text: str, now: Now = None, locale: str | None = None, tokens: Sequence[Offsets] = ()) -> None:
        self.text, self._now, self._locale, self._tokens = text, now, locale, tokens
        self._readings: dict[tuple[str, str], Reading | None] = {}
        self._values: dict[str, list[Found]] = {}

    def read(self, words: str, kind: str) -> Reading | None:
        if (words, kind) not in self._readings:
            self._readings[words, kind] = read(words, kind, self._context)
        return self._readings[words, kind]

    def values(self, kind: str) -> list[Found]:
        """The longest stretches that read as this type and could be spans, in text order."""
        if kind not in self._values:
            found = find_values(self.text, kind, self._now, self._locale)
            self._values[kind] = [value for value in found if self.may_be_span(value.start, value.end)]
        return self._values[kind]

    def values_in(self, kind: str, start: int, end: int) -> list[Found]:
        """Those that overlap this stretch."""
        values = self.values(kind)
        first = bisect_right(values, start, key=lambda value: value.end)
        return values[first : bisect_left(values, end, key=lambda value: value.start)]

    def may_be_span(self, start: int, end: int) -> bool:
        starts, ends = self._token_edges
        return not self._tokens or (start in starts and end in ends)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.text)

    @cached_property
    def _context(self) -> Context:
        return make_context(self._now, self._locale, self.text)

    @cached_property
    def _token_edges(self) -> tuple[set[int], set[int]]:
        return {start for start, _ in self._tokens}, {end for _, end in self._tokens}


def is_one_for_each(now: Now | Iterable[Now]) -> TypeGuard[Iterable[Now]]:
    return isinstance(now, Iterable) and not isinstance(now, str | bytes | Mapping)


def each_now(now: Now | Iterable[Now]) -> Iterator[Now]:
    """A `now` for one text after another, from one for all of them or from one for each."""
    if is_one_for_each(now):
        yield from now
        raise InputError("there are more texts than values of now; give one for each text, or one for all")
    yield from repeat(cast(Now, now))
