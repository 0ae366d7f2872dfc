"""Which spans around a doubted token of code to mask again, and at which lengths."""

from collections.abc import Sequence
from dataclasses import dataclass

from lacuna.model.types import TokenSpan

_LEADS_IN = {"=", "-=", "+=", "*=", "/=", "if", "elif", "while", "return", "in", "of"}
_ENDS_EXPRESSION = _LEADS_IN | {",", ":", ";", "{", "for", "and", "or", "else"}
_LONGEST_SPAN = 22


@dataclass(frozen=True)
class Resample:
    """Writes `length` tokens in place of a span."""

    span: TokenSpan
    length: int


@dataclass(frozen=True)
class Contest:
    """Only the fittest of these outlive the first pass."""

    entries: Sequence[Resample]
    survivors: int


def contests_around(texts: Sequence[str], hot: int) -> list[Contest]:
    """Spans to mask again around the doubted token. Narrow ones would always win, so they compete apart."""
    visible = [index for index, text in enumerate(texts) if text.strip()]
    first, end = visible[0], visible[-1] + 1
    token = min(max(hot, first), end)
    # Tokens to take in before and after the doubted one, and how many to write in their place.
    shapes = {(0, 0): (2, 3), (0, 1): (3,), (0, 2): (2,), (1, 1): (2,)}
    narrow = [
        Resample((token - back, token + on), length)
        for (back, on), lengths in shapes.items()
        for length in lengths
        if first <= token - back and token + on <= end
    ]
    start, stop = _expression(texts, min(token, end - 1), first, end)
    # Most of what a line starts with is seldom wrong, and keeping it keeps the rest in place.
    body = next((index + 1 for index in range(first, end - 1) if texts[index].strip() in _LEADS_IN), first)
    body = body if body <= token else first
    return [
        Contest(narrow, survivors=2),
        Contest(_at_lengths((start, stop), (0, 2, 3)) if (start, stop) != (body, end) else [], survivors=2),
        Contest(_at_lengths((body, end), (-2, -1, 0, 1, 2, 3, 4)), survivors=3),
    ]


def _at_lengths(span: tuple[int, int], growths: Sequence[int]) -> list[Resample]:
    return [
        Resample(span, length) for growth in growths if 1 <= (length := span[1] - span[0] + growth) <= _LONGEST_SPAN
    ]


def _expression(texts: Sequence[str], token: int, first: int, end: int) -> tuple[int, int]:
    """The tokens out to the nearest comma, bracket, keyword or assignment."""

    def reach(indexes: range, opening: str, closing: str) -> int:
        depth = 0
        for index in indexes:
            text = texts[index].strip()
            depth += sum(map(text.count, opening)) - sum(map(text.count, closing))
            if depth < 0 or (depth == 0 and text in _ENDS_EXPRESSION):
                return index
        return indexes.stop

    return reach(range(token - 1, first - 1, -1), ")]", "([") + 1, reach(range(token + 1, end), "([", ")]")
