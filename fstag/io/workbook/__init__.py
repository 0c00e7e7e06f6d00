"""Excel's .xlsx, read and written with openpyxl, which is slow to import and so is imported only on first use."""

from fstag.io.workbook.grid import Grid, as_texts
from fstag.io.workbook.layout import Layout
from fstag.io.workbook.reading import is_workbook, read_laid_out_table, read_sheets, read_table
from fstag.io.workbook.writing import CELL_CHARACTERS, Book, check_size, write_table

__all__ = [
    "CELL_CHARACTERS",
    "Book",
    "Grid",
    "Layout",
    "as_texts",
    "check_size",
    "is_workbook",
    "read_laid_out_table",
    "read_sheets",
    "read_table",
    "write_table",
]
