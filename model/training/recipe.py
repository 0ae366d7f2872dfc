"""What a training run is given and what it reports. Free of torch, so that any surface can import it."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from lacuna.model.types import MaskSpec


@dataclass(frozen=True)
class Slip:
    """A stretch of an example that was made wrong, and what stood there. An empty one is an omission."""

    start: int
    end: int
    right: str


@dataclass(frozen=True)
class Example:
    text: str
    gaps: tuple[tuple[int, int], ...]  # apart from each other and from the slips
    slips: tuple[Slip, ...] = ()


@dataclass(frozen=True)
class Line:
    """A line of code, and the hole that stands in its place."""

    before: str
    hole: MaskSpec
    after: str
    text: str


@dataclass(frozen=True)
class Lines:
    draw: Callable[[Random], Line]
    draw_held_out: Callable[[Random], Line]


@dataclass(frozen=True)
class Data:
    draw: Callable[[Random], Example]
    draw_held_out: Callable[[Random], Example]
    lines: Lines | None  # if there is code
    description: dict[str, Any]  # for the manifest; a run resumes only on the same


@dataclass(frozen=True)
class Recipe:
    steps: int = 1000
    batch: int = 4  # examples in a step, over all processes
    rank: int = 8
    learning_rate: float = 4e-4
    seed: int = 0
    lines: int = 1000


@dataclass(frozen=True)
class Losses:
    """Means, in nats."""

    tokens: float  # for each masked token
    slips: float  # summed over the visible tokens, for each wrong one

    def __str__(self) -> str:
        return f"tokens {self.tokens:.3f}, slips {self.slips:.3f}"
