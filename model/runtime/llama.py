"""The layers of Llama and of the networks that are built like it, for a guide or a denoiser."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from lacuna.model.denoiser import Prediction
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.runtime.stack import Rotation, Stack
from lacuna.model.runtime.weights import Weights

ONLY_KIND = "full_attention"
_JOINED = {"self_attn": ("q_proj", "k_proj", "v_proj"), "mlp": ("gate_proj", "up_proj")}


def is_like_llama(config: Any) -> bool:
    return config.model_type in ("llama", "mistral", "qwen2", "qwen3", "smollm3")


class LlamaLayers(Stack):
    def __init__(self, network: Any, hardware: Hardware, weights: Weights | None = None) -> None:
        """Takes the network apart: projections of one input become one layer, since each costs a dozen calls."""
        self.network, self._decoder, config = network, network.model, network.config
        self._heads = (config.num_attention_heads, config.num_key_value_heads, config.num_key_value_heads)
        self.groups = self._heads[0] // self._heads[1]
        self.kinds, self.reaches = [ONLY_KIND] * len(self._decoder.layers), {ONLY_KIND: None}
        self.blocks = list(self._decoder.layers)
        # SmolLM3 gives every fourth layer no positions.
        self.rotates = [getattr(block.self_attn, "use_rope", True) for block in self.blocks]
        for layer, block in enumerate(self.blocks):
            for owner, names in _JOINED.items():
                module = getattr(block, owner)
                parts = {f"model.layers.{layer}.{owner}.{name}": getattr(module, name) for name in names}
                module.joined = hardware.joined(parts, weights)
                for name in names:
                    delattr(module, name)
        hardware.prepare(network, weights)

    def embed(self, tokens: Tensor) -> Any:
        return self._decoder.embed_tokens(tokens)

    def rotation(self, kind: str, positions: Tensor) -> Rotation:
        cosines, sines = self._decoder.rotary_emb(positions.float(), positions)
        return cosines, sines

    def project(self, block: Any, hidden: Tensor) -> Sequence[Tensor]:
        queries, *shared = self.project_grouped(block, hidden)
        return queries, *(part[:, :, None].expand(-1, -1, self.groups, -1).flatten(1, 2) for part in shared)

    def project_grouped(self, block: Any, hidden: Tensor) -> Sequence[Tensor]:
        """With keys and values once for each group of heads."""
        attention = block.self_attn
        projected = attention.joined(block.input_layernorm(hidden)).view(len(hidden), sum(self._heads), -1)
        queries, keys, values = projected.split(self._heads, dim=1)
        if hasattr(attention, "q_norm"):
            queries, keys = attention.q_norm(queries), attention.k_norm(keys)
        return queries, keys, values

    def finish(self, block: Any, hidden: Tensor, attended: Tensor) -> Any:
        hidden = block.self_attn.o_proj(attended).add_(hidden)
        gates, values = block.mlp.joined(block.post_attention_layernorm(hidden)).chunk(2, dim=-1)
        return block.mlp.down_proj(block.mlp.act_fn(gates).mul_(values)).add_(hidden)

    def read_out(self, last: Tensor, tapped: Tensor) -> Prediction:
        return Prediction(self.network.lm_head(self._decoder.norm(last)).float())
