"""Mends a syntax error if there is one; otherwise scans the code and reworks its most doubted lines."""

from collections import defaultdict
from collections.abc import Generator, Mapping, Sequence
from functools import cache
from itertools import islice

from lacuna.events import Frame
from lacuna.jobs.context import JobContext
from lacuna.jobs.fix.line import Line
from lacuna.jobs.fix.repair import Repair
from lacuna.jobs.fix.scan import LONGEST_LINE, Doubt, line_at, scan
from lacuna.jobs.fix.traceback import reported_lines
from lacuna.languages.outline import function_around
from lacuna.text.document import Span, Spans
from lacuna.verify.syntax import first_error

_LINES = 3
_MOST_LINES = 10
_CHARACTERS_PER_EXTRA_LINE = 1500
_SWAPS = 24
_NATS_PER_TOKEN = 0.06
_REPORTED_NATS = 3.0


def find_repairs(job: JobContext, traceback: str) -> Generator[Frame, None, tuple[list[Repair], list[Doubt]]]:
    if repairs := (yield from _syntax_repairs(job)):
        return repairs, []
    regions, reported = _regions(job, traceback)
    size = sum(end - start for start, end in regions)
    most = min(_LINES + size // _CHARACTERS_PER_EXTRA_LINE, _MOST_LINES)
    scan_share = size / (size + most * 800)
    doubts = yield from scan(job, regions, scan_share)
    lines = defaultdict(list)
    for doubt in doubts:
        lines[line_at(job.source.text, doubt.span[0])].append(doubt)
    line = cache(lambda span: Line(job, span, lines[span]))
    repairs = list(islice(filter(None, (line(swap[0]).swapped(*swap[1:]) for swap in _swaps(lines))), _SWAPS))
    suspects = sorted(lines, key=lambda span: -_suspicion(lines[span], span in reported))[:most]
    for span in job.each(suspects, start=scan_share):
        repairs += yield from line(span).reworked()
    return repairs, doubts


def _syntax_repairs(job: JobContext) -> Generator[Frame, None, list[Repair]]:
    code, (start, end) = job.source.text, job.selection
    error = first_error(code, job.language)
    if error is None:
        return []
    # A parser often notices only on the line after the slip.
    line = line_at(code, min(error, len(code.rstrip()) - 1))
    lines = dict.fromkeys([line, line_at(code, max(0, len(code[: line[0]].rstrip()) - 1))])
    repairs = []
    for first, last in lines:
        if first < end and start <= last and last - first <= LONGEST_LINE and code[first:last].strip():
            yield job.frame("scan")
            repairs += yield from Line(job, (first, last)).syntax_repairs(error)
    if not repairs:
        number = code.count("\n", 0, error) + 1
        job.notes.append(f"The code does not parse near line {number}, and no repair was found.")
    elif first_error(max(repairs, key=lambda repair: repair.certainty or 0).applied_to(code), job.language) is not None:
        job.notes.append("Another syntax error remains; fix again to mend the next one.")
    return repairs


def _regions(job: JobContext, traceback: str) -> tuple[list[Span], list[Span]]:
    """What to scan, and the lines that a traceback names."""
    code, (start, end) = job.source.text, job.selection
    reported = reported_lines(traceback, code) if traceback.strip() else []
    functions = Spans(function_around(code, line) for line in reported)
    selected = [(max(first, start), min(last, end)) for first, last in functions if first < end and start < last]
    return selected or [(start, end)], reported


def _swaps(lines: Mapping[Span, Sequence[Doubt]]) -> list[tuple[Span, Doubt, str, float]]:
    """One token for another, the most promising first."""
    swaps = [(span, doubt, *swap) for span, doubts in lines.items() for doubt in doubts for swap in doubt.swaps.items()]
    return sorted(swaps, key=lambda swap: -swap[1].nats - swap[3])


def _suspicion(doubts: Sequence[Doubt], is_reported: bool) -> float:
    """What is missing from a line raises no doubt about any token, and a long line has more room to miss things."""
    return max(doubt.nats for doubt in doubts) + _NATS_PER_TOKEN * min(len(doubts), 20) + _REPORTED_NATS * is_reported
