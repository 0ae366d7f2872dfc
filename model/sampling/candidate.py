"""One way to fill a canvas's holes, at fixed lengths, as it goes from masks to tokens."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from random import Random
from statistics import fmean
from typing import Literal

from lacuna.model.denoiser import ResizeTokens
from lacuna.model.sampling.distribution import CONFIDENT, DOUBTFUL, Repetition, TokenDistribution, noisy_scores
from lacuna.model.sampling.gap_canvas import Canvas, Slot
from lacuna.model.sampling.length import fitness
from lacuna.model.sampling.length_prior import LengthPrior
from lacuna.model.types import Option, Piece
from lacuna.model.vocabulary import Tokens

_RUNNERS_UP = 4


@dataclass(frozen=True)
class _Cell:
    token: int  # the current guess, unless it is settled
    state: Literal["noise", "settled", "remasked"] = "noise"
    log_probability: float = 0.0
    confidence: float = 0.0
    step: int | None = None
    runners_up: tuple[Option, ...] | None = None


class Candidate:
    def __init__(
        self,
        canvas: Canvas,
        lengths: Sequence[int],
        repetition: Repetition,
        forecast: LengthPrior,
        *,
        relaxed: bool = False,
    ):
        self.lengths = tuple(lengths)
        self.relaxed = relaxed
        self.has_fresh_guesses = False
        self._canvas, self._repetition, self._forecast = canvas, repetition, forecast
        slots = [(hole, position) for hole, length in enumerate(lengths) for position in range(length)]
        self._cells = dict.fromkeys(slots, _Cell(canvas.vocabulary.mask))
        self._step = 0
        self._beliefs: dict[Slot, TokenDistribution] = {}
        self._scores: dict[Slot, dict[int, float]] = {}
        self._first_entropies: dict[Slot, float] = {}
        self._settled_last: set[Slot] = set()
        self.noise: dict[Slot, int] = {}  # what a model without masks sees, and so what a frame shows

    @property
    def masked(self) -> list[Slot]:
        return [slot for slot, cell in self._cells.items() if cell.state != "settled"]

    @property
    def doubtful(self) -> list[Slot]:
        """Tokens that were drawn unsurely, and before all their neighbours were known."""
        unsure = [slot for slot, cell in self._cells.items() if cell.confidence < DOUBTFUL]
        return [slot for slot in unsure if {slot} != self._settled_last]

    def token_at(self, slot: Slot) -> int:
        return self._cells[slot].token

    def fills(self, hiding: Sequence[Slot] = ()) -> list[Tokens]:
        """Each hole's tokens as the model may see them."""
        mask = self._canvas.vocabulary.mask
        return [
            tuple(
                cell.token if cell.state == "settled" and slot not in hiding else self.noise.get(slot, mask)
                for slot, cell in self._in(hole)
            )
            for hole in range(len(self.lengths))
        ]

    def pin(self, hole: int, places: Mapping[int, tuple[int, float]]) -> None:
        for position, (token, log_probability) in places.items():
            self._cells[hole, position] = _Cell(token, "settled", log_probability, confidence=1.0)

    def observe(self, beliefs: dict[Slot, TokenDistribution], step: int, temperature: float, random: Random) -> None:
        """Takes a pass's beliefs about the masked positions, and draws a guess for each."""
        self._beliefs, self._step, self.has_fresh_guesses = beliefs, step, True
        self._scores = {slot: noisy_scores(belief, temperature, random) for slot, belief in beliefs.items()}
        self._first_entropies = self._first_entropies or {slot: belief.entropy for slot, belief in beliefs.items()}
        for slot in beliefs:
            self._cells[slot] = self._cell(slot, self._ranked_tokens(slot)[0], "noise")

    def resize(self, stretch: ResizeTokens) -> bool:
        """Expands or deletes in each hole where that is the surest guess. A deletion ends at its own hole's end."""
        cells: dict[Slot, _Cell] = {}
        entropies: dict[Slot, float] = {}
        blank = _Cell(self._canvas.vocabulary.mask)
        for hole in range(len(self.lengths)):
            masked = [slot for slot in self.masked if slot[0] == hole]
            surest = max(masked, key=lambda slot: self._cells[slot].confidence, default=None)
            wish = self._cells[surest].token if surest else None
            kept = []
            for slot, cell in self._in(hole):
                if not (surest and wish == stretch.delete and slot in masked and slot >= surest):
                    kept += [(slot, blank)] * 2 if slot == surest and wish == stretch.expand else [(slot, cell)]
            cells |= {(hole, position): cell for position, (_, cell) in enumerate(kept)}
            entropies |= {
                (hole, position): self._first_entropies.get(old, 0.0) for position, (old, _) in enumerate(kept)
            }
        if cells.keys() == self._cells.keys():
            return False
        self._cells, self._first_entropies, self.has_fresh_guesses = cells, entropies, False
        self.lengths = tuple(Counter(hole for hole, _ in cells).values())
        return True

    def reveal(self, quota: int) -> None:
        """Settles the `quota` surest guesses, and all others that are confident."""
        self._settled_last, self.has_fresh_guesses = set(), False
        for slot in sorted(self.masked, key=lambda slot: -self._cells[slot].confidence):
            # Drawn again, because a token settled in this very step may forbid the guess.
            cell = self._cell(slot, self._ranked_tokens(slot)[0], "settled")
            # A wish to expand or delete has no text, and waits until it is the surest.
            is_text = bool(self._canvas.vocabulary.texts[cell.token])
            if is_text and (len(self._settled_last) < quota or cell.confidence >= CONFIDENT):
                self._cells[slot] = cell
                self._settled_last.add(slot)

    def reveal_leftmost(self) -> None:
        slot = self.masked[0]
        self._cells[slot] = self._cell(slot, self._cells[slot].token, "settled")
        self.has_fresh_guesses = False

    def runners_up(self, count: int) -> list["Candidate"]:
        """For a lone position, the next best tokens are whole candidates that cost no pass."""
        if self.lengths != (1,):
            return []
        forks = []
        tokens = [token for token in self._ranked_tokens((0, 0)) if self._canvas.vocabulary.texts[token]]
        for token in tokens[1 : count + 1]:
            forks.append(self.fork())
            forks[-1]._cells = {(0, 0): self._cell((0, 0), token, "settled")}
        return forks

    def fork(self) -> "Candidate":
        twin = copy(self)
        twin._cells = dict(self._cells)
        return twin

    def remask(self, slots: Sequence[Slot]) -> None:
        for slot in slots:
            cell = self._cells[slot]
            self._cells[slot] = _Cell(cell.token, "remasked", cell.log_probability, cell.confidence)

    def hole_fitness(self, hole: int) -> float:
        cells = self._in(hole)
        return fitness(
            log_probability=fmean(cell.log_probability for _, cell in cells),
            first_entropy=fmean(self._first_entropies.get(slot, 0.0) for slot, _ in cells),
            length=len(cells),
            length_weight=self._canvas.holes[hole].length_weight,
            is_former_length=len(cells) == self._canvas.former_lengths[hole],
            forecast=self._forecast.log_odds(hole, len(cells)),
        )

    @property
    def fitness(self) -> float:
        return sum(map(self.hole_fitness, range(len(self.lengths))))

    def probability(self, hole: int) -> float:
        """The geometric mean over the hole's tokens."""
        return math.exp(fmean(cell.log_probability for _, cell in self._in(hole)))

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple("".join(piece.text for piece in hole) for hole in self.pieces())

    def pieces(self) -> tuple[tuple[Piece, ...], ...]:
        holes = []
        for hole in range(len(self.lengths)):
            cells = [cell for _, cell in self._in(hole)]
            shown = (self.noise.get(slot, c.token) if c.state == "noise" else c.token for slot, c in self._in(hole))
            texts = self._canvas.texts(hole, tuple(shown))
            pairs = zip(texts, cells, strict=True)
            holes.append(
                tuple(
                    Piece(text, cell.state, round(cell.confidence, 4), cell.step, cell.runners_up)
                    for text, cell in pairs
                )
            )
        return tuple(holes)

    def _in(self, hole: int) -> list[tuple[Slot, _Cell]]:
        return [((hole, position), self._cells[hole, position]) for position in range(self.lengths[hole])]

    def _cell(self, slot: Slot, token: int, state: Literal["noise", "settled"]) -> _Cell:
        belief = self._beliefs[slot]
        if state == "noise":
            return _Cell(token, state, belief.options[token], belief.confidence(token))
        others = [other for other in belief.options if other != token and self._canvas.vocabulary.texts[other]][
            :_RUNNERS_UP
        ]
        texts = {self._canvas.text_in(slot, self.lengths[slot[0]], other): other for other in others}
        runners_up = tuple(Option(text, round(belief.confidence(other), 4)) for text, other in texts.items() if text)
        return _Cell(token, state, belief.options[token], belief.confidence(token), self._step, runners_up)

    def _ranked_tokens(self, slot: Slot) -> list[int]:
        hole, position = slot
        line, offset = self._canvas.with_neighbours(hole, self.fills()[hole])
        scores = self._scores[slot]
        return sorted(
            scores, key=lambda token: self._repetition.cost(token, line, offset + position, hole) - scores[token]
        )
