"""What the sampler is asked for and what it reports. Free of torch, so that any surface can import it."""

from dataclasses import dataclass, replace
from typing import Literal

Phase = Literal["context", "lengths", "denoise", "check", "scan", "compare", "done"]

# A judge's penalty, in nats a token, from which a candidate counts as unusable. It dwarfs all others,
# because the text around a gap may have many small faults of its own.
BROKEN = 1000.0

# How much a longer fill is favoured. A sentence or a line has a usual size; a gap inside one may be a single word.
SENTENCE, LINE, CODE_SPAN, PHRASE = 2.0, 1.15, 0.7, 0.45


@dataclass(frozen=True)
class MaskSpec:
    """A place to write one block of text. Each pattern must match a whole token."""

    lengths: tuple[int, ...]  # the numbers of tokens to try
    first: str
    inner: str
    last: str
    # A frozen token at the hole's edge that matches these may merge with the fill: `ret` + `urn`.
    merges_before: str = " "
    merges_after: str = ""
    inner_if_stuck: str = ""  # a looser `inner`, for when every candidate is broken
    former: str = ""  # the text that was masked: never shown to the model, but its length is always tried
    avoids_copies: bool = False  # code repeats itself for good reasons; prose does not
    earlier: str = ""  # what the same gap holds already, which the model is apt to say again
    length_weight: float = LINE
    pins: tuple[str, ...] = ()  # words that the fill must contain
    forecast_lengths: tuple[int, ...] = ()  # for a shape whose length an adapter's head learns: the lengths it ranks

    def for_forecast(self) -> "MaskSpec":
        return replace(self, lengths=self.forecast_lengths or self.lengths)


@dataclass(frozen=True)
class Unwritten:
    """Text that will be written later. The model sees masks."""

    tokens: int


Part = str | MaskSpec | Unwritten


@dataclass(frozen=True)
class SamplingParams:
    seed: int = 0
    temperature: float = 0.0
    steps: int = 16  # the most passes that one block may take after its context pass
    corrects: bool = True
    caches: bool = True
    from_left: bool = False  # one token a step, in reading order, for comparison


@dataclass(frozen=True)
class Option:
    text: str
    p: float


@dataclass(frozen=True)
class Piece:
    text: str
    state: Literal["noise", "settled", "remasked"]
    p: float
    step: int | None = None  # at which it settled
    runners_up: tuple[Option, ...] | None = None


@dataclass(frozen=True)
class Snapshot:
    """The leading candidate, between two passes."""

    phase: Phase
    passes: int
    holes: tuple[tuple[Piece, ...], ...]


@dataclass(frozen=True)
class Outcome:
    """A finished candidate."""

    holes: tuple[tuple[Piece, ...], ...]
    scores: tuple[float, ...]  # for each hole, from 0 to 1
