"""The seam that every model shares: featurize words, fit a state to the support, emit tag scores for queries.

Words of all sentences lie end to end as (words, size), and `lengths` says how many belong to each sentence.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn

from fstag.core.errors import InputError
from fstag.core.tagset import OUTSIDE, TagSet


class FullPrecision(nn.Module):
    """A module that follows its model to any device but stays in fp32: solves and path sums need the precision."""

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        def keep_dtype(tensor: Tensor) -> Tensor:
            changed = fn(tensor)
            return changed if changed.dtype == tensor.dtype else tensor.to(changed.device)

        return super()._apply(keep_dtype, recurse)


@dataclass(frozen=True)
class Support:
    """An encoded support set."""

    features: Tensor  # (words, size)
    tags: Tensor  # (words,)
    name_features: Tensor  # (name words, size)
    name_tags: Tensor  # (name words,)
    tag_count: int
    opens: Tensor | None = None  # (words,), true for the first word of each example


class Head(FullPrecision):
    # How many words to each side `emit_texts` looks at.
    reach = 0

    def featurize(self, words: Tensor, lengths: Tensor) -> Tensor:
        return words

    def fit(self, support: Support) -> Any:
        raise NotImplementedError

    def emit(self, state: Any, features: Tensor) -> Tensor:
        """(words, tags), before the emission scale."""
        raise NotImplementedError

    def emit_texts(self, state: Any, features: Tensor, opens: Tensor) -> Tensor:
        """`emit` for a head that looks at a word's neighbours. `opens` is true for the first word of each text."""
        return self.emit(state, features)


def positions(lengths: Tensor) -> Tensor:
    """For each word, how many words of its sentence come before it."""
    starts = (lengths.cumsum(0) - lengths).repeat_interleave(lengths)
    return torch.arange(len(starts), device=lengths.device) - starts


def neighbours(words: Tensor, lengths: Tensor, offset: int, edge: Tensor | float = 0.0) -> Tensor:
    """The vector of the word `offset` places away, or `edge` past either end of the sentence."""
    ends = lengths.cumsum(0)
    starts = ends - lengths
    # A word has no such neighbour if it is one of the last, or of the first, `offset` words of its sentence.
    at_edge = torch.zeros(len(words), dtype=torch.bool, device=words.device)
    for step in range(abs(offset)):
        at_edge[(ends - 1 - step).maximum(starts) if offset > 0 else (starts + step).minimum(ends - 1)] = True
    return torch.where(at_edge[:, None], edge, words.roll(-offset, 0))


def group_means(vectors: Tensor, groups: Tensor, group_count: int) -> tuple[Tensor, Tensor]:
    """The mean vector of each group (zero for an empty one), and the groups' sizes."""
    sizes = torch.bincount(groups, minlength=group_count)
    sums = vectors.new_zeros(group_count, vectors.shape[1]).index_add(0, groups, vectors)
    return sums / sizes.clamp(min=1)[:, None], sizes


def fair_sample(tags: Tensor, count: int) -> Tensor:
    """The numbers of up to `count` words, always the same ones, and with more than their share of the rare tags."""
    draws = torch.rand(len(tags), generator=torch.Generator().manual_seed(0)).to(tags.device)
    return (draws * torch.bincount(tags)[tags].sqrt()).argsort()[:count]


def prototypes(features: Tensor, tags: Tensor, tag_count: int, outside: Tensor) -> Tensor:
    """Each tag's mean word. An I with no support word borrows its B's; an O with none takes `outside`."""
    means, sizes = group_means(features, tags, tag_count)
    if not sizes[TagSet.BEGINS].all():
        raise InputError("a label with no example has no prototype")
    stand_ins = means.clone()
    stand_ins[OUTSIDE], stand_ins[TagSet.INSIDES] = outside, means[TagSet.BEGINS]
    return torch.where(sizes[:, None] > 0, means, stand_ins)
