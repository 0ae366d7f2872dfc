"""Weights for named features, by a penalised maximum likelihood."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

Constants = dict[str, float]
Sample = tuple[Mapping[str, float], bool]  # features, and whether what they describe is right


def logistic(samples: Sequence[Sample], ridge: float) -> Constants:
    """For the chance that a sample is right."""
    names = list(samples[0][0])
    inputs, truths = _tensors(samples, names)
    return _minimised(
        names, ridge, lambda w: binary_cross_entropy_with_logits(inputs @ w, truths.float(), reduction="sum")
    )


def softmax_choice(contests: Sequence[Sequence[Sample]], ridge: float) -> Constants:
    """For the chance that the one chosen from a contest is right."""
    names = list(contests[0][0][0])
    tables = [_tensors(contest, names) for contest in contests if any(is_right for _, is_right in contest)]

    def loss(weights: Tensor) -> Tensor:
        return -torch.stack([(inputs @ weights).log_softmax(0)[truths].logsumexp(0) for inputs, truths in tables]).sum()

    return _minimised(names, ridge, loss)


def _tensors(samples: Sequence[Sample], names: Sequence[str]) -> tuple[Tensor, Tensor]:
    inputs = torch.tensor([[float(features[name]) for name in names] for features, _ in samples])
    return inputs, torch.tensor([is_right for _, is_right in samples])


def _minimised(names: Sequence[str], ridge: float, loss: Callable[[Tensor], Tensor]) -> Constants:
    weights = torch.zeros(len(names), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def step() -> Any:
        optimizer.zero_grad()
        total = loss(weights) + ridge * weights @ weights
        total.backward()
        return total

    optimizer.step(step)
    return {name: round(weight, 2) for name, weight in zip(names, weights.tolist(), strict=True)}
