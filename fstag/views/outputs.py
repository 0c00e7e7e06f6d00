"""Tagged rows to a file or to stdout. A format says what is written, and the file's name says in what it is held."""

import io
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Literal, TextIO

from rich.console import Console

from fstag.core.errors import InputError
from fstag.core.markup import to_markup
from fstag.core.rows import with_intent
from fstag.core.safe import one_line, visible
from fstag.io import delimited, streams, tables
from fstag.io.files import is_stream
from fstag.io.formats import conll
from fstag.io.formats import tagged as tagged_json
from fstag.io.texts import Texts
from fstag.views import highlight, workbooks
from fstag.views.sheets import SHEETS
from fstag.views.tagged import FIELD_FORMATS, Heading, Tagged

Format = Literal["colour", "markup", "jsonl", "conll", "csv", "html", "table", "records", "spans", "redacted"]
Container = Literal["text", "csv", "tsv", "xlsx", "jsonl", "json"]

_TABLES: tuple[Format, ...] = ("table", "records", "spans", "redacted")
# What a file of each name is, and the formats that it can hold, with the default first.
_BY_SUFFIX: dict[str, tuple[Container, tuple[Format, ...]]] = {
    ".csv": ("csv", ("csv", *_TABLES)),
    ".tsv": ("tsv", ("csv", *_TABLES, "conll")),
    ".xlsx": ("xlsx", (*_TABLES, "csv")),
    ".jsonl": ("jsonl", ("jsonl", *_TABLES)),
    ".ndjson": ("jsonl", ("jsonl", *_TABLES)),
    ".json": ("json", ("jsonl", *_TABLES)),
    **dict.fromkeys((".conll", ".iob", ".iob2", ".bio"), ("text", ("conll",))),
    **dict.fromkeys((".html", ".htm"), ("text", ("html",))),
}
_NEVER_WRITTEN = streams.OTHER_FORMATS | {".yml", ".yaml", ".conllu"}


@dataclass(frozen=True)
class Output:
    """Where results go and in what form. No path means stdout, and no container that the input's kind decides."""

    path: Path | None
    format: Format
    container: Container | None

    @classmethod
    def to(cls, path: Path | None, format: Format | None = None, default: Format = "markup") -> "Output":
        """Refuses a file whose name promises something that the format is not."""
        suffix = streams.suffix_of(path) if path else ""
        if suffix in _NEVER_WRITTEN:
            raise InputError(f"{path}: fstag does not write {suffix} files; it writes .txt, {', '.join(_BY_SUFFIX)}")
        if suffix not in _BY_SUFFIX:
            chosen = format or default
            return cls(path, chosen, "text" if suffix and chosen == "redacted" else _own_container(chosen))
        container, formats = _BY_SUFFIX[suffix]
        if format not in (None, *formats):
            raise InputError(
                f"{path}: a {suffix} file cannot hold the format {format}; it can hold {', '.join(formats)}"
            )
        return cls(path, format or formats[0], "text" if format == "conll" else container)

    @property
    def needs_columns(self) -> bool:
        """Whether all the input's keys must be known before the first row is written."""
        return self.format in (*FIELD_FORMATS, "spans") or self.container in ("csv", "tsv", "xlsx")

    def check_room(self, texts: Texts) -> None:
        """Refuse, before any tagging, what a workbook is known not to hold."""
        if self.container == "xlsx":
            workbooks.check_room(texts, self.format)

    def write(self, heading: Heading, results: Iterable[Tagged]) -> None:
        if self.path is None:
            self._write_text(self.container or _like_input(heading.texts), heading, results, sys.stdout)
        else:
            with streams.create_bytes(self.path) as raw:
                self.write_into(raw, heading, results)

    def write_into(self, raw: IO[bytes], heading: Heading, results: Iterable[Tagged]) -> None:
        """Write what the file would hold, and leave the file alone."""
        container = self.container or _like_input(heading.texts)
        if container == "xlsx":
            workbooks.write_workbook(raw, self.format, heading, results)
            return
        stream = io.TextIOWrapper(raw, "utf-8", "backslashreplace", newline="")
        try:
            self._write_text(container, heading, results, stream)
        finally:
            stream.detach()  # flushes it, and leaves the closing to its owner

    def _write_text(self, container: Container, heading: Heading, results: Iterable[Tagged], stream: TextIO) -> None:
        if container in ("csv", "tsv"):
            self._write_delimited(heading, results, stream, self._separator(container, heading.texts))
        elif container in ("jsonl", "json"):
            _write_json(self._records(heading, results), stream, as_list=container == "json")
        elif self.format == "redacted":
            stream.writelines(self._shown(tagged.row.text + tagged.row.line_end) for tagged in results)
        else:
            _TEXT_WRITERS[self.format](heading, results, stream)

    def _separator(self, container: Container, texts: Texts) -> str:
        """The input's, unless the output's name rules that out."""
        if container == "tsv":
            return "\t"
        is_named_csv = self.path is not None and streams.suffix_of(self.path) == ".csv"
        return "," if is_named_csv and texts.separator == "\t" else texts.separator

    def _shown(self, text: str) -> str:
        """A file gets every character. What may reach a terminal gets control codes spelled out."""
        return text if self._is_file else "\r\n".join(map(visible, text.split("\r\n")))

    @cached_property
    def _is_file(self) -> bool:
        if self.path is not None:
            return not is_stream(self.path)
        try:
            return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
        except (OSError, ValueError):  # a stream in memory
            return False

    def _write_delimited(self, heading: Heading, results: Iterable[Tagged], stream: TextIO, separator: str) -> None:
        sheet = SHEETS[self.format](heading)
        if self.path is not None and self._is_file:
            stream.write(delimited.EXCEL_MARK)
        shown = ([self._shown(tables.cell_text(cell)) for cell in cells] for cells in sheet.rows(results))
        delimited.write_table(stream, list(map(self._shown, sheet.columns)), shown, separator)

    def _records(self, heading: Heading, results: Iterable[Tagged]) -> Iterator[Mapping[str, object]]:
        if self.format == "jsonl":
            column = heading.texts.text_column
            return (tagged_json.to_record(item.row.cells, column, item.entities, item.intent) for item in results)
        if self.format == "redacted":
            return (tagged.row.cells for tagged in results)
        sheet = SHEETS[self.format](heading)
        return (dict(zip(sheet.columns, cells, strict=True)) for cells in sheet.rows(results))


def _own_container(format: Format) -> Container | None:
    if format == "redacted":
        return None
    return "csv" if format in SHEETS else "jsonl" if format == "jsonl" else "text"


def _like_input(texts: Texts) -> Container:
    if texts.kind in ("lines", "document"):
        return "text"
    return "csv" if texts.kind in ("csv", "xlsx") else "json" if texts.kind == "json" else "jsonl"


def _write_json(records: Iterable[Mapping[str, object]], stream: TextIO, as_list: bool) -> None:
    lines = (visible(tables.to_json(record)) for record in records)
    if as_list:
        stream.write("[")
        stream.writelines((",\n" if position else "\n") + line for position, line in enumerate(lines))
        stream.write("\n]\n")
    else:
        stream.writelines(line + "\n" for line in lines)


def _write_colour(heading: Heading, results: Iterable[Tagged], stream: TextIO) -> None:
    console = Console(file=stream, soft_wrap=True)
    for tagged in results:
        line = highlight.terminal_line(tagged.row.text, tagged.entities, heading.labels)
        if heading.with_intents:
            line.append(f"  ({visible(one_line(tagged.intent_name)) or 'no intent'})", "dim")
        console.print(line)


def _write_markup(heading: Heading, results: Iterable[Tagged], stream: TextIO) -> None:
    stream.writelines(visible(one_line(to_markup(tagged.example))) + "\n" for tagged in results)


def _write_conll(heading: Heading, results: Iterable[Tagged], stream: TextIO) -> None:
    stream.writelines(visible(conll.to_block(with_intent(tagged.example, tagged.intent_name))) for tagged in results)


def _write_html(heading: Heading, results: Iterable[Tagged], stream: TextIO) -> None:
    stream.write(highlight.page_start(heading.labels))
    for tagged in results:
        stream.write(highlight.page_item(tagged.row.text, tagged.entities, heading.labels, tagged.intent_name))
    stream.write(highlight.PAGE_END)


_TEXT_WRITERS: dict[Format, Callable[[Heading, Iterable[Tagged], TextIO], None]] = {
    "colour": _write_colour,
    "markup": _write_markup,
    "conll": _write_conll,
    "html": _write_html,
}
