"""Training only a part of the encoder: its upper layers, a low-rank update through peft, or both."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from fstag.core.errors import InputError
from fstag.encoding.shapes import SHAPES_NAME
from fstag.storage.updates import LowRank
from fstag.training.optimizer import depth_of
from fstag.training.settings import TrainingSettings


@contextmanager
def trained_part(encoder: Any, settings: TrainingSettings) -> Iterator[LowRank]:
    """Inside, only what `settings` names learns. On leaving, a low-rank update is merged, and the dict holds it.

    For bf16, frozen weights are cast once, not on every pass, and come back unrounded.
    """
    layers = encoder.config.num_hidden_layers
    if settings.frozen_layers > layers:
        raise InputError(f"frozen_layers is {settings.frozen_layers}, but the encoder has {layers} layers")

    def learns(name: str) -> bool:
        return not settings.frozen_layers or depth_of(f".{name}.", layers) < layers - settings.frozen_layers

    linear = {name: module for name, module in encoder.named_modules() if isinstance(module, nn.Linear)}
    updated = list(filter(learns, linear)) if settings.low_rank else []
    learned = {weight: weight.requires_grad for weight in encoder.parameters()}
    for name, weight in encoder.named_parameters():
        weight.requires_grad_(learned[weight] and learns(name) and not settings.low_rank)
    exact = {each: each.data for module in linear.values() for each in module.parameters() if not each.requires_grad}
    try:
        with _low_rank_update(encoder, updated, settings.low_rank) as update:
            if (shapes := getattr(encoder, SHAPES_NAME, None)) is not None:  # too few to need a low rank
                shapes.requires_grad_(learned[shapes] and learns(SHAPES_NAME))
            for weight in exact if settings.mixed_precision == "bf16" else ():
                weight.data = weight.data.to(torch.bfloat16)
            try:
                yield update
            finally:
                for weight, data in exact.items():
                    weight.data = data.to(weight.device)
    finally:
        for weight, flag in learned.items():
            weight.requires_grad_(flag)


@torch.no_grad()
def keep_share(trained: nn.Module, start: Mapping[str, Tensor], share: float) -> None:
    """Average the weights with those that training started from, so that this share of their change is left."""
    for name, weight in trained.named_parameters():
        weight.lerp_(start[name], 1 - share)


@contextmanager
def _low_rank_update(encoder: Any, names: list[str], rank: int) -> Iterator[LowRank]:
    matrices: dict[str, tuple[Tensor, Tensor]] = {}
    if not names:
        yield matrices
        return
    # peft takes seconds to import, and only this path needs it.
    from peft import LoraConfig, LoraModel
    from peft.helpers import disable_input_dtype_casting

    wrapper = LoraModel(encoder, LoraConfig(r=rank, lora_alpha=rank, target_modules=names), "default")
    try:
        with disable_input_dtype_casting(encoder):
            yield matrices
    finally:
        for name in names:
            layer = encoder.get_submodule(name)
            matrices[name] = (layer.lora_A["default"].weight.detach(), layer.lora_B["default"].weight.detach())
        wrapper.merge_and_unload()
