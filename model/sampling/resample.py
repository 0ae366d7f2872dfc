"""Masks spans of a passage again, at many widths and lengths, and denoises them all side by side."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from torch import Tensor

from lacuna.model.denoiser import Query
from lacuna.model.sampling.distribution import CONFIDENT, beliefs_from, reveal_quota
from lacuna.model.sampling.length import fitness
from lacuna.model.types import CODE_SPAN, Piece
from lacuna.model.vocabulary import Tokens, Vocabulary

TokenSpan = tuple[int, int]

_STEPS = 4


@dataclass(frozen=True)
class Redraw:
    """Writes `length` tokens in place of a span."""

    span: TokenSpan
    length: int


@dataclass(frozen=True)
class Contest:
    """Only the most promising of these outlive the first pass."""

    redraws: Sequence[Redraw]
    survivors: int


def hiding(tokens: Sequence[int], rows: Collection[int], mask: int) -> Tokens:
    return tuple(mask if row in rows else token for row, token in enumerate(tokens))


@dataclass
class _Attempt:
    span: TokenSpan
    tokens: list[int]  # guesses, until they are settled
    log_probabilities: list[float]
    settled: set[int] = field(default_factory=set)
    first_entropy: float | None = None

    @property
    def masked(self) -> list[int]:
        return [position for position in range(len(self.tokens)) if position not in self.settled]

    @property
    def promise(self) -> float:
        return fitness(
            log_probability=fmean(self.log_probabilities),
            first_entropy=self.first_entropy or 0.0,
            length=len(self.tokens),
            length_weight=CODE_SPAN,
            is_former_length=False,
        )

    def advance(self, logits: Tensor, allowed: Tensor, steps_left: int) -> None:
        masked = self.masked
        beliefs = beliefs_from(logits, allowed)
        if self.first_entropy is None:
            self.first_entropy = fmean(belief.entropy for belief in beliefs)
        for position, belief in zip(masked, beliefs, strict=True):
            self.tokens[position], self.log_probabilities[position] = next(iter(belief.options.items()))
        surest = sorted(masked, key=lambda position: -self.log_probabilities[position])
        self.settled.update(surest[: reveal_quota(len(masked), steps_left)])
        self.settled.update(position for position in masked if self.log_probabilities[position] > math.log(CONFIDENT))


class SpanResampler:
    """Iterating runs the passes, and gives the leading attempt after each. Then `results` holds the new texts."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        tokens: Tokens,
        contests: Sequence[Contest],
        allowed: Tensor,
        predict: Callable[[Sequence[Query]], list[Tensor]],
    ) -> None:
        self._vocabulary, self._tokens, self._allowed, self._predict = vocabulary, tokens, allowed, predict
        self._first_promises: dict[Redraw, float] = {}
        self._survivors = [contest.survivors for contest in contests]
        self._fields = [
            [
                _Attempt(redraw.span, [vocabulary.mask] * redraw.length, [0.0] * redraw.length)
                for redraw in contest.redraws
            ]
            for contest in contests
        ]

    @property
    def results(self) -> list[tuple[TokenSpan, str, float]]:
        """Each new text, with how much more promising its first pass was than one at the span's old length."""
        return [
            (attempt.span, self._vocabulary.decode(tuple(attempt.tokens)), self._edge(attempt))
            for attempt in self._attempts
        ]

    @property
    def tokens(self) -> int:
        return sum(len(attempt.tokens) for attempt in self._attempts)

    def __iter__(self) -> Iterator[tuple[TokenSpan, tuple[Piece, ...]]]:
        for steps_left in range(_STEPS, 0, -1):
            active = [attempt for attempt in self._attempts if attempt.masked]
            if not active:
                return
            for attempt, logits in zip(active, self._predict(list(map(self._query, active))), strict=True):
                attempt.advance(logits, self._allowed, steps_left)
                self._first_promises.setdefault(Redraw(attempt.span, len(attempt.tokens)), attempt.promise)
            self._drop_losers()
            for leader in [attempt for attempt in self._attempts if attempt in active][:1]:
                yield leader.span, self._pieces(leader)

    @property
    def _attempts(self) -> list[_Attempt]:
        return [attempt for attempts in self._fields for attempt in attempts]

    def _edge(self, attempt: _Attempt) -> float:
        own = self._first_promises[Redraw(attempt.span, len(attempt.tokens))]
        return own - self._first_promises.get(Redraw(attempt.span, attempt.span[1] - attempt.span[0]), own)

    def _drop_losers(self) -> None:
        """Also drops an attempt that is heading for the old text, or for a better attempt's."""
        seen = {self._tokens}
        for attempts, survivors in zip(self._fields, self._survivors, strict=True):
            ranked = sorted(attempts, key=lambda attempt: -attempt.promise)
            attempts.clear()
            for attempt in ranked:
                if len(attempts) < survivors and (whole := self._whole(attempt, attempt.tokens)) not in seen:
                    seen.add(whole)
                    attempts.append(attempt)

    def _whole(self, attempt: _Attempt, fill: Sequence[int]) -> Tokens:
        return (*self._tokens[: attempt.span[0]], *fill, *self._tokens[attempt.span[1] :])

    def _query(self, attempt: _Attempt) -> Query:
        tokens = self._whole(attempt, hiding(attempt.tokens, attempt.masked, self._vocabulary.mask))
        return Query((tokens,), tuple(attempt.span[0] + position for position in attempt.masked))

    def _pieces(self, attempt: _Attempt) -> tuple[Piece, ...]:
        return tuple(
            Piece(
                self._vocabulary.text_of(token),
                "settled" if position in attempt.settled else "noise",
                round(math.exp(attempt.log_probabilities[position]), 4),
            )
            for position, token in enumerate(attempt.tokens)
        )
