"""Masks a share of a selection's words at random, and denoises them again."""

from bisect import bisect
from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, groupby
from random import Random
from statistics import fmean

from lacuna.events import Edit, Events, Frame
from lacuna.jobs.context import JobContext
from lacuna.jobs.prose import Prose
from lacuna.jobs.writing import write
from lacuna.languages.lexing import lexed
from lacuna.model.types import Task
from lacuna.text.document import Span, smallest_edit
from lacuna.text.facts import NEGATION, numbers_in

_ATTEMPTS = 3
_LONGEST_RUN = 60  # characters of neighbouring words that share one gap
_MOST_AT_ONCE = 60  # words of one line
_CONTEXT_CHARACTERS = 600
_CHANGEABLE = ("name", "identifier", "operator")


def renoise(job: JobContext, strength: float, hint: str) -> Events:
    units = _sentences(job) if job.language.is_prose else _lines_of_code(job) or _sentences(job)
    random = Random(job.params.seed)
    edits = []
    for words in job.each(units):
        # Lightly masked text often comes back as it was.
        for _ in range(_ATTEMPTS):
            masked = _joined(job.source.text, random.sample(words, max(1, round(strength * len(words)))))
            if edit := (yield from _redrawn(job, masked, random.getrandbits(32), hint)):
                edits.append(job.source.original_edit(edit))
                break
    if not edits:
        job.notes.append("The model wrote the same text again; try a higher strength or another seed.")
    yield job.reply(edits)


def _sentences(job: JobContext) -> list[list[Span]]:
    """The words of each, apart from names and negations."""
    if job.language.is_prose:
        job.note_if_foreign(job.original_selection[0])
    units = (
        [each.span_of(it) for it in each.words if not (each.is_name(it) or NEGATION.search(each.text[slice(*it)]))]
        for each in Prose(job.source.text, job.language, job.model.interrupt).sentences(job.selection)
    )
    return list(filter(None, units))


def _lines_of_code(job: JobContext) -> list[list[Span]]:
    """The names and operators of each."""
    first, code = job.selection[0], job.source.text[slice(*job.selection)]
    starts = [0, *accumulate(len(line) + 1 for line in code.split("\n"))]
    spans = (it for it, kind in lexed(code, job.language) if kind in _CHANGEABLE and code[slice(*it)] != ".")
    lines = ([(first + a, first + b) for a, b in own] for _, own in groupby(spans, lambda it: bisect(starts, it[0])))
    return [line[at : at + _MOST_AT_ONCE] for line in lines for at in range(0, len(line), _MOST_AT_ONCE)]


def _joined(text: str, words: Sequence[Span]) -> list[Span]:
    spans: list[Span] = []
    for start, end in sorted(words):
        if spans and text[spans[-1][1] : start] in ("", " ") and end - spans[-1][0] <= _LONGEST_RUN:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _redrawn(job: JobContext, spans: Sequence[Span], seed: int, hint: str) -> Generator[Frame, None, Edit | None]:
    text, (start, end) = job.source.text, (spans[0][0], spans[-1][1])
    pieces: list[str | None] = []
    for (first, last), (following, _) in zip(spans, [*spans[1:], (end, end)], strict=True):
        pieces += [None] * job.model.count_tokens(text[first - (text[first - 1 : first] == " ") : last])
        pieces += [text[last:following]] * (last < following)
    (before, after), language = job.around((start, end), _CONTEXT_CHARACTERS), job.language
    task = Task(job.with_hint(before, hint), after, "span", None if language.is_prose else language.name)
    task, params = replace(task, pieces=tuple(pieces)), replace(job.params, seed=seed)
    ((best, *_),) = yield from write(job, [task], partial(map, job.state, [(start, end)]), params)
    job.tokens += pieces.count(None)
    new = best.text
    old = text[start:end]
    keeps_facts = numbers_in(new) == numbers_in(old) and len(NEGATION.findall(new)) == len(NEGATION.findall(old))
    if new == old or not keeps_facts or job.breaks_code((start, end), new):
        yield job.frame("done")
        return None
    yield job.frame("done", [job.state((start, end), best.pieces)])
    return smallest_edit(start, old, new, round(fmean(piece.p for piece in best.pieces if piece.step), 6))
