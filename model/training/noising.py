"""From an example to what the network sees and what it should answer."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from random import Random

from lacuna.model.training.recipe import Example
from lacuna.model.vocabulary import Tokens, Vocabulary

_LONGEST_GAP = 28
_LONGEST_EXAMPLE = 400
_FULLY_MASKED = 0.3  # of gaps, since every fill starts so; the rest get any level of noise


@dataclass
class Lesson:
    tokens: list[int]
    answers: dict[int, int] = field(default_factory=dict)  # rows, and the token that belongs in each
    is_wrong: dict[int, bool] = field(default_factory=dict)  # for each visible row


def noised(example: Example, vocabulary: Vocabulary, random: Random) -> Lesson:
    tokens, offsets = vocabulary.split(example.text)
    tokens = tokens[:_LONGEST_EXAMPLE]

    def covering(start: int, end: int) -> range:
        first = bisect_right(offsets, start) - 1
        return range(first, min(max(bisect_left(offsets, end), first + 1), len(tokens)))

    rights: dict[int, int | None] = {}
    for slip in example.slips:
        rows = covering(slip.start, slip.end)
        rights |= dict.fromkeys(rows)
        if len(rows) == 1:
            lead, trail = example.text[offsets[rows[0]] : slip.start], example.text[slip.end : offsets[rows.stop]]
            right = vocabulary.encode(lead + slip.right + trail)
            rights[rows[0]] = right[0] if len(right) == 1 else None

    lesson = Lesson([*vocabulary.begin])
    gaps = {rows.start: rows for gap in example.gaps if 0 < len(rows := covering(*gap)) <= _LONGEST_GAP}
    row = 0
    while row < len(tokens):
        if row in gaps and not rights.keys() & gaps[row]:
            _add_gap(lesson, tokens[row : gaps[row].stop], vocabulary.mask, random)
            row = gaps[row].stop
            continue
        lesson.is_wrong[len(lesson.tokens)] = row in rights
        if (answer := rights.get(row)) is not None:
            lesson.answers[len(lesson.tokens)] = answer
        lesson.tokens.append(tokens[row])
        row += 1
    lesson.tokens += vocabulary.end
    return lesson


def _add_gap(lesson: Lesson, truth: Tokens, mask: int, random: Random) -> None:
    start = len(lesson.tokens)
    count = len(truth) if random.random() < _FULLY_MASKED else random.randint(1, len(truth))
    masked = set(random.sample(range(len(truth)), count))
    lesson.tokens += [mask if index in masked else token for index, token in enumerate(truth)]
    lesson.answers |= {start + index: truth[index] for index in sorted(masked)}
