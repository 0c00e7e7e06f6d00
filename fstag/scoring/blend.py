"""The part that the linear tagger of `adapt` has in a model's emissions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fstag.core.tagset import OUTSIDE, TagSet
from fstag.scoring.arrays import Floats


class Blend(NamedTuple):
    weights: Floats  # (size, tags): they and the bias give odds against O
    bias: Floats  # (tags,)
    shares: Floats  # (tags,), zero for a label that it does not know

    @classmethod
    def of(
        cls, weights: Floats, bias: Floats, labels: Sequence[str], share: float | Sequence[float], tag_set: TagSet
    ) -> "Blend":
        """For a tag set that may lack some of the tagger's `labels`, and have others. `share` is for all or each."""
        own, columns = TagSet(tuple(labels)), np.full(len(tag_set), OUTSIDE)
        for label in set(tag_set.labels) & set(labels):
            columns[tag_set.of_span(label, 2)] = own.of_span(label, 2)
        shares = np.pad(np.broadcast_to(np.array(share, np.float32), len(labels)), (1, 0))[TagSet.group(columns)]
        odds = (weights[:, columns] - weights[:, OUTSIDE, None]) / len(weights) ** 0.5
        return cls(odds, bias[columns] - bias[OUTSIDE], shares)

    def __call__(self, emissions: Floats, features: Floats) -> Floats:
        own = emissions[:, OUTSIDE, None] + features @ self.weights + self.bias
        return emissions + self.shares * (own - emissions)
