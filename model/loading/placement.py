"""Which device a model goes to. One that fails gives way to the next, and the CPU comes last."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from safetensors import SafetensorError, safe_open

from lacuna.model.errors import DeviceError, LacunaError
from lacuna.model.faults import device_faults
from lacuna.model.loading.catalog import gigabytes_needed
from lacuna.model.runtime.hardware import Hardware

_Model = TypeVar("_Model")


class Placement:
    def __init__(self, options: Sequence[Hardware], subject: str = "The model") -> None:
        """The options are in order of preference."""
        self.options, self._subject = list(options), subject
        self._causes: list[str] = []

    @property
    def hardware(self) -> Hardware:
        """The last option is not tested, since there is nothing for it to give way to."""
        while len(self.options) > 1 and self.options[0].device.type != "cpu":
            # Late, because a machine with only a CPU should not pay for it.
            from lacuna.model.loading.selftest import self_test

            if not (problem := self_test(self.options[0]).problem):
                break
            self.give_way(problem)
        return self.options[0]

    @property
    def note(self) -> str | None:
        """Why it is not the first option."""
        where = f"{self._subject} runs on {_named(self.hardware)}"
        return f"{where}, because {', and '.join(self._causes)}." if self._causes else None

    def give_way(self, cause: str) -> bool:
        """Gives whether there is somewhere else to go."""
        failed, *others = self.options
        # Wider numbers do not cure a lack of memory.
        others = [each for each in others if each.device != failed.device or "memory" not in cause]
        if others:
            self.options = others
            self._causes.append(f"{_named(failed)} {cause}")
        return bool(others)

    def load(self, name: str, folder: Path, family: str, build: Callable[[Hardware], _Model]) -> _Model:
        billions = _weights_in(folder) / 1e9
        while True:
            hardware = self.hardware
            # Windows and macOS would rather page than refuse, which is slower than the CPU.
            needed, free = gigabytes_needed(billions, family, hardware.precision), hardware.free_gigabytes
            if needed > free and self.give_way(f"has {free:.1f} GB of memory free, and {needed:.1f} are needed"):
                continue
            try:
                with device_faults():
                    return build(hardware)
            except DeviceError as error:
                if not self.give_way(error.cause):
                    raise LacunaError(f"'{name}' cannot be loaded: {_named(hardware)} {error.advised}") from error
            hardware.release_memory()


def _named(hardware: Hardware) -> str:
    return f"{hardware.device} in {hardware.precision}"


def _weights_in(folder: Path) -> int:
    """A damaged file is for the load to explain."""
    count = 0
    for path in folder.glob("model*.safetensors"):
        with suppress(SafetensorError, OSError), safe_open(path, "pt") as file:
            count += sum(math.prod(file.get_slice(name).get_shape()) for name in file.keys())  # noqa: SIM118
    return count
