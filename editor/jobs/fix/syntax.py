"""Mends syntax errors, one after another from the top."""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from rapidfuzz.distance import Prefix

from lacuna.events import Frame
from lacuna.jobs.context import CONTEXT_CHARACTERS, JobContext
from lacuna.jobs.fix.refills import refills, with_breaks
from lacuna.jobs.fix.scan import LONGEST_LINE
from lacuna.jobs.scoring import Drafted, Proposal
from lacuna.languages.excerpts import whole_statements
from lacuna.languages.lexing import comment_start
from lacuna.languages.python import PYTHON
from lacuna.text.document import Span, shifted, smallest_edit, words_of
from lacuna.text.whitespace import indent_width, line_at
from lacuna.verify.syntax import first_error, stray_brackets

_PUNCTUATION = (":", ")", "]", "}", ",", ";", '"', "'", "(", "[", "{", "=")
_MOST_ERRORS = 8
_MOST_VERSIONS = 24
_STRIDE = 4
SURE = 0.5


def syntax_repairs(job: JobContext) -> Generator[Frame, None, list[Proposal]]:
    """Best first. Each mends all the errors that could be mended, and they differ in how they mend the last.

    They score under SURE where the code may only be newer than the grammar.
    """
    source, (start, end) = job.source.text, job.selection
    repairs: list[Proposal] = []
    code, done = source, 0  # the text with the best repair so far, and where its last mended line ends
    for _ in range(_MOST_ERRORS):
        if (error := first_error(code, job.language)) is None:
            return repairs
        growth = len(code) - len(source)
        # A parser often notices only on the line after the slip.
        line = line_at(code, min(error, len(code.rstrip()) - 1))
        found: list[Proposal] = []
        for first, last in dict.fromkeys([line, line_at(code, max(0, len(code[: line[0]].rstrip()) - 1))]):
            is_open = done <= first < end + growth and start <= last - growth
            if is_open and last - first <= LONGEST_LINE and code[first:last].strip():
                yield job.frame("scan")
                found += yield from _Line(job, code, (first, last)).repairs(error)
        found.sort(key=lambda repair: -repair.score)
        if not found or (repairs and found[0].score < SURE):
            break
        if found[0].score < SURE:
            number = code.count("\n", 0, error) + 1
            job.notes.append(f"Line {number} does not parse here, but may be newer syntax, so it was left as it is.")
            return found
        (best,), earlier = found[0].edits, repairs[:1]
        repairs = [replace(each, edits=shifted(each.edits, -growth)) for each in found]
        repairs = [earlier[0].joined(each) for each in repairs] if earlier else repairs
        code = repairs[0].applied_to(source)
        done = line_at(code, best.start + len(best.text))[1]
    if (error := first_error(code, job.language)) is not None:
        number = code.count("\n", 0, error) + 1
        job.notes.append(
            f"The code {'still ' * bool(repairs)}does not parse near line {number}, and no repair was found."
        )
    return repairs


class _Line:
    """A line with the breaks that follow it, among the statements that it must parse with."""

    def __init__(self, job: JobContext, code: str, line: Span) -> None:
        self._job, (self._start, end) = job, with_breaks(code, line)
        self._start_in_source = self._start - len(code) + len(job.source.text)
        before, after = code[max(0, line[0] - CONTEXT_CHARACTERS) : line[0]], code[end : end + CONTEXT_CHARACTERS]
        self._passage = job.model.passage(before, code[self._start : end], after)
        cuts = {"cut_before": len(before) < line[0], "cut_after": end + len(after) < len(code)}
        self._before, self._after = whole_statements(before, after, **cuts)

    def repairs(self, error: int) -> Generator[Frame, None, list[Proposal]]:
        job, passage = self._job, self._passage
        nearby = self._before.split("\n")[-12:] + self._after.split("\n")[:6]
        widths = sorted({indent_width(line) + deeper for line in nearby if line.strip() for deeper in (0, 4)} | {0})
        refilled: dict[str, Drafted] = {}
        if not (versions := self._parsing(_mends(passage.text, widths))):
            hot = max(0, error - self._start)
            refilled = yield from refills(job, passage, self._start_in_source, hot)
            versions = self._parsing(refilled)
        yield job.frame("compare")
        repairs = []
        for new, nats in zip(versions, passage.log_likelihood_ratios(versions, _STRIDE), strict=True):
            score = 0.25 + math.atan(nats / 20) / (2 * math.pi) + SURE * self._mends_slip(new, nats)
            edit, drafted = smallest_edit(self._start, passage.text, new, 0.0), refilled.get(new)
            repairs.append(Proposal((edit,), "refill", score=score, drafted=(drafted,) if drafted else ()))
        return repairs

    def _mends_slip(self, new: str, nats: float) -> bool:
        """Python's own compiler has the last word. Elsewhere it must be a slip in any version of the language."""
        old, language = self._passage.text, self._job.language
        if language is PYTHON or language.is_lax:
            return language is PYTHON
        was, now = (stray_brackets(self._before + line + self._after, language) for line in (old, new))
        closes_quote = any(old.count(mark) % 2 > new.count(mark) % 2 for mark in "\"'")
        if now < was or closes_quote:
            return True
        at = Prefix.similarity(old, new)
        if old == new[:at] + new[at + 1 :] and new[at] in ",;":
            # Between two words, one of them may be a new keyword.
            is_before_word = old[at:].lstrip(" ")[:1].isidentifier()
            return nats > 0 and (not is_before_word or old[:at].endswith(("'", '"', ")", "]")))
        return nats > 0 and new == old[:at] + old[at + 1 :] and old[at] in ",;" and old[at - 1 : at] == old[at]

    def _parsing(self, versions: Iterable[str]) -> list[str]:
        """Those after which all parses or, failing that, after which the first error is a later one."""
        whole, partly = [], []
        old, language = self._passage.text, self._job.language
        old_error = first_error(self._before + old + self._after, language) or 0
        for version in dict.fromkeys(versions):
            self._job.model.interrupt()
            error = first_error(self._before + version + self._after, language)
            # Any line parses as a comment.
            if comment_start(version, language) is not None and comment_start(old, language) is None:
                continue
            if version != old and error is None:
                whole.append(version)
            elif error and error > max(len(self._before) + len(version), old_error + 4):
                partly.append(version)
        return (whole or partly)[:_MOST_VERSIONS]


def _mends(line: str, indent_widths: Sequence[int]) -> Iterator[str]:
    """Every slip of one key, and every indentation in use."""
    yield from (" " * width + line.lstrip(" ") for width in indent_widths)
    body = line.rstrip()
    # By words, since a slip can make a lexer take half the line for a string.
    ends = accumulate(map(len, words_of(body)), initial=0)
    edges = [edge for edge in ends if not body.endswith(" ", 0, edge) or edge == indent_width(body)][::-1]
    yield from (line[:edge] + mark + line[edge:] for edge in edges for mark in _PUNCTUATION)
    for at in (at for at, letter in enumerate(body) if not (letter.isalnum() or letter in "_ ")):
        yield from (line[:at] + other + line[at + 1 :] for other in ("", *_PUNCTUATION))
    yield from (body + ending + line[len(body) :] for ending in ("):", "))", "])", ");", '")', "')"))
