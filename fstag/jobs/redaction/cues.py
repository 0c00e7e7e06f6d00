"""Values that the words before them give away, as in "password: ..." or "born on ...".

A column's name and a key of JSON count as such words, since a reading puts them before the value.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import regex

from fstag.core.words import Offsets
from fstag.jobs.redaction.names import may_be_name
from fstag.jobs.redaction.shapes import DATE, MONTH
from fstag.jobs.redaction.vocabulary import PARTICLES, TITLES, says_nothing
from fstag.jobs.redaction.wholes import count_digits

_WORD_START = r"(?:(?<!\p{L})|(?<=\p{Ll})(?=\p{Lu}))"  # also in camelCase
_BLANKS = r"[\p{Zs}\t]{0,40}+"
_OPENING = r"""["'<`“]?+"""
_MARK = rf"""["'*]{{0,2}}{_BLANKS}(?::(?: \|)?|=>?|\|)\*{{0,2}}{_BLANKS}"""
# What leads from a cue to its value: only a mark; or also a few small words; or also a question and its answer.
_ASSIGNED = rf"{_MARK}{_OPENING}"
_STATED = rf"(?:\.?{_MARK}|[.,]?{_BLANKS}(?:(?i:is|was|on|at|in|the|me|us|now|ist|est|am|le)[ :]++){{0,3}}#?){_OPENING}"
_ANSWERED = rf"(?:{_STATED}|[^\n?.]{{0,60}}+[?.]\s{{1,4}}+[^\n]{{0,60}}?(?<![\w.,:/\-$£€]))"

_NUMBER_WORD = r"(?: (?:number|no|nr|num|id|#))"
_CODE = (
    r"(?:[A-Z]{1,4}[ \-]?)?[A-Za-z]{0,8}\d[A-Za-z\d]{0,30}+"
    r"(?:[\-./][A-Za-z\d]{1,12}+| \d{2,6}+(?![\w/:])){0,8}+(?: [A-D]\b)?"
)
_PHONE = r"\(?\+?\(?\d(?:[ ().\-/]{0,2}\d){6,14}+"
_TOKEN = (
    r"""(?<=")[^"\n]{1,200}+(?=")|(?<=')[^'\n]{1,200}+(?=')|[^\s"'<>`]{1,2000}?(?=[.,;:)]{0,3}(?:[\s"'<>`]|$)|&\w+=)"""
)
_WHOLE_FIELD = r"(?m:(?<=^ {0,20}\w{1,40}(?: \w{1,20}){0,2}: )[^\r\n]{1,200}+(?=\r?$))"  # a cell, or a line's rest
_HANDLE = r"\w(?:[.\-\\]?\w){1,38}+(?![@(])"
_LONE_HANDLE = rf"{_HANDLE}(?! (?!(?:from|by|on|at|and|with)\b)\p{{L}})"  # not "for user acceptance tests"
_NAME_WORD = (
    rf"(?:\p{{Lu}}\.|(?:(?:{'|'.join(sorted(PARTICLES))}) ){{0,2}}\p{{Lu}}[\p{{L}}\p{{M}}'’\-]{{0,30}}+(?![:=]))"
)
_NAME = rf"{_NAME_WORD}(?:(?: |(?<=\.)){_NAME_WORD}){{0,4}}"
_FEWEST_DIGITS = 4


class Cue:
    """Finds the values that follow some words.

    Args:
        words: A pattern, in any letter case. A blank in it also matches an underscore, a hyphen or nothing.
        accepts: What a value must pass besides.
    """

    def __init__(self, words: str, link: str, value: str, accepts: Callable[[str], bool] = bool) -> None:
        spelled = words.replace(" ", r"[ _\-]?")
        self._source = rf"{_WORD_START}(?i:{spelled})(?!_?\p{{L}}){link}(?P<value>{value})"
        self._accepts = accepts

    def __call__(self, text: str) -> Iterator[Offsets]:
        matches = self._pattern.finditer(text, overlapped=True)  # one question may ask for two things
        return (match.span("value") for match in matches if self._accepts(match["value"]))

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        return regex.compile(self._source)


def _is_number(value: str) -> bool:
    return count_digits(value) >= _FEWEST_DIGITS and not regex.fullmatch(rf"{DATE}|\d+\.\d\d|(?:19|20)\d\d", value)


def _is_mostly_digits(value: str) -> bool:
    """In whatever form a spreadsheet has left it, such as 30743 for a date."""
    return count_digits(value) >= max(_FEWEST_DIGITS, len(value) / 2)


def _says_something(value: str) -> bool:
    return not says_nothing(value)


def _is_secret(value: str) -> bool:
    """Not a mask such as `****`, nor a reference such as `${TOKEN}`."""
    is_reference = value.startswith(("${", "{{")) or value.casefold() in (
        "bearer",
        "basic",
        "true",
        "false",
        "null",
        "none",
    )
    return any(map(str.isalnum, value)) and not is_reference


def _is_no_word(value: str) -> bool:
    return len(value) >= _FEWEST_DIGITS and not regex.fullmatch(r"\p{L}\p{Ll}*[?!:]*", value) and _is_secret(value)


def _is_street(value: str) -> bool:
    return " " in value and count_digits(value) > 0


_NAME_FIELD = (
    r"(?:first|last|given|family|middle|maiden|full|legal|preferred|customer|client|patient|contact|employee|holder)"
    r" names?|surname|forenames?|vorname|nachname|prénom"
)
_UNCASED_NAME = r"\p{L}[\p{L}'’\-]{1,30}+(?: \p{L}{2,30}+){0,2}$"
# With a capital; but not the "Dr" of "12 Elm Dr", nor the "MS" of "MS Word".
_TITLE = rf"(?-i:(?=\p{{Lu}})(?!MS)(?!(?<=\d (?:\w{{1,20}} ){{1,3}})Dr))(?:{'|'.join(sorted(TITLES))})"
NAMES = (
    Cue(_NAME_FIELD, _ASSIGNED, _UNCASED_NAME, _says_something),
    Cue(rf"{_NAME_FIELD}|my name", _STATED, _NAME, may_be_name),
    Cue(_TITLE, r"\.? ", _NAME, may_be_name),
)

_USER_IN_A_LOG = r"user name is|(?:for|invalid|of|by) user|(?:password|publickey) for"
USERNAMES = (
    Cue(r"user(?: name)?|login(?: name| id)?|screen name|nickname", _ASSIGNED, _LONE_HANDLE, _says_something),
    Cue(r"user name", _STATED, _HANDLE, _is_no_word),
    Cue(_USER_IN_A_LOG, rf" {_OPENING}", _LONE_HANDLE, _says_something),
)

_ADDRESS_FIELD = r"(?:home|postal|street|billing|shipping|delivery|mailing) address|(?<!\p{L} )address|street"
_REST_OF_A_FIELD = r"""[^\n|"'@=]{5,120}?(?=\s{2}|\s?[\n|"']|\. \p{Lu}|$)"""
_POSTCODE = r"\d{4,6}(?:-\d{3,4})?(?: ?[A-Z]{2}\b)?|(?i:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2})\b"
ADDRESSES = (
    Cue(_ADDRESS_FIELD, _ASSIGNED, _REST_OF_A_FIELD, _is_street),
    Cue(r"post code|postal code|zip(?: code)?", _STATED, _POSTCODE),
)

_BIRTH_DATE = r"date of birth|birth date|birthday|d\.?o\.?b|geburtsdatum|date de naissance|fecha de nacimiento"
BIRTH_DATES = (
    Cue(_BIRTH_DATE, _ASSIGNED, _WHOLE_FIELD, _is_mostly_digits),
    Cue(_BIRTH_DATE, _ANSWERED, rf"(?:{DATE}|\d{{8}})(?!\d)"),
    Cue(r"born|geboren|née?|year of birth|birth year", _STATED, rf"(?:{DATE}|(?:{MONTH} )?(?:19|20)\d\d)(?!\d)"),
)

_PHONE_WORD = r"(?:tele)?phone|tel|mobile?|cell|fax|whatsapp|call|ring|dial|telefon|téléphone"
PHONES = (
    Cue(rf"(?:{_PHONE_WORD}){_NUMBER_WORD}?", _ASSIGNED, _WHOLE_FIELD, _is_mostly_digits),
    Cue(rf"(?:{_PHONE_WORD}){_NUMBER_WORD}?|(?:my|his|her|their|new) number", _STATED, _PHONE, _is_number),
    Cue(r"(?:phone|mobile|contact) number", _ANSWERED, _PHONE, _is_number),
)

_PART_OF_A_CARD = r"(?:card|visa|mastercard|amex) end(?:ing|s)(?: with)?|last (?:four|4) digits|cv[vc]2?|security code"
CARDS = (
    Cue(rf"card{_NUMBER_WORD}?", _STATED, r"\d(?:[ \-]?\d){11,18}+"),
    Cue(_PART_OF_A_CARD, _STATED, r"\d{3,4}(?!\d)"),
)

IBANS = (Cue("iban", _STATED, r"[A-Za-z]{2}\d\d(?: ?[A-Z\d]){11,30}+"),)

_ACCOUNT = (
    rf"(?:account|acct|a/c|konto|routing|policy|bsb){_NUMBER_WORD}?"
    rf"|(?:customer|client|member|membership){_NUMBER_WORD}|kontonummer"
)
ACCOUNT_NUMBERS = (
    Cue(_ACCOUNT, _STATED, _CODE, _is_number),
    Cue(r"sort code", _STATED, r"\d\d[ \-]?\d\d[ \-]?\d\d(?!\d)"),
    Cue(r"(?:account|policy|customer|membership) number", _ANSWERED, _CODE, _is_number),
)

_PAPERS = r"passport|social security|national insurance|(?:driver['’]?s?|driving) licen[cs]e|(?:id|identity) card|nhs"
_IDENTITY = (
    rf"(?:{_PAPERS}|ssn|nino|mrn|tin|itin|dni|nie|cpf|bsn|pesel|aadhaar){_NUMBER_WORD}?|id (?:number|no)"
    rf"|(?:tax|national|licen[cs]e|patient|medical record|employee|staff|student|ni|identity|personal){_NUMBER_WORD}"
)
IDENTITY_NUMBERS = (
    Cue(_IDENTITY, _STATED, _CODE, _is_number),
    Cue(rf"(?:{_PAPERS}|id|identity) number|ssn", _ANSWERED, _CODE, _is_number),
)

_PASSWORD = r"password(?: hash| confirm(?:ation)?)?|passwd|passphrase|passcode|pwd?(?![=:] ?/)|passwort|mot de passe"
_KEY = r"(?:api|access|secret|private|auth|licen[cs]e) key"
_KNOWN_TOKEN = r"(?:access|auth|api|refresh|session|bearer) token"
SECRETS = (
    Cue(rf"{_PASSWORD}|{_KEY}|{_KNOWN_TOKEN}|secret|session id", _ASSIGNED, f"{_WHOLE_FIELD}|{_TOKEN}", _is_secret),
    Cue(rf"{_PASSWORD}|{_KEY}|token|bearer|authorization: basic", _STATED, _TOKEN, _is_no_word),
    Cue(r"pin(?: code| number)?|otp|(?:verification|one time) code", _STATED, r"\d{4,8}(?!\d)"),
)
