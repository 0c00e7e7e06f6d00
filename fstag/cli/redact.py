"""fstag redact and fstag restore"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fstag.cli import common
from fstag.cli.progress import progress
from fstag.core.errors import InputError, located
from fstag.core.labels import to_labels
from fstag.core.safe import visible
from fstag.core.schema import Schema
from fstag.io import lines, streams
from fstag.io.folders import files_below
from fstag.io.reading import existing
from fstag.io.texts import KINDS

# Redaction compiles many patterns as it is imported, which the other commands need not wait for.
if TYPE_CHECKING:
    from fstag.jobs.redaction.redactor import Redactor
    from fstag.jobs.redaction.vault import Vault
    from fstag.views.redacted.opened import Opened, Settings
    from fstag.views.redacted.run import Record, Run

_STDIN = Path("-")
_PANEL = "Redaction"
_MAIL_SUFFIXES = (".eml", ".mbox")

Output = Annotated[Path | None, typer.Option(help="Write here and not to stdout.")]


@dataclass(frozen=True)
class RedactionOptions:
    """What is replaced, by what, and what is kept of it."""

    preset: Annotated[
        Literal["pii"] | None,
        typer.Option(help="Redact this too, beside your own labels or examples.", rich_help_panel=_PANEL),
    ] = None
    style: Annotated[
        Literal["label", "numbered", "fake"] | None,
        typer.Option(help="By default the label, or with a vault numbered.", rich_help_panel=_PANEL),
    ] = None
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="WORDS", help="A word or phrase to keep. Repeat it for more.", rich_help_panel=_PANEL),
    ] = None
    vault: Annotated[
        Path | None,
        typer.Option(help="A file that keeps the pseudonyms, and the originals, between runs.", rich_help_panel=_PANEL),
    ] = None
    audit: Annotated[
        list[Path] | None,
        typer.Option(
            help="List each replacement and near miss, with its original, in this .html or .jsonl file. Repeat it for "
            "both.",
            rich_help_panel=_PANEL,
        ),
    ] = None


def redact(
    input: Annotated[
        Path, typer.Argument(help="Text, CSV, .xlsx, JSON, a mail, a PDF or .docx, or a folder of them; - for stdin.")
    ],
    redaction: RedactionOptions,
    options: common.TaggerOptions,
    output: Output = None,
    column: Annotated[
        list[str] | None, typer.Option(help="Search only this column or key, and not all. Repeat it for more.")
    ] = None,
    input_format: Annotated[
        Literal["txt", "csv", "tsv", "xlsx", "json", "jsonl", "eml"] | None,
        typer.Option(help="By default, from the name of the input."),
    ] = None,
    force: common.Force = False,
) -> None:
    """Replace personal data in a file or a folder. Some sensitive text will still be left.

    Without labels or examples of your own, it looks for names, addresses, account numbers, keys and the like.
    """
    from fstag.jobs.redaction.redactor import check_style
    from fstag.views.redacted.opened import Settings
    from fstag.views.redacted.run import Run

    source = None if input == _STDIN else existing(input)
    settings = Settings(frozenset(column or ()), options.encoding)
    check_style(redaction.style, redaction.vault is not None)
    _check_places(source, output, redaction, force, options.paths)
    if source is not None and source.is_dir():
        if input_format:
            raise InputError("in a folder each file is read as its name says, so there is no --input-format to give")
        opened = None
    else:
        opened = _open(source, output, settings, input_format and f".{input_format}")

    with ExitStack() as stack:
        vault, keep_vault = stack.enter_context(_vault(redaction.vault))
        redactor = _redactor(options, redaction, vault)
        record = stack.enter_context(_audits(redaction.audit or ()))
        advance = stack.enter_context(progress(None if opened is None else len(opened.rows)))
        run = Run(redactor, settings, record, advance)
        if opened is None:
            assert source is not None and output is not None
            run.folder(source, output, keep_vault)
        else:
            content = run.file(opened, source.name if source else "stdin")
            keep_vault()  # first, so that no pseudonym goes out that could not be restored
            _write(content, output)
    _summarise(run)


def restore(
    input: Annotated[Path, typer.Argument(help="A text with pseudonyms in it; - for stdin.")],
    vault: Annotated[Path, typer.Option(help="The vault that `fstag redact` wrote.")],
    output: Output = None,
    encoding: common.Encoding = None,
    force: common.Force = False,
) -> None:
    """Put the originals back in place of a vault's pseudonyms, as in a language model's reply."""
    from fstag.jobs.redaction.vault import Vault

    source = None if input == _STDIN else existing(input)
    if output:
        common.check_output(output, force, source, vault)
    known = Vault.load(existing(vault))
    with located(source or "stdin"):
        text = streams.decode(_read(source), encoding, source or "stdin")
    _write(known.restore(text).encode("utf-8", "backslashreplace"), output)


def check_folders(source: Path, output: Path) -> None:
    """Refuse an output that would replace an input, or lie among them. Links may lead either way."""
    from fstag.views.redacted.run import check_targets

    written, read = output.resolve(), source.resolve()
    if written.is_relative_to(read) or read.is_relative_to(written):
        raise InputError(f"{output} and the input {source} overlap; choose an output beside it")
    files = files_below(source)
    check_targets([output / file.relative_to(source) for file in files], files)
    if inside := next((file for file in files if file.resolve().is_relative_to(written)), None):
        raise InputError(f"the input {inside} leads into {output}; choose another output")


def redact_folder(redactor: "Redactor", source: Path, output: Path, encoding: str | None) -> None:
    from fstag.views.redacted.opened import Settings
    from fstag.views.redacted.run import Run

    with progress(None) as advance:
        Run(redactor, Settings(encoding=encoding), advance=advance).folder(source, output)


def _check_places(
    source: Path | None, output: Path | None, redaction: RedactionOptions, force: bool, read: Sequence[Path | None]
) -> None:
    from fstag.jobs.redaction.vault import check_place
    from fstag.views.audit import check_audit_name

    is_folder = source is not None and source.is_dir()
    inputs = [source or Path("/dev/stdin"), *read]
    if source is not None and is_folder:
        if output is None:
            raise InputError(f"{source} is a folder; name another for the results with --output")
        check_folders(source, output)
    if output:
        common.check_output(output, force, *inputs, folder=is_folder)
    for path in redaction.audit or ():
        check_audit_name(path)
        common.check_output(path, force, *inputs)
    if redaction.vault:
        check_place(redaction.vault)
        common.check_output(redaction.vault, True, *inputs)
    private = [path for path in (redaction.vault, *(redaction.audit or ())) if path]
    for position, path in enumerate(private):
        if output and path.resolve().is_relative_to(output.resolve()):
            raise InputError(f"{path} would hold the originals, and {output} is to hold none; keep it elsewhere")
        if source and path.resolve().is_relative_to(source.resolve()):
            raise InputError(f"{path} lies in the input, where a later run would take it along; keep it elsewhere")
        if path.resolve() in map(Path.resolve, private[:position]):
            raise InputError(f"{path} is named twice; give the vault and each audit a file of its own")


def _open(source: Path | None, output: Path | None, settings: "Settings", suffix: str | None) -> "Opened":
    from fstag.views.redacted.files import open_file
    from fstag.views.redacted.run import check_columns

    name = source.name if source else "stdin"
    with located(source or name):
        opened = open_file(_read(source), name, settings, suffix)
        if settings.columns and not opened.columns:
            raise InputError("--column is for tables and JSON records, and this has no columns")
        check_columns(opened, settings)
    _check_name(output, opened.added_suffix or suffix or streams.suffix_of(Path(name)))
    return opened


def _check_name(output: Path | None, suffix: str) -> None:
    """The output is a file of the kind that `suffix` says, and its name must promise no other."""
    promised = streams.suffix_of(output) if output else ""
    if suffix == ".xlsx" and output is None:
        raise InputError("a workbook comes out as a workbook; name it with --output")
    is_special = promised in (*KINDS, *streams.OTHER_FORMATS, *_MAIL_SUFFIXES, ".html", ".htm")
    if promised != suffix and (is_special or suffix == ".xlsx") and {promised, suffix} != {".jsonl", ".ndjson"}:
        kind = "text" if suffix in ("", ".txt") else f"a {suffix} file"
        raise InputError(f"{output}: the result is {kind}; end its name in {suffix or '.txt'}")


def _read(source: Path | None) -> bytes:
    with lines.open_once(source) as stream:
        return streams.read_all(stream)


def _write(content: bytes, output: Path | None) -> None:
    if output is not None:
        with streams.create_bytes(output) as stream:
            stream.write(content)
    elif sys.stdout.isatty():
        sys.stdout.write(visible(streams.with_line_feeds(content.decode("utf-8-sig", "replace"))))
    else:
        sys.stdout.buffer.write(content)


@contextmanager
def _vault(path: Path | None) -> Iterator[tuple["Vault | None", Callable[[], None]]]:
    """The vault, and what saves it. Two runs that shared it at once would give one number to two people."""
    if path is None:
        yield None, lambda: None
        return
    from filelock import FileLock, Timeout

    from fstag.jobs.redaction.vault import Vault

    real = Path(os.path.realpath(path))
    lock = FileLock(real.with_name(f".{real.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is using {path}; wait for it to end") from None
    try:
        vault = Vault.load(path) if path.exists() else Vault()
        yield vault, lambda: vault.save(path)
    finally:
        lock.release()


@contextmanager
def _audits(paths: Sequence[Path]) -> Iterator["Record"]:
    from fstag.views.audit import audit

    with ExitStack() as stack:
        records = [stack.enter_context(audit(path)) for path in paths]
        yield lambda *told: [record(*told) for record in records]
    for path in paths:
        common.note(f"{path} holds the original values; keep it as safe as the input")


def _redactor(options: common.TaggerOptions, redaction: RedactionOptions, vault: "Vault | None") -> "Redactor":
    from fstag.jobs.redaction.kinds import preset

    tagger = replace(options, threshold=None).load(needs_task=False)  # --threshold may name the preset's labels
    labels = tagger.schema.labels
    if redaction.preset or not labels:
        labels = (*to_labels(preset(redaction.preset or "pii")), *labels)
    else:
        common.note(f"looking only for {', '.join(tagger.labels)}; add --preset pii for other personal data too")
    threshold = common.parse_threshold(options.threshold or (), Schema(labels=labels))
    return tagger.redactor(
        labels=labels, threshold=threshold, style=redaction.style, vault=vault, allow=redaction.allow
    )


def _summarise(run: "Run") -> None:
    counts = ", ".join(f"{count:,} {label}" for label, count in run.counts.most_common())
    common.note(f"replaced {counts or 'nothing'}")
