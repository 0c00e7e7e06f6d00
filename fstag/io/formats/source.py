"""What a reader is given: a file, in the forms that readers need, and the user's options."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from fstag.core import limits
from fstag.core.errors import InputError, check_choice, located
from fstag.io import delimited, parsing, streams, workbook
from fstag.io.tables import Table

Unlabelled = Literal["keep", "skip"]


class NoExamples(InputError):
    """A sound file that holds something other than examples."""


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read_examples`, where they are described. `is_support` brings in the limits on a support."""

    format: str | None = None
    keep_longest: bool = False
    encoding: str | None = None
    text_column: str | None = None
    label_columns: tuple[str, ...] = ()
    sheet: str | None = None
    unlabelled: Unlabelled | None = None
    split: str = "train"
    is_support: bool = False

    def __post_init__(self) -> None:
        check_choice("unlabelled", self.unlabelled, (None, "keep", "skip"))
        if self.encoding is not None:
            streams.check_encoding(self.encoding)

    def check_count(self, texts: int) -> None:
        """Refuse a support before its texts are read, unless some of them are to be skipped."""
        if self.is_support and self.unlabelled != "skip":
            limits.check_limit(texts, limits.SUPPORT_EXAMPLES, "or more support examples")

    @property
    def label_column(self) -> str | None:
        """For a format that has its annotations in one column."""
        if len(self.label_columns) > 1:
            raise InputError("only the format 'values' takes several label columns; name one")
        return next(iter(self.label_columns), None)


@dataclass
class Source:
    """A file that is read once, so it may be a pipe. `folder` is the one that the user gave, if the file is in one."""

    path: Path
    raw: bytes
    options: ReadOptions
    folder: Path | None = None

    @classmethod
    def open(cls, path: Path, options: ReadOptions, folder: Path | None = None) -> "Source":
        return cls(path, streams.read_bytes(path), options, folder)

    def beginning(self, characters: int) -> "Source":
        """The whole lines, or the whole JSON values, among the first characters of a text file."""
        text = self.as_written[:characters]
        lines = text[: text.rfind("\n") + 1] or text
        start = Source(self.path, b"", self.options, self.folder)
        start.as_written = lines
        if start.is_json:
            start.records = parsing.first_json_records(text)
        return start

    def sibling(self, name: str) -> "Source | None":
        """Another file of the same folder, compressed like this one or not at all."""
        compression = self.path.name.removeprefix(self.name)
        for path in (self.path.parent / (name + compression), self.path.parent / name):
            if path.is_file():
                with located(path.name):
                    return self if path == self.path else Source.open(path, self.options)
        return None

    @property
    def name(self) -> str:
        return streams.plain_name(self.path)

    @property
    def suffix(self) -> str:
        return streams.suffix_of(self.path)

    @cached_property
    def as_written(self) -> str:
        """With its own line ends, which offsets count."""
        return streams.decode(self.raw, self.options.encoding, self.path)

    @cached_property
    def text(self) -> str:
        return streams.with_line_feeds(self.as_written)

    @cached_property
    def lines(self) -> list[tuple[int, str]]:
        return list(enumerate(self.text.split("\n"), 1))

    @cached_property
    def is_workbook(self) -> bool:
        return workbook.is_workbook(self.raw)

    @cached_property
    def sheets(self) -> dict[str, workbook.Grid]:
        return workbook.read_sheets(self.raw, self.options.sheet)

    def table(self, names: Sequence[str]) -> Table:
        """The rows below the first that has one of `names`."""
        if self.is_workbook:
            return workbook.read_table(self.sheets, names)
        return delimited.read_table(self.ended_lines, names, self.suffix == ".tsv")

    def ended_lines(self) -> io.StringIO:
        return io.StringIO(self.as_written, newline="")

    @cached_property
    def is_json(self) -> bool:
        """Markup may begin with a bracket too, but not with one that opens a JSON value and no span."""
        if self.is_workbook:
            return False
        start = self.text.lstrip()[:1000]
        opens = re.match(r'\{\s*["}]|\[\s*(\{|\[|\]\s*$)|\[\s*"([^"\\]|\\.)*"\s*(,|\]\s*$)', start)
        return bool(opens) or (self.suffix in (".json", ".jsonl", ".ndjson") and start != "")

    @cached_property
    def records(self) -> parsing.Records:
        return parsing.json_records(self.text)

    @cached_property
    def yaml_documents(self) -> list[parsing.Json]:
        return parsing.yaml_documents(self.text)
