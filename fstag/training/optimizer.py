"""Which weights learn at which rate, and when."""

import re
from collections import defaultdict

import torch
from torch import nn

from fstag.encoding.shapes import SHAPES_NAME
from fstag.models.base import FewShotTaggingModel
from fstag.training.settings import TrainingSettings

_SCALAR_SIZE = 15  # the transition table


def build_optimizer(model: FewShotTaggingModel, settings: TrainingSettings) -> torch.optim.AdamW:
    """One group per rate. Each knows its `peak` rate and the step from which it `thaws`."""
    layers = model.config.encoder_config.num_hidden_layers
    groups: dict[tuple[float, int, float], list[nn.Parameter]] = defaultdict(list)
    for name, parameter in model.named_parameters():
        if not parameter.requires_grad:
            continue
        if name.startswith("encoder.") and not name.endswith(SHAPES_NAME):
            depth = depth_of(name, layers)
            thaws = settings.frozen_steps + depth * settings.unfreeze_every
            decay = settings.weight_decay if parameter.ndim > 1 else 0.0
            groups[settings.peak_encoder_rate * settings.layer_decay**depth, thaws, decay].append(parameter)
        else:
            rate = settings.scalar_rate if parameter.numel() <= _SCALAR_SIZE else settings.head_rate
            groups[rate, 0, 0.0].append(parameter)
    return torch.optim.AdamW(
        [
            {"params": parameters, "lr": peak, "peak": peak, "thaws": thaws, "weight_decay": decay}
            for (peak, thaws, decay), parameters in groups.items()
        ],
        betas=(0.9, 0.98),
        fused=True,
    )


def schedule(optimizer: torch.optim.Optimizer, step: int, settings: TrainingSettings) -> None:
    """Set the rates and the frozen layers. They follow from `step` alone, so there is nothing to resume."""
    rising = max(1.0, settings.warmup * settings.steps)
    share = min(1.0, (step + 1) / rising, (settings.steps - step) / max(1.0, settings.steps - rising))
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * share
        for parameter in group["params"]:
            parameter.requires_grad_(step >= group["thaws"])


def depth_of(name: str, layers: int) -> int:
    """0 for the top layer, `layers` for the embeddings."""
    if number := re.search(r"\.(\d+)\.", name):
        return max(0, layers - 1 - int(number[1]))
    return layers if "embed" in name or SHAPES_NAME in name else 0
