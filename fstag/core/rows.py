"""Between examples and the plain forms that users pass and `datasets` stores."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from fstag.core.errors import InputError, excerpt, expect, located
from fstag.core.examples import DEFAULT_DOMAIN, Example, check_text, make_example
from fstag.core.labels import to_labels
from fstag.core.markup import parse_markup
from fstag.core.schema import Episode
from fstag.core.tags import example_from_tags
from fstag.core.utf16 import Triple, refuse_utf16
from fstag.core.words import as_written

TOKEN_KEYS = ("tokens", "words")
TAG_KEYS = ("ner_tags", "tags", "labels")
_SPAN_KEYS = ("start", "end", "label")
_NOT_RIGHT = ("reject", "ignore")
# spaCy leaves the name of this span group to the user, and "incorrect_spans" is the usual one.
_NEGATIVE_GROUP = re.compile(r"(?<![a-z])(incorrect|wrong|neg|negatives?|reject|rejected)(?![a-z])", re.IGNORECASE)


def first_key(row: Mapping[str, Any], keys: Iterable[str]) -> str | None:
    return next((key for key in keys if row.get(key) is not None), None)


def to_example(item: object, keep_longest: bool = False) -> Example:
    """One example from a markup string, `{"text", "spans"}`, `{"tokens", "tags"}` or spaCy's `Doc.to_json()`."""
    if isinstance(item, Example):
        return item
    if isinstance(item, str):
        return parse_markup(item)
    row = expect(item, Mapping, 'a markup string, {"text", "spans"} or {"tokens", "tags"}')
    token_key, tag_key = first_key(row, TOKEN_KEYS), first_key(row, TAG_KEYS)
    if row.get("text") is not None and (row.get("spans") is not None or is_spacy_doc(row)):
        text, listed = check_text(row["text"]), listed_spans(row.get("ents") or row.get("spans", ()))
        spans = [span_triple(span) for span in listed]
        if not all(_repeats_its_value(text, span) for span in listed):
            refuse_utf16(text, spans)
        example = make_example(text, spans, _own_tokens(row, spans), keep_longest)
    elif token_key and tag_key:
        example = example_from_tags(row[token_key], row[tag_key])
    elif row.get("intent") and {"text"} <= row.keys() <= {"text", "intent", "domain", "id"}:
        example = parse_markup(row["text"])
    else:
        raise InputError(f'expected the keys "text" and "spans", or "tokens" and "tags", got {excerpt(list(row))}')
    return with_row_names(example, row)


def is_spacy_doc(row: Mapping[str, Any]) -> bool:
    """A Doc that was given no entities has no "ents", only its tokens' offsets."""
    tokens = row.get("tokens")
    has_offsets = isinstance(tokens, list) and bool(tokens) and isinstance(tokens[0], dict) and "start" in tokens[0]
    return "text" in row and ("ents" in row or (has_offsets and row.keys() <= {"text", "tokens", "sents", "cats"}))


def with_row_names(example: Example, row: Mapping[str, object]) -> Example:
    intent = row.get("intent")
    name = intent.get("name") if isinstance(intent, Mapping) else intent  # as `parse` gives it
    return in_domain(with_intent(example, name), row.get("domain"))


def in_domain(example: Example, domain: object) -> Example:
    return example if domain is None or domain == "" else replace(example, domain=str(domain))


def with_intent(example: Example, intent: object) -> Example:
    """An intent is the example's domain too, until `in_domain` gives it another."""
    return example if intent is None or intent == "" else replace(example, intent=str(intent), domain=str(intent))


def span_triple(span: object) -> Triple:
    if isinstance(span, Mapping) and span.keys() >= set(_SPAN_KEYS):
        return span["start"], span["end"], span["label"]
    if isinstance(span, list | tuple) and len(span) == 3:
        return span[0], span[1], span[2]
    raise InputError(f'expected a span with "start", "end" and "label", got {excerpt(span)}')


def to_examples(items: Iterable[object], role: str = "example", keep_longest: bool = False) -> list[Example]:
    examples = []
    for position, item in enumerate(items):
        with located(f"{role} {position}" + (f" ({excerpt(item)})" if isinstance(item, str) else "")):
            examples.append(to_example(item, keep_longest))
    return examples


def to_episode(item: object) -> Episode:
    if isinstance(item, Episode):
        return item
    row = expect(item, Mapping, 'an episode with "support" and "query"')
    if not {"support", "query"} <= row.keys():
        raise InputError(f'expected the keys "support" and "query", got {excerpt(list(row))}')
    support, query = (
        tuple(to_examples(expect(row[part], list | tuple, f"a list as the {part}"), f"{part} example"))
        for part in ("support", "query")
    )
    labels = row.get("labels") or ()
    if isinstance(labels, str) and labels.startswith("{"):  # as a Dataset holds them
        try:
            labels = json.loads(labels)
        except ValueError:
            raise InputError(f"the labels {excerpt(labels)} are not JSON") from None
    return Episode(support, query, row.get("domain") or DEFAULT_DOMAIN, to_labels(labels))


def to_episodes(items: Iterable[object]) -> list[Episode]:
    episodes = []
    for position, item in enumerate(items):
        with located(f"episode {position}"):
            episodes.append(to_episode(item))
    return episodes


def to_row(example: Example) -> dict[str, Any]:
    return {
        "text": example.text,
        "spans": [span._asdict() for span in example.spans],
        "tokens": list(example.tokens),
        "domain": example.domain,
        "intent": example.intent or None,
    }


def is_negative_group(name: str) -> bool:
    """Whether a span group of spaCy's holds spans that are known to be wrong."""
    return _NEGATIVE_GROUP.search(name) is not None


def listed_spans(spans: object) -> list[Any]:
    """The spans that are given as right. Prodigy and spaCy keep those that were rejected among them."""
    return [span for span in _all_spans(spans) if not (isinstance(span, Mapping) and span.get("answer") in _NOT_RIGHT)]


def _all_spans(spans: object) -> list[object]:
    """A list of spans; one list per field, as `datasets` may store them; or lists by label or by spaCy's span group."""
    if not isinstance(spans, Mapping):
        return [] if spans is None else list(expect(spans, list | tuple, "a list of spans"))
    lists = {key: expect(items, list | tuple, f"a list under {excerpt(key)}") for key, items in spans.items()}
    if "start" in lists or "end" in lists:
        if len({len(items) for items in lists.values()}) > 1:
            raise InputError(f"the lists under {excerpt(list(lists))} differ in length")
        return [dict(zip(lists, fields, strict=True)) for fields in zip(*lists.values(), strict=True)]
    return [
        (*span, key) if isinstance(span, list | tuple) and len(span) == 2 else span
        for key, items in lists.items()
        for span in items
        # Pairs are listed under their label, which may well be "negative".
        if not (isinstance(span, Mapping) and is_negative_group(str(key)))
    ]


def _repeats_its_value(text: str, span: object) -> bool:
    start, end, _ = span_triple(span)
    return (
        isinstance(span, Mapping)
        and isinstance(start, int)
        and isinstance(end, int)
        and span.get("text") == text[start:end]
    )


def _own_tokens(row: Mapping[str, Any], spans: list[Triple]) -> list[str]:
    """The row's tokens, if they spell its text and no span ends inside one."""
    tokens = row.get("tokens")
    if not (isinstance(tokens, list) and all(isinstance(token, str) for token in tokens)):
        return []
    text = row["text"]
    if text != " ".join(tokens) and text != as_written(tokens):
        return []
    offsets = Example(text, tokens=tuple(tokens)).token_offsets
    starts, ends = {start for start, _ in offsets}, {end for _, end in offsets}
    return tokens if all(start in starts and end in ends for start, end, _ in spans) else []
