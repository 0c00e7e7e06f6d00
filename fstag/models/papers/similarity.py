"""Similarities between words (words, size) and tag representations (tags, size)."""

from collections.abc import Callable

from torch import Tensor
from torch.nn.functional import normalize


def dot(words: Tensor, tags: Tensor) -> Tensor:
    return words @ tags.T


def cosine(words: Tensor, tags: Tensor) -> Tensor:
    return normalize(words, dim=1) @ normalize(tags, dim=1).T


def euclidean(words: Tensor, tags: Tensor) -> Tensor:
    """The negative squared distance."""
    return 2 * words @ tags.T - words.square().sum(1, keepdim=True) - tags.square().sum(1)


def vector_projection(words: Tensor, tags: Tensor) -> Tensor:
    """VPB: x·c / |c| - |c| / 2 (DCEN, section III-A)."""
    return words @ normalize(tags, dim=1).T - tags.norm(dim=1) / 2


SIMILARITIES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "dot": dot,
    "cosine": cosine,
    "euclidean": euclidean,
    "vpb": vector_projection,
}


def starting_scale(similarity: str, size: int) -> float:
    """An emission scale that brings this similarity of layer-normed vectors to a few units."""
    return {"cosine": 10.0, "vpb": 2.0}.get(similarity, 8 / size**0.5)
