"""Writes a selection again as an instruction asks. The denoiser answers if it can, and otherwise both models."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lacuna.errors import InputError
from lacuna.events import Edit, Events, Flag, Frame, GapState, Pieces, Proposed, fixed, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.rewrite.asking import ABOUT, asks
from lacuna.jobs.rewrite.doubts import Doubt, doubts_about_code, doubts_about_prose, doubts_about_verbatim
from lacuna.jobs.rewrite.picking import picked
from lacuna.jobs.rewrite.prompts import Instructed
from lacuna.jobs.rewrite.rules import by_rule
from lacuna.jobs.writing import write, writers_for
from lacuna.languages.markup.verbatim import passages_in
from lacuna.languages.signatures import unready_parameters
from lacuna.model.types import Draft, SamplingParams, Task
from lacuna.text.attribution import attributed, edit_pieces
from lacuna.text.changes import changed_words, separate_lines
from lacuna.text.document import Span, apply_edits, shifted
from lacuna.text.english import content_words
from lacuna.text.sentences import sentence_around
from lacuna.text.whitespace import normalized, without_margins
from lacuna.verify.syntax import first_error, problems_in

_MOST_TOKENS = 700  # in what is written again at once
_PROSE_AT_ONCE = 1200  # characters; a small model drops parts of a longer text
_CONTEXT_CHARACTERS = 240
_RETRY_TEMPERATURE = 0.5
_NOTHING_NEW = Doubt("it holds nothing new")


class _Answer(NamedTuple):
    text: str
    pieces: Pieces = ()
    score: float = 1.0
    doubts: Sequence[Doubt] = ()


def can_follow(job: JobContext) -> bool:
    return bool(writers_for(job, Task("", "", "again", request="?")))


def follow_instruction(job: JobContext, instruction: str, draft: str | None = None) -> Events:
    """With a `draft`, that is what the instruction changes, and the edits lead from the selection to the result."""
    text, (start, end), is_code = job.source.text, job.selection, not job.language.is_prose
    span = without_margins(text, job.selection, keeps_indent=is_code)
    whole, head, tail = _task(job, span, instruction), "", ""
    if draft:
        drafted = text[:start] + normalized(draft)
        first, last = without_margins(drafted, (start, len(drafted)), keeps_indent=is_code)
        whole, span = replace(whole, old=drafted[first:last]), (min(start, first), end)
        head, tail = drafted[span[0] : first], drafted[last:]
    tasks, ruled = {span: whole}, by_rule(whole)
    if not (ruled or draft or is_code or asks(instruction, *ABOUT["block"])):
        spans = passages_in(text, job.language, span, _PROSE_AT_ONCE, job.model.interrupt)
        tasks = {it: _task(job, it, instruction) for it in spans}
    if not ruled and any(job.model.count_tokens(task.old[:20_000]) > _MOST_TOKENS for task in tasks.values()):
        raise InputError(f"That is more than a model can write again at once, {_MOST_TOKENS} tokens; select less.")
    job.keeps = job.keeps if whole.target is whole.language else None
    edits, flags, reasons = list[Edit](), list[Flag](), list[str]()
    for span, task in job.each(list(tasks.items())) if len(tasks) > 1 else tasks.items():
        answer = _Answer(ruled) if ruled else (yield from _best_answer(job, span, task))
        changes = _changes(task, text[slice(*span)], head + answer.text + tail) if answer.text != task.old else []
        own = [replace(edit, score=round(answer.score, 6)) for edit in shifted(changes, span[0])]
        if answer.doubts:
            flags += [_flag(job, edit, answer.doubts) for edit in own]
            reasons += [it.reason for it in answer.doubts if it != _NOTHING_NEW]
            yield job.frame("done")
        else:
            edits += yield from _offered(job, span, own, answer.pieces)
    if draft and not (edits or flags) and answer.text != task.old:
        job.notes.append("That is your original text again, so the draft is withdrawn.")
    elif reasons or not edits:
        advice = "check the flagged changes, or try other words" if flags else "try other words or another seed"
        because = " and ".join(dict.fromkeys(reasons or [_NOTHING_NEW.reason]))
        job.notes.append(f"The answer was not applied, because {because}; {advice}.")
    yield replace(job.reply(edits), flags=tuple(flags) or None)


def _task(job: JobContext, span: Span, instruction: str) -> Instructed:
    """Shown more than the rest of its sentence or its function, a small model writes that again too."""
    text, (start, end) = job.source.text, span
    if job.language.is_prose:
        start, end = sentence_around(text, span, _CONTEXT_CHARACTERS)
    elif (scope := job.outline.scope_at(start)) and not scope.is_type:
        start, end = scope.span if start - scope.span[0] + scope.span[1] - end < 2 * _CONTEXT_CHARACTERS else span
    imports = tuple(text[a:b] for a, b in job.outline.spans("import") if b <= span[0] and text[a - 1 : a] in "\n")
    return Instructed(
        instruction, text[slice(*span)], job.language, text[start : span[0]], text[span[1] : end], imports
    )


def _best_answer(job: JobContext, span: Span, task: Instructed) -> Generator[Frame, None, _Answer]:
    """A doubted answer is followed by one more, for which the guide is told what to keep."""
    first = yield from _answer(job, span, task, job.params)
    if not first.doubts:
        return first
    kept = dict.fromkeys(word for doubt in first.doubts for word in doubt.words if word in task.shown)
    advice = f" Keep these words: {', '.join(kept)}." if kept else ""
    advice += "".join(f" {doubt.advice}" for doubt in first.doubts if doubt.advice)
    params = replace(job.params, seed=job.params.seed + 1, temperature=max(job.params.temperature, _RETRY_TEMPERATURE))
    second = yield from _answer(job, span, task, params, advice)
    return first if second.doubts and first.text != task.old else second


def _answer(
    job: JobContext, span: Span, task: Instructed, params: SamplingParams, advice: str = ""
) -> Generator[Frame, None, _Answer]:
    def states(gaps: Sequence[Pieces]) -> list[GapState]:
        return [job.state(span, attributed(task.restored(text_of(it)), it) if task.stand_ins else it) for it in gaps]

    (ranked,) = yield from write(job, [task.task(advice)], states, params)
    draft = ranked[0].draft if ranked else Draft((), 0.0)
    pieces, is_whole = fixed(task.opening * (not draft.sees_after)) + draft.pieces, draft.is_whole
    score = math.exp((draft.log_probability or 0.0) / max(1, len(pieces)))
    if not is_whole:
        advice = f"Use at most {len(task.old.split()) * 3 // 2 + 4} words." if task.old and not task.is_code else ""
        return _Answer(task.old, doubts=[Doubt("it ran out of room, or far beyond the text", advice=advice)])
    changes = _changes(task, task.old, picked(task, task.fitted(text_of(pieces))))
    doubts = list(_doubts(job, span, task, changes)) if changes else [_NOTHING_NEW]
    return _Answer(apply_edits(task.old, changes), pieces, score, doubts)


def _changes(task: Instructed, old: str, new: str) -> list[Edit]:
    if not old or task.target is not task.language:
        return [Edit(0, len(old), new, 0.0)] * (new != old)
    # Line breaks are only how prose is typed, unless the answer lays it out anew.
    by_lines = task.is_code or new.count("\n") > old.count("\n")
    return separate_lines(old, new) if by_lines else changed_words(old, new, least_apart=2)


def _doubts(job: JobContext, span: Span, task: Instructed, changes: Sequence[Edit]) -> Iterator[Doubt]:
    new = apply_edits(task.old, changes)
    around = content_words(task.before + task.after) - content_words(f"{task.old} {task.instruction}")
    if len(around & content_words(new)) > max(1 + task.is_code, len(around) / 2):
        yield Doubt("it repeats the text around the selection")
    if not task.is_code:
        yield from doubts_about_verbatim(task, new)
        yield from doubts_about_prose(task.old, changes, task.instruction)
        return
    before, after = job.statements_around(span)
    old, now = (problems_in(before + text + after, task.language).syntax for text in (task.old, new))
    if now > old if task.target is task.language else first_error(new, task.target) is not None:
        yield Doubt("it has a syntax error")
    if task.target is task.language:
        reasons = unready_parameters(task.old, new, task.language)
        yield from (Doubt(it, advice="Calls that leave the new parameter out must work as before.") for it in reasons)
    yield from doubts_about_code(task, new)


def _offered(job: JobContext, span: Span, edits: Sequence[Edit], pieces: Pieces) -> Generator[Frame, None, list[Edit]]:
    """In the original's offsets, with who wrote them."""
    old, changes = job.source.text[slice(*span)], shifted(edits, -span[0])
    if job.keeps and job.breaks_code(span, apply_edits(old, changes)):
        job.notes.append("The new code has an undefined or unused name that the old did not; check it.")
    job.tokens += len(pieces)
    shares = edit_pieces(old, changes, pieces)
    yield job.frame("done", [job.state((edit.start, edit.end), own) for edit, own in zip(edits, shares, strict=True)])
    by_guide = bool(pieces and job.model.guides_used)
    return [
        job.source.original_edit(replace(edit, origin=(it.origin or "guide") if by_guide else None, proposed=it))
        for edit, it in zip(edits, map(Proposed.of, shares), strict=True)
    ]


def _flag(job: JobContext, edit: Edit, doubts: Sequence[Doubt]) -> Flag:
    both = f"{job.source.text[edit.start : edit.end]} {edit.text}"
    reasons = [it.reason for it in doubts if not it.words or any(word in both for word in it.words)]
    edit = job.source.original_edit(edit)
    return Flag(edit.start, edit.end, edit.text, edit.score, "wording", "; ".join(reasons) or "part of the same answer")
