"""Snips YAML, whose `[slot:entity](value)` is Rasa's markup reversed."""

import re
from collections.abc import Iterator, Mapping
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from fstag.core.errors import InputError, excerpt, expect, located
from fstag.core.markup import Chunk, example_from_chunks
from fstag.core.rows import with_intent
from fstag.io.folders import files_below
from fstag.io.formats.contents import Contents
from fstag.io.formats.entities import Entity
from fstag.io.formats.fields import field, optional_list
from fstag.io.formats.source import ReadOptions, Source
from fstag.io.parsing import Json, Scalar
from fstag.io.streams import suffix_of

_SLOT = re.compile(r"\[([^\[\]:]++)(?::([^\[\]]++))?\](?:\(([^()]*+)\))?")
# Snips fills the slots of its built-in entities by itself. These values fit most languages.
_BUILTIN_VALUES = {
    "snips/number": ["2", "15", "300"],
    "snips/ordinal": ["2nd", "5th"],
    "snips/percentage": ["25%", "80%"],
    "snips/amountOfMoney": ["$10", "25 €"],
    "snips/temperature": ["21°C", "70°F"],
    "snips/duration": ["20 min", "3 h"],
    "snips/datetime": ["18:30", "2026-03-14"],
    "snips/date": ["2026-03-14", "5/11/2026"],
    "snips/time": ["18:30", "9:15"],
    "snips/datePeriod": ["2026", "2024-2025"],
    "snips/timePeriod": ["9:00-12:00", "14:30-16:00"],
    "snips/city": ["Oslo", "San Diego"],
    "snips/country": ["Portugal", "Costa Rica"],
    "snips/region": ["Texas", "Ontario"],
}


class _Slot(NamedTuple):
    name: str
    entity: str
    value: str | None


class _Utterance(NamedTuple):
    parts: list[str | _Slot]
    intent: str
    place: str

    @property
    def slots(self) -> list[_Slot]:
        return [part for part in self.parts if isinstance(part, _Slot)]


def recognises(source: Source) -> bool:
    """In a Rasa domain, `type: entity` is a slot's mapping, and is indented further."""
    return re.search(r"""^(- |  )?type[ \t]*:[ \t]*["']?(intent|entity)\b""", source.text, re.MULTILINE) is not None


def read(source: Source) -> Contents:
    contents, utterances = _parse(source)
    stand_ins = _stand_ins(contents, utterances)
    unfilled = {slot.entity for each in utterances for slot in each.slots} - stand_ins.keys() - _BUILTIN_VALUES.keys()
    if unfilled and source.folder:
        stand_ins = _stand_ins_in_folder(source.folder, source.options) | stand_ins
    turns = {entity: cycle(values) for entity, values in (_BUILTIN_VALUES | stand_ins).items()}
    for utterance in utterances:
        with located(utterance.place):
            example = example_from_chunks(_chunk(part, turns) for part in utterance.parts)
        contents.add(with_intent(example, utterance.intent), utterance.place)
    return contents


def _parse(source: Source) -> tuple[Contents, list[_Utterance]]:
    """The intents and entities, and the utterances, whose slots may still lack a value."""
    documents = [document for document in source.yaml_documents if document]
    contents = Contents()
    utterances: list[_Utterance] = []
    for item in (item for document in documents for item in (document if isinstance(document, list) else [document])):
        if field(item, "type", str) not in ("intent", "entity"):
            raise InputError(f"line {item['type'].line}: the type {excerpt(item['type'])} is neither intent nor entity")
        name = str(field(item, "name", str))
        if item["type"] == "entity":
            _add_values(contents.entities[name], item)
        else:
            contents.intents.add(name)
            utterances += _utterances(name, item)
    for slot in (slot for utterance in utterances for slot in utterance.slots):
        contents.entities[slot.entity].labels.add(slot.name)
    return contents, utterances


def _utterances(name: str, intent: Json) -> Iterator[_Utterance]:
    lines = field(intent, "utterances", list) if field(intent, "utterances") else []
    for line in lines:
        expect(line, Scalar, "an utterance as text (put one that begins with a bracket in quotes)")
    entities = {field(slot, "name", str): field(slot, "entity", str) for slot in optional_list(intent, "slots")}
    # An entity that one utterance gives a slot holds for the whole intent.
    for slot, entity, _ in (found for line in lines for found in _SLOT.findall(line)):
        if entity:
            entities.setdefault(slot, entity)
    for line in lines:
        with located(f"line {line.line}"):
            parts = list(_parts(line.strip(), entities))
        yield _Utterance(parts, name, f"line {line.line}")


def _parts(line: str, entities: dict[str, str]) -> Iterator[str | _Slot]:
    pieces = _SLOT.split(line)
    for index in range(0, len(pieces), 4):
        if re.search(r"[\[\]]", pieces[index]) or (index and pieces[index].startswith("(")):
            raise InputError(f"broken slot in {excerpt(line)}")
        yield pieces[index]
        if index + 1 < len(pieces):
            name, entity, value = pieces[index + 1 : index + 4]
            yield _Slot(name, str(entity or entities.get(name, name)), value)


def _add_values(entity: Entity, item: Json) -> None:
    """A value with synonyms is a list that begins with it."""
    uses_synonyms = str(item.get("use_synonyms")).lower() not in ("false", "no")
    for listed in filter(None, optional_list(item, "values")):
        canonical, *synonyms = (
            expect(value, str, "text as a value") for value in (listed if isinstance(listed, list) else [listed])
        )
        entity.add_value(canonical, synonyms if uses_synonyms else ())


def _stand_ins(contents: Contents, utterances: list[_Utterance]) -> dict[str, list[str]]:
    """What a slot without a value takes in turn: its entity's listed values, and then those of other utterances."""
    values = {name: list(entity.canonical_values) for name, entity in contents.entities.by_name.items()}
    for slot in (slot for utterance in utterances for slot in utterance.slots):
        if slot.value:
            values[slot.entity].append(slot.value)
    return {name: list(dict.fromkeys(found)) for name, found in values.items() if found}


def _stand_ins_in_folder(folder: Path, options: ReadOptions) -> dict[str, list[str]]:
    """A project may keep its entities in files of their own."""
    stand_ins: dict[str, list[str]] = {}
    for path in files_below(folder):
        if path.is_file() and suffix_of(path) in (".yml", ".yaml"):
            with located(path.name):
                other = Source.open(path, options)
                if recognises(other):
                    stand_ins = _stand_ins(*_parse(other)) | stand_ins
    return stand_ins


def _chunk(part: str | _Slot, turns: Mapping[str, Iterator[str]]) -> Chunk:
    if isinstance(part, str):
        return part, None
    if not part.value and part.entity not in turns:
        raise InputError(
            f"the slot {excerpt(part.name)} has no value, and none is listed for its entity; write [slot](value)"
        )
    return part.value or next(turns[part.entity]), part.name
