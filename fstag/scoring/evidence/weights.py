"""What the evidence head has learned, and the sizes of it."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from fstag.scoring.arrays import Array

KERNELS = 3
VIEW_SIZE = 128
WORD_RANK, NAME_RANK = 256, 128
WIDTH = 48  # of the network
BLOCKS = 3

PLACES = 3  # the word before, the word itself, the word after
ROLES = 3  # inside a span, its first word, its last
COSINES = 4  # see `_cosines`
OWN_EVIDENCE = (ROLES + 1) * KERNELS + COSINES
SHARED_EVIDENCE = (ROLES + 1) * KERNELS + 1
FACTS = 5  # see `_facts`

# Dropout, which only training gives.
Drop: TypeAlias = Callable[[Array], Array]


def keep_all(values: Array) -> Array:
    return values


class Weights(NamedTuple):
    """Matrices are (inputs, outputs). `size` is that of the encoder's vectors."""

    # A word's views: for each kernel, a sum of projections of the word and of its two neighbours.
    sides: Array  # (PLACES, size, KERNELS · VIEW_SIZE)
    side_gains: Array  # (PLACES, KERNELS)
    edges: Array  # (2, KERNELS · VIEW_SIZE): they stand in for the word before a text, and the one after it

    centre_share: Array  # (): how much of the support's mean is taken out before words are compared
    log_sharpness: Array  # (2, KERNELS): of the word's own vector, and of its view
    log_ridge: Array  # (KERNELS,)

    # Words and names are compared after a residual map of each.
    word_centre: Array  # (size,)
    word_down: Array  # (size, WORD_RANK)
    word_up: Array  # (WORD_RANK, size)
    name_centre: Array  # (size,)
    name_down: Array  # (size, NAME_RANK)
    name_up: Array  # (NAME_RANK, size)

    # The network's input.
    own_evidence: Array  # (OWN_EVIDENCE, WIDTH)
    shared_evidence: Array  # (SHARED_EVIDENCE, WIDTH)
    label_facts: Array  # (FACTS, WIDTH)
    input_bias: Array  # (WIDTH,)
    word_parts: Array  # (size, 2 · WIDTH): one half is added, and the other multiplied by the label's part
    word_bias: Array  # (2 · WIDTH,)
    name_part: Array  # (size, WIDTH)
    mean_part: Array  # (size, WIDTH)
    label_bias: Array  # (WIDTH,)

    block_places: Array  # (BLOCKS, PLACES, WIDTH, WIDTH)
    block_rivals: Array  # (BLOCKS, WIDTH, WIDTH)
    block_bias: Array  # (BLOCKS, WIDTH)
    block_out: Array  # (BLOCKS, WIDTH, WIDTH)
    block_out_bias: Array  # (BLOCKS, WIDTH)

    # The odds of B and of I: from the network, and straight from the evidence.
    odds: Array  # (WIDTH, 2)
    direct_odds: Array  # (OWN_EVIDENCE, 2)
    odds_bias: Array  # (2,)
