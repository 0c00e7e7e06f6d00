"""When each row was written, from a column of dates."""

import datetime
import email.utils
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from fstag.core.errors import InputError, excerpt, located
from fstag.io import tables
from fstag.io.texts import Row, Texts
from fstag.values import Context, make_context, read

_SAMPLE_ROWS = 2_000  # whose dates show whether the column has the day or the month first


def with_now_column(texts: Texts, column: str, locale: str | None) -> Texts:
    """Rows whose `now` is their cell of that column. A cell that is no date is refused before any row is tagged."""
    is_live = texts.count is None
    position = tables.find_column(texts.columns, [column])
    if position is None and not is_live:
        raise InputError(f"there is no column {excerpt(column)} of dates among {excerpt(list(texts.columns), 200)}")
    name = column if position is None else texts.columns[position]
    sample = () if is_live else (tables.cell_text(row.cells.get(name)) for row in islice(texts, _SAMPLE_ROWS))
    context = make_context(None, locale, "\n".join(sample))

    def dated(row: Row) -> Row:
        with located(f"{row.place}, column {excerpt(name)}"):
            return row._replace(now=_moment(row.cells.get(name), context) or row.now)

    def batches() -> Iterator[list[Row]]:
        return (list(map(dated, rows)) for rows in texts.batches())

    if not is_live:
        for _ in batches():
            pass
    return replace(texts, batches=batches)


def _moment(cell: object, context: Context) -> datetime.datetime | None:
    """By the writer's own clock, so an offset from UTC is dropped and not applied."""
    written = tables.cell_text(cell).strip()
    if not written:
        return None
    with suppress(ValueError):
        return datetime.datetime.fromisoformat(written).replace(tzinfo=None)
    reading = read(written, "datetime", context) or read(written, "date", context)
    if reading is not None and reading.ambiguous:
        raise InputError(f"{excerpt(written)} reads in two ways; say how dates are written with locale= (--locale)")
    with suppress(TypeError, ValueError):
        moment = (
            datetime.datetime.fromisoformat(reading.value) if reading else email.utils.parsedate_to_datetime(written)
        )
        return moment.replace(tzinfo=None)
    raise InputError(f"{excerpt(written)} is no date; write it as 2026-03-14 or 2026-03-14 09:30")
