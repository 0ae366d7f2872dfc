"""Gaps in a text, and edits to it. Offsets are code points."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from model.errors import InputError

NAMED_SHAPES = ("word", "sentence", "paragraph", "line", "block")
MOST_GAPS = 256
MOST_TOKENS = 1024

Shape = str | int | None  # a named shape, a number of tokens, or None to infer it


@dataclass(frozen=True)
class Gap:
    start: int
    end: int
    shape: Shape = None


@dataclass(frozen=True)
class Alternative:
    text: str
    score: float


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str
    score: float
    alternatives: tuple[Alternative, ...] = ()


def parse_shape(value: Shape) -> Shape:
    if value is None or value in NAMED_SHAPES:
        return value
    digits = str(value)
    if digits.isascii() and digits.isdigit() and len(digits) < 10 and 1 <= int(digits) <= MOST_TOKENS:
        return int(digits)
    raise InputError(
        f"'{digits[:40]}' is not a gap shape; use {', '.join(NAMED_SHAPES)} "
        f"or a number of tokens from 1 to {MOST_TOKENS}."
    )


def checked_gaps(text: str, gaps: Iterable[Gap]) -> tuple[Gap, ...]:
    """The gaps in reading order, if they lie inside the text and apart."""
    ordered = tuple(sorted(gaps, key=lambda gap: (gap.start, gap.end)))
    if not ordered:
        raise InputError("There is no gap to fill; mask some text, or write [[gap]] where text should go.")
    if len(ordered) > MOST_GAPS:
        raise InputError(f"There are {len(ordered)} gaps; fill at most {MOST_GAPS} at a time.")
    for gap in ordered:
        if not 0 <= gap.start <= gap.end <= len(text):
            raise InputError(
                f"The gap from {gap.start} to {gap.end} is out of range; "
                f"it needs 0 <= start <= end <= {len(text)}, counted in code points."
            )
    for first, second in pairwise(ordered):
        if second.start < first.end or second.end == first.start:
            raise InputError(
                f"The gaps from {first.start} to {first.end} and from {second.start} to {second.end} overlap; "
                "join them into one."
            )
    return ordered


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    """Edits are in reading order. All other text is copied."""
    parts = []
    position = 0
    for edit in edits:
        parts += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(parts) + text[position:]
