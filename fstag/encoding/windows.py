"""Cutting a long text into windows that the encoder can take."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from fstag.core.words import Offsets
from fstag.encoding.sentences import sentence_starts

# Where a sentence needs several windows, each has up to this part of its words, and of its pieces, as context on
# either side of those that it keeps.
_CONTEXT_WORDS_PART = 6
_CONTEXT_PIECES_PART = 4


class Window(NamedTuple):
    """Words `start:end` are encoded together. Only `keep_start:keep_end` are used; the rest is their context."""

    start: int
    keep_start: int
    keep_end: int
    end: int


def most_word_pieces(max_pieces: int) -> int:
    """With no more pieces than this in a word, every window has room for one beside its context."""
    return max_pieces // _CONTEXT_PIECES_PART


def plan_windows(
    text: str,
    words: Sequence[Offsets],
    piece_counts: Sequence[int],
    max_words: int,
    max_pieces: int,
    sees_line_breaks: bool = False,
) -> list[Window]:
    """Windows whose kept parts cover each word once.

    This is for a text that is too long for one. Support sets are sentences, so it is encoded sentence by sentence too.
    A wrong guess at a sentence's end loses only context: the CRF runs over the whole text, and a span may cross it.
    """
    pieces_before = [0, *accumulate(piece_counts)]

    def reach(origin: int, limit: int, word_budget: int, piece_budget: int) -> int:
        """How far from `origin` towards `limit`, in either direction, the budgets go."""
        step, position = (1 if limit > origin else -1), origin
        while position != limit and abs(position - origin) < word_budget:
            if abs(pieces_before[position + step] - pieces_before[origin]) > piece_budget:
                break
            position += step
        return position

    context = max_words // _CONTEXT_WORDS_PART, max_pieces // _CONTEXT_PIECES_PART
    windows = []
    for first, last in pairwise([0, *sentence_starts(text, words, sees_line_breaks), len(words)]):
        kept = first
        while kept < last:
            start = reach(kept, first, *context)
            end = reach(start, last, max_words, max_pieces)
            keep_end = end if end == last else max(kept + 1, reach(end, kept, *context))
            windows.append(Window(start, kept, keep_end, end))
            kept = keep_end
    return windows
