"""What a job yields: frames, then one reply. `dataclasses.asdict` gives their public JSON form."""

from dataclasses import dataclass

from editor.document import Edit
from model.frames import Phase, Piece


@dataclass(frozen=True)
class GapState:
    start: int
    end: int
    pieces: tuple[Piece, ...]


@dataclass(frozen=True)
class Frame:
    step: int
    phase: Phase
    gaps: tuple[GapState, ...]


@dataclass(frozen=True)
class Stats:
    steps: int
    tokens: int
    seconds: float


@dataclass(frozen=True)
class Reply:
    text: str
    edits: tuple[Edit, ...]
    stats: Stats
