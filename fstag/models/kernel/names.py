"""The name term: how well a word fits a label's name, whether or not the label has an example."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, normalize

from fstag.core.tagset import OUTSIDE, TagSet
from fstag.models.crf import tag_kinds
from fstag.models.head import Support, group_means

_WORD_RANK, _NAME_RANK = 256, 128


class ResidualMap(nn.Module):
    """A centred vector plus a low-rank correction, which starts at nothing. The input may hold context after it."""

    def __init__(self, inputs: int, size: int, rank: int) -> None:
        super().__init__()
        self.centre = nn.Parameter(torch.zeros(inputs))
        self.down = nn.Parameter(torch.randn(inputs, rank) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(rank, size))

    def forward(self, vectors: Tensor) -> Tensor:
        rank, size = self.up.shape
        centred = vectors[:, : len(self.centre)] - self.centre
        return centred[:, :size] + gelu(centred @ self.down) @ self.up * (2 / rank**0.5)


class NameTerm(nn.Module):
    """A tag's odds against O: a scaled cosine between the word and its label's name, plus a linear score for B or I.

    Beside examples, a label's odds are a weighted sum of these and of the regression's. The weights depend on how many
    spans of the label the support shows.
    """

    def __init__(self, feature_size: int, size: int) -> None:
        super().__init__()
        self.words = ResidualMap(feature_size, size, _WORD_RANK)
        self.names = ResidualMap(size, size, _NAME_RANK)
        self.strength = nn.Parameter(torch.tensor(2.0))
        self.boundaries = nn.Parameter(torch.zeros(size, 3))  # by kind of tag
        self.bias = nn.Parameter(torch.tensor([0.0, -0.7, -0.7]))
        # With k spans of a label in the support, its name has the weight `one_shot_weight` / k ** `fading`.
        self.one_shot_weight = nn.Parameter(torch.tensor(0.2))
        self.fading = nn.Parameter(torch.tensor(0.3))
        # With none, in a support that shows other things, the name leads, and the regression has a say.
        self.unshown_weight = nn.Parameter(torch.tensor(0.8))
        self.unshown_regression = nn.Parameter(torch.tensor(0.3))

    def embed(self, features: Tensor) -> Tensor:
        """(words, size), of unit length."""
        return normalize(self.words(features), dim=1)

    def fit(self, support: Support) -> tuple[Tensor, Tensor]:
        """The weights (size, tags) and bias (tags,) that take an embedded word to its tags' odds. O's are zero."""
        kinds, groups = tag_kinds(support.tag_count, self.bias.device)
        group_count = TagSet.label_count(support.tag_count) + 1
        mean_words, _ = group_means(support.name_features, TagSet.group(support.name_tags), group_count)
        names = normalize(self.names(mean_words), dim=1)[groups].T
        in_span = kinds != OUTSIDE
        return (self.strength * names + self.boundaries[:, kinds]) * in_span, self.bias[kinds] * in_span

    def shares(self, support: Support) -> tuple[Tensor, Tensor]:
        """For each tag, the weight of the name's odds, and that of the regression's."""
        _, groups = tag_kinds(support.tag_count, self.bias.device)
        spans = torch.bincount(support.tags, minlength=support.tag_count)[TagSet.BEGINS]
        shots = torch.cat([spans.new_ones(1), spans])[groups]
        by_name = self.one_shot_weight / shots.clamp(min=1) ** self.fading
        return torch.where(shots > 0, by_name, self.unshown_weight), torch.where(shots > 0, 1, self.unshown_regression)
