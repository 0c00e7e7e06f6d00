"""Percentages, sums of money and quantities: a number, or a range of numbers, with a unit."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from fstag.values.context import Context
from fstag.values.grammar import Range, alias, ranges, rule, shape
from fstag.values.numbers import Number, ascending, shared_scale, with_decimal_mark
from fstag.values.words.common import UNKNOWN_CURRENCY


class Money(NamedTuple):
    amount: Number
    currency: str | None


class Quantity(NamedTuple):
    amount: Number
    unit: str | None


# How many of the second unit make one of the first, for "5 feet 2 inches".
_SUBUNITS = {
    ("foot", "inch"): 12,
    ("pound", "ounce"): 16,
    ("stone", "pound"): 14,
    ("meter", "centimeter"): 100,
    ("kilometer", "meter"): 1000,
    ("kilogram", "gram"): 1000,
}
_LENGTHS = {"kilometer", "meter", "decimeter", "centimeter", "millimeter", "mile", "yard", "foot", "inch"}


def with_unit(make: Callable[[Any, Any], Any], amount: Number | Range, unit: str | None) -> Any:
    return Range(make(amount.first, unit), make(amount.last, unit)) if isinstance(amount, Range) else make(amount, unit)


# Percentages

alias("PERCENT", "NUMBER|NUMBERS -? percent", "FRACTION of? a percent")
rule("PERCENT", *ranges("NUMBER percent", "NUMBER percent"))(lambda context, first, last: ascending(first, last))
alias("A_PERCENT", "PERCENT")
alias("A_PERCENT", "about|a PERCENT", loose=True)
rule("A_PERCENT", "SIGN? percent NUMBER", loose=True)(lambda context, sign, number: number * (sign or 1))  # Turkish


@rule("A_PERCENT", "SIGNED? NUMERAL|CARDINAL", loose=True)
def _bare_percent(context: Context, sign: int | None, number: Number) -> Number | list[Number]:
    """As under a heading "VAT %". There 0.19 may also be a share of one."""
    signed = number * (sign or 1)
    return [signed, signed * 100] if 0 < number < 1 else signed


# Money

alias("MONEY_UNIT", "CURRENCY")
rule("MONEY_UNIT", "shared_currency")(lambda context: UNKNOWN_CURRENCY)


def _one_currency(first: str | None, second: str | None) -> str | None:
    """Of two signs for one sum, as in "$20 USD". They must agree."""
    if first and second and first != second:
        raise ValueError(first, second)
    return first or second or None


@rule("MONEY_UNIT", "CURRENCY CURRENCY|shared_currency", "CURRENCY ( CURRENCY )")
def _code_and_sign(context: Context, first: str, second: str | None) -> str | None:
    return _one_currency(first, second)


@rule("SUM", "SIZE -|of? MONEY_UNIT", "SIZE ( MONEY_UNIT )")
def _sum(context: Context, amount: Number, currency: str) -> Money:
    return Money(amount, currency or None)


@rule("SUM", "MONEY_UNIT :? NUMBER")
def _unit_first(context: Context, currency: str, amount: Number) -> Money:
    return Money(amount, currency or None)


shape("minus_after_code", r"(?<=[A-Z]{3})-(?=\d)", first="-")(lambda context: True)
rule("SUM", "MONEY_UNIT minus_after_code SIZE")(lambda context, currency, amount: _sum(context, -amount, currency))


@rule("SUM", "MONEY_UNIT NUMBER CURRENCY")
def _unit_twice(context: Context, before: str, amount: Number, after: str) -> Money | None:
    """The second sign must add something: in "$5 $6" it belongs to the next sum."""
    return Money(amount, after) if after and not before else None


rule("SUM", "MONEY_UNIT NUMBER CURRENCY", loose=True)(
    lambda context, before, amount, after: Money(amount, _one_currency(before, after))
)
rule("SUM", "a MONEY_UNIT", loose=True)(lambda context, currency: Money(1, currency or None))
rule("SUM", "FRACTION of? a MONEY_UNIT")(_sum)
rule("SUM", "FIGURE MONEY_UNIT SCALE")(lambda context, amount, unit, scale: Money(amount * scale, unit or None))
rule("SUM", "SIZE SCALED_CURRENCY")(lambda context, amount, unit: Money(amount * unit[0], unit[1]))
rule("SUM", "SCALED_CURRENCY SIZE")(lambda context, unit, amount: Money(amount * unit[0], unit[1]))
rule("SUM", "SIZE -? CENT")(lambda context, cents, currency: Money(Fraction(cents, 100), currency or None))


@rule("SUM", "WHOLE MONEY_UNIT and|with|,? WHOLE CENT", "WHOLE MONEY_UNIT with? CARDINAL CENT?")
@rule("SUM", "WHOLE MONEY_UNIT and|with? WHOLE CENT?", loose=True)
def _with_cents(context: Context, whole: int, currency: str, cents: int, cent: str | None) -> Money | None:
    return Money(whole + Fraction(cents, 100), _one_currency(currency, cent)) if cents < 100 else None


@rule("SUM", "a? WHOLE? MONEY_UNIT and FRACTION")
def _dollar_and_a_half(context: Context, whole: int | None, currency: str, fraction: Fraction) -> Money | None:
    return _sum(context, (whole or 1) + fraction, currency) if fraction < 1 else None


rule("SUM", "a MONEY_UNIT and? WHOLE CENT?", loose=True)(lambda context, *rest: _with_cents(context, 1, *rest))


@rule("MONEY", "SIGNED? SUM")
def _signed(context: Context, sign: int | None, money: Money) -> Money:
    return Money(-money.amount, money.currency) if sign == -1 else money


@rule("MONEY", *ranges("MONEY_UNIT FIGURE", "MONEY_UNIT? FIGURE SCALE"))
def _scaled_sums(context: Context, unit: str, first: Number, again: str | None, last: Number, scale: int) -> Any:
    amounts = shared_scale(context, first, last, scale)
    return amounts and with_unit(Money, amounts, _one_currency(unit, again))


@rule("MONEY", "NUMBERS of? MONEY_UNIT")
def _sums(context: Context, amounts: Range, currency: str) -> Any:
    return with_unit(Money, amounts, currency or None)


@rule("MONEY", *ranges("SUM", "SUM"))
def _two_sums(context: Context, first: Money, last: Money) -> Any:
    amounts = ascending(first.amount, last.amount)
    return amounts and with_unit(Money, amounts, _one_currency(first.currency, last.currency))


@rule("MONEY", *ranges("MONEY_UNIT SIZE", "SIZE"))
def _sums_with_unit_first(context: Context, currency: str, first: Number, last: Number) -> Any:
    return _two_sums(context, Money(first, currency), Money(last, currency))


@shape("PRICE", r"(?<![\d.,])(\d[\d.,'’\xa0\u202f]{0,24}?)([.,])(\d\d)(?![.,]?\d| ?%)")
def _two_decimals(context: Context, whole: str, mark: str, cents: str) -> Number | None:
    """The only sum without a currency that is looked for in a text."""
    return with_decimal_mark(whole + mark + cents, mark)


alias("A_MONEY", "MONEY")
alias("A_MONEY", "about? MONEY only?", loose=True)
rule("A_MONEY", "MONEY per TIME_UNIT", loose=True)(lambda context, money, unit: money)
rule("BARE_SUM", "NUMBER|NUMBERS")(lambda context, amount: with_unit(Money, amount, None))
alias("A_MONEY", "about? BARE_SUM", loose=True)


@rule("A_MONEY", "SIGN? PRICE")
def _price(context: Context, sign: int | None, amount: Number) -> Money:
    return Money(amount * (sign or 1), None)


@rule("A_MONEY", "( SUM|BARE_SUM )", "SUM|BARE_SUM -", "- SUM|BARE_SUM", loose=True)
def _debit(context: Context, money: Money | Range) -> list[Money] | None:
    """Accounts write a negative sum so, but brackets and dashes have other uses."""
    return [Money(-money.amount, money.currency), money] if isinstance(money, Money) else None


rule("A_MONEY", "MONEY_UNIT ( SIZE )", loose=True)(
    lambda context, currency, amount: Money(-amount, currency or None),
)

# Quantities

alias("UNIT", "MEASURE")


@rule("UNIT", "square MEASURE", "MEASURE ^? squared")
def _square(context: Context, unit: str) -> str | None:
    return f"square {unit}" if unit in _LENGTHS else None


@rule("UNIT", "cubic MEASURE", "MEASURE ^? cubed")
def _cubic(context: Context, unit: str) -> str | None:
    return f"cubic {unit}" if unit in _LENGTHS else None


@rule("UNIT", "UNIT per MEASURE|TIME_UNIT")
def _rate(context: Context, unit: str, per: str) -> str | None:
    return None if " per " in unit else f"{unit} per {per}"


@rule("QUANTITY", "WHOLE MEASURE and|,? FIGURE|CARDINAL MEASURE")
def _with_subunit(context: Context, whole: int, unit: str, rest: Number, subunit: str) -> Quantity | None:
    size = _SUBUNITS.get((unit, subunit), 0)
    return Quantity(whole + Fraction(rest, size), unit) if rest < size else None


@rule("QUANTITY", "NUMBER|NUMBERS -|of? UNIT", "FRACTION of? a UNIT", "NUMBER|NUMBERS -? TIME_UNIT")
@rule("QUANTITY", "NUMBER ( UNIT )", "NUMBER [ UNIT ]", "NUMBER|NUMBERS times? UNIT?", loose=True)
def _quantity(context: Context, amount: Number | Range, unit: str | None) -> Any:
    return with_unit(Quantity, amount, unit)


@rule("QUANTITY", "a? WHOLE? UNIT and FRACTION")
def _and_a_half(context: Context, whole: int | None, unit: str, fraction: Fraction) -> Quantity | None:
    return Quantity((whole or 1) + fraction, unit) if fraction < 1 else None


@rule("QUANTITY", *ranges("NUMBER UNIT", "NUMBER UNIT"))
def _two_quantities(context: Context, first: Number, unit: str, last: Number, last_unit: str) -> Range | None:
    return Range(Quantity(first, unit), Quantity(last, last_unit)) if unit != last_unit or first < last else None


rule("QUANTITY", "a UNIT", loose=True)(lambda context, unit: Quantity(1, unit))
alias("A_QUANTITY", "QUANTITY")
alias("A_QUANTITY", "about QUANTITY", loose=True)
