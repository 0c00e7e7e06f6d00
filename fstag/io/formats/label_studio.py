"""Label Studio's exports: JSON, and the flat JSON-MIN and CSV.

Predictions, cancelled annotations and tasks that nobody labelled are not examples.
"""

import re
from dataclasses import dataclass

from fstag.core.errors import InputError, excerpt, located
from fstag.core.rows import with_intent
from fstag.io.formats.contents import Contents
from fstag.io.formats.fields import field, has, optional_list
from fstag.io.formats.offsets import Mark, marked_example, marks_of
from fstag.io.formats.source import ReadOptions
from fstag.io.parsing import Json, Records, json_value
from fstag.io.tables import TEXT_COLUMNS, Table, cell_text

ANNOTATION_ID = "annotation_id"
FLAT_SIGNATURE = (ANNOTATION_ID, "annotator")
# A URL, a file in cloud storage, or one that Label Studio itself serves.
_ADDRESS = re.compile(r"([a-z][a-z0-9+-]*://|/data/(upload|local-files)/|/tasks/\d+/)(\S+|\S*/[^/\n]+\.txt)")
_JSON_CELL = re.compile(r'\s*\[\s*\{\s*"')
_BOOKKEEPING = {ANNOTATION_ID, "annotator", "created_at", "updated_at", "lead_time", "id"}


@dataclass(frozen=True)
class _Task:
    """`annotations` holds the spans that each annotator marked."""

    place: str
    data: dict[str, Json]
    annotations: list[list[Mark]]
    intent: str | None = None


def matches(record: Json) -> bool:
    if not isinstance(record, dict):
        return False
    return isinstance(record.get("data"), dict) or has(record, *FLAT_SIGNATURE) or bool(region_keys(record))


def read(records: Records, options: ReadOptions) -> Contents:
    is_flat = not any(has(record, "data") and isinstance(record["data"], dict) for _, record in records)
    region_key = _region_key(records, options) if is_flat else None
    tasks = []
    for place, record in records:
        with located(place):
            task = _flat_task(place, record, region_key) if is_flat else _task(place, record)
        if task.annotations:
            tasks.append(task)
    contents = Contents()
    text_key = options.text_column or _text_key(tasks)
    for key in {text_key, options.text_column or "text"}:
        _refuse_addresses(tasks, key)
    for task in tasks:
        with located(task.place):
            text = field(task.data, text_key, str)
            examples = {marked_example(text, marks, options.keep_longest) for marks in task.annotations}
            if len(examples) > 1:
                raise InputError("this task has several annotations that disagree; keep one")
        if text:
            contents.add(with_intent(examples.pop(), task.intent), task.place)
    return contents


def read_table(table: Table, options: ReadOptions) -> Contents:
    """The CSV export, which is JSON-MIN with its lists as JSON in cells."""
    records: Records = []
    for place, cells in table.rows():
        texts = {name: cell_text(cell) for name, cell in zip(table.columns, cells, strict=True)}
        with located(place):
            lists = {name: json_value(text) for name, text in texts.items() if _JSON_CELL.match(text)}
        if tuple(texts.values()) != table.columns:
            records.append((place, texts | lists))
    return read(records, options)


def _refuse_addresses(tasks: list[_Task], key: str) -> None:
    """With valueType="url" a task holds only where its text is. A link is a text if the values marked in it say so."""
    links = [task for task in tasks if _ADDRESS.fullmatch(str(task.data.get(key)).strip())]
    marks = [(task, mark) for task in links for annotation in task.annotations for mark in annotation]
    unconfirmed = [task for task, mark in marks if mark.value != task.data[key][mark.start : mark.end]]
    if refused := unconfirmed or (links if len(links) == len(tasks) and not marks else []):
        raise InputError(
            f"{refused[0].place}: {excerpt(refused[0].data[key])} is the address of the text, which the export does "
            f"not hold; put each text itself under {key!r}"
        )


def _task(place: str, record: Json) -> _Task:
    data = field(record, "data", dict)
    annotations = optional_list(record, "annotations") or optional_list(record, "completions")
    done = [
        annotation
        for annotation in annotations
        if not (has(annotation, "was_cancelled") and annotation["was_cancelled"])
    ]
    results = [field(annotation, "result", list) for annotation in done]
    marks = [_marks(items) for items in results]
    intents = {
        str(choice)
        for items in results
        for item in items
        if item.get("from_name") == "intent" and item["type"] == "choices"
        for choice in optional_list(field(item, "value"), "choices")
    }
    return _Task(place, data, marks, intents.pop() if len(intents) == 1 else None)


def _marks(items: list[Json]) -> list[Mark]:
    regions = [item for item in items if field(item, "type") == "labels"]
    labelled = [(field(region, "value", dict).get("start"), region["value"].get("end")) for region in regions]
    for item in items:
        # A choice or a comment on a labelled region repeats its offsets. Any other region would be lost.
        value = item.get("value")
        if has(value, "start") and (value["start"], value.get("end")) not in labelled:
            raise InputError(
                f"a region of the type {excerpt(item['type'])} cannot be read; mark spans with Label Studio's <Labels>"
            )
    for region in regions:
        field(region["value"], "labels", list)
    return marks_of(region["value"] for region in regions)


def _flat_task(place: str, record: Json, region_key: str | None) -> _Task:
    regions = optional_list(record, region_key or "")
    if unreadable := [key for key in region_keys(record, "taxonomy") if not regions]:
        raise InputError(f"the taxonomy regions under {unreadable[0]!r} cannot be read; mark spans with <Labels>")
    is_labelled = regions or record.get(ANNOTATION_ID) not in (None, "")
    data = {key: value for key, value in record.items() if key not in _BOOKKEEPING}
    intent = record.get("intent") if isinstance(record.get("intent"), str) else None
    return _Task(place, data, [marks_of(regions)] if is_labelled else [], intent)


def region_keys(record: dict[str, Json], kind: str = "labels") -> list[str]:
    return [key for key, value in record.items() if isinstance(value, list) and value and has(value[0], "start", kind)]


def _region_key(records: Records, options: ReadOptions) -> str | None:
    """The name that the user gave to the project's <Labels>."""
    keys = list(dict.fromkeys(key for _, record in records if isinstance(record, dict) for key in region_keys(record)))
    if options.label_column in keys:
        return options.label_column
    if options.label_column or len(keys) > 1:
        raise InputError(f"spans are under {excerpt(keys)}; choose one with label_columns= (--label-column)")
    return next(iter(keys), None)


def _text_key(tasks: list[_Task]) -> str:
    """The key is the user's choice too. Take the one that fits the marked values, and then the one of a usual name."""

    def fit(key: str) -> tuple[int, bool, bool]:
        texts = [(task, task.data[key]) for task in tasks if isinstance(task.data.get(key), str)]
        fitting = sum(
            (mark.value.strip() in text) + (mark.value == text[mark.start : mark.end])
            if mark.value
            else mark.end <= len(text)
            for task, text in texts
            for marks in task.annotations
            for mark in marks
        )
        return fitting, key == "text", key.lower() in TEXT_COLUMNS

    keys = dict.fromkeys(key for task in tasks for key, value in task.data.items() if isinstance(value, str))
    fits = {key: fit(key) for key in keys}
    best = [key for key in keys if fits[key] == max(fits.values())]
    if len({tuple(str(task.data.get(key)) for task in tasks) for key in best}) > 1:
        raise InputError(
            f"the text could be under any of {excerpt(best)}; name it with text_column= (--support-column)"
        )
    return next(iter(best), "text")
