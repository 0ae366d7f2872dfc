"""Masks spans of a passage again, at many widths and lengths, and denoises them all side by side."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from torch import Tensor

from lacuna.model.denoiser import Query
from lacuna.model.sampling.candidate import Candidate, Canvas, Slot
from lacuna.model.sampling.contests import Contest, Resample
from lacuna.model.sampling.distribution import TokenDistribution
from lacuna.model.sampling.length import LengthPrior
from lacuna.model.sampling.loop import LengthPolicy, Sampler
from lacuna.model.types import Pieces, Tokens, TokenSpan
from lacuna.model.vocabulary import Vocabulary


@dataclass
class _SpanCanvas(Canvas):
    vocabulary: Vocabulary
    tokens: Tokens  # of the whole passage
    span: TokenSpan
    permitted: Tensor

    def whole(self, fill: Tokens) -> Tokens:
        return self.tokens[: self.span[0]] + fill + self.tokens[self.span[1] :]

    def query(self, fills: Sequence[Tokens], slots: Sequence[Slot]) -> Query:
        return Query((self.whole(fills[0]),), tuple(self.span[0] + position for _, position in slots))

    def allowed(self, slot: Slot, length: int) -> Tensor:
        return self.permitted

    def confidence(self, distribution: TokenDistribution, token: int) -> float:
        """Among all tokens: a span that may be the wrong one gets no credit for what it cannot hold."""
        return math.exp(distribution.options[token])

    def texts(self, gap: int, fill: Tokens) -> list[str]:
        return list(map(self.vocabulary.text_of, fill))


class SpanResampler(LengthPolicy):
    """Iterating runs the passes, and gives the leading span after each. Then `results` holds the new texts."""

    def __init__(self, sampler: Sampler, tokens: Tokens, contests: Sequence[Contest], allowed: Tensor) -> None:
        denoiser, sampler.length = sampler.runner.denoiser, self
        self._sampler, self._tokens, self._contests, self._words = sampler, tokens, contests, denoiser.vocabulary
        self._prior = LengthPrior(denoiser.calibration.length, "code_span")
        self._entries: dict[Candidate, tuple[Contest, Resample, _SpanCanvas]] = {}
        for contest in contests:
            for entry in contest.entries:
                canvas = _SpanCanvas(self._words, tokens, entry.span, allowed)
                self._entries[Candidate(canvas, [entry.length])] = (contest, entry, canvas)
        self._running = list(self._entries)

    def __iter__(self) -> Iterator[tuple[TokenSpan, Pieces]]:
        for active in self._sampler.denoise(self._running, self._sampler.params.steps):
            for leader in [candidate for candidate in self._running if candidate in active][:1]:
                yield self._entries[leader][1].span, tuple(replace(piece, step=None) for piece in leader.pieces()[0])

    @property
    def results(self) -> Iterator[tuple[Resample, Pieces]]:
        for candidate in self._running:
            shares = zip(candidate.pieces()[0], self._words.shares(candidate.fill(0)), strict=True)
            yield self._entries[candidate][1], tuple(replace(piece, text=text) for piece, text in shares)

    def survivors(self, candidates: list[Candidate]) -> list[Candidate]:
        """The fittest of each contest, unless they are heading for the old text or for a better one's."""
        fitness = {candidate: self._prior.fitness(candidate.gaps[0]) for candidate in candidates}
        kept: dict[Tokens, Candidate] = {}
        for contest in self._contests:
            most = len(kept) + contest.survivors
            for candidate in sorted(candidates, key=lambda candidate: -fitness[candidate]):
                own, _, canvas = self._entries[candidate]
                whole = canvas.whole(tuple(cell.token for cell in candidate.gaps[0]))
                if own is contest and len(kept) < most and whole != self._tokens:
                    kept.setdefault(whole, candidate)
        return list(kept.values())
