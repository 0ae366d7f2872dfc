"""The one interface that a checkpoint implements, and how a job calls it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

from lacuna.model.adapters.length_head import LengthHead
from lacuna.model.calibration import calibration_for
from lacuna.model.faults import device_faults
from lacuna.model.types import GapTokens, Interrupt, Tokens, Whereabouts
from lacuna.model.vocabulary import Vocabulary


@dataclass(frozen=True)
class Query:
    """One way to fill a context's live spans, and the positions to predict."""

    spans: tuple[Tokens, ...]
    rows: tuple[int, ...]  # indexes into the spans laid end to end


@dataclass(frozen=True)
class Prediction:
    """For one query, on the denoiser's device."""

    logits: Tensor  # [rows, vocabulary]
    states: Tensor | None = None  # [rows, 2 * hidden], for an adapter's length head


@dataclass(frozen=True)
class ResizeTokens:
    """The tokens by which a model changes a gap's length."""

    expand: int  # becomes two masks
    delete: int  # goes, with the gap's masks to its right


@dataclass(frozen=True)
class Chat:
    """A chat template, cut around its message so that no message can spell a control token."""

    before: Tokens
    after: Tokens
    stops: frozenset[int]
    longest: int  # tokens in a request and its answer together


class Context(Protocol):
    """Frozen text that a denoiser has read. It belongs to one run."""

    def predict(self, queries: Sequence[Query]) -> list[Prediction]:
        """Spans may have any length."""


class Denoiser(ABC):
    vocabulary: Vocabulary
    window: int  # frozen tokens before the first gap and after the last, together
    margin = 2  # frozen tokens on each side of a gap that are run again with it
    calibration = calibration_for()
    gap_tokens: GapTokens | None = None  # of one that ends a gap by itself
    length_head: LengthHead | None = None
    chat: Chat | None = None  # for a model that follows instructions
    resize_tokens: ResizeTokens | None = None
    has_masks = True  # otherwise its noise is random tokens
    doubts_what_it_sees = False  # as one does that was trained with wrong tokens among the masks
    placement: Whereabouts | None = None
    is_proven = True  # whether its family has been run with real weights
    # Each step does a little of what its first jobs would otherwise wait for. A job may run between any two.
    warming: Iterator[None] = iter(())

    @abstractmethod
    def prefill(self, frozen: Sequence[Tokens], live: Sequence[Tokens], interrupt: Interrupt) -> Context:
        """Read `frozen[0], live[0], frozen[1], ..., frozen[-1]`."""

    def forget(self) -> None:  # noqa: B027
        """Drops all that it has read."""


Predict = Callable[[Sequence[Query]], list[Prediction]]


class ModelRunner:
    """One job's use of a denoiser: it carries the job's interrupt and counts its passes."""

    def __init__(self, denoiser: Denoiser, interrupt: Interrupt) -> None:
        self.denoiser, self.interrupt = denoiser, interrupt
        self.passes = 0

    def prefill(self, frozen: Sequence[Tokens], live: Sequence[Tokens]) -> Predict:
        with device_faults():
            context = self.denoiser.prefill(frozen, live, self.interrupt)
        self.passes += 1

        def predict(queries: Sequence[Query]) -> list[Prediction]:
            self.passes += bool(queries)
            with device_faults():
                return context.predict(queries)

        return predict
