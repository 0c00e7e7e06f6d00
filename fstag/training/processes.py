"""The processes that train together, and the hardware under them.

No `Accelerator` is made here. Its precision and accumulation hold for the whole process, so a second one would
change the caller's, obey it, or forbid the next. Accelerate's `PartialState` holds only the device and the process
group, which are rightly shared.
"""

import atexit
import os
from dataclasses import dataclass

import torch
from accelerate import PartialState
from accelerate.state import is_initialized
from accelerate.utils import parse_flag_from_env
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel


@dataclass(frozen=True)
class Processes:
    """This process's device, its number, and how many there are."""

    device: torch.device
    index: int = 0
    count: int = 1

    @classmethod
    def join(cls) -> "Processes":
        """Those that were launched, or that the caller's `Accelerator` has; otherwise this one alone."""
        device = default_device()
        launched = int(os.environ.get("WORLD_SIZE", "1")) > 1
        if not (launched or is_initialized()):
            return cls(device)
        had_group = _has_group()
        # Without cpu=True, processes that torchrun starts on a CPU would each train alone.
        state = PartialState(cpu=device.type == "cpu")
        if device.type == "cpu" and _has_group() and not had_group:
            # The group's threads must stop before the interpreter does, or a finished run may abort.
            atexit.register(state.destroy_process_group)
        return cls(state.device, state.process_index, state.num_processes)

    @property
    def is_main(self) -> bool:
        return self.index == 0

    def wait(self) -> None:
        if self.count > 1:
            PartialState().wait_for_everyone()

    def sum(self, value: float) -> float:
        if self.count == 1:
            return value
        total = torch.tensor(float(value), device=self.device)
        distributed.all_reduce(total)
        return total.item()

    def share(self, model: nn.Module) -> nn.Module:
        """The model, wrapped so that its gradients are the mean over all processes."""
        if self.count == 1:
            return model
        devices = None if self.device.type == "cpu" else [self.device]
        # Frozen layers get no gradient, and neither does a stand-in that no episode of the batch needs.
        return DistributedDataParallel(model, devices, find_unused_parameters=True)


def _has_group() -> bool:
    return distributed.is_available() and distributed.is_initialized()


def default_device() -> torch.device:
    """A GPU if there is one, unless the program was started by `accelerate launch --cpu`."""
    found = torch.accelerator.current_accelerator(check_available=True)
    return torch.device("cpu") if found is None or parse_flag_from_env("ACCELERATE_USE_CPU") else found


def has_fast_bf16(device: torch.device) -> bool:
    """Whether the hardware computes in bf16. Emulated, it is many times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
