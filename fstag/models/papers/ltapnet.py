"""L-TapNet+CDT (Hou et al., 2020)."""

from fstag.core.errors import InputError, check_choice, check_count, check_number
from fstag.encoding.tasks import NameReading
from fstag.models.base import FewShotTaggingModel
from fstag.models.config import FewShotTaggingConfig
from fstag.models.head import Head
from fstag.models.papers.similarity import SIMILARITIES, starting_scale
from fstag.models.papers.tapnet import TapNet


class TapNetConfig(FewShotTaggingConfig):
    """
    Args:
        label_name_weight: α, the share of a tag's name in its reference. 0 leaves label names out.
        reference_weight: β, the share of the reference beside the prototype. 1 leaves the prototype out.
        projection: "nulling" (linear error nulling) or "none".
        projection_dimension: How much of the null space to keep. By default all of it.
        reference_pool: How many reference vectors are learned. Tags may outnumber them.
        similarity: "dot", "vpb", "cosine" or "euclidean".
    """

    label_name_weight: float = 0.5
    reference_weight: float = 0.7
    projection: str = "nulling"
    projection_dimension: int | None = None
    reference_pool: int = 40
    similarity: str = "dot"

    @property
    def name_reading(self) -> NameReading:
        return "tags" if self.label_name_weight > 0 else None

    def check(self) -> None:
        super().check()
        check_number("label_name_weight", self.label_name_weight)
        check_number("reference_weight", self.reference_weight)
        check_choice("projection", self.projection, ("nulling", "none"))
        check_choice("similarity", self.similarity, tuple(SIMILARITIES))
        check_count("reference_pool", self.reference_pool)
        if self.projection_dimension is not None:
            check_count("projection_dimension", self.projection_dimension)
            if self.projection == "none":
                raise InputError("projection_dimension needs projection='nulling'")

    def tapnet(self, label_name_weight: float, reference_weight: float) -> TapNet:
        return TapNet(
            self.encoder_config.hidden_size,
            self.reference_pool,
            label_name_weight,
            reference_weight,
            self.similarity,
            self.projection == "nulling",
            self.projection_dimension,
        )


class LTapNetCRFConfig(TapNetConfig):
    model_type = "fstag-ltapnet"

    pairwise: bool = True


class LTapNetCRFForFewShotTagging(FewShotTaggingModel):
    """Label-enhanced TapNet emissions under a CRF with collapsed dependency transfer."""

    config: LTapNetCRFConfig
    config_class = LTapNetCRFConfig

    def build_head(self) -> tuple[Head, float]:
        head = self.config.tapnet(self.config.label_name_weight, self.config.reference_weight)
        return head, starting_scale(self.config.similarity, self.config.encoder_config.hidden_size)
