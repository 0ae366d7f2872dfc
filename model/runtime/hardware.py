"""Where a network runs, and in what numbers."""

import ctypes
import gc
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import psutil
import torch
from torch import Tensor, nn

from lacuna.model.errors import InputError
from lacuna.model.loading.catalog import PRECISIONS
from lacuna.model.runtime.int8 import Int8Linear, fits_int8, int8_works, use_int8

# A weight by its name, from a mapping of the checkpoint that ends when the weight is dropped.
ReadWeight = Callable[[str], Tensor | None]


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
    def has_graphs(self) -> bool:
        return self.device.type == "cuda"

    @property
    def free_gigabytes(self) -> float:
        """Of a GPU, with what torch holds there and does not use. The CPU is always worth a try."""
        if self.device.type == "cuda":
            idle = torch.cuda.memory_reserved(self.device) - torch.cuda.memory_allocated(self.device)
            return (torch.cuda.mem_get_info(self.device)[0] + idle) / 1e9
        if self.device.type == "mps":
            return (torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory()) / 1e9
        return math.inf

    @property
    def gigabytes(self) -> float:
        if self.device.type == "cuda":
            return float(torch.cuda.get_device_properties(self.device).total_memory) / 1e9
        if self.device.type == "mps":  # about two thirds of the machine's
            return torch.mps.recommended_max_memory() / 1e9
        return psutil.virtual_memory().total / 1e9

    def without_int8(self) -> "Hardware":
        return Hardware(self.device, "float32") if self.precision == "int8" else self

    def joined(self, layers: Mapping[str, nn.Linear], read: ReadWeight) -> nn.Module:
        """One layer that gives the outputs of these, by name, side by side."""
        first, is_int8 = next(iter(layers.values())), self.precision == "int8"
        found = ((read(f"{name}.weight") if is_int8 else None, layer.weight) for name, layer in layers.items())
        weight = torch.cat([own.detach() if stored is None else stored for stored, own in found])
        bias = None if first.bias is None else torch.cat([layer.bias.detach() for layer in layers.values()])
        if is_int8 and fits_int8(first):
            return Int8Linear(weight, bias)
        joined = nn.Linear(first.in_features, len(weight), bias is not None, device="meta")
        joined.load_state_dict({"weight": weight} | ({} if bias is None else {"bias": bias}), assign=True)
        return joined

    def prepare(self, network: nn.Module, read: ReadWeight = lambda _: None) -> None:
        network.eval().requires_grad_(False)
        if self.precision == "int8":
            use_int8(network, read)
        # Buffers keep their type, since rotary frequencies need every bit.
        for weight in network.parameters():
            # Beside 8-bit layers, a weight that still pointed into the checkpoint would keep the whole file mapped.
            weight.data = weight.data.to(self.dtype, copy=self.precision == "int8")
        network.to(self.device)

    def release_memory(self) -> None:
        """Gives back what a model that has gone held. A device that has failed may refuse even this."""
        gc.collect()
        if self.device.type in ("cuda", "mps"):
            with suppress(RuntimeError):
                getattr(torch, self.device.type).empty_cache()

    def __str__(self) -> str:
        return f"{self.device}, {self.precision}"


def choose_hardware(device: str = "auto", precision: str = "auto") -> Hardware:
    return hardware_options(device, precision)[0]


def hardware_options(device: str = "auto", precision: str = "auto") -> list[Hardware]:
    """All that the user's choice allows, in order of preference."""
    if precision not in PRECISIONS:
        raise InputError(f"There is no precision called '{precision}'; use {', '.join(PRECISIONS)}.")
    devices = _devices(device)
    if precision == "int8" and not (devices := [each for each in devices if each.type == "cpu" and int8_works()]):
        raise InputError("8-bit weights need an x86 CPU with AVX2 as the device; leave out --precision.")
    return [
        Hardware(each, own) for each in devices for own in (_precisions(each) if precision == "auto" else [precision])
    ]


def _precisions(device: torch.device) -> list[str]:
    if device.type == "cpu":
        return ["int8" if int8_works() else "float32"]
    if device.type != "cuda":
        return ["bfloat16", "float32"]
    try:
        major, _ = torch.cuda.get_device_capability(device)
    except RuntimeError:  # the self-test will say why
        major = 0
    # Ampere brought bfloat16. Before Volta, float16 is mostly slower than float32.
    return [*(["bfloat16"] if major >= 8 else ["float16"] * (major == 7)), "float32"]


def _devices(name: str) -> list[torch.device]:
    counts = {
        "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    if name == "auto":
        return [
            torch.device(f"{kind}:{n}" if count > 1 else kind) for kind, count in counts.items() for n in range(count)
        ]
    kind, _, number = name.partition(":")
    if kind not in counts or not (name == kind or (number.isascii() and number.isdigit())):
        raise InputError(f"There is no device called '{name}'; use auto, cpu, cuda, cuda:N or mps.")
    if int(number or 0) >= counts[kind]:
        raise InputError(f"PyTorch finds no {name.upper()} device on this machine; use --device cpu or leave it out.")
    return [torch.device(kind, int(number)) if number else torch.device(kind)]


def give_back_memory() -> None:
    """glibc keeps what has been freed: over half a gigabyte after the weights are rounded, and more with each job."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def sent_to(device: torch.device, values: Tensor) -> Tensor:
    """Only CUDA has read a temporary by the time that a copy which does not block returns."""
    return values.to(device, non_blocking=device.type == "cuda")
