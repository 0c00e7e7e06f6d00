"""Finding a value in a text, for corpora that give values without offsets."""

import re

from fstag.core.examples import Span
from fstag.core.words import Offsets


def whole_words(text: str, value: object) -> list[Offsets]:
    """Where the value stands, in any case, but not as part of a word or of a number such as 1.5 or 10:30."""
    wanted = re.escape(str(value).strip())
    if not wanted:
        return []
    pattern = rf"(?<!\w)(?<!\d[.,:/-]){wanted}(?!\w|[.,:/-]\d)"
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]


def found_once(text: str, value: object, label: str) -> list[Span]:
    """The value's span, if it has a label and stands in the text exactly once."""
    places = whole_words(text, value) if label else []
    return [Span(*places[0], label)] if len(places) == 1 else []


def substrings(text: str, value: object) -> list[Offsets]:
    """Where the value stands, but not as part of a number: for languages that do not set it off with blanks."""
    return [match.span() for match in re.finditer(rf"(?<!\d){re.escape(str(value))}(?!\d)", text)]
