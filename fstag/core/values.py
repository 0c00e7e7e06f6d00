"""Finding known values in a text, in time that does not grow with their number."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Generic, TypeVar

from fstag.core.words import Offsets, split_words

Meaning = TypeVar("Meaning")
Found = tuple[range, Sequence[Meaning]]

# A curly apostrophe and Unicode's hyphens become the plain ones; a soft hyphen and the dot that İ folds to are dropped.
_PLAIN_FORMS = str.maketrans("’‐‑", "'--", "\u00ad\u0307")
# A value's word that has fewer letters is too like other words to match with this slip.
_LEAST_LETTERS_FOR_PLURAL, _LEAST_LETTERS_FOR_TYPO, _LEAST_LETTERS_FOR_WRONG_LETTER = 4, 5, 6
# These bound the work for one word.
_MOST_LETTERS_FOR_TYPO, _ALPHABET_SIZE = 30, 100
_PLURAL_ENDINGS = (("", "s"), ("y", "ies"), *((end, f"{end}es") for end in ("s", "x", "z", "ch", "sh", "o")))
_TAKEN = "\0"  # stands for a word that is no longer free, as no value holds it


class ValueIndex(Generic[Meaning]):
    """Spellings and what each means. They match whole words, whatever their letter case and the blanks between them."""

    def __init__(self) -> None:
        # Every beginning of a spelling is a key too, with no meaning, so that a search knows when to stop.
        self._meanings: dict[str, list[Meaning] | None] = {}

    def __bool__(self) -> bool:
        return bool(self._meanings)

    def add(self, spelling: str, meaning: Meaning) -> None:
        """A meaning that is added twice is found twice."""
        key, earlier = "", None
        for word in _words_of(spelling):
            key += word
            earlier = self._meanings.setdefault(key, None)
        if earlier:
            earlier.append(meaning)
        elif key:
            self._meanings[key] = [meaning]

    def meanings(self, spelling: str) -> Sequence[Meaning]:
        return self._meanings.get("".join(_words_of(spelling))) or ()

    def find(self, text: str, words: Sequence[Offsets]) -> Iterator[Found[Meaning]]:
        """From left to right, the longest matches that do not overlap, as ranges of `words`."""
        folded, start = folded_words(text, words), 0
        while start < len(folded):
            end, key = max(self._spellings_from(folded, start), default=(start + 1, ""))
            if meanings := self._meanings.get(key):
                yield range(start, end), meanings
            start = end

    def _spellings_from(self, folded: Sequence[str], start: int, key: str = "") -> Iterator[tuple[int, str]]:
        """The end and the key of each spelling that begins with `key` and goes on with the words from `start`."""
        if self._meanings.get(key):
            yield start, key
        for position in range(start, len(folded)):
            key += folded[position]
            if key not in self._meanings:
                return
            if self._meanings[key]:
                yield position + 1, key


class NearValues(Generic[Meaning]):
    """The values of an index that are one typo or one plural ending away, and never those that match exactly.

    Values with a digit and short words match only exactly. Words that are as near to one value as to another match
    neither. The variants of a text's word are looked up in the index itself, so this takes no memory of its own.

    Args:
        is_word: Whether a word, in folded case, is an ordinary one. That is no typo, so "Iceland" is not "Ireland".
    """

    def __init__(self, index: ValueIndex[Meaning], is_word: Callable[[str], bool]) -> None:
        self._index, self._is_word = index, is_word
        counts = Counter(chain.from_iterable(index._meanings))
        self._alphabet = [letter for letter, _ in counts.most_common() if letter.isalpha()][:_ALPHABET_SIZE]

    def meanings(self, spelling: str) -> Sequence[Meaning]:
        folded = _words_of(spelling)
        return () if self._index.meanings(spelling) else self._matches_from(folded, 0).get(len(folded), ())

    def find(self, text: str, words: Sequence[Offsets]) -> Iterator[Found[Meaning]]:
        """As the index does, among the words that its exact matches leave."""
        folded, start = folded_words(text, words), 0
        for exact, _ in self._index.find(text, words):
            folded[exact.start : exact.stop] = [_TAKEN] * len(exact)
        while start < len(folded):
            matches = self._matches_from(folded, start)
            end = max(matches, default=start + 1)
            if matches:
                yield range(start, end), matches[end]
            start = end

    def _matches_from(self, folded: Sequence[str], start: int) -> dict[int, Sequence[Meaning]]:
        """By where they end. A plural comes before a typo."""
        return self._corrected(folded, start, self._typos) | self._corrected(folded, start, _other_numbers)

    def _corrected(
        self, folded: Sequence[str], start: int, variants: Callable[[str], Iterable[str]]
    ) -> dict[int, Sequence[Meaning]]:
        """The values that these words spell once one of them is replaced by a variant, by where they end."""
        known, before = self._index._meanings, ""
        candidates: defaultdict[int, list[Sequence[Meaning]]] = defaultdict(list)
        for position in range(start, len(folded)):
            word = folded[position].rstrip()
            keys = (f"{before}{variant} " for variant in variants(word) if variant != word)
            for corrected in set(filter(known.__contains__, keys)):
                for end, key in self._index._spellings_from(folded, position + 1, corrected):
                    if not any(map(str.isdigit, key)):
                        candidates[end].append(known[key] or ())
            before += folded[position]
            if before not in known:
                break
        return {end: first for end, (first, *others) in candidates.items() if all(first == other for other in others)}

    def _typos(self, word: str) -> Iterator[str]:
        """What was meant, if a letter was left out, added, swapped or mistyped. The first letter must be right."""
        length = len(word)
        if not _LEAST_LETTERS_FOR_TYPO <= length + 1 <= _MOST_LETTERS_FOR_TYPO or self._is_word(word):
            return
        for cut in range(1, length + 1):
            head, tail = word[:cut], word[cut:]
            yield from (head + letter + tail for letter in self._alphabet)
            if length - 1 >= _LEAST_LETTERS_FOR_TYPO:
                yield head + tail[1:]
            if length >= _LEAST_LETTERS_FOR_TYPO:
                yield head + tail[1:2] + tail[:1] + tail[2:]
            if length >= _LEAST_LETTERS_FOR_WRONG_LETTER and tail:
                yield from (head + letter + tail[1:] for letter in self._alphabet)


def _other_numbers(word: str) -> Iterator[str]:
    """The word's possible plurals and singulars, by the regular English endings."""
    for singular, plural in _PLURAL_ENDINGS:
        if word.endswith(singular) and len(word) >= _LEAST_LETTERS_FOR_PLURAL:
            yield word.removesuffix(singular) + plural
        if word.endswith(plural) and len(stem := word.removesuffix(plural) + singular) >= _LEAST_LETTERS_FOR_PLURAL:
            yield stem


def _words_of(spelling: str) -> list[str]:
    return folded_words(spelling, split_words(spelling))


def folded_words(text: str, words: Sequence[Offsets]) -> list[str]:
    """Each word in the one form that all ways of typing it share, and a blank."""
    return [_folded(text[start:end]) + " " for start, end in words]


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", word).casefold()).translate(_PLAIN_FORMS)
