"""What a writer is asked for and what it reports. Free of torch, so that any surface can import it."""

import math
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Literal, Protocol

from lacuna.model.surroundings import Surroundings

Phase = Literal[
    "queued", "context", "lengths", "denoise", "draft", "served", "rank", "scan", "compare", "verify", "done"
]
Tokens = tuple[int, ...]
TokenSpan = tuple[int, int]
Interrupt = Callable[[], None]  # called many times in a pass, and raises to abandon it
Aside = Callable[[], AbstractContextManager[object]]  # within it other jobs may have the models, and this one may not
Report = Callable[[str, float | None], None]  # what is happening, and the fraction done if it is known
FAST_STEPS, USUAL_STEPS, THOROUGH_STEPS = 4, 16, 32

TextKind = Literal[
    "word", "span", "line", "block", "sentence", "paragraph",  # a span is a few words, or a part of a line
    "again",  # the old text, written again
    "summary", "detail",  # in a docstring, of the whole and of one entry
    "predicate", "phrase",  # the same two, where they go on from other words
    "type",
]  # fmt: skip
DESCRIPTIONS = ("summary", "detail", "predicate", "phrase", "type")
# The sizes of canvas that a denoiser is trained on, for each of its masks.
SLOTS: Mapping[str, tuple[int, ...]] = {
    "line": (16, 24, 32),
    "block": (32, 48),
    "span": (12, 16, 24),
    "summary": (16, 24),
    "words": (8, 12),
    "sentence": (24, 32),
    "paragraph": (32, 48),
}


@dataclass(frozen=True)
class GapTokens:
    """What a denoiser that was trained for gaps adds to its vocabulary."""

    end: int  # the gap is over, and this slot is spare
    masks: Mapping[str, int]  # for each kind of gap

    @property
    def rows(self) -> list[int]:
        return [self.end, *self.masks.values()]


@dataclass(frozen=True)
class Prompt:
    """What a left-to-right model reads. With `turns`, a request first and last, `text` is the opening of its answer."""

    text: str
    turns: tuple[str, ...] = ()
    after: str | None = None  # of code: what follows the gap, for a model that was trained to fill in the middle


@dataclass(frozen=True)
class Task(Surroundings):
    """One gap to write, between the text before it and the text after."""

    kind: TextKind
    language: str | None = None  # of code
    count: int | None = None  # sentences or lines, where the number is known
    old: str = ""  # that stood there: a first guess where it is written again, and otherwise only a sign of the length
    words: tuple[str, ...] = ()  # that it must contain, in this order
    pieces: tuple[str | None, ...] = ()  # where it is part-written or counted: text to keep, and None for each token
    references: str = ""  # from other files, to read before the document
    names: Mapping[str, int] = field(default_factory=dict, compare=False)  # how often the document has each word
    request: str = ""  # what is wanted, in words, for a model that follows instructions
    notes: str = ""  # the user's own on a gap, for a model that words its own request
    is_cut: tuple[bool, bool] = (False, False)  # whether the document goes on beyond the text before, and after
    follows: str | None = None  # the text since the gap of the task before it, if the two share a canvas
    # For a model that writes from left to right, and so cannot see where the gap ends.
    prompt: Prompt | None = None  # in place of the text before
    opening: str = ""  # between the prompt and the gap, so that several gaps share one reading of the prompt
    ends: str = r".*?(?=\n)"  # a pattern that matches from the start of a draft to its end, once that is written
    refuses: str = "(?!)"  # a pattern that matches the start of a draft that must not go on
    longest: int = 400  # characters

    @property
    def is_passage(self) -> bool:
        return self.kind in ("sentence", "paragraph")


@dataclass(frozen=True)
class SamplingParams:
    seed: int = 0
    temperature: float = 0.0
    steps: int = USUAL_STEPS  # the most passes that one canvas may take after its context pass
    reveal: Literal["confidence", "left-to-right"] = "confidence"

    @property
    def effort(self) -> int:
        """0 for Fast, 1 for Balanced and 2 for Thorough, so that one setting trades time for quality."""
        return (self.steps > FAST_STEPS) + (self.steps > USUAL_STEPS)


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
    by: Literal["guide", "served"] | None = None  # who proposed a token that has a step; otherwise the denoiser


Pieces = tuple[Piece, ...]


def fixed(text: str) -> Pieces:
    """Text in a gap that the model did not draw."""
    return (Piece(text, "settled", 1.0),) if text else ()


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


@dataclass(frozen=True)
class Snapshot:
    """The leading state of each task's gap, between two passes."""

    phase: Phase
    gaps: tuple[Pieces, ...]


@dataclass(frozen=True)
class Draft:
    pieces: Pieces
    log_probability: float | None = None  # as its writer has it
    is_whole: bool = True  # otherwise it ran out of room
    sees_after: bool = True  # otherwise it may run on into the text after the gap, and is worth cutting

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

    def after(self, start: int) -> "Likelihood":
        """Of the rest of the text."""
        first = sum(end <= start for end in self.ends)
        return Likelihood(tuple(end - start for end in self.ends[first:]), self.log_probabilities[first:])


@dataclass(frozen=True)
class Parting:
    """The log-probabilities of the first tokens in which two texts differ."""

    old: float
    new: float


Writing = Generator[Snapshot, None, list[list[Draft]]]  # gives the drafts for each task, the best first


class Writer(Protocol):
    @property
    def author(self) -> Literal["denoiser", "guide", "served"]: ...

    def write(self, tasks: Sequence[Task], params: SamplingParams) -> Writing:
        """Where gaps share a canvas, the drafts in the same place of each list were written together."""

    def read(self, task: Task, texts: Sequence[str], params: SamplingParams) -> list[Likelihood] | None:
        """Of each text in the gap, if it can tell. To a writer that cannot see past the gap, the text may go on."""

    def read_ahead(self, tasks: Sequence[Task], params: SamplingParams) -> None:
        """Leaves in its cache what `write` would read first."""


class Whereabouts(Protocol):
    """Where a loaded model runs."""

    @property
    def hardware(self) -> object: ...

    @property
    def note(self) -> str | None: ...

    def give_way(self, cause: str) -> bool:
        """Has its next load go elsewhere, if there is anywhere."""
