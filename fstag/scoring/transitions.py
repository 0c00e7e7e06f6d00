"""Collapsed dependency transfer (Hou et al., 2020, section 3.2): transition scores for any set of labels."""

from typing import NamedTuple

import numpy as np

from fstag.core.tagset import INSIDE, OUTSIDE, TagSet
from fstag.scoring.arrays import Array, Flags, beside, namespace

IMPOSSIBLE = -1e9


class Transitions(NamedTuple):
    start: Array  # (tags,)
    between: Array  # (tags, tags), from row to column
    end: Array  # (tags,)


def expand_table(table: Array, tag_count: int) -> Array:
    """Fill (tags, tags) from a 3x5 table: rows O, B, I; columns O, same B, other B, same I, other I (figure 3)."""
    kinds, labels = TagSet.kind(np.arange(tag_count)), TagSet.group(np.arange(tag_count))
    other = (labels[:, None] != labels) & (labels[:, None] > 0)
    return table[beside(table, kinds[:, None]), beside(table, np.where(kinds == OUTSIDE, 0, 2 * kinds - 1 + other))]


def allowed_transitions(tag_count: int) -> tuple[Flags, Flags]:
    """Which tags may start a sentence, and which may follow which: an I only after the B or I of its label."""
    kinds, labels = TagSet.kind(np.arange(tag_count)), TagSet.group(np.arange(tag_count))
    return kinds != INSIDE, (kinds != INSIDE) | (labels[:, None] == labels)


def expand_transitions(start: Array, table: Array, end: Array, tag_count: int) -> Transitions:
    """From scores for O, B and I to scores for every tag."""
    xp, kinds = namespace(table), beside(table, TagSet.kind(np.arange(tag_count)))
    may_start, may_follow = (beside(table, allowed) for allowed in allowed_transitions(tag_count))
    between = xp.where(may_follow, expand_table(table, tag_count), IMPOSSIBLE)
    return Transitions(xp.where(may_start, start[kinds], IMPOSSIBLE), between, end[kinds])
