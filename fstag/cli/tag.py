"""fstag tag"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from fstag.cli import common
from fstag.cli.progress import progress
from fstag.core.errors import InputError, excerpt
from fstag.io.texts import Texts, kind_of, listed_texts
from fstag.views.moments import with_now_column
from fstag.views.outputs import Format, Output
from fstag.views.sheets import check_records
from fstag.views.tagged import FIELD_FORMATS, Heading, RowTagger, Tagged, redact_rows, tag_rows

_FILE_NAME = re.compile(r"[\w./\\-]+\.(txt|csv|tsv|xlsx|jsonl?|parquet|pdf|docx|eml)(\.gz)?", re.IGNORECASE)
_STDIN = Path("/dev/stdin")


def tag(
    source: common.InputOptions,
    options: common.TaggerOptions,
    texts: Annotated[
        list[str] | None, typer.Argument(help="Texts to tag. Without any, --input or stdin is read.")
    ] = None,
    output: Annotated[str | None, typer.Option(metavar="PATH", help="Write here and not to stdout.")] = None,
    format: Annotated[
        Format | None,
        typer.Option(help="By default, from the name of the output; colour on a terminal; otherwise markup."),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help='One {"text", "entities"} line per input.')] = False,
    intents: Annotated[bool, typer.Option("--intents", help="Give each text's intent too.")] = False,
    now_column: common.NowColumn = None,
    force: common.Force = False,
) -> None:
    """Tag texts with the labels that you name, or show in examples."""
    if texts and source.input:
        raise InputError("give texts or --input, not both")
    if json and format not in (None, "jsonl"):
        raise InputError(f"--json and --format {format} ask for different outputs")
    for text in texts or ():
        _refuse_file_name(text)
    on_screen = output is None and sys.stdout.isatty()
    default: Format = "colour" if on_screen else "jsonl" if intents else "markup"
    target = _target(output, "jsonl" if json else format, default, source.path)
    if intents and target.format in ("markup", "redacted"):
        raise InputError(f"the format {target.format} has no place for --intents; use --json or --format table")
    if target.path:
        read = source.path or (None if texts else _STDIN)
        common.check_output(target.path, force, read, *options.paths, folder=target.container == "folder")

    options.check()
    if intents and options.given_support is not None and not options.given_support.intents:
        raise InputError("--intents needs examples with intents, as in a Rasa file or a table with an intent column")
    if target.format == "records" and options.has_whole_task:
        check_records(options.given_labels or ())
    is_typed = not texts and source.path is None and sys.stdin.isatty()
    live = not target.needs_columns or kind_of(source.path, source.input_format, source.column) == "lines"
    rows = listed_texts(texts) if texts else source.read(options.encoding, live)
    if now_column is not None:
        rows = with_now_column(rows, now_column, options.locale)
    target.check_room(rows)
    tagger = options.load()
    if not tagger.labels and not intents:
        raise InputError("the examples have intents but no span; mark one, name a label with --label, or use --intents")
    if target.format == "records":
        check_records(tagger.schema.labels)
    if is_typed and rows.count is None:
        common.note("Type one text per line; Ctrl-D ends.")
    results = _results(tagger, rows, target, intents, with_progress=not on_screen and not is_typed)
    target.write(Heading(rows, tagger.schema, intents), results)


def _target(output: str | None, format: Format | None, default: Format, source: Path | None) -> Output:
    """`output` is as it was typed, since a slash at its end says that it is a folder."""
    if output is None:
        return Output.to(None, format, default)
    path, is_named_folder = Path(output), output.endswith(("/", os.sep))
    may_be_folder = is_named_folder or path.is_dir() or not path.suffix
    if may_be_folder and format == "redacted" and source is not None and source.is_dir():
        _refuse_overlap(path, source)
        return Output(path, format, "folder")
    if is_named_folder:
        raise InputError(f"{output} names a folder, and this output is one file")
    return Output.to(path, format, default)


def _results(tagger: RowTagger, texts: Texts, target: Output, intents: bool, with_progress: bool) -> Iterator[Tagged]:
    with progress(texts.count, with_progress) as advance:
        for rows in texts.batches():
            if target.format == "redacted":
                yield from redact_rows(tagger, rows, texts.text_column)
            else:
                yield from tag_rows(tagger, rows, intents, as_fields=target.format in FIELD_FORMATS)
            sys.stdout.flush()  # a program may be waiting for the answer
            advance(len(rows))


def _refuse_file_name(text: str) -> None:
    is_path = re.search(r"\w[./]", text) is not None and os.path.exists(text)
    if is_path or _FILE_NAME.fullmatch(text):
        raise InputError(
            f"{excerpt(text, 200)} looks like a file or folder; to tag what it holds, put --input before it. To tag "
            "the name itself, pass it on stdin"
        )


def _refuse_overlap(output: Path, folder: Path) -> None:
    written, read = output.resolve(), folder.resolve()
    if written.is_relative_to(read) or read.is_relative_to(written):
        raise InputError(f"{output} and the input {folder} overlap; choose an output beside it")
