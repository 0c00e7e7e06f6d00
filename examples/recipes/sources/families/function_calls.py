"""Requests labelled with the parameters of the functions that answer them. Those functions are the domain."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fstag.core.examples import Span
from fstag.core.words import Offsets
from recipes.sources import documents, matching
from recipes.sources.clones import Clone, Json
from recipes.sources.labels import plain_words
from recipes.sources.rows import Row, make_row
from recipes.sources.selection import SHORT_WORDS

SEAL_PARTS = ("dev", "test_in_domain", "test_out_domain")
BFCL_FOLDER = "berkeley-function-call-leaderboard/bfcl_eval/data"
BFCL_PARTS = (
    "simple_python",
    "multiple",
    "parallel",
    "parallel_multiple",
    "live_simple",
    "live_multiple",
    "live_parallel",
    "live_parallel_multiple",
)
ACEBENCH_FOLDER = "data_all/data_en"
ACEBENCH_PARTS = ("atom", "single", "similar")
ACEBENCH_USER_TURN = re.compile(r"^user: *(.*)", re.MULTILINE)
MAX_UNCUT_SENTENCES = 2
ENGLISH_ASCII_SHARE = 0.98  # A request with no more ASCII than this is taken to be in another language.


class Argument(NamedTuple):
    """A parameter's label, and the ways that its value may be written, best first."""

    label: str
    spellings: Sequence[object]


def seal_tools(clone: Clone) -> Iterator[Row]:
    tools = {tool["api_name"]: tool for tool in clone.json_lines("Seal-Tools_Dataset/tool.jsonl")}
    for request in clone.json_lines(*(f"Seal-Tools_Dataset/{part}.jsonl" for part in SEAL_PARTS)):
        called = [call["api"] for call in request["calling"]]
        arguments = [
            Argument(plain_words(parameter), [value])
            for call in request["calling"]
            for parameter, value in call["parameters"].items()
        ]
        if spans := _locate(request["query"], arguments):
            descriptions = _descriptions(tools[name]["parameters"] for name in called)
            yield replace(make_row(request["query"], spans, _domain(called)), descriptions=descriptions)


def bfcl(clone: Clone) -> Iterator[Row]:
    for part in BFCL_PARTS:
        answers = clone.json_lines(f"{BFCL_FOLDER}/possible_answer/BFCL_v4_{part}.json")
        calls_by_id = {answer["id"]: answer["ground_truth"] for answer in answers}
        for request in clone.json_lines(f"{BFCL_FOLDER}/BFCL_v4_{part}.json"):
            text, calls = request["question"][0][-1]["content"], calls_by_id.get(request["id"], [])
            is_english = sum(map(str.isascii, text)) > ENGLISH_ASCII_SHARE * len(text)
            if is_english and (spans := _locate(text, _bfcl_arguments(calls))):
                called = [name for call in calls for name in call]
                functions = (function for function in request["function"] if function["name"] in called)
                descriptions = _descriptions(function["parameters"]["properties"] for function in functions)
                yield replace(make_row(text, spans, _domain(called)), descriptions=descriptions)


def nestools(clone: Clone) -> Iterator[Row]:
    """The domain is the request's field."""
    for request in clone.json_lines("data/test_data.jsonl"):
        arguments = [call["parameters"] for call in request["call"]]
        yield from _request_rows(request["task"], arguments, plain_words(request["field"]))


def acebench(clone: Clone) -> Iterator[Row]:
    for name in clone.find(*(f"{ACEBENCH_FOLDER}/data_normal_{part}*.json" for part in ACEBENCH_PARTS)):
        answers = clone.json_lines(name.replace(ACEBENCH_FOLDER, f"{ACEBENCH_FOLDER}/possible_answer"))
        calls_by_id = {answer["id"]: answer["ground_truth"] for answer in answers}
        for request in clone.json_lines(name):
            # A list holds several right answers, and is passed over.
            if isinstance(calls := calls_by_id.get(request["id"]), dict):
                for turn in ACEBENCH_USER_TURN.findall(request["question"]):
                    yield from _request_rows(turn, list(calls.values()), plain_words(" ".join(calls)))


def _request_rows(text: str, arguments: Json, domain: str) -> Iterator[Row]:
    """The whole request if it is short, or else its sentences."""
    spans = [span for name, value in _leaves(arguments) for span in matching.found_once(text, value, plain_words(name))]
    sentences = documents.TECHNICAL_SENTENCE_END.split(text.strip())
    if len(text.split()) <= SHORT_WORDS and len(sentences) <= MAX_UNCUT_SENTENCES:
        yield make_row(text, spans, domain)
    else:
        yield from documents.cut(text, spans, domain, documents.TECHNICAL_SENTENCE_END)


def _leaves(value: Json, name: str = "") -> Iterator[tuple[str, object]]:
    """The strings and numbers in nested arguments, each with the key nearest to it."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, name)
    elif value is not None and not isinstance(value, bool):
        yield name, value


def _bfcl_arguments(calls: list[Json]) -> Iterator[Argument]:
    """A call is `{function: {parameter: [accepted value, ...]}}`, and a value may itself be a list."""
    given = (pair for call in calls for parameters in call.values() for pair in parameters.items())
    for parameter, accepted in given:
        if not (label := plain_words(parameter)):
            continue
        if accepted and isinstance(accepted[0], list):
            yield from (Argument(label, [element]) for element in accepted[0])
        else:
            # "New York, NY" is often written "New York".
            shortened = [value.split(",")[0] for value in accepted if isinstance(value, str)]
            yield Argument(label, accepted + shortened)


def _locate(text: str, arguments: Iterable[Argument]) -> list[Span]:
    """The spans of the values that are found; none at all if a value is found twice or under two labels."""
    labels: dict[Offsets, str] = {}
    for label, spellings in arguments:
        places = _first_found(text, spellings)
        if len(places) > 1 or (places and labels.setdefault(places[0], label) != label):
            return []
    return [Span(start, end, label) for (start, end), label in labels.items()]


def _first_found(text: str, spellings: Sequence[object]) -> list[Offsets]:
    for value in spellings:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            continue
        places = matching.whole_words(text, value)
        if not places and isinstance(value, float) and value.is_integer():
            places = matching.whole_words(text, int(value))
        if places:
            return places
    return []


def _domain(functions: Iterable[str]) -> str:
    return " + ".join(sorted(set(map(plain_words, functions))))


def _descriptions(signatures: Iterable[Json]) -> dict[str, str]:
    return {
        plain_words(name): parameter.get("description", "")
        for signature in signatures
        for name, parameter in signature.items()
    }
