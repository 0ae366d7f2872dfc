"""An adapter: one safetensors file with a manifest in its header, and what training has added to a model."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from lacuna.model.adapters.length_head import LengthHead
from lacuna.model.errors import InputError
from lacuna.model.loading.catalog import SHIPPED_DENOISER
from lacuna.model.types import SLOTS, GapTokens
from lacuna.model.vocabulary import Vocabulary

VERSION = 2
_LENGTH = "length."  # what the names of the length head's tensors start with
SHIPPED = Path(str(files("lacuna.assets") / "adapters" / f"{SHIPPED_DENOISER}.safetensors"))
ROWS, END_BIAS = "rows.weight", "rows.end_bias"
_HEADER_KEY = "lacuna"
_DOWN, _UP = ".lora_A.weight", ".lora_B.weight"


@dataclass(frozen=True)
class Manifest:
    base_model: str
    base_fingerprint: str
    scale: float  # of each product of two factors
    stretches: list[dict[str, Any]]  # the training runs: the data, recipe and result of each
    gap_tokens: GapTokens | None = None  # from format 2 on


@dataclass(frozen=True)
class Adapter:
    path: Path
    manifest: Manifest
    tensors: Mapping[str, Tensor]
    is_optional: bool = False  # nobody named it, so a model that it does not fit goes without

    @property
    def rank(self) -> int | None:
        return next((len(factor) for key, factor in self.tensors.items() if key.endswith(_DOWN)), None)

    def applies_to(self, network: Any) -> bool:
        if not (fits := fingerprint(network) == self.manifest.base_fingerprint) and not self.is_optional:
            raise self.wrong_model_error()
        return fits

    def wrong_model_error(self) -> InputError:
        return InputError(
            f"The adapter '{self.path}' was trained for {self.manifest.base_model}, and this model's weights "
            "are other ones; give that --model, or --adapter none."
        )

    @property
    def identity(self) -> str:
        return f"{_digest(self.tensors)} {self.manifest.scale} {self.manifest.gap_tokens}"

    def merged(self, layer: str, weight: Tensor) -> Tensor:
        if layer + _DOWN in self.tensors:
            up, down = (self.tensors[layer + factor].float() for factor in (_UP, _DOWN))
            weight = weight.float().addmm(up, down, alpha=self.manifest.scale)
        if layer == "decoder" and (tokens := self.manifest.gap_tokens):
            weight = weight.index_copy(0, torch.tensor(tokens.rows), self.tensors[ROWS].to(weight))
        return weight

    @torch.no_grad()
    def merge_into(self, network: Any, spares: Callable[[nn.Linear], bool] = lambda _: False) -> None:
        for name in (key.removesuffix(_DOWN) for key in self.tensors if key.endswith(_DOWN)):
            if not spares(layer := network.get_submodule(name)):
                layer.weight.copy_(self.merged(name, layer.weight))
        if tokens := self.manifest.gap_tokens:
            for table in (network.get_input_embeddings().weight, network.decoder.weight):
                table[tokens.rows] = self.tensors[ROWS].to(table)
            network.decoder.bias[tokens.end] = float(self.tensors[END_BIAS])

    def length_head(self, hidden: int, device: torch.device) -> LengthHead | None:
        tensors = {key.removeprefix(_LENGTH): it for key, it in self.tensors.items() if key.startswith(_LENGTH)}
        if not tensors:
            return None
        head = LengthHead(hidden)
        head.load_state_dict({key: tensors[key] for key in head.state_dict()})
        return head.requires_grad_(False).to(device)


def gap_tokens_in(vocabulary: Vocabulary) -> GapTokens:
    """For a new adapter: the placeholders that follow the mask, such as [unused0]."""
    spare = [token for token, piece in enumerate(vocabulary.pieces) if token > vocabulary.mask and not piece]
    if len(spare) <= len(SLOTS):
        raise InputError(f"Training needs {len(SLOTS) + 1} unused tokens after [MASK]; choose another --model.")
    return GapTokens(spare[0], dict(zip(SLOTS, spare[1:], strict=False)))


def read_adapter(path: Path) -> Adapter:
    advice = "give the .safetensors file that 'lacuna train' wrote, or --adapter none"
    if not path.is_file():
        raise InputError(f"The adapter '{path}' {'is a folder' if path.is_dir() else 'does not exist'}; {advice}.")
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})[_HEADER_KEY])
            tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
        if header.pop("version") > VERSION:
            raise InputError(f"The adapter '{path}' was written by a newer Lacuna; upgrade to use it.")
        if header.pop("sha256") != _digest(tensors):
            raise ValueError("checksum")
        tokens = header.pop("gap_tokens", None)
        return Adapter(path, Manifest(**header, gap_tokens=tokens and GapTokens(**tokens)), tensors)
    except (OSError, SafetensorError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"'{path}' is damaged, or is not an adapter of Lacuna's; {advice}.") from error


def adapter_bytes(manifest: Manifest, tensors: Mapping[str, Tensor]) -> bytes:
    halved = {key: tensor.detach().to("cpu", torch.float16).contiguous() for key, tensor in tensors.items()}
    return save(halved, {_HEADER_KEY: json.dumps({"version": VERSION, "sha256": _digest(halved), **asdict(manifest)})})


def fingerprint(network: nn.Module) -> str:
    """Tells checkpoints apart under any name or folder. Any training moves these few weights."""
    layers = {name: module for name, module in network.named_modules() if isinstance(module, nn.Linear)}
    return _digest({name: layer.weight[0].float() for name, layer in layers.items()})


def _digest(tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for key in sorted(tensors):
        digest.update(key.encode() + tensors[key].detach().cpu().numpy().tobytes())
    return digest.hexdigest()
