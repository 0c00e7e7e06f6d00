"""How a workbook's table looks, for an output that is to look the same."""

from collections.abc import Mapping
from dataclasses import dataclass

from fstag.io.workbook.grid import EMPTY, Cell, Grid

_PLACE = "row "


def place_of(number: int) -> str:
    return f"{_PLACE}{number}"


@dataclass(frozen=True)
class Layout:
    """
    Args:
        header: The number of the header's row.
        columns: The number of each column, by its name in the table.
    """

    grid: Grid
    header: int
    columns: Mapping[str, int]

    def row_at(self, place: str) -> int:
        return int(place.removeprefix(_PLACE))

    def cell(self, row: int, column: str) -> Cell:
        return self.grid[row - 1].get(self.columns.get(column, 0), EMPTY)

    def row_settings(self, row: int) -> Mapping[str, str]:
        return self.grid.row_settings.get(str(row), {})

    def column_settings(self, column: str) -> Mapping[str, str]:
        number = self.columns[column]
        ranges = self.grid.column_settings
        return next((one for one in ranges if int(one["min"]) <= number <= int(one.get("max", one["min"]))), {})
