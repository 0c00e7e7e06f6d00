"""All that has been done on the page, as a value: the rows of the examples file, and notes that it has no room for."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from fstag.core.examples import DEFAULT_DOMAIN, Example, Span, copy_key
from fstag.core.rows import TAG_KEYS, TOKEN_KEYS, first_key, to_example
from fstag.core.safe import visible
from fstag.io.formats import json_rows


class Trial(BaseModel):
    """How the tagger did on one text, before the user corrected it. The counts are of spans."""

    model_config = ConfigDict(frozen=True)

    text_key: str
    proposed: int
    marked: int
    right: int
    needed_fixing: bool

    @classmethod
    def of(cls, proposed: Example, accepted: Example) -> Self:
        wrong_intent = proposed.intent != accepted.intent
        return cls(
            text_key=text_key(accepted.text),
            proposed=len(proposed.spans),
            marked=len(accepted.spans),
            right=len(set(proposed.spans) & set(accepted.spans)),
            needed_fixing=proposed.spans != accepted.spans or wrong_intent,
        )


class Draft(BaseModel):
    """What the user has changed on a text and not yet accepted. A part that they have not touched is None."""

    model_config = ConfigDict(frozen=True)

    text_key: str
    spans: tuple[Span, ...] | None = None
    intent: str | None = None

    def over(self, example: Example) -> Example:
        spans = example.spans if self.spans is None else self.spans
        return replace(example, spans=spans, intent=example.intent if self.intent is None else self.intent)


class Notes(BaseModel):
    """They hold no text, only keys of texts.

    Args:
        labels: In the order of their keys on the page, with or without an example.
        descriptions: Those that were set on the page.
        options: For each label, its `type`, `many`, `required` and `record`, where they were set on the page.
        renamed: What became of a label that the command gives: another name, or None if it was removed.
        confirmed: Examples that the user has looked at again and left as they were.
        drafts: By the digest of their text. The one that was changed last comes last.
    """

    model_config = ConfigDict(frozen=True)

    labels: tuple[str, ...] = ()
    descriptions: Mapping[str, str | None] = {}
    options: Mapping[str, Mapping[str, str | bool | None]] = {}
    renamed: Mapping[str, str | None] = {}
    skipped: tuple[str, ...] = ()
    confirmed: tuple[str, ...] = ()
    trials: tuple[Trial, ...] = ()
    drafts: Mapping[str, Draft] = {}


@dataclass(frozen=True)
class Row:
    """A line of the examples file. It is written back as it came unless its example changes."""

    example: Example
    line: str

    @classmethod
    def of(cls, example: Example) -> Self:
        return cls._from_record(_record(example))

    def showing(self, example: Example) -> Self:
        """With this example's spans and intent, and all other keys as they were, those of unmoved spans too."""
        if (example.spans, example.intent) == (self.example.spans, self.example.intent):
            return self
        old, new = json.loads(self.line), _record(example)
        kept: dict[str, Any] = old if isinstance(old, dict) else {}
        gave_tags = kept.get("spans") is None and first_key(kept, TOKEN_KEYS)
        outdated = ("ents", first_key(kept, TAG_KEYS) if gave_tags else None)  # other ways to give the spans
        kept = {key: value for key, value in kept.items() if key not in outdated}
        old_spans = kept["spans"] if isinstance(kept.get("spans"), list) else []
        by_extent = {(span["start"], span["end"]): span for span in old_spans if isinstance(span, dict)}
        spans = [by_extent.get((span["start"], span["end"]), {}) | span for span in new["spans"]]
        record = kept | {"text": example.text, "spans": spans}
        if example.intent != self.example.intent:
            record["intent"] = example.intent or None
        return self._from_record(record)

    @classmethod
    def _from_record(cls, record: Mapping[str, Any]) -> Self:
        return cls(to_example(record), visible(json.dumps(record, ensure_ascii=False)))


@dataclass(frozen=True)
class Work:
    """An example is known by its text."""

    rows: tuple[Row, ...] = ()
    notes: Notes = field(default_factory=Notes)

    @property
    def lesson(self) -> Self:
        """The part that the tagger learns from."""
        return self.noting(skipped=(), confirmed=(), trials=(), drafts={})

    def draft_of(self, text: str) -> Draft | None:
        return self.notes.drafts.get(digest(text))

    def with_draft(self, text: str, draft: Draft | None) -> Self:
        key = digest(text)
        others = {other: kept for other, kept in self.notes.drafts.items() if other != key}
        return self.noting(drafts=others | ({key: draft} if draft else {}))

    def with_example(self, example: Example) -> Self:
        if all(row.example.text != example.text for row in self.rows):
            return replace(self, rows=(*self.rows, Row.of(example)))
        rows = (row.showing(example) if row.example.text == example.text else row for row in self.rows)
        return replace(self, rows=tuple(rows))

    def without_example(self, text: str) -> Self:
        return replace(self, rows=tuple(row for row in self.rows if row.example.text != text))

    def relabelled(self, renamed: Mapping[str, str | None]) -> Self:
        rows = tuple(row.showing(relabelled(row.example, renamed)) for row in self.rows)
        drafts = {
            key: draft.model_copy(update={"spans": draft.spans and _relabelled_spans(draft.spans, renamed)})
            for key, draft in self.notes.drafts.items()
        }
        return replace(self, rows=rows).noting(drafts=drafts)

    def noting(self, **notes: object) -> Self:
        return replace(self, notes=self.notes.model_copy(update=notes))


def relabelled(example: Example, renamed: Mapping[str, str | None]) -> Example:
    return replace(example, spans=_relabelled_spans(example.spans, renamed))


def _relabelled_spans(spans: tuple[Span, ...], renamed: Mapping[str, str | None]) -> tuple[Span, ...]:
    """A span whose label becomes None is dropped."""
    return tuple(span._replace(label=name) for span in spans if (name := renamed.get(span.label, span.label)))


def text_key(text: str) -> str:
    """The same for all copies of a text."""
    return digest(copy_key(text))


def example_key(example: Example) -> str:
    return digest(json.dumps([example.text, example.spans]))


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def _record(example: Example) -> dict[str, Any]:
    record: dict[str, Any] = json.loads(
        json_rows.write_lines([replace(example, domain=example.intent or DEFAULT_DOMAIN)])
    )
    return record
