"""Phone numbers, as E.164."""

import re
from collections.abc import Iterator

from fstag.values.context import Context

_PHONE = re.compile(
    r"(?:tel:)?([+＋(\d][\d\s()+./‐‑–-]{4,30}\d)(?:,?\s?(?:x|ext\.?|extension)\s?\d{1,6})?", re.IGNORECASE
)
_NORTH_AMERICAN = re.compile(r"(?:1[ .-]?)?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}")
_DATE_OR_DECIMAL = re.compile(r"\d\d?([./-])\d\d?\1(?:\d\d){1,2}|\d{4}([./-])\d\d?\2\d\d?|\d+\.\d\d?")
_DIGITS_OF_A_FULL_NUMBER = 10


def read_phone(text: str, context: Context) -> str | None:
    """Without a locale, a number needs its country code, unless it is laid out as only North America's are."""
    match = _PHONE.fullmatch(text)
    if match is None or _DATE_OR_DECIMAL.fullmatch(written := match[1]):
        return None
    import phonenumbers

    written = re.sub(r"^\(?00(?=[ 1-9])", "+", written)
    is_international = written.lstrip("(")[0] in "+＋"
    region = context.locale.territory if context.locale else "US" if _NORTH_AMERICAN.fullmatch(written) else None
    try:
        number = phonenumbers.parse(written, region)
    except phonenumbers.NumberParseException:
        return None
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    # Numbering plans change, so a number of full length need not be in a block that is known to be in use.
    is_north_american = number.country_code == 1 and _NORTH_AMERICAN.fullmatch(written)
    has_trunk_code = written.lstrip("(")[0] == "0" and sum(map(str.isdecimal, written)) >= _DIGITS_OF_A_FULL_NUMBER
    if not (is_international or is_north_american or has_trunk_code or phonenumbers.is_valid_number(number)):
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def phone_candidates(text: str, context: Context) -> Iterator[tuple[int, int]]:
    import phonenumbers

    region = context.locale.territory if context.locale else "US"
    matches = phonenumbers.PhoneNumberMatcher(text, region, phonenumbers.Leniency.POSSIBLE, max_tries=len(text))
    return ((match.start, match.end) for match in matches)
