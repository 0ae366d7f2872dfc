"""The denoiser's other versions of one suspect line: parts of it, masked again at several widths and lengths."""

from bisect import bisect_right
from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING

from lacuna.events import Frame, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.scoring import Drafted
from lacuna.model.types import Contest, Resample

if TYPE_CHECKING:
    from lacuna.model.passage import Passage

_LEADS_IN = {"=", "-=", "+=", "*=", "/=", "if", "elif", "while", "return", "in", "of"}
_ENDS_EXPRESSION = _LEADS_IN | {",", ":", ";", "{", "for", "and", "or", "else"}
_LONGEST_SPAN = 22


def refills(job: JobContext, passage: "Passage", start: int, hot: int) -> Generator[Frame, None, dict[str, Drafted]]:
    """The passage stands at `start` in the source, and `hot` is the offset in it that is doubted most.

    Gives the new versions of the passage.
    """
    resampler = passage.resample(_contests(passage.texts, bisect_right(passage.offsets, hot) - 1))

    def in_source(tokens: tuple[int, int]) -> tuple[int, int]:
        return start + passage.offsets[tokens[0]], start + passage.offsets[tokens[1]]

    for tokens, pieces in resampler:
        yield job.frame("denoise", [job.state(in_source(tokens), pieces)])
    results = [(entry.span, pieces) for entry, pieces in resampler.results]
    job.tokens += sum(len(pieces) for _, pieces in results)
    return {passage.replaced(span, text_of(pieces)): Drafted(in_source(span), pieces) for span, pieces in results}


def with_breaks(code: str, line: tuple[int, int]) -> tuple[int, int]:
    """The denoiser's tokens join the line breaks after a line."""
    breaks = code[line[1] : line[1] + 3]
    return line[0], line[1] + len(breaks) - len(breaks.lstrip("\n"))


def _contests(texts: Sequence[str], hot: int) -> list[Contest]:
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
