"""ModernBERT with LoRA factors and the slip head, and its losses on one lesson."""

from collections.abc import Mapping
from typing import Any

import torch
from peft import LoraConfig, get_peft_model_state_dict, inject_adapter_in_model, set_peft_model_state_dict
from torch import Tensor, nn
from torch.nn import functional

from lacuna.model.adapters.file import SLIPS, part_of
from lacuna.model.adapters.length_head import SlipHead, joined_states, tapped_layer
from lacuna.model.runtime.hardware import Hardware
from lacuna.model.runtime.int8 import FrozenInt8Linear
from lacuna.model.training.noising import Lesson

SCALE = 2.0


class LoraModel(nn.Module):
    def __init__(self, network: Any, rank: int, hardware: Hardware) -> None:
        super().__init__()
        config = LoraConfig(r=rank, lora_alpha=int(SCALE * rank), target_modules=["Wqkv", "Wo", "Wi"])
        self.network: Any = inject_adapter_in_model(config, network)
        self.slips = SlipHead(network.config.hidden_size)
        if hardware.precision == "int8":
            layers: list[Any] = [module for module in self.network.modules() if hasattr(module, "lora_A")]
            for layer in layers:
                layer.base_layer = FrozenInt8Linear.in_place_of(layer.base_layer)

    def forward(self, lesson: Lesson) -> Tensor:
        """`[2, 2]`: the summed losses for tokens and slips, and what to divide each by."""
        encoder, device = self.network.model, self.slips.shared.weight.device

        def tensor(values: Any) -> Tensor:
            return torch.tensor(list(values), dtype=torch.long, device=device)

        states = encoder(tensor(lesson.tokens)[None], output_hidden_states=True)
        last, tap = states.last_hidden_state[0], tapped_layer(len(encoder.layers))
        features = joined_states(encoder.layers[tap].mlp_norm(states.hidden_states[tap][0]), last)

        logits = self.network.decoder(self.network.head(last[tensor(lesson.answers)]))
        tokens = functional.cross_entropy(logits.float(), tensor(lesson.answers.values()), reduction="sum")

        odds = self.slips(features[tensor(lesson.is_wrong)])
        slips = functional.binary_cross_entropy_with_logits(
            odds, tensor(lesson.is_wrong.values()).float(), reduction="sum"
        )
        counts = tensor([len(lesson.answers), sum(lesson.is_wrong.values())])
        return torch.stack([torch.stack([tokens, slips]), counts])

    def learned(self) -> dict[str, Tensor]:
        factors = get_peft_model_state_dict(self.network, save_embedding_layers=False)
        return {**factors, **self.slips.state_dict(prefix=SLIPS)}

    def recall(self, learned: Mapping[str, Tensor]) -> None:
        """What `learned` lacks keeps its first values."""
        if factors := {key: value for key, value in learned.items() if "lora_" in key}:
            set_peft_model_state_dict(self.network, factors)
        self.slips.load_state_dict(part_of(learned, SLIPS), strict=False)
