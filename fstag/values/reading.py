"""Reading a whole text as a type."""

import re
from dataclasses import dataclass
from datetime import date, time
from typing import Any

from fstag.core.errors import check_choice, expect
from fstag.values import dates, times  # noqa: F401 - for their rules
from fstag.values.amounts import Money, Quantity
from fstag.values.context import Context, Now, make_context
from fstag.values.durations import Length
from fstag.values.grammar import Parser, Range
from fstag.values.lexicon import Token, lexicon, tokenise
from fstag.values.numbers import plain
from fstag.values.phones import read_phone

TYPES = ("date", "time", "datetime", "duration", "number", "percent", "money", "quantity", "phone")

_MOST_CHARACTERS, _MOST_TOKENS = 250, 48
_LANGUAGES = ("en", "de", "es")
_LANGUAGES_OF_MONTHS = ("fr", "it", "pt", "nl")
_LONGEST_WORD_IN_A_SHAPE = 2  # letters, as in PT5M
_INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_BLANKS = re.compile(r"\s{2,}|[\t\r\n]")
_FALSE_FRIENDS = {"once", "elf", "mar", "ago", "set", "die", "do", "so", "mil"}  # English words, with no value there


@dataclass(frozen=True)
class Reading:
    value: Any
    rival: Any = None  # the other value, where the text reads in two ways

    @property
    def ambiguous(self) -> bool:
        return self.rival is not None


def read_value(text: str, type: str, now: Now = None, locale: str | None = None) -> Any:
    """The value of `text` as plain JSON, or None if the whole of it cannot be read as that `type`.

    `type` is date, time, datetime, duration, number, percent, money, quantity or phone. "Tomorrow" counts from `now`,
    by default the present moment. `locale`, such as "en_GB", settles how 05/06/2026 and 1.234 are read.
    """
    reading = read(expect(text, str, "a string as the text"), type, make_context(now, locale, text))
    return reading.value if reading else None


def read(text: str, type: str, context: Context) -> Reading | None:
    check_choice("type", type, TYPES)
    if len(text) > _MOST_CHARACTERS:
        return None
    text = _BLANKS.sub(" ", _INVISIBLE.sub("", text)).strip()
    if type == "phone":
        number = read_phone(text, context)
        return Reading(number) if number else None

    root, tokens = root_of(type), tokenise(text)
    if len(tokens) > _MOST_TOKENS:
        return None
    long_words = [key for key, _, _ in tokens if len(key) > _LONGEST_WORD_IN_A_SHAPE and key.isalpha()]
    for rank, locale in enumerate(locales_to_try(type, context)):
        if rank == 1 and not is_worth_another_language(tokens):
            break
        words = lexicon(root, locale)
        if not all(map(words.knows, long_words)):
            continue
        _, run = next(words.runs(text, tokens, context, loose=True))
        if run and len(run) == len(tokens):
            matches = Parser(root, run, context, loose=True).matches(root, 0)
            if values := [value for value, end in matches if end == len(run)]:
                return reading_of(values)
    return None


def root_of(type: str) -> str:
    """The symbol of the rules for a whole value."""
    return f"A_{type.upper()}"


def locales_to_try(type: str, context: Context) -> list[str]:
    """The text's own first. A value is read in one language throughout, since "billion" or "half eight" differ."""
    own = context.locale.name if context.locale else context.language or "en"
    others = _LANGUAGES + (_LANGUAGES_OF_MONTHS if type in ("date", "datetime") else ())
    return [own, *(language for language in others if language != own.partition("_")[0])]


def is_worth_another_language(tokens: list[Token]) -> bool:
    if len(tokens) == 1 and tokens[0].key in _FALSE_FRIENDS:
        return False
    return any(token.key.isalpha() for token in tokens)


def reading_of(values: list[Any]) -> Reading:
    """From the values that the rules give for one stretch, the likeliest first."""
    first, *others = map(_as_json, values)
    return Reading(first, next((other for other in others if other != first), None))


def _as_json(value: Any) -> Any:
    match value:
        case Range(first, last):
            return {"from": _as_json(first), "to": _as_json(last)}
        case Money(amount, currency):
            return {"amount": plain(amount), "currency": currency}
        case Quantity(amount, unit):
            return {"amount": plain(amount), "unit": unit}
        case Length():
            return plain(value.seconds)
        case date() | time():
            return value.isoformat()
    return plain(value)
