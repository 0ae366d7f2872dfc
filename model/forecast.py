"""How long an adapter's head expects each hole to be."""

import math
from collections import defaultdict
from collections.abc import Sequence

from torch import Tensor

from model.heads import REACH, Heads

_LEAST_PROBABILITY = 1e-3


class Forecast:
    """The mean of the head's answers to every fully masked length that it has seen. With no head, it is silent."""

    def __init__(self, heads: Heads | None) -> None:
        self._heads = heads
        self._sums: dict[tuple[int, int], float] = defaultdict(float)
        self._count = 0

    def observe(self, lengths: Sequence[int], features: Tensor | None) -> None:
        if self._heads is None or features is None or len(features) != sum(lengths):
            return
        self._count += 1
        for hole, gap in enumerate(features.split(list(lengths))):
            shares = self._heads.growth_logits(gap).softmax(dim=0).tolist()
            for length, share in enumerate(shares, len(gap) - REACH):
                self._sums[hole, length] += share

    def log_probability(self, hole: int, length: int) -> float:
        return math.log(self._sums[hole, length] / self._count + _LEAST_PROBABILITY) if self._count else 0.0

    def likeliest(self, choices: Sequence[Sequence[int]]) -> list[tuple[int, ...]]:
        """Lengths for all holes, if anything is known. Each may be up to half as long again as its longest choice."""
        ranges = [range(tried[0], tried[-1] * 3 // 2 + 1) if len(tried) > 1 else tried for tried in choices]
        best = tuple(max(span, key=lambda length: self._sums[hole, length]) for hole, span in enumerate(ranges))
        return [best] if self._count else []
