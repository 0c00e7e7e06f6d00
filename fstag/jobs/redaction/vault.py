"""Which pseudonym stands for which value."""

import json
import os
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Self, TextIO

from fstag.core.errors import InputError, expect, located
from fstag.core.values import ValueIndex
from fstag.core.words import split_words
from fstag.io.files import is_stream, staged_file
from fstag.jobs.redaction import names
from fstag.jobs.redaction.kinds import PERSON, kind_of
from fstag.jobs.redaction.wholes import identity

if TYPE_CHECKING:
    from fstag.jobs.redaction.fakes import Fakes

_FORMAT = 1
_OWNER_ONLY = 0o600
_CASED = ("secret", "secret_url")

IsTaken = Callable[[str], bool]


class _Entry(NamedTuple):
    style: Literal["numbered", "fake"]
    label: str
    original: str
    pseudonym: str


class Vault:
    """Remembers pseudonyms, so that a value keeps its own in every text, and can be put back.

    It holds the original values: keep it as safe as the texts themselves. Threads may share one.
    """

    def __init__(self) -> None:
        self._entries: dict[tuple[str, str, str], _Entry] = {}
        self._originals = ValueIndex[str]()
        self._known: set[str] = set()  # all originals and pseudonyms, as `identity` gives them
        self._numbers = Counter[str]()
        self._by_surname: dict[tuple[str, str], list[_Entry]] = defaultdict(list)
        self._fakes: Fakes | None = None
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self._entries)

    def restore(self, text: str) -> str:
        """The text with the original in place of each pseudonym, whatever that one's letter case."""
        words = split_words(expect(text, str, "a text"))
        pieces, position = [], 0
        with self._lock:
            for found, originals in self._originals.find(text, words):
                pieces += [text[position : words[found[0]][0]], originals[0]]
                position = words[found[-1]][1]
        return "".join([*pieces, text[position:]])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a JSON file that only its owner can read. A checkpoint's folder is refused, as those get shared."""
        file = Path(path)
        check_place(file)
        with self._lock:
            entries = [entry._asdict() for entry in self._entries.values()]
        with private_file(file) as stream:
            json.dump({"fstag_vault": _FORMAT, "entries": entries}, stream, indent=1)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The vault that `save` wrote."""
        vault = cls()
        with located(path):
            try:
                stored = json.loads(Path(path).read_bytes())
                if stored["fstag_vault"] > _FORMAT:
                    raise InputError("a later release of fstag wrote this vault; upgrade fstag")
                for entry in stored["entries"]:
                    vault._add(_Entry._make(expect(entry[key], str, f"a string as {key}") for key in _Entry._fields))
            except InputError:
                raise
            except (ValueError, TypeError, KeyError, RecursionError):
                raise InputError("it is no vault of fstag's, or is damaged") from None
        return vault

    def _numbered(self, label: str, value: str, is_taken: IsTaken) -> str:
        """A surname alone stands for the one person so far who has it."""
        with self._lock:
            if known := self._entries.get(_key("numbered", label, value)):
                return known.pseudonym
            if len(namesakes := self._by_surname.get((label, identity(value)), [])) == 1:
                return namesakes[0].pseudonym
            numbered = (f"<{label}_{number}>" for number in count(self._numbers[label] + 1))
            return self._add(_Entry("numbered", label, value, self._first_free(numbered, is_taken)))

    def _fake(self, label: str, value: str, is_taken: IsTaken) -> str:
        """A name is faked word by word, so that "Lopez" alone gets the surname that "Maria Lopez" got."""
        from fstag.jobs.redaction.fakes import Fakes  # Faker takes a while to import

        with self._lock:
            fakes = self._fakes = self._fakes or Fakes()

            def fake(original: str, candidates: Iterable[str]) -> str | None:
                if known := self._entries.get(_key("fake", label, original)):
                    return known.pseudonym
                free = self._first_free(candidates, lambda new: is_taken(new) or identity(new) in self._known)
                return self._add(_Entry("fake", label, original, free)) if free else None

            if kind_of(label) is PERSON and names.is_plain(value):
                faked = fakes.name(value, fake)
            else:
                faked = fake(value, fakes.values(label, value))
            return faked or self._numbered(label, value, is_taken)

    def _first_free(self, candidates: Iterable[str], is_taken: IsTaken) -> str:
        return next((new for new in candidates if not is_taken(new) and not self._originals.meanings(new)), "")

    def _add(self, entry: _Entry) -> str:
        style, label, original, pseudonym = entry
        self._entries[_key(style, label, original)] = entry
        self._originals.add(pseudonym, original)
        self._known |= {identity(original), identity(pseudonym)}
        if style == "numbered":
            self._numbers[label] += 1
            if kind_of(label) is PERSON and len(words := names.name_words(original)) > 1:
                self._by_surname[label, identity(words[0 if "," in original else -1])].append(entry)
        return pseudonym


def check_place(file: Path) -> None:
    for folder in file.resolve().parents:
        if (folder / "config.json").is_file() and any(folder.glob("*.safetensors")):
            raise InputError(f"{folder} is a checkpoint, and a vault holds the original values; keep it elsewhere")


@contextmanager
def private_file(file: Path) -> Iterator[TextIO]:
    """Written whole or not at all. Only its owner can read it, even if others could read the file that it replaces."""
    with staged_file(file) as stage:
        with stage.open("w", encoding="utf-8", errors="backslashreplace") as stream:
            yield stream
        if not is_stream(file):  # the stage takes on the mode of what it replaces
            file.touch(_OWNER_ONLY)
            file.chmod(_OWNER_ONLY)


def _key(style: str, label: str, value: str) -> tuple[str, str, str]:
    """The same for all ways of writing one value."""
    kind = kind_of(label)
    if kind is PERSON and names.is_plain(value):
        return style, label, names.name_key(value)
    if kind is not None and kind.is_grouped:
        return style, label, identity(value)
    if kind is not None and kind.name in _CASED:
        return style, label, value
    return style, label, " ".join(value.casefold().split())
