"""Passages as the encoder's rows, with the links that lead from pieces back to words."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstag.encoding.passages import Passage, PassageKey, PieceSplitter


class PieceArrays(NamedTuple):
    """Encoder input. A word's vector is the mean of the pieces that are linked to it."""

    input_ids: NDArray[np.int64]  # (rows, pieces)
    attention_mask: NDArray[np.bool_]  # (rows, pieces)
    token_type_ids: NDArray[np.int64]  # (rows, pieces); for a model that reads word shapes, those
    links: NDArray[np.int64]  # (links, 3): a row, a place in it, and a word's number
    lengths: NDArray[np.int64]  # (passages,), in words


class PieceTable:
    """Collects encoder rows, and numbers the words that they give."""

    def __init__(self, splitter: PieceSplitter) -> None:
        self._splitter = splitter
        self._rows: list[tuple[list[int], list[int]]] = []  # pieces and their token types
        self._links: list[int] = []  # three numbers for each
        self._lengths: list[int] = []
        self._word_count = 0
        self._first_words: dict[PassageKey, int] = {}
        self._summaries: dict[PassageKey, int] = {}

    def add(self, passage: Passage) -> range:
        """Encode a passage alone, once however often it is added. Returns the numbers of its kept words."""
        if passage.key not in self._first_words:
            self._first_words[passage.key] = first = self._reserve(len(passage.words))
            self._add_row([(passage, first)])
        return _kept(passage, self._first_words[passage.key])

    def add_summary(self, passage: Passage) -> int:
        """Encode a passage to one vector, read at its first piece ([CLS]). Returns that vector's number."""
        if passage.key not in self._summaries:
            self._summaries[passage.key] = number = self._reserve(1)
            self._links += (len(self._rows), 0, number)
            self._add_row([(passage, None)])
        return self._summaries[passage.key]

    def add_pairs(self, query: Passage, support: Sequence[Passage]) -> tuple[range, list[int]]:
        """Pair-wise embedding (Hou et al., section 3.3.3): a query word is the mean over its pairs."""
        first = self._reserve(len(query.words))
        support_words: list[int] = []
        for passage in support:
            second = self._reserve(len(passage.words))
            self._add_row([(query, first), (passage, second)])
            support_words += _kept(passage, second)
        return _kept(query, first), support_words

    def arrays(self) -> PieceArrays:
        sizes = np.array([len(pieces) for pieces, _ in self._rows])
        mask = np.arange(sizes.max()) < sizes[:, None]
        ids, types = np.full(mask.shape, self._splitter.padding, np.int64), np.zeros(mask.shape, np.int64)
        ids[mask], types[mask] = (list(chain.from_iterable(rows)) for rows in zip(*self._rows, strict=True))
        links = np.array(self._links, np.int64).reshape(-1, 3)
        return PieceArrays(ids, mask, types, links, np.array(self._lengths, np.int64))

    def _reserve(self, count: int) -> int:
        self._lengths.append(count)
        self._word_count += count
        return self._word_count - count

    def _add_row(self, parts: Sequence[tuple[Passage, int | None]]) -> None:
        """Each passage comes with the number of its first word, or None if its words are not wanted."""
        pieces: list[int] = []
        token_types: list[int] = []
        for slot in self._splitter.single if len(parts) == 1 else self._splitter.pair:
            if slot.passage is None:
                pieces.append(slot.piece)
            else:
                passage, first_word = parts[slot.passage]
                if first_word is not None:
                    self._link(passage, len(pieces), first_word)
                pieces += passage.pieces
                token_types += _piece_shapes(passage) if passage.shapes else ()
            token_types += [slot.token_type] * (len(pieces) - len(token_types))
        self._rows.append((pieces, token_types))

    def _link(self, passage: Passage, first_place: int, first_word: int) -> None:
        row, all_pieces = len(self._rows), self._splitter.config.pooling == "mean"
        for word, (start, end) in enumerate(passage.words, first_word):
            for place in range(start, end if all_pieces else start + 1):
                self._links += (row, first_place + place, word)


def _piece_shapes(passage: Passage) -> list[int]:
    """A piece that two words share takes the later one's shape, and a line break takes 0."""
    shapes = [0] * len(passage.pieces)
    for (start, end), shape in zip(passage.words, passage.shapes, strict=True):
        if shape or shapes[start]:
            shapes[start:end] = [shape] * (end - start)
    return shapes


def _kept(passage: Passage, first: int) -> range:
    return range(first + passage.keep.start, first + passage.keep.stop)
