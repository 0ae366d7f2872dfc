"""What a training run is given. Free of torch, so that any surface can import it."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any, Generic, TypeVar

Say = Callable[[str], None]
_Drawn = TypeVar("_Drawn")


@dataclass(frozen=True)
class Example:
    text: str
    gaps: tuple[tuple[int, int], ...]  # apart from each other


@dataclass(frozen=True)
class Line:
    """A line of code, between the text on each side of its gap."""

    before: str
    after: str
    text: str


@dataclass(frozen=True)
class Split(Generic[_Drawn]):
    trained: Callable[[Random], _Drawn]
    held_out: Callable[[Random], _Drawn]


@dataclass(frozen=True)
class Data:
    examples: Split[Example]
    lines: Split[Line] | None  # if there is code
    description: dict[str, Any]  # for the manifest; a run resumes only on the same


@dataclass(frozen=True)
class Recipe:
    steps: int = 1000
    batch: int = 4  # examples in a step, over all processes
    rank: int = 8
    learning_rate: float = 4e-4
    seed: int = 0
    lines: int = 1000
