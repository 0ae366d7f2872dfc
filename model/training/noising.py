"""From an example to what the network sees and what it should answer."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from random import Random

from lacuna.model.training.recipe import Example
from lacuna.model.vocabulary import Vocabulary

_LONGEST_GAP = 28
_LONGEST_EXAMPLE = 400
_FULLY_MASKED = 0.3  # of gaps, since every fill starts so; the rest get any level of noise


@dataclass(frozen=True)
class NoisedExample:
    tokens: list[int]
    answers: dict[int, int]  # masked rows, and the token that belongs in each


def noised(example: Example, vocabulary: Vocabulary, random: Random) -> NoisedExample:
    tokens, offsets = vocabulary.split(example.text)
    tokens = tokens[:_LONGEST_EXAMPLE]
    answers: dict[int, int] = {}
    for start, end in example.gaps:
        first = bisect_right(offsets, start) - 1
        rows = range(first, min(max(bisect_left(offsets, end), first + 1), len(tokens)))
        if 0 < len(rows) <= _LONGEST_GAP:
            count = len(rows) if random.random() < _FULLY_MASKED else random.randint(1, len(rows))
            answers |= {len(vocabulary.begin) + row: tokens[row] for row in sorted(random.sample(rows, count))}
    whole = (*vocabulary.begin, *tokens, *vocabulary.end)
    return NoisedExample([vocabulary.mask if row in answers else token for row, token in enumerate(whole)], answers)
