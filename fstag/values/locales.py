"""What Babel knows of a locale from the Unicode CLDR: its conventions, and its names for months, money and units."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from fstag.core.errors import InputError, excerpt
from fstag.values.words.common import MEASURES, SHARED_CURRENCY_SIGNS, TIME_UNITS

Names = Iterator[tuple[Any, str]]  # a value, and one way to write it

_QUOTED = re.compile(r"'([^']*)'")
_LITERAL = re.compile(r"'([^']+)'|([^\x00-\x7f\s]+)")
_LEADING_COUNT = re.compile(r"^[\d.,]+\s*")
_PLURAL_SAMPLES = (1, 2, 5, 20, 1.5)  # between them, they take each plural form that is usual
_FIRST_YEAR_OF_CURRENCIES = 2000


@dataclass(frozen=True)
class Conventions:
    name: str
    language: str
    territory: str | None
    day_first: bool
    year_first: bool
    decimal_mark: str
    groups_by_blank: bool
    counts_24_hours: bool


@lru_cache(maxsize=256)
def conventions_of(name: str) -> Conventions:
    """`name` is like en_GB, en-GB, de or de_DE.UTF-8."""
    from babel import Locale, UnknownLocaleError
    from babel.core import get_global, parse_locale
    from babel.numbers import get_decimal_symbol, get_group_symbol

    try:
        locale = Locale.parse(name.strip().replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise InputError(f"{excerpt(name)} is not a known locale; give one such as en_GB, de_DE or es") from None
    fields = re.findall("[yMd]", _QUOTED.sub("", locale.date_formats["short"].pattern))
    likely = get_global("likely_subtags").get(locale.language)
    return Conventions(
        name=str(locale),
        language=locale.language,
        territory=locale.territory or (likely and parse_locale(likely)[1]),
        day_first=fields.index("d") < fields.index("M"),
        year_first=fields[0] == "y",
        decimal_mark="," if get_decimal_symbol(locale) == "," else ".",
        groups_by_blank=get_group_symbol(locale).isspace(),
        counts_24_hours="H" in _QUOTED.sub("", locale.time_formats["short"].pattern),
    )


def _locale(name: str) -> Any:
    from babel import Locale

    return Locale.parse(name)


def _calendar_names(table: Any) -> Names:
    for use in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            yield from ((number, name) for number, name in table[use][width].items() if not name.isdecimal())


def months(locale: str) -> Names:
    return _calendar_names(_locale(locale).months)


def weekdays(locale: str) -> Names:
    return _calendar_names(_locale(locale).days)


def date_words(locale: str) -> Names:
    """What stands between a date's fields, such as "de" in Portuguese or "г." in Russian."""
    for pattern in _locale(locale).date_formats.values():
        for quoted, bare in _LITERAL.findall(pattern.pattern):
            yield from ((None, word) for word in (quoted or bare).split())


def halves_of_day(locale: str) -> Names:
    names = _locale(locale).day_periods["format"]["abbreviated"]
    return ((half, names[half]) for half in ("am", "pm") if half in names)


@cache
def _currencies() -> frozenset[str]:
    from babel.core import get_global

    return frozenset(
        code
        for periods in get_global("territory_currencies").values()
        for code, _, end, is_tender in periods
        if is_tender and (end is None or end[0] >= _FIRST_YEAR_OF_CURRENCIES)
    )


def currency_codes() -> Names:
    return ((code, code) for code in sorted(_currencies()))


def currency_names(locale: str) -> Names:
    from babel.numbers import get_currency_name, get_territory_currencies

    known = _locale(locale)
    own = get_territory_currencies(conventions_of(locale).territory or "")
    for code in sorted(_currencies()):
        names = {get_currency_name(code, count, known) for count in (None, *_PLURAL_SAMPLES)}
        names.add(known.currency_symbols.get(code, code))
        names -= {code} if code in own else {code, *SHARED_CURRENCY_SIGNS}
        yield from ((code, name) for name in sorted(names))


def _unit_names(locale: str, units: dict[str, Any]) -> Names:
    from babel.units import UnknownUnitError, format_unit

    known = _locale(locale)
    for unit, value in units.items():
        for count in _PLURAL_SAMPLES:
            for length in ("long", "short"):
                try:
                    written = format_unit(count, unit, length, locale=known)  # type: ignore[arg-type]
                except UnknownUnitError:
                    continue
                name = _LEADING_COUNT.sub("", written)
                if name != written and not (name.isascii() and len(name) == 1):  # a lone letter means too many things
                    yield value, name


def measures(locale: str) -> Names:
    return _unit_names(locale, MEASURES)


def time_units(locale: str) -> Names:
    return _unit_names(locale, {f"duration-{unit}": unit for unit in TIME_UNITS})
