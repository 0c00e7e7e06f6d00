"""The routes that programs call."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from typing_extensions import TypedDict  # pydantic cannot describe typing's before Python 3.12

import fstag
from fstag.core.entities import Entity
from fstag.core.errors import InputError
from fstag.core.examples import check_text
from fstag.core.labels import to_labels
from fstag.core.scripts import is_unreadable
from fstag.jobs.records import Extraction
from fstag.jobs.redaction.results import Redacted, Redaction
from fstag.web import hugging_face, rasa
from fstag.web.answers import Answer
from fstag.web.batching import Batcher
from fstag.web.bodies import (
    Parameters,
    ParseParameters,
    ParseRequest,
    RedactParameters,
    RedactRequest,
    TagParameters,
    TagRequest,
    Text,
    TextsRequest,
    checked_texts,
)
from fstag.web.guards import DOCS_PATH
from fstag.web.listening import WORK_SECONDS
from fstag.web.server import new_app
from fstag.web.waiting import while_wanted

if TYPE_CHECKING:
    from fstag.runtime.tagger import Tagger

Given = TypeVar("Given", bound=Parameters)
# What a route does: it gives one result for each text, which may come from several requests.
Job = Callable[["Tagger", Given, Sequence[Any]], Sequence[object]]

WARNING_HEADER = "fstag-warning"

_WARM_UP_TEXT, _WARM_UP_SUPPORT = "fly to Lima on Friday", ["fly to [Oslo](city)"]


class Health(TypedDict):
    status: Literal["ok"]
    version: str
    labels: list[str]
    intents: list[str]


def warm_up(tagger: "Tagger") -> None:
    """Do all that makes a first request slow: convert the encoder, fit the task, load the sentence encoder."""
    if has_task(tagger):
        _parse(tagger, ParseParameters(), [_WARM_UP_TEXT])
    else:
        tagger(_WARM_UP_TEXT, support=_WARM_UP_SUPPORT)


def has_task(tagger: "Tagger") -> bool:
    return bool(tagger.schema.labels or tagger.schema.intents)


def script_warning(tagger: "Tagger", texts: Iterable[str]) -> str | None:
    """What to say, if a text may lack spans only because the checkpoint cannot read it."""
    scripts = tagger.scripts
    if scripts and any(is_unreadable([text], scripts) for text in texts):
        return f"this checkpoint reads only the {' and '.join(scripts)} script; for others, use --model multilingual"
    return None


def serving_app(tagger: "Tagger", local: bool = True, timeout: float = WORK_SECONDS) -> FastAPI:
    """The application of `fstag serve`."""
    app = new_app(local)
    app.include_router(routes(lambda: tagger, timeout))

    @app.get("/", include_in_schema=False)
    async def index() -> Response:
        return RedirectResponse(DOCS_PATH)

    return app


def routes(current_tagger: Callable[[], "Tagger"], timeout: float = WORK_SECONDS) -> APIRouter:
    """
    Args:
        current_tagger: Asked at each request, as the labelling page's changes with every example.
        timeout: The seconds for which a request may wait and be worked on.
    """
    router, batcher = APIRouter(), Batcher[Text, object]()

    async def run(request: Request, job: Job[Given], inputs: object, parameters: Given) -> Response:
        tagger = current_tagger()
        texts, is_list = checked_texts(inputs, parameters.is_split_into_words)
        written = [text if isinstance(text, str) else " ".join(text) for text in texts]
        key, work = (job, tagger, parameters.key()), partial(job, tagger, parameters)
        working = batcher.run(key, work, texts, sum(map(len, written)), parameters.change_the_task)
        results = await while_wanted(request, working, timeout)
        warning = None if job is _redact else script_warning(tagger, written)  # redaction reads a text or refuses it
        return Answer(results if is_list else results[0], headers={WARNING_HEADER: warning} if warning else None)

    @router.post("/", include_in_schema=False)  # where Hugging Face's clients send it
    @router.post("/tag", response_model=list[Entity] | list[list[Entity]])
    async def tag(request: Request, body: TagRequest) -> Response:
        """A text gives its spans, and a list of texts gives a list for each."""
        return await run(request, _tag, body.inputs, body.parameters or TagParameters())

    @router.post("/extract", response_model=Extraction | list[Extraction])
    async def extract(request: Request, body: TextsRequest) -> Response:
        """A text gives its fields and records, and why they may need a look. A list of texts gives a list."""
        return await run(request, _extract, body.inputs, body.parameters or Parameters())

    @router.post("/redact", response_model=Redacted | Redaction | list[Redacted | Redaction])
    async def redact(request: Request, body: RedactRequest) -> Response:
        """A text gives its redacted form, and a list of texts gives a list. Some sensitive text will be left."""
        return await run(request, _redact, body.inputs, body.parameters or RedactParameters())

    @router.post("/model/parse", response_model=rasa.RasaParse)
    async def parse(request: Request, body: ParseRequest) -> Response:
        """A message's intent and entities, as a Rasa server gives them."""
        if pressed := rasa.from_button(check_text(body.text), current_tagger().schema.intents):
            return Answer(pressed)
        return await run(
            request, _parse, body.text, ParseParameters(expect=body.expect, now=body.now, locale=body.locale)
        )

    @router.get("/health", response_model=Health)
    async def health() -> Response:
        """The server answers nothing until it is warm, so any answer means that it is ready."""
        tagger = current_tagger()
        intents = list(tagger.schema.intents)
        return Answer(Health(status="ok", version=fstag.__version__, labels=tagger.labels, intents=intents))

    return router


def _tag(tagger: "Tagger", parameters: TagParameters, texts: Sequence[Text]) -> list[list[Any]]:
    found = tagger(texts, **_keywords(tagger, parameters))
    ignored = set(parameters.ignore_labels or ())
    return [hugging_face.shaped(entities, parameters.aggregation_strategy, ignored) for entities in found]


def _extract(tagger: "Tagger", parameters: Parameters, texts: Sequence[Text]) -> list[Extraction]:
    return tagger.extract(texts, **_keywords(tagger, parameters))


def _redact(tagger: "Tagger", parameters: RedactParameters, texts: Sequence[Text]) -> Sequence[Redacted]:
    options = parameters.options()
    if parameters.preset:
        own = tagger.bind(support=options["support"], labels=options["labels"]).schema.labels
        options["labels"] = (*to_labels(fstag.preset(parameters.preset)), *own)
    done: list[Redaction] = tagger.redact(
        texts,
        style=parameters.style,
        allow=parameters.allow,
        details=True,
        is_split_into_words=parameters.is_split_into_words,
        **options,
    )
    return done if parameters.details else [Redacted(text=one["text"]) for one in done]


def _parse(tagger: "Tagger", parameters: ParseParameters, texts: Sequence[str]) -> list[rasa.RasaParse]:
    if not has_task(tagger):
        raise InputError("this server has no labels or intents; start it with --support, --label or a saved tagger")
    if tagger.schema.intents:
        parses = tagger.parse(texts, expect=parameters.expect, **parameters.options())
        return [rasa.from_parse(parse, tagger.schema) for parse in parses]
    if parameters.expect is not None:
        raise InputError("expect needs a support with intents, and this server's has none")
    found = tagger(texts, **parameters.options())
    return [rasa.without_intents(text, entities, tagger.schema) for text, entities in zip(texts, found, strict=True)]


def _keywords(tagger: "Tagger", parameters: Parameters) -> dict[str, Any]:
    """For a call of the tagger, or of one of its methods."""
    if not has_task(tagger) and not (parameters.support or parameters.labels):
        raise InputError('this server has no labels of its own; give "support" or "labels" under "parameters"')
    return {"is_split_into_words": parameters.is_split_into_words, **parameters.options()}
