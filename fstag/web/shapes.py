"""The answers, as the OpenAPI document describes them."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict  # pydantic cannot describe typing's before Python 3.12


class Span(TypedDict):
    """Offsets count code points. `value` is the span's typed or canonical value, and `group` numbers its record."""

    entity_group: str
    score: float
    word: str
    start: int
    end: int
    value: NotRequired[Any]
    group: NotRequired[int]


class Reason(TypedDict):
    """Why one field needs a look."""

    label: str
    reason: str
    group: NotRequired[int]
    detail: NotRequired[str]


class Extraction(TypedDict):
    """`review` is empty if nothing is in doubt. `doubt` estimates how many values are wrong or missing."""

    data: dict[str, Any]
    review: list[Reason]
    doubt: float
    entities: list[Span]


class Health(TypedDict):
    status: Literal["ok"]
    version: str
    labels: list[str]
    intents: list[str]
