"""Labelled sentences, and the checks that every one of them passes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

from fstag.core import limits
from fstag.core.errors import InputError, excerpt, expect
from fstag.core.words import Offsets, has_word, offsets_in

DEFAULT_DOMAIN = "default"


class Span(NamedTuple):
    """A labelled stretch, end exclusive: in code points in an example, in words beside a tag sequence."""

    start: int
    end: int
    label: str


class ScoredSpan(NamedTuple):
    """A span, and the probability that it is right."""

    span: Span
    score: float


def likeliest_apart(spans: Iterable[ScoredSpan], length: int) -> list[ScoredSpan]:
    """From the likeliest span down, those that overlap none taken before; in text order. All end within `length`."""
    taken, chosen = bytearray(length), []
    for found in sorted(spans, key=lambda found: -found.score):
        start, end, _ = found.span
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            chosen.append(found)
    return sorted(chosen)


@dataclass(frozen=True, order=True)
class Example:
    """A labelled text.

    Args:
        spans: In text order.
        tokens: The source's own words, if it came split.
        domain: Episodes are drawn within a domain.
        intent: What the whole text is about or asks for, or "" if that is not given.
    """

    text: str
    spans: tuple[Span, ...] = ()
    tokens: tuple[str, ...] = ()
    domain: str = DEFAULT_DOMAIN
    intent: str = ""

    @property
    def labels(self) -> set[str]:
        return {span.label for span in self.spans}

    @property
    def token_offsets(self) -> list[Offsets]:
        return offsets_in(self.text, self.tokens)


def labels_of(examples: Iterable[Example]) -> list[str]:
    return sorted({span.label for example in examples for span in example.spans})


def copy_key(text: str) -> str:
    """The same for all copies of a text, whatever their letter case and blanks."""
    return "".join(text.casefold().split())


def check_text(text: object) -> str:
    checked: str = expect(text, str, "a text")
    limits.check_limit(len(checked), limits.TEXT_CHARACTERS, "characters in one text")
    return checked


def check_label_name(label: object, if_empty: str = "a label's name is empty") -> str:
    name: str = expect(label, str, "a string as a label").strip()
    if not name:
        raise InputError(if_empty)
    limits.check_limit(len(name), limits.LABEL_CHARACTERS, "characters in one label")
    return name


def check_tokens(tokens: object) -> tuple[str, ...]:
    return tuple(expect(token, str, "a word") for token in expect(tokens, list | tuple, "a list of words"))


def check_spans(text: str, spans: Iterable[Sequence[object]], keep_longest: bool = False) -> tuple[Span, ...]:
    """Validate (start, end, label) triples, trim blanks off their ends, drop repeats and sort them."""
    checked = {_check_span(text, *span) for span in spans}
    owner: list[Span | None] = [None] * (len(text) if len(checked) > 1 else 0)
    kept = []
    for span in sorted(checked, key=lambda span: (span.start - span.end, span)):
        # Longer spans come first, so any overlap touches one of this span's ends.
        other = owner and (owner[span.start] or owner[span.end - 1])
        if not other:
            owner[span.start : span.end] = [span] * (span.end - span.start)
            kept.append(span)
        elif not keep_longest:
            raise InputError(
                f"the spans {_describe(text, other)} and {_describe(text, span)} overlap; remove one, or read the "
                "examples with keep_longest=True (--keep-longest)"
            )
    return tuple(sorted(kept))


def make_example(
    text: object, spans: Iterable[Sequence[object]], tokens: Sequence[str] = (), keep_longest: bool = False
) -> Example:
    checked = check_text(text)
    return Example(checked, check_spans(checked, spans, keep_longest), tuple(tokens))


def _check_span(text: str, start: object, end: object, label: object) -> Span:
    first, last = (int(expect(offset, Integral, "a whole number as a span's offset")) for offset in (start, end))
    name = check_label_name(label, f"the span ({first}, {last}) has an empty label")
    if first >= last:
        raise InputError(f"the span ({first}, {last}) must end after it starts")
    if first < 0 or last > len(text):
        hint = "; offsets count code points, not UTF-16 units" if max(text, default="") > "\uffff" else ""
        raise InputError(f"the span ({first}, {last}) lies outside the text of {len(text)} characters{hint}")
    if not has_word(text, first, last):
        raise InputError(f"the span ({first}, {last}) covers only blanks")
    value = text[first:last]
    return Span(last - len(value.lstrip()), first + len(value.rstrip()), name)


def _describe(text: str, span: Span) -> str:
    return f"{excerpt(text[span.start : span.end])} ({span.start}, {span.end}, {excerpt(span.label)})"
