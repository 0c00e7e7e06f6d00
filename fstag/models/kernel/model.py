"""KernelCRF: kernel ridge regression from support words to their tags, solved in closed form and trained through."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, normalize

from fstag.core.errors import InputError, check_count, check_number, expect
from fstag.core.tagset import BEGIN, OUTSIDE, TagSet
from fstag.encoding.tasks import NameReading
from fstag.models.base import FewShotTaggingModel
from fstag.models.config import FewShotTaggingConfig
from fstag.models.crf import tag_kinds
from fstag.models.head import Head, Support, fair_sample, group_means, neighbours
from fstag.models.kernel.names import NameTerm
from fstag.scoring.ridge import solve, solve_on_sample
from fstag.scoring.transitions import expand_table

_CHUNK = 2048
# Keeps the linear systems well conditioned, whatever ridge is learned.
_JITTER = 1e-3

# (points, their tags) -> what the regression should give for them: (points, tags)
Targets = Callable[[Tensor, Tensor], Tensor]


class KernelCRFConfig(FewShotTaggingConfig):
    """
    Args:
        label_names: Each label's name joins the support as one more sentence, tagged with that label.
        names_alone: The head has the name term, so a label needs no example. It must be trained on episodes that
            have such labels.
        prototypes: Add the cosine to each label's mean word, and to its name, to the emission.
        context_size: The size to which each neighbour's vector is projected. 0 leaves neighbours out.
        centering: Subtract a learned share of the support's mean vector before comparing words.
        prior_words: Past this many support words, the regression takes over from the linear term.
        takeover_gain: The share by which targets grow as it does so, which keeps the scores calibrated.
        max_points: Larger support sets are fitted on this many inducing points, which bounds the cost of a query.
    """

    model_type = "fstag-kernel"

    pooling: str = "mean"
    label_names: bool = True
    names_alone: bool = False
    prototypes: bool = True
    context_size: int = 128
    centering: bool = True
    prior_words: int = 800
    takeover_gain: float = 0.75
    max_points: int = 4096

    @property
    def name_reading(self) -> NameReading:
        return "labels" if self.label_names else None

    @property
    def needs_examples(self) -> bool:
        return not self.names_alone

    def check(self) -> None:
        super().check()
        for name in ("label_names", "names_alone", "prototypes", "centering"):
            expect(getattr(self, name), bool, f"True or False for {name}")
        check_count("context_size", self.context_size, 0)
        check_count("prior_words", self.prior_words)
        check_number("takeover_gain", self.takeover_gain, 0, 10)
        check_count("max_points", self.max_points)
        if self.names_alone and (self.pairwise or not self.label_names):
            raise InputError("names_alone needs label_names=True and pairwise=False")


class Linear(NamedTuple):
    weights: Tensor  # (word size, tags)
    bias: Tensor  # (tags,)

    def __call__(self, vectors: Tensor) -> Tensor:
        """Reads the word's part of a vector, and leaves its context."""
        return torch.addmm(self.bias, vectors[:, : len(self.weights)], self.weights)


class Regression(NamedTuple):
    centre: Tensor  # (size,)
    points: Tensor  # (points, size)
    coefficients: Tensor  # (points, tags)
    prior: Linear


class KernelState(NamedTuple):
    regression: Regression | None  # None without support words
    names: Linear | None  # None without the name term


class KernelHead(Head):
    """emission(x) = k(x, X)·(k(X, X) + ridge)⁻¹·targets + prior(x) + names(x)

    X holds the words of the support and of the labels' names. A feature is a word's vector followed by a projection of
    its two neighbours'.
    """

    def __init__(self, config: KernelCRFConfig) -> None:
        super().__init__()
        self.size = size = config.encoder_config.hidden_size
        self.use_prototypes, self.centering, self.max_points = config.prototypes, config.centering, config.max_points
        self.prior_words, self.takeover_gain = config.prior_words, config.takeover_gain
        self.context = nn.Parameter(torch.randn(size, 2 * config.context_size) / size**0.5)
        self.edges = nn.Parameter(torch.randn(2, config.context_size))
        self.centre_share = nn.Parameter(torch.tensor(0.8))
        # Three kernels, which start out on the word, on both parts, and on the context. `kernel` names the columns.
        self.log_kernels = nn.Parameter(torch.tensor([[2.0, 0.1, 0.5], [1.0, 0.7, 1.0], [0.2, 1.5, 0.2]]).log())
        self.log_ridge = nn.Parameter(torch.tensor([0.2, 0.2, 0.4]).log())  # see `_ridge`
        # What a support word tagged O, B or I says of each tag, laid out like the CRF's table. It lets the B words
        # of a label speak for its I, which the support may never show.
        self.targets = nn.Parameter(torch.tensor([[1.0, 0, 0, 0, 0], [0, 1.0, 0.2, 0.5, 0], [0, 0.5, 0, 1.0, 0.2]]))
        self.linear_weights = nn.Parameter(torch.tensor([0.2, 0.2, 0.1]))  # see `_prior`
        self.boundaries = nn.Parameter(torch.zeros(size, 3))  # by kind of tag
        self.bias = nn.Parameter(torch.tensor([0.1, 0.0, 0.0]))
        self.name_term = NameTerm(size + 2 * config.context_size, size) if config.names_alone else None

    def featurize(self, words: Tensor, lengths: Tensor) -> Tensor:
        words = layer_norm(words, (self.size,))
        left, right = (words @ self.context).tensor_split(2, 1)
        sides = neighbours(left, lengths, -1, self.edges[0]), neighbours(right, lengths, 1, self.edges[1])
        return torch.cat([words, *sides], 1)

    def fit(self, support: Support) -> KernelState:
        if self.name_term is None:
            return KernelState(self._regress(support), None)
        names = Linear(*self.name_term.fit(support))
        if not len(support.tags):
            return KernelState(None, names)
        name_share, regression_share = self.name_term.shares(support)
        regression = _with_odds_scaled(self._regress(support), regression_share)
        return KernelState(regression, Linear(names.weights * name_share, names.bias * name_share))

    def emit(self, state: KernelState, features: Tensor) -> Tensor:
        terms = []
        if (regression := state.regression) is not None:
            words = self._unit(features - regression.centre)
            terms.append(regression.prior(words).addmm(self.kernel(words, regression.points), regression.coefficients))
        if state.names is not None and self.name_term is not None:
            terms.append(state.names(self.name_term.embed(features)))
        return sum(terms[1:], terms[0])

    def kernel(self, left: Tensor, right: Tensor) -> Tensor:
        """Σ weight·exp(-t·(word distance) - t'·(context distance)), where a distance is one minus the cosine."""
        word = left[:, : self.size] @ right[:, : self.size].T - 1
        context = left[:, self.size :] @ right[:, self.size :].T - int(left.shape[1] > self.size)
        total = torch.zeros_like(word)
        for word_sharpness, context_sharpness, weight in self.log_kernels.exp():
            total = total.addcmul((word * word_sharpness).addcmul(context, context_sharpness).exp(), weight)
        return total

    def _regress(self, support: Support) -> Regression:
        centre, points = self._centred(support)
        prior = self._prior(support, points)
        tags, ridge = torch.cat([support.tags, support.name_tags]), self._ridge(support)
        regress = self._solve if len(points) <= self.max_points else self._solve_on_a_sample
        return Regression(centre, *regress(points, tags, ridge, self._targets(support, prior)), prior)

    def _centred(self, support: Support) -> tuple[Tensor, Tensor]:
        """What all of the support's words have in common, and the points X, from which that is taken out."""
        centre = support.features.mean(0) * (self.centre_share if self.centering else 0.0)
        parts = (*support.features.split(_CHUNK), support.name_features)
        return centre, torch.cat([self._unit(part - centre) for part in parts])

    def _unit(self, features: Tensor) -> Tensor:
        return torch.cat([normalize(part, dim=1) for part in features.tensor_split([self.size], 1)], 1)

    def _ridge(self, support: Support) -> Tensor:
        """How loosely each point is fitted: (points,)."""
        outside, in_span, in_name = self.log_ridge.exp() + _JITTER
        words = torch.where(support.tags == OUTSIDE, outside, in_span)
        return torch.cat([words, in_name.expand(len(support.name_tags))])

    def _prior(self, support: Support, points: Tensor) -> Linear:
        """A score for O, B and I, plus the cosines to each label's mean word and to its name."""
        kinds, groups = tag_kinds(support.tag_count, points.device)
        weights = self.boundaries[:, kinds]

        def directions(vectors: Tensor, tags: Tensor) -> Tensor:
            means, _ = group_means(vectors, groups[tags], TagSet.label_count(support.tag_count) + 1)
            return normalize(means, dim=1)[groups].T

        if self.use_prototypes:
            outside_weight, label_weight, name_weight = self.linear_weights
            words, names = points[:, : self.size].split([len(support.tags), len(support.name_tags)])
            mean_weight = torch.where(kinds >= BEGIN, label_weight, outside_weight)
            weights = weights + mean_weight * directions(words, support.tags)
            weights = weights + name_weight * directions(names, support.name_tags)
        return Linear(weights, self.bias[kinds])

    def _targets(self, support: Support, prior: Linear) -> Targets:
        """The prior suits few examples. As they grow, the regression takes it back wherever it has data, by fitting
        what the prior leaves; far from the support, the prior still holds.
        """
        table = expand_table(self.targets, support.tag_count)
        takeover = max(0.0, 1 - self.prior_words / len(support.tags))

        def targets(points: Tensor, tags: Tensor) -> Tensor:
            if not takeover:
                return table[tags]
            return (1 + self.takeover_gain * takeover) * table[tags] - takeover * prior(points)

        return targets

    def _solve(self, points: Tensor, tags: Tensor, ridge: Tensor, targets: Targets) -> tuple[Tensor, Tensor]:
        """The points to compare a query with, and their coefficients."""
        return points, solve(self.kernel(points, points), ridge, targets(points, tags))

    def _solve_on_a_sample(
        self, points: Tensor, tags: Tensor, ridge: Tensor, targets: Targets
    ) -> tuple[Tensor, Tensor]:
        """Subset of regressors: all words count in the loss, but only a sample, fair to rare tags, is kept."""
        kept = points[fair_sample(tags, self.max_points)]
        chunks = zip(*(whole.split(_CHUNK) for whole in (points, tags, ridge.rsqrt()[:, None])), strict=True)
        parts = ((self.kernel(part, kept) * scale, targets(part, own) * scale) for part, own, scale in chunks)
        return kept, solve_on_sample(self.kernel(kept, kept), 1.0, parts)


def _with_odds_scaled(regression: Regression, shares: Tensor) -> Regression:
    """The regression whose odds of each tag against O are multiplied by that tag's share."""

    def scaled(columns: Tensor) -> Tensor:
        return torch.lerp(columns[..., OUTSIDE, None], columns, shares)

    prior = Linear(*map(scaled, regression.prior))
    return regression._replace(coefficients=scaled(regression.coefficients), prior=prior)


class KernelCRFForFewShotTagging(FewShotTaggingModel):
    """Kernel ridge regression over the support words, under the collapsed CRF."""

    config: KernelCRFConfig
    config_class = KernelCRFConfig

    def build_head(self) -> tuple[Head, float]:
        return KernelHead(self.config), 8.0
