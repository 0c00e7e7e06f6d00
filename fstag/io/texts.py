"""The texts to tag, each in its whole row: from lines, a table, JSON, documents, a data frame or a list."""

import warnings
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, count
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from fstag.core.errors import InputError, check_choice, excerpt, expect, located
from fstag.core.examples import check_text
from fstag.core.rows import TOKEN_KEYS
from fstag.io import delimited, frames, lines, parsing, streams, tables, workbook
from fstag.io.documents import reading as documents
from fstag.io.documents.document import DATE, FILE, Document, Unread
from fstag.io.files import is_stream
from fstag.io.folders import files_below
from fstag.io.parsing import Json
from fstag.io.reading import existing
from fstag.io.tables import Table

Kind = Literal["lines", "document", "csv", "xlsx", "parquet", "jsonl", "json"]

TEXT = "text"
KINDS: dict[str, Kind] = {
    ".csv": "csv",
    ".tsv": "csv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".parquet": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    **dict.fromkeys(documents.SUFFIXES, "document"),
}
# Beside texts to tag, a column called "words" is more likely a count.
_TEXT_NAMES = tuple(name for name in tables.TEXT_COLUMNS if name not in TOKEN_KEYS)
_BATCH_ROWS, _BATCH_CHARACTERS = 512, 100_000
_SNIFFED_BYTES = 1 << 16
_NAMED_IN_ERROR = 5


class Row(NamedTuple):
    """A text to tag.

    Args:
        cells: The whole row by column, as it was read, with the text's own cell.
        line_end: As written, for a text that was a line.
        place: Such as `line 7` or a file's name, for messages.
        page_starts: The offset at which each page begins, for a PDF.
        now: When it was written, from a mail's date or from a column of dates.
        is_converted: Whether the text was drawn from a file of another kind, such as a PDF.
    """

    text: str
    cells: Mapping[str, object]
    line_end: str = "\n"
    place: str = ""
    page_starts: tuple[int, ...] = ()
    now: datetime | None = None
    is_converted: bool = False

    def page_of(self, offset: int) -> int | None:
        """Counted from 1, or None if the text has no pages."""
        return bisect_right(self.page_starts, offset) or None


@dataclass(frozen=True)
class Texts:
    """Rows in their order, empty ones too.

    Args:
        columns: Every column or key that any row has.
        batches: Reads the rows, a few at a time. It may be called again if `count` is known.
        count: None for a pipe that is handed on as it arrives.
        longest_cell: In characters, for outputs that limit it.
        has_pages: Whether any row has.
        unread: The files, attachments and pages that were passed over.
        separator: Of a CSV file.
        layout: Of a workbook.
    """

    kind: Kind | Literal["folder"]
    columns: tuple[str, ...]
    text_column: str
    batches: Callable[[], Iterator[list[Row]]]
    count: int | None = None
    longest_cell: int = 0
    has_pages: bool = False
    unread: tuple[Unread, ...] = ()
    separator: str = ","
    layout: workbook.Layout | None = None

    @property
    def are_documents(self) -> bool:
        return self.kind in ("document", "folder")

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self.batches())


def read_texts(
    path: Path | None,
    kind: Kind | None = None,
    column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    live: bool = False,
) -> Texts:
    """Go through a file, a folder or (for None) stdin, so that a fault in any row is found before one is tagged.

    Args:
        kind: By default, what the file's name says; otherwise lines, or a table if `column` is given.
        live: Hand on the lines of a pipe as they arrive. `columns` then names only the text's.
    """
    if encoding is not None:
        streams.check_encoding(encoding)
    name = "stdin" if path is None else existing(path)
    kind = kind_of(path, kind, column)
    with located(name):
        if path is not None and path.is_dir():
            return _folder_texts(path, column, encoding)
        if column is not None and kind in ("lines", "document"):
            raise InputError(f"--column is for tables and JSON, and this is read as {kind}")
        if live and kind in ("lines", "jsonl") and (path is None or is_stream(path)):
            return _live_texts(path, kind, column or TEXT, encoding)
        open_bytes = lines.opener(path)
        if kind == "xlsx":
            raw = _whole(open_bytes)
            if not workbook.is_workbook(raw):
                raise InputError("it is no .xlsx workbook, or has a password; save it as .xlsx without one")
            table, layout = workbook.read_laid_out_table(workbook.read_sheets(raw, sheet), text_names(column))
            return replace(table_texts(table, kind, name), layout=layout)
        if kind == "parquet":
            return table_texts(frames.parquet_table(open_bytes, text_names(column)), kind, name)
        if kind == "document":
            return _single_texts(_whole(open_bytes), path, encoding)
        if kind == "json":
            records = parsing.json_records(streams.decode(_whole(open_bytes), encoding, name))
            return _record_texts(kind, lambda: records, column)
        ended_lines = lines.lines_of(open_bytes, encoding, name)
        if kind == "csv":
            named_tsv = path is not None and streams.suffix_of(path) == ".tsv"
            return table_texts(delimited.read_table(ended_lines, text_names(column), named_tsv), kind, name)
        if kind == "jsonl" and next(filter(str.strip, ended_lines()), "").lstrip().startswith("["):
            listed = parsing.json_records(streams.decode(_whole(open_bytes), encoding, name))
            return _record_texts("json", lambda: listed, column)
        if kind == "jsonl":
            return _record_texts(kind, lambda: _json_lines(ended_lines(), count(1)), column)
        return _checked(kind, (TEXT,), TEXT, lambda: _line_rows(ended_lines(), count(1)))


def kind_of(path: Path | None, kind: Kind | None, column: str | None) -> Kind:
    check_choice("the input's format", kind, (None, *get_args(Kind)))
    by_name = KINDS.get(streams.suffix_of(path)) if path else None
    return kind or by_name or ("csv" if column is not None else "document" if _is_encoded(path) else "lines")


def _is_encoded(path: Path | None) -> bool:
    if path is None or is_stream(path) or not path.is_file():
        return False
    with located(path), streams.open_bytes(path) as stream:
        return documents.is_encoded(stream.read(_SNIFFED_BYTES))


def text_names(column: str | None) -> Sequence[str]:
    return _TEXT_NAMES if column is None else (column,)


def listed_texts(items: Iterable[object], column: str | None = None) -> Texts:
    """Strings, or dicts that have the text under `column`."""
    records = [(f"text {number}", item) for number, item in enumerate(items, 1)]
    return _record_texts(
        "jsonl" if any(isinstance(item, dict) for _, item in records) else "lines", lambda: records, column
    )


def table_texts(table: Table, kind: Kind, name: object) -> Texts:
    if table.titles:
        warnings.warn(
            f"{name}: left out as a title above the header: {excerpt(' / '.join(table.titles), 200)}", stacklevel=2
        )

    def rows() -> Iterator[Row]:
        for place, cells in table.rows():
            yield _row(place, dict(zip(table.columns, cells, strict=True)), table.text_column)

    return replace(_checked(kind, table.columns, table.text_column, rows), separator=table.separator)


def _checked(
    kind: Kind | Literal["folder"], columns: Sequence[str], text_column: str, rows: Callable[[], Iterable[Row]]
) -> Texts:
    found, total, longest, has_pages = dict.fromkeys(columns), 0, 0, False
    for row in rows():
        found.update(dict.fromkeys(row.cells))
        total += 1
        has_pages |= bool(row.page_starts)
        longest = max(longest, *(len(tables.cell_text(cell)) for cell in row.cells.values()))
    return Texts(kind, tuple(found or [text_column]), text_column, lambda: _batched(rows()), total, longest, has_pages)


def _batched(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        characters += len(row.text)
        if len(batch) == _BATCH_ROWS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _whole(open_bytes: lines.Opener) -> bytes:
    with open_bytes() as stream:
        return streams.read_all(stream)


def _live_texts(path: Path | None, kind: Kind, key: str, encoding: str | None) -> Texts:
    def batches() -> Iterator[list[Row]]:
        numbers = count(1)
        with located(path or "stdin"), lines.open_once(path) as stream:
            for arrived in lines.arrivals(stream, encoding):
                if kind == "lines":
                    yield list(_line_rows(arrived, numbers))
                else:
                    yield [_record_row(place, record, key) for place, record in _json_lines(arrived, numbers)]

    return Texts(kind, (key,), key, batches)


def _line_rows(ended_lines: Iterable[str], numbers: Iterator[int]) -> Iterator[Row]:
    for line, number in zip(ended_lines, numbers, strict=False):
        text = line.rstrip("\r\n")
        yield _row(f"line {number}", {TEXT: text}, TEXT)._replace(line_end=line[len(text) :])


def _json_lines(ended_lines: Iterable[str], numbers: Iterator[int]) -> Iterator[tuple[str, Json]]:
    for line, number in zip(ended_lines, numbers, strict=False):
        if line.strip():
            with located(f"line {number}"):
                record = parsing.json_value(line)
            yield f"line {number}", record


def _record_texts(kind: Kind, records: Callable[[], Iterable[tuple[str, Json]]], column: str | None) -> Texts:
    keys = list(dict.fromkeys(key for _, record in records() if isinstance(record, dict) for key in record))
    position = tables.find_column(list(map(str, keys)), text_names(column))
    key = column or TEXT if position is None else keys[position]
    return _checked(kind, (), key, lambda: (_record_row(place, record, key) for place, record in records()))


def _record_row(place: str, record: Json, key: str) -> Row:
    if isinstance(record, dict) and key not in record:
        raise InputError(f"{place}: no {key!r} among {excerpt(list(record))}; name the text's key with --column")
    return _row(place, record if isinstance(record, dict) else {key: record}, key)


def _row(place: str, cells: Mapping[str, object], text_column: str) -> Row:
    """A null is an empty text, and a number or a date is tagged as it is written."""
    cell = cells[text_column]
    with located(place):
        if isinstance(cell, list | tuple | dict | bytes):
            expect(cell, str, "a text")
        return Row(check_text(tables.cell_text(cell)), cells, place=place)


def _single_texts(raw: bytes, path: Path | None, encoding: str | None) -> Texts:
    name, suffix = ("stdin", "") if path is None else (path.name, streams.suffix_of(path))
    found = documents.read_bytes(raw, name, suffix, encoding)
    if isinstance(first := found[0], Unread) and len(found) == 1:
        raise InputError(first.cause)
    return _document_texts("document", lambda: found, with_names=len(found) > 1)


def _folder_texts(folder: Path, column: str | None, encoding: str | None) -> Texts:
    if column is not None:
        raise InputError("each file of a folder is one document, so there is no column to name")
    paths = {path.relative_to(folder).as_posix(): path for path in files_below(folder)}
    kept = documents.read_pdfs(paths)

    def read_all() -> Iterator[Document | Unread]:
        """Plain text is read again on each pass, so that a large folder need not fit in memory."""
        for name, path in paths.items():
            found = kept.get(name) or documents.read_file(path, name, encoding)
            if any(isinstance(item, Unread) or item.is_converted for item in found):
                kept[name] = found
            yield from found

    return _document_texts("folder", read_all, with_names=True)


def _document_texts(
    kind: Literal["document", "folder"], found: Callable[[], Iterable[Document | Unread]], with_names: bool
) -> Texts:
    """A row for each document. Those that cannot be read are named in warnings, or in an error if none can be."""
    unread: dict[Unread, None] = {}

    def rows() -> Iterator[Row]:
        for item in found():
            if isinstance(item, Unread):
                unread[item] = None
            else:
                yield _document_row(item, with_names)

    texts = _checked(kind, (), TEXT, rows)
    if not texts.count:
        causes = "".join(f". {name}: {cause}" for name, cause in list(unread)[:_NAMED_IN_ERROR])
        raise InputError(f"it holds no document that can be read{causes}")
    for name, cause in unread:
        warnings.warn(f"{name} was not read: {cause}", stacklevel=2)
    columns = (*(name for name in texts.columns if name != TEXT), TEXT)
    return replace(texts, columns=columns, unread=tuple(unread))


def _document_row(document: Document, with_name: bool) -> Row:
    cells = {**({FILE: document.name} if with_name else {}), **document.headers, TEXT: document.text}
    sent = document.headers.get(DATE)
    return _row(document.name, cells, TEXT)._replace(
        page_starts=document.page_starts,
        now=sent if isinstance(sent, datetime) else None,
        is_converted=document.is_converted,
    )
