"""The compact form of the bundled checkpoints: an update to a public encoder, plus the head."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from fstag.core.errors import InputError
from fstag.encoding.shapes import SHAPES_NAME

# Tensors of up to this many values stay in fp32: they take little room.
_KEPT_EXACT = 10_000

# A linear layer's name, and its (down, up) matrices: weight += up @ down
LowRank = Mapping[str, tuple[Tensor, Tensor]]
# The same, or for some layers the whole matrix that is added.
Update = Mapping[str, tuple[Tensor, Tensor] | Tensor]


def save_update(model: nn.Module, update: Update, path: Path, int8: bool = False) -> None:
    """With `int8`, an update of twice the rank takes the same room, and is off by about a hundredth of itself."""
    tensors = dict(_own_tensors(model))
    for name, change in update.items():
        parts = _dense_parts(change, int8) if isinstance(change, Tensor) else _low_rank_parts(*change, int8)
        tensors |= {f"encoder.{name}.{part}": tensor for part, tensor in parts.items()}
    halved = {
        name: tensor.half() if tensor.numel() > _KEPT_EXACT and tensor.is_floating_point() else tensor
        for name, tensor in tensors.items()
    }
    save_file(
        {name: tensor.contiguous() for name, tensor in halved.items()}, path, metadata={"layers": str(len(update))}
    )


def read_update(path: Path) -> dict[str, Tensor]:
    """The stored tensors, with matrices in int8 brought back to their scale."""
    tensors = load_file(path)
    for name in [name for name, tensor in tensors.items() if tensor.dtype == torch.int8]:
        layer, _, part = name.rpartition(".")
        if part != "down":
            if f"{layer}.scales" not in tensors:
                raise InputError(f"the checkpoint {path.parent} lacks the tensor {layer}.scales")
            tensors[name] = tensors[name] * tensors.pop(f"{layer}.scales")
    return tensors


def _low_rank_parts(down: Tensor, up: Tensor, int8: bool) -> dict[str, Tensor]:
    """Each direction of the update is a row of `down` and a column of `up`, and has one scale."""
    if not int8:
        return {"down": down, "up": up}
    (down, down_steps), (up, up_steps) = _rows_in_int8(down), _rows_in_int8(up.T)
    return {"down": down, "up": up.T, "scales": (down_steps * up_steps)[:, 0]}


def _dense_parts(change: Tensor, int8: bool) -> dict[str, Tensor]:
    return dict(zip(("dense", "scales"), _rows_in_int8(change), strict=True)) if int8 else {"dense": change}


def _rows_in_int8(matrix: Tensor) -> tuple[Tensor, Tensor]:
    steps = matrix.abs().amax(1, keepdim=True).clamp(min=1e-12) / torch.iinfo(torch.int8).max
    return (matrix / steps).round().to(torch.int8), steps


@torch.no_grad()
def apply_update(model: nn.Module, path: Path) -> None:
    tensors = read_update(path)
    layers = sorted({name.rpartition(".")[0] for name in tensors if _is_public(name)})
    dense = {layer for layer in layers if f"{layer}.dense" in tensors}
    own = _own_tensors(model)
    expected = {*own, *(f"{layer}.dense" for layer in dense)}
    expected |= {f"{layer}.{part}" for layer in layers if layer not in dense for part in ("down", "up")}
    with safe_open(path, "pt") as stored:
        if expected != tensors.keys() or len(layers) != int(stored.metadata()["layers"]):
            odd = sorted(expected ^ tensors.keys())[:5] or "of an encoder layer"
            raise InputError(f"the checkpoint {path.parent} lacks, or has no place for, the tensors {odd}")
    for name, tensor in own.items():
        tensor.copy_(tensors[name])
    for layer in layers:
        weight = model.get_parameter(f"{layer}.weight")
        if layer in dense:
            weight.add_(tensors[f"{layer}.dense"])
        else:  # in fp64 the sum is the same whatever the thread count, and so is the key of the ONNX cache
            weight.copy_(weight.double().addmm(tensors[f"{layer}.up"].double(), tensors[f"{layer}.down"].double()))


def place(model: nn.Module, dtype: Any, device_map: Any) -> nn.Module:
    """Apply `from_pretrained`'s `dtype` and `device_map`. These models are small enough for one device."""
    if dtype not in (None, "auto"):
        model.to(getattr(torch, dtype) if isinstance(dtype, str) else dtype)
    if isinstance(device_map, Mapping):
        if len(set(device_map.values())) != 1:
            raise InputError("a bundled checkpoint loads on one device; save it first to spread it over several")
        device_map = next(iter(device_map.values()))
    if device_map is not None:
        best = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        model.to(best if device_map in ("auto", "balanced", "sequential") else device_map)
    return model


def _own_tensors(model: nn.Module) -> dict[str, Tensor]:
    return {name: tensor for name, tensor in model.state_dict().items() if not _is_public(name)}


def _is_public(name: str) -> bool:
    return name.startswith("encoder.") and name != f"encoder.{SHAPES_NAME}"
