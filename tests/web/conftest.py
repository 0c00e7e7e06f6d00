import threading
from contextlib import ExitStack, contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx
import pytest
from benchmarks.servers import chromium

from fstag.core.labels import to_labels
from fstag.io.reading import load_schema
from fstag.io.texts import listed_texts, read_texts
from fstag.web import listening
from fstag.web.labelling.page import Page
from fstag.web.labelling.routes import labelling_app
from fstag.web.labelling.store import Store
from fstag.web.labelling.task import Given
from fstag.web.labelling.texts import Input
from fstag.web.server import Server

NAMES_ALONE = {"names_alone": True, "tokenization": "text"}
PATIENCE = 30_000


class Running(NamedTuple):
    client: httpx.Client
    url: str
    stop: object


@contextmanager
def running(app, port):
    ready = threading.Event()
    server = Server(app, ready.set)
    with listening.claim(listening.LOOPBACK, port) as claimed:
        url = listening.url_of(claimed)
        thread = threading.Thread(target=server.run, args=([claimed],))
        thread.start()
        try:
            assert ready.wait(60)
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client, url
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def run_app():
    """Serves an application on loopback until the test ends, or its `stop` is called."""
    with ExitStack() as servers:

        def run(app, port=listening.ANY_PORT):
            own = servers.enter_context(ExitStack())
            return Running(*own.enter_context(running(app, port)), own.close)

        yield run


@pytest.fixture(scope="session")
def bare_tagger(make_tagger, encoder):
    """Takes labels without examples, and has none bound."""
    settings = NAMES_ALONE | {"intents": {"encoder": encoder("distilbert")}}
    return make_tagger(settings=settings, backend="torch").tagger


@pytest.fixture(scope="session")
def mute_tagger(make_tagger, encoder):
    """Finds what patterns match, and gives no other span a chance."""

    def mute(model):
        model.transitions.table[:, 1:] -= 30
        model.transitions.start[1:] -= 30

    settings = NAMES_ALONE | {"intents": {"encoder": encoder("distilbert")}}
    return make_tagger(settings=settings, change=mute, backend="torch").tagger


@pytest.fixture
def output(tmp_path):
    return tmp_path / "examples.jsonl"


@pytest.fixture
def run_page(run_app, mute_tagger, output):
    """The labelling server. By default its tagger proposes only what patterns match, so that tests know what comes."""

    def run(texts, labels=("city", "date"), support=(), tagger=None, port=listening.ANY_PORT, path=output):
        given = Given(tagger or mute_tagger, load_schema(list(support)), to_labels(labels))
        table = listed_texts(texts) if isinstance(texts, list) else read_texts(texts)
        return run_app(labelling_app(Page(given, Store(path), Input("texts", table))), port)

    return run


def is_own(url):
    return urlsplit(url.removeprefix("blob:")).hostname == "127.0.0.1"


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright.sync_api").expect.set_options(timeout=PATIENCE)
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens a tab. The test fails if a script does, if the page breaks its own policy, or if it asks another host."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(PATIENCE)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    context.on("request", lambda request: is_own(request.url) or faults.append(request.url))

    def open_tab(server, path="/", ready="#columns", width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 720})
        page.goto(server.url + path)
        page.locator(ready).first.wait_for()
        return page

    yield open_tab
    context.close()
    assert not faults
