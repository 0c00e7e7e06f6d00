"""Rows from whole documents with offsets, such as those annotated in brat."""

import re
from collections.abc import Iterator, Sequence

from fstag.core.examples import Span
from recipes.sources.clones import Clone
from recipes.sources.labels import Namer
from recipes.sources.rows import ENGLISH, Row, make_row, shifted

LINE_END = re.compile(r"\n+")
SENTENCE_END = re.compile(
    r"""\n+
    | (?<=[a-z0-9)"”][.!?])
      (?<!\b[A-Z][a-z]\.) (?<!Fig\.) (?<!Mrs\.) (?<![ ]al\.) (?<!e\.g\.) (?<!i\.e\.)  # not after an abbreviation
      [ ]+ (?=[A-Z"“])""",
    re.VERBOSE,
)
# Where a sentence may end in "[12]." or "5%.", and a single letter or digit before a full stop ends none.
TECHNICAL_SENTENCE_END = re.compile(
    r"""\n+
    | (?<=[a-z0-9)\]"%]{2}[.!?])
      (?<!\bal\.) (?<!Fig\.) (?<!\bvs\.)
      [ ]+ (?=[A-Z"])""",
    re.VERBOSE,
)
BRAT_MENTION = re.compile(r"T\d+\t(?P<type>\S+) (?P<offsets>[\d ;]+)\t(?P<quote>.*)")
UNRELIABLE = ""  # The label of a span that cannot be trusted. Its row is dropped, lest it teach that nothing is there.


def cut(
    text: str, spans: Sequence[Span], domain: str, boundary: re.Pattern[str], language: str = ENGLISH
) -> Iterator[Row]:
    """Cut a document into rows at each boundary that is not inside a span."""
    gaps = [match.span() for match in boundary.finditer(text)] + [(len(text), len(text))]
    start = 0
    for end, next_start in gaps:
        if any(span.start < end and span.end > next_start for span in spans):
            continue
        inside = [span for span in spans if start <= span.start < next_start]
        if all(span.label != UNRELIABLE for span in inside):
            yield make_row(text[start:end], shifted(inside, -start), domain, language)
        start = next_start


def brat_rows(
    clone: Clone, folders: Sequence[str], domain: str, namer: Namer, boundary: re.Pattern[str] = LINE_END
) -> Iterator[Row]:
    """The rows of the folders' pairs of .txt and .ann files."""
    for name in clone.find(*(f"{folder}/*.ann" for folder in folders)):
        annotations, saved = clone.text(name), clone.text(name.removesuffix(".ann") + ".txt")
        # Some corpora count CRLF as one character: take the reading that agrees with more of the mentions.
        readings = {text: _brat_spans(text, annotations, namer) for text in (saved, saved.replace("\r\n", "\n"))}
        text = max(readings, key=lambda text: sum(span.label != UNRELIABLE for span in readings[text]))
        yield from cut(text, readings[text], domain, boundary)


def _brat_spans(text: str, annotations: str, namer: Namer) -> list[Span]:
    """The mentions. One is unreliable if it skips words, or if its offsets disagree with the text that it quotes."""
    spans = []
    for mention in filter(None, map(BRAT_MENTION.match, annotations.split("\n"))):
        if label := namer(mention["type"]):
            start, *_, end = map(int, re.findall(r"\d+", mention["offsets"]))
            agrees = text[start:end].split() == mention["quote"].split()
            spans.append(Span(start, end, label if agrees else UNRELIABLE))
    return spans
