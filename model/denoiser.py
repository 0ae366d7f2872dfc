"""The one interface that a checkpoint implements."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

from model.vocabulary import Tokens, Vocabulary


@dataclass(frozen=True)
class Query:
    """One way to fill a context's live spans, and the positions to predict."""

    spans: tuple[Tokens, ...]
    rows: tuple[int, ...]  # indexes into the spans laid end to end


class Context(Protocol):
    """Frozen text that a denoiser has read. It belongs to one run."""

    def predict(self, queries: Sequence[Query]) -> list[Tensor]:
        """Logits `[rows, vocabulary]` for each query. Spans may have any length."""


class Denoiser(Protocol):
    vocabulary: Vocabulary
    window: int  # frozen tokens before the first hole and after the last, together

    def read(self, frozen: Sequence[Tokens], live: Sequence[Tokens], interrupt: Callable[[], None]) -> Context:
        """Read `frozen[0], live[0], frozen[1], ..., frozen[-1]`.

        `interrupt` is called many times in this pass and in the context's later ones,
        and raises to abandon them.
        """
