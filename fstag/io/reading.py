"""Examples, labels and episodes from wherever users keep them."""

import os
import re
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence, Sized
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from fstag.core import limits
from fstag.core.errors import InputError, InputTypeError, check_choice, excerpt, expect, located
from fstag.core.examples import Example
from fstag.core.labels import Label, to_labels
from fstag.core.rows import to_episodes, to_examples
from fstag.core.schema import Episode, Schema
from fstag.io import formats, frames, slips, streams, tables
from fstag.io.folders import files_below, warn_of_unread
from fstag.io.formats import episode_file, massive, rasa_markdown, rivals, table, value_table
from fstag.io.formats.contents import Contents, Entry
from fstag.io.formats.source import NoExamples, ReadOptions, Source, Unlabelled
from fstag.io.label_files import read_labels
from fstag.io.parsing import Records

if TYPE_CHECKING:
    import datasets

PathLike = str | os.PathLike[str]
Item = TypeVar("Item")

DATA_SUFFIX = re.compile(
    r"\.(txt|csv|tsv|xls[xm]|jsonl?|ndjson|parquet|ya?ml|md|conll\w*|iob2?|bio|bioes|bmes|ann|spacy|lu|in"
    r"|train|dev|valid|test)"
)
# A project's own files, which are passed over without a word if they hold no examples. A README is never read.
_PROJECT_FILE = re.compile(
    r"(licen[cs]e|requirements|changelog|makefile|dockerfile|__init__)(\.\w+)?|(agent|package)\.json", re.IGNORECASE
)
_README = re.compile(r"readme(\.\w+)?", re.IGNORECASE)
_PARQUET_SIGNATURE = b"PAR1\x15"
# What `save_to_disk` writes for a Dataset, and for a DatasetDict.
_SAVED_DATASET_FILES = (("state.json", "dataset_info.json"), ("dataset_dict.json",))
# Of a support's file, this many characters are read first, then this many times as many, and so on.
_FIRST_LOOK, _LOOK_GROWTH = 500_000, 4


class MissingFile(FileNotFoundError, InputError):
    """A path that leads nowhere: a bad value, and what callers of `open` expect."""

    def __init__(self, path: str, items: str = "sentences") -> None:
        super().__init__(path)
        self.path, self.items = path, items

    def __str__(self) -> str:
        return (
            f"there is no file or folder {excerpt(self.path, 200)}; a string is a path, so put {self.items} in a list"
        )


def read_examples(
    path: object,
    format: str | None = None,
    *,
    keep_longest: bool = False,
    split: str = "train",
    encoding: str | None = None,
    text_column: str | None = None,
    label_columns: str | int | Sequence[str | int] = (),
    sheet: str | None = None,
    unlabelled: Unlabelled | None = None,
) -> "datasets.Dataset":
    """Read examples into rows of `text`, `spans`, `tokens`, `domain` and `intent`.

    Args:
        path: A file, a folder, a Dataset, a data frame, or the id of a Hub data set.
        format: The name of a format, in place of recognising it by content.
        keep_longest: Of spans that overlap, keep the longest. By default they are an error.
        split: Which split to read of a Hub data set, or of a folder that `save_to_disk` wrote.
        encoding: For a file that is not UTF-8, UTF-16 or Windows-1252.
        text_column: The column or key of the texts.
        label_columns: The column of the annotations, by name or, in CoNLL, by number. "values" takes several.
        sheet: For a workbook in which several sheets have texts.
        unlabelled: "keep" or "skip" the texts that have no span and no intent.
    """
    import datasets

    from fstag.io.datasets import examples_dataset

    if isinstance(path, str) and _is_hub_id(path):
        path = datasets.load_dataset(path, split=split)
    columns = [label_columns] if isinstance(label_columns, str | int) else label_columns
    names = tuple(map(str, columns))
    options = ReadOptions(format, keep_longest, encoding, text_column, names, sheet, unlabelled, split)
    contents = _load(path, options)
    for example, place, _ in contents.entries:
        if re.search("[\ud800-\udfff]", example.text):
            raise InputError(f"{_name(path)}: {place} ({excerpt(example.text)}) holds half of a UTF-16 character")
    try:
        slips.check_entries(contents.entries)
    except InputError as slip:  # the rows are returned, so that the caller can mend them
        warnings.warn(f"{_name(path)}: {slip}", stacklevel=2)
    return examples_dataset(contents.examples)


def load_examples(
    source: object, format: str | ReadOptions | None = None, keep_longest: bool = False, role: str = "example"
) -> list[Example]:
    """Examples from a path, a Dataset, a data frame or a list, as they are: a corpus may label a text in two ways."""
    if isinstance(source, Schema):
        return list(source.examples)
    return _load(source, _options(format, keep_longest), role).examples


def load_schema(
    source: object,
    format: str | ReadOptions | None = None,
    keep_longest: bool = False,
    role: str = "example",
    is_support: bool = True,
) -> Schema:
    """All that a user's path, Dataset, data frame or list says about the task. Slips in it are refused.

    Args:
        is_support: Stop reading once there are more examples than a support may have.
    """
    if isinstance(source, Schema):
        return source
    return _schema(_load(source, replace(_options(format, keep_longest), is_support=is_support), role), source)


def load_labels(source: object, encoding: str | None = None) -> tuple[Label, ...]:
    """Labels from a list, a dict, or the path of a YAML or JSON file of either."""
    if isinstance(source, Schema):
        return source.labels
    if isinstance(source, str | os.PathLike):
        path = existing(source, "label names")
        with located(path):
            labels = read_labels(path, encoding)
    else:
        labels = to_labels(source)
    slips.check_spellings([(label.name, f"label {number}") for number, label in enumerate(labels, 1)], "label")
    return labels


def existing(path: PathLike, items: str = "sentences") -> Path:
    if not os.path.exists(path):
        raise MissingFile(os.fspath(path), items)
    return Path(path)


def read_episodes(path: PathLike) -> "datasets.Dataset":
    """Read a file in the papers' layout into the rows that `build_episodes` gives."""
    from fstag.io.datasets import episodes_dataset

    return episodes_dataset(load_episodes(path))


def write_episodes(episodes: Iterable[object], path: PathLike) -> None:
    """Write episodes in the papers' layout, which holds words and tags but not the blanks between words."""
    episode_file.write(to_episodes(episodes), Path(path))


def load_episodes(source: object) -> list[Episode]:
    if not isinstance(source, str | os.PathLike):
        return to_episodes(expect(source, Iterable, "episodes or a path"))
    path = existing(source)
    with located(path):
        episodes = None if path.is_dir() else _episodes(Source.open(path, ReadOptions()))
    if episodes is None:
        raise InputError(f"{source} is not an episode file; make one with `fstag episodes` or write_episodes")
    return episodes


def episodes_in(path: PathLike) -> list[Episode] | None:
    """None for a folder or a file in any other layout, and for a pipe, which looking would use up."""
    if not existing(path).is_file():
        return None
    with located(path), warnings.catch_warnings(action="ignore"):  # the reading that follows gives them
        raw = streams.read_bytes(Path(path))
        return _episodes(Source(Path(path), raw, ReadOptions())) if b'"support"' in raw.replace(b"\0", b"") else None


def _episodes(source: Source) -> list[Episode] | None:
    if source.suffix != ".spacy" and source.is_json and any(episode_file.matches(r) for _, r in source.records[:1]):
        return list(episode_file.read_episodes(source.records))
    return None


def _options(format: str | ReadOptions | None, keep_longest: bool) -> ReadOptions:
    return format if isinstance(format, ReadOptions) else ReadOptions(format, keep_longest)


def _name(source: object) -> object:
    return source if isinstance(source, str | os.PathLike) else "the examples"


def _schema(contents: Contents, source: object) -> Schema:
    with located(source) if isinstance(source, str | os.PathLike) else nullcontext():
        slips.check_entries(contents.entries)
        return Schema(contents.examples, contents.entities.to_labels(_name(source)), contents.intents)


def _load(source: object, options: ReadOptions, role: str = "example") -> Contents:
    if options.format is not None:
        check_choice("format", options.format, formats.FORMATS)
    if isinstance(source, str | os.PathLike):
        path = existing(source)
        contents = _read_folder(path, options) if path.is_dir() else _read_file(path, options)
        contents.warn_of_partial(path)
        with located(path):
            return _settled(contents, options)

    library = sys.modules.get("datasets")
    if library and isinstance(source, library.DatasetDict | library.IterableDatasetDict):
        raise InputTypeError(f"expected one Dataset; choose a split among {', '.join(map(str, source))}")
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise InputTypeError(f"expected a list of examples, a Dataset, a data frame or a path, got {excerpt(source)}")
    if frames.is_frame(source):
        options.check_count(len(source))
        contents = _read_rows(frames.frame_records(source), options)
    elif library and isinstance(source, library.Dataset | library.IterableDataset):
        contents = _read_dataset(source, options)
    else:
        items = [(f"{role} {position}", item) for position, item in enumerate(_counted(source, source, options))]
        examples = to_examples([item for _, item in rivals.without_rivals(items)], role, options.keep_longest)
        contents = Contents([Entry(example, place) for example, (place, _) in zip(examples, items, strict=True)])
    contents.warn_of_partial(_name(source))
    contents.settle_unlabelled(options.unlabelled)
    return contents


def _counted(source: object, items: Iterable[Item], options: ReadOptions) -> list[Item]:
    """A support that has no length may have no end, so it is read only to just past the limit."""
    if isinstance(source, Sized):
        options.check_count(len(source))
    if isinstance(source, Sized) or not options.is_support:
        return list(items)
    first = list(islice(items, limits.SUPPORT_EXAMPLES + 1))
    limits.check_limit(len(first), limits.SUPPORT_EXAMPLES, "or more support examples")
    return first


def _settled(contents: Contents, options: ReadOptions) -> Contents:
    contents.settle_unlabelled(options.unlabelled)
    if not contents.entries and not contents.intents:
        raise InputError("it holds no examples")
    return contents


def _read_file(path: Path, options: ReadOptions, folder: Path | None = None) -> Contents:
    try:
        source = Source.open(path, options, folder)
        if source.raw.startswith(_PARQUET_SIGNATURE):
            from fstag.io.datasets import read_parquet

            return _read_dataset(read_parquet(source.raw, options.check_count), options)
        if folder and options.format is None and source.suffix == ".md" and not rasa_markdown.recognises(source):
            raise NoExamples("a page, whose links would be taken for spans")
        if options.is_support and len(source.raw) > _FIRST_LOOK and formats.can_be_cut(source):
            _check_beginning(source)
        return formats.read_source(source)
    except InputError as error:
        raise (NoExamples if isinstance(error, NoExamples) else InputError)(f"{path}: {error}") from None


def _check_beginning(source: Source) -> None:
    """Refuse a long file as soon as its beginning is too much for a support. Its size alone says nothing of that."""
    characters = _FIRST_LOOK
    while characters * _LOOK_GROWTH <= len(source.as_written):
        entries: list[Entry] = []
        # Any other fault may come of the cut, and is for the whole reading to report.
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            contents = formats.read_source(source.beginning(characters))
            contents.settle_unlabelled(source.options.unlabelled)
            entries = contents.entries
        limits.check_limit(len(entries), limits.SUPPORT_EXAMPLES, "or more support examples")
        Schema(entry.example for entry in entries).check_size()
        characters *= _LOOK_GROWTH


def _read_folder(folder: Path, options: ReadOptions) -> Contents:
    """Every data file below the folder. Where examples name no domain, their subfolder is theirs."""
    if any(all((folder / name).is_file() for name in names) for names in _SAVED_DATASET_FILES):
        from fstag.io.datasets import read_saved

        with located(folder):
            return _read_dataset(read_saved(folder, options.split), options)
    contents, unread = Contents(), []
    for path in files_below(folder):
        if _README.fullmatch(path.name) or formats.is_companion(path):
            continue
        relative = path.relative_to(folder)
        try:
            if not path.is_file() or not (options.format or DATA_SUFFIX.fullmatch(streams.suffix_of(path))):
                raise NoExamples
            found = _read_file(path, options, folder)
        except NoExamples:
            if not _PROJECT_FILE.fullmatch(path.name):
                unread.append(relative.as_posix())
            continue
        contents.include(found, relative.as_posix(), relative.parent.as_posix() if relative.parent.parts else None)
        with located(folder):
            options.check_count(len(contents.entries))
    warn_of_unread(folder, unread, "examples")
    return contents


def _read_dataset(dataset: "datasets.Dataset | datasets.IterableDataset", options: ReadOptions) -> Contents:
    from fstag.io.datasets import named_rows

    return _read_rows(_counted(dataset, named_rows(dataset), options), options)


def _read_rows(records: Records, options: ReadOptions) -> Contents:
    """The rows of a Dataset or a frame: a table if every cell is plain, and otherwise JSON records."""
    table_formats = {"csv": table, "values": value_table}
    if options.format in formats.FILE_FORMATS and options.format not in table_formats:
        taken = ", ".join([*table_formats, *formats.JSON_FORMATS])
        raise InputError(f"{options.format!r} is a format of files; a Dataset or a frame takes one of {taken}")
    is_flat = not any(isinstance(cell, list | dict) for _, record in records for cell in record.values())
    is_table = is_flat and options.format is None and not any(massive.matches(record) for _, record in records[:1])
    if records and (is_table or options.format in table_formats):
        rows = frames.records_table(records, tables.text_names(options.text_column))
        contents: Contents = table_formats[options.format or "csv"].read_table(rows, options)
        return contents
    return formats.read_records(records, options)


def _is_hub_id(name: str) -> bool:
    """`owner/name`, unless it looks like a mistyped path, which should not be sent anywhere."""
    looks_local = os.path.exists(name.split("/")[0]) or DATA_SUFFIX.fullmatch(streams.suffix_of(Path(name)))
    return re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) is not None and not looks_local
