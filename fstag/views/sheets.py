"""Tagged rows as columns and cells, for a CSV file, a workbook or a data frame."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from fstag.core.errors import InputError
from fstag.core.labels import Label
from fstag.core.markup import to_markup
from fstag.io.tables import Cells, unused_name
from fstag.jobs.records import Reason, describe, field_key
from fstag.views import fields
from fstag.views.tagged import Heading, Tagged

REVIEW = "review"
_SCORE_DIGITS, _DOUBT_DIGITS = 4, 2
_SHOWN_REASONS = 6


class Sheet(NamedTuple):
    """`rows_of` gives the rows for one of the input's, which comes with its number from 1."""

    columns: Sequence[str]
    rows_of: Callable[[int, Tagged], Iterable[Cells]]

    def rows(self, results: Iterable[Tagged]) -> Iterator[Cells]:
        for number, tagged in enumerate(results, 1):
            yield from self.rows_of(number, tagged)


class _Spans:
    """A row's spans by label, and by record."""

    def __init__(self, tagged: Tagged, labels: Sequence[Label]) -> None:
        record_of = {label.name: label.record for label in labels}
        self._spans: dict[tuple[str, int | None], list[fields.Entity]] = defaultdict(list)
        self.record_counts: dict[str | None, int] = defaultdict(int)
        for entity in tagged.entities:
            name, group = entity["entity_group"], entity.get("group")
            self._spans[name, group].append(entity)
            if group is not None:
                self.record_counts[record_of[name]] = max(self.record_counts[record_of[name]], group + 1)

    def of(self, label: Label, group: int | None = None) -> list[fields.Entity]:
        return self._spans[label.name, group]

    def cells(self, label: Label) -> list[object]:
        if label.record is None:
            return fields.cells_of(label, self.of(label))
        return fields.cells_in_step(label, [self.of(label, group) for group in range(self.record_counts[label.record])])


def markup_sheet(heading: Heading) -> Sheet:
    """The input's columns, with the text in markup."""
    columns, text_column = heading.texts.columns, heading.texts.text_column

    def rows_of(number: int, tagged: Tagged) -> Iterator[Cells]:
        marked = {**tagged.row.cells, text_column: to_markup(tagged.example)}
        yield [*map(marked.get, columns), *([tagged.intent_name] if heading.with_intents else [])]

    return Sheet(_joined(columns, ["intent"] if heading.with_intents else []), rows_of)


def label_sheet(heading: Heading) -> Sheet:
    """The input's columns, then each label's values, and why the row needs a look."""
    columns = heading.texts.columns
    labels = sorted(heading.fields, key=lambda label: label.record or "")

    def rows_of(number: int, tagged: Tagged) -> Iterator[Cells]:
        spans = _Spans(tagged, labels)
        values = [cell for label in labels for cell in spans.cells(label)]
        doubts = [_review_cell(tagged.review), tagged.doubt and round(tagged.doubt, _DOUBT_DIGITS)]
        yield [*map(tagged.row.cells.get, columns), *values, *_intent_cells(heading, tagged), *doubts]

    added = [column for label in labels for column in fields.columns_of(label, label.name)]
    return Sheet(_joined(columns, [*added, *_intent_columns(heading), REVIEW, "doubt"]), rows_of)


def check_records(labels: Iterable[Label]) -> None:
    if not any(label.record for label in labels):
        raise InputError("the format records needs labels that have a record, as in product: {record: item}")


def record_sheet(heading: Heading, records: Sequence[str] = ()) -> Sheet:
    """A row for each record of these names, by default of all. It repeats its text's one-valued fields."""
    records = records or heading.records
    columns, is_mixed = _other_columns(heading), len(records) > 1
    shared = [label for label in heading.fields if label.record is None and not label.holds_many]
    own = [label for record in records for label in heading.fields if label.record == record]
    record_of = {label.name: label.record for label in own}
    shared_names = {label.name for label in shared}

    def row(number: int, tagged: Tagged, spans: _Spans, record: str, group: int) -> Cells:
        taken = {label.name: spans.of(label, group) if label.record == record else [] for label in own}
        starts = [entity["start"] for entities in taken.values() for entity in entities]
        reasons = [
            *(one for one in tagged.review if (record_of.get(one["label"]), one.get("group")) == (record, group)),
            *(one for one in tagged.review if one["label"] in shared_names),
        ]
        return [
            *map(tagged.row.cells.get, columns),
            number,
            *([record] if is_mixed else []),
            group + 1,
            *_page_cells(heading, tagged, min(starts, default=0)),
            *(cell for label in shared for cell in spans.cells(label)),
            *(cell for label in own for cell in fields.cells_of(label, taken[label.name])),
            *_intent_cells(heading, tagged),
            _review_cell(reasons),
        ]

    def rows_of(number: int, tagged: Tagged) -> Iterator[Cells]:
        spans = _Spans(tagged, heading.fields)
        for record in records:
            for group in range(spans.record_counts[record]):
                yield row(number, tagged, spans, record, group)

    def name_of(label: Label) -> str:
        """`item.price` is `price`, unless another column could be called that."""
        rivals = [other for other in (*shared, *own) if field_key(other) == field_key(label)]
        return label.name if len(rivals) > 1 else field_key(label)

    places = ["row", *(["record", "position"] if is_mixed else records), *_page_columns(heading)]
    values = [column for label in (*shared, *own) for column in fields.columns_of(label, name_of(label))]
    return Sheet(_joined(columns, [*places, *values, *_intent_columns(heading), REVIEW]), rows_of)


def span_sheet(heading: Heading) -> Sheet:
    """A row for each span: the input's columns less the text, the number of the input's row, and the span."""
    columns, labels = _other_columns(heading), {label.name: label for label in heading.fields}
    with_units = any(label.type in fields.UNIT_KEYS for label in labels.values())
    with_records = bool(heading.records)

    def rows_of(number: int, tagged: Tagged) -> Iterator[Cells]:
        for entity in tagged.entities:
            value, unit = fields.value_and_unit(labels[entity["entity_group"]], entity)
            yield [
                *map(tagged.row.cells.get, columns),
                number,
                entity["entity_group"],
                value,
                *([unit] if with_units else []),
                *([entity["group"] + 1 if "group" in entity else None] if with_records else []),
                entity["word"],
                entity["start"],
                entity["end"],
                *_page_cells(heading, tagged, entity["start"]),
                round(entity["score"], _SCORE_DIGITS),
                *_intent_cells(heading, tagged),
            ]

    value = ["value", *(["unit"] if with_units else []), *(["position"] if with_records else [])]
    place = ["word", "start", "end", *_page_columns(heading)]
    return Sheet(_joined(columns, ["row", "label", *value, *place, "score", *_intent_columns(heading)]), rows_of)


def plain_sheet(heading: Heading) -> Sheet:
    columns = heading.texts.columns
    return Sheet(columns, lambda number, tagged: [list(map(tagged.row.cells.get, columns))])


SHEETS: dict[str, Callable[[Heading], Sheet]] = {
    "csv": markup_sheet,
    "table": label_sheet,
    "records": record_sheet,
    "spans": span_sheet,
    "redacted": plain_sheet,
}


def _joined(columns: Sequence[str], added: Sequence[str]) -> list[str]:
    """The input's columns keep their names. Beside its `city`, the added one is `city_tagged`."""
    joined = list(columns)
    for name in added:
        is_taken = name.casefold() in map(str.casefold, joined)
        joined.append(unused_name(f"{name}_tagged", {*joined, *added}) if is_taken else name)
    return joined


def _review_cell(reasons: Sequence[Reason]) -> str:
    unshown = len(reasons) - _SHOWN_REASONS
    return describe(reasons[:_SHOWN_REASONS]) + (f"; and {unshown} more" if unshown > 0 else "")


def _other_columns(heading: Heading) -> list[str]:
    return [column for column in heading.texts.columns if column != heading.texts.text_column]


def _page_columns(heading: Heading) -> list[str]:
    return ["page"] if heading.texts.has_pages else []


def _page_cells(heading: Heading, tagged: Tagged, offset: int) -> Cells:
    return [tagged.row.page_of(offset)] if heading.texts.has_pages else []


def _intent_columns(heading: Heading) -> list[str]:
    return ["intent", "confidence"] if heading.with_intents else []


def _intent_cells(heading: Heading, tagged: Tagged) -> Cells:
    if not heading.with_intents:
        return []
    return [tagged.intent_name, tagged.intent and round(tagged.intent["confidence"], _SCORE_DIGITS)]
