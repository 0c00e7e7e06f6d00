"""Options and steps that several commands share.

A command takes a whole group of options as one parameter, such as `options: TaggerOptions`. Every file is read and
checked before a model is loaded.
"""

import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

import typer

from fstag.core.binding import Binding, Threshold
from fstag.core.bundled import bundled_names
from fstag.core.errors import InputError, excerpt, located
from fstag.core.examples import Example
from fstag.core.labels import Label, to_labels
from fstag.core.safe import visible
from fstag.core.schema import Schema
from fstag.io import slips
from fstag.io.files import is_stream
from fstag.io.folders import files_below
from fstag.io.formats import FORMATS
from fstag.io.formats.source import ReadOptions, Unlabelled
from fstag.io.reading import load_labels, load_schema
from fstag.io.texts import Kind, Texts, read_texts
from fstag.loading.names import locate
from fstag.values import make_context

if TYPE_CHECKING:
    from fstag.runtime.tagger import Tagger

_SAVED_TASK = "tagger.json"
_NO_TASK = "say what to tag: name labels with --label NAME, or give examples with --support FILE or --example"
_TASK, _VALUES, _MODEL, _READING = "Labels and examples", "Typed values", "Model", "Reading files"

Model = Annotated[
    str | None,
    typer.Option(
        help=f"A bundled checkpoint ({', '.join(bundled_names())}), a folder or a Hub id.", rich_help_panel=_MODEL
    ),
]
Backend = Annotated[
    Literal["auto", "torch", "onnx", "onnx-int8"], typer.Option(help="How to run the encoder.", rich_help_panel=_MODEL)
]
Device = Annotated[
    str | None, typer.Option(help="Such as cuda, cuda:1 or mps. By default the CPU.", rich_help_panel=_MODEL)
]
Support = Annotated[
    Path | None, typer.Option(help="Labelled examples: a file or folder in any known format.", rich_help_panel=_TASK)
]
Examples = Annotated[
    list[str] | None,
    typer.Option("--example", "-e", help="One labelled example, in markup. Repeat it for more.", rich_help_panel=_TASK),
]
LabelNames = Annotated[
    list[str] | None,
    typer.Option(
        "--label",
        metavar="NAME[=DESCRIPTION]",
        help="A label, which needs no example. Repeat it for more.",
        rich_help_panel=_TASK,
    ),
]
LabelFile = Annotated[
    Path | None,
    typer.Option(
        "--labels",
        metavar="FILE",
        help="YAML or JSON: labels with their descriptions, types, records, values and patterns.",
        rich_help_panel=_TASK,
    ),
]
Thresholds = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[LABEL=]SCORE",
        help="Keep spans that score above this. Repeat it for several labels.",
        rich_help_panel=_TASK,
    ),
]
Descriptions = Annotated[
    list[str] | None,
    typer.Option(
        "--describe", metavar="LABEL=WORDS", help="Words to read in place of a label's name.", rich_help_panel=_TASK
    ),
]
ExampleFormat = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help=f"The examples' format, if not by content: {', '.join(FORMATS)}.", rich_help_panel=_READING
    ),
]
KeepLongest = Annotated[
    bool, typer.Option("--keep-longest", help="Of spans that overlap, keep the longest.", rich_help_panel=_READING)
]
Encoding = Annotated[
    str | None,
    typer.Option(help="Of stdin, and of files that are not Unicode: cp1251, shift_jis, ...", rich_help_panel=_READING),
]
Now = Annotated[
    str | None,
    typer.Option(
        metavar="DATE",
        help='What "tomorrow" counts from, such as 2026-03-14 or 2026-03-14T09:30.',
        rich_help_panel=_VALUES,
    ),
]
NowColumn = Annotated[
    str | None, typer.Option(help="The input's column that says when each text was written.", rich_help_panel=_VALUES)
]
Locale = Annotated[
    str | None, typer.Option(help="How dates and numbers are written, such as en_GB or de_DE.", rich_help_panel=_VALUES)
]
Force = Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]


@dataclass(frozen=True)
class ExampleOptions:
    """How files of examples are read."""

    keep_longest: KeepLongest = False
    encoding: Encoding = None
    support_column: Annotated[
        str | None, typer.Option(help="The column or key of the examples' texts.", rich_help_panel=_READING)
    ] = None
    label_column: Annotated[
        list[str] | None,
        typer.Option(
            help="The column of the examples' annotations. Repeat it for columns of values.", rich_help_panel=_READING
        ),
    ] = None
    support_sheet: Annotated[
        str | None, typer.Option(help="The workbook's sheet of examples.", rich_help_panel=_READING)
    ] = None
    unlabelled: Annotated[
        Unlabelled | None,
        typer.Option(help="What to do with examples that have no span and no intent.", rich_help_panel=_READING),
    ] = None

    def reading(self, format: str | None) -> ReadOptions:
        """For `load_examples` and its kin."""
        columns = tuple(self.label_column or ())
        return ReadOptions(
            format, self.keep_longest, self.encoding, self.support_column, columns, self.support_sheet, self.unlabelled
        )


@dataclass(frozen=True)
class TaggerOptions(ExampleOptions):
    """The model options of `fstag tag`."""

    support: Support = None
    example: Examples = None
    label: LabelNames = None
    labels: LabelFile = None
    threshold: Thresholds = None
    descriptions: Descriptions = None
    now: Now = None
    locale: Locale = None
    model: Model = None
    backend: Backend = "auto"
    device: Device = None
    support_format: ExampleFormat = None

    @property
    def paths(self) -> list[Path | None]:
        """The files that are read, for `check_output`."""
        return [self.support, self.labels]

    @property
    def has_whole_task(self) -> bool:
        """Whether no more labels can come with the model."""
        return not _may_have_task(self.model)

    @cached_property
    def given_support(self) -> Schema | None:
        """What --support and --example give."""
        from_file = read_support(self.support, self.reading(self.support_format))
        if not self.example:
            return from_file
        typed = load_schema(self.example, role="--example")
        if from_file is None:
            return typed
        return Schema([*from_file.examples, *typed.examples], from_file.labels, from_file.intents)

    @cached_property
    def given_labels(self) -> tuple[Label, ...] | None:
        """What --labels and --label give."""
        if self.labels is not None and not self.labels.exists():
            raise InputError(f"there is no file {self.labels}; to name labels, write --label NAME for each")
        from_file = load_labels(self.labels, self.encoding) if self.labels else ()
        return (*from_file, *map(_named_label, self.label or ())) or None

    def check(self, needs_task: bool = True) -> None:
        """Read the files, and refuse what is known to be wrong. `load` does too; call this before slower work."""
        make_context(self.now, self.locale)
        support, labels = self.given_support, self.given_labels
        shown = [(label.name, "the examples") for label in (support.labels if support else ())]
        slips.check_spellings([*shown, *((label.name, "the labels") for label in labels or ())], "label")
        if self.has_whole_task and needs_task and support is None and labels is None:
            raise InputError(_NO_TASK)

    def load(self, support: Schema | None = None, needs_task: bool = True) -> "Tagger":
        """The bound tagger.

        Args:
            support: In place of `given_support`.
            needs_task: Refuse a tagger that has no label and no intent.
        """
        self.check(needs_task and support is None)
        support, labels = support or self.given_support, self.given_labels
        context = {name: value for name, value in (("now", self.now), ("locale", self.locale)) if value is not None}
        loaded = load_tagger(
            self.model, support, self.threshold, self.descriptions, self.backend, labels, self.device, **context
        )
        if needs_task and not loaded.schema.labels and not loaded.schema.intents:
            raise InputError(_NO_TASK)
        return loaded


@dataclass(frozen=True)
class InputOptions:
    """Where the texts to tag come from."""

    input: Annotated[
        Path | None,
        typer.Option(
            help="Texts: lines, CSV, .xlsx, Parquet or JSON; a PDF, .docx, .eml or HTML file; or a folder of documents."
        ),
    ] = None
    input_format: Annotated[
        Kind | None, typer.Option(help="By default, from the name of the input.", rich_help_panel=_READING)
    ] = None
    column: Annotated[str | None, typer.Option(help="The input's column or key that holds the text.")] = None
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet of texts.", rich_help_panel=_READING)] = None

    @property
    def path(self) -> Path | None:
        """None for stdin."""
        return None if self.input == Path("-") else self.input

    def read(self, encoding: str | None = None, live: bool = False) -> Texts:
        return read_texts(self.path, self.input_format, self.column, encoding, self.sheet, live)


def note(message: str) -> None:
    print(visible(message), file=sys.stderr)


def read_support(path: Path | None, format: str | ReadOptions | None, keep_longest: bool = False) -> Schema | None:
    """Read and check the examples, so that a mistake in them shows before a model loads."""
    if path is None:
        return None
    schema = load_schema(path, format, keep_longest)
    with located(path):
        schema.check_size()
    return schema


def load_tagger(
    model: str | None,
    support: Schema | Sequence[Example] | None = None,
    thresholds: Sequence[str] | None = None,
    descriptions: Sequence[str] | None = None,
    backend: str = "auto",
    labels: tuple[Label, ...] | None = None,
    device: str | None = None,
    now: str | None = None,
    locale: str | None = None,
) -> "Tagger":
    """Without a model, a bundled one is chosen by the support."""
    schema = support if support is None or isinstance(support, Schema) else Schema(support)
    threshold = parse_threshold(thresholds or (), Binding(schema or Schema(), labels or ()).schema)
    described = dict(map(_description, descriptions or ())) or None
    if not _may_have_task(model):  # every label is known already, so a mistyped one need not wait for the model
        Binding().override(schema, labels, threshold, described)

    from fstag.loading.load import load

    task = {"support": schema, "labels": labels, "threshold": threshold, "descriptions": described}
    return load(model, backend=backend, device=device, now=now, locale=locale, **cast(Any, task))


def check_output(path: Path, force: bool, *inputs: Path | None, folder: bool = False) -> None:
    """Refuse, before any work, an output that cannot be written or would replace something."""
    if not folder and is_stream(path):
        return
    if path.exists():
        given = [source for source in inputs if source is not None and source.exists()]
        inside = [file for source in given if source.is_dir() for file in files_below(source) if file.exists()]
        if any(map(path.samefile, [*given, *inside])):
            raise InputError(f"{path} is also an input; choose another output")
        if path.is_dir() != folder:
            raise InputError(f"{path} is a {'file' if folder else 'folder'}; choose another output")
        if not force and (not folder or any(path.iterdir())):
            raise InputError(f"{path} exists; choose another output, or pass --force to replace it")
    target = Path(os.path.realpath(path))
    if not folder and not target.parent.is_dir():
        raise InputError(f"there is no folder {target.parent if path.is_symlink() else path.parent}")
    nearest = next(parent for parent in (target, *target.parents) if parent.exists()) if folder else target.parent
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None


def _may_have_task(model: str | None) -> bool:
    """Whether labels may have been saved with the model."""
    if model is None:
        return False
    location = Path(locate(model))
    return not location.is_dir() or (location / _SAVED_TASK).exists()


def _named_label(option: str) -> Label:
    name, _, description = option.partition("=")
    if "," in name:
        raise InputError(f"--label takes one name, got {excerpt(name)}; repeat it, as in --label city --label date")
    return to_labels({name: description or None})[0]


def _description(option: str) -> tuple[str, str]:
    label, equals, words = option.partition("=")
    if not equals:
        raise InputError(f"expected LABEL=WORDS, got {excerpt(option)}")
    return label, words


def parse_threshold(options: Sequence[str], schema: Schema) -> Threshold | None:
    scores = {}
    for option in options:
        label, _, value = option.rpartition("=")
        try:
            scores[label] = float(value)
        except ValueError:
            raise InputError(f"expected a number or LABEL=NUMBER for --threshold, got {excerpt(option)}") from None
    general = scores.pop("", None)
    if general is None or not scores:
        return scores or general
    if not schema.labels:
        raise InputError("to give --threshold both with and without a label, give --support or the labels too")
    return {label.name: general for label in schema.tagged_labels if label.threshold is None} | scores
