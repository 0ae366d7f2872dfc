"""What one pass says about one position."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor

from lacuna.model.runtime.hardware import sent_to

_OPTIONS = 24


@dataclass(frozen=True)
class TokenDistribution:
    options: Mapping[int, float]  # the likeliest allowed tokens, best first, and their log-probabilities
    log_allowed: float  # of all allowed tokens together
    entropy: float

    def confidence(self, token: int) -> float:
        return min(1.0, math.exp(self.options.get(token, -math.inf) - self.log_allowed))

    def noisy_scores(self, temperature: float, random: Random) -> Mapping[int, float]:
        """The highest of these is a draw at that temperature (the Gumbel-max trick)."""
        if not temperature:
            return self.options
        return {
            token: value - temperature * math.log(random.expovariate(1) or 1e-300)
            for token, value in self.options.items()
        }


def distributions_from(logits: Tensor, allowed: Tensor) -> list[TokenDistribution]:
    """`logits` is `[positions, vocabulary]`, `allowed` broadcasts to that, and every position allows some token."""
    log_probabilities = logits.log_softmax(dim=-1)
    entropies = -(log_probabilities.exp() * log_probabilities).sum(dim=-1)
    log_probabilities.masked_fill_(~sent_to(logits.device, allowed), -torch.inf)
    values, tokens = log_probabilities.topk(_OPTIONS, dim=-1)
    # Joined, so that a step waits for its device only once. A float32 holds any token's number exactly.
    rows = torch.column_stack([log_probabilities.logsumexp(-1), entropies, tokens.float(), values]).tolist()
    return [TokenDistribution(_options(best), mass, entropy) for mass, entropy, *best in rows]


def _options(row: list[float]) -> dict[int, float]:
    return {int(token): log for token, log in zip(row, row[_OPTIONS:], strict=False) if log > -math.inf}
