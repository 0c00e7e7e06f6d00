"""TapNet and its label-enhanced form (Hou et al., 2020, section 3.3)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from fstag.models.head import Head, Support, prototypes
from fstag.models.papers.similarity import SIMILARITIES
from fstag.scoring.arrays import widest_float


def alignment_errors(references: Tensor, centres: Tensor) -> Tensor:
    """What the projection must null for tag j: unit(ψj - mean of the other ψ) - unit(cj). All are (tags, size)."""
    others = (references.sum(0) - references) / (len(references) - 1)
    return normalize(references - others, dim=1) - normalize(centres, dim=1)


class Projection(NamedTuple):
    """M, as orthonormal directions to take out of a vector or, for a smaller dimension, the only ones to keep."""

    directions: Tensor  # (count, size)
    keep: bool

    def __call__(self, vectors: Tensor) -> Tensor:
        along = vectors @ self.directions.T
        return along if self.keep else vectors - along @ self.directions


def nulling_projection(errors: Tensor, dimension: int | None = None) -> Projection:
    """Linear error nulling: M takes `errors` (tags, size) to zero, and keeps lengths in their null space.

    A thin solve stands in for the SVD, whose gradient is unstable. Where errors would fill over half of the space
    and leave too little to compare words in, their strongest directions are nulled.
    """
    size = errors.shape[1]
    if len(errors) > size // 2:
        errors = torch.linalg.svd(errors.detach(), full_matrices=False).Vh[: size // 2]
    errors = errors.to(widest_float(errors))
    gram = errors @ errors.T + 1e-8 * torch.eye(len(errors), dtype=errors.dtype, device=errors.device)
    nulled = torch.linalg.solve_triangular(torch.linalg.cholesky(gram), errors, upper=False)
    if dimension is None or dimension >= size - len(errors):
        return Projection(nulled.float(), keep=False)
    axes = torch.eye(dimension, size, dtype=errors.dtype, device=errors.device)
    return Projection(torch.linalg.qr(Projection(nulled, keep=False)(axes).T).Q.T.float(), keep=True)


class TapNetState(NamedTuple):
    projection: Projection | None
    tags: Tensor  # M(Ω): (tags, dimension)


class TapNet(Head):
    """Plain TapNet is `label_name_weight=0` (α) with `reference_weight=1` (β)."""

    def __init__(
        self,
        size: int,
        pool: int,
        label_name_weight: float,
        reference_weight: float,
        similarity: str,
        nulling: bool,
        dimension: int | None,
    ) -> None:
        super().__init__()
        self.references = nn.Parameter(torch.randn(pool, size) / size**0.5)
        self.outside = nn.Parameter(torch.randn(size) / size**0.5)
        self.label_name_weight, self.reference_weight = label_name_weight, reference_weight
        self.similarity, self.nulling, self.dimension = similarity, nulling, dimension

    def fit(self, support: Support) -> TapNetState:
        centres = prototypes(support.features, support.tags, support.tag_count, self.outside)
        references = self._assign_references(support.tag_count)
        if self.label_name_weight > 0:
            references = torch.lerp(references, support.name_features, self.label_name_weight)  # ψ, section 3.3.2
        tags = torch.lerp(centres, references, self.reference_weight)  # Ω
        if not self.nulling:
            return TapNetState(None, tags)
        projection = nulling_projection(alignment_errors(references, centres), self.dimension)
        return TapNetState(projection, projection(tags))

    def emit(self, state: TapNetState, features: Tensor) -> Tensor:
        projected = features if state.projection is None else state.projection(features)
        return SIMILARITIES[self.similarity](projected, state.tags)

    def _assign_references(self, tag_count: int) -> Tensor:
        """At random in training and in order otherwise. Past the pool's end come rotated copies of it."""
        pool = self.references[torch.randperm(len(self.references))] if self.training else self.references
        turns = range(-(-tag_count // len(pool)))
        return torch.cat([pool.roll(turn, 1) for turn in turns])[:tag_count]
