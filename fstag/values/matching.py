"""Where a text says in its own words what a cell of a table holds: 2026-03-14 finds "March 14"."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from fstag.core.words import Offsets
from fstag.values.context import Context, make_context
from fstag.values.finding import Found, find_values
from fstag.values.reading import Reading, read

_BARE_NUMBERS = re.compile(r"-?[\d.,]+(?: to -?[\d.,]+)?")
_TYPES_OF_A_NUMBER = ("number", "duration")
_OTHER_TYPES = ("datetime", "date", "time", "money", "percent", "quantity", "duration", "phone")


def places_of_value(cell: str, text: str, type: str | None = None, now: datetime | None = None) -> list[Offsets]:
    """The stretches of `text` with the value of `cell`, as `type` or else as the first type that has any.

    Without `now`, "tomorrow" is no cell's value, so that the result does not depend on the day.
    """
    is_number = _BARE_NUMBERS.fullmatch(cell) is not None
    context = make_context(now, document=cell)
    for each in (type,) if type else _TYPES_OF_A_NUMBER if is_number else _OTHER_TYPES:
        wanted = read(cell, "number" if is_number else each, context)
        if wanted is None:
            continue
        for candidates in _candidates(text, each, wanted.value, context, now):
            for side in ("value", "rival"):
                if same := [found for found in candidates if _agrees(getattr(found.reading, side), wanted)]:
                    return [(found.start, found.end) for found in same]
    return []


def _candidates(text: str, type: str, value: Any, context: Context, now: datetime | None) -> Iterator[list[Found]]:
    if type not in ("date", "datetime"):
        yield find_values(text, type, context.now)
        return
    if now:
        yield find_values(text, type, now)
    # "March 14" names that date on the day itself and on the day before, whereas "today" does not.
    day = datetime.fromisoformat(value["from"] if isinstance(value, dict) else value).date()
    eve = {(found.start, found.reading.value == value) for found in find_values(text, type, day - timedelta(1))}
    yield [found for found in find_values(text, type, day) if (found.start, found.reading.value == value) in eve]


def _agrees(value: Any, wanted: Reading) -> bool:
    return value is not None and (_same(value, wanted.value) or _same(value, wanted.rival))


def _same(value: Any, wanted: Any) -> bool:
    """A currency or a unit counts only where both have one."""
    if not isinstance(value, dict):
        return bool(value == wanted)
    if "from" in value:
        return isinstance(wanted, dict) and all(_same(value[end], wanted.get(end)) for end in value)
    if not isinstance(wanted, dict):
        return bool(value["amount"] == wanted)
    return value.keys() == wanted.keys() and all(
        None in (value[key], wanted[key]) or value[key] == wanted[key] for key in value
    )
