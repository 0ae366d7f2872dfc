"""ModernBERT with LoRA factors, and its loss on one example."""

from collections.abc import Mapping
from typing import Any

import torch
from peft import LoraConfig, get_peft_model_state_dict, inject_adapter_in_model, set_peft_model_state_dict
from torch import Tensor, nn
from torch.nn import functional

from lacuna.model.runtime.hardware import Hardware
from lacuna.model.runtime.int8 import FrozenInt8Linear
from lacuna.model.training.noising import NoisedExample

SCALE = 2.0


class LoraModel(nn.Module):
    def __init__(self, network: Any, rank: int, hardware: Hardware, start: Mapping[str, Tensor]) -> None:
        """`start` may hold factors to go on from."""
        super().__init__()
        config = LoraConfig(r=rank, lora_alpha=int(SCALE * rank), target_modules=["Wqkv", "Wo", "Wi"])
        self.network: Any = inject_adapter_in_model(config, network)
        if hardware.precision == "int8":
            layers: list[Any] = [module for module in self.network.modules() if hasattr(module, "lora_A")]
            for layer in layers:
                layer.base_layer = FrozenInt8Linear.in_place_of(layer.base_layer)
        if factors := {key: value for key, value in start.items() if "lora_" in key}:
            set_peft_model_state_dict(self.network, factors)

    def forward(self, sample: NoisedExample) -> Tensor:
        """`[2]`: the summed loss in nats, and the number of masked tokens."""
        tokens, rows, answers = (
            torch.tensor(list(values), dtype=torch.long, device=self.network.device)
            for values in (sample.tokens, sample.answers, sample.answers.values())
        )
        states = self.network.model(tokens[None]).last_hidden_state[0, rows]
        logits = self.network.decoder(self.network.head(states))
        loss = functional.cross_entropy(logits.float(), answers, reduction="sum")
        return torch.stack([loss, loss.new_tensor(len(rows))])

    def factors(self) -> dict[str, Tensor]:
        return dict(get_peft_model_state_dict(self.network, save_embedding_layers=False))
