"""Rasa's JSON training data."""

from pathlib import Path

from fstag.core.errors import located
from fstag.core.rows import with_intent
from fstag.io.formats import rasa
from fstag.io.formats.contents import Contents
from fstag.io.formats.fields import field, has, numbered, optional_list, optional_texts
from fstag.io.formats.offsets import marked_example, marks_of
from fstag.io.formats.source import ReadOptions
from fstag.io.parsing import Json, Records

_EXAMPLE_KEYS = ("common_examples", "intent_examples", "entity_examples")


def matches(record: Json) -> bool:
    return has(record, "rasa_nlu_data")


def read(records: Records, options: ReadOptions, folder: Path | None = None) -> Contents:
    """`folder` is where lookup tables that are files may lie."""
    contents = Contents()
    for _, record in records:
        data = field(record, "rasa_nlu_data", dict)
        items = [item for key in _EXAMPLE_KEYS for item in optional_list(data, key)]
        options.check_count(len(items))
        for place, item in numbered("example", items):
            with located(place):
                _add_example(contents, item, place, options.keep_longest)
        for item in optional_list(data, "entity_synonyms"):
            rasa.add_rules(contents, "synonym", str(field(item, "value")), optional_texts(item, "synonyms"))
        for item in optional_list(data, "regex_features"):
            rasa.add_rules(contents, "regex", field(item, "name", str), [field(item, "pattern", str)])
        for item in optional_list(data, "lookup_tables"):
            name = field(item, "name", str)
            if isinstance(item.get("elements"), str):
                rasa.add_lookup_file(contents, name, item["elements"], folder, options.encoding)
            else:
                rasa.add_rules(contents, "lookup", name, optional_texts(item, "elements"))
    return contents


def _add_example(contents: Contents, item: Json, place: str, keep_longest: bool) -> None:
    text, entities = field(item, "text", str), optional_list(item, "entities")
    marks = [mark._replace(value=None) for mark in marks_of(entities)]
    example = marked_example(text, marks, keep_longest)
    for entity in entities:
        marked = text[field(entity, "start") : field(entity, "end")]
        # Offsets that had to be converted do not give the spelling.
        is_exact = any(text[span.start : span.end] == marked.strip() for span in example.spans)
        rasa.note_entity(contents, entity if is_exact else {**entity, "value": None}, marked)
    contents.add(with_intent(example, item.get("intent")), place)
