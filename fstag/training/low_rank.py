"""Training a low-rank update to the encoder, through peft."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn


@contextmanager
def low_rank_update(
    encoder: Any, rank: int, frozen_dtype: torch.dtype | None
) -> Iterator[dict[str, tuple[Tensor, Tensor]]]:
    """Inside, only an update to each linear layer learns. On leaving, it is merged, and the dict holds its matrices.

    The frozen weights are cast to `frozen_dtype` once, not on every pass, and come back unrounded.
    """
    matrices: dict[str, tuple[Tensor, Tensor]] = {}
    if not rank:
        yield matrices
        return
    # peft takes seconds to import, and only this path needs it.
    from peft import LoraConfig, LoraModel
    from peft.helpers import disable_input_dtype_casting

    linear = {name: module for name, module in encoder.named_modules() if isinstance(module, nn.Linear)}
    exact = {weight: weight.data for module in linear.values() for weight in module.parameters()}
    wrapper = LoraModel(encoder, LoraConfig(r=rank, lora_alpha=rank, target_modules=list(linear)), "default")
    if frozen_dtype is not None:
        for weight in exact:
            weight.data = weight.data.to(frozen_dtype)
    try:
        with disable_input_dtype_casting(encoder):
            yield matrices
    finally:
        for weight, data in exact.items():
            weight.data = data.to(weight.device)
        for name in linear:
            layer = encoder.get_submodule(name)
            matrices[name] = (layer.lora_A["default"].weight.detach(), layer.lora_B["default"].weight.detach())
        wrapper.merge_and_unload()
        encoder.requires_grad_(True)
