"""Masks and wrong tokens in true text, and how much the prediction at each place counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from lacuna.model.vocabulary import Vocabulary


@dataclass(frozen=True)
class Noise:
    vocabulary: Vocabulary
    slips: Mapping[str, Sequence[str]]
    end: int
    random: Random

    def part_written(self, answer: Sequence[int], mask: int, context: Sequence[int]) -> list[int]:
        """A canvas as a sampler may leave it: settled here and there, or mostly from the left."""
        random, length = self.random, sum(token != self.end for token in answer)
        is_scattered = random.random() < 0.45
        share, prefix = (random.random(), 0) if is_scattered else (random.random() ** 3, random.randint(1, length))
        shown = [at for at in range(length) if at < prefix or random.random() < share]
        # Sometimes the length is known, or nearly.
        known = length + random.choice((0, 0, 0, 1, 2, 4)) if random.random() < 0.15 else len(answer)
        canvas = [token if at in shown or at >= known else mask for at, token in enumerate(answer)]
        if shown and random.random() < 0.2:
            at = random.choice(shown)
            canvas[at] = random.choice(self._slips_for(answer[at], context) or context)
        return canvas

    def weights(self, canvas: Sequence[int], answer: Sequence[int], mask: int) -> list[float]:
        """A mask far from any known token is mostly guesswork, and every END after the first is obvious."""
        weights, distance = [], 0
        for at, (token, target) in enumerate(zip(canvas, answer, strict=True)):
            if token != mask:
                weights.append(1.0 if token != target else 0.2 * (target != self.end))
            else:
                weights.append(0.04 * (at % 2) if at and answer[at - 1] == self.end else 0.25 + 0.75 * 0.7**distance)
            distance = distance + 1 if token == mask else 0
        return weights

    def corrupted(self, tokens: Sequence[int], is_prose: bool) -> tuple[list[int], list[float]]:
        """A text with no gap, and its weights. It has plain masks, or else a programmer's slips."""
        random, noisy = self.random, list(tokens)
        weights = [0.5 * (random.random() < 0.2) for _ in tokens]
        if is_prose or random.random() < 0.3:
            rate = random.uniform(0.02, 0.15)
            for at in range(len(tokens)):
                if (chance := random.random()) < rate:
                    noisy[at], weights[at] = self.vocabulary.mask if chance > 0.012 else random.choice(tokens), 0.5
            return noisy, weights
        operators = [at for at, token in enumerate(tokens) if self.slips.get(self.vocabulary.texts[token].strip())]
        weights = [0.5 if at in operators else weight for at, weight in enumerate(weights)]
        for _ in range(random.randint(1, 4)):
            at = random.choice(operators if operators and random.random() < 0.6 else range(len(tokens)))
            if wrong := self._slips_for(tokens[at], tokens):
                noisy[at], weights[at] = random.choice(wrong), 1.5
        return noisy, weights

    def _slips_for(self, token: int, context: Sequence[int]) -> list[int]:
        """Another operator of its kind, or another name from nearby, with the same space before it."""
        texts = self.vocabulary.texts
        word, space = texts[token].strip(), " " * texts[token].startswith(" ")
        if word in self.slips or not word.isidentifier():
            spelt = (self.vocabulary.encode(space + other) for other in self.slips.get(word, ()))
            return [tokens[0] for tokens in spelt if len(tokens) == 1]
        names = (it for it in context if (name := texts[it].strip()).isidentifier() and name not in self.slips)
        return [other for other in names if other != token and texts[other].startswith(" ") == bool(space)]
