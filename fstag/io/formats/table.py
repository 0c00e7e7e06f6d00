"""A table with one example in each row: a text column of markup, or plain text beside tags or spans."""

import ast
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from fstag.core.errors import InputError, excerpt, expect, located
from fstag.core.examples import DEFAULT_DOMAIN, Example
from fstag.core.markup import has_span_mark, parse_markup, seems_marked, to_markup
from fstag.core.rows import TAG_KEYS, with_row_names
from fstag.core.tags import example_from_tags, is_tag
from fstag.io import delimited, tables, workbook
from fstag.io.formats import label_studio
from fstag.io.formats.contents import Contents
from fstag.io.formats.offsets import marked_example, marks_of
from fstag.io.formats.source import NoExamples, ReadOptions, Source
from fstag.io.parsing import Json, json_value
from fstag.io.streams import with_line_feeds
from fstag.io.tables import NoTextColumn, Table

TAG_COLUMNS = (*TAG_KEYS, "slot-labels", "slots", "tag", "label", "ner")
NAME_COLUMNS = ("intent", "domain")
_SPAN_LIST = re.compile(r"""\s*+\[\s*+([\[(]\s*+[\d.]++\s*+,\s*+[\d.]++\s*+,|\{[^{}]*["']start(_offset)?["'])""")

Row = dict[str, str]


@dataclass(frozen=True)
class Layout:
    """Where a table has its annotations, and of what kind they are."""

    kind: Literal["markup", "tags", "spans"]
    column: str


def recognises(source: Source) -> bool:
    if source.is_workbook or source.suffix in (".csv", ".tsv"):
        return True
    dialect = delimited.find_dialect(source.ended_lines(), tables.text_names(source.options.text_column))
    if dialect is None:
        return False
    top = [line.strip().lower() for _, line in source.lines[: tables.HEADER_ROWS] if line.strip()]
    header = source.lines[dialect.header_line][1].lower()
    if dialect.separator not in delimited.SEPARATORS:
        return top[0].strip('"') == "text"
    return "text" in header or all(dialect.separator in line for _, line in source.lines if line.strip())


def read(source: Source) -> Contents:
    names = (label_studio.ANNOTATION_ID, *tables.text_names(source.options.text_column))
    try:
        table = source.table(names)
        if table.text_column.lower() == label_studio.ANNOTATION_ID and "annotator" not in table.columns:
            table = source.table(names[1:])
    except NoTextColumn:
        error = NoTextColumn.among(names[1:], _top_lines(source))
        marked = None if source.options.text_column else _table_with_markup(source)
        if marked is None:
            raise (error if not source.is_workbook and has_span_mark(source.text) else NoExamples(error)) from None
        table = marked
    return read_table(table, source.options)


def read_table(table: Table, options: ReadOptions) -> Contents:
    rows = filled_rows(table)
    if set(label_studio.FLAT_SIGNATURE) <= set(table.columns):
        contents = label_studio.read_table(table, options)
        if any(example.spans for example in contents.examples):
            return contents
    layout = _layout(table, [row for _, row in rows], options)
    if layout.kind == "markup":
        table = replace(table, text_column=layout.column)
    contents = Contents()
    for place, row in rows:
        with located(place):
            example = named(_example(row[table.text_column], row, layout, options.keep_longest), row, table)
        # Only `[]` under "spans" says that a text has none. doccano writes it under "label" for any text.
        is_stated = layout.kind == "markup" or (row[layout.column].strip() and layout.column.lower() != "label")
        if example.text.strip():
            contents.add(example, place, lists_unopened=not is_stated and layout.kind != "markup")
    return contents


def filled_rows(table: Table) -> list[tuple[str, Row]]:
    """The rows as text, less the empty ones and the header's repeats."""
    rows = []
    for place, cells in table.rows():
        texts = [tables.cell_text(cell) for cell in cells]
        trimmed = tuple(text.strip() for text in texts)
        if any(trimmed) and (trimmed != table.columns or len(texts) == 1):
            rows.append((place, dict(zip(table.columns, texts, strict=True))))
    return rows


def named(example: Example, row: Row, table: Table) -> Example:
    columns = {name: table.column_named([name]) for name in NAME_COLUMNS}
    return with_row_names(example, {name: row[column].strip() for name, column in columns.items() if column})


def chosen_column(table: Table, name: str) -> str:
    column = table.column_named([name])
    if column is None:
        raise InputError(f"no column is called {excerpt(name)}; there are {excerpt(list(table.columns), 200)}")
    return column


def to_rows(examples: Sequence[Example]) -> tuple[list[str], list[list[str]]]:
    """The columns and rows of a table in markup."""
    cells = {"text": [to_markup(example) for example in examples]}
    if any(example.intent for example in examples):
        cells["intent"] = [example.intent for example in examples]
    if any(example.domain != (example.intent or DEFAULT_DOMAIN) for example in examples):
        cells["domain"] = [example.domain for example in examples]
    return list(cells), [list(row) for row in zip(*cells.values(), strict=True)]


def _top_lines(source: Source) -> list[str]:
    if not source.is_workbook:
        return [line for _, line in source.lines[: tables.HEADER_ROWS]]
    rows = [row for grid in source.sheets.values() for row in grid[: tables.HEADER_ROWS]]
    return [", ".join(filter(None, row)) for row in workbook.as_texts(rows)]


def _table_with_markup(source: Source) -> Table | None:
    """What `fstag tag --column body` writes: names in the first row, none of them a usual one, and markup under one."""
    first = next((line for line in _top_lines(source) if line.strip()), "")
    names = [name.strip(' "') for name in re.split(f"[{delimited.SEPARATORS}]", first)]
    if seems_marked(first) or not all(re.match(r"[^\W\d]", name) for name in names):
        return None
    try:
        table = source.table(names[:1])
    except InputError:
        return None
    marked = _columns_with_markup(table, [row for _, row in filled_rows(table)])
    if len(marked) != 1:
        return None
    warnings.warn(f"{source.path}: no column is called 'text', so {excerpt(marked[0])} is read", stacklevel=2)
    return replace(table, text_column=marked[0])


def _columns_with_markup(table: Table, rows: list[Row]) -> list[str]:
    return [column for column in table.columns if any(has_span_mark(row[column]) for row in rows)]


def _layout(table: Table, rows: list[Row], options: ReadOptions) -> Layout:
    markup = Layout("markup", table.text_column)
    cells = {column: [row[column] for row in rows if row[column].strip()] for column in table.columns}
    others = [column for column in table.columns if column != table.text_column]
    if options.label_column is not None:
        column = chosen_column(table, options.label_column)
        if column == markup.column or any(map(has_span_mark, cells[column])):
            return Layout("markup", column)
        return Layout("spans" if _holds_spans(cells[column]) else "tags", column)

    has_markup = any(map(has_span_mark, cells[table.text_column]))
    found = [markup] if has_markup else []
    found += [Layout("spans", column) for column in others if _holds_spans(cells[column])]
    for column in (column for column in others if column.lower() in TAG_COLUMNS and _holds_tags(cells[column])):
        fits_words = all(len(row[column].split()) == len(row[table.text_column].split()) for row in rows)
        if fits_words or not has_markup:
            found.append(Layout("tags", column))
    if not found and options.text_column is None:
        found = [Layout("markup", column) for column in _columns_with_markup(table, rows)]
    if len(found) > 1:
        columns = [layout.column for layout in found]
        raise InputError(
            f"the columns {excerpt(columns)} all hold annotations; choose one with label_columns= (--label-column)"
        )
    if found:
        return found[0]
    if options.format is None and not any(map(seems_marked, cells[table.text_column])):
        _explain_no_spans(table, rows, others)
    return markup


def _explain_no_spans(table: Table, rows: list[Row], others: list[str]) -> None:
    """A table without a span is of use only for its intents, and only if no other column was meant to give spans."""
    intent = table.column_named(["intent"])
    for column in (column for column in others if column.lower() not in (*NAME_COLUMNS, "id")):
        filled = [row for row in rows if row[column].strip() not in ("", "[]")]
        if any(has_span_mark(row[column]) for row in filled):
            raise InputError(
                f"the column {column!r} holds annotations, but {table.text_column!r} is read; name the column of "
                "markup with text_column= (--support-column)"
            )
        if filled and column.lower() in ("spans", "entities"):
            raise InputError(
                f"the column {column!r} holds annotations that cannot be read; write [[start, end, label]]"
            )
        if filled and all(
            row[column].split(";")[0].strip().lower() in row[table.text_column].lower() for row in filled
        ):
            raise InputError(
                f"the column {column!r} holds values from the texts. Read a column of values per label with "
                'format="values" (--support-format values), or pass over such columns with format="csv"'
            )
    if not (intent and any(row[intent].strip() for row in rows)):
        raise NoExamples(
            f"no cell under {table.text_column!r} marks a span as [value](label), and no column holds tags, spans or "
            'intents; for a column of values per label, use format="values" (--support-format values)'
        )


def _holds_spans(cells: list[str]) -> bool:
    return any(_SPAN_LIST.match(cell) for cell in cells)


def _holds_tags(cells: list[str]) -> bool:
    return bool(cells) and 3 * sum(any(map(is_tag, cell.split())) for cell in cells) >= len(cells)


def _example(text: str, row: Row, layout: Layout, keep_longest: bool) -> Example:
    cell = row[layout.column].strip()
    if layout.kind == "markup":
        return parse_markup(with_line_feeds(cell))
    if not cell:
        return marked_example(text, [], keep_longest)
    if layout.kind == "tags":
        return example_from_tags(text.split(), cell.split())
    return marked_example(text, marks_of(expect(_parsed(cell), list, "a list of spans")), keep_longest)


def _parsed(cell: str) -> Json:
    """JSON, or the Python list that pandas writes."""
    try:
        return json_value(cell) if "'" not in cell or '"' in cell else ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        raise InputError(f'expected spans such as [[7, 11, "city"]], got {excerpt(cell)}') from None
