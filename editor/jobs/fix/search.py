"""Where to look: scans the code, and picks the stretches that the guide will read."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from lacuna.events import Frame
from lacuna.jobs.context import CONTEXT_CHARACTERS, JobContext
from lacuna.jobs.fix.scan import Doubt, scan
from lacuna.jobs.fix.suspect import Suspect, suspicion_of
from lacuna.languages.outline import Outline
from lacuna.text.document import Span, Spans
from lacuna.text.whitespace import line_at

if TYPE_CHECKING:
    from lacuna.model.inference import Causal

_LONGEST_STRETCH = 1200  # characters
_MOST_STRETCHES = 4
_SPOTS = (4, 6, 12)  # for each effort
_SPOT_CHARACTERS = 100  # on each side of a doubted line
_DOUBT_BESIDE_CLUES = 0.1  # a nat of doubt says far less than one of a failure's
_NEAR_CONTEXT = 400  # characters on each side of scattered places, where reading more would take most of the time
_LEXEMES_PER_LOT, _MOST_LOTS = 200, 5
_LONGEST_RUN, _LONGEST_GAP = 700, 200  # characters of a long function that a check ran, and between two such lines


def places_for(job: JobContext, clues: Mapping[Span, float], *, are_lines_run: bool = False) -> list[list[Span]]:
    """What the clues point at, the strongest first, in lots that are each about as long as a stretch."""
    start, end = job.selection
    functions: dict[Span, list[Span]] = defaultdict(list)
    for line in sorted(line for line in clues if line[0] < end and start < line[1]):
        functions[job.outline.function_around(line)].append(line)
    places: dict[Span, float] = {}
    for function, lines in functions.items():
        parts = _runs_of(lines) if are_lines_run and _size_of(job.outline, function) > _LEXEMES_PER_LOT else [lines]
        for part in parts:
            first, last = function if part is lines else (part[0][0], part[-1][1])
            places[max(first, start), min(last, end)] = max(clues[line] for line in part)
    lots: list[list[Span]] = []
    size = 0
    for place in sorted(places, key=lambda it: -places[it]):
        if (size := size + (own := _size_of(job.outline, place))) > _LEXEMES_PER_LOT or not lots:
            lots.append([])
            size = own
        lots[-1].append(place)
    return lots[:_MOST_LOTS]


def places_besides(job: JobContext, places: Iterable[Span]) -> list[Span]:
    edges = [job.selection[0], *(edge for start, end in Spans(places) for edge in (start, end + 1)), job.selection[1]]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def _size_of(outline: Outline, span: Span) -> int:
    return len(outline.lexemes(span))


def _runs_of(lines: Sequence[Span], longest: int = _LONGEST_RUN) -> list[list[Span]]:
    runs = [[lines[0]]]
    for line in lines[1:]:
        if line[0] - runs[-1][-1][1] > _LONGEST_GAP or line[1] - runs[-1][0][0] > longest:
            runs.append([])
        runs[-1].append(line)
    return runs


def find_suspects(
    job: JobContext, clues: Mapping[Span, float], places: Iterable[Span] = (), *, guide: "Causal | None"
) -> Generator[Frame, None, list[Suspect]]:
    """In those places, or else in the whole selection. The likeliest first."""
    regions = list(Spans(places)) or [job.selection]
    # A guide's weights were fitted beside the doubts about masked tokens, which cost little in a few functions.
    is_hasty = not guide or sum(end - start for start, end in regions) > _MOST_STRETCHES * _LONGEST_STRETCH
    lines = yield from _doubted_lines(job, regions, is_hasty=is_hasty)
    stretches = sorted(_stretches(job.outline, lines), key=partial(_suspicion, lines, clues), reverse=True)
    if len(stretches) > _MOST_STRETCHES:
        job.notes.append(
            f"Only the {_MOST_STRETCHES} most doubted of {len(stretches)} parts of the code were searched; "
            "select some code to search that."
        )
    doubted = ([doubt for line in each for doubt in lines[line]] for each in stretches[:_MOST_STRETCHES])
    return [Suspect(job, own, clues, guide) for own in doubted]


def suspects_among(job: JobContext, clues: Mapping[Span, float], most: int) -> Generator[Frame, None, list[Suspect]]:
    """Of the very lines that have clues."""
    start, end = job.selection
    regions = Spans((max(a, start), min(b + 1, end)) for a, b in clues if a < end and start < b)
    lines = yield from _doubted_lines(job, list(regions))
    runs = _runs_of(sorted(lines), _LONGEST_STRETCH) if lines else []
    runs.sort(key=partial(_suspicion, lines, clues), reverse=True)
    doubted = ([doubt for line in run for doubt in lines[line]] for run in runs[:most])
    return [Suspect(job, own, clues, job.guide, is_brief=bool(number)) for number, own in enumerate(doubted)]


def doubted_spots(job: JobContext, *, guide: "Causal | None") -> Generator[Frame, None, list[Suspect]]:
    """In a long selection: the most doubted lines, each with its neighbours in the same function."""
    lines, spots = (yield from _doubted_lines(job, [job.selection])), list[list[Span]]()
    for line in sorted(lines, key=lambda it: -max(doubt.nats for doubt in lines[it])):
        if len(spots) < _SPOTS[job.params.effort] and not any(line in spot for spot in spots):
            first, last = job.outline.function_around(line)
            first, last = max(first, line[0] - _SPOT_CHARACTERS), min(last, line[1] + _SPOT_CHARACTERS)
            spots.append([it for it in lines if first <= it[0] and it[1] <= last])
    return [Suspect(job, [it for line in spot for it in lines[line]], {}, guide, is_brief=True) for spot in spots]


def _doubted_lines(
    job: JobContext, regions: Sequence[Span], *, is_hasty: bool = True
) -> Generator[Frame, None, dict[Span, list[Doubt]]]:
    code, size = job.source.text, sum(last - first for first, last in regions)
    share = size / (size + 4 * min(size, _MOST_STRETCHES * _LONGEST_STRETCH) or 1)
    # A later lot is read when the run is further on than that.
    share = max(share, job.progress or 0.0)
    context = _NEAR_CONTEXT if len(regions) > 1 else CONTEXT_CHARACTERS
    doubts = yield from scan(job, regions, share, context, is_hasty=is_hasty)
    job.progress = round(share, 3)
    lines: dict[Span, list[Doubt]] = defaultdict(list)
    for doubt in doubts:
        if code[slice(*(line := line_at(code, doubt.span[0])))].strip():
            lines[line].append(doubt)
    return lines


def is_long(job: JobContext) -> bool:
    """Whether some of the selection would go unsearched."""
    return job.selection[1] - job.selection[0] > _MOST_STRETCHES * _LONGEST_STRETCH


def _suspicion(lines: Mapping[Span, Sequence[Doubt]], clues: Mapping[Span, float], stretch: Iterable[Span]) -> float:
    weight = _DOUBT_BESIDE_CLUES if any(clues.values()) else 1.0
    return max(weight * suspicion_of(lines[line]) + clues.get(line, 0.0) for line in stretch)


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
