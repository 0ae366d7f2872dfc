"""What the sampler is asked for and what it reports. Free of torch, so that any surface can import it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

Phase = Literal["context", "lengths", "denoise", "check", "draft", "rank", "scan", "compare", "verify", "done"]
Tokens = tuple[int, ...]
TokenSpan = tuple[int, int]
Interrupt = Callable[[], None]  # called many times in a pass, and raises to abandon it
Report = Callable[[str, float | None], None]  # what is happening, and the fraction done if it is known
Judge = Callable[[tuple[str, ...]], float]  # the gaps' texts to a penalty, in nats a token

# A judge's penalty, in nats a token, from which a candidate counts as unusable. It dwarfs all others,
# because the text around a gap may have many small faults of its own.
BROKEN = 1000.0


TextKind = Literal[
    "word", "span", "line", "block", "sentence", "paragraph",  # a span is a few words, or a part of a line
    "tokens",  # exactly `count` of them
    "words",  # as long as the former ones
    "again",  # the former text, written again from its noisy self
    "summary", "detail",  # in a docstring, of the whole and of one entry
    "predicate", "phrase",  # the same two, where they go on from other words
    "type",
]  # fmt: skip


@dataclass(frozen=True)
class GapTokens:
    """What a denoiser that was trained for gaps adds to its vocabulary."""

    end: int  # the gap is over, and this slot is spare
    masks: Mapping[str, int]  # for each kind of gap

    @property
    def rows(self) -> list[int]:
        return [self.end, *self.masks.values()]


@dataclass(frozen=True)
class Blank:
    """A place for text of one kind."""

    kind: TextKind
    is_prose: bool = False
    count: int | None = None  # tokens, sentences or lines, where the number is known
    former: str = ""  # the text that was masked: never shown to the denoiser, but a sign of the length
    words: tuple[str, ...] = ()  # that it must contain, in this order

    @property
    def stand_in(self) -> str:
        """What a parser, or a neighbouring blank, should take it for until it is written."""
        return self.former or {"sentence": "X.", "paragraph": "X.", "block": ""}.get(self.kind, "x")


@dataclass(frozen=True)
class Unwritten:
    """Text that will be written later. The model sees masks."""

    tokens: int


@dataclass(frozen=True)
class Reference:
    """Text that the model reads before the document, and that takes no room from its window."""

    text: str


Part = str | Blank | Unwritten | Reference


@dataclass(frozen=True)
class SamplingParams:
    seed: int = 0
    temperature: float = 0.0
    steps: int = 16  # the most passes that one block may take after its context pass
    reveal: Literal["confidence", "left-to-right"] = "confidence"
    remask: Literal["rejected", "none"] = "rejected"
    finalists: int | None = None  # lengths that are denoised to the end, if the steps are not to decide that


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
    by: Literal["guide"] | None = None  # who proposed a token that has a step; otherwise the denoiser
    was: str | None = None  # the guide's token, where the denoiser wrote another in its place


Pieces = tuple[Piece, ...]


def fixed(text: str) -> Pieces:
    """Text in a gap that the model did not draw."""
    return (Piece(text, "settled", 1.0),) if text else ()


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


@dataclass(frozen=True)
class Snapshot:
    """The leading candidate, between two passes."""

    phase: Phase
    gaps: tuple[Pieces, ...]


@dataclass(frozen=True)
class Outcome:
    """A finished candidate."""

    gaps: tuple[Pieces, ...]
    scores: tuple[float, ...]  # for each gap, from 0 to 1


@dataclass(frozen=True)
class Prompt:
    """What the guide reads. With `turns`, a request first and last, `text` is the opening of its answer."""

    text: str
    turns: tuple[str, ...] = ()
    after: str | None = None  # of code: what follows the gap, for a guide that was trained to fill in the middle


@dataclass(frozen=True)
class Start:
    """Where a draft begins."""

    text: str = ""  # that the guide reads between the prompt and the draft
    gap: int = 0
    written: Pieces = ()  # that stands in the gap before the draft
    old: str = ""  # that stood in the draft's place, and is its noisy start
    is_doubted: bool = False  # whether the first token of that is masked at once


# From a start's text and what has been written after it: None to go on, or how much of that to keep, or REFUSED.
# Where the guide stops, it is shown a line break.
Ending = Callable[[str, str], int | None]
REFUSED = -1


@dataclass(frozen=True)
class Work:
    """What both models write together. Every gap of the denoiser's `parts` has a start."""

    parts: Sequence[Part]
    prompt: Prompt
    ending: Ending
    starts: Sequence[Start] = (Start(),)


@dataclass(frozen=True)
class Search:
    most_tokens: int = 64
    temperature: float = 0.0
    seed: int = 0
    tolerance: float = 1.5  # nats by which the guide may prefer another token, and the denoiser's still settle
    trust: float = 0.0  # the denoiser's weight in choosing which other hypotheses to follow
    least_nats: float = -math.inf  # a draft is given up once it is less likely
    guessed: int = 1  # hypotheses in each gap that get new guesses in a step; the others go on with those they have
    least_masks: int = 3
    window: int | None = None  # frozen tokens that the denoiser reads, if fewer than it can
    sources: tuple[str, ...] = ()  # texts that a draft may well quote, for a hypothesis that gets no new guess
    looks_whole: Callable[[str], bool] = lambda _: False  # then the guide is asked first whether it ends there


@dataclass(frozen=True)
class Draft:
    pieces: Pieces  # after its start
    log_probability: float  # the guide's, with what its tolerance forgave added back
    is_whole: bool = True  # otherwise it was cut at `most_tokens`

    @property
    def text(self) -> str:
        return text_of(self.pieces)


@dataclass(frozen=True)
class Likelihood:
    """Of a text, token by token."""

    ends: tuple[int, ...]  # the offset at which each token ends
    log_probabilities: tuple[float, ...]
    regrets: tuple[float, ...] = ()  # the nats by which the likeliest token beats each

    def between(self, start: float = -math.inf, end: float = math.inf) -> float:
        """Of the tokens that end after `start`, and by `end`."""
        return sum(value for at, value in zip(self.ends, self.log_probabilities, strict=True) if start < at <= end)


@dataclass(frozen=True)
class Parting:
    """The log-probabilities of the first tokens in which two texts differ."""

    old: float
    new: float


class Whereabouts(Protocol):
    """Where a loaded model runs."""

    @property
    def hardware(self) -> object: ...

    @property
    def note(self) -> str | None: ...

    def give_way(self, cause: str) -> bool:
        """Has its next load go elsewhere, if there is anywhere."""
