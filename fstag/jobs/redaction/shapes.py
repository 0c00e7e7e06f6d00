"""Values that give themselves away by their shape or their checksum.

Every repeat here is bounded, or takes a whole run and gives nothing back, so the time is linear in the text's length.
"""

import base64
import binascii
import ipaddress
from collections.abc import Iterator
from contextlib import suppress

import regex

from fstag.core.words import Offsets
from fstag.jobs.redaction import wholes
from fstag.jobs.redaction.wholes import count_digits, identity

# Neither inside a word, nor a group of a longer number.
_BEFORE, _AFTER = r"(?<![A-Za-z\d_]|\d[.,\-])", r"(?![A-Za-z\d_]|[.,\-]\d)"
_GAP = r"[\p{Zs}\p{Pd}.]"

MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mär|mai|okt|dez|fév|avr|jui|aoû|déc)\p{L}{0,6}+\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|er|\.)?"
DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
    rf"|{_DAY}[ \-]?(?:of )?{MONTH}(?:,?[ \-]?(?:\d{{4}}|'?\d\d)(?!\d))?|{MONTH} {_DAY}(?!\d)(?:,? \d{{4}})?"
)

_MAIL_HOST = regex.compile(r"(?:\.|[)\]] ?)\p{L}[\p{L}\p{M}\d\-]++$|\]$")

_PHONE = regex.compile(
    rf"{_BEFORE}(?<![#$€£/])(?:\(?\+ ?)?\(?\d{{1,15}}+(?:(?:\) ?-?|{_GAP}?\(|{_GAP}| ?/ ?)\d{{1,10}}+){{0,7}}+"
    r"(?: ?(?i:x|ext\.?) ?\d{1,5})?(?![A-Za-z\d_:])"
)
_NORTH_AMERICAN = regex.compile(rf"(?:1{_GAP}?)?(?:\([2-9]\d\d\) ?|[2-9]\d\d(?:{_GAP}|/))\d{{3}}{_GAP}\d{{4}}(?!\d)")
_DATED = regex.compile(rf"(?:{DATE})(?!{_GAP}?\d\d{_GAP}\d\d$)(?!\d)|\d+\.\d+$|\d{{1,3}}(?:\.\d{{1,3}}){{3}}$")
_DIGIT_GROUP = regex.compile(r"\d+")
_FEWEST_PHONE_DIGITS = 7
_NATIONAL_DIGITS = range(9, 14)
# Where national numbers begin with 0. Between them, these plans cover most numbers of the other such countries.
_REGIONS = ("GB", "DE", "FR", "NL", "AU", "IN", "JP", "ZA", "CH", "SE")

_CARD = regex.compile(
    rf"{_BEFORE}(?=[2-6])(?:\d{{13,19}}|\d{{4}}(?:{_GAP}{{1,2}}\d{{4}}){{3}}(?:{_GAP}\d{{3}})?"
    rf"|\d{{4}}{_GAP}\d{{6}}{_GAP}\d{{4,5}})(?![A-Za-z\d])"
)
_MASKED_CARD = regex.compile(r"(?<![*xX•])[*xX•]{4}[*xX• \-]{0,15}+\K\d{4}(?!\d)")
_CARD_DIGITS = 16
_IBAN = regex.compile(r"(?<![A-Za-z\d])[A-Za-z]{2}\d\d(?=(?P<rest>(?:[\p{Zs}\-\n]?[A-Za-z\d]){11,30}+))")
_RUN = regex.compile(r"[A-Za-z\d]+")
_SHORTEST_IBAN = 15

_IDENTITY_NUMBER = regex.compile(
    rf"{_BEFORE}(?:(?!000|666)\d{{3}}-(?!00)\d\d-(?!0000)\d{{4}}"  # the United States' social security number
    r"|[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]"  # the United Kingdom's national insurance number
    r"|\d{3}\.\d{3}\.\d{3}-\d\d"  # Brazil's CPF
    r"|(?:\d{8}|[XYZ]\d{7})-?[A-HJ-NP-TV-Z]"  # Spain's DNI and NIE
    r"|[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]"  # Italy's codice fiscale
    r"|[A-Z]{3}P[A-Z]\d{4}[A-Z]"  # India's PAN
    r"|[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]"  # China's resident identity number
    rf"|756\.\d{{4}}\.\d{{4}}\.\d\d){_AFTER}"  # Switzerland's AHV number
)

_IP4 = regex.compile(
    r"(?<![A-Za-z\d.]|[a-z]/(?=\d++\.0\.)|(?i:version|build|release):? )\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)"
)
_IP6 = regex.compile(r"(?<![\w:])(?=[\dA-Fa-f:]{0,9}\d)[\dA-Fa-f]{0,4}(?::[\dA-Fa-f]{0,4}){2,7}(?!\w)")
_MAC = regex.compile(r"(?<![\w:\-])[\dA-Fa-f]{2}([:\-])[\dA-Fa-f]{2}(?:\1[\dA-Fa-f]{2}){4}(?![\w\-])")

_SECRET_IN_URL = regex.compile(
    r"(?i)^[^/]*+//[^/@:]*+:[^/@]++@"
    r"|[?&#;][\w\-]{0,30}(?:token|key|secret|password|passwd|pwd|sig|signature|auth|session|sessionid|sid|code|otp)=[^&]{6}"
    r"|/(?:reset|invite|verify|confirm|magic|webhooks?|services|token)[\w\-]{0,20}/(?:[\w\-]{1,24}/){0,3}"
    r"(?=[\w\-]{0,40}\d)[\w\-]{16}"
)
_KEY = regex.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:[^\-]++|-(?!----))*+(?:-----END [A-Z ]{1,40}-----)?"
    r"|(?<![\w\-])(?:eyJ[\w\-]{8,}+\.[\w\-]{8,}+\.[\w\-]*+|(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w\-]{35}"
    r"|(?:[srp]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|hf_|npm_|pypi-|whsec_|shpat_|SG\.)"
    r"(?=[\w\-]{0,40}[\dA-Z])[\w\-]{16,}+(?:\.[\w\-]{16,}+)?)"
    r"|\$(?:2[aby]|argon2id?|[156y])\$[\w$./+=,]{20,}+"  # a password's hash
)
_LONG_RUN = regex.compile(r"(?<![\w\-])[\w\-]{24,}+", regex.ASCII)
_CHANGE_OF_CLASS = regex.compile(r"(?<=[a-z])[A-Z\d]|(?<=\d)[A-Za-z]|(?<=[A-Z])\d")
_LEAST_CHANGES = 0.3  # for each character of a random key; words in camel case have half as many

_HANDLE = regex.compile(r"(?<![\w@./])@\K\w(?:[.\-]?\w){1,38}+(?![\w(/@])")
_HOME_FOLDER = regex.compile(r"(?:(?<![\w.])/home/|(?<![\w.])/Users/|:\\{1,2}Users\\{1,2})\K\w(?:[.\-]?\w){1,38}+")
_WEB_LOG_USER = regex.compile(r"(?<=\d - )[^\s\-\[]\S{1,63}+(?= \[\d\d/)")

_STREET_TYPE = (
    r"(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Boulevard|Blvd|Close|Court|Ct|Crescent|Place|Pl|Square|Terrace"
    r"|Way|Grove|Gardens|Mews|Parkway|Highway|Hwy|Circle|Trail|Row|Walk)"
)
_PROPER = r"\p{Lu}[\p{L}'’\-]{1,24}+"
_UNIT = r"(?:(?i:flat|apt\.?|apartment|suite|unit) #?|#)\w{1,5}"
_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d"  # British or Canadian
_TOWN = rf"{_PROPER}(?: {_PROPER}){{0,2}}"
_STREET = (
    rf"(?:{_UNIT},? )?\d{{1,5}}[A-Za-z]?,? (?:(?:{_PROPER}|[NSEW]\.?|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}{_STREET_TYPE}\b"
    r"|\d{1,4}(?: bis)?,? (?i:rue|avenue|boulevard|chemin|allée|impasse|quai) (?:\p{Ll}{1,3}[ '’]){0,2}"
    rf"{_TOWN}|(?:\p{{Lu}}[\p{{L}}\-]{{2,30}}(?:straße|strasse|str\.|weg|gasse|platz|allee|straat|laan|gatan|veien)"
    rf"|{_PROPER} (?:Straße|Strasse|Str\.)|(?:Calle|Avenida|Rua|Via|Viale|Piazza) (?:\p{{Ll}}{{1,5}} ){{0,2}}{_TOWN},?)"
    r" \d{1,4}[a-z]?\b|(?i:P\.? ?O\.? Box) \d{1,6}"
)
_NEXT_LINE = r"(?:,? |,? ?\r?\n {0,40})"
_TOWN_AND_CODE = rf"(?:{_TOWN}{_NEXT_LINE}){{0,2}}(?:{_POSTCODE}|[A-Z]{{2}} \d{{5}}(?:-\d{{4}})?)|\d{{4,5}} {_TOWN}"
_ADDRESS = regex.compile(
    rf"(?<![\w.,:])(?:(?:{_STREET})(?:\.?,? {_UNIT})?(?:\.?{_NEXT_LINE}(?:{_TOWN_AND_CODE}))?|{_POSTCODE})(?!\w)"
)

_BASE64 = regex.compile(
    r"(?<![\w+/])(?:[A-Za-z\d+/]{40,}+\r?\n(?=[A-Za-z\d+/]{4,}+={0,2}\r?$))*+[A-Za-z\d+/]{4,}+={0,2}", regex.M
)
_SHORTEST_ENCODED_TEXT, _SHORTEST_ENCODED_FILE = 16, 200
_ENCODED_WORD = regex.compile(r"=\?[\w\-]{1,20}\?[BbQq]\?[^?\s]{1,200}+\?=")


def emails(text: str) -> Iterator[Offsets]:
    return ((start, end) for start, end in wholes.find_emails(text) if _MAIL_HOST.search(text, start, end))


def phones(text: str) -> Iterator[Offsets]:
    """A number may run on into the next, so its groups are tried from the most down."""
    position = 0
    while match := _PHONE.search(text, position):
        start, position = match.span()
        if count_digits(match[0]) >= _FEWEST_PHONE_DIGITS and not _DATED.match(match[0]):
            ends = [group.end() for group in _DIGIT_GROUP.finditer(text, start, position)]
            if end := next((end for end in reversed(ends) if _is_phone(text[start:end])), None):
                yield start + (text[start] == "(" and ")" not in text[start:end]), end
                position = end


def cards(text: str) -> Iterator[Offsets]:
    for match in _CARD.finditer(text):
        digits = identity(match[0])
        with_security_code = not match[0].isdigit() and passes_luhn(digits[:_CARD_DIGITS])
        if with_security_code or passes_luhn(digits):
            yield match.span()
    yield from _spans(_MASKED_CARD, text)


def ibans(text: str) -> Iterator[Offsets]:
    for match in _IBAN.finditer(text):
        ends = (run.end() for run in _RUN.finditer(text, *match.span("rest")))
        if end := next((end for end in ends if _is_iban(identity(text[match.start() : end]))), None):
            yield match.start(), end


def identity_numbers(text: str) -> Iterator[Offsets]:
    return _spans(_IDENTITY_NUMBER, text)


def ip_addresses(text: str) -> Iterator[Offsets]:
    """And hardware addresses; but not those that every machine has, such as 127.0.0.1."""
    for match in (*_IP4.finditer(text), *_IP6.finditer(text)):
        with suppress(ValueError):
            written = match[0] if match[0].endswith("::") else match[0].removesuffix(":")
            address = ipaddress.ip_address(written)
            if not (address.is_loopback or address.is_unspecified or written.startswith("255.")):
                yield match.start(), match.start() + len(written)
    yield from _spans(_MAC, text)


def secret_urls(text: str) -> Iterator[Offsets]:
    return ((start, end) for start, end in wholes.find_urls(text) if _SECRET_IN_URL.search(text[start:end]))


def keys(text: str) -> Iterator[Offsets]:
    """Those of well-known services, and long random runs of both letter cases. A hexadecimal hash is left."""
    yield from _spans(_KEY, text)
    for match in _LONG_RUN.finditer(text):
        run = match[0]
        is_mixed = run != run.lower() and run != run.upper() and count_digits(run)
        if is_mixed and len(_CHANGE_OF_CLASS.findall(run)) >= _LEAST_CHANGES * len(run):
            yield match.span()


def usernames(text: str) -> Iterator[Offsets]:
    for pattern in (_HANDLE, _HOME_FOLDER, _WEB_LOG_USER):
        yield from _spans(pattern, text)


def addresses(text: str) -> Iterator[Offsets]:
    return _spans(_ADDRESS, text)


def encoded(text: str) -> Iterator[Offsets]:
    """Base64 that holds text or a file, and a mail header's encoded words. Anything may be hidden there."""
    for match in _BASE64.finditer(text):
        if len(match[0]) >= _SHORTEST_ENCODED_TEXT and _is_encoded(match[0]):
            yield match.span()
    yield from _spans(_ENCODED_WORD, text)


def passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def _spans(pattern: regex.Pattern[str], text: str) -> Iterator[Offsets]:
    return (match.span() for match in pattern.finditer(text))


def _is_phone(written: str) -> bool:
    import phonenumbers

    if north_american := _NORTH_AMERICAN.match(written):
        return north_american.end() == len(written) or "x" in written.lower()
    bare = written.lstrip("(")
    is_international = bare.startswith("+") or (bare.startswith("00") and not bare.isdigit())
    if not is_international and not (bare.startswith("0") and count_digits(bare) in _NATIONAL_DIGITS):
        return False
    with suppress(phonenumbers.NumberParseException):
        if is_international:
            return phonenumbers.is_possible_number(phonenumbers.parse(written, _REGIONS[0]))
        return any(phonenumbers.is_valid_number(phonenumbers.parse(written, region)) for region in _REGIONS)
    return False


def _is_iban(compact: str) -> bool:
    if len(compact) < _SHORTEST_IBAN:
        return False
    from schwifty import IBAN

    return bool(IBAN(compact, allow_invalid=True).is_valid)


def _is_encoded(run: str) -> bool:
    if len(run) >= _SHORTEST_ENCODED_FILE:
        return run != run.lower() and run != run.upper()
    try:
        decoded = base64.b64decode(run + "==").decode()
    except (binascii.Error, UnicodeDecodeError):
        return False
    return "".join(decoded.split()).isprintable()
