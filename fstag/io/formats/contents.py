"""What a reader returns: examples with their places, and all else that a file says about the task."""

import warnings
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from fstag.core.errors import InputError
from fstag.core.examples import DEFAULT_DOMAIN, Example
from fstag.io.formats.entities import Entities
from fstag.io.formats.source import Unlabelled

# Texts that may be unopened swamp a support if they are this many and most of it, or follow each other this often.
_MANY_TEXTS, _LONG_RUN = 10, 20


class Entry(NamedTuple):
    """`may_be_unopened`: it has no span, in a format that writes the same for a text that nobody has looked at."""

    example: Example
    place: str
    may_be_unopened: bool = False


@dataclass
class Contents:
    """
    Args:
        intents: They need not repeat those of the examples.
        partial: The places of the texts in which only some words were judged.
    """

    entries: list[Entry] = field(default_factory=list)
    intents: set[str] = field(default_factory=set)
    entities: Entities = field(default_factory=Entities)
    partial: list[str] = field(default_factory=list)

    @property
    def examples(self) -> list[Example]:
        return [entry.example for entry in self.entries]

    def add(self, example: Example, place: str, lists_unopened: bool = False) -> None:
        self.entries.append(Entry(example, place, lists_unopened and not example.spans and not example.intent))

    def include(self, other: "Contents", file: str, domain: str | None) -> None:
        """Add a file of a folder. `domain` is for its examples that have none."""
        for example, place, may_be_unopened in other.entries:
            if domain and example.domain == DEFAULT_DOMAIN:
                example = replace(example, domain=domain)
            self.entries.append(Entry(example, f"{file}, {place}", may_be_unopened))
        self.partial += [f"{file}, {place}" for place in other.partial]
        self.intents |= other.intents
        self.entities.include(other.entities)

    def warn_of_partial(self, source: object) -> None:
        if self.partial:
            count = len({*self.partial, *(entry.place for entry in self.entries)})
            warnings.warn(
                f"{source}: {len(self.partial)} of the {count} texts were labelled only in part, such as "
                f"{self.partial[0]}. A word that nobody was asked about counts as outside every span, so complete "
                "them first, as Prodigy's ner.silver-to-gold does",
                stacklevel=2,
            )

    def settle_unlabelled(self, choice: Unlabelled | None) -> None:
        if choice == "skip":
            self.entries = [entry for entry in self.entries if entry.example.spans or entry.example.intent]
        if choice is not None:
            return
        flags = [entry.may_be_unopened for entry in self.entries]
        runs = [len(list(run)) for flag, run in groupby(flags) if flag]
        doubtful = sum(runs)
        if (doubtful >= _MANY_TEXTS and 2 * doubtful > len(flags)) or max(runs, default=0) >= _LONG_RUN:
            raise InputError(
                f"{doubtful} of the {len(flags)} texts have no span, and this format cannot tell a text that nobody "
                "opened from one with nothing to mark. To leave them out, remove them or use "
                'read_examples(path, unlabelled="skip") (--unlabelled skip); if they were all checked, use '
                'unlabelled="keep" (--unlabelled keep)'
            )
