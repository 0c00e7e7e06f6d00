"""Redacting rows of which one column is searched, as `fstag tag` and `tag_table` read them."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence

from fstag.io.tables import cell_text, unused_name
from fstag.io.texts import Row, Texts
from fstag.jobs.redaction.hits import Part
from fstag.jobs.redaction.redactor import Redactor
from fstag.jobs.redaction.results import Redaction


def redacted_batches(redactor: Redactor, texts: Texts) -> Iterator[list[Row]]:
    """What is found in a row's text goes from all its cells. A cell with nothing to lose stays the same object."""
    named = {texts.text_column}
    for rows in texts.batches():
        others = [name for name in dict.fromkeys(name for row in rows for name in row.cells) if name not in named]
        warn_of_unsearched(others)
        named.update(others)
        yield list(_redacted(redactor, rows, texts.text_column))


def _redacted(redactor: Redactor, rows: Sequence[Row], text_column: str) -> Iterator[Row]:
    for row, redactions in zip(rows, redactor.rows(_parts(row, text_column) for row in rows), strict=True):
        text, others = redactions[0]["text"], iter(redactions[1:])
        cells = {}
        for name, cell in row.cells.items():
            if _is_the_text(row, name, text_column):
                cells[name] = cell if text == row.text else text
            else:
                cells[name] = _rebuilt(cell, others)
        yield row._replace(text=text, cells=cells)


def warn_of_unsearched(columns: Iterable[str], name: object = None) -> None:
    if listed := ", ".join(columns):
        warnings.warn(
            f"{f'{name}: ' if name else ''}these columns were not searched: {listed}. They lose only what was found "
            "in the same row; `fstag redact` with no --column searches them all",
            stacklevel=2,
        )


def _parts(row: Row, text_column: str) -> list[Part]:
    others = (cell for name, cell in row.cells.items() if not _is_the_text(row, name, text_column))
    return [Part(row.text), *(Part(text, searched=False) for cell in others for text in _texts(cell))]


def _is_the_text(row: Row, name: str, text_column: str) -> bool:
    cell = row.cells[name]
    return name == text_column or (isinstance(cell, str) and cell == row.text)


def _texts(cell: object) -> Iterator[str]:
    """In the order in which `_rebuilt` takes their redactions."""
    if isinstance(cell, Mapping):
        yield from (text for item in cell.items() for inner in item for text in _texts(inner))
    elif isinstance(cell, list | tuple):
        yield from (text for item in cell for text in _texts(item))
    else:
        yield cell_text(cell)


def _rebuilt(cell: object, redactions: Iterator[Redaction]) -> object:
    if isinstance(cell, Mapping):
        rebuilt: dict[object, object] = {}
        for key, value in cell.items():
            new_key = _rebuilt(key, redactions)
            if new_key in rebuilt:  # two names have become one label
                new_key = unused_name(str(new_key), set(map(str, rebuilt)))
            rebuilt[new_key] = _rebuilt(value, redactions)
        return cell if rebuilt == cell else rebuilt
    if isinstance(cell, list | tuple):
        items = [_rebuilt(item, redactions) for item in cell]
        return cell if items == list(cell) else items
    redaction = next(redactions)
    return redaction["text"] if redaction["replacements"] else cell
