"""WordNet 3.0: the types of its nouns, and its words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from fstag.core.examples import Span
from recipes.sources.catalogue import CATALOGUE
from recipes.sources.clones import Clone
from recipes.sources.rows import Row, Sense

CORPUS = "train/wordnet_examples"  # whose clone holds the database
FOLDER = "src/main/resources/net/sf/extjwnl/data/wordnet/wn30"
PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
PARENT_POINTERS = ("@", "@i")  # to a hypernym, and to the class of an instance
FIELDS_PER_POINTER = 4
DEFINITION_END = re.compile(r';|: "')
QUOTED = re.compile(r'"([^"]+)"')

# Neither these nor anything above them is a type.
TOO_ABSTRACT = {
    "entity", "abstraction", "physical entity", "object", "whole", "relation", "attribute", "matter", "thing",
    "psychological feature", "causal agent", "living thing", "cognition", "group", "measure", "state",
    "instrumentality", "fundamental quantity", "content", "part", "unit",
}  # fmt: skip
# Rungs of the taxonomy that nobody would give as a type. They are stepped over.
TOO_TECHNICAL = {"chordate", "placental", "vascular plant", "spermatophyte", "diapsid"}
# Nouns with nothing useful above them, which serve as their own type.
OWN_TYPE = {"person", "animal", "plant", "location", "food"}
# Put before a synset's offset, it says that the span is the name of one of that class, not a word for the class.
NAME_OF = "name of "


@dataclass(frozen=True)
class Synset:
    """One meaning of a noun.

    Args:
        offset: Its place in the database, by which others point to it.
        keys: Its sense keys, up to the lexical id: `dog%1:05:00`.
        parents: The offsets of its hypernyms.
    """

    offset: str
    lemmas: tuple[str, ...]
    keys: tuple[str, ...]
    parents: tuple[str, ...]
    gloss: str

    @property
    def name(self) -> str:
        return self.lemmas[0].lower()

    @property
    def definition(self) -> str:
        return DEFINITION_END.split(self.gloss)[0].strip()

    @property
    def examples(self) -> list[str]:
        return [example.replace("`", "'") for example in QUOTED.findall(self.gloss)]


class WordNet:
    def __init__(self, clone: Clone) -> None:
        self._clone = clone

    @cached_property
    def synsets(self) -> dict[str, Synset]:
        """Those of nouns, by offset."""
        return {synset.offset: synset for synset in map(_parse_synset, self._entries("data.noun"))}

    @cached_property
    def offsets(self) -> dict[str, str]:
        """By sense key. Of synsets that share a key the first has it."""
        return {key: synset.offset for synset in reversed(self.synsets.values()) for key in synset.keys}

    @cached_property
    def lemmas(self) -> set[str]:
        """Those of every part of speech, in lower case."""
        return {entry.partition(" ")[0] for part in PARTS_OF_SPEECH for entry in self._entries(f"index.{part}")}

    def typed(self, row: Row) -> Row:
        """From spans labelled with offsets to spans labelled with their nearest type. Those with no type go."""
        spans, senses, definitions = [], [], {}
        for start, end, label in row.spans:
            synset = self.synsets[label.removeprefix(NAME_OF)]
            is_own_type = label.startswith(NAME_OF) or synset.name in OWN_TYPE
            if types := [synset, *self._hypernyms(synset)] if is_own_type else self._hypernyms(synset):
                spans.append(Span(start, end, types[0].name))
                senses.append(Sense(tuple(dict.fromkeys(one.name for one in types)), synset.name))
                definitions |= {one.name: one.definition for one in reversed(types)}
        return replace(row, spans=tuple(spans), senses=tuple(senses), descriptions=definitions)

    def _hypernyms(self, synset: Synset) -> list[Synset]:
        """The useful ones, nearest first, over all parents."""
        found: dict[str, Synset] = {}
        waiting = list(synset.parents)
        while waiting:
            parent = self.synsets[waiting.pop(0)]
            if parent.offset not in found and parent.name not in TOO_ABSTRACT:
                found[parent.offset] = parent
                waiting += parent.parents
        return [parent for parent in found.values() if parent.name not in TOO_TECHNICAL]

    def _entries(self, name: str) -> Iterator[str]:
        """A file begins with the licence, in indented lines."""
        return (line for line in self._clone.lines(f"{FOLDER}/{name}") if not line.startswith(" "))


@cache
def load(data: Path) -> WordNet:
    return WordNet(Clone(data, CATALOGUE[CORPUS]))


def _parse_synset(entry: str) -> Synset:
    """`offset file n count (lemma id)... count (pointer offset part words)... | gloss`, as wndb(5) describes it."""
    fields, _, gloss = entry.partition(" | ")
    offset, file_number, _part, lemma_count, *rest = fields.split()
    lemmas_end = 2 * int(lemma_count, 16)
    lemmas, lexical_ids, pointers = rest[:lemmas_end:2], rest[1:lemmas_end:2], rest[lemmas_end + 1 :]
    keys = (
        f"{lemma.lower()}%1:{file_number}:{int(lexical_id, 16):02d}"
        for lemma, lexical_id in zip(lemmas, lexical_ids, strict=True)
    )
    targets = zip(pointers[::FIELDS_PER_POINTER], pointers[1::FIELDS_PER_POINTER], strict=True)
    parents = (target for pointer, target in targets if pointer in PARENT_POINTERS)
    return Synset(offset, tuple(lemma.replace("_", " ") for lemma in lemmas), tuple(keys), tuple(parents), gloss)
