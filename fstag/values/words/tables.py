"""The form of a table of words."""

from collections.abc import Container, Iterator
from typing import Any, Literal, NamedTuple

# A symbol has spellings, with ", " between them. One in capitals has spellings for each of its values.
Table = dict[str, str | dict[Any, str]]
Form = Literal["count", "rank", "part"]  # five, fifth, fifths


class NumberWord(NamedTuple):
    value: int
    form: Form = "count"
    multiplies: bool = False  # like "hundred", and unlike "doscientos"
    plural: bool = False  # "millions" alone is no number


class Feast(NamedTuple):
    days_after_easter: int


def entries(table: Table, symbols: Container[str]) -> Iterator[tuple[str, Any, str]]:
    for symbol, words in table.items():
        if symbol in symbols:
            for value, spellings in words.items() if isinstance(words, dict) else [(None, words)]:
                yield from ((symbol, value, spelling) for spelling in spellings.split(", "))


def numbered(words: str, first: int, step: int = 1) -> dict[int, str]:
    """Words in a row, with "/" between the spellings of one value."""
    return {first + index * step: word.replace("/", ", ") for index, word in enumerate(words.split())}


def with_endings(stems: dict[int, str], *endings: str) -> dict[int, str]:
    return {
        value: ", ".join(stem + ending for stem in spellings.split(", ") for ending in endings)
        for value, spellings in stems.items()
    }


def number_words(
    words: dict[int, str], form: Form = "count", multiplies: bool = False, plural: bool = False
) -> dict[tuple[NumberWord], str]:
    """Each value is a tuple, since a compound holds several number words."""
    return {(NumberWord(value, form, multiplies, plural),): spellings for value, spellings in words.items()}
