"""Running any encoder over rows of pieces with little padding, and pooling the pieces to words."""

from collections.abc import Callable, Iterator
from itertools import accumulate

import numpy as np

from fstag.core.cancellation import check_cancelled
from fstag.encoding.table import PieceArrays
from fstag.scoring.arrays import Array, Floats, namespace

# (input ids, attention mask, token type ids) -> (rows, pieces, size)
RunEncoder = Callable[[Array, Array, Array], Array]

BATCH_PIECES = 1024
# One more pass reads all the weights again, which costs about as much as this many pieces of padding.
PASS_COST = 48


def allowed_padding(int8: bool) -> int:
    """Padding moves a sum in its last bit. Rounding to 8 bits can blow that up, so int8 rows are never padded."""
    return 0 if int8 else PASS_COST


def encode_words(run: RunEncoder, pieces: PieceArrays, padding: int) -> Floats:
    """Each word's mean piece: (words, size)."""
    vectors, row_starts = run_sorted(run, pieces.input_ids, pieces.attention_mask, pieces.token_type_ids, padding)
    rows, places, words = pieces.links.T
    linked, counts = (np.array(row_starts)[rows] + places)[words.argsort(kind="stable")], np.bincount(words)
    firsts = counts.cumsum() - counts
    sums = vectors[linked[firsts]]
    for rank in range(1, counts.max()):
        (longer,) = (counts > rank).nonzero()
        sums[longer] += vectors[linked[firsts[longer] + rank]]
    return sums / counts[:, None].astype(np.float32)


def run_sorted(
    run: RunEncoder, ids: Array, mask: Array, types: Array, padding: int, budget: int = BATCH_PIECES
) -> tuple[Array, list[int]]:
    """The vectors of all rows' pieces, and where each row's begin, in NumPy or in torch.

    Rows run in batches of similar length, each of at most `budget` pieces, of which at most `padding` are padded.
    """
    if len(ids) == 1:  # a single sentence is quick enough for sorting to show
        return run(ids, mask, types)[0], [0]
    sizes = mask.sum(1).tolist()
    order = sorted(range(len(sizes)), key=lambda row: -sizes[row])
    vectors = []
    for start, end, width in _length_batches([sizes[row] for row in order], padding, budget):
        check_cancelled()
        rows = order[start:end]
        real = mask[rows, :width]
        vectors.append(run(ids[rows, :width], real, types[rows, :width])[real])
    starts = dict(zip(order, accumulate((sizes[row] for row in order), initial=0), strict=False))
    return namespace(ids).concat(vectors), [starts[row] for row in range(len(sizes))]


def _length_batches(sizes: list[int], padding: int, budget: int) -> Iterator[tuple[int, int, int]]:
    """The start, end and width of each batch of rows, whose sizes must fall."""
    start = wasted = 0
    for index, size in enumerate(sizes):
        wasted += sizes[start] - size
        if index > start and (wasted > padding or (index + 1 - start) * sizes[start] > budget):
            yield start, index, sizes[start]
            start, wasted = index, 0
    yield start, len(sizes), sizes[start]
