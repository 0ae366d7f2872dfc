"""What a training run is given. Free of torch, so that any surface can import it."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from lacuna.model.types import MaskSpec


@dataclass(frozen=True)
class Example:
    text: str
    gaps: tuple[tuple[int, int], ...]  # apart from each other


@dataclass(frozen=True)
class Line:
    """A line of code, and the gap that stands in its place."""

    before: str
    spec: MaskSpec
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
