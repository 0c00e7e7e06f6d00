"""The papers' similarity baselines: WarmProtoZero, its label-enhanced form, the matching network and SimBERT."""

import torch
from torch import Tensor, nn

from fstag.core.errors import InputError, check_choice, check_number
from fstag.encoding.tasks import NameReading
from fstag.models.base import FewShotTaggingModel
from fstag.models.config import FewShotTaggingConfig
from fstag.models.head import Head, Support, prototypes
from fstag.models.papers.similarity import SIMILARITIES, starting_scale


class ProtoCRFConfig(FewShotTaggingConfig):
    """
    Args:
        matching: A tag scores by its "prototype" (WPZ), its "nearest" support word (SimBERT), or the "sum" of the
            attention that its support words get (matching network).
        similarity: "vpb", "dot", "cosine" or "euclidean".
        label_name_weight: The share of a tag's name in its prototype (L-WPZ).
    """

    model_type = "fstag-proto"

    matching: str = "prototype"
    similarity: str = "vpb"
    label_name_weight: float = 0.0

    @property
    def name_reading(self) -> NameReading:
        return "tags" if self.label_name_weight > 0 else None

    def check(self) -> None:
        super().check()
        check_choice("matching", self.matching, ("prototype", "nearest", "sum"))
        check_choice("similarity", self.similarity, tuple(SIMILARITIES))
        check_number("label_name_weight", self.label_name_weight)
        if self.label_name_weight > 0 and self.matching != "prototype":
            raise InputError("label_name_weight needs matching='prototype'")


class ProtoHead(Head):
    def __init__(self, config: ProtoCRFConfig) -> None:
        super().__init__()
        size = config.encoder_config.hidden_size
        self.outside = nn.Parameter(torch.randn(size) / size**0.5)
        self.matching, self.similarity = config.matching, config.similarity
        self.label_name_weight = config.label_name_weight
        # Cosines lie so close together that attention on them is nearly flat, and the commonest tag would always win.
        self.sharpness = starting_scale("cosine", size) if config.similarity == "cosine" else 1.0

    def fit(self, support: Support) -> list[Tensor]:
        """For each tag, the points (points, size) that stand for it."""
        centres = prototypes(support.features, support.tags, support.tag_count, self.outside)
        if self.label_name_weight > 0:
            centres = torch.lerp(centres, support.name_features, self.label_name_weight)
        if self.matching == "prototype":
            return list(centres[:, None])
        members = [support.features[support.tags == tag] for tag in range(support.tag_count)]
        return [words if len(words) else centre[None] for words, centre in zip(members, centres, strict=True)]

    def emit(self, state: list[Tensor], features: Tensor) -> Tensor:
        scores = SIMILARITIES[self.similarity](features, torch.cat(state))
        if self.matching == "prototype":
            return scores
        parts = scores.split([len(points) for points in state], 1)
        if self.matching == "nearest":
            return torch.stack([part.amax(1) for part in parts], 1)
        return torch.stack([(self.sharpness * part).logsumexp(1) for part in parts], 1) / self.sharpness


class ProtoCRFForFewShotTagging(FewShotTaggingModel):
    """Similarity to the support words, or to their mean per tag, under the collapsed CRF."""

    config: ProtoCRFConfig
    config_class = ProtoCRFConfig

    def build_head(self) -> tuple[Head, float]:
        return ProtoHead(self.config), starting_scale(self.config.similarity, self.config.encoder_config.hidden_size)
