"""From a text's tokens to the words, marks and shapes that the rules are written in."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from fstag.values import locales
from fstag.values.context import Context
from fstag.values.grammar import DIGIT, Terminals, shapes_under, symbols_under, values_of
from fstag.values.words import common, english, german, spanish
from fstag.values.words.tables import Table, entries

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, where each character is a token
_NO_LETTER = f"\\W\\d_²³¼-¾⅐-⅞{UNSPACED}"
_TOKEN = re.compile(rf"\d+|[^{_NO_LETTER}](?:[^{_NO_LETTER}]|[\u0300-\u036f])*|\S")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_MARKS = str.maketrans("‐‑‒–—−’‘´`“”″′", "------''''\"\"\"'")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_LONGEST_WORD = 120

_TABLES = {"en": english.WORDS, "de": german.WORDS, "es": spanish.WORDS}
_WRITE_NUMBERS_AS_ONE_WORD = ("de", "es")
_FROM_CLDR = {
    "MONTH": locales.months,
    "WEEKDAY": locales.weekdays,
    "date_word": locales.date_words,
    "DAY_PART": locales.halves_of_day,
    "CURRENCY": locales.currency_names,
    "MEASURE": locales.measures,
    "TIME_UNIT": locales.time_units,
}
_MAY_END_IN_A_STOP = {"MONTH", "WEEKDAY", "CURRENCY", "MEASURE", "TIME_UNIT", "SHORT_SCALE", "DAY_PART", "date_word"}


class Token(NamedTuple):
    key: str
    start: int
    end: int


def tokenise(text: str) -> list[Token]:
    return [Token(_key(match[0][:_LONGEST_WORD]), *match.span()) for match in _TOKEN.finditer(text)]


@lru_cache(maxsize=20_000)
def _key(token: str) -> str:
    """Without letter case and accents, and with one form of each mark."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", token.translate(_PLAIN_MARKS))).casefold()


@dataclass(slots=True)
class _Phrase:
    """A node in the tree of phrases."""

    meanings: dict[str, Any] = field(default_factory=dict)  # by symbol
    cased: dict[str, dict[str, Any]] = field(default_factory=dict)  # the meanings of exact spellings, such as Mb and MB
    longer: dict[str, "_Phrase"] = field(default_factory=dict)


class Lexicon:
    """The words of one locale that the rules under `root` use."""

    def __init__(self, root: str, locale: str) -> None:
        self._root = root
        self._symbols = symbols_under(root)
        self._phrases = _Phrase()
        self.words: set[str] = set()
        language = locale.partition("_")[0]
        self._add_table(_TABLES.get(language, {}))
        self._add_table(common.WORDS)
        self._add_table(common.CASED_WORDS, cased=True)
        for symbol in sorted(self._symbols):
            if not symbol[0].isalpha():
                self._add(symbol, None, symbol)
            if symbol in _FROM_CLDR:
                for value, name in _FROM_CLDR[symbol](locale):
                    name = name.rstrip(".") or name
                    self._add(symbol, value, name, cased=symbol == "WEEKDAY" and len(name) <= 2)  # "So", and not "so"
        if "CURRENCY" in self._symbols:
            self._add_table(common.MONEY_WORDS)
            for code, name in locales.currency_codes():
                self._add("CURRENCY", code, name, cased=True)

        self._compound_part: re.Pattern[str] | None = None
        if language in _WRITE_NUMBERS_AS_ONE_WORD:
            parts = [key for key, phrase in self._phrases.longer.items() if "NUMBER_WORD" in phrase.meanings]
            part = "|".join(sorted(parts, key=len, reverse=True))
            # The look ahead keeps "eineinhalb" from beginning with "eine".
            self._compound_part = re.compile(f"(?:(?<=.)(?:und|i))?({part})(?=$|(?:und|i)?(?:{part}))")

    def _add_table(self, table: Table, cased: bool = False) -> None:
        for symbol, value, spelling in entries(table, self._symbols):
            self._add(symbol, value, spelling, cased)

    def _add(self, symbol: str, value: Any, spelling: str, cased: bool = False) -> None:
        """The first meaning that a phrase is given under a symbol stays."""
        phrase = self._phrases
        for token in tokenise(spelling):
            phrase = phrase.longer.setdefault(token.key, _Phrase())
            self.words.add(token.key)
        (phrase.cased.setdefault(spelling, {}) if cased else phrase.meanings).setdefault(symbol, value)
        if (without_umlauts := spelling.translate(_UMLAUTS)) != spelling:
            self._add(symbol, value, without_umlauts, cased)

    def knows(self, word: str) -> bool:
        return word in self.words or bool(self._number_compound(word))

    def runs(
        self, text: str, tokens: list[Token], context: Context, loose: bool
    ) -> Iterator[tuple[int, list[Terminals]]]:
        """Each run of known tokens, with the index of its first. An unknown token gives an empty run."""
        shapes = shapes_under(self._root, loose)
        run: list[Terminals] = []
        first = reach = 0
        for index, token in enumerate(tokens):
            found = list(self._words(text, tokens, index)) if self.knows(token.key) else []
            for pattern, shape in shapes.get(DIGIT if token.key[:1].isdecimal() else token.key[:1], ()):
                if (match := pattern.match(text, token.start)) and (end := _token_after(tokens, index, match)):
                    found += [(shape.symbol, value, end) for value in values_of(shape.build, context, match.groups())]
            if not found and index >= reach:
                yield first, run
                first, run = index + 1, []
                continue
            terminals: Terminals = {}
            for symbol, value, end in found:
                terminals.setdefault(symbol, []).append((value, end - first))
                reach = max(reach, end)
            run.append(terminals)
        yield first, run

    def _words(self, text: str, tokens: list[Token], start: int) -> Iterator[tuple[str, Any, int]]:
        phrase = self._phrases.longer.get(tokens[start].key)
        if phrase is None and (parts := self._number_compound(tokens[start].key)):
            yield "NUMBER_WORD", parts, start + 1
        end = start + 1
        while phrase is not None:
            meanings = phrase.meanings
            if phrase.cased:
                meanings = meanings | phrase.cased.get(text[tokens[start].start : tokens[end - 1].end], {})
            following = tokens[end].key if end < len(tokens) else ""
            for symbol, value in meanings.items():
                yield symbol, value, end
                if following == "." and symbol in _MAY_END_IN_A_STOP and tokens[end - 1].key[-1:].isalpha():
                    yield symbol, value, end + 1
            phrase, end = phrase.longer.get(following), end + 1

    def _number_compound(self, word: str) -> tuple[Any, ...]:
        """The number words in one such as "dreihundertzwölf"."""
        parts: tuple[Any, ...] = ()
        position = 0
        while self._compound_part and (match := self._compound_part.match(word, position)) and match[1]:
            parts += self._phrases.longer[match[1]].meanings["NUMBER_WORD"]
            position = match.end()
        return parts if position == len(word) else ()


def _token_after(tokens: list[Token], start: int, match: re.Match[str]) -> int | None:
    """None if the match ends within a token."""
    for index in range(start, len(tokens)):
        if tokens[index].end >= match.end():
            return index + 1 if tokens[index].end == match.end() else None
    return None


@lru_cache(maxsize=256)
def lexicon(root: str, locale: str) -> Lexicon:
    return Lexicon(root, locale)
