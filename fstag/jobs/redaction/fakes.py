"""Made-up values of the same kind as a found one. They are drawn at random, and owe nothing to it but their layout."""

import ipaddress
import string
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import regex
from faker import Faker
from faker.providers.person.en import Provider as EnglishNames
from schwifty import IBAN
from schwifty.exceptions import SchwiftyException

from fstag.jobs.redaction.kinds import kind_of
from fstag.jobs.redaction.shapes import passes_luhn
from fstag.jobs.redaction.vocabulary import ALSO_NAMES, ORDINARY, PARTICLES, TITLES
from fstag.jobs.redaction.wholes import count_digits, identity

_TRIES = 40
_SHORTEST = 4  # letters or digits; a shorter fake would be restored where it stands by chance
# Set aside for tests and for documentation, so that they are nobody's.
_TEST_NETWORKS = {4: ipaddress.ip_network("198.18.0.0/15"), 6: ipaddress.ip_network("2001:db8::/32")}
_NAME_WORD = regex.compile(r"[\p{L}\p{M}]+(?:['’][\p{L}\p{M}]+)?")
_DIALLING_CODE = regex.compile(r"\(?(?:\+[17]|\+\d\d|0+)")
_GIVEN_NAMES = frozenset(EnglishNames.first_names)
_WOMENS_NAMES = frozenset(EnglishNames.first_names_female)

Choose = Callable[[str, Iterable[str]], str | None]  # from an original and candidates to its pseudonym


class Fakes:
    def __init__(self) -> None:
        self._faker = faker = Faker("en_US", use_weighting=False)
        faker.seed_instance()  # a generator of its own, which no `Faker.seed` of the caller's makes predictable
        self._makers: dict[str, Callable[[str], str]] = {
            "username": lambda _: f"{faker.user_name()}{faker.random_int(10, 99)}",
            "address": lambda value: faker.address().replace("\n", ", ") if "," in value else faker.street_address(),
            "date_of_birth": lambda _: faker.date_of_birth(minimum_age=18, maximum_age=90).isoformat(),
            "date": lambda _: faker.date(),
            "email": lambda _: faker.safe_email(),
            "phone": self._phone,
            "card": self._card,
            "iban": self._iban,
            "ip_address": self._ip_address,
            "secret_url": lambda _: f"https://example.com/{faker.uri_path()}?token={faker.sha1()[:20]}",
            "secret": lambda _: faker.password(16, special_chars=False),
            "organization": lambda _: faker.company(),
            "location": lambda _: faker.city(),
        }

    def values(self, label: str, value: str) -> Iterator[str]:
        """Candidates; or none, if there is no telling what such a value looks like."""
        kind = kind_of(label)
        make = self._makers.get(kind.name) if kind and kind.fits(value) else None
        if make is not None or (count_digits(value) and len(identity(value)) >= _SHORTEST):
            yield from ((make or self._scrambled)(value) for _ in range(_TRIES))

    def name(self, name: str, choose: Choose) -> str | None:
        """Word by word. Initials and particles are dropped, as nothing could restore them."""
        words = [word for word in _NAME_WORD.finditer(name) if word[0].casefold() not in TITLES]
        kept = [word for word in words if len(word[0]) > 1 and word[0] not in PARTICLES]
        pieces = []
        for position, word in enumerate(kept):
            is_last = position == (0 if "," in name else len(kept) - 1)
            is_surname = is_last and (len(words) > 1 or word[0].title() not in _GIVEN_NAMES)
            fake = choose(word[0], self._name_words(word[0], is_surname))
            if fake is None:
                return None
            gap = name[kept[position - 1].end() : word.start()] if position else ""
            pieces += [gap if gap in ("", "-", "_", ", ") else " ", fake.upper() if word[0].isupper() else fake]
        return "".join(pieces)

    def _name_words(self, word: str, is_surname: bool) -> Iterator[str]:
        """Once the real names run out, new ones are joined from two."""
        faker = self._faker
        given = faker.first_name_female if word.title() in _WOMENS_NAMES else faker.first_name_male
        draw = faker.last_name if is_surname else given
        for attempt in range(2 * _TRIES):
            name = draw() if attempt < _TRIES else draw()[:_SHORTEST] + draw()[-_SHORTEST:].lower()
            if len(name) >= _SHORTEST and name.casefold() not in ORDINARY and name.casefold() not in ALSO_NAMES:
                yield name

    def _scrambled(self, value: str) -> str:
        def other(character: str) -> str:
            if not character.isalnum():
                return character if character in " .-/()+:" else "-"
            letters = string.ascii_uppercase if character.isupper() else string.ascii_lowercase
            return self._faker.random.choice(string.digits if character.isdigit() else letters)

        return "".join(map(other, value))

    def _phone(self, value: str) -> str:
        code = _DIALLING_CODE.match(value)
        kept = code.end() if code else 0
        return value[:kept] + self._scrambled(value[kept:])

    def _card(self, value: str) -> str:
        body = "4" + self._scrambled(value)[1:-1]
        digits = "".join(filter(str.isdigit, body))
        return body + next(last for last in string.digits if passes_luhn(digits + last))

    def _iban(self, value: str) -> str:
        with suppress(SchwiftyException):
            iban = IBAN.random(value[:2].upper(), random=self._faker.random)
            return iban.formatted if " " in value else str(iban)
        return self._scrambled(value)

    def _ip_address(self, value: str) -> str:
        try:
            network = _TEST_NETWORKS[ipaddress.ip_address(value).version]
        except ValueError:
            return self._faker.mac_address()
        return str(network[self._faker.random.randrange(network.num_addresses)])
