"""Weights for named features, by a penalised maximum likelihood."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

Constants = dict[str, float]
Sample = tuple[Mapping[str, float], bool]  # features, and whether what they describe is right
Fitted = tuple[dict[str, Constants], dict[str, str]]  # parts of a calibration, and the rows of each kind of data


def logistic(samples: Sequence[Sample], ridge: float, unseen: Iterable[str] = ()) -> Constants:
    """For the chance that a sample is right. A feature that a job can give, and none of these has, is `unseen`."""
    samples = [({"bias": 1.0, **features}, is_right) for features, is_right in samples]
    names = _names(samples, unseen)
    inputs, truths = _tensors(samples, names)
    return _minimised(
        names, ridge, lambda w: binary_cross_entropy_with_logits(inputs @ w, truths.float(), reduction="sum")
    )


def softmax_choice(contests: Sequence[Sequence[Sample]], ridge: float, unseen: Iterable[str] = ()) -> Constants:
    """For the chance that the one chosen from a contest is right."""
    names = _names([sample for contest in contests for sample in contest], unseen)
    tables = [_tensors(contest, names) for contest in contests if any(is_right for _, is_right in contest)]

    def loss(weights: Tensor) -> Tensor:
        each = ((inputs @ weights).log_softmax(0)[truths].logsumexp(0) for inputs, truths in tables)
        return -sum(each, weights.new_zeros(()))

    return _minimised(names, ridge, loss)


def _names(samples: Sequence[Sample], unseen: Iterable[str]) -> list[str]:
    return sorted({name for features, _ in samples for name in features}.union(unseen))


def _tensors(samples: Sequence[Sample], names: Sequence[str]) -> tuple[Tensor, Tensor]:
    inputs = torch.tensor([[float(features.get(name, 0.0)) for name in names] for features, _ in samples])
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
