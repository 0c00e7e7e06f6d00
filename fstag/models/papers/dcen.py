"""DCEN, the Decoupled Context Enhanced Network."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from fstag.core.errors import InputError, check_count, check_number
from fstag.models.base import FewShotTaggingModel
from fstag.models.head import Head, Support, neighbours, positions
from fstag.models.papers.ltapnet import TapNetConfig
from fstag.models.papers.similarity import starting_scale
from fstag.models.papers.tapnet import TapNetState


class DCENConfig(TapNetConfig):
    """The word part takes L-TapNet's settings.

    Args:
        context_weight: p, the share of the context part in the emission. 0 leaves the word part alone.
        local_weight: The paper's α, for the context window module. 0 removes it.
        global_weight: The paper's β, for the context attention module. 0 removes it.
        context_window: How many words on each side the context window module reads.
    """

    model_type = "fstag-dcen"

    similarity: str = "vpb"
    context_weight: float = 0.5
    local_weight: float = 0.5
    global_weight: float = 0.5
    context_window: int = 2

    def check(self) -> None:
        super().check()
        for name in ("context_weight", "local_weight", "global_weight"):
            check_number(name, getattr(self, name))
        check_count("context_window", self.context_window)
        if self.context_weight == 1 and self.local_weight == self.global_weight == 0:
            raise InputError("context_weight=1 needs a local_weight or a global_weight above 0")


def feed_forward(inputs: int, size: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, size), nn.GELU(), nn.Linear(size, size))


class ContextWindow(nn.Module):
    """Section III-B: a feed-forward network over the neighbours' vectors, without the word's own."""

    def __init__(self, size: int, window: int) -> None:
        super().__init__()
        self.offsets = [offset for offset in range(-window, window + 1) if offset]
        self.feed_forward = feed_forward(len(self.offsets) * size, size)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        return self.feed_forward(torch.cat([neighbours(words, lengths, offset) for offset in self.offsets], 1))


class ContextAttention(nn.Module):
    """Section III-B: self-attention with the diagonal masked and no residual, then layer norm and feed-forward."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query_key_value = nn.Linear(size, 3 * size)
        self.norm = nn.LayerNorm(size)
        self.feed_forward = feed_forward(size, size)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        places = torch.arange(int(lengths.max()), device=words.device)
        mask = places < lengths[:, None]  # (sentences, words)
        projected = self.query_key_value(words + position_signal(positions(lengths), words.shape[1]))
        padded = projected.new_zeros(*mask.shape, projected.shape[1]).index_put((mask,), projected)
        queries, keys, values = padded.chunk(3, 2)
        visible = mask[:, None] & (places[:, None] != places)
        scores = (queries @ keys.mT / words.shape[1] ** 0.5).masked_fill(~visible, -1e9)
        # The only word of a sentence sees nothing, and gets a zero context.
        return self.feed_forward(self.norm(((scores.softmax(2) * visible) @ values)[mask]))


def position_signal(places: Tensor, size: int) -> Tensor:
    """The sinusoids of Vaswani et al. (2017): (words, size)."""
    dimensions = torch.arange(size, device=places.device)
    angles = places[:, None] / 10_000 ** (dimensions // 2 * 2 / size)
    return torch.where(dimensions % 2 == 0, angles.sin(), angles.cos())


class DCENHead(Head):
    """E = p·(α·local + β·global) + (1 - p)·word, with L-TapNet on words and plain TapNet on each context."""

    def __init__(self, config: DCENConfig) -> None:
        super().__init__()
        self.size = config.encoder_config.hidden_size
        weights = {
            "word": 1 - config.context_weight,
            "window": config.context_weight * config.local_weight,
            "attention": config.context_weight * config.global_weight,
        }
        self.weights = {name: weight for name, weight in weights.items() if weight > 0}
        self.contexts = nn.ModuleDict()
        if "window" in self.weights:
            self.contexts["window"] = ContextWindow(self.size, config.context_window)
        if "attention" in self.weights:
            self.contexts["attention"] = ContextAttention(self.size)
        word = (config.label_name_weight, config.reference_weight)
        self.branches = nn.ModuleDict(
            {name: config.tapnet(*(word if name == "word" else (0, 1))) for name in self.weights}
        )

    def featurize(self, words: Tensor, lengths: Tensor) -> Tensor:
        return torch.cat([words if name == "word" else self.contexts[name](words, lengths) for name in self.weights], 1)

    def fit(self, support: Support) -> list[TapNetState]:
        parts = zip(support.features.split(self.size, 1), support.name_features.split(self.size, 1), strict=True)
        return [
            branch.fit(replace(support, features=features, name_features=names))
            for branch, (features, names) in zip(self._branches(), parts, strict=True)
        ]

    def emit(self, state: list[TapNetState], features: Tensor) -> Tensor:
        parts = zip(self.weights.values(), self._branches(), state, features.split(self.size, 1), strict=True)
        return torch.stack([weight * branch.emit(fitted, part) for weight, branch, fitted, part in parts]).sum(0)

    def _branches(self) -> list[Head]:
        return [branch for branch in self.branches.values() if isinstance(branch, Head)]


class DCENForFewShotTagging(FewShotTaggingModel):
    """L-TapNet with two more emissions from each word's context alone, under the collapsed CRF."""

    config: DCENConfig
    config_class = DCENConfig

    def build_head(self) -> tuple[Head, float]:
        return DCENHead(self.config), starting_scale(self.config.similarity, self.config.encoder_config.hidden_size)
