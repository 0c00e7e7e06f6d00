"""Rows from corpora that come as tokens. Spans given to these functions count tokens."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from fstag.core.examples import Span
from fstag.core.words import Offsets
from recipes.sources.rows import ENGLISH, Row, make_row

TREEBANK_ESCAPES = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
    **{"``": '"', "''": '"'},
}
JOINS_NEXT = ("(", "[", "{", "$", "£", "“", "‘")
JOINS_PREVIOUS = re.compile(r"[,.;:!?%)\]}”’]|\.\.\.|['’](s|re|ve|ll|d|m)|n['’]t", re.IGNORECASE)
OPENING_QUOTES, CLOSING_QUOTES = ("``", "`"), ("''", "'")
STRAY_BLANK = re.compile(
    r"""(?<=[\s($]) \s
    | \s (?= [,.;:!?)%] (?:\s|$) | ['’](?:s|re|ve|ll|d|m)\b | n['’]t\b )""",
    re.VERBOSE,
)
WRITTEN_WITHOUT_BLANKS = ("ja", "zh")


def token_row(
    tokens: Sequence[str],
    spans: Iterable[Span],
    domain: str,
    language: str = ENGLISH,
    glue: Sequence[str] = (),
    directed_quotes: bool = False,
) -> Row:
    """A row whose spacing is restored by rule, and so is sometimes wrong.

    Args:
        glue: Tokens that join both neighbours, such as the hyphens that a corpus cut out of words.
        directed_quotes: The corpus opens a quotation with backticks and closes it with apostrophes.
    """
    blank = "" if language in WRITTEN_WITHOUT_BLANKS else " "
    text, offsets = _join(tokens, glue, blank, directed_quotes)
    return make_row(text, character_spans(spans, offsets), domain, language)


def aligned_row(text: str, tokens: Sequence[str], spans: Iterable[Span], domain: str, language: str = ENGLISH) -> Row:
    """A row with the corpus's own text, or with restored spacing if the tokens do not spell that text."""
    offsets, position = [], 0
    for token in tokens:
        start = text.find(token, position)
        if start < 0 or text[position:start].strip():
            return token_row(tokens, spans, domain, language)
        position = start + len(token)
        offsets.append((start, position))
    return make_row(text, character_spans(spans, offsets), domain, language)


def without_stray_blanks(row: Row) -> Row:
    """The row less the blanks that a tokenizer left round its punctuation."""
    strays = [match.start() for match in STRAY_BLANK.finditer(row.text)]
    spans = [
        Span(start - bisect_left(strays, start), end - bisect_left(strays, end), label)
        for start, end, label in row.spans
    ]
    return make_row(STRAY_BLANK.sub("", row.text), spans, row.domain, row.language)


def character_spans(spans: Iterable[Span], offsets: Sequence[Offsets]) -> list[Span]:
    return [Span(offsets[start][0], offsets[end - 1][1], label) for start, end, label in spans]


def _join(tokens: Sequence[str], glue: Sequence[str], blank: str, directed_quotes: bool) -> tuple[str, list[Offsets]]:
    text, offsets = "", []
    previous_joins, inside_quotes = True, False
    for written in tokens:
        token = TREEBANK_ESCAPES.get(written, written).strip()
        if not token:
            offsets.append((len(text), len(text)))
            continue
        if directed_quotes and written in OPENING_QUOTES + CLOSING_QUOTES:
            joins_previous, joins_next = written in CLOSING_QUOTES, written in OPENING_QUOTES
        elif token == '"':
            joins_previous, joins_next = inside_quotes, not inside_quotes
            inside_quotes = not inside_quotes
        elif token in glue:
            joins_previous = joins_next = True
        else:
            ends_possessive = token == "s" and text.endswith(("’", "'"))
            joins_previous, joins_next = ends_possessive or bool(JOINS_PREVIOUS.fullmatch(token)), token in JOINS_NEXT
        if not (previous_joins or joins_previous):
            text += blank
        offsets.append((len(text), len(text) + len(token)))
        text += token
        previous_joins = joins_next
    return text, offsets
