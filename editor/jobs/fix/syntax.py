"""Mends syntax errors, one after another from the top."""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from keyword import kwlist

from rapidfuzz.distance import OSA, Prefix

from lacuna.events import Frame
from lacuna.jobs.context import CONTEXT_CHARACTERS, JobContext
from lacuna.jobs.fix.scan import LONGEST_LINE, with_breaks
from lacuna.jobs.scoring import Proposal
from lacuna.languages.excerpts import whole_statements
from lacuna.languages.lexing import comment_start, lexed
from lacuna.languages.python import PYTHON
from lacuna.text.document import Span, Spans, shifted, smallest_edit, words_of
from lacuna.text.whitespace import indent_width, line_at
from lacuna.verify.syntax import first_error, stray_brackets

_PUNCTUATION = (":", ")", "]", "}", ",", ";", '"', "'", "(", "[", "{", "=")
_LAYOUT = str.maketrans("", "", " ()[]{},\"'")
_FOR_PYTHON = {
    "&&": " and ",
    "||": " or ",
    "!": "not ",
    "=>": ">=",
    "=<": "<=",
    "===": "==",
    "!==": "!=",
    "++": " += 1",
}
_MOST_ERRORS = 8
_MOST_VERSIONS = 24
_STRIDE = 4
SURE = 0.5


def syntax_repairs(job: JobContext) -> Generator[Frame, None, list[Proposal]]:
    """Best first. Each mends all the errors that could be mended, and they differ in how they mend the last.

    They score under SURE where they guess at the meaning, or the code may only be newer than the grammar.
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
                found += yield from _Line(job, code, (first, last)).repairs()
        found.sort(key=lambda repair: -repair.score)
        if not found or (repairs and found[0].score < SURE):
            break
        if found[0].score < SURE:
            number = code.count("\n", 0, error) + 1
            job.notes.append(f"Line {number} does not parse here, and may be newer syntax. No repair of it is sure.")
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
        before, after = code[max(0, line[0] - CONTEXT_CHARACTERS) : line[0]], code[end : end + CONTEXT_CHARACTERS]
        self._passage = job.model.passage(before, code[self._start : end], after)
        cuts = {"cut_before": len(before) < line[0], "cut_after": end + len(after) < len(code)}
        self._before, self._after = whole_statements(before, after, **cuts)

    def repairs(self) -> Generator[Frame, None, list[Proposal]]:
        job, passage = self._job, self._passage
        nearby = self._before.split("\n")[-12:] + self._after.split("\n")[:6]
        widths = sorted({indent_width(line) + deeper for line in nearby if line.strip() for deeper in (0, 4)} | {0})
        respelt = list(_respellings(passage.text)) if job.language is PYTHON else []
        versions = self._parsing([*respelt, *_mends(passage.text, widths)])
        versions = [version for version in versions if version in respelt] or versions
        yield job.frame("compare")
        repairs, is_sure = [], True
        likeliest = sorted(zip(passage.log_likelihood_ratios(versions, _STRIDE), versions, strict=True), reverse=True)
        for nats, new in likeliest:
            # Once the model has preferred a repair that takes a guess at the meaning, none is sure.
            is_sure &= new in respelt or self._mends_slip(new, nats)
            score = 0.25 + math.atan(nats / 20) / (2 * math.pi) + SURE * is_sure
            repairs.append(Proposal((smallest_edit(self._start, passage.text, new, 0.0),), "syntax", score=score))
        return repairs

    def _mends_slip(self, new: str, nats: float) -> bool:
        """In Python, no word or operator may change. Elsewhere it must be a slip in any version of the language."""
        old, language = self._passage.text, self._job.language
        if language is PYTHON or language.is_lax:
            own, theirs = (it[: comment_start(it, language)].rstrip(":; \n").translate(_LAYOUT) for it in (old, new))
            return language is PYTHON and own == theirs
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
        """Those after which all parses or, failing that, after which the first error is on a later line."""
        whole, partly = [], []
        old, language = self._passage.text, self._job.language
        # Counted from the end, which a repair does not move.
        old_error = first_error(text := self._before + old + self._after, language) or 0
        left = min(len(self._after), len(text) - line_at(text, old_error)[1])
        for version in dict.fromkeys(versions):
            self._job.model.interrupt()
            error = first_error(text := self._before + version + self._after, language)
            # Any line parses as a comment.
            if comment_start(version, language) is not None and comment_start(old, language) is None:
                continue
            if version != old and error is None:
                whole.append(version)
            elif error and len(text) - error < left:
                partly.append(version)
        return (whole or partly)[:_MOST_VERSIONS]


def _respellings(line: str) -> Iterator[str]:
    """Of Python: a keyword that is one key off, or what other languages write for the same thing."""
    words, wording = words_of(line), Spans(span for span, kind in lexed(line, PYTHON) if kind in ("string", "comment"))
    starts = accumulate(map(len, words), initial=0)
    code = {at: word for at, (word, start) in enumerate(zip(words, starts, strict=False)) if not wording.cover(start)}
    translated = "".join(_FOR_PYTHON.get(code.get(at, ""), word) for at, word in enumerate(words))
    yield translated.replace("  and  ", " and ").replace("  or  ", " or ")
    yield line.replace("else if ", "elif ", line.lstrip().startswith("else"))
    for at, word in code.items():
        others = [it for it in kwlist if len(it) > 2 and OSA.distance(word, it) == 1 and word not in kwlist]
        for other in ["=="] if word == "=" and line.split()[0] in ("if", "elif", "while") else others:
            yield "".join([*words[:at], other, *words[at + 1 :]])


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
