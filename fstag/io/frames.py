"""Data frames and Parquet files as tables and records, without importing pandas before the caller has."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING, TypeGuard

from fstag.core.errors import InputError
from fstag.io import tables
from fstag.io.lines import Opener
from fstag.io.parsing import Json, Records
from fstag.io.tables import NoTextColumn, PlacedCells, Table

if TYPE_CHECKING:
    import pandas

_PARQUET_BATCH_ROWS = 1024


def is_frame(source: object) -> "TypeGuard[pandas.DataFrame]":
    return "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame)


def frame_records(frame: "pandas.DataFrame") -> Records:
    names = [str(name) for name in frame.columns]
    rows = frame.itertuples(index=False, name=None)
    return [(f"row {number}", dict(zip(names, map(plain_cell, row), strict=True))) for number, row in enumerate(rows)]


def frame_table(frame: "pandas.DataFrame", names: Sequence[str]) -> Table:
    def rows() -> Iterator[PlacedCells]:
        for number, cells in enumerate(frame.itertuples(index=False, name=None)):
            yield f"row {number}", list(map(plain_cell, cells))

    return _table([str(name) for name in frame.columns], names, rows)


def parquet_table(open_bytes: Opener, names: Sequence[str]) -> Table:
    """Read a part at a time, so the file may be of any size."""
    import pyarrow
    import pyarrow.parquet

    @contextmanager
    def opened() -> Iterator[pyarrow.parquet.ParquetFile]:
        with open_bytes() as stream:
            try:
                yield pyarrow.parquet.ParquetFile(stream)
            except (pyarrow.ArrowException, OSError) as error:
                raise InputError(f"it is damaged, or is no Parquet file ({error})") from None

    def rows() -> Iterator[PlacedCells]:
        numbers = count(1)
        with opened() as file:
            for batch in file.iter_batches(_PARQUET_BATCH_ROWS):
                for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    yield f"row {next(numbers)}", [None if _is_nan(cell) else cell for cell in cells]

    with opened() as file:
        return _table(file.schema_arrow.names, names, rows)


def _is_nan(cell: object) -> bool:
    return isinstance(cell, float) and math.isnan(cell)


def records_table(records: Records, names: Sequence[str]) -> Table:
    """Records that all have the same keys."""
    header = list(records[0][1]) if records else []
    return _table(header, names, lambda: ((place, list(record.values())) for place, record in records))


def _table(header: list[str], names: Sequence[str], rows: Callable[[], Iterator[PlacedCells]]) -> Table:
    if tables.find_column(header, names) is None:
        raise NoTextColumn.among(names, [", ".join(header)])
    return Table(*tables.name_columns(header, names), rows)


def plain_cell(cell: object) -> Json:
    """Lists for arrays, Python's numbers for NumPy's, and None for every kind of missing value."""
    import pandas

    value: Json = cell.tolist() if hasattr(cell, "tolist") else cell
    if isinstance(value, list | tuple):
        return [plain_cell(item) for item in value]
    if isinstance(value, dict):
        return {key: plain_cell(item) for key, item in value.items()}
    return None if pandas.isna(value) else value
