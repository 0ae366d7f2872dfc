"""Where a network runs, and in what numbers."""

import ctypes
import gc
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import psutil
import torch
from torch import Tensor, nn

from lacuna.model.errors import InputError
from lacuna.model.loading.catalog import PRECISIONS
from lacuna.model.runtime.int8 import Int8Linear, fits_int8, int8_works, rounded
from lacuna.model.runtime.weights import Weights

_SPARE_BYTES = 256 << 20
_resident_bytes = 0  # when it last gave memory back, or the least since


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
    def fuses(self) -> bool:
        """A CPU's time goes to arithmetic, and the compiler would take its cores for a minute."""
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

    def joined(self, layers: Mapping[str, nn.Linear], weights: Weights | None) -> nn.Module:
        """One layer that gives the outputs of these, by name, side by side."""
        first, own = next(iter(layers.values())), {name: layer.weight.detach() for name, layer in layers.items()}
        bias = None if first.bias is None else torch.cat([layer.bias.detach() for layer in layers.values()])
        if self.precision == "int8" and fits_int8(first):
            return Int8Linear(partial(weights.rounded, own) if weights else partial(rounded, *own.values()), bias)
        weight = torch.cat(list(own.values()))
        joined = nn.Linear(first.in_features, len(weight), bias is not None, device="meta")
        joined.load_state_dict({"weight": weight} | ({} if bias is None else {"bias": bias}), assign=True)
        return joined

    def prepare(self, network: nn.Module, weights: Weights | None = None) -> None:
        network.eval().requires_grad_(False)
        is_int8 = self.precision == "int8"
        for name, layer in list(network.named_modules()):
            if is_int8 and isinstance(layer, nn.Linear) and fits_int8(layer):
                network.set_submodule(name, self.joined({name: layer}, weights))
        # Buffers keep their type, since rotary frequencies need every bit.
        for module in network.modules():
            # The checkpoint's own numbers may take half the memory.
            if keeps_type := is_int8 and isinstance(module, nn.Embedding):
                module.register_forward_hook(lambda _, __, rows: rows.float())
            for weight in module.parameters(recurse=False):
                # Beside 8-bit layers, a weight that still pointed into the checkpoint would keep the whole file mapped.
                weight.data = weight.data.to(weight.dtype if keeps_type else self.dtype, copy=is_int8)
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
        raise InputError(
            "8-bit weights need an ARM CPU, or an x86 one with AVX2, as the device; leave out --precision."
        )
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
    """glibc keeps what has been freed. A little is worth keeping, since the next job would only ask for it again."""
    global _resident_bytes
    if psutil.Process().memory_info().rss > _resident_bytes + _SPARE_BYTES:
        with suppress(OSError, AttributeError):
            ctypes.CDLL("libc.so.6").malloc_trim(0)
        _resident_bytes = psutil.Process().memory_info().rss
    _resident_bytes = min(_resident_bytes, psutil.Process().memory_info().rss)


def sent_to(device: torch.device, values: Tensor) -> Tensor:
    """Only CUDA has read a temporary by the time that a copy which does not block returns."""
    return values.to(device, non_blocking=device.type == "cuda")
