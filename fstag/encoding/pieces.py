"""From words to the encoder's pieces: word by word, or as the text was written."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from tokenizers import Tokenizer

from fstag.core.words import Offsets

# A word is represented by its first pieces, so its start is enough, and that bounds the work and the cache.
_WORD_CHARACTERS = 100
_CACHED_WORDS = 20_000
# A long text is tokenized in blocks, since a tokenizer's result takes far more memory than the text.
_BLOCK_WORDS = 2048
# Stands for a line break where the tokenizer would drop it.
_PILCROW = " ¶"
# The most pieces that the blanks before a word come to: two line breaks, a byte at a time.
GAP_PIECES = 3
# Text that respelling would leave as it is, as most is: runs of visible ASCII of no great length, one blank apart.
_REGULAR = re.compile(rf"(?:[!-~]{{1,{_WORD_CHARACTERS}}}+(?: |\Z))++")


class Tokenized(NamedTuple):
    """`words` holds each word's range in `pieces`. Neighbours may share a piece, and a line break is in no word."""

    pieces: list[int]
    words: list[Offsets]


Tokenize = Callable[[str, Sequence[Offsets]], Tokenized]


class WordByWord:
    """Each word on its own, after a blank, as in the papers. Its pieces do not depend on what stands around it."""

    def __init__(self, backend: Tokenizer, word_pieces: int, unknown: int) -> None:
        self._backend, self._word_pieces, self._unknown = backend, word_pieces, unknown
        self._pieces_of = lru_cache(maxsize=_CACHED_WORDS)(self._tokenize)

    def __call__(self, text: str, words: Sequence[Offsets]) -> Tokenized:
        result = Tokenized([], [])
        for word in words:
            first = len(result.pieces)
            result.pieces.extend(self._pieces_of(_readable(text, word)))
            result.words.append((first, len(result.pieces)))
        return result

    def _tokenize(self, word: str) -> list[int]:
        pieces: list[int] = self._backend.encode(" " + word, add_special_tokens=False).ids
        return pieces[: self._word_pieces] or [self._unknown]


class AsWritten:
    """The running text, so that the encoder sees which words touch and where lines break."""

    def __init__(self, backend: Tokenizer, word_pieces: int, unknown: int) -> None:
        self._backend, self._word_pieces, self._unknown = backend, word_pieces, unknown
        with_break, without = (backend.encode(probe, add_special_tokens=False).ids for probe in ("a\n b", "a b"))
        self._line_break = "\n" if with_break != without and unknown not in with_break else _PILCROW
        # A unigram model finds "<pad>" in a user's text even when it is told to look for no special piece.
        self._special = {piece for piece, token in backend.get_added_tokens_decoder().items() if token.special}

    def __call__(self, text: str, words: Sequence[Offsets]) -> Tokenized:
        result = Tokenized([], [])
        for first in range(0, len(words), _BLOCK_WORDS):
            previous_end = words[first - 1][1] if first else None
            self._add_block(result, *self._respelled(text, words[first : first + _BLOCK_WORDS], previous_end))
        return result

    def _respelled(self, text: str, words: Sequence[Offsets], previous_end: int | None) -> tuple[str, list[Offsets]]:
        """The words with regular gaps between them, and where each now lies."""
        first, last = words[0][0], words[-1][1]
        if previous_end is None and _REGULAR.fullmatch(text, first, last):
            return " " + text[first:last], [(start + 1 - first, end + 1 - first) for start, end in words]
        parts, places, position = [], [], 0
        for word in words:
            gap = " " if previous_end is None else self._gap(text[previous_end : word[0]])
            spelling = _readable(text, word)
            parts += [gap, spelling]
            start = position + len(gap)
            position, previous_end = start + len(spelling), word[1]
            places.append((start, position))
        return "".join(parts), places

    def _gap(self, written: str) -> str:
        """Nothing, a blank, a line break or an empty line.

        A blank follows a line break too, so that a word has the same pieces wherever a line happens to wrap.
        """
        if written in ("", " "):
            return written
        line_breaks = len((written + ".").splitlines()) - 1
        return self._line_break * min(line_breaks, 2) + " " * any(map(str.isspace, written))

    def _add_block(self, result: Tokenized, spelled: str, places: list[Offsets]) -> None:
        """Each word takes the pieces of the gap before it, and then its own. It may begin inside the last piece."""
        encoding = self._backend.encode(spelled, add_special_tokens=False)
        pieces, extents = encoding.ids, encoding.offsets
        if not self._special.isdisjoint(pieces):
            pieces = [self._unknown if piece in self._special else piece for piece in pieces]
        taken, count, position = result.pieces, len(pieces), 0
        for start, end in places:
            gap_start = position
            while position < count and extents[position][1] <= start:
                position += 1
            own_start = position
            while position < count and extents[position][0] < end:
                position += 1
            taken += pieces[gap_start:own_start][:GAP_PIECES]
            shares_a_piece = own_start > 0 and extents[own_start - 1][1] > start
            first, own = len(taken) - shares_a_piece, pieces[own_start:position][: self._word_pieces]
            taken += own if own or shares_a_piece else [self._unknown]
            result.words.append((first, len(taken)))


def _readable(text: str, word: Offsets) -> str:
    """The start of the word, composed, and with a question mark for half of a UTF-16 character."""
    spelling = text[word[0] : min(word[1], word[0] + _WORD_CHARACTERS)]
    return spelling if spelling.isascii() else unicodedata.normalize("NFC", spelling).encode(errors="replace").decode()
