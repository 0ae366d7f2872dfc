"""The denoiser's other versions of one suspect line: parts of it, masked again at several widths and lengths."""

from collections.abc import Generator
from typing import TYPE_CHECKING

from lacuna.events import Frame, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.scoring import Drafted

if TYPE_CHECKING:
    from lacuna.model.passage import Passage


def refills(job: JobContext, passage: "Passage", start: int, hot: int) -> Generator[Frame, None, dict[str, Drafted]]:
    """The passage stands at `start` in the source, and `hot` is the offset in it that is doubted most.

    Gives the new versions of the passage.
    """
    resampler = passage.resample(hot)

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
