"""Days and periods that a text names only in part, such as "the 14th" or "March", and the dates that they may mean."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

_YEARS_BETWEEN_LEAP_DAYS = 8  # at most
_RECENT = timedelta(days=92)  # a date with no year that is this little past may well mean the past one
_HALF_A_YEAR = timedelta(days=183)
_RECENT_DAY_OF_MONTH = timedelta(days=7)


class Day(NamedTuple):
    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    after_easter: int | None = None

    @classmethod
    def of(cls, known: date) -> "Day":
        return cls(known.year, known.month, known.day)

    def nearest(self, anchor: date, direction: int = 1) -> date:
        """The first such date from `anchor` on, or with a direction of -1 from it back. A year overrides the anchor."""
        for candidate in self._candidates(anchor, direction):
            if self.year or (candidate - anchor).days * direction >= 0:
                return candidate
        raise ValueError("no such day")

    def _candidates(self, anchor: date, direction: int) -> Iterator[date]:
        coming_years = [anchor.year + step * direction for step in range(_YEARS_BETWEEN_LEAP_DAYS + 1)]
        years = [self.year] if self.year else coming_years
        if self.after_easter is not None:
            yield from (easter(year) + timedelta(self.after_easter) for year in years)
        elif self.day is None:
            week = (anchor + timedelta(step * direction) for step in range(7))
            yield from (day for day in week if day.weekday() == self.weekday)
        elif self.month is None:
            for step in range(3):
                with suppress(ValueError):
                    yield (anchor + relativedelta(months=step * direction)).replace(day=self.day)
        else:
            for year in years:
                with suppress(ValueError):
                    yield date(year, self.month, self.day)

    def readings(self, today: date) -> list[date]:
        """The coming such date, and after it another that may be meant."""
        coming = self.nearest(today)
        if self.day is None and self.after_easter is None:
            return [coming, coming + timedelta(weeks=1)] if coming == today else [coming]
        past = self.nearest(today, -1)
        if self.weekday is None:
            recent = _RECENT_DAY_OF_MONTH if self.month is None and self.day else _RECENT
            return [coming, past] if past != coming and today - past <= recent else [coming]
        fitting = [each for each in (coming, past) if each.weekday() == self.weekday]
        if fitting and today - fitting[0] <= _HALF_A_YEAR:
            return fitting[:1]
        nearest_such_weekday = coming + timedelta((self.weekday - coming.weekday() + 3) % 7 - 3)
        return [coming, *fitting, nearest_such_weekday]


class Period(NamedTuple):
    start: Day
    months: int = 0
    days: int = 0

    def last_day(self, first: date) -> date:
        return first + relativedelta(months=self.months, days=self.days - 1)

    def first_day(self, today: date) -> date:
        """Of the period that is running, or else of the coming one."""
        return self.start.nearest(today - relativedelta(months=self.months, days=self.days - 1))


def period_around(today: date, unit: str, ahead: int) -> Period:
    """The day, week, weekend, month, quarter or year that is `ahead` of today's. Weeks begin on Monday."""
    if unit == "day":
        return Period(Day.of(today + timedelta(ahead)), days=1)
    if unit in ("week", "weekend"):
        skipped = 5 if unit == "weekend" else 0
        return Period(Day.of(today + timedelta(7 * ahead - today.weekday() + skipped)), days=7 - skipped)
    months = {"month": 1, "quarter": 3, "year": 12}[unit]
    first = date(today.year, today.month - (today.month - 1) % months, 1)
    return Period(Day.of(first + relativedelta(months=ahead * months)), months=months)
