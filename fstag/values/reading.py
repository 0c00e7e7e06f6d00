"""Reading a text as a type, and finding the stretches of a text that can be read so."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

from fstag.core.errors import check_choice
from fstag.values.context import Context, Now, make_context

TYPES = ("date", "time", "datetime", "duration", "number", "percent", "money", "quantity", "phone")
_DIGITS = re.compile(r"\d(?:[\d./-]*\d)?")


@dataclass(frozen=True)
class Reading:
    value: Any
    rival: Any = None  # the other value, where the text reads in two ways

    @property
    def ambiguous(self) -> bool:
        return self.rival is not None


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    reading: Reading


def read_value(text: str, type: str, now: Now = None, locale: str | None = None) -> Any:
    """The value of `text` as a `type`, or None if the whole of it cannot be read so."""
    reading = read(text, type, make_context(now, locale))
    return reading.value if reading else None


def read(text: str, type: str, context: Context) -> Reading | None:
    check_choice("type", type, TYPES)
    try:
        if type == "date":
            return Reading(date.fromisoformat(text).isoformat())
        if type == "number" and _DIGITS.fullmatch(text):
            return Reading(int(text) if text.isdecimal() else float(text))
    except ValueError:
        pass
    return None


def find_values(text: str, type: str, now: Now = None, locale: str | None = None) -> list[Found]:
    context = make_context(now, locale, text)
    readings = ((match, read(match[0], type, context)) for match in _DIGITS.finditer(text))
    return [Found(*match.span(), reading) for match, reading in readings if reading]
