"""Finding the stretches of a text that read as a type."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fstag.core.errors import check_choice
from fstag.values.context import Context, Now, make_context
from fstag.values.grammar import Match, Parser
from fstag.values.lexicon import UNSPACED, Token, lexicon, tokenise
from fstag.values.phones import phone_candidates
from fstag.values.reading import (
    TYPES,
    Reading,
    is_worth_another_language,
    locales_to_try,
    read,
    reading_of,
    root_of,
)

# A value does not reach across cells or paragraphs. It goes on in the next line only as a wrapped sentence would.
_PASSAGE_BREAK = re.compile(r"\t| {3,}|\n[ \r]{0,2}\n|(?<=\d) ?\r?\n(?![a-z])|\n(?=[-–$€£])")
# Nor is it a part of a word or a code, such as A12, INV-2026-001 or 1.2.3.
_LETTER_OR_DIGIT = rf"[^\W{UNSPACED}]"
_WITHIN_CODE_AT_START = re.compile(rf"(?<={_LETTER_OR_DIGIT})\w|(?<=\d[.,:])\d|(?<={_LETTER_OR_DIGIT}[-/])\d")
_WITHIN_CODE_AT_END = re.compile(rf"(?<=\w){_LETTER_OR_DIGIT}|(?<=\d)[-./:,]\d|(?<=[^\W\d])['’][^\W\d]{{2}}")
_ABBREVIATION_WITH_STOPS = re.compile(r"\.\s?\w\.$")
# In "2 $20.00" and "2 EUR 20.00", the currency is the price's, and the 2 a count.
_COUNT_BEFORE_PRICE = re.compile(
    r"[\d.,]{1,12} ([$€£¥₹]|[A-Z]{2,3}\$?)(?:\d|(?<![.,]\d\d .)(?<![.,]\d\d ...) \d[\d.,]{0,12}[.,]\d\d)"
)
# These have a value, but are far more often just words: the first kind by itself, the second also after a number.
_JUST_A_WORD = re.compile(
    r"(?i:(?:the |an? )?(?:first|second|half|quarter|single)|un[oa]?|medi[oa]|cuarto|(?:ein|halb)(?:e[mnrs]?)?"
    r"|(?:sat|sun|wed|mon|mar|so|do|di|mi|mo|fr|sa|ma|za|zo|dom|ter|qui|seg|sex|ven|mer)\.?)"
    r"|.* (?:in|p|c|sat|sun|won|can|set)\.?"
)


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    reading: Reading


def find_values(text: str, type: str, now: Now = None, locale: str | None = None) -> list[Found]:
    """The longest stretches that read as `type`, in order. They never overlap.

    A stretch must show its type by itself, so "7" is not found as a time, though it can be read as one.
    """
    check_choice("type", type, TYPES)
    context = make_context(now, locale, text)
    if type == "phone":
        readings = (
            (start, end, read(text[start:end], type, context)) for start, end in phone_candidates(text, context)
        )
        return [Found(start, end, reading) for start, end, reading in readings if reading]

    candidates = [found for start, end in _passages(text) for found in _in_passage(text, start, end, type, context)]
    kept: list[Found] = []
    for found in sorted(candidates, key=lambda found: (found.start, -found.end)):
        if not kept or found.start >= kept[-1].end:
            kept.append(found)
    return kept


def _passages(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for gap in _PASSAGE_BREAK.finditer(text):
        yield start, gap.start()
        start = gap.end()
    yield start, len(text)


def _in_passage(text: str, start: int, end: int, type: str, context: Context) -> Iterator[Found]:
    passage, root = text[start:end], root_of(type)
    tokens = tokenise(passage)
    own, *others = (lexicon(root, locale) for locale in locales_to_try(type, context))
    foreign_words = {token.key for token in tokens} - own.words
    for words in [own, *(other for other in others if any(map(other.knows, foreign_words)))]:
        is_foreign = words is not own
        for first, terminals in words.runs(passage, tokens, context, loose=False):
            run = tokens[first : first + len(terminals)]
            if not run or (is_foreign and not is_worth_another_language(run)):
                continue
            parser = Parser(root, terminals, context, loose=False)
            index = 0
            while index < len(run):
                after, reading = _longest(passage, run, index, parser.matches(root, index))
                if reading and (not is_foreign or is_worth_another_language(run[index:after])):
                    yield Found(start + run[index].start, start + run[after - 1].end, reading)
                index = after


def _longest(text: str, run: list[Token], index: int, matches: list[Match]) -> tuple[int, Reading | None]:
    """The token after the longest match that stands free, and its reading."""
    ends = {end for _, end in matches}
    for end in sorted(ends, reverse=True):
        start, stop = run[index].start, run[end - 1].end
        ends_the_sentence = text[stop - 1] in ".," and end - 1 in ends
        if ends_the_sentence and not _ABBREVIATION_WITH_STOPS.search(text, start, stop):
            continue
        if _stands_free(text, start, stop) and not _JUST_A_WORD.fullmatch(text, start, stop):
            return end, reading_of([value for value, after in matches if after == end])
    return index + 1, None


def _stands_free(text: str, start: int, end: int) -> bool:
    count = _COUNT_BEFORE_PRICE.match(text, start)
    takes_a_currency = count is not None and end == count.end(1)
    return not (takes_a_currency or _WITHIN_CODE_AT_START.match(text, start) or _WITHIN_CODE_AT_END.match(text, end))
