"""Numbers in figures and in words. They are kept as exact fractions until they are given out."""

import re
import unicodedata
from fractions import Fraction
from math import prod
from typing import NamedTuple

from fstag.values.context import Context
from fstag.values.grammar import DIGIT, Range, alias, ranges, rule, shape
from fstag.values.words.tables import Form, NumberWord

Number = int | Fraction

_MOST_DECIMALS_IN_WORDS = 12
_LARGEST_POWER = 10**99  # so that any value fits a float
_QUARTERS = (Fraction(1, 4), Fraction(1, 2), Fraction(3, 4))
_GROUPED = re.compile(r"[^\D0]\d{0,2}(?:(\D)\d{3}(?:\1\d{3})*)|[^\D0]\d?(?:,\d\d)+,\d{3}")  # the second is Indian
_ARABIC_MARKS = str.maketrans("٫٬", ".'")


def plain(number: Number) -> int | float:
    return int(number) if number.denominator == 1 else float(number)


# Figures


@shape("DIGITS", r"(\d{1,18})")
def _digits(context: Context, digits: str) -> str:
    return digits


_START = r"(?<!\d[.,])"
_END = r"(?:[eE]([-+]?\d\d?)|[.,][-–]{1,2}(?!\d))?(?![.,]?\d)"  # an exponent, or the dash in "20,-"
_WITH_BLANKS = rf"{_START}(\d{{1,3}}(?: \d{{3}}){{1,8}}(?:[.,]\d{{1,24}})?){_END}"


@shape("NUMERAL", rf"{_START}(\d{{1,24}}(?:[.,'’٫٬]\d{{1,24}}){{0,8}}){_END}")
@shape("NUMERAL", rf"(?<![\w.,])([.,]\d{{1,24}}){_END}", first=".,")
@shape("NUMERAL", rf"{_START}(\d{{1,3}}(?:[\xa0\u202f\u2009]\d{{3}}){{1,8}}(?:[.,]\d{{1,24}})?){_END}")
# In a text, "2 150.00" is more likely two cells of a row. But no number of its own begins as 000 or 050 do.
@shape("NUMERAL", rf"{_START}(\d{{1,3}}(?: \d{{3}}){{0,7}} 0\d\d(?:[.,]\d{{1,24}})?){_END}")
@shape("NUMERAL", _WITH_BLANKS, loose=True)
def _numeral(context: Context, written: str, exponent: str | None) -> list[Number]:
    if written.isdecimal():
        numbers: list[Number] = [int(written)]
    else:
        written = written.translate(_ARABIC_MARKS)
        readings = {mark: number for mark in ".," if (number := with_decimal_mark(written, mark)) is not None}
        numbers = list(readings.values())
        if len(set(numbers)) > 1:
            mark, doubted = context.decimal_mark
            numbers = [readings.pop(mark), *(readings.values() if written[-4] in doubted else ())]
    return [number * Fraction(10) ** int(exponent) for number in numbers] if exponent else numbers


@shape("NUMERAL", _WITH_BLANKS)
def _where_blanks_are_usual(context: Context, written: str, exponent: str | None) -> list[Number] | None:
    return _numeral(context, written, exponent) if context.locale and context.locale.groups_by_blank else None


def with_decimal_mark(written: str, mark: str) -> Number | None:
    whole, _, decimals = written.partition(mark)
    if decimals and not decimals.isdecimal():
        return None
    if whole and not whole.isdecimal() and not _GROUPED.fullmatch(whole):
        return None
    digits = int("".join(filter(str.isdecimal, whole)) + decimals)
    return Fraction(digits, 10 ** len(decimals)) if decimals else digits


@shape("WRITTEN_FRACTION", r"(?<!/)([1-9]\d{0,2}) ?[/⁄] ?([1-9]\d{0,2}|10{3,9})(?![./,]?\d)")
def _written_fraction(context: Context, numerator: str, denominator: str) -> Fraction:
    return Fraction(int(numerator), int(denominator))


@shape("WRITTEN_FRACTION", r"([¼-¾⅐-⅞])", first=DIGIT)  # whose keys begin with a digit
def _fraction_sign(context: Context, sign: str) -> Fraction:
    return Fraction(unicodedata.numeric(sign)).limit_denominator(10)


@shape("SIGN", r"(?<![\w)%])([-+−–])(?=\S)", first="-+")  # no hyphen, bullet or range
def _sign(context: Context, sign: str) -> int:
    return 1 if sign == "+" else -1


rule("SIGNED", "SIGN")(lambda context, sign: sign)
rule("SIGNED", "minus")(lambda context: -1)

# Whole numbers in words


class _Term(NamedTuple):
    value: int
    room: int  # what follows must be less: 100 after "two hundred", 10 after "twenty"


class _Spelled(NamedTuple):
    terms: tuple[_Term, ...] = ()
    form: Form = "count"

    @property
    def value(self) -> int:
        return sum(term.value for term in self.terms)


def _followed_by(number: _Spelled, word: NumberWord) -> _Spelled | None:
    if number.form != "count" and not number.form == word.form == "rank":  # Spanish has "vigésimo primero"
        return None
    if word.form == "part" and not word.value:  # only an ending, as in "treinta y dos avos"
        return number._replace(form="part") if number.terms else None
    if word.multiplies:
        kept = tuple(term for term in number.terms if term.value >= word.value)
        smaller = number.terms[len(kept) :]
        if not smaller and (word.plural or (kept and word.form == "count" and word.value != 1000)):
            return None
        term = _Term(word.value * (sum(term.value for term in smaller) if smaller else 1), word.value)
    else:
        kept = number.terms
        takes_ones = word.value % 10 == 0 and (word.value >= 20 or word.form == "rank")
        term = _Term(word.value, 100 if word.value >= 100 else 10 if takes_ones else 0)
    if kept and not 0 < term.value < kept[-1].room:
        return None
    return _Spelled((*kept, term), word.form)


@rule("SPELLED", "NUMBER_WORD")
def _first_word(context: Context, words: tuple[NumberWord, ...]) -> _Spelled | None:
    return _next_word(context, _Spelled(), words)


@rule("SPELLED", "a NUMBER_WORD")
def _a_hundred(context: Context, words: tuple[NumberWord, ...]) -> _Spelled | None:
    return _first_word(context, words) if words[0].multiplies and words[0].form == "count" else None


@rule("SPELLED", "SPELLED -? NUMBER_WORD")
def _next_word(context: Context, number: _Spelled, words: tuple[NumberWord, ...]) -> _Spelled | None:
    for word in words:
        if (longer := _followed_by(number, word)) is None:
            return None
        number = longer
    return number


@rule("SPELLED", "SPELLED and|, NUMBER_WORD")
def _hundred_and(context: Context, number: _Spelled, words: tuple[NumberWord, ...]) -> _Spelled | None:
    follows = number.terms[-1].room >= 100 and not words[0].multiplies and words[-1].form != "part"
    return _next_word(context, number, words) if follows else None


@rule("SPELLED", "SPELLED and_ones NUMBER_WORD")
def _tens_and(context: Context, number: _Spelled, words: tuple[NumberWord, ...]) -> _Spelled | None:
    return _next_word(context, number, words) if number.terms[-1].room == 10 and words[0].form == "count" else None


@rule("CARDINAL", "SPELLED")
def _cardinal(context: Context, number: _Spelled) -> int | None:
    return number.value if number.form == "count" else None


@rule("RANK", "SPELLED")
def _rank(context: Context, number: _Spelled) -> int | None:
    return number.value if number.form == "rank" else None


@rule("RANK", "DIGITS rank_ending")
@rule("WHOLE", "DIGITS")
def _whole(context: Context, digits: str) -> int:
    return int(digits)


alias("WHOLE", "CARDINAL")

# Fractions and decimals


rule("SPELLED_WORD", "NUMBER_WORD")(_first_word)


# The count takes as many words as it can: "fifty-four hundredths" is 54/100, and not 50/400.
@rule("FRACTION", "WHOLE -? SPELLED_WORD parts?", "WHOLE -? SPELLED parts?")
def _parts(context: Context, count: int, part: _Spelled) -> Fraction | None:
    is_short = part.value < 100 or len(part.terms) == 1  # "one hundred twenty-fifth" is a rank
    is_one_part = part.form == "rank" and count == 1 and part.value > 2 and is_short
    return Fraction(count, part.value) if part.form == "part" or is_one_part else None


@rule("FRACTION", "NUMBER_WORD")
def _parts_in_one_word(context: Context, words: tuple[NumberWord, ...]) -> Fraction | None:
    """German has "zweidrittel" for 2/3, and "zweieinhalb" for 2 1/2."""
    *counted, part = words
    if not counted or part.form != "part":
        return None
    is_mixed = len(counted) > 1 and counted[-1].value == 1
    count = _first_word(context, tuple(counted[:-1] if is_mixed else counted))
    if count is None:
        return None
    return count.value + Fraction(1, part.value) if is_mixed else Fraction(count.value, part.value)


rule("FRACTION", "a SPELLED")(lambda context, part: _parts(context, 1, part))
rule("FRACTION", "WHOLE over WHOLE")(lambda context, numerator, denominator: Fraction(numerator, denominator))
alias("FRACTION", "WRITTEN_FRACTION", "a? FRACTION_WORD")


@rule("DECIMAL_GROUP", "CARDINAL")
def _decimal_group(context: Context, number: int) -> str | None:
    return str(number) if number % 1000 or not number else None  # "point five million" has one decimal


rule("DECIMAL_GROUP", "oh")(lambda context: "0")
alias("DECIMALS", "DECIMAL_GROUP|DIGITS")


@rule("DECIMALS", "DECIMALS DECIMAL_GROUP")
def _more_decimals(context: Context, digits: str, more: str) -> str | None:
    ends_in_tens = len(digits) > 1 and digits[-1] == "0" and digits[-2] != "0"  # "twenty five" is 25, never 205
    return digits + more if len(digits) < _MOST_DECIMALS_IN_WORDS and not ends_in_tens else None


shape("EXPONENT", r"\^ ?([-+]?\d\d?)(?![.,]?\d)", first="^")(lambda context, exponent: int(exponent))


@rule("FIGURE", "NUMERAL EXPONENT")
def _power(context: Context, base: Number, exponent: int) -> Fraction:
    power = Fraction(base) ** exponent
    if power > _LARGEST_POWER:
        raise OverflowError(base, exponent)
    return power


rule("FIGURE", "NUMERAL times DIGITS EXPONENT")(
    lambda context, factor, base, exponent: factor * _power(context, int(base), exponent)
)
alias("FIGURE", "NUMERAL")


def _is_part_of(scale: int, fraction: Fraction) -> bool:
    """Whether "and a half" after the word for this scale means half of it, rather than half of one."""
    return fraction < 1 if scale >= 10**6 else scale != 100 and fraction in _QUARTERS


@rule("FIGURE", "CARDINAL and_ones CARDINAL SPELLED")
def _tens_and_parts(context: Context, tens: int, ones: int, part: _Spelled) -> list[Fraction] | None:
    """In "treinta y tres quintos", the "y" may join 33, or 30 and 3/5."""
    if tens % 10 or tens % 100 < 30 or ones > 9 or part.form != "part":
        return None
    joined, mixed = Fraction(tens + ones, part.value), tens + Fraction(ones, part.value)
    return [mixed, joined] if mixed - tens in _QUARTERS else [joined, mixed]


@rule("FIGURE", "WHOLE and|with FRACTION", "WHOLE - and - a - FRACTION_WORD", "WHOLE -? WRITTEN_FRACTION")
def _mixed(context: Context, whole: int, fraction: Fraction) -> Fraction | None:
    is_of_a_scale = whole and any(whole % scale == 0 and _is_part_of(scale, fraction) for scale in (10**3, 10**6))
    return whole + fraction if fraction < 1 and not is_of_a_scale else None


alias("FIGURE", "FRACTION")
rule("FIGURE", "CARDINAL FRACTION", loose=True)(
    lambda context, whole, fraction: _mixed(context, whole, fraction) if whole > 1 else None  # "eine" is an article too
)


@rule("FIGURE", "WHOLE? point DECIMALS", "CARDINAL with DECIMALS")
def _decimal(context: Context, whole: int | None, decimals: str) -> Fraction:
    return (whole or 0) + Fraction(int(decimals), 10 ** len(decimals))


# Whole amounts


@rule("SCALE", "NUMBER_WORD NUMBER_WORD?")
def _scale(context: Context, first: tuple[NumberWord, ...], second: tuple[NumberWord, ...] | None) -> int | None:
    """Such as "million", or "mil millones"."""
    words = first + (second or ())
    values = [word.value for word in words]
    is_scale = all(word.multiplies and word.form == "count" for word in words) and values == sorted(set(values))
    return prod(values) if is_scale else None


alias("SCALE", "SHORT_SCALE", "DOZEN")


@rule("SIZE", "a? WHOLE? SCALE and FRACTION")
def _million_and_a_half(context: Context, count: int | None, scale: int, fraction: Fraction) -> Number | None:
    return ((count or 1) + fraction) * scale if _is_part_of(scale, fraction) else None


alias("SIZE", "CARDINAL", "FIGURE", "a? COUNT_WORD")


@rule("SIZE", "CARDINAL ( NUMERAL )")
def _in_words_and_figures(context: Context, spelled: int, figure: Number) -> int | None:
    """As in a contract's "thirty (30) days"."""
    return spelled if spelled == figure else None


@rule("SIZE", "FIGURE of? a? -? SCALE", "CARDINAL SHORT_SCALE|DOZEN")
def _scaled(context: Context, number: Number, scale: int) -> Number:
    return number * scale


@rule("SIZE", "NUMERAL SCALE and|,? WHOLE SCALE?", loose=True)
def _scaled_with_rest(context: Context, count: Number, scale: int, rest: int, rest_scale: int | None) -> Number | None:
    """As in "2 million 300 thousand"."""
    rest *= rest_scale or 1
    return count * scale + rest if count.denominator == 1 and rest < scale else None


@rule("NUMBER", "SIGNED? SIZE")
def _signed(context: Context, sign: int | None, size: Number) -> Number:
    return -size if sign == -1 else size


def ascending(first: Number, last: Number) -> Range | None:
    return Range(first, last) if first < last else None


@rule("NUMBERS", *ranges("FIGURE|CARDINAL", "FIGURE|CARDINAL SCALE"))
def shared_scale(context: Context, first: Number, last: Number, scale: int) -> Range | None:
    """As in "5 to 10 million"."""
    return ascending(first * scale, last * scale)


rule("NUMBERS", *ranges("NUMBER", "NUMBER"))(lambda context, first, last: ascending(first, last))

rule("NUMBERS", "WHOLE or WHOLE")(lambda context, first, last: Range(first, last) if last == first + 1 else None)

alias("A_NUMBER", "NUMBER", "NUMBERS", "NUMBER times")
alias("A_NUMBER", "the? RANK", "about|times|# NUMBER|NUMBERS", "NUMBER|NUMBERS of|pieces", loose=True)
rule("A_NUMBER", "NUMBER LETTER_SCALE", loose=True)(_scaled)
rule("A_NUMBER", "- SIZE", loose=True)(lambda context, size: [-size, size])  # a minus, or the dash of a list
rule("A_NUMBER", "WHOLE in WHOLE", loose=True)(lambda context, count, of: Fraction(count, of) if count < of else None)
alias("A_NUMBER", "TIMES_WORD", loose=True)
rule("A_NUMBER", "a", loose=True)(lambda context: 1)
