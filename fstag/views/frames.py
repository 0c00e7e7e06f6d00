"""Tagged tables as pandas data frames."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from fstag.core.errors import InputError, check_choice, expect
from fstag.io import frames
from fstag.io.texts import Texts, listed_texts, read_texts, table_texts, text_names
from fstag.runtime.signatures import FilePath
from fstag.values import Now, make_context
from fstag.views.moments import with_now_column
from fstag.views.sheets import SHEETS, check_records
from fstag.views.tagged import FIELD_FORMATS, Heading, RowTagger, Tagged, tag_rows

if TYPE_CHECKING:
    import pandas


def tag_table(
    tagger: RowTagger,
    source: "pandas.DataFrame | Iterable[str | None] | Iterable[Mapping[str, Any]] | FilePath",
    column: str | None = None,
    *,
    format: Literal["table", "records", "spans", "redacted"] = "table",
    intents: bool = False,
    now: Now = None,
    now_column: str | None = None,
    locale: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> "pandas.DataFrame":
    """Tag a column of texts, and return a new data frame. A frame's own columns keep their types, and its index stays.

    Args:
        tagger: A pipeline or a Tagger, with its support or labels bound.
        source: A data frame, a list of texts or of dicts, or the path of a file or folder that `fstag tag` reads.
        column: The column of texts, if it has none of the usual names, such as "text".
        format: "table" adds a column for each label and one for review. "records" has a row for each record, and
            "spans" one for each span. "redacted" replaces the texts.
        intents: Add each text's intent.
        now: What "tomorrow" counts from, in a text that has no date of its own. By default the tagger's.
        now_column: The column that says when each text was written.
        locale: How dates and numbers are written, such as "en_GB". By default the tagger's.
        encoding: For a file that is not UTF-8, UTF-16 or Windows-1252.
        sheet: For a workbook in which several sheets have texts.
    """
    import pandas

    check_choice("format", format, ("table", "records", "spans", "redacted"))
    if intents and format == "redacted":
        raise InputError('format="redacted" has no place for intents; use "table" or "spans"')
    if format == "records":
        check_records(tagger.schema.labels)
    usual_now = None if now is None else make_context(now).now
    texts = _texts(source, column, encoding, sheet)
    if now_column is not None:
        texts = with_now_column(texts, str(now_column), locale)
    results: list[Tagged] = []
    if format == "redacted":
        from fstag.views.redacted.rows import redacted_batches  # which compiles many patterns

        results += (Tagged(row) for rows in redacted_batches(tagger.redactor(), texts) for row in rows)
    else:
        for batch in texts.batches():
            rows = [row._replace(now=row.now or usual_now) for row in batch]
            results += tag_rows(tagger, rows, intents, format in FIELD_FORMATS, locale)
    laid_out = SHEETS[format](Heading(texts, tagger.schema, intents))
    made = [(at, cells) for at, tagged in enumerate(results) for cells in laid_out.rows_of(at + 1, tagged)]
    table = pandas.DataFrame([cells for _, cells in made], columns=list(laid_out.columns))
    for name in table.columns:
        if pandas.api.types.infer_dtype(table[name]) == "date":
            table[name] = pandas.to_datetime(table[name])
    if not frames.is_frame(source):
        return table
    return _with_own_columns(table, source.iloc[[at for at, _ in made]], texts, results, format)


def _texts(source: object, column: str | None, encoding: str | None, sheet: str | None) -> Texts:
    if isinstance(source, str | os.PathLike):
        return read_texts(Path(source), column=column, encoding=encoding, sheet=sheet)
    if frames.is_frame(source):
        names = text_names(None if column is None else str(column))
        return table_texts(frames.frame_table(source, names), "csv", "the frame")
    items = expect(None if isinstance(source, dict | bytes) else source, Iterable, "a data frame, a list or a path")
    return listed_texts(map(frames.plain_cell, items), column)


def _with_own_columns(
    table: "pandas.DataFrame", frame: "pandas.DataFrame", texts: Texts, results: list[Tagged], format: str
) -> "pandas.DataFrame":
    """Put the frame's columns, which plain cells cannot stand for in full, back in their place.

    Args:
        frame: With the row that each of the table's came from.
    """
    table.index = frame.index
    names = dict(zip(texts.columns, frame.columns, strict=True))
    for position, name in enumerate(texts.columns):
        is_rewritten = format == "redacted" and any(
            tagged.row.cells[name] != frames.plain_cell(cell)
            for tagged, cell in zip(results, frame.iloc[:, position], strict=True)
        )
        if (
            name in table.columns
            and not is_rewritten
            and (format not in ("spans", "records") or name != texts.text_column)
        ):
            table[name] = frame.iloc[:, position].array
    return table.rename(columns=names)
