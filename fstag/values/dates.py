"""The rules for dates, for periods such as "next week", and for ranges of them."""

from contextlib import suppress
from datetime import date, timedelta

from fstag.values.context import Context
from fstag.values.days import Day, Period, period_around
from fstag.values.durations import Length
from fstag.values.grammar import Range, alias, ranges, rule, shape
from fstag.values.words.tables import Feast

_YEARS = range(1400, 2200)
_SHORT_YEARS_AHEAD = 20  # a year of two digits lies at most this far ahead, and else in the past
_AHEAD = {"this": 0, "next": 1, "coming": 1, "after next": 2, "last": -1}
_LEAP_YEAR = 2000


def _year(context: Context, digits: str) -> int:
    if len(digits) == 2:
        latest = context.now.year + _SHORT_YEARS_AHEAD
        return latest - (latest - int(digits)) % 100
    if int(digits) not in _YEARS:
        raise ValueError(digits)
    return int(digits)


def _day(year: int | None, month: int, day: int) -> Day:
    date(year or _LEAP_YEAR, month, day)  # raises if there is none
    return Day(year, month, day)


# Dates in figures


def _in_either_order(context: Context, first: str, second: str, mark: str, year: int | None) -> list[Day]:
    day_first, certain = context.day_order
    if day_first is None:
        day_first = mark == "."
    days = []
    for day, month in [(first, second), (second, first)][:: 1 if day_first else -1]:
        with suppress(ValueError):
            days.append(_day(year, int(month), int(day)))
    return days[:1] if certain else days


_START = r"(?<!\d[./:,])"
_END = r"(?![./:]?\d)"


@shape("NUMERIC_DAY", rf"{_START}(\d{{4}}) ?([-‐‑–./]) ?(\d\d?) ?\2 ?(\d\d?){_END}")
@shape("NUMERIC_DAY", r"(\d{4})( )(\d\d?) (\d\d?)", loose=True)
@shape("NUMERIC_DAY", r"(\d{4})()(\d\d)(\d\d)", loose=True)
@shape("NUMERIC_DAY", r"(?:(\d{4}) ?[年년] ?)?()(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
def _year_first(context: Context, year: str | None, mark: str, month: str, day: str) -> Day:
    return _day(_year(context, year) if year else None, int(month), int(day))


@shape("NUMERIC_DAY", rf"{_START}(\d\d?) ?([-‐‑–./]) ?(\d\d?) ?\2 ?(\d{{4}}|(?<! )\d\d){_END}")
@shape("NUMERIC_DAY", r"(\d\d?)([./]|) (?:/ )?(\d\d?)\2 (?:/ )?(\d{4}|\d\d?)", loose=True)
def _year_last(context: Context, first: str, mark: str, second: str, year: str) -> list[Day] | None:
    if len(first) == 2 and len(year) <= 2 and context.locale and context.locale.year_first:
        return [_day(_year(context, first), int(second), int(year))]
    return _in_either_order(context, first, second, mark, _year(context, year)) if mark or len(year) == 4 else None


@shape("NUMERIC_DAY", rf"{_START}(\d\d?)(/)(\d\d?){_END}")
@shape("NUMERIC_DAY", rf"{_START}(\d\d?)(\.) ?(\d\d?)\.(?!\d)")
@shape("NUMERIC_DAY", rf"{_START}(\d\d?)(\.)(\d\d?){_END}", loose=True)
def _without_year(context: Context, first: str, mark: str, second: str) -> list[Day]:
    return _in_either_order(context, first, second, mark, None)


# Dates in words

shape("FULL_YEAR", rf"(\d{{4}}){_END}")(_year)
shape("FULL_YEAR", rf"['’](\d\d){_END}", first="'")(_year)
shape("SHORT_YEAR", rf"(\d\d){_END}(?! ?(?i:[ap]\.?m|uhr|h)\b)")(_year)
alias("YEAR", "FULL_YEAR")
rule("YEAR", "CARDINAL")(lambda context, year: year if year in _YEARS else None)


@rule("YEAR", "CARDINAL -? CARDINAL")
def _nineteen_eighty(context: Context, century: int, rest: int) -> int | None:
    return century * 100 + rest if 10 <= rest < 100 and century * 100 in _YEARS else None


@rule("YEAR", "CARDINAL oh CARDINAL")
def _nineteen_oh_five(context: Context, century: int, rest: int) -> int | None:
    return century * 100 + rest if rest < 10 and century * 100 in _YEARS else None


@rule("YEAR", "the? WHICH CALENDAR_UNIT")
def _next_year(context: Context, which: str, unit: str) -> int | None:
    return context.now.year + _AHEAD[which] if unit == "year" else None


rule("YEAR", "the? CALENDAR_UNIT WHICH")(lambda context, unit, which: _next_year(context, which, unit))
shape("YEAR_WITH_POINT", rf"([12])\.(\d{{3}}){_END}")(lambda context, *digits: _year(context, "".join(digits)))
alias("YEAR", "YEAR_WITH_POINT", loose=True)


@rule("DAY", "RANK|WHOLE")
def _day_of_month(context: Context, day: int) -> int | None:
    return day if 1 <= day <= 31 else None


alias("gap", ",|-|/|.|of|date_word", ".|, of|date_word")
alias("WRITTEN_DAY", "NUMERIC_DAY date_word?")


@rule("WRITTEN_DAY", "NUMERIC_DAY ,|of? FULL_YEAR")
def _with_year(context: Context, day: Day, year: int) -> Day | None:
    return None if day.year else day._replace(year=year)


@rule("WRITTEN_DAY", "DAY gap? MONTH gap|in? YEAR date_word?", "DAY gap? MONTH -|/|of? SHORT_YEAR")
@rule("WRITTEN_DAY", "DAY of WHOLE of FULL_YEAR")
def _day_month_year(context: Context, day: int, month: int, year: int | None = None) -> Day:
    return _day(year, month, day)


@rule("WRITTEN_DAY", "MONTH gap|the? DAY ,|-|/|of|in? YEAR", "MONTH -|/ DAY -|/ SHORT_YEAR")
@rule("WRITTEN_DAY", "MONTH DAY ,? SHORT_YEAR", loose=True)
def _month_day_year(context: Context, month: int, day: int, year: int | None = None) -> Day:
    return _day(year, month, day)


rule("WRITTEN_DAY", "DAY gap? MONTH")(_day_month_year)
rule("WRITTEN_DAY", "MONTH -|/|the? DAY")(_month_day_year)
rule("WRITTEN_DAY", "FULL_YEAR gap? MONTH gap? DAY date_word?")(lambda context, *fields: _day(*fields))
rule("WRITTEN_DAY", "DAY - FULL_YEAR - MONTH")(lambda context, day, year, month: _day(year, month, day))
rule("WRITTEN_DAY", "MONTH - FULL_YEAR - DAY")(lambda context, month, year, day: _day(year, month, day))
rule("WRITTEN_DAY", "FULL_YEAR gap DAY gap? MONTH")(lambda context, year, day, month: _day(year, month, day))


@rule("WRITTEN_DAY", "HOLIDAY of|,? YEAR?")
def _holiday(context: Context, holiday: Feast | tuple[int, int], year: int | None) -> Day:
    return Day(year, after_easter=holiday.days_after_easter) if isinstance(holiday, Feast) else Day(year, *holiday)


alias("NAMED_DAY", "WRITTEN_DAY")


@rule("NAMED_DAY", "WEEKDAY ,|-|date_word? the? WRITTEN_DAY")
def _with_weekday(context: Context, weekday: int, day: Day) -> Day:
    return day._replace(weekday=weekday)


rule("NAMED_DAY", "WRITTEN_DAY .? ,? WEEKDAY", "WRITTEN_DAY ( WEEKDAY )")(
    lambda context, day, weekday: _with_weekday(context, weekday, day)
)
rule("NAMED_DAY", "WHICH WEEKDAY ,? the? WRITTEN_DAY")(lambda context, which, *rest: _with_weekday(context, *rest))
rule("NAMED_DAY", "WHICH WEEKDAY ,? the RANK")(lambda context, which, weekday, day: Day(day=day, weekday=weekday))
rule("NAMED_DAY", "WEEKDAY ,? the? DAY")(lambda context, weekday, day: Day(day=day, weekday=weekday))
rule("NAMED_DAY", "WEEKDAY")(lambda context, weekday: Day(weekday=weekday))
rule("NAMED_DAY", "the RANK")(lambda context, day: Day(day=day) if 1 <= day <= 31 else None)
rule("NAMED_DAY", "the DAY", "RANK", loose=True)(lambda context, day: Day(day=day) if 1 <= day <= 31 else None)

# Periods


@rule("PERIOD", "WHICH CALENDAR_UNIT")
def _next_week(context: Context, which: str, unit: str) -> Period:
    return period_around(context.today, unit, 0 if (which, unit) == ("coming", "weekend") else _AHEAD[which])


rule("PERIOD", "CALENDAR_UNIT WHICH")(lambda context, unit, which: _next_week(context, which, unit))


@rule("PERIOD", "MONTH gap|in? YEAR")
def _month(context: Context, month: int, year: int | None = None) -> Period:
    return Period(_day(year, month, 1), months=1)


@rule("PERIOD", "WHICH MONTH")
def _next_march(context: Context, which: str, month: int) -> Period | None:
    if which == "this":
        return _month(context, month, context.now.year)
    step = _AHEAD[which]
    first = Day(month=month, day=1).nearest(context.today.replace(day=1) + timedelta(step), step)
    return _month(context, month, first.year) if abs(step) == 1 else None


shape("NUMERIC_MONTH", rf"{_START}(\d\d?)[/.](\d{{4}}){_END}")(
    lambda context, month, year: _month(context, int(month), _year(context, year))
)
shape("NUMERIC_MONTH", rf"{_START}(\d{{4}})-(\d\d)(?![-./:]?\d)")(
    lambda context, year, month: _month(context, int(month), _year(context, year))
)
alias("PERIOD", "NUMERIC_MONTH")


@rule("PERIOD", "quarter_number WHOLE gap? YEAR?")
def _quarter(context: Context, quarter: int, year: int | None) -> Period:
    return Period(_day(year, 3 * quarter - 2, 1), months=3)


rule("PERIOD", "FULL_YEAR -|/? quarter_number WHOLE")(lambda context, year, quarter: _quarter(context, quarter, year))
rule("PERIOD", "RANK CALENDAR_UNIT gap? YEAR?")(
    lambda context, rank, unit, year: _quarter(context, rank, year) if unit == "quarter" else None
)


@rule("PERIOD", "week_number WHOLE gap? FULL_YEAR?")
def _calendar_week(context: Context, week: int, year: int | None) -> Period:
    this_year, this_week, _ = context.today.isocalendar()
    return Period(Day.of(date.fromisocalendar(year or this_year + (week < this_week), week, 1)), days=7)


# These are periods only within a longer phrase.
alias("ANY_PERIOD", "PERIOD")
rule("ANY_PERIOD", "MONTH")(_month)
rule("ANY_PERIOD", "FULL_YEAR")(lambda context, year: Period(Day(year, 1, 1), months=12))
rule("ANY_PERIOD", "CALENDAR_UNIT")(lambda context, unit: period_around(context.today, unit, 0))


@rule("DAYS", "PERIOD")
@rule("DAYS", "in ANY_PERIOD", loose=True)
def _days_of(context: Context, period: Period) -> Range | date:
    first = period.first_day(context.today)
    return first if period.days == 1 else Range(first, period.last_day(first))


rule("DAYS", "MONTH", loose=True)(lambda context, month: _days_of(context, _month(context, month)))

# Days told from today, or from a period


@rule("TOLD_DAY", "DAYS_AHEAD")
def _tomorrow(context: Context, days: int) -> date:
    return context.today + timedelta(days)


@rule("TOLD_DAY", "WHICH WEEKDAY")
def _next_friday(context: Context, which: str, weekday: int) -> list[date]:
    """People differ on whether that is the nearest Friday or the one of next week, so both are given."""
    today, wanted = context.today, Day(weekday=weekday)
    in_that_week = today + timedelta(7 * _AHEAD[which] + weekday - today.weekday())
    if which == "this":
        return [wanted.nearest(today), in_that_week]
    if which == "last":
        return [wanted.nearest(today - timedelta(1), -1), in_that_week]
    coming = wanted.nearest(today + timedelta(8 if which == "after next" else 1))
    return [in_that_week, coming] if which == "next" else [coming, in_that_week]


@rule("TOLD_DAY", "WHICH HOLIDAY")
def _last_easter(context: Context, which: str, holiday: Feast | tuple[int, int]) -> date | None:
    direction = -1 if which == "last" else 1
    start = context.today + timedelta(0 if which == "this" else direction)
    return _holiday(context, holiday, None).nearest(start, direction) if which != "after next" else None


rule("TOLD_DAY", "WEEKDAY WHICH")(lambda context, weekday, which: _next_friday(context, which, weekday))


@rule("TOLD_DAY", "WEEKDAY of|in|,? the? PERIOD")
def _weekday_in(context: Context, weekday: int, period: Period) -> date | None:
    return Day(weekday=weekday).nearest(period.first_day(context.today)) if period.days == 7 else None


rule("TOLD_DAY", "PERIOD on|,|-? the? WEEKDAY")(lambda context, period, weekday: _weekday_in(context, weekday, period))


@rule("TOLD_DAY", "DAY of the? PERIOD", "RANK PERIOD")
def _day_in(context: Context, day: int, period: Period) -> date | None:
    return period.first_day(context.today).replace(day=day) if period.months == 1 else None


rule("TOLD_DAY", "PERIOD on|,? the? RANK")(lambda context, period, day: _day_in(context, day, period))


@rule("TOLD_DAY", "RANK WEEKDAY of|in the? ANY_PERIOD")
def _first_monday(context: Context, rank: int, weekday: int, period: Period) -> date | None:
    first = period.first_day(context.today)
    day = Day(weekday=weekday).nearest(first) + timedelta(weeks=rank - 1)
    return day if first <= day <= period.last_day(first) else None


@rule("TOLD_DAY", "last WEEKDAY of|in the? ANY_PERIOD")
def _last_monday(context: Context, weekday: int, period: Period) -> date:
    return Day(weekday=weekday).nearest(period.last_day(period.first_day(context.today)), -1)


@rule("TOLD_DAY", "EDGE of? the? ANY_PERIOD")
def _edge(context: Context, edge: str, period: Period) -> list[date]:
    first = period.first_day(context.today)
    if edge == "first":
        return [first]
    last = period.last_day(first)
    return [last - timedelta(2), last] if period.days == 7 else [last]  # a week may end on Friday or on Sunday


rule("TOLD_DAY", "EDGE_OF_UNIT")(lambda context, of: _edge(context, of[0], period_around(context.today, of[1], 0)))

# Dates

rule("FIXED_DATE", "NAMED_DAY")(lambda context, day: day.readings(context.today))
alias("FIXED_DATE", "TOLD_DAY")
alias("DATE", "FIXED_DATE")

rule("OFFSET", "in|within LENGTH time_ending?")(lambda context, length: (length, 1))
rule("OFFSET", "ago LENGTH")(lambda context, length: (length, -1))
rule("OFFSET", "LENGTH LATER")(lambda context, length, sign: (length, sign))


@rule("DATE", "LENGTH AFTER the? FIXED_DATE")
def _days_after(context: Context, length: Length, sign: int, day: date) -> date | None:
    return length.added_to(day, sign) if length.is_whole_days else None


rule("DATE", "OFFSET")(lambda context, offset: _days_after(context, offset[0], offset[1], context.today))
rule("DATE", "FIXED_DATE OFFSET")(lambda context, day, offset: _days_after(context, offset[0], offset[1], day))


@rule("DATE", "DAYS_AHEAD , the? NAMED_DAY", "DAYS_AHEAD ( NAMED_DAY )")
def _tomorrow_the_third(context: Context, days: int, day: Day) -> list[date]:
    tomorrow = _tomorrow(context, days)
    return [tomorrow] if day.nearest(tomorrow) == tomorrow else [day.nearest(context.today), tomorrow]


# Ranges

rule("END", "NAMED_DAY")(lambda context, day: Period(day, days=1))
rule("END", "TOLD_DAY")(lambda context, day: Period(Day.of(day), days=1))
rule("END", "now")(lambda context: Period(Day.of(context.today), days=1))
alias("END", "ANY_PERIOD")


def _range(context: Context, first: Period, last: Period) -> list[Range]:
    """An end without a year or a month takes them from the other. "To September" may leave that month out, or not."""
    if first.start.year or first.start.day is None:
        start = first.first_day(context.today)
        end = last.start.nearest(start + timedelta(1))
    else:
        end = last.first_day(context.today)
        start = first.start.nearest(end, -1)
    return [Range(start, end), Range(start, last.last_day(end))] if start < end else []


rule("DATES", "from|between? the? END through the? END")(lambda *given: _range(*given)[1:])
rule("DATES", *ranges("the? END", "the? END"))(_range)


@rule("DATES", *ranges("the? DAY .?", "the? NAMED_DAY"))
def _from_a_day(context: Context, day: int, last: Day) -> list[Range]:
    return _range(context, Period(Day(day=day), days=1), Period(last, days=1)) if last.day else []


@rule("DATES", *ranges("the? MONTH DAY", "the? DAY ,? YEAR?"))
def _within_a_month(context: Context, month: int, first: int, last: int, year: int | None) -> list[Range]:
    return _from_a_day(context, first, _day(year, month, last)) if first < last else []


@rule("DATES", "from the? DATE for LENGTH")
def _for_days(context: Context, first: date, length: Length) -> Range | None:
    return Range(first, length.added_to(first)) if length.is_whole_days else None


rule("DATES", "for LENGTH ,? from|starting the? DATE", "LENGTH starting the? DATE")(
    lambda context, length, first: _for_days(context, first, length)
)
