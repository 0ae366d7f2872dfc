"""A checkpoint's linear layers in 8 bits. Each is rounded once, and then kept on disk."""

import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

import torch
from platformdirs import user_cache_path
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from lacuna.model.runtime.int8 import Rounded, rounded

_FORMAT = 1  # changes with the rounding
_LEAST_WEIGHTS = 1 << 17  # a smaller layer is as quickly rounded as read
_MOST_CHECKPOINTS = 8


class Weights:
    def __init__(
        self, folder: Path, changed: Callable[[str, Tensor], Tensor] = lambda _, weight: weight, change: str = ""
    ) -> None:
        """An adapter gives each layer's weight as it has `changed` it, and names that `change`."""
        self._files, self._changed = sorted(folder.glob("*.safetensors")), changed
        stamps = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in self._files]
        key = sha256(repr((_FORMAT, stamps, change)).encode()).hexdigest()[:32]
        self._kept = user_cache_path("lacuna") / "weights" / key
        # So that it is the last to go.
        with suppress(OSError):
            os.utime(self._kept)

    def rounded(self, layers: Mapping[str, Tensor]) -> Rounded:
        """Of these layers' weights, by the layers' names, end to end."""
        path = self._kept / f"{sha256(repr(list(layers)).encode()).hexdigest()[:16]}.safetensors"
        with suppress(OSError, SafetensorError), safe_open(path, "pt") as file:
            found = Rounded(*map(file.get_tensor, Rounded._fields))
            if file.metadata() == _checksum(found):
                return Rounded(found.weight, found.scales.clone(), found.offsets.clone())
        made = rounded(*(self._changed(name, self._mapped_apart(name, own)) for name, own in layers.items()))
        # Without room on the disk, the next start is only slower.
        if made.weight.numel() >= _LEAST_WEIGHTS:
            with suppress(OSError, SafetensorError):
                self._keep(made, path)
        return made

    def _mapped_apart(self, name: str, own: Tensor) -> Tensor:
        """Pages that the network's own mapping has read stay resident until its last layer is made."""
        for path in (file for file in self._files if file.name.startswith("model")):
            with suppress(OSError, SafetensorError), safe_open(path, "pt") as file:
                stored: Tensor = file.get_tensor(f"{name}.weight")
                if stored.shape == own.shape:
                    return stored
        return own

    def _keep(self, layer: Rounded, path: Path) -> None:
        if not self._kept.exists():
            self._kept.mkdir(parents=True, exist_ok=True)
            for old in sorted(self._kept.parent.iterdir(), key=lambda it: -it.stat().st_mtime)[_MOST_CHECKPOINTS:]:
                shutil.rmtree(old, ignore_errors=True)
        # Another process may be reading the same layer, or writing it.
        partial = path.with_suffix(f".{uuid4().hex}")
        try:
            save_file(layer._asdict(), partial, _checksum(layer))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _checksum(layer: Rounded) -> dict[str, str]:
    """A power cut can leave a file of the right size with holes in it. A sum finds those as fast as memory is read."""
    return {name: str(int(part.view(torch.int32).sum(dtype=torch.int32))) for name, part in layer._asdict().items()}
