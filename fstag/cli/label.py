"""fstag label"""

import json
import os
import socket
import sys
import threading
import webbrowser
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fstag.cli import common
from fstag.core.bundled import pretrained
from fstag.core.errors import InputError, excerpt, located
from fstag.core.labels import Label, to_labels
from fstag.core.scripts import is_unreadable
from fstag.views.moments import with_now_column
from fstag.web import listening

if TYPE_CHECKING:
    from fstag.web.labelling.task import Given
    from fstag.web.labelling.work import Work

# The same from run to run, so that a tab which was left open finds the server again.
USUAL_PORT = 8765
_JUDGED_TEXTS = 1000


def label(
    source: common.InputOptions,
    options: common.TaggerOptions,
    output: Annotated[Path, typer.Option(help="The .jsonl file of examples. If it exists, the work goes on from it.")],
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help=f"By default {USUAL_PORT}, or any free one if that is taken.")
    ] = None,
    now_column: common.NowColumn = None,
    review: Annotated[bool, typer.Option(help="Begin with the rows that need review, most doubtful first.")] = False,
    browser: Annotated[bool, typer.Option(help="Open the page, when run at a terminal on a desktop.")] = True,
) -> None:
    """Label the most useful texts on a local page, with a tagger that learns from each."""
    from fstag.web.labelling.store import Store
    from fstag.web.labelling.texts import PAGE_CHARACTERS, Input

    if source.input is None:
        raise InputError("give the texts to label with --input")
    if options.support and options.support.resolve() == output.resolve():
        options = replace(options, support=None)  # the output is a support in any case
    common.check_output(output, True, source.path, *options.paths)
    if any(path and output.resolve().is_relative_to(path.resolve()) for path in (source.path, options.support)):
        raise InputError(f"{output} would be read as a part of the folder that it is in; choose an output beside that")
    options.check(needs_task=False)
    table = source.read(options.encoding)
    if now_column is not None:
        table = with_now_column(table, now_column, options.locale)
    with located(source.path or "stdin"):
        texts = Input(source.path.stem if source.path else "texts", table)
    if texts.too_long:
        common.note(f"warning: {texts.too_long} texts of over {PAGE_CHARACTERS:,} characters will not be offered")
    store = Store(output)

    with _claim(port) as claimed:
        given = _given(options, store.read(), texts.offered)

        from fstag.web.labelling.page import Page
        from fstag.web.labelling.routes import labelling_app
        from fstag.web.server import Server

        page = Page(given, store, texts)
        page.review.mode = "all" if review else "off"
        app = labelling_app(page)
        Server(app, lambda: _announce(listening.url_of(claimed), output, browser)).run([claimed])


def _claim(port: int | None) -> socket.socket:
    try:
        return listening.claim(listening.LOOPBACK, USUAL_PORT if port is None else port)
    except InputError:
        if port is not None:
            raise
        return listening.claim(listening.LOOPBACK, listening.ANY_PORT)


def _given(options: common.TaggerOptions, work: "Work", texts: list[str]) -> "Given":
    """Labels are not bound here: the page's change, and a model that needs examples takes only those that have one."""
    general = [option for option in options.threshold or () if "=" not in option]
    settings = _label_settings(options)
    model = options.model or _model_for(texts)
    tagger = common.load_tagger(
        model,
        options.given_support,
        general,
        backend=options.backend,
        device=options.device,
        now=options.now,
        locale=options.locale,
    )

    from fstag.web.labelling.task import Given, Task

    given = Given(tagger, tagger.schema, options.given_labels or ())
    known = {*given.label_names, *Task(given, work.lesson).label_names}
    if unknown := [setting.name for setting in settings if setting.name not in known]:
        raise InputError(f"--threshold or --describe names {excerpt(unknown[0])}, but there is no such label")
    return replace(given, labels=(*given.labels, *settings))


def _model_for(texts: list[str]) -> str:
    """By the texts, as there may be no example yet to go by."""
    scripts = json.loads(Path(pretrained("base"), "config.json").read_bytes()).get("scripts")
    if is_unreadable(texts[:: 1 + len(texts) // _JUDGED_TEXTS], scripts):
        common.note("The texts are in a script that 'base' cannot read, so 'multilingual' is used.")
        return "multilingual"
    return "base"


def _label_settings(options: common.TaggerOptions) -> list[Label]:
    """What --threshold and --describe say of single labels, in a form that follows a label when it is renamed."""
    settings: list[Label] = []
    for option in options.threshold or ():
        name, equals, score = option.rpartition("=")
        try:
            threshold = float(score)
        except ValueError:
            raise InputError(f"expected a number or LABEL=NUMBER for --threshold, got {excerpt(option)}") from None
        settings += to_labels({name: {"threshold": threshold}}) if equals else ()
    for option in options.descriptions or ():
        name, _, words = option.partition("=")
        settings += to_labels({name: words})
    return settings


def _announce(url: str, output: Path, browser: bool) -> None:
    common.note(f"Label at {url}\nEach accepted text is saved in {output}. Ctrl-C stops; the same command goes on.")
    # With no desktop, a text browser would be started in this terminal.
    has_desktop = sys.platform in ("darwin", "win32") or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if browser and has_desktop and sys.stderr.isatty():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
