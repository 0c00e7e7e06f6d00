"""The lists, synonyms and regular expressions that assistants' files give their entities, as labels' rules."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from fstag.core.errors import excerpt
from fstag.core.labels import Label, to_labels
from fstag.core.words import has_word


@dataclass
class Entity:
    """
    Args:
        labels: Those that the examples give it. An entity without any is not in use.
        shown: Its values in the examples, in folded case.
        spellings: Pairs of a spelling and its canonical value.
        canonical_values: Those that one file lists, with other spellings or without, in its order.
        unread: Files of values that it names, but that were not found.
    """

    labels: set[str] = field(default_factory=set)
    shown: set[str] = field(default_factory=set)
    values: list[str] = field(default_factory=list)
    spellings: list[tuple[str, str]] = field(default_factory=list)
    canonical_values: list[str] = field(default_factory=list)
    patterns: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    def add_value(self, canonical: str, others: Iterable[str] = ()) -> None:
        self.canonical_values.append(str(canonical))
        spellings = [(spelling, canonical) for spelling in others if spelling != canonical]
        self.spellings += spellings
        if not spellings:
            self.values.append(canonical)


@dataclass
class Entities:
    """A project may list an entity's values in one file and use it in another, so labels are made at the end.

    Args:
        synonyms: Spellings by canonical value. Rasa does not say which entity they belong to.
    """

    by_name: defaultdict[str, Entity] = field(default_factory=lambda: defaultdict(Entity))
    synonyms: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def __getitem__(self, name: str) -> Entity:
        return self.by_name[str(name)]

    def __bool__(self) -> bool:
        return bool(self.by_name or self.synonyms)

    def include(self, other: "Entities") -> None:
        for name, theirs in other.by_name.items():
            ours = self[name]
            ours.labels |= theirs.labels
            ours.shown |= theirs.shown
            ours.values += theirs.values
            ours.spellings += theirs.spellings
            ours.patterns += theirs.patterns
            ours.unread += theirs.unread
        for canonical, spellings in other.synonyms.items():
            self.synonyms[canonical] += spellings

    def to_labels(self, source: object) -> list[Label]:
        """Warns of the rules that no label gets."""
        used = {name: entity for name, entity in self.by_name.items() if entity.labels}
        unused = [
            f"the rules of {excerpt(name)}, which no example marks"
            for name, entity in self.by_name.items()
            if name not in used and (entity.values or entity.spellings or entity.patterns)
        ]
        labels: list[Label] = []
        placed: set[str] = set()
        for entity in used.values():
            synonyms = dict(self.synonyms) if len(used) == 1 else self._synonyms_of(entity)
            placed |= synonyms.keys()
            unused += [f"the file {excerpt(name)}, which is not in or below its folder" for name in entity.unread]
            values = _values(entity, synonyms)
            if values or entity.patterns:
                rules = {"values": values, "patterns": list(map(str, dict.fromkeys(entity.patterns)))}
                labels += to_labels(dict.fromkeys(sorted(map(str, entity.labels)), rules))
        unused += [
            f"the synonyms of {excerpt(name)}, which no entity has" for name in self.synonyms if name not in placed
        ]
        if unused:
            warnings.warn(f"{source}: not used: {'; '.join(unused[:10])}", stacklevel=2)
        return labels

    def _synonyms_of(self, entity: Entity) -> dict[str, list[str]]:
        """Those that share a spelling with the entity's examples or lists."""
        listed = (*entity.values, *(value for pair in entity.spellings for value in pair))
        known = entity.shown | {value.casefold() for value in listed}
        return {
            canonical: spellings
            for canonical, spellings in self.synonyms.items()
            if not known.isdisjoint(value.casefold() for value in (canonical, *spellings))
        }


def _values(entity: Entity, synonyms: dict[str, list[str]]) -> list[object]:
    """In the form that `labels=` takes. Of two canonical values for one spelling, the later holds."""
    pairs = [*entity.spellings, *((spelling, name) for name, spellings in synonyms.items() for spelling in spellings)]
    latest = {spelling.casefold(): (str(spelling), str(name)) for spelling, name in pairs if _filled(spelling, name)}
    spellings_of = defaultdict(list)
    for spelling, canonical in latest.values():
        spellings_of[canonical].append(spelling)
    taken = latest.keys() | {canonical.casefold() for canonical in spellings_of}
    bare = [str(value) for value in entity.values if _filled(value) and value.casefold() not in taken]
    return [*bare, dict(spellings_of)] if spellings_of else [*bare]


def _filled(*values: str) -> bool:
    return all(has_word(value, 0, len(value)) for value in values)
