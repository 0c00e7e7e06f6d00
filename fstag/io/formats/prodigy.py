"""Prodigy's tasks. Those answered `reject` or `ignore` are not examples."""

from collections import defaultdict
from dataclasses import dataclass, field

from fstag.core.errors import InputError, excerpt, located
from fstag.core.examples import Span
from fstag.core.rows import listed_spans, to_example
from fstag.io.formats import fields
from fstag.io.formats.contents import Contents
from fstag.io.formats.offsets import marks_of
from fstag.io.formats.source import ReadOptions
from fstag.io.parsing import Json, Records

# The interfaces that show a span and take a yes or a no. In all others a person marks the whole text.
_BINARY_VIEWS = ("ner", "spans")


@dataclass
class _Opinion:
    """What several tasks say of one text together. `is_partial`: nobody was asked about its other words."""

    text: str
    place: str
    spans: list[Json] = field(default_factory=list)
    is_partial: bool = False


def matches(record: Json) -> bool:
    return fields.has(record, "text", "answer") and record["answer"] in ("accept", "reject", "ignore")


def read(records: Records, options: ReadOptions) -> Contents:
    _check_binary_answers(records)
    opinions: list[_Opinion] = []
    latest: dict[tuple[str, str | None], _Opinion] = {}
    for place, record in records:
        with located(place):
            text = fields.field(record, "text", str)
            if record.get("answer") in ("reject", "ignore"):
                continue
            spans, is_binary = _spans(record), record.get("_view_id") in _BINARY_VIEWS
            # Binary answers add up, whoever gave them. The union of two people's whole texts is what neither gave.
            key = text, None if is_binary else str(record.get("_annotator_id") or record.get("_session_id"))
            if key not in latest or ("_view_id" in record and not is_binary and _rivals(latest[key].spans, spans)):
                latest[key] = _Opinion(text, place, is_partial=is_binary)
                opinions.append(latest[key])
            latest[key].spans += spans
            latest[key].is_partial &= not record.get("no_missing")
    contents = Contents()
    for opinion in opinions:
        with located(opinion.place):
            example = to_example({"text": opinion.text, "spans": opinion.spans}, options.keep_longest)
        contents.add(example, opinion.place)
    contents.partial = [opinion.place for opinion in opinions if opinion.is_partial]
    return contents


def _spans(record: Json) -> list[Json]:
    return listed_spans(fields.optional_list(record, "spans"))


def _distinct(spans: list[Json]) -> set[Span]:
    return {Span(mark.start, mark.end, str(mark.label)) for mark in marks_of(spans)}


def _rivals(earlier: list[Json], later: list[Json]) -> bool:
    """One person may go through a text once for each label. Two passes that differ on a label are two opinions."""
    one, other = _distinct(earlier), _distinct(later)
    shared = {span.label for span in one} & {span.label for span in other}
    return any(span.label in shared for span in one ^ other)


def _check_binary_answers(records: Records) -> None:
    answers: defaultdict[tuple[str, Span], dict[str, str]] = defaultdict(dict)
    for place, record in records:
        if not matches(record) or record.get("_view_id") not in _BINARY_VIEWS:
            continue
        with located(place):
            text, spans = fields.field(record, "text", str), _distinct(_spans(record))
            # A no to several spans at once does not say which of them is wrong.
            for span in spans if record["answer"] == "accept" or len(spans) == 1 else ():
                places = answers[text, span]
                places[record["answer"]] = place
                if places.keys() >= {"accept", "reject"}:
                    raise InputError(
                        f"the span {excerpt(text[span.start : span.end])} was accepted ({places['accept']}) and "
                        f"rejected ({places['reject']}); keep one answer"
                    )
