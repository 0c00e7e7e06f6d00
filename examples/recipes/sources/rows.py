"""The one form that every corpus is converted to, and its files."""

import gzip
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fstag.core.examples import Span

ENGLISH = "en"


class Sense(NamedTuple):
    """What WordNet says of a noun: the name of its synset, and the types that it is of, nearest first."""

    types: tuple[str, ...]
    synset: str


@dataclass(frozen=True)
class Row:
    """A labelled text.

    Args:
        spans: In code points, in text order, none overlapping.
        domain: An episode is drawn from one domain and one language of one corpus.
        split: The publisher's own, kept for the corpora of intents.
        senses: One for each span, in the corpora that WordNet types.
        descriptions: What labels of this domain mean. They are written to a file of their own.
    """

    text: str
    spans: tuple[Span, ...]
    domain: str
    language: str = ENGLISH
    intent: str = ""
    split: str = ""
    senses: tuple[Sense, ...] = ()
    descriptions: Mapping[str, str] = field(default_factory=dict, compare=False)


def make_row(text: str, spans: Iterable[Span], domain: str, language: str = ENGLISH) -> Row:
    """A row with no blanks round its text or its spans.

    Of spans that overlap the longest is kept, and of equally long ones the first given, so a converter can list them
    in order of preference. `make_example` would choose by the label's spelling.
    """
    margin, text = len(text) - len(text.lstrip()), text.strip()
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start - span.end):
        start, end = _without_blanks(text, max(span.start - margin, 0), min(span.end - margin, len(text)))
        if start < end and all(end <= other.start or start >= other.end for other in kept):
            kept.append(Span(start, end, span.label))
    return Row(text, tuple(sorted(kept)), domain, language)


def shifted(spans: Iterable[Span], distance: int) -> list[Span]:
    return [Span(start + distance, end + distance, label) for start, end, label in spans]


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    """Write gzipped JSON lines. The same rows give the same bytes, and an interrupted run leaves no half file."""
    lines = "".join(json.dumps(_to_json(row), ensure_ascii=False) + "\n" for row in rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(gzip.compress(lines.encode(), mtime=0))
    unfinished.replace(path)


def read_rows(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [_from_json(json.loads(line)) for line in lines]


def _without_blanks(text: str, start: int, end: int) -> tuple[int, int]:
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end


def _to_json(row: Row) -> dict[str, object]:
    spans = [span._asdict() for span in row.spans]
    if row.senses:
        spans = [span | sense._asdict() for span, sense in zip(spans, row.senses, strict=True)]
    record: dict[str, object] = {"text": row.text, "spans": spans, "domain": row.domain}
    if row.language != ENGLISH:
        record["lang"] = row.language
    if row.intent:
        record.update(intent=row.intent, split=row.split)
    return record


def _from_json(record: dict[str, Any]) -> Row:
    spans = record["spans"]
    return Row(
        record["text"],
        tuple(Span(span["start"], span["end"], span["label"]) for span in spans),
        record["domain"],
        record.get("lang", ENGLISH),
        record.get("intent", ""),
        record.get("split", ""),
        tuple(Sense(tuple(span["types"]), span["synset"]) for span in spans if "types" in span),
    )
