"""Packs examples into rows of one length.

Each gap is a canvas of masks, whose answer is its text and then END. Part-written copies of the canvas follow the
document, at the canvas's own positions, so one pass teaches the first step of a fill and some later ones.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise, repeat
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor

from lacuna.model.training.noising import Noise
from lacuna.model.training.recipe import Draw, Example
from lacuna.model.types import SLOTS, GapTokens
from lacuna.model.vocabulary import Vocabulary

ROW_TOKENS = 640
FROZEN, CANVAS = 0, 1  # roles; each copy has a higher one of its own
_DOCUMENT_TOKENS = (200, 320, 320, 440, 640)
_LEAST_DOCUMENT, _LEAST_CONTEXT = 128, 48

_Cell = tuple[int, int, int, int, float]  # a token, and its position, role, target and weight


class Rows(NamedTuple):
    """Each is `[rows, ROW_TOKENS]`."""

    documents: Tensor
    tokens: Tensor
    positions: Tensor
    roles: Tensor
    targets: Tensor
    weights: Tensor


@dataclass(frozen=True)
class Packer:
    vocabulary: Vocabulary
    gap_tokens: GapTokens
    slips: Mapping[str, Sequence[str]]

    def rows(self, draw: Draw, seeds: Iterable[str]) -> Rows:
        """A row depends on its seed alone, so a resumed run sees what an unbroken one would."""
        cells = chain.from_iterable(self._row(draw, Random(seed)) for seed in seeds)
        return Rows(*(torch.tensor(column).view(-1, ROW_TOKENS) for column in zip(*cells, strict=True)))

    def _row(self, draw: Draw, random: Random) -> list[tuple[int, *_Cell]]:
        row: list[tuple[int, *_Cell]] = []
        noise = Noise(self.vocabulary, self.slips, self.gap_tokens.end, random)
        while (room := ROW_TOKENS - (first := len(row))) >= _LEAST_DOCUMENT:
            size = random.choice(_DOCUMENT_TOKENS)
            size = room if room - size < _LEAST_DOCUMENT else size
            row += [(first, *cell) for cell in self._document(draw(random, size), size, noise)]
        return row + [(-1, self.vocabulary.mask, 0, FROZEN, 0, 0.0)] * room

    def _document(self, example: Example, size: int, noise: Noise) -> list[_Cell]:
        """Empty if its gaps leave no room for text around them."""
        words, random = self.vocabulary, noise.random
        edges = [0, *(edge for gap in example.gaps for edge in gap[:2]), len(example.text)]
        parts = [words.encode(example.text[start:end]) for start, end in pairwise(edges)]
        frozen, canvases = parts[::2], []
        for (*_, kind), text in zip(example.gaps, parts[1::2], strict=True):
            slots = random.choice(SLOTS[kind])
            canvases.append((self.gap_tokens.masks[kind], (*text, *[noise.end] * slots)[:slots], random.randint(1, 2)))
        room = size - 2 - sum(map(len, frozen[1:-1])) - sum(len(answer) * (1 + n) for _, answer, n in canvases)
        if not canvases:
            text = frozen[0][:room]
            noisy, weights = noise.corrupted(text, example.is_prose)
            whole, targets = ((*words.begin, *tokens, *words.end) for tokens in (noisy, text))
            return _cells(whole, 0, FROZEN, targets, [0.0, *weights, 0.0])
        if room < _LEAST_CONTEXT or not (context := [*chain(*frozen)]):
            return []
        frozen[-1] = frozen[-1][: max(room * 2 // 5, room - len(frozen[0]))]
        frozen[0], frozen[-1] = words.begin + frozen[0][len(frozen[-1]) - room :], frozen[-1] + words.end
        document, copies, roles = _cells(frozen[0], 0, FROZEN), [], count(CANVAS + 1)
        for (mask, answer, number), after in zip(canvases, frozen[1:], strict=True):
            start, masks = len(document), [mask] * len(answer)
            document += _cells(masks, start, CANVAS, answer, noise.weights(masks, answer, mask))
            document += _cells(after, len(document), FROZEN)
            for copy in (noise.part_written(answer, mask, context) for _ in range(number)):
                copies += _cells(copy, start, next(roles), answer, noise.weights(copy, answer, mask))
        return document + copies


def _cells(
    tokens: Sequence[int], start: int, role: int, targets: Sequence[int] = (), weights: Sequence[float] = ()
) -> list[_Cell]:
    return list(zip(tokens, count(start), repeat(role), targets or tokens, weights or repeat(0.0), strict=False))
