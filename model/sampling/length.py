"""How long a hole should be.

A masked model cannot shorten or stretch a gap, but it is surest when the number of masks is right. It is
also surer of any short gap, which the logarithm of the length makes up for. docs/sampler.md says how the
weights were fitted.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import product

_ENTROPY_WEIGHT = 0.7
_FORMER_LENGTH_BONUS = 0.3
_FORECAST_WEIGHT = 0.8
_SHORTLIST = 3


def fitness(
    *,
    log_probability: float,
    first_entropy: float,
    length: int,
    length_weight: float,
    is_former_length: bool,
    forecast: float = 0.0,
) -> float:
    """In nats a token. Both measures are means; the entropy is from the pass in which all was masked."""
    length_prior = length_weight * math.log(length) + _FORMER_LENGTH_BONUS * is_former_length
    return log_probability - _ENTROPY_WEIGHT * first_entropy + length_prior + _FORECAST_WEIGHT * forecast


def probes(choices: Sequence[Sequence[int]]) -> list[tuple[int, ...]]:
    """Lengths for all holes at once, such that each hole tries each of its choices."""
    longest = max(map(len, choices))
    return [tuple(lengths[index * len(lengths) // longest] for lengths in choices) for index in range(longest)]


def ranked_combinations(fitnesses: Sequence[Mapping[int, float]]) -> list[tuple[int, ...]]:
    """Lengths for all holes, best first, from each hole's fitness by length."""
    ranked = [sorted(by_length, key=by_length.__getitem__, reverse=True) for by_length in fitnesses]
    shortlists = ranked if len(ranked) == 1 else [lengths[:_SHORTLIST] for lengths in ranked]
    return sorted(
        product(*shortlists),
        key=lambda lengths: -sum(by_length[length] for by_length, length in zip(fitnesses, lengths, strict=True)),
    )
