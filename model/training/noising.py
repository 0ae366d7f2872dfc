"""From an example to what the network sees and what it should answer."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from random import Random

from lacuna.model.training.recipe import Example
from lacuna.model.types import Tokens
from lacuna.model.vocabulary import Vocabulary

_LONGEST_GAP = 28
_LONGEST_EXAMPLE = 400
_FULLY_MASKED = 0.3  # of gaps, since every fill starts so; the rest get any level of noise


@dataclass
class NoisedExample:
    tokens: list[int]
    answers: dict[int, int] = field(default_factory=dict)  # rows, and the token that belongs in each


def noised(example: Example, vocabulary: Vocabulary, random: Random) -> NoisedExample:
    tokens, offsets = vocabulary.split(example.text)
    tokens = tokens[:_LONGEST_EXAMPLE]

    def covering(start: int, end: int) -> range:
        first = bisect_right(offsets, start) - 1
        return range(first, min(max(bisect_left(offsets, end), first + 1), len(tokens)))

    sample = NoisedExample([*vocabulary.begin])
    gaps = {rows.start: rows for gap in example.gaps if 0 < len(rows := covering(*gap)) <= _LONGEST_GAP}
    row = 0
    while row < len(tokens):
        if row in gaps:
            _add_gap(sample, tokens[row : gaps[row].stop], vocabulary.mask, random)
            row = gaps[row].stop
        else:
            sample.tokens.append(tokens[row])
            row += 1
    sample.tokens += vocabulary.end
    return sample


def _add_gap(sample: NoisedExample, truth: Tokens, mask: int, random: Random) -> None:
    start = len(sample.tokens)
    count = len(truth) if random.random() < _FULLY_MASKED else random.randint(1, len(truth))
    masked = set(random.sample(range(len(truth)), count))
    sample.tokens += [mask if index in masked else token for index, token in enumerate(truth)]
    sample.answers |= {start + index: truth[index] for index in sorted(masked)}
