"""The rules of a step: what to draw, what to reveal and what to mask again. They never call the model."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor

from lacuna.model.types import MaskSpec
from lacuna.model.vocabulary import Tokens, Vocabulary

CONFIDENT = 0.85  # a token this probable is revealed without waiting for its neighbours
DOUBTFUL = 0.9  # a token revealed below this is checked once its neighbours are known
_MISFIT_NATS = 0.5
_OPTIONS = 24
_RUN = 3  # tokens in a row that make a copy
_STUTTER_NATS = 30.0
_COPY_NATS = 3.0
_REUSE_NATS = 1.5
_EARLIER_NATS = {1: 1.6, 2: 2.0, 4: 40.0}  # for a run of that many tokens


@dataclass(frozen=True)
class TokenDistribution:
    """What one pass says about one position."""

    options: Mapping[int, float]  # the likeliest allowed tokens, best first, and their log-probabilities
    log_allowed: float  # of all allowed tokens together
    entropy: float

    def confidence(self, token: int) -> float:
        return min(1.0, math.exp(self.options.get(token, -math.inf) - self.log_allowed))


def beliefs_from(logits: Tensor, allowed: Tensor) -> list[TokenDistribution]:
    """`logits` is `[positions, vocabulary]`, `allowed` broadcasts to that, and every position allows some token."""
    log_probabilities = logits.log_softmax(dim=-1)
    entropies = -(log_probabilities.exp() * log_probabilities).sum(dim=-1)
    log_probabilities.masked_fill_(~allowed.to(logits.device, non_blocking=True), -torch.inf)
    values, tokens = log_probabilities.topk(_OPTIONS, dim=-1)
    # Joined, so that a step waits for its device only once. A float32 holds any token's number exactly.
    rows = torch.column_stack([log_probabilities.logsumexp(-1), entropies, tokens.float(), values]).tolist()
    return [
        TokenDistribution(
            {int(token): log for token, log in zip(best, best[_OPTIONS:], strict=False) if log > -math.inf},
            mass,
            entropy,
        )
        for mass, entropy, *best in rows
    ]


def noisy_scores(belief: TokenDistribution, temperature: float, random: Random) -> dict[int, float]:
    """The highest of these is a draw at that temperature (the Gumbel-max trick)."""
    if not temperature:
        return dict(belief.options)
    return {
        token: value - temperature * math.log(random.expovariate(1) or 1e-300)
        for token, value in belief.options.items()
    }


def reveal_quota(masked: int, steps_left: int) -> int:
    """The fewest tokens to reveal now. It starts low, since the first tokens decide the most."""
    return max(1, masked // max(1, steps_left))


def misfit(belief: TokenDistribution, token: int, temperature: float) -> bool:
    """Whether the model, shown this token's neighbours, wants another by more than sampling explains."""
    return max(belief.options.values()) - belief.options.get(token, -math.inf) > _MISFIT_NATS + temperature


def pin_places(logits: Tensor, words: Sequence[Tokens]) -> dict[int, tuple[int, float]]:
    """Where in a fully masked hole the model most wants each word: positions to tokens and log-probabilities.

    The words keep their order, and the first and last positions stay free.
    """
    log_probabilities = logits.log_softmax(dim=-1)
    places: dict[int, tuple[int, float]] = {}
    earliest, room_needed = 1, sum(map(len, words))
    for word in words:
        starts = range(earliest, len(logits) - room_needed)
        start = starts[int(log_probabilities[list(starts), word[0]].argmax())]
        places |= {at: (token, float(log_probabilities[at, token])) for at, token in enumerate(word, start)}
        earliest, room_needed = start + len(word), room_needed - len(word)
    return places


class Repetition:
    """What a token costs for repeating its neighbours or, where copies are unwanted, the text around."""

    def __init__(self, vocabulary: Vocabulary, surroundings: Tokens, holes: Sequence[MaskSpec]) -> None:
        self._vocabulary, self._holes = vocabulary, holes
        self._around = set(_runs(self._words(surroundings), _RUN))
        self._earlier = [
            Counter(run for size in _EARLIER_NATS for run in _runs(self._words(vocabulary.encode(hole.earlier)), size))
            for hole in holes
        ]

    def cost(self, token: int, line: Sequence[int], position: int, hole: int) -> float:
        """`line` is a hole's tokens between its frozen neighbours, with masks where nothing is settled."""
        avoids_copies = self._holes[hole].avoids_copies
        words = self._words((*line[:position], token, *line[position + 1 :]))
        word = words[position]
        is_doubled = word.isalpha() and words[max(0, position - 1) : position + 2].count(word) > 1
        # In code, a name may repeat a piece of itself ("x" "x"); only whole words count there.
        if is_doubled and (avoids_copies or self._vocabulary.texts[token].startswith(" ")):
            return _STUTTER_NATS
        if not avoids_copies:
            return 0.0

        def made(size: int) -> list[tuple[str, ...]]:
            return _runs(words[max(0, position - size + 1) : position + size], size)

        counts = Counter(_runs(words, _RUN))
        is_copy = any(run in self._around or counts[run] > 1 for run in made(_RUN))
        is_reused = len(word) > 3 and words.count(word) > 1
        # Single words count too, so that a sentence turns away before only a copy can finish it.
        echo = sum(nats * self._earlier[hole][run] for size, nats in _EARLIER_NATS.items() for run in made(size))
        return _COPY_NATS * is_copy + _REUSE_NATS * is_reused + echo * word.isalpha() * (1 if len(word) > 3 else 0.5)

    def _words(self, tokens: Sequence[int]) -> tuple[str, ...]:
        return tuple(self._vocabulary.texts[token].strip().lower() for token in tokens)


def _runs(words: tuple[str, ...], size: int) -> list[tuple[str, ...]]:
    """A mask has no text, so no run passes through one."""
    runs = (words[start : start + size] for start in range(len(words) - size + 1))
    return [run for run in runs if all(run)]
