"""What a training run is given. Free of torch, so that any surface can import it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

Say = Callable[[str], None]


@dataclass(frozen=True)
class Example:
    text: str
    gaps: Sequence[tuple[int, int, str]]  # in order and apart: the start, the end and a key of SLOTS
    is_prose: bool


Draw = Callable[[Random, int], Example]  # of about so many tokens


@dataclass(frozen=True)
class Data:
    trained: Draw
    held_out: Draw
    slips: Mapping[str, Sequence[str]]  # what each operator or keyword is mistaken for; any other word is a name
    description: dict[str, Any]  # for the manifest; a run resumes only on the same


@dataclass(frozen=True)
class Recipe:
    steps: int = 250
    batch: int = 4  # rows in a step, over all processes
    rank: int = 32
    learning_rate: float = 0.0  # at its peak; with 0, the one that suits the adapter that the run starts from
    seed: int = 0
