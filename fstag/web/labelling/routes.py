"""The application that serves the page. Its routes under /page are the page's own, and may change with it."""

import mimetypes
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Header, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from fstag.core.examples import Example
from fstag.web import api
from fstag.web.answers import Conflict, failure
from fstag.web.labelling import edits, shapes
from fstag.web.labelling.page import Page
from fstag.web.labelling.shapes import Card, State
from fstag.web.labelling.task import Task
from fstag.web.labelling.texts import check_page_text
from fstag.web.labelling.work import Work
from fstag.web.server import new_app

STATIC = Path(__file__).parents[1] / "static"
RequestId = Annotated[str | None, Header(alias="fstag-request")]


def labelling_app(page: Page) -> FastAPI:
    """The page, beside the API of `fstag serve` on the tagger as it is after the latest example."""

    @asynccontextmanager
    async def running(_: FastAPI) -> AsyncIterator[None]:
        page.start()
        yield
        page.stop()

    async def same_project(fstag_project: Annotated[str | None, Header()] = None) -> None:
        if fstag_project not in (None, page.project):
            raise Conflict("this tab was opened for another examples file; reload it")

    own = APIRouter(prefix="/page", include_in_schema=False, dependencies=[Depends(same_project)], lifespan=running)
    for routes in (_reading, _changing, _exporting):
        own.include_router(routes(page))
    app = new_app()
    app.include_router(own)
    app.include_router(api.routes(page.tagger))
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules then do not load
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/", include_in_schema=False)
    async def index() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.exception_handler(OSError)
    async def disk_trouble(_: Request, error: OSError) -> Response:
        """The user is at this machine, and can mend it."""
        return failure(500, f"{error.filename}: {error.strerror}" if error.filename else str(error))

    return app


def _reading(page: Page) -> APIRouter:
    """Texts travel in bodies, so that none gets into a browser's history."""
    router = APIRouter()

    @router.get("/state")
    def state() -> State:
        return page.state()

    @router.post("/next")
    def next_card(waits: bool = True) -> Card | None:
        with page.priority.urgent():
            return page.next_card(waits)

    @router.post("/open")
    def open_card(asked: shapes.OneText) -> Card:
        with page.priority.urgent():
            return page.card(asked.text)

    @router.post("/record")
    def record(asked: shapes.Marked) -> shapes.Record:
        with page.priority.urgent():
            return page.record(asked.marks.on(asked.text))

    @router.post("/review")
    def review(asked: shapes.ReviewOrder) -> State:
        page.review.mode = asked.mode
        return page.state()

    @router.post("/look-ahead")
    def look_ahead(asked: shapes.Marked) -> None:
        with page.priority.urgent():
            page.look_ahead(asked.marks.on(asked.text))

    @router.post("/examples")
    def examples(search: shapes.Search) -> shapes.Examples:
        return page.examples(search.words, search.count)

    @router.post("/doubts")
    def doubts() -> list[shapes.Listed] | None:
        work, task, *_ = page.session.now()
        return page.doubts.of(task, work.notes.confirmed, lambda: page.session.latest.version == task.version)

    return router


def _changing(page: Page) -> APIRouter:
    """Each answers once the change is on disk, and waits for no model."""
    router = APIRouter()

    def change(request_id: str | None, edit_of: Callable[[Work, Task], edits.Edit]) -> State:
        with page.priority.urgent():
            page.session.change(request_id, edit_of)
            return page.state()

    @router.post("/mark")
    def mark(asked: shapes.Marking, request_id: RequestId = None) -> State:
        stored = _stored(asked.text, asked.stored)
        checked = shapes.Marks(spans=asked.spans or [], intent=asked.intent).on(asked.text)
        spans = None if asked.spans is None else checked.spans
        intent = None if asked.intent is None else checked.intent
        return change(request_id, lambda work, task: edits.mark(work, task, asked.text, stored, spans, intent))

    @router.post("/discard")
    def discard(asked: shapes.OneText, request_id: RequestId = None) -> State:
        return change(request_id, lambda work, _: edits.discard(work, asked.text))

    @router.post("/accept")
    def accept(asked: shapes.Acceptance, request_id: RequestId = None) -> State:
        example, stored = asked.marks.on(asked.text), _stored(asked.text, asked.stored)
        proposed = asked.proposed.on(asked.text) if asked.proposed else None
        return change(request_id, lambda work, task: edits.accept(work, task, example, stored, proposed))

    @router.post("/delete")
    def delete(asked: shapes.Deletion, request_id: RequestId = None) -> State:
        return change(request_id, lambda work, task: edits.delete(work, task, asked.stored.on(asked.text)))

    @router.post("/skip")
    def skip(asked: shapes.OneText, request_id: RequestId = None) -> State:
        return change(request_id, lambda work, _: edits.skip(work, asked.text))

    @router.post("/bring-back")
    def bring_back(request_id: RequestId = None) -> State:
        return change(request_id, lambda work, _: edits.bring_back_skipped(work))

    @router.post("/add-labels")
    def add_labels(asked: shapes.NewLabels, request_id: RequestId = None) -> State:
        return change(request_id, lambda work, task: edits.add_labels(work, task, asked.names))

    @router.post("/save-label")
    def save_label(asked: shapes.LabelChange, request_id: RequestId = None) -> State:
        return change(request_id, lambda work, task: edits.save_label(work, task, asked.seen, asked.label))

    @router.post("/remove-label")
    def remove_label(asked: shapes.OneLabel, request_id: RequestId = None) -> State:
        return change(request_id, lambda work, task: edits.remove_label(work, task, asked.name))

    @router.post("/undo")
    def undo(asked: shapes.OneStep, request_id: RequestId = None) -> shapes.Stepped:
        edit = page.session.undo(request_id, asked.id)
        return shapes.Stepped(state=page.state(), text=edit.text)

    @router.post("/redo")
    def redo(asked: shapes.OneStep, request_id: RequestId = None) -> shapes.Stepped:
        edit = page.session.redo(request_id, asked.id)
        return shapes.Stepped(state=page.state(), text=edit.text, finishes=edit.finishes)

    return router


def _stored(text: str, marks: shapes.Marks | None) -> Example | None:
    """What the page takes to be stored for this text. If nothing is, the text must be fit to become an example."""
    if marks is None:
        check_page_text(text)
        return None
    return marks.on(text)


def _exporting(page: Page) -> APIRouter:
    """No request names a path."""
    router = APIRouter()

    @router.post("/table")
    def make_table(asked: shapes.TableOrder) -> State:
        page.tables.start(page.session.now().task, asked.format)
        return page.state()

    @router.get("/table")
    def table(order: str | None = None) -> Response:
        return Response(page.tables.finished(page.session.now().task, order), media_type="application/octet-stream")

    @router.post("/save-tagger")
    def save_tagger() -> State:
        page.saved_tagger.save(page.session.now().task)
        return page.state()

    return router
