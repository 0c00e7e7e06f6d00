"""Times of day, alone and with a date."""

from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal, NamedTuple

from dateutil.tz import gettz

from fstag.values.context import Context
from fstag.values.days import Day
from fstag.values.durations import DAY, Length
from fstag.values.grammar import Range, alias, ranges, rule, shape

_HOUR = 3600
_LAST_HOUR_TAKEN_AS_PM = 6  # "at 3" is seldom at night
_FIRST_HOUR_OF_DAY = 6  # an earlier one of "tonight" is tomorrow's
# The hours that each part of the day may hold. 24 is the midnight that ends a day.
_HOURS_OF = {
    "am": range(12),
    "pm": range(12, 24),
    "morning": range(12),
    "forenoon": range(1, 13),
    "noon": range(11, 16),
    "afternoon": range(12, 22),
    "evening": range(15, 25),
    "night": (*range(18, 25), *range(_FIRST_HOUR_OF_DAY)),
    "midnight": (24,),
}


class Clock(NamedTuple):
    """A time as it is said, which may leave open which half of the day is meant."""

    hour: int
    seconds: int = 0  # after the hour, or before it if negative
    style: Literal["spoken", "figures", "24 hours"] = "spoken"
    marked: bool = True  # whether the words show it to be a time, as "7" and "7.30" do not
    part: str | None = None
    zone: tzinfo | None = None

    def hours(self, context: Context) -> list[int]:
        """The hours that it may mean, the likeliest first."""
        hour = self.hour
        if (hour, self.part) == (12, "morning") and self.seconds < 0:  # "quarter to twelve in the morning"
            return [12]
        if self.part:
            either = (24, 12, 0) if hour == 12 else (hour, hour + 12) if 0 < hour < 12 else (hour,)
            return [each for each in either if each in _HOURS_OF[self.part]][:1]
        if self.style == "24 hours" or not 0 < hour < 12:
            return [hour]
        if self.style == "figures":
            return [hour] if hour >= 10 or context.counts_24_hours else [hour, hour + 12]
        return [hour + 12, hour] if hour <= _LAST_HOUR_TAKEN_AS_PM else [hour, hour + 12]

    def on(self, day: date, hour: int) -> datetime:
        moment = datetime.combine(day, time(), self.zone) + timedelta(hours=hour, seconds=self.seconds)
        offset = moment.utcoffset()  # which for a region depends on the day
        return moment if offset is None else moment.replace(tzinfo=timezone(offset))

    def moments(self, context: Context, day: date) -> list[datetime]:
        return [self.on(day, hour) for hour in self.hours(context)]


# The face of the clock


def _in_figures(hour: str, minute: str, second: str | None, marked: bool) -> Clock | None:
    seconds = int(minute) * 60 + int(second or 0)
    if int(hour) * _HOUR + seconds > DAY:
        return None
    return Clock(int(hour), seconds, "24 hours" if second or hour[0] == "0" else "figures", marked)


@shape("FIGURES", r"(?<!\d[:.,])(\d\d?) ?[:h] ?([0-5]\d)(?::([0-5]\d)(?:[.,]\d{1,9})?)?(?!:?\d)")
def _with_colon(context: Context, hour: str, minute: str, second: str | None) -> Clock | None:
    return _in_figures(hour, minute, second, marked=True)


@shape("FIGURES", r"(?<!\d[:.,])(\d\d?)\.([0-5]\d)(?:\.([0-5]\d))?(?![.,]?\d)")
@shape("BARE_FIGURES", r"(?<!\d[:.,])(\d\d?) ?([0-5]\d)()(?![.,:]?\d)")  # which may as well be a year
def _without_colon(context: Context, hour: str, minute: str, second: str | None) -> Clock | None:
    return _in_figures(hour, minute, second, marked=False)


@rule("HOUR", "DIGITS")
def _hour_in_figures(context: Context, digits: str) -> Clock | None:
    is_hour = len(digits) <= 2 and int(digits) <= 24
    return Clock(int(digits), 0, "24 hours" if digits[0] == "0" else "spoken", marked=False) if is_hour else None


rule("HOUR", "CARDINAL")(lambda context, hour: Clock(hour, marked=False) if hour <= 24 else None)
rule("HOUR", "NAMED_HOUR")(lambda context, hour: Clock(hour, style="24 hours"))
rule("MINUTES", "WHOLE minutes?")(lambda context, minutes: minutes if 0 < minutes < 60 else None)
alias("MINUTES", "MINUTES_WORD")


def _later(clock: Clock, minutes: int) -> Clock:
    return clock._replace(seconds=clock.seconds + 60 * minutes, marked=True)


alias("NEAR_HOUR", "HOUR")
rule("NEAR_HOUR", "HOUR oclock")(lambda context, clock: _later(clock, 0))
rule("NEAR_HOUR", "HOUR_PREFIX HOUR")(lambda context, minutes, clock: _later(clock, minutes))
alias("FACE", "FIGURES", "NEAR_HOUR")
rule("FACE", "MINUTES past_hour NEAR_HOUR")(lambda context, minutes, clock: _later(clock, minutes))


@rule("FACE", "MINUTES before_hour NEAR_HOUR", "MINUTES_WORD to_hour NEAR_HOUR", "WHOLE minutes to_hour NEAR_HOUR")
def _before_hour(context: Context, minutes: int, clock: Clock) -> Clock | None:
    return _later(clock, -minutes) if minutes < 30 else None


rule("FACE", "DIGITS to_hour NEAR_HOUR")(
    lambda context, digits, clock: _before_hour(context, int(digits), clock) if digits in ("20", "25") else None
)


@rule("FACE", "CARDINAL to_hour NEAR_HOUR")
def _ten_to_six(context: Context, minutes: int, clock: Clock) -> Clock | None:
    """But "nine to five" is a range."""
    return _before_hour(context, minutes, clock) if minutes in (5, 10, 20, 25) else None


@rule("FACE", "HOUR -? CARDINAL")
def _seven_thirty(context: Context, clock: Clock, minutes: int) -> Clock | None:
    continues_the_hour = clock.hour == 20 and minutes < 10
    return _later(clock, minutes) if 10 <= minutes < 60 and not continues_the_hour else None


rule("FACE", "HOUR -? oh -? CARDINAL")(lambda context, clock, minutes: _later(clock, minutes) if minutes < 10 else None)


@rule("FACE", "NEAR_HOUR hours", "FIGURES|BARE_FIGURES hours|hours_of_day")
def _uhr(context: Context, clock: Clock, minutes: int = 0) -> Clock:
    is_plain_hour = clock.style == "spoken" and not clock.seconds
    return _later(clock, minutes)._replace(style="figures" if is_plain_hour else clock.style)


rule("FACE", "HOUR hours and? MINUTES")(_uhr)
rule("FACE", "HOUR AND_MINUTES MINUTES")(lambda context, clock, sign, minutes: _later(clock, sign * minutes))

# Times

shape("GLUED_PART", r"(?<=\d)([aApP])", first="ap")(lambda context, letter: f"{letter.lower()}m")


@shape("ZONE_OFFSET", r"(?:UTC|GMT) ?([-+−])(\d\d?)(?::?([0-5]\d))?", first="ug")
@shape("ZONE_OFFSET", r"(\+)(\d\d):?([0-5]\d)", first="+")
# 09:00-10:00 is a range, so only a time as machines write it takes a negative offset.
@shape("ZONE_OFFSET", r"(?:(?<=[:T]\d\d:\d\d)|(?<=\.\d{3})|(?<=\.\d{6}))(-)(\d\d):?([03]0)(?!:)", first="-")
@shape("ZONE_OFFSET", r"(?<=:\d\d )(-)(\d\d)([03]0)", first="-")
def _zone_offset(context: Context, sign: str, hours: str, minutes: str | None) -> timezone | None:
    offset = timedelta(hours=int(hours), minutes=int(minutes or 0))
    return timezone(offset if sign == "+" else -offset) if int(hours) <= 14 else None


rule("ZONE", "ZONE_NAME", "( ZONE_NAME )")(lambda context, hours: timezone(timedelta(hours=hours)))
rule("ZONE", "REGION", "( REGION )")(lambda context, region: gettz(region))
alias("HALF_DAY", "FACE")


@rule("HALF_DAY", "FACE ,? DAY_PART|GLUED_PART")
def _in_part(context: Context, clock: Clock, part: str | None) -> Clock | None:
    if part is None:
        return clock
    within = clock._replace(part=clock.part or part, marked=True)
    return within if within.hours(context) else None


rule("HALF_DAY", "BARE_FIGURES DAY_PART|GLUED_PART")(
    lambda context, clock, part: _in_part(context, clock, part) if part in ("am", "pm") else None
)
rule("HALF_DAY", "DAY_PART ,? at? FACE")(lambda context, part, clock: _in_part(context, clock, part))
rule("HALF_DAY", "HOUR DAY_PART AND_MINUTES MINUTES")(
    lambda context, clock, part, sign, minutes: _in_part(context, _later(clock, sign * minutes), part)
)
rule("HALF_DAY", "FACE DAY_PART DAY_PART")(lambda context, clock, half, part: _in_part(context, clock, half))
rule("CLOCK", "HALF_DAY ZONE_OFFSET ZONE?")(lambda context, clock, offset, name: clock._replace(zone=offset))
rule("CLOCK", "HALF_DAY sharp? ZONE?")(lambda context, clock, zone: clock._replace(zone=zone))
rule("SAID_CLOCK", "CLOCK")(lambda context, clock: clock if clock.marked else None)
alias("SAID_CLOCK", "at about? CLOCK", "at HOUR hours_of_day")


@rule("TIME", "SAID_CLOCK")
def _time(context: Context, clock: Clock) -> list[time]:
    return [moment.timetz() for moment in clock.moments(context, context.today)]


def _hours_between(context: Context, day: date, first: Clock, last: Clock) -> Range | None:
    """An end that leaves the half of the day open takes the one that makes the range shortest."""
    first = first._replace(zone=first.zone or last.zone)
    last = last._replace(zone=last.zone or first.zone)

    def hours(clock: Clock, may_shift: bool) -> list[int]:
        is_open = not clock.part and clock.style != "24 hours" and 0 < clock.hour <= 12
        return [clock.hour % 12, clock.hour % 12 + 12] if is_open and may_shift else clock.hours(context)[:1]

    if not first.part and not last.part and (last.hour > 12 or last.style == "24 hours"):
        first = first._replace(style="24 hours")
    options = []
    for start in (first.on(day, hour) for hour in hours(first, may_shift=last.part is not None)):
        for end in (last.on(day, hour) for hour in hours(last, may_shift=True)):
            options.append(Range(start, end if end > start else end + timedelta(days=1)))
    return min(options, key=lambda option: option.last - option.first, default=None)


@rule("CLOCKS", *ranges("at? CLOCK", "at? CLOCK"))
def _clocks(context: Context, first: Clock, last: Clock) -> tuple[Clock, Clock]:
    return first, last


@rule("TIMES", "CLOCKS", loose=True)
def _times(context: Context, clocks: tuple[Clock, Clock]) -> Range | None:
    moments = _hours_between(context, context.today, *clocks)
    return moments and Range(moments.first.timetz(), moments.last.timetz())


rule("TIMES", "CLOCKS")(lambda context, ends: _times(context, ends) if ends[0].marked or ends[1].marked else None)


@rule("TIMES", "from CLOCK for LENGTH")
def _for_hours(context: Context, clock: Clock, length: Length) -> list[Range]:
    starts = clock.moments(context, context.today) if length.seconds < DAY else []
    return [Range(start.timetz(), length.added_to(start).timetz()) for start in starts]


alias("A_TIME", "TIME|TIMES")
rule("A_TIME", "on|about? CLOCK", "at? BARE_FIGURES", loose=True)(_time)


@rule("A_TIME", "at? CLOCK DAY_AND_PART", loose=True)
def _seven_tonight(context: Context, clock: Clock, when: tuple[int, str]) -> list[time] | None:
    within = _in_part(context, clock, when[1])
    return within and _time(context, within)


rule("A_TIME", "DAY_AND_PART at? CLOCK", loose=True)(lambda context, when, clock: _seven_tonight(context, clock, when))
rule("A_TIME", "on? DAYS_AHEAD|WEEKDAY ,? SAID_CLOCK", loose=True)(lambda context, day, clock: _time(context, clock))
rule("A_TIME", "now", loose=True)(lambda context: context.now.time())
rule("A_TIME", "OFFSET", loose=True)(
    lambda context, offset: offset[0].added_to(context.now, offset[1]).time() if offset[0].seconds < DAY else None
)

# Dates with times


class _DayPart(NamedTuple):
    day: date
    part: str | None


rule("WHEN", "DAY_AND_PART")(lambda context, when: _DayPart(context.today + timedelta(when[0]), when[1]))
rule("WHEN", "DATE DAY_PART?")(lambda context, day, part: _DayPart(day, part))
rule("WHEN", "WEEKDAY_AND_PART")(lambda context, when: _DayPart(Day(weekday=when[0]).nearest(context.today), when[1]))
shape("time_designator", r"(?<=\d)T(?=\d)", first="t")(lambda context: True)
alias("then", ",|-|by|time_designator|date_word", ", at")


@rule("DATETIME", "WHEN then? SAID_CLOCK")
@rule("BARE_DATETIME", "WHEN ,? CLOCK")
def _date_and_time(context: Context, when: _DayPart, clock: Clock) -> list[datetime]:
    within = _in_part(context, clock, when.part)
    moments = within.moments(context, when.day) if within else []
    if when.part == "night":
        return [each + timedelta(each.date() == when.day and each.hour < _FIRST_HOUR_OF_DAY) for each in moments]
    return moments


@rule("DATETIME", "SAID_CLOCK ,? on|of? the? WHEN")
@rule("BARE_DATETIME", "CLOCK ,? on|of? the? WHEN")
def _time_and_date(context: Context, clock: Clock, when: _DayPart) -> list[datetime]:
    return _date_and_time(context, when, clock)


@rule("DATETIME", "NAMED_DAY SAID_CLOCK FULL_YEAR")
def _year_after_time(context: Context, day: Day, clock: Clock, year: int) -> list[datetime] | None:
    is_day_of_year = day.month and not day.year
    return clock.moments(context, day._replace(year=year).nearest(context.today)) if is_day_of_year else None


@rule("DATETIME", "OFFSET")
def _in_five_minutes(context: Context, offset: tuple[Length, int]) -> datetime | None:
    length, sign = offset
    return None if length.is_whole_days else length.added_to(context.now, sign).replace(microsecond=0)


@rule("DATETIME", "end_of_day on? DATE?", "DATE ,? on? end_of_day")
def _end_of_day(context: Context, day: date | None) -> datetime:
    return datetime.combine(day or context.today, time(23, 59, 59))


rule("DATETIME", "now")(lambda context: context.now)


@rule("DATETIMES", "WHEN then? CLOCKS")
def _hours_of_a_day(context: Context, when: _DayPart, clocks: tuple[Clock, Clock]) -> Range | None:
    last = _in_part(context, clocks[1], when.part)
    return last and _hours_between(context, when.day, clocks[0], last)


rule("DATETIMES", "CLOCKS ,? on? the? WHEN")(lambda context, clocks, when: _hours_of_a_day(context, when, clocks))


@rule("DATETIMES", *ranges("the? DATETIME", "the? DATETIME"))
def _two_moments(context: Context, first: datetime, last: datetime) -> Range | None:
    return Range(first, last) if first.replace(tzinfo=None) < last.replace(tzinfo=None) else None


@rule("A_DATETIME", "on? WEEKDAY CLOCKS")
def _hours_of_a_weekday(context: Context, weekday: int, clocks: tuple[Clock, Clock]) -> Range | None:
    """First, since in "Friday 2-4pm" the 2 is no day of the month."""
    return _hours_between(context, Day(weekday=weekday).nearest(context.today), *clocks) if clocks[1].marked else None


alias("A_DATETIME", "DATETIME", "DATETIMES")
alias("A_DATETIME", "on? the? DATETIME|DATETIMES", "on? the? DATE", "on? the? DATES", "on? the? DAYS", loose=True)
alias("A_DATETIME", "on? the? BARE_DATETIME", loose=True)


@rule("A_DATETIME", "SAID_CLOCK", loose=True)
def _coming_time(context: Context, clock: Clock) -> list[datetime]:
    moments = clock.moments(context, context.today)
    return sorted(each + timedelta(each.replace(tzinfo=None) < context.now) for each in moments)


alias("A_DATE", "DATE", "DAYS", "DATES")
alias("A_DATE", "on|in? the? DATE .?", "on|in? the? DAYS", "on DATES", loose=True)
rule("A_DATE", "WHEN", "on the? WHEN", loose=True)(lambda context, when: when.day)
rule("A_DATE", "WHEN then? SAID_CLOCK", loose=True)(lambda context, when, clock: when.day)
rule("A_DATE", "now", loose=True)(lambda context: context.today)
