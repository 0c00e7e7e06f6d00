"""Lengths of time."""

from datetime import date, timedelta
from fractions import Fraction
from typing import NamedTuple, TypeVar

from dateutil.relativedelta import relativedelta

from fstag.values.amounts import with_unit
from fstag.values.context import Context
from fstag.values.grammar import Range, alias, ranges, rule, shape
from fstag.values.numbers import Number

Moment = TypeVar("Moment", bound=date)

DAY = 24 * 3600
_SECONDS: dict[str, Number] = {
    "millisecond": Fraction(1, 1000),
    "second": 1,
    "minute": 60,
    "quarter hour": 900,
    "hour": 3600,
    "day": DAY,
    "working day": DAY,
    "week": 7 * DAY,
    "fortnight": 14 * DAY,
    "month": 30 * DAY,
    "year": 365 * DAY,
    "decade": 3650 * DAY,
    "century": 36500 * DAY,
}
_MONTHS = {"month": 1, "year": 12, "decade": 120, "century": 1200}
_NEXT_SMALLER = {"hour": "minute", "minute": "second"}
_WORKING_DAYS_A_WEEK = 5


class Term(NamedTuple):
    amount: Number
    unit: str


class Length(NamedTuple):
    terms: tuple[Term, ...]  # the largest unit first

    @property
    def seconds(self) -> Number:
        return sum(count * _SECONDS[unit] for count, unit in self.terms)

    @property
    def is_whole_days(self) -> bool:
        return all(_SECONDS[unit] >= DAY for _, unit in self.terms) and self.seconds % DAY == 0

    def added_to(self, moment: Moment, sign: int = 1) -> Moment:
        """By the calendar, so that a month after 31 January is the end of February."""
        for count, unit in self.terms:
            if unit in _MONTHS:
                months, rest = divmod(count * _MONTHS[unit], 1)
                moment += sign * relativedelta(months=int(months), days=int(rest * 30))
            elif unit == "working day":
                moment = _working_days_later(moment, int(count), sign)
            else:
                moment += sign * timedelta(seconds=float(count * _SECONDS[unit]))
        return moment


def _working_days_later(moment: Moment, count: int, sign: int) -> Moment:
    weeks = max(count - 1, 0) // _WORKING_DAYS_A_WEEK
    moment += timedelta(weeks=sign * weeks)
    for _ in range(count - weeks * _WORKING_DAYS_A_WEEK):
        moment += timedelta(days=sign)
        while moment.weekday() >= _WORKING_DAYS_A_WEEK:
            moment += timedelta(days=sign)
    return moment


def _length(count: Number, unit: str) -> Length:
    return Length((Term(count, unit),))


@rule("TERM", "a? WHOLE? TIME_UNIT and FRACTION")
def _and_a_half(context: Context, whole: int | None, unit: str, fraction: Fraction) -> Term | None:
    return Term((whole or 1) + fraction, unit) if fraction < 1 else None


rule("TERM", "SIZE more|-? TIME_UNIT", "FIGURE of? a|-? TIME_UNIT")(lambda context, count, unit: Term(count, unit))
rule("TERM", "a|whole TIME_UNIT")(lambda context, unit: Term(1, unit))
rule("TERM", "a? TIME_WORD")(lambda context, term: Term(*term))
rule("LENGTH", "TERM")(lambda context, term: Length((term,)))


@rule("LENGTH", "LENGTH ,? and? TERM")
def _smaller_term(context: Context, length: Length, term: Term) -> Length | None:
    is_smaller = _SECONDS[term.unit] < _SECONDS[length.terms[-1].unit]
    return Length((*length.terms, term)) if is_smaller and length.terms[-1].amount.denominator == 1 else None


alias("DURATION", "LENGTH")


@rule("DURATION", "WHOLE TIME_UNIT and? WHOLE", loose=True)
def _hour_thirty(context: Context, whole: int, unit: str, rest: int) -> Length | None:
    return Length((Term(whole, unit), Term(rest, _NEXT_SMALLER[unit]))) if unit in _NEXT_SMALLER and rest < 60 else None


@shape("STOPWATCH", r"(\d{1,3})(?::|h)([0-5]\d)(?::([0-5]\d))?")
def _stopwatch(context: Context, first: str, second: str, third: str | None) -> tuple[int, ...]:
    return tuple(int(field) for field in (first, second, third) if field)


@rule("DURATION", "STOPWATCH TIME_UNIT")
@rule("DURATION", "STOPWATCH TIME_UNIT?", loose=True)
def _on_a_stopwatch(context: Context, fields: tuple[int, ...], unit: str | None) -> list[Length]:
    """With no unit, 1:30 may be hours or minutes."""
    layouts = [("hour", "minute", "second"), ("minute", "second")]
    return [
        Length(tuple(map(Term, fields, units)))
        for units in layouts
        if unit in (None, units[0]) and len(units) >= len(fields)
    ]


_ISO_COUNT = r"(?:(\d{1,6})%s)?"
_ISO_UNITS = ("year", "month", "week", "day", "hour", "minute", "second")


@shape(
    "ISO_LENGTH",
    rf"P{''.join(_ISO_COUNT % letter for letter in 'YMWD')}(?:T{''.join(_ISO_COUNT % letter for letter in 'HMS')})?",
    first="p",
)
def _iso_length(context: Context, *counts: str | None) -> Length | None:
    terms = tuple(Term(int(count), unit) for count, unit in zip(counts, _ISO_UNITS, strict=True) if count)
    return Length(terms) if terms else None


alias("DURATION", "ISO_LENGTH")
rule("DURATION", "net WHOLE")(lambda context, days: _length(days, "day"))
rule("DURATION", "NUMBERS -? TIME_UNIT")(lambda context, counts, unit: with_unit(_length, counts, unit))


@rule("DURATION", *ranges("LENGTH", "LENGTH"))
def _two_lengths(context: Context, first: Length, last: Length) -> Range | None:
    return Range(first, last) if first.seconds < last.seconds else None


alias("A_DURATION", "DURATION")
alias("A_DURATION", "for|in|within|net? about? a? DURATION -? long?", loose=True)
