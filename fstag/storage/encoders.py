"""Loading a plain pretrained encoder, and building a model round it."""

import inspect
import os
from typing import Any, TypeVar

from safetensors import SafetensorError
from transformers import (
    MODEL_MAPPING,
    AutoConfig,
    AutoModel,
    AutoTokenizer,
    PreTrainedConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from fstag.core.errors import InputError
from fstag.runtime.layout import MODEL_TYPE_PREFIX
from fstag.runtime.origin import HUB_OPTIONS, commit_of
from fstag.storage.quiet import quiet_transformers

Model = TypeVar("Model", bound=PreTrainedModel)

# Left to itself, transformers would fetch compiled kernels from the Hub as soon as a model on a GPU trains.
NO_FETCHED_CODE: dict[str, Any] = {"use_kernels": False, "trust_remote_code": False}


def without_pooler(config: PreTrainedConfig) -> dict[str, Any]:
    """Keywords that leave out the sentence pooler, which would never get a gradient."""
    encoder_class: Any = MODEL_MAPPING[type(config)]
    parameters = inspect.signature(encoder_class).parameters
    return {"add_pooling_layer": False} if "add_pooling_layer" in parameters else {}


def load_encoder(name: str, hub: dict[str, Any]) -> tuple[PreTrainedModel, Any]:
    """An encoder in fp32, and its tokenizer."""
    config = AutoConfig.from_pretrained(name, trust_remote_code=False, **hub)
    if config.model_type.startswith(MODEL_TYPE_PREFIX):
        raise InputError(f"{name} is already an fstag checkpoint; load it with from_pretrained")
    try:
        with quiet_transformers():
            encoder, report = AutoModel.from_pretrained(
                name, dtype="float32", output_loading_info=True, **without_pooler(config), **NO_FETCHED_CODE, **hub
            )
    except SafetensorError as error:
        raise InputError(f"the weights of the encoder {name} are damaged ({error}); fetch them again") from None
    if report["missing_keys"]:
        raise InputError(f"the encoder {name} lacks the tensors {sorted(report['missing_keys'])[:5]}")
    return encoder, AutoTokenizer.from_pretrained(name, **hub)


def wrap_encoder(cls: type[Model], encoder_id: str | os.PathLike[str], settings: dict[str, Any]) -> Model:
    """A fresh model of this class. `settings` are its config's, or Hub options."""
    hub = {name: settings.pop(name) for name in HUB_OPTIONS if name in settings}
    assert cls.config_class is not None
    config = cls.config_class(**settings)
    name = os.fspath(encoder_id)
    encoder, tokenizer = load_encoder(name, hub)
    if not os.path.isdir(name):
        config.encoder_source = {"id": name, "revision": commit_of(name, hub)}
    return assemble(cls, config, encoder, tokenizer)


def assemble(
    cls: type[Model], config: PreTrainedConfig, encoder: PreTrainedModel, tokenizer: PreTrainedTokenizerBase
) -> Model:
    # The outer config overwrites the inner one's attention implementation; left unset, the padding mask is lost.
    attention = encoder.config._attn_implementation
    config.encoder_config = encoder.config
    config._attn_implementation = attention
    model: Any = cls(config, encoder)
    model.tokenizer = tokenizer
    return model.eval()
