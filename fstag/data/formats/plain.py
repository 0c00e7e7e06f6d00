"""Markup text: one example per line."""

from collections.abc import Iterator

from fstag.data.errors import located
from fstag.data.examples import Example
from fstag.data.formats.source import Source
from fstag.data.markup import parse_markup


def recognises(source: Source) -> bool:
    return True


def read(source: Source) -> Iterator[Example]:
    for number, line in source.lines:
        if line.strip():
            with located(f"line {number}"):
                example = parse_markup(line.strip())
            yield example
