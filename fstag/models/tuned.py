"""What `adapt` adds to a model: a linear tagger for the labels that it was adapted to."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from fstag.core.tagset import OUTSIDE, TagSet
from fstag.models.head import FullPrecision


class Blend(NamedTuple):
    """The linear tagger's part in the emissions of one tag set."""

    weights: Tensor  # (size, tags): they and the bias give odds against O
    bias: Tensor  # (tags,)
    shares: Tensor  # (tags,), zero for a label that it does not know

    def __call__(self, emissions: Tensor, features: Tensor) -> Tensor:
        odds = torch.addmm(self.bias, features, self.weights)
        return torch.lerp(emissions, emissions[:, OUTSIDE, None] + odds, self.shares)


class TunedTags(FullPrecision):
    def __init__(self, labels: Sequence[str], size: int) -> None:
        super().__init__()
        self.tag_set = TagSet(tuple(labels))
        self.weights = nn.Parameter(torch.zeros(size, len(self.tag_set)))
        self.bias = nn.Parameter(torch.zeros(len(self.tag_set)))

    def forward(self, features: Tensor) -> Tensor:
        """Emissions (words, tags) of its own tag set."""
        return torch.addmm(self.bias, features, self.weights / len(self.weights) ** 0.5)

    @torch.no_grad()
    def imitate(self, features: Tensor, emissions: Tensor, ridge: float) -> None:
        """Start as the linear map that comes closest to these emissions."""
        inputs = features / len(self.weights) ** 0.5
        mean_input, mean_emission = inputs.mean(0), emissions.mean(0)
        centred = inputs - mean_input
        system = centred.T @ centred + ridge * torch.eye(len(self.weights), device=inputs.device)
        self.weights.copy_(torch.linalg.solve(system, centred.T @ (emissions - mean_emission)))
        self.bias.copy_(mean_emission - mean_input @ self.weights)

    def blend(self, tag_set: TagSet, share: float | Sequence[float]) -> Blend:
        """For a support that may lack some of its labels, and have others. `share` is for all its own, or for each."""
        columns = [OUTSIDE] * len(tag_set)
        for label in set(tag_set.labels) & set(self.tag_set.labels):
            columns[tag_set.begin(label)] = self.tag_set.begin(label)
            columns[tag_set.inside(label)] = self.tag_set.inside(label)
        weights = (self.weights[:, columns] - self.weights[:, OUTSIDE, None]) / len(self.weights) ** 0.5
        own = self.bias.new_tensor(share).expand(len(self.tag_set.labels))
        shares = nn.functional.pad(own, (1, 0))[[TagSet.group(column) for column in columns]]
        return Blend(weights, self.bias[columns] - self.bias[OUTSIDE], shares)
