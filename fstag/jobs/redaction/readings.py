r"""A text as a person would read it: each string of any JSON in it by itself, and escapes such as `\n` spelled out.

Replacements are made within one reading and around whole escapes, so JSON stays valid.
"""

import html
import json
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from urllib.parse import unquote

import regex

from fstag.core.words import Offsets, label_words
from fstag.jobs.redaction.hits import Part

_LONGEST_FIELD = 200  # characters; a longer text speaks for itself, without its key
_JSON_DEPTH = 3  # of JSON that is held in a string of other JSON

_Searched = bool | frozenset[str]

_STRING = r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[\dA-Fa-f]{4})*+"'
_JSON_START = regex.compile(r'\{\s*+"|\[\s*+["{\[]')
_JSON_TOKEN = regex.compile(
    rf"\s*+(?:(?P<key>{_STRING})\s*+:|(?P<string>{_STRING})|(?P<number>-?\d++(?:\.\d++)?(?:[eE][-+]?\d++)?)"
    r"|(?P<open>[{\[])|(?P<close>[}\]])|,|true|false|null|NaN|-?Infinity)"
)
_JSON_ESCAPE = r'\\u[dD][89abAB][\dA-Fa-f]{2}\\u[dD][c-fC-F][\dA-Fa-f]{2}|\\u[\dA-Fa-f]{4}|\\["\\/bfnrt]'
_NEXT_BYTE = r"%[89ABab][\dA-Fa-f]"
_WEB_ESCAPE = (
    rf"%[2-7][\dA-Fa-f]|%0[9ADad]|%[CDcd][\dA-Fa-f]{_NEXT_BYTE}|%[Ee][\dA-Fa-f](?:{_NEXT_BYTE}){{2}}"
    r"|&(?:#\d{1,7}|#[xX][\dA-Fa-f]{1,6}|[A-Za-z]{2,8});"
)
_WINDOWS_PATH = r"(?<!\w)[A-Za-z]:\\(?!\\|n\p{Lu})\S*+|(?<![^\s\\])[\w.]*+\\[^\\/\"nrtu\s]\S*+"
_JSON_ESCAPES = regex.compile(_JSON_ESCAPE)
_ESCAPES_IN_A_STRING = regex.compile(_WEB_ESCAPE)
_ESCAPES_IN_PROSE = regex.compile(rf"(?:{_WINDOWS_PATH})(*SKIP)(*FAIL)|(?!\\[bf]){_JSON_ESCAPE}|{_WEB_ESCAPE}")


@dataclass(frozen=True)
class _Decoded:
    """A stretch of another text, with one character in place of each escape.

    Args:
        source: What it is a stretch of, unless that is the part's own text.
        escapes: The positions of those characters.
        saved: How many characters the first n escapes save, from n = 0.
    """

    text: str
    source: "_Decoded | None" = None
    start: int = 0
    escapes: tuple[int, ...] = ()
    saved: tuple[int, ...] = (0,)

    def place(self, position: int) -> int:
        """Where a position lies in the part's own text."""
        above = self.start + position + self.saved[bisect_left(self.escapes, position)]
        return above if self.source is None else self.source.place(above)

    def decoded(self, start: int, end: int, escape: regex.Pattern[str]) -> "_Decoded":
        pieces, positions, savings = [], [], []
        taken, length = start, 0
        for match in escape.finditer(self.text, start, end):
            if len(character := _unescaped(match[0])) == 1:
                pieces += [self.text[taken : match.start()], character]
                positions.append(length + match.start() - taken)
                savings.append(len(match[0]) - 1)
                taken, length = match.end(), positions[-1] + 1
        text = "".join([*pieces, self.text[taken:end]])
        return _Decoded(text, self, start, tuple(positions), tuple(accumulate(savings, initial=0)))


@dataclass(frozen=True)
class Reading:
    """A stretch of one part.

    Args:
        text: The stretch, after its key if it has one, as in "date of birth: 1984-03-02".
        first: Where the stretch begins in `text`.
        is_key: It is a key of some JSON. Those are no prose, so the model is not asked about them.
        quote: What a replacement needs around it, because the stretch is a number of some JSON.
    """

    text: str
    first: int
    searched: bool
    decoded: _Decoded
    is_key: bool = False
    quote: str = ""

    def place(self, start: int, end: int) -> Offsets:
        """Where a stretch of this reading lies in its part."""
        return self.decoded.place(start - self.first), self.decoded.place(end - self.first)


def read(part: Part) -> list[Reading]:
    """In text order."""
    whole = _Decoded(part.text)
    if part.label is not None:
        return [Reading(part.text, 0, True, whole)]
    return [reading for reading in _readings(whole, part.key, part.searched, 0) if reading.decoded.text.strip()]


def _readings(source: _Decoded, key: str | None, searched: _Searched, depth: int) -> Iterator[Reading]:
    escapes = _ESCAPES_IN_A_STRING if depth else _ESCAPES_IN_PROSE
    taken = 0
    for tokens in _json_values(source.text) if depth < _JSON_DEPTH else ():
        yield _reading(source.decoded(taken, tokens[0].start(), escapes), None, searched)
        yield from _json_readings(source, tokens, key, searched, depth)
        taken = tokens[-1].end()
    yield _reading(source.decoded(taken, len(source.text), escapes), None if taken else key, searched)


def _json_readings(
    source: _Decoded, tokens: list[regex.Match[str]], key: str | None, searched: _Searched, depth: int
) -> Iterator[Reading]:
    outer = []
    for token in tokens:
        if token["open"]:
            outer.append((key, searched))
        elif token["close"]:
            key, searched = outer.pop()
        elif token["key"]:
            name = source.decoded(token.start("key") + 1, token.end("key") - 1, _JSON_ESCAPES)
            key, searched = name.text, outer[-1][1]
            yield Reading(key, 0, searched is True, name, is_key=True)
            if isinstance(searched, frozenset) and key in searched:
                searched = True
        elif token["string"]:
            string = source.decoded(token.start("string") + 1, token.end("string") - 1, _JSON_ESCAPES)
            yield from _readings(string, key, searched, depth + 1)
        elif token["number"]:
            quote = "\\" * (2**depth - 1) + '"'
            yield _reading(source.decoded(*token.span("number"), _JSON_ESCAPES), key, searched, quote)


def _reading(decoded: _Decoded, key: str | None, searched: _Searched, quote: str = "") -> Reading:
    is_field = key and len(key) + len(decoded.text) <= _LONGEST_FIELD
    lead = f"{label_words(key)}: " if key and is_field else ""
    return Reading(lead + decoded.text, len(lead), searched is True, decoded, quote=quote)


def _json_values(text: str) -> Iterator[list[regex.Match[str]]]:
    """The tokens of each object or list. One that breaks off, as in a log that cuts its lines, counts up to there."""
    position = 0
    while opening := _JSON_START.search(text, position):
        tokens: list[regex.Match[str]] = []
        depth, position = 0, opening.start()
        while (depth or not tokens) and (token := _JSON_TOKEN.match(text, position)):
            tokens.append(token)
            depth += bool(token["open"]) - bool(token["close"])
            position = token.end()
        if not depth:
            yield tokens
        elif strings := [index for index, token in enumerate(tokens) if token["string"]]:
            yield tokens[: strings[-1] + 1]


def _unescaped(escape: str) -> str:
    if escape.startswith("\\"):
        return str(json.loads(f'"{escape}"'))
    if escape.startswith("&"):
        return html.unescape(escape)
    character = unquote(escape)
    return character if character.isalnum() or character in "@.-_/:=?&" else "+"  # a blank would end the URL
