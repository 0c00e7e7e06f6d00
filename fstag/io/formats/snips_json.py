"""Snips JSON: a data set with `intents` and `entities`, or the 2017 benchmark's `{intent: [utterance]}`."""

from fstag.core.errors import expect, located
from fstag.core.markup import Chunk, example_from_chunks
from fstag.core.rows import with_intent
from fstag.io.formats.contents import Contents
from fstag.io.formats.fields import field, has, numbered, optional_list, optional_texts
from fstag.io.formats.source import ReadOptions
from fstag.io.parsing import Json, Records


def matches(record: Json) -> bool:
    if not isinstance(record, dict) or "text" in record:
        return False
    lists = [value for value in record.values() if isinstance(value, list) and value]
    return isinstance(record.get("intents"), dict) or any(has(value[0], "data") for value in lists)


def read(records: Records, options: ReadOptions) -> Contents:
    contents = Contents()
    for _, record in records:
        intents = expect(record, dict, "a mapping of intents")
        if "intents" in record:
            intents = {name: field(intent, "utterances") for name, intent in field(record, "intents", dict).items()}
            for name, entity in (field(record, "entities", dict) if record.get("entities") else {}).items():
                with located(f"entity {name!r}"):
                    _add_values(contents, name, entity)
        for name, utterances in intents.items():
            contents.intents.add(name)
            for place, utterance in numbered(f"intent {name!r}, utterance", utterances):
                options.check_count(len(contents.entries) + 1)
                with located(place):
                    example = example_from_chunks(_chunk(contents, part) for part in field(utterance, "data", list))
                contents.add(with_intent(example, name), place)
    return contents


def _chunk(contents: Contents, part: Json) -> Chunk:
    text, label = field(part, "text", str), part.get("slot_name") or part.get("entity")
    if label and part.get("entity"):
        contents.entities[part["entity"]].labels.add(str(label))
    return text, label


def _add_values(contents: Contents, name: str, entity: Json) -> None:
    for item in optional_list(entity, "data"):
        synonyms = optional_texts(item, "synonyms") if entity.get("use_synonyms", True) else []
        contents.entities[name].add_value(str(field(item, "value")), synonyms)
