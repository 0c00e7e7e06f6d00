"""The e-mail addresses, URLs, numbers and codes in a text: things of which a part gives away too much.

Each pattern takes a whole chain of runs and never gives any back, and only then is the chain judged. A pattern that
could fail at a chain's end would be tried again from each of its links, in quadratic time.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import regex

from fstag.core.words import Offsets

# From this many digits on, two numbers that differ only in their grouping are taken for the same.
TELLING_DIGITS = 6

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\p{{Cf}}_]--{_UNSPACED}]"
_RUN = rf"{_LETTER}++"
_HYPHEN = r"[\-‐‑]"
_BLANK = r"\p{Zs}"

_AT = r"(?:[@＠]|%40| ?[(\[](?i:at)[)\]] ?)"
_DOT = r"(?:\.| ?[(\[](?i:dot|\.)[)\]] ?)"
_HOST_PART = rf"{_RUN}(?:{_HYPHEN}++{_RUN})*+"
# "=" belongs to `bounce+ana=example.org@host`, but not to `user=ana@host`.
_MAILBOX_JOINT = r"(?:[.'’&#$!~^\-]|%(?!40))"
_MAILBOX = rf"{_RUN}(?:{_MAILBOX_JOINT}{{1,2}}{_RUN}|{_DOT}{_RUN})*+(?:\+(?:{_LETTER}|{_MAILBOX_JOINT}|[+=])*+)?"
_MAIL_PART = rf"(?:{_HOST_PART}|{_UNSPACED}++)"
_MAIL_HOST = rf"(?:{_MAIL_PART}(?:{_DOT}{_HOST_PART})*+|\[[\w.:]{{7,50}}\])"
_EMAIL = rf"""(?:{_MAILBOX}|"[^"\n]{{1,64}}"(?={_AT}))(?P<host>(?:-*+{_AT}{_MAIL_HOST})++)?"""
# Without blanks nothing shows where the address begins and ends, so the whole run on either side goes with it.
_UNSPACED_EMAIL = rf"{_UNSPACED}++(?P<host>{_AT}{_MAIL_PART}(?:\.{_MAIL_PART})++)?"

# A closing bracket belongs to a URL if the URL opened it, or goes on after it.
_PLAIN = r"""[^\s<>"“”«»`()\[\]，。、；！？（）「」]"""
_PATH = rf"(?:{_PLAIN}++|[(\[]{_PLAIN}*+[)\]]?|[)\]]++(?={_LETTER}|[/%&=#]))*+"
_AFTER_A_URL = ".,;:!?*'’([…"
_SCHEME_URL = rf"(?<![A-Za-z])(?:[A-Za-z][A-Za-z\d+]{{1,20}}://|(?i:www\.|mailto:|data:(?=\w++/))){_PATH}"
_DOTTED_NAME = rf"{_HOST_PART}(?:\.(?P<last>{_HOST_PART}))*+"
_AFTER_A_HOST = rf"(?:(?::\d|[/?#]){_PATH})?"
# A capitalised word after a full stop more likely begins a sentence.
_HOST_END = r"\p{Ll}{2,}|\p{Lu}{2,}|(?i:com|org|net|edu|gov)|xn--.+"
_IP4 = r"\d{1,3}(?:\.\d{1,3}){3}"
_HEX = r"[\dA-Fa-f]"
_IP6_OR_MAC = rf"(?<!{_LETTER})(?:{_HEX}{{1,4}}|(?=::))(?:::?{_HEX}{{1,4}}){{2,7}}(?!{_LETTER})"

# What joins the groups of phone, card and account numbers, amounts and dates.
_DIGITS = rf"[{_LETTER}--\p{{N}}]*+\p{{N}}{_LETTER}*+"
_JOINT = rf"(?:[.,:/'’·٫٬．\p{{Pd}}−]|(?:{_BLANK}?[\p{{Pd}}/]{_BLANK}?|{_BLANK}{{1,2}}|-\r?\n)(?=[\p{{N}}(]))"
_AREA_CODE = rf"\(\+?\d{{1,5}}\){_JOINT}?(?=\d)"
_SIGN = r"(?:\+|(?<![\-)\]])[\-−](?=\d)|(?<!\S)\.(?=\d))"
_NUMBER = rf"(?<!{_LETTER}){_SIGN}?(?:{_AREA_CODE})?{_DIGITS}(?:(?:{_JOINT}?{_AREA_CODE}|{_JOINT}){_DIGITS})*+"
_IBAN = rf"(?<!{_LETTER})[A-Z]{{2}}\d\d(?:{_BLANK}[A-Z\d]{{4}}){{2,7}}(?:{_BLANK}[A-Z\d]{{1,3}})?(?!{_LETTER})"
_CHAIN = rf"{_RUN}(?:{_HYPHEN}{_RUN}|(?<=[A-Z\d])/[A-Z\d]++(?!{_LETTER}))*+"
# As in "34-year-old", where the words are no part of the number.
_NUMBER_AND_WORDS = rf"\d++(?:{_HYPHEN}\p{{Ll}}{{2,}}+)++"


def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.VERSION1)


_EMAILS = [_compiled(_EMAIL), _compiled(_UNSPACED_EMAIL)]
_NUMBERS = [_compiled(_NUMBER), _compiled(_IBAN), _compiled(_IP6_OR_MAC)]
_SCHEME_URLS, _DOTTED_NAMES, _URL_TAIL = _compiled(_SCHEME_URL), _compiled(_DOTTED_NAME), _compiled(_AFTER_A_HOST)
_ENDS_A_HOST, _NUMERIC_OR_LOCAL_HOST = _compiled(_HOST_END), _compiled(f"{_IP4}|localhost")
_CHAINS, _AN_ADJECTIVE = _compiled(_CHAIN), _compiled(_NUMBER_AND_WORDS)


def find_wholes(text: str) -> list[Offsets]:
    """In text order. Those that overlap have become one."""
    wholes: list[Offsets] = []
    for start, end in sorted([*find_emails(text), *find_urls(text), *_numbers(text), *_codes(text)]):
        if wholes and start < wholes[-1][1]:
            wholes[-1] = wholes[-1][0], max(wholes[-1][1], end)
        else:
            wholes.append((start, end))
    return wholes


def touched(start: int, end: int, wholes: Sequence[Offsets]) -> Sequence[Offsets]:
    """Those that overlap a stretch. They must be in text order and apart."""
    first = bisect_right(wholes, start, key=lambda whole: whole[1])
    return wholes[first : bisect_left(wholes, end, key=lambda whole: whole[0])]


def widened(start: int, end: int, wholes: Sequence[Offsets]) -> Offsets:
    inside = touched(start, end, wholes)
    return (min(start, inside[0][0]), max(end, inside[-1][1])) if inside else (start, end)


def identity(whole: str) -> str:
    """Its letters and digits, which all ways of grouping it share."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", whole).casefold()))


def count_digits(value: str) -> int:
    return sum(map(str.isdigit, value))


def find_emails(text: str) -> Iterator[Offsets]:
    return (match.span() for pattern in _EMAILS for match in pattern.finditer(text) if match["host"])


def find_urls(text: str) -> Iterator[Offsets]:
    for match in _SCHEME_URLS.finditer(text):
        yield match.start(), match.start() + len(match[0].rstrip(_AFTER_A_URL))
    position = 0
    while name := _DOTTED_NAMES.search(text, position):
        position = name.end()
        is_host = _ENDS_A_HOST.fullmatch(name["last"] or "") or _NUMERIC_OR_LOCAL_HOST.fullmatch(name[0])
        if is_host and (tail := _URL_TAIL.match(text, position)):
            yield name.start(), position + len(tail[0].rstrip(_AFTER_A_URL))
            position = tail.end()


def _numbers(text: str) -> Iterator[Offsets]:
    return (match.span() for pattern in _NUMBERS for match in pattern.finditer(text))


def _codes(text: str) -> Iterator[Offsets]:
    """Such as AB-12-XY and AB/1234."""
    for match in _CHAINS.finditer(text):
        if any(map(str.isdigit, match[0])) and not _AN_ADJECTIVE.fullmatch(match[0]):
            yield match.span()
