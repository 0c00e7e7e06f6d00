"""From runs of text with their places on a page to lines of cells, so that a table's row is one line."""

from collections import defaultdict
from dataclasses import dataclass

Line = list[str]  # its cells

# Distances, in heights of a line.
WORD_GAP, CELL_GAP = 0.15, 0.8
_SAME_LINE = 0.45
_SAME_EDGE = 0.3
_NEXT_LINE = 1.5
_NEXT_PARAGRAPH = 2.2
_ROW_CELLS = 3  # with fewer, a line may as well be two blocks of text side by side
_OPEN_ENDS = (",", "-", "&", "/")


@dataclass
class Run:
    """Characters that follow each other on a line. The place is as if the page were turned to make them upright."""

    text: str
    direction: int
    left: float
    right: float
    middle: float
    height: float

    def gap_to(self, other: "Run") -> float:
        return max(other.left - self.right, self.left - other.right) / max(self.height, other.height)

    def drop_to(self, other: "Run") -> float:
        return (self.middle - other.middle) / max(self.height, other.height)

    def is_level_with(self, other: "Run") -> bool:
        return abs(self.drop_to(other)) < _SAME_LINE

    def is_just_above(self, other: "Run") -> bool:
        return abs(self.left - other.left) < _SAME_EDGE * self.height and 0 < self.drop_to(other) < _NEXT_LINE

    def extend(self, other: "Run", blank: str) -> None:
        self.text += blank + other.text
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)


Level = list[Run]  # the runs that stand side by side


def to_lines(runs: list[Run]) -> list[Line]:
    """From top to bottom, with an empty line for a wide space. Text in a margin's or a stamp's direction comes last."""
    by_direction = defaultdict(list)
    for run in runs:
        by_direction[run.direction].append(run)
    lines: list[Line] = []
    for parallel in sorted(by_direction.values(), key=lambda runs: -sum(len(run.text) for run in runs)):
        above = None
        for level in _unwrapped(list(map(_cells, _levels(parallel)))):
            if lines and (above is None or _is_apart(above, level)):
                lines.append([])
            lines.append([cell.text for cell in level])
            above = level
    return lines


def _is_apart(above: Level, level: Level) -> bool:
    """The rows of one table are not, however much room they have."""
    is_one_table = min(len(above), len(level)) >= _ROW_CELLS
    return above[0].drop_to(level[0]) > _NEXT_PARAGRAPH * (2 if is_one_table else 1)


def _levels(runs: list[Run]) -> list[Level]:
    """Each run is level with all others of its line, so that a large title does not join the two lines beside it."""
    levels: list[Level] = []
    for run in sorted(runs, key=lambda run: -run.middle):
        if levels and all(map(run.is_level_with, levels[-1])):
            levels[-1].append(run)
        else:
            levels.append([run])
    return levels


def _cells(level: Level) -> Level:
    cells: Level = []
    for run in sorted(level, key=lambda run: run.left):
        if cells and (gap := cells[-1].gap_to(run)) < CELL_GAP:
            cells[-1].extend(run, " " if gap >= WORD_GAP else "")
        else:
            cells.append(run)
    return cells


def _unwrapped(levels: list[Level]) -> list[Level]:
    """With the lines of a cell that was too narrow for its text joined in that cell's row."""
    done: list[Level] = []
    waiting = levels[::-1]
    while waiting:
        row = waiting.pop()
        if done and waiting and _is_centred_between(done[-1], row, waiting[-1]):
            (upper,), (lower,) = done.pop(), waiting.pop()
            row = sorted([*row, _wrapped(upper, lower, lower.middle)], key=lambda cell: cell.left)
        while len(row) >= _ROW_CELLS and done and (at := _continued(done[-1], row, from_above=True)) is not None:
            row[at] = _wrapped(done.pop()[0], row[at], row[at].middle)
        while len(row) >= _ROW_CELLS and waiting and (at := _continued(waiting[-1], row)) is not None:
            (lower,) = waiting.pop()
            row[at] = _wrapped(row[at], lower, lower.middle)
        done.append(row)
    return done


def _is_centred_between(above: Level, row: Level, below: Level) -> bool:
    """Whether a cell has two lines, and the row's other cells stand at half height beside it."""
    if len(above) > 1 or len(below) > 1 or len(row) < _ROW_CELLS - 1:
        return False
    return above[0].is_just_above(below[0]) and all(above[0].gap_to(cell) > 0 for cell in row)


def _continued(line: Level, row: Level, from_above: bool = False) -> int | None:
    """The position of the row's cell that a line of one run is part of, if the words show that they run on."""
    for position, cell in enumerate(row if len(line) == 1 else ()):
        upper, lower = (line[0], cell) if from_above else (cell, line[0])
        runs_on = lower.text[0].islower() or upper.text.endswith(_OPEN_ENDS)
        stays_in_column = all(line[0].gap_to(other) > 0 for other in row if other is not cell)
        if upper.is_just_above(lower) and runs_on and stays_in_column:
            return position
    return None


def _wrapped(upper: Run, lower: Run, middle: float) -> Run:
    upper.extend(lower, "" if upper.text.endswith("-") and not upper.text.endswith(" -") else " ")
    upper.middle = middle
    return upper
