"""The one interface that a checkpoint implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

from lacuna.model.adapters.length_head import Heads
from lacuna.model.families.chat import Chat
from lacuna.model.vocabulary import Tokens, Vocabulary

Interrupt = Callable[[], None]  # called many times in a pass, and raises to abandon it


@dataclass(frozen=True)
class Query:
    """One way to fill a context's live spans, and the positions to predict."""

    spans: tuple[Tokens, ...]
    rows: tuple[int, ...]  # indexes into the spans laid end to end


@dataclass(frozen=True)
class Prediction:
    """For one query, on the denoiser's device."""

    logits: Tensor  # [rows, vocabulary]
    states: Tensor | None = None  # [rows, 2 * hidden], for an adapter's heads


@dataclass(frozen=True)
class ResizeTokens:
    """The tokens by which a model changes a gap's length."""

    expand: int  # becomes two masks
    delete: int  # goes, with the gap's masks to its right


class Context(Protocol):
    """Frozen text that a denoiser has read. It belongs to one run."""

    def predict(self, queries: Sequence[Query]) -> list[Prediction]:
        """Spans may have any length."""


class Denoiser(ABC):
    vocabulary: Vocabulary
    window: int  # frozen tokens before the first hole and after the last, together
    heads = Heads()
    chat: Chat | None = None  # for a model that follows instructions
    stretch: ResizeTokens | None = None
    has_masks = True  # otherwise its noise is random tokens
    is_proven = True  # whether its family has been run with real weights

    @abstractmethod
    def prefill(self, frozen: Sequence[Tokens], live: Sequence[Tokens], interrupt: Interrupt) -> Context:
        """Read `frozen[0], live[0], frozen[1], ..., frozen[-1]`."""
