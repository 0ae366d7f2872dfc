"""From the features of a gap's finalists to the chance that each is right."""

import math
from collections.abc import Mapping, Sequence


def merit_of(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


def shares_of(merits: Sequence[float]) -> list[float]:
    """A softmax, in which none is above the one before it."""
    odds = [1.0]
    for merit in merits[1:]:
        odds.append(min(odds[-1], math.exp(min(0.0, merit - merits[0]))))
    return [each / sum(odds) for each in odds]


def evidence(features: Mapping[str, float], share: float, text: str) -> dict[str, float]:
    """That a winner is right. Its share alone would not know when every finalist is wrong."""
    own = {"bias": 1.0, "log_share": math.log(share), "log_lines": math.log(text.count("\n") + 1)}
    return own | {name: features[name] for name in ("fill", "join", "denoiser_score")}


def chances(first: Mapping[str, float], shares: Sequence[float], weights: Mapping[str, float]) -> list[float]:
    """From the winner's evidence. The others share what it leaves."""
    chance = 1 / (1 + math.exp(-max(merit_of(first, weights), -30.0)))
    scale = min(chance / shares[0], (1 - chance) / max(1 - shares[0], 1e-9))
    return [chance, *(share * scale for share in shares[1:])]
