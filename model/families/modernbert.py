"""ModernBERT: a masked model with rotary positions, so its frozen text can be cached."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from torch import Tensor, float32
from transformers import AutoModelForMaskedLM

from lacuna.model.adapters.file import Adapter
from lacuna.model.adapters.length_head import joined_states, tapped_layer
from lacuna.model.denoiser import Prediction
from lacuna.model.families.masked import load_whole
from lacuna.model.runtime.cached import CachedDenoiser
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.runtime.int8 import fits_int8
from lacuna.model.runtime.stack import Rotation, Stack
from lacuna.model.runtime.weights import Weights
from lacuna.model.vocabulary import Vocabulary


def read_network(folder: Path) -> tuple[Any, Vocabulary]:
    network = load_whole(AutoModelForMaskedLM, folder, float32)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    mask, begin, end = (tokenizer.token_to_id(name) for name in ("[MASK]", "[CLS]", "[SEP]"))
    if mask is None or begin is None or end is None:
        raise ValueError("its tokenizer lacks [MASK], [CLS] or [SEP]")
    return network, Vocabulary(tokenizer, network.config.vocab_size, mask=mask, begin=(begin,), end=(end,))


class ModernBert(CachedDenoiser):
    window = 640
    doubts_what_it_sees = True

    def __init__(self, folder: Path, hardware: Hardware, adapter: Adapter | None = None) -> None:
        network, self.vocabulary = read_network(folder)
        weights = Weights(folder)
        if adapter and adapter.applies_to(network):
            # An 8-bit layer is merged when it is rounded, which is once.
            adapter.merge_into(network, spares=fits_int8 if hardware.precision == "int8" else lambda _: False)
            weights = Weights(folder, adapter.merged, adapter.identity)
            self.gap_tokens = adapter.manifest.gap_tokens
            self.length_head = adapter.length_head(network.config.hidden_size, hardware.device)
        hardware.prepare(network, weights)
        super().__init__(Layers(network), hardware)


class Layers(Stack):
    def __init__(self, network: Any) -> None:
        self.network, self._encoder, self.blocks = network, network.model, list(network.model.layers)
        config = network.config
        self.kinds = config.layer_types
        self.reaches = {kind: config.local_attention // 2 if "sliding" in kind else None for kind in self.kinds}

    def embed(self, tokens: Tensor) -> Any:
        return self._encoder.embeddings(tokens)

    def rotation(self, kind: str, positions: Tensor) -> Rotation:
        cosines, sines = self._encoder.rotary_emb(positions.float(), positions, kind)
        return cosines, sines

    def project(self, block: Any, hidden: Tensor) -> Sequence[Tensor]:
        projected: Tensor = block.attn.Wqkv(block.attn_norm(hidden))
        return projected.view(len(hidden), 3, -1, block.attn.head_dim).unbind(dim=1)

    def finish(self, block: Any, hidden: Tensor, attended: Tensor) -> Any:
        hidden = block.attn.Wo(attended).add_(hidden)
        return block.mlp(block.mlp_norm(hidden)).add_(hidden)

    def read_out(self, last: Tensor, tapped: Tensor) -> Prediction:
        last = self._encoder.final_norm(last)
        logits = self.network.decoder(self.network.head(last)).float()
        tapped = self._encoder.layers[tapped_layer(len(self.kinds))].mlp_norm(tapped)
        return Prediction(logits, joined_states(tapped, last))
