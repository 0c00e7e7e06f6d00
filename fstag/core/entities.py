"""A span as users get it."""

from typing import NotRequired, TypedDict


class Entity(TypedDict):
    """A span. `text[start:end] == word`, and `value` is there if it spells one of its label's canonical values."""

    entity_group: str
    score: float
    word: str
    start: int
    end: int
    value: NotRequired[str]
