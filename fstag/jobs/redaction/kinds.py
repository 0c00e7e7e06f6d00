"""The kinds of personal data that redaction knows by their labels' names, and the preset that asks for them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import regex

from fstag.core.errors import check_choice
from fstag.core.labels import ROLE_MARK
from fstag.core.words import Offsets, label_words
from fstag.jobs.redaction import cues, shapes
from fstag.jobs.redaction.wholes import count_digits

Finder = Callable[[str], Iterable[Offsets]]


def _has_digits(least: int) -> Callable[[str], bool]:
    return lambda value: count_digits(value) >= least and not regex.fullmatch(shapes.DATE, value)


def _matches(pattern: str) -> Callable[[str], bool]:
    return lambda value: regex.search(pattern, value) is not None


@dataclass(frozen=True)
class Kind:
    """
    Args:
        description: What the preset says of its label. A kind without one is not in the preset.
        synonyms: Other names of labels that mean this kind.
        fits: What a value must pass for the model to be believed.
        is_grouped: Two values are the same if their letters and digits are, however those are grouped.
        takes_weak_hits: Not where looks cannot settle the doubt, as any date looks like a date of birth.
    """

    name: str
    description: str | None = None
    synonyms: Sequence[str] = ()
    shapes: Sequence[Finder] = ()
    cues: Sequence[Finder] = ()
    fits: Callable[[str], bool] = bool
    is_grouped: bool = False
    takes_weak_hits: bool = True


PERSON = Kind(
    "person",
    "name of a person",
    ("per", "name", "people", "person name", "full name", "first name", "last name", "surname"),
    cues=cues.NAMES,
    fits=_matches(r"\p{L}"),
)
EMAIL = Kind("email", "e-mail address", ("e mail", "email address"), [shapes.emails], fits=_matches(r"[@＠]|\bat\b"))
KINDS = (
    PERSON,
    Kind(
        "username",
        "user name or handle",
        ("user name", "handle"),
        [shapes.usernames],
        cues.USERNAMES,
        _matches(r"^(?=.*\p{L})\S{3,40}$"),
    ),
    Kind(
        "address",
        "street address",
        ("street address", "postal address"),
        [shapes.addresses],
        cues.ADDRESSES,
        _matches(r"^(?=.*\p{L}).*\s|\d{5}|\p{Han}"),
    ),
    Kind(
        "date_of_birth",
        "date of birth",
        ("dob", "birth date", "birthday"),
        cues=cues.BIRTH_DATES,
        fits=_matches(shapes.DATE),
        takes_weak_hits=False,
    ),
    EMAIL,
    Kind(
        "phone",
        "phone number",
        ("phone number", "telephone"),
        [shapes.phones],
        cues.PHONES,
        _has_digits(7),
        is_grouped=True,
    ),
    Kind(
        "card",
        "payment card number",
        ("card number", "credit card"),
        [shapes.cards],
        cues.CARDS,
        _has_digits(12),
        is_grouped=True,
    ),
    Kind("iban", "IBAN", (), [shapes.ibans], cues.IBANS, _has_digits(8), is_grouped=True),
    Kind("account_number", "account number", (), cues=cues.ACCOUNT_NUMBERS, fits=_has_digits(6), is_grouped=True),
    Kind(
        "id_number",
        "passport or identity number",
        ("identity number", "ssn"),
        [shapes.identity_numbers],
        cues.IDENTITY_NUMBERS,
        _has_digits(6),
        is_grouped=True,
    ),
    Kind("ip_address", "IP address", ("ip",), [shapes.ip_addresses], fits=_matches(r"\d[.:].*[.:]")),
    Kind("secret_url", "link with a password or token", (), [shapes.secret_urls], fits=_matches("/")),
    Kind(
        "secret",
        "password or key",
        ("password", "api key"),
        [shapes.keys],
        cues.SECRETS,
        _matches(r"^(?=.*\d)(?=.*\p{L})\S{6,}$"),
    ),
    Kind("organization", synonyms=("organisation", "org", "company")),
    Kind("location", synonyms=("loc", "place")),
    Kind("date"),
)
_BY_WORDS = {words: kind for kind in KINDS for words in (label_words(kind.name), *kind.synonyms)}


def kind_of(label: str) -> Kind | None:
    """`Phone_Number` and `phone.work` are phones."""
    return _BY_WORDS.get(label_words(label.partition(ROLE_MARK)[0]))


def preset(name: str) -> dict[str, Any]:
    """Ready labels, as a plain dict for `labels=`. Extend it as in `preset("pii") | {"diagnosis": None}`.

    Args:
        name: "pii" is personal data, for `redact`.
    """
    check_choice("the preset", name, ("pii",))
    return {kind.name: {"description": kind.description} for kind in KINDS if kind.description}
