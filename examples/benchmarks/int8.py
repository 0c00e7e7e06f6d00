"""Running an encoder's frozen linear layers in 8 bits, forwards and backwards, on a CPU that has AVX2.

torch's own quantized layers will not do: they have no backward pass, and round a whole batch by one scale.
"""

import ctypes
import shutil
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor, nn

from fstag.core.errors import InputError

_SOURCE = Path(__file__).with_suffix(".c")
_BLOCK = 256  # as in the source
_SIGNS = torch.randint(2, (_BLOCK,), generator=torch.Generator().manual_seed(0)) * 2.0 - 1


def check_available(device: torch.device) -> None:
    if device.type != "cpu" or not torch.cpu.get_capabilities().get("avx2") or not shutil.which("cc"):
        raise InputError("int8 runs only on a CPU with AVX2, and needs a C compiler named cc")


def use_in(encoder: nn.Module) -> None:
    """The weights stay in fp32, so the encoder trains, copies and saves as before."""
    linear = [module for module in encoder.modules() if type(module) is nn.Linear]
    if not linear or any(size % _BLOCK for layer in linear for size in layer.weight.shape):
        raise InputError(f"int8 needs linear layers whose sizes are multiples of {_BLOCK}, and this encoder has others")
    for layer in linear:
        layer.__class__ = Int8Linear


class Int8Linear(nn.Linear):
    """Runs in fp32 while it is learning itself."""

    _rounded: "_RoundedWeight | None" = None

    def forward(self, input: Tensor) -> Tensor:
        if torch.is_grad_enabled() and any(own.requires_grad for own in self.parameters()):
            return super().forward(input)
        if self._rounded is None or not self._rounded.is_of(self.weight):
            self._rounded = _RoundedWeight(self.weight.detach())
        product: Tensor = _Product.apply(input, self._rounded, self.bias)
        return product


class _RoundedWeight:
    def __init__(self, weight: Tensor) -> None:
        self._weight, self._diagonal = weight, weight.diagonal().clone()
        self._forwards = _pack(weight)
        self._backwards: Tensor | None = None

    def is_of(self, weight: Tensor) -> bool:
        """A merged update changes all values, and not torch's version counter."""
        return torch.equal(weight.diagonal(), self._diagonal)

    def output(self, inputs: Tensor, bias: Tensor | None) -> Tensor:
        return _multiply(inputs, self._forwards, torch.zeros(len(self._weight)) if bias is None else bias)

    def input_gradient(self, gradient: Tensor) -> Tensor:
        if self._backwards is None:
            self._backwards = _pack(self._weight.T)
        return _multiply(gradient, self._backwards, torch.zeros(self._weight.shape[1]))


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: _RoundedWeight, bias: Tensor | None) -> Tensor:
        context.weight = weight
        return weight.output(inputs, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.weight.input_gradient(gradient), None, None


def _pack(matrix: Tensor) -> Tensor:
    packed = torch.zeros(_call("packed_bytes", *matrix.shape), dtype=torch.uint8)
    _call("pack", matrix.float().contiguous(), *matrix.shape, _SIGNS, packed)
    return packed


def _multiply(inputs: Tensor, packed: Tensor, bias: Tensor) -> Tensor:
    *rows, depth = inputs.shape
    output = torch.empty(*rows, len(bias))
    sizes = inputs.numel() // depth, len(bias), depth
    _call("multiply", inputs.float().contiguous(), *sizes, _SIGNS, packed, bias.float(), output)
    return output


def _call(name: str, *arguments: Tensor | int) -> int:
    raw = (ctypes.c_void_p(each.data_ptr()) if isinstance(each, Tensor) else ctypes.c_long(each) for each in arguments)
    return int(getattr(_library(), name)(*raw))


@cache
def _library() -> ctypes.CDLL:
    with TemporaryDirectory() as folder:
        built = Path(folder, "int8.so")
        flags = "-O3", "-mavx2", "-mfma", "-fno-math-errno", "-shared", "-fPIC"
        subprocess.run(["cc", *flags, _SOURCE, "-o", built], check=True)
        return ctypes.CDLL(str(built))
