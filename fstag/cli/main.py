"""The entry point: a user's mistake ends in one message and exit code 2."""

import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

import fstag
from fstag.cli import adapt, episodes, evaluate, export, label, redact, serve, suggest, tag, train
from fstag.cli.common import note
from fstag.cli.groups import with_groups
from fstag.core.errors import InputError
from fstag.io.reading import MissingFile


def reporting(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**options: Any) -> None:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: note(f"warning: {message}")
            try:
                command(**options)
            except BrokenPipeError:  # the reader, such as `head`, has seen enough
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            except (InputError, OSError) as error:  # the Hub's errors are OSErrors
                note(f"error: {_message(error)}")
                raise typer.Exit(2) from None

    return run


def _message(error: Exception) -> str:
    if isinstance(error, MissingFile):
        return f"there is no file or folder {error.path}"
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).split("\n"))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"fstag {fstag.__version__}")
        raise typer.Exit


def _general_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """The options that stand before a subcommand."""


def build_app(*commands: Callable[..., None]) -> typer.Typer:
    built = typer.Typer(
        help="Tag slots and entities from a few labelled examples." if len(commands) > 1 else None,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
    )
    if len(commands) > 1:
        built.callback()(_general_options)
    for command in commands:
        built.command()(with_groups(reporting(command)))
    return built


app = build_app(
    tag.tag,
    redact.redact,
    redact.restore,
    label.label,
    suggest.suggest,
    serve.serve,
    evaluate.evaluate,
    adapt.adapt,
    episodes.episodes,
    train.train,
    export.export,
)


def _tell_of_slow_steps() -> None:
    """The package logs a download or a conversion before it begins."""
    logger = logging.getLogger("fstag")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False


def main(program: typer.Typer = app) -> None:
    # Like Ctrl-C, a polite kill unwinds the stack, so that no half-written output stays.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    _tell_of_slow_steps()
    program()
