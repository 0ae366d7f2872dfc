"""Where candidates stand among frozen text, and which tokens they may hold."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from torch import Tensor

from lacuna.model.denoiser import Query
from lacuna.model.sampling.distribution import TokenDistribution
from lacuna.model.types import Option, Tokens
from lacuna.model.vocabulary import Vocabulary

Slot = tuple[int, int]  # a gap, and a position in it


class Canvas(ABC):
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
