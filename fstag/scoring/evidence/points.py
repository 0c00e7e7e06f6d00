"""Words as the evidence head compares them: with the support's words by kernels, and with names by a cosine."""

from typing import NamedTuple

from fstag.scoring.arrays import Array, Flags, beside, gelu, namespace, unit
from fstag.scoring.evidence.weights import KERNELS, VIEW_SIZE, Weights

_ALL = slice(None)


class Points(NamedTuple):
    own: Array  # (words, size)
    views: Array  # (KERNELS, words, VIEW_SIZE)

    def at(self, words: Array | slice) -> "Points":
        return Points(self.own[words], self.views[:, words])

    def around(self, centre: "Points") -> "Points":
        """The directions in which they lie from a centre, which is one point."""
        return Points(unit(self.own - centre.own), unit(self.views - centre.views))


def in_context(weights: Weights, words: Array, opens: Flags) -> Points:
    """The words with their views, which take in a neighbour on each side."""
    xp = namespace(words)
    to_before, to_own, to_after = weights.sides
    start, end = weights.edges[:1], weights.edges[1:]
    cut = beside(words, opens)[1:, None]
    before = xp.concat([start, xp.where(cut, start, words[:-1] @ to_before)])[: len(words)]
    after = xp.concat([xp.where(cut, end, words[1:] @ to_after), end])[: len(words)]
    views = 0.0
    for projected, gains in zip((before, words @ to_own, after), weights.side_gains, strict=True):
        views = views + projected.reshape(-1, KERNELS, VIEW_SIZE) * gains[:, None]
    return Points(words, xp.permute_dims(views, (1, 0, 2)))


def kernels(weights: Weights, left: Points, right: Points, which: int | slice = _ALL) -> Array:
    """exp(t·(own·own − 1) + s·(view·view − 1)) between directions: (KERNELS, left, right), or one kernel's part."""
    xp = namespace(left.own)
    own_sharpness, view_sharpness = xp.exp(weights.log_sharpness[:, which])[..., None, None]
    exponents = (left.views[which] * view_sharpness) @ right.views[which].mT
    exponents += (left.own @ right.own.mT) * own_sharpness
    exponents -= own_sharpness + view_sharpness
    return xp.exp(exponents)


def embed_words(weights: Weights, words: Array) -> Array:
    return _residual_map(words - weights.word_centre, weights.word_down, weights.word_up)


def embed_names(weights: Weights, names: Array) -> Array:
    return _residual_map(names - weights.name_centre, weights.name_down, weights.name_up)


def _residual_map(centred: Array, down: Array, up: Array) -> Array:
    """The direction of a vector plus a low-rank correction."""
    return unit(centred + (gelu(centred @ down) * (2 / len(up) ** 0.5)) @ up)
