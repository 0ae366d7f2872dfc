"""What a bug report should say of this machine. It names no user and no path."""

import platform
from collections.abc import Iterator
from importlib.metadata import distributions

import psutil
import torch

from lacuna.model.loading.choice import choose
from lacuna.model.loading.selftest import self_test
from lacuna.model.runtime.hardware import Hardware

_PACKAGES = ("lacuna-editor", "torch", "transformers")


def machine_facts(
    model: str, family: str | None, device: str, precision: str, adapter: str | None
) -> Iterator[tuple[str, str]]:
    """A wrong argument is refused before the first."""
    options = choose(model, family, device, precision, adapter).options
    versions = (f"{found.name} {found.version}" for name in _PACKAGES for found in list(distributions(name=name))[:1])
    yield "versions", ", ".join([*versions, f"Python {platform.python_version()}"])
    yield "system", platform.platform()
    for hardware in {each.device: each for each in options}.values():
        yield "device", f"{hardware.device}: {_description(hardware)}, {hardware.gigabytes:.1f} GB"
    for hardware in options:
        yield "self-test", f"{hardware}: {self_test(hardware)}"


def memory_in_use() -> str:
    used = [f"{psutil.Process().memory_info().rss / 1e9:.1f} GB resident"]
    if torch.cuda.is_initialized():
        used += [f"{torch.cuda.memory_reserved(n) / 1e9:.1f} GB on cuda:{n}" for n in range(torch.cuda.device_count())]
    if torch.backends.mps.is_available():
        used.append(f"{torch.mps.driver_allocated_memory() / 1e9:.1f} GB on mps")
    return ", ".join(used)


def _description(hardware: Hardware) -> str:
    if hardware.device.type == "cuda":
        gpu = torch.cuda.get_device_properties(hardware.device)
        return f"{gpu.name}, capability {gpu.major}.{gpu.minor}, CUDA {torch.version.cuda}"
    if hardware.device.type == "cpu":
        return f"{platform.machine()}, {torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads"
    return platform.machine()
