"""ModernBERT with LoRA factors and heads, and its losses on one lesson."""

import math
from collections.abc import Mapping
from typing import Any

import torch
from peft import LoraConfig, get_peft_model_state_dict, inject_adapter_in_model, set_peft_model_state_dict
from torch import Tensor, nn
from torch.nn import functional

from model.hardware import Hardware
from model.heads import REACH, Heads, tapped_layer
from model.int8 import FrozenInt8Linear
from model.training.noising import TRUE_LENGTH_ODDS, Lesson

SCALE = 2.0
_HEADS = "heads."


class Student(nn.Module):
    def __init__(self, network: Any, rank: int, hardware: Hardware) -> None:
        super().__init__()
        config = LoraConfig(r=rank, lora_alpha=int(SCALE * rank), target_modules=["Wqkv", "Wo", "Wi"])
        self.network: Any = inject_adapter_in_model(config, network)
        self.heads = Heads(network.config.hidden_size)
        if hardware.precision == "int8":
            layers: list[Any] = [module for module in self.network.modules() if hasattr(module, "lora_A")]
            for layer in layers:
                layer.base_layer = FrozenInt8Linear.in_place_of(layer.base_layer)

    def forward(self, lesson: Lesson) -> Tensor:
        """`[2, 3]`: the summed losses for tokens, lengths and slips, and what to divide each by."""
        encoder, device = self.network.model, self.heads.shared.weight.device

        def tensor(values: Any) -> Tensor:
            return torch.tensor(list(values), dtype=torch.long, device=device)

        states = encoder(tensor(lesson.tokens)[None], output_hidden_states=True)
        last, tap = states.last_hidden_state[0], tapped_layer(len(encoder.layers))
        features = self.heads.features(encoder.layers[tap].mlp_norm(states.hidden_states[tap][0]), last)

        logits = self.network.decoder(self.network.head(last[tensor(lesson.answers)]))
        tokens = functional.cross_entropy(logits.float(), tensor(lesson.answers.values()), reduction="sum")

        # Added only here, so that the head does not learn that most lengths are right.
        lean = math.log(TRUE_LENGTH_ODDS) * (torch.arange(-REACH, REACH + 1, device=device) == 0)
        # Starting from this keeps every weight in the graph, which several processes need in order to agree.
        lengths = 0 * self.heads.growth_logits(features).sum()
        for rows, growth in lesson.growths:
            lengths = lengths - (self.heads.growth_logits(features[rows]) + lean).log_softmax(dim=0)[growth + REACH]

        odds = self.heads.wrong_logits(features[tensor(lesson.is_wrong)])
        slips = functional.binary_cross_entropy_with_logits(
            odds, tensor(lesson.is_wrong.values()).float(), reduction="sum"
        )
        counts = tensor([len(lesson.answers), len(lesson.growths), sum(lesson.is_wrong.values())])
        return torch.stack([torch.stack([tokens, lengths, slips]), counts])

    def learned(self) -> dict[str, Tensor]:
        factors = get_peft_model_state_dict(self.network, save_embedding_layers=False)
        return {**factors, **{_HEADS + key: tensor for key, tensor in self.heads.state_dict().items()}}

    def recall(self, learned: Mapping[str, Tensor]) -> None:
        set_peft_model_state_dict(self.network, {key: value for key, value in learned.items() if "lora_" in key})
        self.heads.load_state_dict({key: learned[_HEADS + key] for key in self.heads.state_dict()})
