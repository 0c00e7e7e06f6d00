"""fstag tag"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fstag.cli import common, redact
from fstag.cli.progress import progress
from fstag.core.errors import InputError, excerpt
from fstag.io.texts import Texts, kind_of, listed_texts
from fstag.views.moments import with_now_column
from fstag.views.outputs import Format, Output
from fstag.views.sheets import check_records
from fstag.views.tagged import FIELD_FORMATS, Heading, RowTagger, Tagged, tag_rows

if TYPE_CHECKING:
    from fstag.jobs.redaction.redactor import Redactor

_SLASHES = ("/", os.sep)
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
    if intents and format in ("markup", "redacted"):
        raise InputError(f"the format {format} has no place for --intents; use --json or --format table")
    if format == "redacted" and source.path and source.path.is_dir() and output and _may_be_folder(output):
        _redact_folder(source.path, Path(output), options, force)
        return
    if output and output.endswith(_SLASHES):
        raise InputError(f"{output} names a folder, and this output is one file")
    on_screen = output is None and sys.stdout.isatty()
    default: Format = "colour" if on_screen else "jsonl" if intents else "markup"
    target = Output.to(None if output is None else Path(output), "jsonl" if json else format, default)
    if target.path:
        common.check_output(target.path, force, source.path or (None if texts else _STDIN), *options.paths)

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
    tagger = _load(options, intents)
    if target.format == "records":
        check_records(tagger.schema.labels)
    if is_typed and rows.count is None:
        common.note("Type one text per line; Ctrl-D ends.")
    batches = _batches(tagger, rows, target.format, intents, options)
    results = _as_they_come(batches, rows.count, with_progress=not on_screen and not is_typed)
    target.write(Heading(rows, tagger.schema, intents), results)


def _may_be_folder(output: str) -> bool:
    """`output` is as it was typed, since a slash at its end says that it is a folder."""
    return output.endswith(_SLASHES) or os.path.isdir(output) or not Path(output).suffix


def _redact_folder(source: Path, output: Path, options: common.TaggerOptions, force: bool) -> None:
    redact.check_folders(source, output)
    common.check_output(output, force, source, *options.paths, folder=True)
    redact.redact_folder(_redactor(_load(options), options), source, output, options.encoding)


def _load(options: common.TaggerOptions, intents: bool = False) -> RowTagger:
    tagger = options.load()
    if not tagger.labels and not intents:
        raise InputError("the examples have intents but no span; mark one, name a label with --label, or use --intents")
    return tagger


def _redactor(tagger: RowTagger, options: common.TaggerOptions) -> "Redactor":
    """A threshold that was saved for tagging does not weaken redaction, but one that is given here holds."""
    return tagger.redactor(threshold=common.parse_threshold(options.threshold or (), tagger.schema))


def _batches(
    tagger: RowTagger, texts: Texts, format: Format, intents: bool, options: common.TaggerOptions
) -> Iterator[list[Tagged]]:
    if format != "redacted":
        return (tag_rows(tagger, rows, intents, as_fields=format in FIELD_FORMATS) for rows in texts.batches())
    from fstag.views.redacted.rows import redacted_batches  # which compiles many patterns

    return (list(map(Tagged, rows)) for rows in redacted_batches(_redactor(tagger, options), texts))


def _as_they_come(batches: Iterator[list[Tagged]], count: int | None, with_progress: bool) -> Iterator[Tagged]:
    with progress(count, with_progress) as advance:
        for batch in batches:
            yield from batch
            sys.stdout.flush()  # a program may be waiting for the answer
            advance(len(batch))


def _refuse_file_name(text: str) -> None:
    is_path = re.search(r"\w[./]", text) is not None and os.path.exists(text)
    if is_path or _FILE_NAME.fullmatch(text):
        raise InputError(
            f"{excerpt(text, 200)} looks like a file or folder; to tag what it holds, put --input before it. To tag "
            "the name itself, pass it on stdin"
        )
