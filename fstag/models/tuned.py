"""What `adapt` adds to a model: a linear tagger for the labels that it was adapted to."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from fstag.core.tagset import TagSet
from fstag.models.head import FullPrecision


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
