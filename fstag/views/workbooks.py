"""Tagged rows as a workbook: the table, a sheet for each kind of record, and the files that were not read."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import IO

from fstag.io import workbook
from fstag.io.texts import Texts
from fstag.views.sheets import REVIEW, SHEETS, Sheet, label_sheet, record_sheet
from fstag.views.tagged import FIELD_FORMATS, Heading, Tagged

_CUT_MARK = " […]"


def check_room(texts: Texts, format: str) -> None:
    """Refuse, before any tagging, what a workbook is known not to hold."""
    if format != "spans":
        workbook.check_size((texts.count or 0) + 1, 0 if _may_cut(texts, format) else texts.longest_cell)


def write_workbook(stream: IO[bytes], format: str, heading: Heading, results: Iterable[Tagged]) -> None:
    texts, is_redacted = heading.texts, format == "redacted"
    with workbook.Book.written_to(stream, texts.layout, styles_only=is_redacted) as book:
        wide = (texts.text_column, REVIEW)
        sheets = [(book.add_sheet(title, sheet.columns, wide), sheet) for title, sheet in _sheets(format, heading)]
        for number, tagged in enumerate(results, 1):
            fitting = _with_text_cut(tagged, texts.text_column) if _may_cut(texts, format) else tagged
            for writer, sheet in sheets:
                for cells in sheet.rows_of(number, fitting):
                    writer.append(cells, tagged.row.place, is_whole_row=texts.text_column in sheet.columns)
        if texts.unread and not is_redacted:  # a file's name may be what redaction is to remove
            writer = book.add_sheet("not read", ("file", "cause"), wide=("file", "cause"))
            for unread in texts.unread:
                writer.append(unread)


def _sheets(format: str, heading: Heading) -> list[tuple[str, Sheet]]:
    """With their titles, and first the one that was asked for."""
    title = "documents" if heading.texts.are_documents else "fstag"
    if format not in FIELD_FORMATS:
        return [(title, SHEETS[format](heading))]
    table = [(title, label_sheet(heading))]
    records = [(record, record_sheet(heading, [record])) for record in heading.records]
    return table + records if format == "table" else records + table


def _may_cut(texts: Texts, format: str) -> bool:
    """A document's text stands beside its fields only to be looked at, and the file still has all of it."""
    return texts.are_documents and format in FIELD_FORMATS


def _with_text_cut(tagged: Tagged, text_column: str) -> Tagged:
    row = tagged.row
    if len(row.text) <= workbook.CELL_CHARACTERS:
        return tagged
    warnings.warn(f"{row.place}: all of it was tagged, but a workbook's cell shows only its beginning", stacklevel=2)
    shown = row.text[: workbook.CELL_CHARACTERS - len(_CUT_MARK)] + _CUT_MARK
    return replace(tagged, row=row._replace(cells={**row.cells, text_column: shown}))
