"""The little that is known of English beside the encoder. Stored checkpoints' results depend on these lists."""

from collections.abc import Iterable, Iterator

import regex

_WORD = regex.compile(r"\w+(?:['’]\w+)*")


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# They wrap a request and say nothing of what it is: "hi, I would just like to".
FRAME = _words(
    """can could did do does gonna hello hey hi i i'd i'll i'm id im just kindly let let's like may me might must need
    ok okay please pls plz shall should sorry thank thanks to u us wanna want we we'd will would you"""
)
# They begin the name of a thing.
DETERMINERS = _words("a all an another any her his my one our some that the their these this those three two your")
FUNCTION_WORDS = DETERMINERS | _words(
    """about again am and are at back be been but by can can't could did didn't do does doesn't don't down for from
    had has hasn't have haven't he how i i'd i'll i'm i've id if in is it it's its just long many may me might much
    must no not now of off on or out over please shall she should so still them there they to up us was we we'd were
    what what's when where which who why will with won't would yet you"""
)
# They may stand around an answer: "um, let's say at 7 please".
AROUND_ANSWERS = _words(
    """about actually am around at be by er for from guess hmm how i i'm in is it it's its just let's lets make maybe
    of ok okay on or perhaps please pls plz probably say so thank thanks that that's think to uh um us well would
    you"""
)
# Frequent in English, and rare in other languages.
_TELLING = _words(
    """and are bye can does from hello how i'd i'm it my need off please thank thanks that the there this want what
    when where with yes you your"""
)
_LEAST_TELLING_SHARE = 0.05


def words_of(text: str) -> Iterator[tuple[str, int, int]]:
    """Each word in lower case and with a plain apostrophe, and where it lies."""
    return ((word[0].lower().replace("’", "'"), *word.span()) for word in _WORD.finditer(text))


def leading_words(text: str) -> Iterator[tuple[str, int, int]]:
    """The words that neither frame a request nor name a thing: "cancel" and "now" in "please cancel the pizza now"."""
    names_a_thing = False
    for word, start, end in words_of(text):
        names_a_thing = word in DETERMINERS or (names_a_thing and word not in FUNCTION_WORDS)
        if not names_a_thing and word not in FRAME:
            yield word, start, end


def is_english(texts: Iterable[str]) -> bool:
    words = [word for text in texts for word, _, _ in words_of(text)]
    return sum(word in _TELLING for word in words) > _LEAST_TELLING_SHARE * len(words)
