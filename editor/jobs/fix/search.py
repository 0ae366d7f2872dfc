"""Where to look: scans the code, and picks the stretches that the guide will read."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate

from lacuna.events import Frame
from lacuna.jobs.context import JobContext
from lacuna.jobs.fix.scan import Doubt, scan
from lacuna.jobs.fix.suspect import Suspect, suspicion_of
from lacuna.languages.outline import Outline
from lacuna.text.document import Span, Spans
from lacuna.text.whitespace import line_at
from lacuna.verify.checks import check_spans

_LONGEST_STRETCH = 1200  # characters
_MOST_STRETCHES = 4
_MOST_SCANNED = 1000  # lexemes of the functions that clues point at, which is about what those stretches hold


def find_suspects(
    job: JobContext, clues: Mapping[Span, float], *, narrows: bool = True
) -> Generator[Frame, None, list[Suspect]]:
    """The likeliest first. If the clues narrow the search, only the functions with the strongest are read."""
    code, (start, end) = job.source.text, job.selection
    strongest = sorted(
        (line for line in clues if narrows and line[0] < end and start < line[1]), key=lambda it: -clues[it]
    )
    functions = list(dict.fromkeys(map(job.outline.function_around, strongest)))
    sizes = accumulate((len(job.outline.lexemes(each)) for each in functions), initial=0)
    kept = Spans(each for each, size in zip(functions, sizes, strict=False) if size < _MOST_SCANNED)
    regions = [(max(first, start), min(last, end)) for first, last in kept] or [(start, end)]
    size = sum(last - first for first, last in regions)
    share = size / (size + 4 * min(size, _MOST_STRETCHES * _LONGEST_STRETCH))
    doubts = yield from scan(job, regions, check_spans(job.outline), share)
    job.progress = round(share, 3)
    lines: dict[Span, list[Doubt]] = defaultdict(list)
    for doubt in doubts:
        if code[slice(*(line := line_at(code, doubt.span[0])))].strip():
            lines[line].append(doubt)
    stretches = sorted(_stretches(job.outline, lines), key=partial(_suspicion, lines, clues), reverse=True)
    if len(stretches) > _MOST_STRETCHES:
        job.notes.append(
            f"Only the {_MOST_STRETCHES} most doubted of {len(stretches)} parts of the code were searched; "
            "select some code to search that."
        )
    return [Suspect(job, [d for line in each for d in lines[line]], clues) for each in stretches[:_MOST_STRETCHES]]


def is_long(job: JobContext) -> bool:
    """Whether some of the selection would go unsearched."""
    return job.selection[1] - job.selection[0] > _MOST_STRETCHES * _LONGEST_STRETCH


def _suspicion(lines: Mapping[Span, Sequence[Doubt]], clues: Mapping[Span, float], stretch: Iterable[Span]) -> float:
    return max(suspicion_of(lines[line]) + clues.get(line, 0.0) for line in stretch)


def _stretches(outline: Outline, lines: Iterable[Span]) -> Iterator[list[Span]]:
    """Runs of whole functions, as far as their size allows."""
    functions: dict[Span, list[Span]] = defaultdict(list)
    function: Span = (0, 0)
    for line in lines:
        if line[0] >= function[1] or line[1] - functions[function][0][0] > _LONGEST_STRETCH:
            function = (line[0], outline.function_around(line)[1])
        functions[function].append(line)
    stretch: list[Span] = []
    for own in functions.values():
        if stretch and own[-1][1] - stretch[0][0] > _LONGEST_STRETCH:
            yield stretch
            stretch = []
        stretch += own
    yield from [stretch] if stretch else []
