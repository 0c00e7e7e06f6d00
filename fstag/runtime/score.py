"""The first stage: emissions for the words of texts, a block of bounded size at a time."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fstag.core.batches import batches
from fstag.encoding.passages import Passage
from fstag.runtime.constrain import Query
from fstag.runtime.network import FittedHead, Reading

# A block has at most this many words, and this many words times tags. A batch of blocks has less than twice that.
BLOCK_WORDS = 8192
BLOCK_CELLS = 1 << 22
# A longer text is read in blocks that overlap by twice this. The CRF has forgotten a word long before that.
BLOCK_MARGIN = 256


class Block(NamedTuple):
    """The words of a query that are read together, and the characters at which the spans that it finds may start."""

    row: int
    words: range
    starts: range


def batches_of_blocks(queries: Sequence[Query], tag_count: int) -> Iterator[list[Block]]:
    """All words of all queries, in order."""
    most_words = min(BLOCK_WORDS, BLOCK_CELLS // tag_count)
    blocks = (block for row, query in enumerate(queries) for block in _blocks(row, query, most_words))
    return batches(blocks, lambda block: len(block.words), most_words)


def score(head: FittedHead, queries: Sequence[Query], blocks: Sequence[Block]) -> list[Reading]:
    """Each block's reading. Raises FloatingPointError if an emission is not finite."""
    passages: list[Passage] = []
    wanted, openings, position = [], [], 0
    for row, words, _ in blocks:
        starts = queries[row].passage_starts
        first, last = bisect_right(starts, words.start) - 1, bisect_left(starts, words.stop)
        passages += queries[row].passages[first:last]
        offset = position + words.start - starts[first]
        wanted.append(slice(offset, offset + len(words)))
        openings.append(position)
        position += starts[last] - starts[first]
    opens = np.zeros(position, bool)
    opens[openings] = True
    reading = head.read(passages, opens)
    if not np.isfinite(reading.emissions).all():
        raise FloatingPointError
    return [reading.of(part) for part in wanted]


def _blocks(row: int, query: Query, most_words: int) -> Iterator[Block]:
    start, count, taken_over = 0, len(query.words), 0
    while count - start > most_words:
        end = start + most_words
        handover = query.words[end - BLOCK_MARGIN][0]
        yield Block(row, range(start, end), range(taken_over, handover))
        start, taken_over = end - 2 * BLOCK_MARGIN, handover
    if count:
        yield Block(row, range(start, count), range(taken_over, len(query.text)))
