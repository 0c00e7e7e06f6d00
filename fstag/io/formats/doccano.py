"""doccano's exports: `text`, with its spans under `label`, `labels` or `entities`."""

from fstag.core.errors import located
from fstag.core.rows import with_row_names
from fstag.io.formats import json_rows
from fstag.io.formats.contents import Contents
from fstag.io.formats.fields import field, optional_list
from fstag.io.formats.offsets import marked_example, marks_of
from fstag.io.formats.source import ReadOptions
from fstag.io.parsing import Json, Records

_SPAN_KEYS = ("label", "labels", "entities")


def matches(record: Json) -> bool:
    if not isinstance(record, dict) or json_rows.matches(record):
        return False
    return isinstance(record.get(_text_key(record)), str) and bool(_span_keys(record))


def read(records: Records, options: ReadOptions) -> Contents:
    contents = Contents()
    for place, record in records:
        with located(place):
            if not matches(record):
                contents.add(json_rows.read_row(record, options), place)
                continue
            marks = marks_of(item for key in _span_keys(record) for item in record[key])
            # Its editor counts UTF-16 units and its importer code points; only the words can tell which this is.
            example = marked_example(
                field(record, _text_key(record)), marks, options.keep_longest, may_count_units=True
            )
            categories = optional_list(record, "cats") if isinstance(record.get("cats"), list) else []
            names = record | {"intent": categories[0]} if len(categories) == 1 else record
            contents.add(with_row_names(example, names), place, lists_unopened=True)
    return contents


def _text_key(record: dict[str, Json]) -> str:
    """Some versions write the text under `data`."""
    return "text" if "text" in record else "data"


def _span_keys(record: dict[str, Json]) -> list[str]:
    return [key for key in _SPAN_KEYS if isinstance(record.get(key), list)]
