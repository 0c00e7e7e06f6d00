"""What a request may bring. Its support and labels are data: never a path, and never a regular expression."""

import json
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, StrictBool

from fstag.core.errors import InputError, excerpt, expect
from fstag.core.limits import check_limit
from fstag.core.rows import to_examples
from fstag.jobs.redaction.results import Style
from fstag.runtime.inputs import to_queries

if TYPE_CHECKING:
    from fstag.runtime.tagger import TaskOptions

REQUEST_TEXTS = 10_000
REQUEST_CHARACTERS = 2_000_000
REQUEST_LABEL_CHARACTERS = 200_000

# A text, or its words.
Text = str | tuple[str, ...]

_NOW = 'What dates such as "tomorrow" count from, in ISO 8601.'
_LOCALE = "How dates, numbers and phone numbers are written, such as `en_GB`."


class Parameters(BaseModel):
    """Each takes the place of the server's own, for this request."""

    model_config = ConfigDict(extra="forbid")

    # The types are for the OpenAPI document. The tagger's own checks give the better messages.
    support: Annotated[
        SkipValidation[list[str | dict[str, Any]] | None],
        Field(description='Examples, as `fly to [Oslo](city)` or as `{"text", "spans"}`.'),
    ] = None
    labels: Annotated[
        SkipValidation[list[str] | dict[str, str | dict[str, Any] | None] | None],
        Field(description="Names; or by name a description, or options such as `values` and `type`."),
    ] = None
    threshold: Annotated[
        SkipValidation[float | dict[str, float] | None],
        Field(description="Only spans that score above it are returned. One number, or one by label."),
    ] = None
    descriptions: Annotated[
        SkipValidation[dict[str, str] | None], Field(description="By label, words to read in place of its name.")
    ] = None
    now: Annotated[str | list[str | None] | None, Field(description=f"{_NOW} One for all texts, or one for each.")] = (
        None
    )
    locale: Annotated[str | None, Field(description=_LOCALE)] = None
    is_split_into_words: Annotated[StrictBool, Field(description="Each text is a list of words.")] = False

    @property
    def change_the_task(self) -> bool:
        return any(given is not None for given in (self.support, self.labels, self.descriptions))

    def key(self) -> Hashable:
        """Equal for requests that can share a batch. A `now` for each text fits only its own request."""
        return object() if isinstance(self.now, list) else _as_json(vars(self))

    def options(self) -> "TaskOptions":
        support = None
        if self.support is not None:
            listed = expect(self.support, list, "a list of examples for support (a request cannot name a file)")
            support = to_examples(listed, "support example")
        if self.labels is not None:
            _check_labels(self.labels)
        return {
            "support": support,
            "labels": self.labels,
            "threshold": self.threshold,
            "descriptions": self.descriptions,
            "now": self.now,
            "locale": self.locale,
        }


class TagParameters(Parameters):
    """With those of Hugging Face's token classification task."""

    aggregation_strategy: Annotated[
        Literal["none", "simple", "first", "average", "max"] | None,
        Field(description="`none` gives the words of each span, with B- and I- tags. The others give whole spans."),
    ] = None
    ignore_labels: Annotated[list[str] | None, Field(description="Spans with these labels are left out.")] = None
    stride: Annotated[int | None, Field(description="Ignored: a long text is always read whole.")] = None


class RedactParameters(Parameters):
    """With no labels or support, here or on the server, the preset "pii" is used."""

    preset: Annotated[Literal["pii"] | None, Field(description="Redact this too, beside the labels.")] = None
    style: Annotated[Style, Field(description="Numbers and fake values hold for the texts of one request.")] = "label"
    allow: Annotated[list[str] | None, Field(description="Words and phrases to keep.")] = None
    details: Annotated[StrictBool, Field(description="Say what was replaced, and why.")] = False

    @property
    def change_the_task(self) -> bool:
        return self.preset is not None or super().change_the_task

    def key(self) -> Hashable:
        """Requests that shared a batch would share their pseudonyms, which tells each of the other's people."""
        return super().key() if self.style == "label" else object()


class ParseParameters(Parameters):
    expect: str | None = None


class TextsRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"inputs": "fly to Oslo tomorrow"}]})

    inputs: Annotated[SkipValidation[str | list[str] | list[list[str]]], Field(description="A text, or a list.")]
    parameters: Parameters | None = None
    options: Annotated[dict[str, Any] | None, Field(description="Sent by some clients, and ignored.")] = None


class TagRequest(TextsRequest):
    parameters: TagParameters | None = None


class RedactRequest(TextsRequest):
    parameters: RedactParameters | None = None


class ParseRequest(BaseModel):
    """Other keys, such as the `message_id` and `token` that Rasa sends, are ignored."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "pay Ana 20 dollars"}]})

    text: SkipValidation[str]
    expect: Annotated[str | None, Field(description="The label that the bot has just asked for.")] = None
    now: Annotated[str | None, Field(description=_NOW)] = None
    locale: Annotated[str | None, Field(description=_LOCALE)] = None


def checked_texts(inputs: object, is_split_into_words: bool) -> tuple[list[Text], bool]:
    """The texts, and whether they came as a list."""
    if isinstance(inputs, list) and not (is_split_into_words and inputs and isinstance(inputs[0], str)):
        check_limit(len(inputs), REQUEST_TEXTS, "texts in one request")
    shape, queries = to_queries(inputs, is_split_into_words)
    texts: list[Text] = [query.tokens if is_split_into_words else query.text for query in queries]
    check_limit(sum(len(query.text) for query in queries), REQUEST_CHARACTERS, "characters in one request")
    return texts, shape != "one"


def _check_labels(labels: object) -> None:
    """Before they are read, as merely compiling a pattern can take long."""
    given = expect(labels, list | dict, "a list of names or an object for labels (a request cannot name a file)")
    check_limit(len(_as_json(given)), REQUEST_LABEL_CHARACTERS, "characters in a request's labels")
    if isinstance(given, list):
        for name in given:
            expect(name, str, "a string as a label")
        return
    for name, options in given.items():
        if isinstance(options, Mapping) and "patterns" in options:
            raise InputError(
                f"label {excerpt(name)}: a request cannot bring patterns; give them to the server with --labels"
            )


def _as_json(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        raise InputError("the parameters are nested too deeply") from None
