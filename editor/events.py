"""What a job yields: frames, then one reply. And the state of the model."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from lacuna.model.types import Option as Option
from lacuna.model.types import Phase, Whereabouts
from lacuna.model.types import Piece as Piece
from lacuna.model.types import Pieces as Pieces

# Which model wrote a text that the guide then ranked. A revised one is the guide's, changed by the denoiser.
Origin = Literal["denoiser", "guide", "both", "revised"]
# Of a change that Proofread makes or flags.
Kind = Literal["spelling", "apostrophe", "capital", "repetition", "grammar", "punctuation", "wording", "name"]


@dataclass(frozen=True)
class Alternative:
    text: str
    score: float
    origin: Origin | None = None


@dataclass(frozen=True)
class Suggestion:
    start: int
    end: int
    text: str
    score: float


@dataclass(frozen=True)
class Edit(Suggestion):
    alternatives: tuple[Alternative, ...] = ()
    origin: Origin | None = None
    kind: Kind | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Flag(Suggestion):
    """What may be a mistake, and was left as it is."""

    kind: Kind
    reason: str


@dataclass(frozen=True)
class GapState:
    start: int
    end: int
    pieces: Pieces


@dataclass(frozen=True)
class Heat:
    """How strongly the model would have written something else here, from 0 to 1."""

    start: int
    end: int
    value: float


@dataclass(frozen=True)
class Frame:
    step: int
    phase: Phase
    gaps: tuple[GapState, ...]
    seconds: float = 0.0
    tokens: int = 0  # in the blocks that are finished
    progress: float | None = None
    heat: tuple[Heat, ...] | None = None  # of the text just scanned


@dataclass(frozen=True)
class Stats:
    steps: int
    tokens: int
    seconds: float


@dataclass(frozen=True)
class Checks:
    """How the reply's text fares with the user's checks."""

    passed: int
    total: int
    failed_before: int


@dataclass(frozen=True)
class Reply:
    text: str
    edits: tuple[Edit, ...]
    stats: Stats
    notes: tuple[str, ...] | None = None
    suggestions: tuple[Suggestion, ...] | None = None
    heat: tuple[Heat, ...] | None = None
    checks: Checks | None = None
    flags: tuple[Flag, ...] | None = None


Events = Iterator[Frame | Reply]


@dataclass(frozen=True)
class GuideStatus:
    status: Literal["downloading", "loading", "ready", "failed"]
    model: str
    message: str
    progress: float | None = None
    # Of a guide that is ready.
    follows_instructions: bool | None = None
    hardware: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Status:
    status: Literal["loading", "ready", "failed"]
    model: str
    message: str
    progress: float | None = None
    # Of a model that is ready.
    follows_instructions: bool | None = None
    run_with_real_weights: bool | None = None
    guide: GuideStatus | None = None
    hardware: str | None = None  # its device and precision
    note: str | None = None  # why that is not the first choice


def whereabouts(placement: Whereabouts | None) -> dict[str, Any]:
    """For a status."""
    return {"hardware": str(placement.hardware), "note": placement.note} if placement else {}


def as_json(event: Frame | Reply) -> dict[str, Any]:
    """The public form, in which a field that does not apply is left out."""
    return asdict(event, dict_factory=lambda fields: {name: value for name, value in fields if value is not None})


def reply_of(events: Events) -> Reply:
    return next(event for event in events if isinstance(event, Reply))


def fixed(text: str) -> Pieces:
    """Text in a gap that the model did not draw."""
    return (Piece(text, "settled", 1.0),) if text else ()


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def pieces_until(pieces: Pieces, length: int) -> Pieces:
    """Those that spell the first `length` characters."""
    kept = []
    for piece in pieces:
        if length > 0:
            kept.append(
                piece if len(piece.text) <= length else replace(piece, text=piece.text[:length], runners_up=None)
            )
        length -= len(piece.text)
    return tuple(kept)
