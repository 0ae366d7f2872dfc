"""How likely an adapter's head finds each length of a line of code."""

from collections.abc import Sequence

import torch

from lacuna.model.adapters.length_head import LengthHead, summary_of
from lacuna.model.denoiser import Prediction
from lacuna.model.types import MaskSpec


class LengthPrior:
    """It is silent with no head, and about shapes and lengths that the head was not trained on."""

    def __init__(self, head: LengthHead | None, holes: Sequence[MaskSpec]) -> None:
        self._head, self._holes = head, holes
        self._logits: list[dict[int, float]] = [{} for _ in holes]

    def observe(self, probes: Sequence[Sequence[int]], answers: Sequence[Prediction]) -> None:
        """Takes the holes' lengths in each probe, and the answer to it."""
        gaps = [
            (hole, gap)
            for lengths, answer in zip(probes, answers, strict=True)
            if answer.states is not None and len(answer.states) == sum(lengths)
            for hole, gap in enumerate(answer.states.split(list(lengths)))
            if len(gap) in self._holes[hole].forecast_lengths
        ]
        if self._head is None or not gaps:
            return
        summaries = torch.stack([summary_of(gap) for _, gap in gaps])
        logits = self._head(summaries, summaries.new_tensor([len(gap) for _, gap in gaps]))
        for (hole, gap), logit in zip(gaps, logits.tolist(), strict=True):
            self._logits[hole][len(gap)] = logit

    def log_odds(self, hole: int, length: int) -> float:
        """Against the hole's likeliest length."""
        logits = self._logits[hole]
        return logits[length] - max(logits.values()) if length in logits else 0.0
