"""Mends a syntax error if there is one; otherwise scans the code and reworks its most doubted lines."""

from collections import defaultdict
from collections.abc import Generator, Mapping, Sequence
from functools import cache
from itertools import islice

from lacuna.events import Frame
from lacuna.jobs.context import Events, JobContext
from lacuna.jobs.fix.line import Line
from lacuna.jobs.fix.repair import CONVINCING, Repair
from lacuna.jobs.fix.scan import LONGEST_LINE, Doubt, heat_of, line_at, scan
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


def fix(run: JobContext) -> Events:
    repairs = yield from _syntax_repairs(run)
    doubts: list[Doubt] = []
    if not repairs:
        regions, reported = _regions(run)
        size = sum(end - start for start, end in regions)
        most = min(_LINES + size // _CHARACTERS_PER_EXTRA_LINE, _MOST_LINES)
        scan_share = size / (size + most * 800)
        doubts = yield from scan(run, regions, scan_share)
        lines = _by_line(run, doubts)
        line = cache(lambda span: Line(run, span, lines[span]))
        repairs = list(islice(filter(None, (line(swap[0]).swapped(*swap[1:]) for swap in _swaps(lines))), _SWAPS))
        suspects = sorted(lines, key=lambda span: -_suspicion(lines[span], span in reported))[:most]
        for number, span in enumerate(suspects):
            run.progress = round(scan_share + (1 - scan_share) * number / len(suspects), 3)
            repairs += yield from line(span).reworked()
    ranked = sorted(repairs, key=lambda repair: -repair.score)[: run.request.most_suggestions]
    suggestions = [run.source.original_edit(repair.edit) for repair in ranked]
    is_convincing = bool(ranked) and ranked[0].score >= CONVINCING
    if not is_convincing:
        run.notes.append("Nothing looks convincingly wrong, so nothing was changed.")
    yield run.reply(suggestions[:is_convincing], suggestions, heat_of(doubts, run.source.text))


def _syntax_repairs(run: JobContext) -> Generator[Frame, None, list[Repair]]:
    code, (start, end) = run.source.text, run.selection
    error = first_error(code, run.request.language)
    if error is None:
        return []
    # A parser often notices only on the line after the slip.
    line = line_at(code, min(error, len(code.rstrip()) - 1))
    lines = dict.fromkeys([line, line_at(code, max(0, len(code[: line[0]].rstrip()) - 1))])
    repairs = []
    for first, last in lines:
        if first < end and start <= last and last - first <= LONGEST_LINE and code[first:last].strip():
            yield run.frame("scan")
            repairs += yield from Line(run, (first, last)).syntax_repairs(error)
    if not repairs:
        run.notes.append(
            f"The code does not parse near line {code.count(chr(10), 0, error) + 1}, and no repair was found."
        )
    elif first_error(_repaired(code, max(repairs, key=lambda repair: repair.score)), run.request.language) is not None:
        run.notes.append("Another syntax error remains; fix again to mend the next one.")
    return repairs


def _repaired(code: str, repair: Repair) -> str:
    return code[: repair.start] + repair.new + code[repair.start + len(repair.old) :]


def _regions(run: JobContext) -> tuple[list[Span], list[Span]]:
    """What to scan, and the lines that a traceback names."""
    code, (start, end) = run.source.text, run.selection
    reported = reported_lines(run.request.traceback, code) if run.request.traceback.strip() else []
    functions = Spans(function_around(code, line) for line in reported)
    selected = [(max(first, start), min(last, end)) for first, last in functions if first < end and start < last]
    return selected or [(start, end)], reported


def _by_line(run: JobContext, doubts: Sequence[Doubt]) -> dict[Span, list[Doubt]]:
    lines = defaultdict(list)
    for doubt in doubts:
        lines[line_at(run.source.text, doubt.span[0])].append(doubt)
    return lines


def _swaps(lines: Mapping[Span, Sequence[Doubt]]) -> list[tuple[Span, Doubt, str, float]]:
    """One token for another, the most promising first."""
    swaps = [(span, doubt, *swap) for span, doubts in lines.items() for doubt in doubts for swap in doubt.swaps.items()]
    return sorted(swaps, key=lambda swap: -swap[1].nats - swap[3])


def _suspicion(doubts: Sequence[Doubt], is_reported: bool) -> float:
    """What is missing from a line raises no doubt about any token, and a long line has more room to miss things."""
    return max(doubt.nats for doubt in doubts) + _NATS_PER_TOKEN * min(len(doubts), 20) + _REPORTED_NATS * is_reported
