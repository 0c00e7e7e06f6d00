"""A workbook, built anew from its cells' values. Links, notes, formulas and properties may hold what the cells did."""

import io
from collections.abc import Sequence

from fstag.core.errors import InputError
from fstag.io import workbook
from fstag.io.documents.document import Unread
from fstag.io.workbook.grid import EMPTY, used_columns
from fstag.jobs.redaction.hits import Part
from fstag.views.redacted.opened import Opened, Redactions, Settings
from fstag.views.redacted.tables import grid_parts

_FIT_FOR_A_TITLE = str.maketrans("<>", "()")


def open_workbook(raw: bytes, name: str, settings: Settings, added_suffix: str) -> Opened:
    """Every sheet that is not hidden, with its title."""
    if not workbook.is_workbook(raw):
        raise InputError("it is no .xlsx workbook, or has a password; save it as .xlsx without one")
    sheets = workbook.read_sheets(raw)
    rows: list[Sequence[Part]] = []
    columns, values = [], []
    for title, grid in sheets.items():
        names, parts = grid_parts(workbook.as_texts(grid), settings, f"sheet {title}, ")
        rows += [[Part(title, "sheet", place=f"the title of sheet {title}")], *parts]
        columns += names
        numbers = used_columns(grid)
        values.append([[row.get(number, EMPTY).value for number in numbers] if row else [] for row in grid])

    def new_value(value: object, redactions: Redactions) -> object:
        redaction = next(redactions)
        return redaction["text"] if redaction["replacements"] else value

    def write(redactions: Redactions) -> bytes:
        stream = io.BytesIO()
        with workbook.Book.written_to(stream) as book:
            for old_rows in values:
                title = next(redactions)["text"].translate(_FIT_FOR_A_TITLE)
                header, *body = [[new_value(value, redactions) for value in row] for row in old_rows] or [[]]
                sheet = book.add_sheet(title, ["" if value is None else str(value) for value in header or [None]])
                for cells in body:
                    sheet.append(cells)
        return stream.getvalue()

    titles = next(iter(sheets.values())).sheet.parent.sheetnames
    hidden = [Unread(f"{name}/{title}", "it is a hidden sheet, or a chart") for title in titles if title not in sheets]
    return Opened(rows, write, added_suffix, list(dict.fromkeys(columns)), hidden)
