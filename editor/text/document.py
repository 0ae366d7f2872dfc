"""Gaps in a text, and edits to it. Offsets are code points."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rapidfuzz.distance import Postfix, Prefix

from lacuna.errors import InputError, NothingToDoError
from lacuna.events import Edit

NAMED_SHAPES = ("word", "sentence", "paragraph", "line", "block", "continue")
MOST_CHARACTERS = 2 * 2**20
MOST_GAPS = 256
MOST_TOKENS = 1024

Span = tuple[int, int]
Shape = str | int | None  # a named shape, a number of tokens, or None to infer it


@dataclass(frozen=True)
class Gap:
    start: int
    end: int
    shape: Shape = None
    words: tuple[str, ...] = ()  # that the fill must contain
    pieces: tuple[str | None, ...] | None = None  # a part-written fill, with None for each token to draw
    is_marker: bool = False


class Spans:
    """Spans in reading order, with those that overlap joined."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans: list[Span] = []
        for start, end in sorted(spans):
            if self._spans and start <= self._spans[-1][1]:
                start, earlier_end = self._spans.pop()
                end = max(end, earlier_end)
            self._spans.append((start, end))

    def __iter__(self) -> Iterator[Span]:
        return iter(self._spans)

    def cover(self, offset: int) -> bool:
        index = bisect_right(self._spans, offset, key=lambda span: span[0])
        return index > 0 and offset < self._spans[index - 1][1]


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


def checked_gaps(text: str, gaps: Iterable[Gap], marker: str) -> tuple[Gap, ...]:
    """The gaps in reading order, if they lie inside the text and apart."""
    ordered = tuple(sorted(gaps, key=lambda gap: (gap.start, gap.end)))
    if not ordered:
        raise NothingToDoError(f"There is no gap to fill; mask some text, or write {marker} where text should go.")
    if len(ordered) > MOST_GAPS:
        raise InputError(f"There are {len(ordered)} gaps; fill at most {MOST_GAPS} at a time.")
    for gap in ordered:
        checked_span(text, (gap.start, gap.end), "gap")
    for first, second in pairwise(ordered):
        if second.start < first.end or second.end == first.start:
            raise InputError(
                f"The gaps from {first.start} to {first.end} and from {second.start} to {second.end} overlap; "
                "join them into one."
            )
    return ordered


def checked_text(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The document has {len(text):,} characters; give at most {MOST_CHARACTERS:,}.")
    if surrogate := re.search("[\ud800-\udfff]", text):
        raise InputError(f"The text has a lone surrogate at offset {surrogate.start()}; remove it.")
    return text


def checked_span(text: str, span: Span, name: str) -> Span:
    if not 0 <= span[0] <= span[1] <= len(text):
        raise InputError(
            f"The {name} from {span[0]} to {span[1]} is out of range; "
            f"it needs 0 <= start <= end <= {len(text)}, counted in code points."
        )
    return span


def words_of(text: str) -> list[str]:
    """Words, operators, runs of spaces and single marks, which join up to the text."""
    return re.findall(r"\w+| +|[-+*/%<>=!&|]+|[^\w ]", text)


def smallest_edit(start: int, old: str, new: str, score: float) -> Edit:
    """Turns `old`, which stands at `start`, into `new`, and leaves out the words that they share at either end."""
    before, after = words_of(old), words_of(new)
    head = Prefix.similarity(before, after)
    tail = Postfix.similarity(before[head:], after[head:])
    first, last = len("".join(before[:head])), len("".join(before[: len(before) - tail]))
    return Edit(start + first, start + last, "".join(after[head : len(after) - tail]), score)


def shifted(edits: Sequence[Edit], by: int) -> tuple[Edit, ...]:
    return tuple(replace(edit, start=edit.start + by, end=edit.end + by) for edit in edits)


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    """Edits are in reading order. All other text is copied."""
    parts = []
    position = 0
    for edit in edits:
        parts += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(parts) + text[position:]
