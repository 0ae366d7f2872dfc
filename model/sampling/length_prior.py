"""How well a candidate's length suits its gap.

A masked model cannot shorten or lengthen a gap, but it is surest when the number of masks is right. It is also
surer of any short gap, which the logarithm of the length makes up for.
"""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from lacuna.model.sampling.candidate import Cell


class LengthPrior:
    def __init__(self, weights: Mapping[str, float], kind: str, former_length: int | None = None) -> None:
        self._weights, self._kind, self._former_length = weights, kind, former_length
        self.head_logits: dict[int, float] = {}  # by length, where an adapter's head has seen it

    def fitness(self, cells: Sequence[Cell]) -> float:
        """In nats a token."""
        weights, logits, length = self._weights, self.head_logits, len(cells)
        log_probability = fmean(cell.log_probability for cell in cells)
        entropy = fmean(cell.first_entropy or 0.0 for cell in cells)
        prior = weights[self._kind] * math.log(length) + weights["former"] * (length == self._former_length)
        log_odds = logits[length] - max(logits.values()) if length in logits else 0.0
        return log_probability - weights["entropy"] * entropy + prior + weights["head"] * log_odds
