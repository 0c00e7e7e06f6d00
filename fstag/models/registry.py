"""The models by their short names, and their registration with transformers' Auto classes."""

from transformers import AutoConfig, AutoModel

from fstag.models.base import FewShotTaggingModel
from fstag.models.dcen import DCENForFewShotTagging
from fstag.models.evidence import EvidenceCRFForFewShotTagging
from fstag.models.kernel import KernelCRFForFewShotTagging
from fstag.models.ltapnet import LTapNetCRFForFewShotTagging
from fstag.models.proto import ProtoCRFForFewShotTagging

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
