"""A redaction as users get it."""

from typing import Literal

from typing_extensions import TypedDict  # pydantic cannot describe typing's before Python 3.12

from fstag.jobs.redaction.hits import Cause

Style = Literal["label", "numbered", "fake"]


class Replacement(TypedDict):
    """A stretch of the original text, why it went, and what stands in its place."""

    start: int
    end: int
    label: str
    score: float
    cause: Cause
    replacement: str


class NearMiss(TypedDict):
    """A stretch of the original text that came close to being replaced, and why it was left."""

    start: int
    end: int
    label: str
    score: float
    reason: str


class Redacted(TypedDict):
    text: str


class Redaction(Redacted):
    """A redacted text. The offsets of its replacements and near misses count characters of the original."""

    replacements: list[Replacement]
    near_misses: list[NearMiss]
