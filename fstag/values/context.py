"""What a reading depends on besides its own words: the present moment, the locale, and the rest of the document."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cached_property
from typing import NamedTuple

from fstag.core.errors import InputError, excerpt, expect
from fstag.values.locales import Conventions, conventions_of

Now = datetime | date | str | None

_LANGUAGE_OF = {
    word: language
    for language, words in {
        "en": "the and of for is to with please you your we our this invoice",
        "de": "der das und ist nicht mit für von bis wir sie ich bitte uhr rechnung datum betrag millionen",
        "es": "el los las y del para por con una que usted factura fecha importe millones",
    }.items()
    for word in words.split()
}
_FREQUENT_WORD = re.compile(rf"\b(?:{'|'.join(_LANGUAGE_OF)})\b")
_LANGUAGE_SAMPLE = 5000  # characters
_NUMERIC_DATE = re.compile(r"(?<![\d./])(\d\d?)([./-])(\d\d?)\2(?:\d{4}|\d\d)(?![./]?\d)")
_ENGLISH_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\b"
_WRITTEN_DATE = re.compile(rf"\b(?:(\d\d?)(?:st|nd|rd|th)?[ -]{_ENGLISH_MONTH}|{_ENGLISH_MONTH}\.? \d\d?(?!\d))")
_SHOWS_DECIMAL_MARK = {
    mark: re.compile(
        rf"(?<![\d.,])(?:\d{{1,3}}(?:[{other}]\d{{3}})+[{mark}]\d+|\d{{1,3}}(?:[{other}]\d{{3}}){{2,}}"
        rf"|\d+[{mark}]\d\d?)(?![.,]?\d| ?(?:Uhr|[ap]\.?m\b))"
    )
    for mark, other in (".,", ",.")
}
_EUROS_WITH_POINT = re.compile(r"\d\.\d{3} ?(?:€|EUR|[Ee]uro)|(?:€|EUR) ?\d{1,3}\.\d{3}(?!\d)")
_CLEAR_MAJORITY = 3  # times as many


class DayOrder(NamedTuple):
    day_first: bool | None  # None where nothing speaks for either order
    certain: bool


class DecimalMark(NamedTuple):
    mark: str
    doubted: str  # the marks that could as well be the other kind when three digits follow


@dataclass(frozen=True)
class Context:
    now: datetime
    locale: Conventions | None = None
    document: str = field(default="", repr=False)

    @property
    def today(self) -> date:
        return self.now.date()

    @cached_property
    def language(self) -> str | None:
        """The locale's, or else the one whose small words the document uses most."""
        if self.locale:
            return self.locale.language
        words = _FREQUENT_WORD.findall(self.document[:_LANGUAGE_SAMPLE].lower())
        return Counter(_LANGUAGE_OF[word] for word in words).most_common(1)[0][0] if words else None

    @cached_property
    def day_order(self) -> DayOrder:
        """How to read 05/06/2026. A locale decides, but is in doubt where the document has dates the other way."""
        pairs = [(int(first), int(second)) for first, _, second in _NUMERIC_DATE.findall(self.document)]
        shown = {first > second for first, second in pairs if 0 < min(first, second) <= 12 < max(first, second) <= 31}
        if self.locale:
            return DayOrder(self.locale.day_first, certain=shown <= {self.locale.day_first})
        if len(shown) == 1:
            return DayOrder(shown.pop(), certain=True)
        if self.language in ("de", "es"):
            return DayOrder(True, certain=self.language == "de" and not shown)
        written = {bool(day) for day in _WRITTEN_DATE.findall(self.document)}
        return DayOrder(written.pop() if len(written) == 1 else None, certain=False)

    @cached_property
    def decimal_mark(self) -> DecimalMark:
        """How to read 1.234 and 1,234. A locale decides, but is in doubt where the document has the other mark."""
        points, commas = (len(_SHOWS_DECIMAL_MARK[mark].findall(self.document)) for mark in ".,")
        shown = "." if points > _CLEAR_MAJORITY * commas else "," if commas > _CLEAR_MAJORITY * points else None
        if self.locale:
            return DecimalMark(self.locale.decimal_mark, "" if shown in (None, self.locale.decimal_mark) else ".,")
        if self.language == "de":  # where 1.2 is as likely the number of a section
            return DecimalMark(",", ".," if shown == "." else "")
        if shown:
            return DecimalMark(shown, "")
        if self.language == "es" or commas > points or _EUROS_WITH_POINT.search(self.document):
            return DecimalMark(",", ".,")
        groups_by_comma = not commas and (self.language == "en" or any(sign in self.document for sign in "$£"))
        return DecimalMark(".", "." if groups_by_comma else ".,")

    @property
    def counts_24_hours(self) -> bool:
        return self.locale.counts_24_hours if self.locale else self.language == "de"


def make_context(now: Now = None, locale: str | None = None, document: str = "") -> Context:
    conventions = None if locale is None else conventions_of(expect(locale, str, "a locale such as 'en_GB'"))
    return Context(_moment(now), conventions, document)


def _moment(now: Now) -> datetime:
    """The time on the writer's own clock, which is what "tomorrow" counts from."""
    if now is None:
        return datetime.now().replace(microsecond=0)
    if isinstance(expect(now, date | str, "a datetime, a date or an ISO 8601 string for now"), str):
        try:
            now = datetime.fromisoformat(str(now).strip())
        except ValueError:
            raise InputError(f"now must be like 2026-03-02 or 2026-03-02T09:30, got {excerpt(now)}") from None
    assert isinstance(now, date)
    return datetime.combine(now, now.time().replace(microsecond=0) if isinstance(now, datetime) else time())
