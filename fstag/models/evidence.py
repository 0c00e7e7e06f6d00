"""EvidenceCRF as a torch model. The head's sums are in `fstag.scoring.evidence`."""

import math
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout

from fstag.core.errors import InputError, check_number
from fstag.core.tagset import TagSet
from fstag.encoding.tasks import NameReading
from fstag.models.base import FewShotTaggingModel
from fstag.models.config import FewShotTaggingConfig
from fstag.models.head import Head, Support
from fstag.runtime.settings import EVIDENCE_TYPE, EvidenceSettings
from fstag.scoring import evidence
from fstag.scoring.arrays import standardised
from fstag.scoring.evidence import weights as sizes
from fstag.scoring.evidence.weights import BLOCKS, KERNELS, PLACES, WIDTH, Drop

# torch's steps cost more to start than NumPy's, so it takes more words and labels at once.
_CELLS = 1 << 16


class EvidenceCRFConfig(FewShotTaggingConfig):
    """
    Args:
        max_points: Larger support sets are fitted on this many of their words, which bounds the cost of a query.
        head_dropout: While training, the share of a word's or a label's vector that the head's network does not see.
    """

    model_type = EVIDENCE_TYPE
    _serving_class = EvidenceSettings

    span_choice: str = "marginals"
    tokenization: str = "text"
    pooling: str = "mean"
    threshold: float = 0.2
    near_value_bonus: float | None = 1.5
    max_points: int = 2048
    head_dropout: float = 0.1

    @property
    def name_reading(self) -> NameReading:
        return "labels"

    @property
    def needs_examples(self) -> bool:
        return False

    def check(self) -> None:
        super().check()
        check_number("head_dropout", self.head_dropout, 0, 0.9)
        if self.pairwise or self.span_choice != "marginals" or self.rescoring is not None:
            raise InputError("EvidenceCRF needs pairwise=False, span_choice='marginals' and rescoring=None")


def starting_weights(size: int) -> evidence.Weights:
    """Before any training, a word leans to the labels whose support words, mean and name it is near."""

    def matrix(*shape: int) -> Tensor:
        return (2 * torch.rand(shape) - 1) / math.sqrt(shape[-2])

    inside, other_roles, cosines = [0.8] * KERNELS, [0.0] * (sizes.ROLES * KERNELS), [0.7, 1.5, 0.0, 0.0]
    return evidence.Weights(
        sides=torch.randn(PLACES, size, KERNELS * sizes.VIEW_SIZE) / math.sqrt(size),
        # The kernels start out on the word itself, on the word before, and on the word after.
        side_gains=torch.tensor([[0.1, 1.0, 0.5], [1.0, 0.3, 0.3], [0.1, 0.3, 1.0]]),
        edges=torch.randn(2, KERNELS * sizes.VIEW_SIZE),
        centre_share=torch.tensor(0.8),
        log_sharpness=torch.tensor([[2.5, 1.0, 0.8], [0.3, 1.0, 1.0]]).log(),
        log_ridge=torch.full((KERNELS,), 0.12).log(),
        word_centre=torch.zeros(size),
        word_down=torch.randn(size, sizes.WORD_RANK) / math.sqrt(size),
        word_up=torch.zeros(sizes.WORD_RANK, size),
        name_centre=torch.zeros(size),
        name_down=torch.randn(size, sizes.NAME_RANK) / math.sqrt(size),
        name_up=torch.zeros(sizes.NAME_RANK, size),
        own_evidence=matrix(sizes.OWN_EVIDENCE, WIDTH),
        shared_evidence=matrix(sizes.SHARED_EVIDENCE, WIDTH),
        label_facts=matrix(sizes.FACTS, WIDTH),
        input_bias=torch.zeros(WIDTH),
        word_parts=matrix(size, 2 * WIDTH),
        word_bias=torch.zeros(2 * WIDTH),
        name_part=matrix(size, WIDTH),
        mean_part=matrix(size, WIDTH),
        label_bias=torch.zeros(WIDTH),
        block_places=matrix(BLOCKS, PLACES, WIDTH, WIDTH),
        block_rivals=matrix(BLOCKS, WIDTH, WIDTH),
        block_bias=torch.zeros(BLOCKS, WIDTH),
        block_out=0.3 * matrix(BLOCKS, WIDTH, WIDTH),
        block_out_bias=torch.zeros(BLOCKS, WIDTH),
        odds=matrix(WIDTH, 2),
        direct_odds=torch.tensor([*inside, *other_roles, *cosines])[:, None].repeat(1, 2),
        odds_bias=torch.full((2,), -4.0),
    )


class EvidenceHead(Head):
    """Has one parameter for each field of `Weights`."""

    reach = evidence.REACH

    def __init__(self, config: EvidenceCRFConfig) -> None:
        super().__init__()
        self.max_points, self.dropout = config.max_points, config.head_dropout
        for name, value in starting_weights(config.encoder_config.hidden_size)._asdict().items():
            self.register_parameter(name, nn.Parameter(value))

    @property
    def weights(self) -> evidence.Weights:
        return evidence.Weights._make(getattr(self, name) for name in evidence.Weights._fields)

    def featurize(self, words: Tensor, lengths: Tensor) -> Tensor:
        return standardised(words.float())

    def fit(self, support: Support) -> evidence.Fit:
        assert support.opens is not None
        tags, opens, name_tags = (part.numpy(force=True) for part in (support.tags, support.opens, support.name_tags))
        label_count = TagSet.label_count(support.tag_count)
        shown = evidence.Shown(support.features, tags, opens, support.name_features, name_tags, label_count)
        return evidence.fit(self.weights, shown, self.max_points, self._drop)

    def emit_texts(self, state: evidence.Fit, features: Tensor, opens: Tensor) -> Tensor:
        return evidence.emit(self.weights, state, features, opens.numpy(force=True), self._drop, _CELLS)

    @property
    def _drop(self) -> Drop:
        return partial(dropout, p=self.dropout, training=self.training)


class EvidenceCRFForFewShotTagging(FewShotTaggingModel):
    """A small network weighs what kernel regressions and label names say of each word, under the collapsed CRF."""

    config: EvidenceCRFConfig
    config_class = EvidenceCRFConfig

    def build_head(self) -> tuple[Head, float]:
        return EvidenceHead(self.config), 1.0
