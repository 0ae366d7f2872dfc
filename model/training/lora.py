"""ModernBERT with what an adapter adds: LoRA factors, and rows for the masks and END."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from lacuna.model.runtime.hardware import Hardware
from lacuna.model.runtime.int8 import FrozenInt8Linear
from lacuna.model.training.rows import CANVAS, FROZEN, Packer, Rows


class _LoraLinear(nn.Module):
    def __init__(self, layer: nn.Linear, rank: int, scale: float, hardware: Hardware) -> None:
        super().__init__()
        self.frozen, self.scale = _frozen(layer, hardware), scale
        self.lora_A, self.lora_B = nn.Linear(layer.in_features, rank, False), nn.Linear(rank, layer.out_features, False)
        nn.init.zeros_(self.lora_B.weight)

    def forward(self, inputs: Tensor) -> Any:
        return self.frozen(inputs) + self.lora_B(self.scale * self.lora_A(inputs))


class LoraModel(nn.Module):
    """The weights that learn have the names that they have in an adapter."""

    def __init__(self, network: Any, packer: Packer, rank: int, scale: float, hardware: Hardware) -> None:
        super().__init__()
        self.model, self.head, self._dtype = network.requires_grad_(False).model, network.head, hardware.dtype
        # END starts as a line break, and each new mask as the plain one.
        ids, bias = packer.gap_tokens.rows, network.decoder.bias
        like = [*packer.vocabulary.encode("\n"), *[packer.vocabulary.mask] * len(packer.gap_tokens.masks)]
        self.rows = nn.ParameterDict({"weight": network.decoder.weight[like], "end_bias": bias[like[:1]]})
        self.ids, self.mask_biases = nn.Buffer(torch.tensor(ids)), nn.Buffer(bias[ids[1:]])
        self.decoder = _frozen(network.decoder, hardware)
        for name in [name for name, module in self.model.named_modules() if isinstance(module, nn.Linear)]:
            self.model.set_submodule(name, _LoraLinear(self.model.get_submodule(name), rank, scale, hardware))

    def forward(self, rows: Rows) -> Tensor:
        """`[2]`: the weighted sum of the losses in nats, and the sum of the weights."""
        rows = Rows(*(column.to(self.ids.device) for column in rows))
        wanted = rows.weights > 0
        losses = functional.cross_entropy(self.logits(rows, wanted), rows.targets[wanted], reduction="none")
        return torch.stack([losses @ rows.weights[wanted], rows.weights.sum()])

    def logits(self, rows: Rows, wanted: Tensor) -> Tensor:
        # Frozen text never sees a copy, so a cache of it is exact at every step of a fill.
        own, other = rows.roles[:, None, :, None], rows.roles[:, None, None, :]  # [rows, 1, query, key]
        sees = (other == FROZEN) | (other == own) | ((own == FROZEN) & (other == CANVAS))
        sees &= _distances(rows.documents) == 0
        near = _distances(rows.positions) <= self.model.config.local_attention // 2
        is_new = rows.tokens[..., None] == self.ids
        old = self.model.get_input_embeddings()(rows.tokens).float()
        embedded = torch.where(is_new.any(-1, keepdim=True), is_new.float() @ self.rows["weight"], old)
        with torch.autocast(self.ids.device.type, self._dtype, enabled=self._dtype != torch.float32):
            masks = {"full_attention": sees, "sliding_attention": sees & near}
            encoded = self.model(inputs_embeds=embedded, position_ids=rows.positions, attention_mask=masks)
            states = self.head(encoded.last_hidden_state[wanted])
            new = functional.linear(states, self.rows["weight"], torch.cat([self.rows["end_bias"], self.mask_biases]))
            logits: Tensor = self.decoder(states).index_copy(1, self.ids, new)
        return logits.float()

    def learned(self) -> dict[str, Tensor]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}


def _frozen(layer: nn.Linear, hardware: Hardware) -> nn.Module:
    return FrozenInt8Linear.in_place_of(layer) if hardware.precision == "int8" else layer.to(hardware.dtype)


def _distances(values: Tensor) -> Tensor:
    return (values[:, None, :, None] - values[:, None, None, :]).abs()
