"""Writes a selection again as an instruction asks. The denoiser answers if it can, and otherwise both models."""

import math
import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

from lacuna.errors import InputError
from lacuna.events import Edit, Events, Flag, Frame, Pieces, Proposed, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.rewrite.asking import REMOVAL, asks
from lacuna.jobs.rewrite.doubts import Doubt, doubts_about_code, doubts_about_prose
from lacuna.jobs.rewrite.prompts import Task
from lacuna.model.types import Blank, Part, Search, Start, Work
from lacuna.text.attribution import edit_pieces
from lacuna.text.changes import changed_lines, changed_words
from lacuna.text.document import Span, apply_edits, shifted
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
    guide = job.guide if by_guide else None
    if guide and any(guide.count_tokens(text[a:b][:20_000]) > _MOST_TOKENS for a, b in spans):
        raise InputError(f"That is more than the guide can write again at once, {_MOST_TOKENS} tokens; select less.")
    edits, flags = list[Edit](), list[Flag]()
    for span in job.each(spans) if len(spans) > 1 else spans:
        own, doubted = yield from _edits(job, span, _task(job, span, instruction))
        edits, flags = edits + own, flags + doubted
    yield replace(job.reply(edits), flags=tuple(flags) or None)


def _task(job: JobContext, span: Span, instruction: str) -> Task:
    before, after = job.around(span, _CONTEXT_CHARACTERS)
    # From and to whole lines, or whole words.
    edge = " " if job.language.is_prose else "\n"
    before = before.partition(edge)[2] if len(before) == _CONTEXT_CHARACTERS else before
    after = after.rpartition(edge)[0] if len(after) == _CONTEXT_CHARACTERS else after
    return Task(instruction, job.source.text[slice(*span)], job.language, before, after)


def _edits(job: JobContext, span: Span, task: Task) -> Generator[Frame, None, tuple[list[Edit], list[Flag]]]:
    """Those of the first answer that raises no doubt or, with none, the first answer's as flags."""
    job.keeps, refused = job.keeps if task.target is task.language else None, []
    for attempt, temperature in enumerate([job.params.temperature, *_RETRY_TEMPERATURES]):
        pieces, score, is_whole = yield from _answer(job, span, task, job.params.seed + attempt, temperature)
        changes = _changes(task, task.fitted(text_of(pieces))) if is_whole else []
        edits = [replace(edit, score=round(score, 6)) for edit in shifted(changes, span[0])]
        no_answer = Doubt("it holds nothing new" if is_whole else "it ran out of room, or far beyond the text")
        if not (doubts := list(_doubts(job, span, task, changes)) if changes else [no_answer]):
            break
        refused.append((edits, doubts))
    else:
        edits, doubts = max(refused, key=lambda each: bool(each[0]))
        advice = "check the flagged changes, or try other words" if edits else "try other words or another seed"
        job.notes.append(f"The answer was not applied, because {' and '.join(it.reason for it in doubts)}; {advice}.")
        yield job.frame("done")
        return [], [_flag(job, edit, doubts) for edit in edits]
    if task.target is task.language and job.breaks_code(span, apply_edits(task.old, changes)):
        job.notes.append("The new code has an undefined or unused name that the old did not; check it.")
    job.tokens += len(pieces)
    shares = edit_pieces(task.old, changes, pieces)
    yield job.frame("done", [job.state((edit.start, edit.end), own) for edit, own in zip(edits, shares, strict=True)])
    for at, proposed in enumerate(map(Proposed.of, shares)):
        origin = None if job.model.follows_instructions else proposed.origin or "guide"
        edits[at] = job.source.original_edit(replace(edits[at], origin=origin, proposed=proposed))
    return edits, []


def _flag(job: JobContext, edit: Edit, doubts: Sequence[Doubt]) -> Flag:
    both = f"{job.source.text[edit.start : edit.end]} {edit.text}"
    reasons = [it.reason for it in doubts if not it.words or any(word in both for word in it.words)]
    edit = job.source.original_edit(edit)
    return Flag(edit.start, edit.end, edit.text, edit.score, "wording", "; ".join(reasons) or "part of the same answer")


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
    longest = task.longest_answer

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
    may_drop, asides = asks(task.instruction, "comment", "clean", *REMOVAL), (task.language.comment, "\n")
    return list(changed_lines(task.old, new, lambda line: not may_drop and line.lstrip(" ").startswith(asides)))


def _doubts(job: JobContext, span: Span, task: Task, changes: Sequence[Edit]) -> Iterator[Doubt]:
    if not task.is_code:
        yield from doubts_about_prose(task.old, changes, task.instruction)
        return
    new = apply_edits(task.old, changes)
    if task.target is not task.language:
        is_broken = first_error(new, task.target) is not None
    else:
        before, after = job.statements_around(span)
        old, now = (problems_in(before + text + after, task.language).syntax for text in (task.old, new))
        is_broken = now > old
    if is_broken:
        yield Doubt("it has a syntax error")
    lines, own = set(map(str.strip, new.split("\n"))), set(map(str.strip, task.old.split("\n")))
    around = {line.strip() for line in (task.before + task.after).split("\n") if len(line.strip()) > 12}
    if len((lines - own) & around) > len(around) / 2:
        yield Doubt("it repeats the code around the selection")
    yield from doubts_about_code(task, new)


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
