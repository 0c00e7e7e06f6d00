"""fstag evaluate"""

import json as json_module
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from fstag.cli import common
from fstag.core.bundled import bundled_names
from fstag.core.errors import InputError, located
from fstag.core.examples import Example
from fstag.core.schema import Schema
from fstag.evaluation.results import Report, check_report_name, summary_of
from fstag.evaluation.terminal import MISTAKES_SHOWN, terminal_parts
from fstag.io.formats.source import ReadOptions
from fstag.io.reading import episodes_in, existing, load_examples, load_schema
from fstag.loading.names import default_for


def evaluate(
    options: common.TaggerOptions,
    data: Annotated[
        Path | None, typer.Argument(help="An episode file, a test file, or examples to cross-validate.")
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="For cross-validation.")] = 5,
    names_alone: Annotated[
        bool, typer.Option("--names-alone", help="Show the tagger no example, and test it on all of them.")
    ] = False,
    mistakes: Annotated[int, typer.Option(min=0, help="How many mistakes to list.")] = MISTAKES_SHOWN,
    json: Annotated[bool, typer.Option("--json", help="The whole report as JSON, with rates from 0 to 1.")] = False,
    output: Annotated[Path | None, typer.Option(help="Also write the whole report, as .html or .json.")] = None,
    force: common.Force = False,
    format: common.ExampleFormat = None,
    seed: common.Seed = 0,
) -> None:
    """Score a tagger.

    An episode file is scored episode by episode, as in the papers. A test file is scored with --support, or with the
    support that the model was saved with. One file of examples alone is cross-validated.
    """
    options = replace(options, support_format=options.support_format or format)
    if data is None:
        data, format, options = options.support, options.support_format, replace(options, support=None)
    if data is None:
        raise InputError("give a file of labelled examples or of episodes")
    existing(data)
    if output is not None:
        check_report_name(output)
        common.check_output(output, force, data, *options.paths)
    options.check(needs_task=False)

    if names_alone:
        method, report = _from_names(data, options.reading(format), options)
    else:
        method, report = _by_content(data, options.reading(format), options, folds, seed)

    if output is not None:
        report.save(output, title=f"{data.name}: {method}")
    if json:
        print(json_module.dumps({"method": method} | report.to_dict()))
        return
    console = Console(highlight=False, soft_wrap=not sys.stdout.isatty())
    console.print(method, style="bold")
    for part in terminal_parts(summary_of(report), mistakes):
        console.print(part)


def _by_content(
    data: Path, reading: ReadOptions, options: common.TaggerOptions, folds: int, seed: int
) -> tuple[str, Report]:
    """How it was scored, and the report."""
    if options.given_support is None and reading.format in (None, "episodes") and (episodes := episodes_in(data)):
        shown = Schema(example for episode in episodes for example in episode.support)
        tagger = replace(options, model=options.model or default_for(shown)).load(needs_task=False)
        return f"{len(episodes)} episodes", tagger.evaluate_episodes(episodes)
    if options.given_support is not None or _has_a_saved_task(options):
        return _test(load_examples(data, reading), options)
    schema = load_schema(data, reading)
    with located(data):
        schema.check_size()
    report = options.load(schema).cross_validate(folds=folds, seed=seed)
    return f"{folds}-fold cross-validation on {report.texts} sentences", report


def _from_names(data: Path, reading: ReadOptions, options: common.TaggerOptions) -> tuple[str, Report]:
    if options.given_support is not None:
        raise InputError("--names-alone shows the tagger no example, so it cannot go with --support or --example")
    schema = load_schema(data, reading, is_support=False)
    method, report = _test(list(schema.examples), options, schema.with_examples(()))
    return f"{method}, from names alone", report


def _test(tested: list[Example], options: common.TaggerOptions, task: Schema | None = None) -> tuple[str, Report]:
    report = options.load(task).evaluate(tested)
    return f"{report.texts} test sentences", report


def _has_a_saved_task(options: common.TaggerOptions) -> bool:
    if options.model is None or (options.model in bundled_names() and not Path(options.model).exists()):
        return False
    saved = common.load_tagger(options.model, backend=options.backend, device=options.device).schema
    return bool(saved.labels or saved.intents)
