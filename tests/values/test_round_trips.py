"""What Babel and phonenumbers write is read back, and no text makes the reader fail."""

import json
from datetime import date, datetime, time
from decimal import Decimal
from itertools import pairwise

import phonenumbers
import pytest
from babel.dates import format_date, format_time
from babel.numbers import format_currency, format_decimal, format_percent
from babel.units import format_unit
from hypothesis import given
from hypothesis import strategies as st

from fstag.values import TYPES, find_values, read_value
from fstag.values.words import english, german, spanish
from fstag.values.words.tables import entries

NOW = datetime(2026, 3, 2, 10)
LOCALES = (
    "en_US en_GB en_IN de_DE de_CH es_ES es_MX fr_FR it_IT pt_BR nl_NL sv_SE da_DK fi_FI pl_PL cs_CZ hu_HU ru_RU tr_TR "
    "el_GR id_ID ja_JP zh_CN ko_KR"
)
locales = st.sampled_from(LOCALES.split())
amounts = st.integers(-(10**10), 10**10).map(lambda cents: Decimal(cents) / 100)


@given(st.dates(date(1950, 1, 1), date(2045, 1, 1)), st.sampled_from(["short", "medium", "long", "full"]), locales)
def test_dates(day, length, locale):
    assert read_value(format_date(day, length, locale), "date", NOW, locale) == day.isoformat()


@given(st.builds(time, st.integers(0, 23), st.integers(0, 59)), st.sampled_from(["short", "medium"]), locales)
def test_times(moment, length, locale):
    assert read_value(format_time(moment, length, locale=locale), "time", NOW, locale) == moment.isoformat()


@given(amounts, st.sampled_from([1, 10, 100]), locales)
def test_numbers(amount, divisor, locale):
    text = format_decimal(amount / divisor, locale=locale, decimal_quantization=False)
    assert read_value(text, "number", locale=locale) == float(amount / divisor)


@given(st.integers(-2000, 2000), locales)
def test_percentages(percent, locale):
    assert read_value(format_percent(Decimal(percent) / 100, locale=locale), "percent", locale=locale) == percent


@given(amounts, st.sampled_from(["EUR", "GBP", "CHF", "BRL"]), st.sampled_from(["standard", "name"]), locales)
def test_money(amount, currency, style, locale):
    text = format_currency(amount, currency, locale=locale, format_type=style)
    assert read_value(text, "money", locale=locale) == {"amount": float(amount), "currency": currency}


@given(st.integers(1, 5000), st.sampled_from(["kilogram", "liter", "square-meter", "kilometer"]), locales)
def test_quantities(amount, unit, locale):
    wanted = {"amount": amount, "unit": unit.replace("-", " ")}
    assert read_value(format_unit(amount, unit, locale=locale), "quantity", locale=locale) == wanted


@given(st.integers(1, 5000), st.sampled_from([("minute", 60), ("hour", 3600), ("week", 604800)]), locales)
def test_durations(count, unit, locale):
    text = format_unit(count, f"duration-{unit[0]}", locale=locale)
    assert read_value(text, "duration", locale=locale) == count * unit[1]


@pytest.mark.parametrize("locale", LOCALES.split())
def test_phone_numbers(locale):
    number, formats = phonenumbers.example_number(locale[-2:]), phonenumbers.PhoneNumberFormat
    wanted = phonenumbers.format_number(number, formats.E164)
    assert read_value(phonenumbers.format_number(number, formats.NATIONAL), "phone", locale=locale) == wanted
    assert read_value(phonenumbers.format_number(number, formats.INTERNATIONAL), "phone") == wanted


SPELLINGS = [
    sorted({spelling for symbol, _, spelling in entries(table, table) if symbol not in ("MEASURE", "HOLIDAY")})
    for table in (english.WORDS, german.WORDS, spanish.WORDS)
]
FIGURES = ["0", "1", "12", "31", "2026", "9" * 18, "1.234", "3/4", "10:30", "5/6/26", "1e99", "March", "Friday", "days"]
jumbles = st.sampled_from(SPELLINGS).flatmap(
    lambda words: st.lists(st.sampled_from(words) | st.sampled_from([*FIGURES, *"-.,$%()"]), max_size=6).map(" ".join)
)


@given(jumbles | st.text(max_size=20), st.sampled_from([NOW, datetime.min, datetime.max]))
def test_any_text_gives_plain_json_or_nothing(text, now):
    for type in TYPES:
        value = read_value(text, type, now)
        assert json.loads(json.dumps(value, allow_nan=False)) == value
        edges = [edge for each in find_values(text, type, now) for edge in (each.start, each.end)]
        assert all(first <= second for first, second in pairwise([0, *edges, len(text)]))
