"""What a job yields: frames, then one reply. And the state of the model."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from lacuna.model.types import Option as Option
from lacuna.model.types import Phase, Whereabouts
from lacuna.model.types import Piece as Piece
from lacuna.model.types import Pieces as Pieces
from lacuna.model.types import fixed as fixed
from lacuna.model.types import text_of as text_of

# Which models wrote the tokens of a text.
Origin = Literal["denoiser", "guide", "served", "both"]
# Of a change that Proofread makes or flags.
Kind = Literal["spelling", "apostrophe", "capital", "repetition", "grammar", "punctuation", "wording", "name"]


@dataclass(frozen=True)
class Proposed:
    """How many of a text's tokens each model proposed. What is copied, or made by rule, counts for neither."""

    denoiser: int
    guide: int
    served: int | None = None

    @classmethod
    def of(cls, pieces: Iterable[Piece]) -> "Proposed":
        proposers = [piece.by for piece in pieces if piece.step is not None and piece.text.strip()]
        return cls(proposers.count(None), proposers.count("guide"), proposers.count("served") or None)

    @property
    def origin(self) -> Origin | None:
        counts: dict[Origin, int | None] = {"denoiser": self.denoiser, "guide": self.guide, "served": self.served}
        authors = [author for author, count in counts.items() if count]
        return "both" if len(authors) > 1 else next(iter(authors), None)


@dataclass(frozen=True)
class Alternative:
    text: str
    score: float
    origin: Origin | None = None
    proposed: Proposed | None = None
    held: str | None = None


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
    proposed: Proposed | None = None
    held: str | None = None  # why it is not to be made unless the user takes it by itself

    @classmethod
    def offering(cls, start: int, end: int, chosen: Alternative, others: Iterable[Alternative]) -> "Edit":
        return cls(
            start,
            end,
            chosen.text,
            chosen.score,
            tuple(others),
            chosen.origin,
            proposed=chosen.proposed,
            held=chosen.held,
        )

    @property
    def as_alternative(self) -> Alternative:
        return Alternative(self.text, self.score, self.origin, self.proposed, self.held)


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
    ahead: int | None = None  # while it is queued: how many jobs go first


@dataclass(frozen=True)
class Stats:
    steps: int
    tokens: int
    seconds: float
    guides: tuple[str, ...] | None = None  # that took part, with the served model


@dataclass(frozen=True)
class FailedCheck:
    label: str  # its code, or its test's name
    output: str  # what its runner said
    line: int | None = None  # from 1, if it stands in the document


@dataclass(frozen=True)
class Checks:
    """How the reply's text fares with the user's checks. It passes them only if `passed` equals `total`."""

    passed: int
    total: int  # with those that could not be run, and without those that are skipped
    failed_before: int
    failures: tuple[FailedCheck, ...] | None = None  # the first few
    not_checked: str | None = None  # why some could not be run


@dataclass(frozen=True)
class Finding:
    """What Fix makes of code that it leaves unchanged."""

    level: Literal["likely", "possible", "none"]  # that there is a bug
    reason: str  # a sentence, which is also among the notes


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
    finding: Finding | None = None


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


def pieces_until(pieces: Pieces, length: int) -> Pieces:
    """Those that spell the first `length` characters."""
    return pieces_between(pieces, 0, length)


def pieces_between(pieces: Pieces, start: int, end: int) -> Pieces:
    kept, at = [], 0
    for piece in pieces:
        text = piece.text[max(0, start - at) : max(0, end - at)]
        if text or start <= at < end:
            kept.append(piece if text == piece.text else replace(piece, text=text, runners_up=None))
        at += len(piece.text)
    return tuple(kept)
