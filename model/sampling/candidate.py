"""One way to fill a canvas's gaps, as it goes from noise to tokens."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from torch import Tensor

from lacuna.model.denoiser import Query
from lacuna.model.sampling.distribution import TokenDistribution
from lacuna.model.types import Option, Piece, Pieces, Tokens
from lacuna.model.vocabulary import Vocabulary

Slot = tuple[int, int]  # a gap, and a position in it


class Canvas(ABC):
    """Where candidates stand among frozen text, and which tokens they may hold."""

    vocabulary: Vocabulary
    stops: frozenset[int] = frozenset()  # tokens that end a gap's text

    @abstractmethod
    def query(self, fills: Sequence[Tokens], slots: Sequence[Slot]) -> Query:
        """Asks about these slots, with these tokens in the gaps."""

    @abstractmethod
    def allowed(self, slot: Slot, length: int) -> Tensor:
        """Which tokens may stand in a slot of a gap that has this length: `[vocabulary]`."""

    def ranked(self, scores: Mapping[int, float], slot: Slot, fill: Tokens) -> list[int]:
        return sorted(scores, key=lambda token: -scores[token])

    def confidence(self, distribution: TokenDistribution, token: int) -> float:
        return distribution.confidence(token)

    def texts(self, gap: int, fill: Tokens) -> list[str]:
        """Each token's share of the gap's text."""
        return self.vocabulary.shares(fill)

    def runners_up(self, slot: Slot, length: int, others: Mapping[int, float]) -> tuple[Option, ...] | None:
        """From the tokens that lost and their confidences, where the user can choose one of them."""
        return None


@dataclass
class Cell:
    token: int  # the current guess, until it is settled
    state: Literal["noise", "settled", "remasked"] = "noise"
    log_probability: float = 0.0
    confidence: float = 0.0
    first_entropy: float | None = None  # from the pass in which all was masked
    noise: int | None = None  # what a model without masks sees here, and so what a frame shows
    step: int | None = None  # at which it settled
    runners_up: tuple[Option, ...] | None = None
    # From the latest pass.
    distribution: TokenDistribution = field(default_factory=lambda: TokenDistribution({}, 0.0, 0.0))
    scores: Mapping[int, float] = field(default_factory=dict)


class Candidate:
    def __init__(self, canvas: Canvas, lengths: Sequence[int]) -> None:
        self.canvas = canvas
        self.gaps = [[Cell(canvas.vocabulary.mask) for _ in range(length)] for length in lengths]
        self.has_fresh_guesses = False
        self.step = 0  # the pass that made the guesses
        self.settled_last: list[Slot] = []

    def __getitem__(self, slot: Slot) -> Cell:
        return self.gaps[slot[0]][slot[1]]

    @property
    def lengths(self) -> tuple[int, ...]:
        return tuple(map(len, self.gaps))

    @property
    def slots(self) -> list[Slot]:
        """Those before a stop."""
        return [(gap, position) for gap in range(len(self.gaps)) for position in range(len(self._written(gap)))]

    @property
    def masked(self) -> list[Slot]:
        return [slot for slot in self.slots if self[slot].state != "settled"]

    def fill(self, gap: int, hiding: Sequence[Slot] = ()) -> Tokens:
        """A gap's tokens as the model may see them."""
        mask = self.canvas.vocabulary.mask
        return tuple(
            cell.token if cell.state == "settled" and (gap, at) not in hiding else _or(cell.noise, mask)
            for at, cell in enumerate(self.gaps[gap])
        )

    def fills(self, hiding: Sequence[Slot] = ()) -> list[Tokens]:
        return [self.fill(gap, hiding) for gap in range(len(self.gaps))]

    def ranked(self, slot: Slot) -> list[int]:
        """The tokens that could be drawn here, given what is settled by now."""
        return self.canvas.ranked(self[slot].scores, slot, self.fill(slot[0]))

    def guess(self, slot: Slot, token: int) -> None:
        cell = self[slot]
        cell.token, cell.state, cell.step, cell.runners_up = token, "noise", None, None
        cell.log_probability = cell.distribution.options[token]
        cell.confidence = self.canvas.confidence(cell.distribution, token)

    def settle(self, slot: Slot, token: int) -> None:
        self.guess(slot, token)
        cell = self[slot]
        others = {other: cell.distribution.confidence(other) for other in cell.distribution.options if other != token}
        cell.state, cell.step = "settled", self.step
        cell.runners_up = self.canvas.runners_up(slot, len(self.gaps[slot[0]]), others)
        self.settled_last.append(slot)

    def remask(self, slot: Slot) -> None:
        self[slot].state, self[slot].step, self[slot].runners_up = "remasked", None, None

    def fork(self) -> "Candidate":
        twin = copy(self)
        twin.gaps, twin.settled_last = [list(map(copy, cells)) for cells in self.gaps], list(self.settled_last)
        return twin

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple("".join(piece.text for piece in pieces) for pieces in self.pieces())

    def pieces(self) -> tuple[Pieces, ...]:
        return tuple(map(self._pieces, range(len(self.gaps))))

    def _pieces(self, gap: int) -> Pieces:
        cells = self._written(gap)
        shown = tuple(_or(cell.noise, cell.token) if cell.state == "noise" else cell.token for cell in cells)
        return tuple(
            Piece(text, cell.state, round(cell.confidence, 4), cell.step, cell.runners_up)
            for text, cell in zip(self.canvas.texts(gap, shown), cells, strict=True)
        )

    def _written(self, gap: int) -> list[Cell]:
        stops = self.canvas.stops
        return list(takewhile(lambda cell: cell.state != "settled" or cell.token not in stops, self.gaps[gap]))


def _or(token: int | None, other: int) -> int:
    return other if token is None else token
