"""Writes a selection again as an instruction asks. The denoiser answers if it can, and otherwise both models."""

import math
import re
from collections.abc import Generator
from dataclasses import replace
from functools import partial
from statistics import fmean

from lacuna.errors import InputError
from lacuna.events import Edit, Events, Frame, Pieces, Proposed, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.rewrite.objections import longest_answer, objection_to_code, objection_to_prose
from lacuna.jobs.rewrite.prompts import Task
from lacuna.model.types import Blank, Part, Search, Start, Work
from lacuna.text.attribution import edit_pieces
from lacuna.text.changes import changed_lines, changed_words
from lacuna.text.document import Span, apply_edits
from lacuna.verify.syntax import first_error, problems_in

_TOKENS_FROM_NOTHING = 128
_MOST_TOKENS = 700  # in what the guide writes again at once
_PROSE_AT_ONCE = 1200  # characters; a small model drops parts of a longer text
_CONTEXT_CHARACTERS = 240
_TOLERANCE = 0.3  # the denoiser has not read the instruction
_DENOISER_WINDOW = 96
_RETRY_TEMPERATURES = (0.5, 0.8)


def can_follow(job: JobContext) -> bool:
    return job.model.follows_instructions or bool(job.guide and job.guide.follows_instructions)


def follow_instruction(job: JobContext, instruction: str) -> Events:
    text, by_guide = job.source.text, not job.model.follows_instructions
    span = _without_margins(text, job.selection, is_code=not job.language.is_prose)
    spans = _passages(text, span) if by_guide and job.language.is_prose else [span]
    if (
        by_guide
        and job.guide
        and any(job.guide.count_tokens(text[a : min(b, a + 20_000)]) > _MOST_TOKENS for a, b in spans)
    ):
        raise InputError(f"That is more than the guide can write again at once, {_MOST_TOKENS} tokens; select less.")
    edits: list[Edit] = []
    for span in job.each(spans) if len(spans) > 1 else spans:
        own = yield from _edits(job, span, _task(job, span, instruction))
        yield job.frame("done", [job.state((edit.start, edit.end), pieces) for edit, pieces in own])
        edits += (edit for edit, _ in own)
    yield job.reply(map(job.source.original_edit, edits))


def _task(job: JobContext, span: Span, instruction: str) -> Task:
    before, after = job.around(span, _CONTEXT_CHARACTERS)
    # From and to whole lines, or whole words.
    edge = " " if job.language.is_prose else "\n"
    before = before.partition(edge)[2] if len(before) == _CONTEXT_CHARACTERS else before
    after = after.rpartition(edge)[0] if len(after) == _CONTEXT_CHARACTERS else after
    return Task(instruction, job.source.text[slice(*span)], job.language, before, after)


def _edits(job: JobContext, span: Span, task: Task) -> Generator[Frame, None, list[tuple[Edit, Pieces]]]:
    job.keeps = job.keeps if task.target is task.language else None
    for attempt, temperature in enumerate([job.params.temperature, *_RETRY_TEMPERATURES]):
        pieces, score, is_whole = yield from _answer(job, span, task, job.params.seed + attempt, temperature)
        edits = _changes(task, task.fitted(text_of(pieces)))
        new = apply_edits(task.old, edits)
        if not (
            objection := _objection(job, span, task, new) if is_whole else "ran out of room, or far beyond the text"
        ):
            break
    else:
        job.notes.append(f"The answer {objection}, so it was not used; try other words or another seed.")
        return []
    if task.target is task.language and job.breaks_code(span, new):
        job.notes.append("The new code has an undefined or unused name that the old did not; check it.")
    job.tokens += len(pieces)
    placed = []
    for edit, own in zip(edits, edit_pieces(task.old, edits, pieces), strict=True):
        proposed = Proposed.of(own)
        origin = None if job.model.follows_instructions else proposed.origin or "guide"
        start, end = span[0] + edit.start, span[0] + edit.end
        placed.append((Edit(start, end, edit.text, round(score, 6), origin=origin, proposed=proposed), own))
    return placed


def _answer(
    job: JobContext, span: Span, task: Task, seed: int, temperature: float
) -> Generator[Frame, None, tuple[Pieces, float, bool]]:
    """With its score, and whether the model ended it."""
    states = partial(map, job.state, [span])
    if job.model.follows_instructions or not job.guide:
        expected = job.model.count_tokens(task.old) or _TOKENS_FROM_NOTHING
        params = replace(job.params, seed=seed, temperature=temperature)
        pieces, is_whole = yield from job.shown(job.model.answer(task.for_denoiser(), expected, params), states)
        return pieces, fmean([piece.p for piece in pieces] or [0.0]), is_whole
    longest = longest_answer(task.old, task.instruction, is_code=task.is_code)

    def ending(start: str, text: str) -> int | None:
        return len(text) if len(text) > longest else task.end_of(start, text)

    parts: list[Part] = [task.before, Blank("again", former=task.old), task.after]
    work = Work(parts, task.for_guide(), ending, [Start(old=task.unindented)])
    search = Search(2 * _MOST_TOKENS, temperature, seed, _TOLERANCE, window=_DENOISER_WINDOW)
    (drafts,) = yield from job.shown(job.guide.writing(work, search).drafts(), states)
    for draft in drafts:
        score = math.exp(draft.log_probability / max(1, len(draft.pieces)))
        return draft.pieces, score, draft.is_whole and len(draft.text) <= longest
    return (), 0.0, True


def _changes(task: Task, new: str) -> list[Edit]:
    if not new.strip():
        return []
    if not task.old or task.target is not task.language:
        return [Edit(0, len(task.old), new, 0.0)]
    if not task.is_code:
        return changed_words(task.old, new, least_apart=2)
    # A small model leaves out comments that it was not asked about.
    may_drop = re.search("(?i)comment|remov|delet|strip|clean", task.instruction)
    aside = re.compile(rf"\s*(?:{re.escape(task.language.comment)}|\Z)")
    return list(changed_lines(task.old, new, lambda line: not may_drop and bool(aside.match(line))))


def _objection(job: JobContext, span: Span, task: Task, new: str) -> str | None:
    if new == task.old:
        return "held nothing new"
    if not task.is_code:
        return objection_to_prose(task.old, new, task.instruction, task.before + task.after)
    if task.target is not task.language:
        is_broken = first_error(new, task.target) is not None
    else:
        before, after = job.statements_around(span)
        old, now = (problems_in(before + text + after, task.language).syntax for text in (task.old, new))
        is_broken = now > old
    if is_broken:
        return "had a syntax error"
    lines, own = set(map(str.strip, new.split("\n"))), set(map(str.strip, task.old.split("\n")))
    around = {line.strip() for line in (task.before + task.after).split("\n") if len(line.strip()) > 12}
    if len((lines - own) & around) > len(around) / 2:
        return "repeated the code around the selection"
    return objection_to_code(task.old, new, task.instruction)


def _without_margins(text: str, selection: Span, *, is_code: bool) -> Span:
    """The white space around a selection stays. Code takes in its indentation, to which its other lines relate."""
    chosen = text[slice(*selection)]
    if not chosen.strip():
        return selection[1], selection[1]
    start, end = selection[1] - len(chosen.lstrip()), selection[0] + len(chosen.rstrip())
    line_start = text.rfind("\n", 0, start) + 1
    return line_start if is_code and not text[line_start:start].strip() else start, end


def _passages(text: str, span: Span) -> list[Span]:
    """A long selection, paragraph by paragraph."""
    if span[1] - span[0] <= _PROSE_AT_ONCE:
        return [span]
    return [found.span() for found in re.compile(r"\S.*(?:\n *\S.*)*").finditer(text, *span)]
