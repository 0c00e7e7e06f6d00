"""Reading a mistyped word as the one that was meant. To an encoder, "cancle" is nothing like "cancel"."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from string import ascii_lowercase

import regex

from fstag.jobs.intents.english import FRAME, FUNCTION_WORDS, words_of

_WORD = regex.compile(r"(?<![\w'’@/.-])[A-Za-z]{3,20}(?![\w'’@/-])")
_HELD_KEY = regex.compile(r"(.)\1{2,}")
# In a shorter word, a wrong letter as likely makes another word.
_LEAST_LETTERS_FOR_WRONG_LETTER = 5


class Speller:
    """
    Args:
        texts: The support's. Their words are right, and are the first choice for a word that is not.
        rank: A word's place in the encoder's vocabulary, or None. The words that are there are right too.
        common_words: The words before this place are the second choice.
    """

    def __init__(self, texts: Iterable[str], rank: Callable[[str], int | None], common_words: int) -> None:
        self._counts = Counter(word for text in texts for word, _, _ in words_of(text))
        self._rank, self._common_words = rank, common_words

    def __call__(self, text: str) -> str:
        return _WORD.sub(lambda word: self._meant(word[0].lower()) or word[0], text)

    def knows_no_word(self, text: str) -> bool:
        """True for "hjkhjkl", "???" and a rare word by itself, and false for "👍" and "42"."""
        return text.isascii() and not any(word.isdigit() or self._knows(word) for word, _, _ in words_of(text))

    def _knows(self, word: str) -> bool:
        return word in self._counts or word in FRAME or word in FUNCTION_WORDS or self._rank(word) is not None

    def _meant(self, word: str) -> str | None:
        if self._knows(word):
            return None
        near = [other for other in _one_slip_away(word) if len(other) > 1]
        if shown := [other for other in near if other in self._counts]:
            return max(shown, key=self._counts.__getitem__)
        if not self._common_words:
            return None
        ranked = [(rank, other) for other in near if (rank := self._rank(other)) is not None]
        rank, commonest = min(ranked, default=(self._common_words, None))
        return commonest if rank < self._common_words else None


def _one_slip_away(word: str) -> Iterator[str]:
    """What was meant, if a key was held, or a letter was swapped, left out, added or mistyped.

    The first letter may only be swapped, so that "deactivate" and "reactivate" stay apart.
    """
    yield from (_HELD_KEY.sub(letters, word) for letters in (r"\1\1", r"\1"))
    yield word[1] + word[0] + word[2:]
    for cut in range(1, len(word) + 1):
        head, tail = word[:cut], word[cut:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        yield from (head + letter + tail for letter in ascii_lowercase)
        yield head + tail[1:]
        if len(word) >= _LEAST_LETTERS_FOR_WRONG_LETTER:
            yield from (head + letter + tail[1:] for letter in ascii_lowercase)
