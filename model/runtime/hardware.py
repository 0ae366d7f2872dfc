"""Where a network runs, and in what numbers."""

from collections.abc import Callable
from dataclasses import dataclass

import psutil
import torch
from torch import Tensor, nn

from lacuna.model.errors import InputError
from lacuna.model.loading.catalog import PRECISIONS
from lacuna.model.runtime.int8 import int8_works, use_int8


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: str  # "int8", or the name of a torch type

    @property
    def dtype(self) -> torch.dtype:
        return torch.float32 if self.precision == "int8" else getattr(torch, self.precision)

    @property
    def dtype_to_load(self) -> torch.dtype | str:
        """8-bit layers are made one at a time from the file's own numbers, so the whole is never in float32."""
        return "auto" if self.precision == "int8" else self.dtype

    @property
    def wants_fixed_shapes(self) -> bool:
        return self.device.type == "cuda" or self.dtype != torch.float32

    @property
    def gigabytes(self) -> float:
        if self.device.type == "cuda":
            return float(torch.cuda.get_device_properties(self.device).total_memory) / 1e9
        return psutil.virtual_memory().total / 1e9

    def without_int8(self) -> "Hardware":
        return Hardware(self.device, "float32") if self.precision == "int8" else self

    def prepare(self, network: nn.Module, read: Callable[[str], Tensor | None] = lambda _: None) -> None:
        network.eval().requires_grad_(False)
        if self.precision == "int8":
            use_int8(network, read)
        # Buffers keep their type, since rotary frequencies need every bit.
        for weight in network.parameters():
            # Beside 8-bit layers, a weight that still pointed into the checkpoint would keep the whole file mapped.
            weight.data = weight.data.to(self.dtype, copy=self.precision == "int8")
        network.to(self.device)

    def __str__(self) -> str:
        return f"{self.device}, {self.precision}"


def choose_hardware(device: str = "auto", precision: str = "auto") -> Hardware:
    if precision not in PRECISIONS:
        raise InputError(f"There is no precision called '{precision}'; use {', '.join(PRECISIONS)}.")
    chosen = _device(device)
    has_int8 = chosen.type == "cpu" and int8_works()
    if precision == "int8" and not has_int8:
        raise InputError("8-bit weights need an x86 CPU with AVX2 as the device; leave out --precision.")
    if precision == "auto" and chosen.type == "cuda":
        precision = "bfloat16" if torch.cuda.get_device_capability(chosen) >= (8, 0) else "float16"
    elif precision == "auto":
        precision = "int8" if has_int8 else "float32"
    return Hardware(chosen, precision)


def _device(name: str) -> torch.device:
    counts = {
        "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    if name == "auto":
        return torch.device(next(kind for kind, count in counts.items() if count))
    kind, _, number = name.partition(":")
    if kind not in counts or not (name == kind or (number.isascii() and number.isdigit())):
        raise InputError(f"There is no device called '{name}'; use auto, cpu, cuda, cuda:N or mps.")
    if int(number or 0) >= counts[kind]:
        raise InputError(f"PyTorch finds no {name.upper()} device on this machine; use --device cpu or leave it out.")
    return torch.device(kind, int(number)) if number else torch.device(kind)
