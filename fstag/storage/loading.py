"""Loading a checkpoint whole, or saying which file is missing or damaged."""

import copy
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from fstag.core.errors import InputError, InputTypeError
from fstag.runtime import layout
from fstag.runtime.origin import HUB_OPTIONS, Origin
from fstag.storage import updates
from fstag.storage.encoders import NO_FETCHED_CODE, Model, assemble, load_encoder
from fstag.storage.quiet import quiet_transformers

_WHOLE_WEIGHTS, _SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
# What `from_pretrained` takes for a bundled checkpoint, besides the config's settings.
_COMPACT_OPTIONS = {
    *HUB_OPTIONS,
    *("adapter_kwargs", "attn_implementation", "config", "device_map", "dtype", "torch_dtype", "trust_remote_code"),
    # These say how weights are read, and change no result.
    *("disable_mmap", "low_cpu_mem_usage", "use_safetensors", "weights_only"),
}


def load(
    cls: type[Model], load_weights: Callable[..., Any], name: str | os.PathLike[str], options: dict[str, Any]
) -> Model | tuple[Model, dict[str, Any]]:
    """`load_weights` is transformers' `from_pretrained` for that name, and `options` are its keywords."""
    name = os.fspath(name)
    origin, config = Origin.open(name, {option: options.get(option) for option in HUB_OPTIONS})
    _check_kind(cls, name, config)
    layout.check_not_runtime_only(name, config, "model")
    with_report = options.pop("output_loading_info", False)
    weights, report = _weight_files(origin), dict[str, Any]()
    if not weights and origin.is_compact:
        weights = [origin.require(layout.UPDATE_NAME)]
        model = _load_compact(cls, weights[0], origin.hub, options)
    else:
        tokenizer = _load_tokenizer(origin)
        model, report = _load_whole(load_weights, name, options | origin.hub)
        model.tokenizer = tokenizer
    _check_finite(model, weights[0] if len(weights) == 1 else f"the checkpoint {name}")
    model.saved_binding = origin.saved_binding()
    vars(model.config).pop(layout.FILES_KEY, None)
    model.origin = origin
    return (model, report) if with_report else model


def _check_kind(cls: type[PreTrainedModel], name: str, config: dict[str, Any]) -> None:
    assert cls.config_class is not None
    if (found := config.get("model_type")) != cls.config_class.model_type:
        raise InputError(
            f"{name} holds a {found!r} model, not a {cls.__name__}; load any fstag checkpoint with AutoModel, or "
            "start from a plain encoder with from_encoder_pretrained and train it"
        )


def _weight_files(origin: Origin) -> list[Path]:
    """The files of the full weights, each seen to be readable."""
    if whole := origin.find(_WHOLE_WEIGHTS):
        files = [whole]
    elif index := origin.find(_SHARD_INDEX):
        layout.check_readable(index)
        files = [origin.require(name) for name in sorted(set(json.loads(index.read_bytes())["weight_map"].values()))]
    else:
        return []
    for path in files:
        layout.check_readable(path)
    return files


def _load_whole(load_weights: Callable[..., Any], name: str, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    with quiet_transformers():
        model, report = load_weights(
            output_loading_info=True, **NO_FETCHED_CODE | options | {"ignore_mismatched_sizes": True}
        )
    for kind, cause in (("missing", "lacks"), ("unexpected", "has no place for"), ("mismatched", "misfits")):
        if report[f"{kind}_keys"]:
            raise InputError(f"the checkpoint {name} {cause} the tensors {sorted(report[f'{kind}_keys'])[:5]}")
    return model, report


def _load_tokenizer(origin: Origin) -> PreTrainedTokenizerBase | None:
    """None if the model was saved without one. From half of its files, transformers would build one with no words."""
    if not any(origin.find(name) for name in layout.TOKENIZER_NAMES):
        return None
    files = [origin.require(name) for name in layout.TOKENIZER_NAMES]
    try:
        return AutoTokenizer.from_pretrained(origin.name, **origin.hub)
    except OSError:
        raise
    except Exception as error:  # the tokenizers library raises no narrower type
        for path in files:
            layout.check_readable(path)
        raise InputError(f"{files[0]} does not hold a tokenizer that can be read: {error!r}") from error


def _load_compact(cls: type[Model], update: Path, hub: dict[str, Any], options: dict[str, Any]) -> Any:
    """Fetch the public encoder at its pinned revision, and merge the low-rank update in."""
    assert cls.config_class is not None
    layout.check_readable(update)
    config: Any = copy.deepcopy(options.get("config")) or cls.config_class.from_pretrained(update.parent)
    for key, value in options.items():
        if key in config.settings():
            setattr(config, key, value)
        elif value is not None and key not in _COMPACT_OPTIONS and not key.startswith("_"):
            raise InputTypeError(f"from_pretrained got an unknown keyword {key!r} for a bundled checkpoint")
    source = config.encoder_source
    encoder, tokenizer = load_encoder(source["id"], hub | {"revision": source["revision"], "subfolder": ""})
    if options.get("attn_implementation"):
        encoder.set_attn_implementation(options["attn_implementation"])
    model = assemble(cls, config, encoder, tokenizer)
    updates.apply_update(model, update)
    return updates.place(model, options.get("torch_dtype") or options.get("dtype"), options.get("device_map"))


def _check_finite(model: PreTrainedModel, source: Path | str) -> None:
    for name, weight in model.named_parameters():
        # The extremes take one pass and no copy, and are NaN if any value is.
        if weight.numel() and not weight.is_meta and not all(end.isfinite() for end in weight.detach().aminmax()):
            raise InputError(f"{source} is damaged: the tensor {name} holds values that are not finite")
