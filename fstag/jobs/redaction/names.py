"""People's names: where one begins and ends, and how else it may be written."""

from collections.abc import Iterator

import regex

from fstag.core.words import Offsets
from fstag.jobs.redaction.vocabulary import NO_NAMES, ORDINARY, PARTICLES, TITLES, is_common
from fstag.jobs.redaction.wholes import identity

_MOST_WORDS = 6  # in one name
_SHORTEST_JOINED = 5  # letters in a spelling such as "mlopez"

_WORD = r"[\p{L}\p{M}]++(?:['’](?!s\b)[\p{L}\p{M}]{2,}+)?"
_WORDS = regex.compile(_WORD)
_PLAIN = regex.compile(r"(?:[\p{L}\p{M}\s,'’_\-]|\.(?!\p{Ll}))++")
_CAPITALISED = r"\p{Lu}[\p{L}\p{M}]*+(?:['’]\p{Lu}[\p{L}\p{M}]++)?"
_PARTICLE = "|".join(sorted(PARTICLES))
_GAP = rf"(?:-|[ \u00a0](?:(?:{_PARTICLE}) ){{0,2}}|(?<=\b\p{{Lu}})\. ?)"
_NEXT_WORD = regex.compile(rf"{_GAP}(?P<word>{_CAPITALISED})(?![\w@:=])")
_INITIALS_BEFORE = regex.compile(r"(?r)(?<![\w.])(?:\p{Lu}\. ?){1,3}")
_WORD_BEFORE = regex.compile(r"(?r)(?<![\w'’])(?P<word>(?:\p{Lu}['’])?\p{Lu}[\p{L}\p{M}]+)(?:-|(?P<blank> ))")
_BETWEEN_NAMES = regex.compile(rf" (?:and|or|und|et|&) |[/;|]|(?<=\p{{L}}{{2}})(?<!\b(?i:{'|'.join(TITLES)}|st))\. ")
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?:\n])[\W\d_]{0,8}")


def name_words(name: str) -> list[str]:
    """Without titles."""
    return [word for word in _WORDS.findall(name) if word.casefold() not in TITLES]


def is_plain(name: str) -> bool:
    """Whether it is a name as such, and not, say, an e-mail address that holds one."""
    return _PLAIN.fullmatch(name) is not None and bool(name_words(name))


def may_be_name(value: str) -> bool:
    """Where a name is expected, "He" is one and "President" is not."""
    return any(len(word) > 1 and word[0].isupper() and word.casefold() not in NO_NAMES for word in name_words(value))


def name_key(name: str) -> str:
    """The same for "Grace Hill" and "HILL, GRACE"."""
    return " ".join(sorted(map(identity, name_words(name)))) or identity(name)


def opens_sentence(text: str, position: int) -> bool:
    """Whether a capital there says nothing."""
    return _SENTENCE_START.match(text, 0, position) is not None


def separated(text: str, start: int, end: int) -> Iterator[Offsets]:
    """The model may take "Will and Grace" for one name."""
    for between in _BETWEEN_NAMES.finditer(text, start, end):
        yield start, between.start()
        start = between.end()
    yield start, end


def trimmed(text: str, start: int, end: int) -> Offsets | None:
    """Without the marks, titles and ordinary words at its ends, as in "Dear Mr Okafor,". None if that is all."""
    words = list(_WORDS.finditer(text, start, end))
    telling = [index for index, word in enumerate(words) if word[0].casefold() not in ORDINARY]
    if not telling:
        return None
    first, last = telling[0], telling[-1]
    while first and _belongs(words[first - 1][0]):
        first -= 1
    while last + 1 < len(words) and _belongs(words[last + 1][0]) and words[last + 1][0][0].isupper():
        last += 1
    return words[first].start(), words[last].end()


def completed(text: str, start: int, end: int, first: int = 0) -> Offsets:
    """With the initials and capitalised words that adjoin it, from `first` on."""
    for _ in range(_MOST_WORDS):
        following = _NEXT_WORD.match(text, end)
        if not following or not (_is_name(following["word"]) or _is_initial(text, following)):
            break
        end = following.end()
    for _ in range(_MOST_WORDS):
        before = _WORD_BEFORE.match(text, first, start)
        if before and _is_name(before["word"]) and not (before["blank"] and opens_sentence(text, before.start())):
            start = before.start()
        elif (earlier := with_initials(text, start, first)) < start:
            start = earlier
        else:
            break
    return start, end


def with_initials(text: str, start: int, first: int) -> int:
    """Where a name begins if the initials before it, from `first` on, are counted in."""
    initials = _INITIALS_BEFORE.match(text, first, start)
    return initials.start() if initials else start


def other_spellings(name: str) -> Iterator[str]:
    """Of "Maria Lopez": "Maria", "Lopez", and joined ones such as "mlopez"."""
    words = [word for word in name_words(name) if len(word) > 1 and word.casefold() not in ORDINARY]
    if len(words) > _MOST_WORDS:
        return
    yield from words
    if len(words) > 1:
        given, family = words[0], words[-1]
        joined = (given + family, family + given, given[0] + family, family + given[0], given + family[0])
        yield from (spelling for spelling in joined if len(spelling) >= _SHORTEST_JOINED)


def _belongs(word: str) -> bool:
    """Whether an ordinary word at the edge of a found name is more likely part of it, like "An" in "An Nguyen"."""
    is_short_name = len(word) <= 3 and word[0].isupper() and word.casefold() not in {*TITLES, "the", "hi", "hey", "ask"}
    return is_short_name or word.casefold() in PARTICLES


def _is_name(word: str) -> bool:
    return len(word) > 1 and not is_common(word)


def _is_initial(text: str, word: regex.Match[str]) -> bool:
    return len(word["word"]) == 1 and word["word"] != "I" and text.startswith(".", word.end())
