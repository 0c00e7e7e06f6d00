"""A span as users get it."""

from typing import Any, NotRequired

from typing_extensions import TypedDict  # pydantic cannot describe typing's before Python 3.12


class Entity(TypedDict):
    """A span, where `text[start:end] == word`. The offsets count code points.

    Args:
        value: For a label with a `type`, the span read as that type, or None if it cannot be read. For any other
            label, the canonical value that the span spells, if it spells one.
        group: For a label in a `record`, the place of the span's record in that record's list, from 0.
    """

    entity_group: str
    score: float
    word: str
    start: int
    end: int
    value: NotRequired[Any]
    group: NotRequired[int]
