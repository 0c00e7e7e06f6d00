"""The models by their short names, and their registration with transformers' Auto classes."""

from transformers import AutoConfig, AutoModel

from fstag.models.base import FewShotTaggingModel
from fstag.models.evidence import EvidenceCRFForFewShotTagging
from fstag.models.kernel.model import KernelCRFForFewShotTagging
from fstag.models.papers.dcen import DCENForFewShotTagging
from fstag.models.papers.ltapnet import LTapNetCRFForFewShotTagging
from fstag.models.papers.proto import ProtoCRFForFewShotTagging

MODELS: dict[str, type[FewShotTaggingModel]] = {
    "evidence": EvidenceCRFForFewShotTagging,
    "ltapnet": LTapNetCRFForFewShotTagging,
    "dcen": DCENForFewShotTagging,
    "kernel": KernelCRFForFewShotTagging,
    "proto": ProtoCRFForFewShotTagging,
}

for _model in MODELS.values():
    AutoConfig.register(_model.config_class.model_type, _model.config_class)
    AutoModel.register(_model.config_class, _model)
