"""Writes a selection again as instructions ask, one after another."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from lacuna.errors import InputError
from lacuna.events import Edit, Events, Flag, Frame, GapState, Pieces, Proposed, fixed, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.judging import purposes_of, unsupported
from lacuna.jobs.rewrite.doubts import Doubt, doubts_about, words_in
from lacuna.jobs.rewrite.prompts import Instructed
from lacuna.jobs.rewrite.rules import by_rule
from lacuna.jobs.writing import write
from lacuna.languages.layers import with_annotations, with_wording
from lacuna.languages.markup.verbatim import passages_in
from lacuna.languages.outline import Outline, outline_of
from lacuna.text.attribution import attributed, edit_pieces
from lacuna.text.changes import changed_words, separate_lines
from lacuna.text.document import Span, apply_edits, shifted
from lacuna.text.english import content_words
from lacuna.text.sentences import sentence_around, sentences_in
from lacuna.text.whitespace import line_at, normalized, without_margins
from lacuna.verify.syntax import meaning_of

_MOST_TOKENS, _MOST_SERVED_TOKENS = 700, 3000  # in what is written again at once
_PROSE_AT_ONCE, _CONTEXT_CHARACTERS = 1200, 240  # a small model drops parts of a longer text
_TRIES, _RETRY_TEMPERATURE = 3, 0.5


class _Answer(NamedTuple):
    text: str
    pieces: Pieces = ()
    doubts: Sequence[Doubt] = ()
    whole: str = ""  # with what was not asked for


def follow_instructions(job: JobContext, told: Sequence[str], draft: str | None = None) -> Events:
    """A `draft` follows all but the last already. The edits lead from the selection to the result."""
    text, (first, end), doubts = job.source.text, job.selection, list[Doubt]()
    start = min(first, without_margins(text, job.selection, keeps_indent=not job.language.is_prose)[0])
    current = text[start:first] + (normalized(draft) if draft else text[first:end])
    pieces: Pieces = ()  # of the last answer that a model wrote
    for number in range(len(told) - 1 if draft else 0, len(told)):
        before, answers = current, (yield from _step(job, told[: number + 1], (start, end), current))
        current = apply_edits(before, [Edit(a - start, b - start, it.text, 0.0) for (a, b), it in answers])
        pieces = sum((it.pieces for _, it in answers), ()) or pieces
        inherited, doubts = doubts, doubts + [doubt for _, it in answers for doubt in it.doubts]
    if before != text[start:end]:
        answers = [((start, end), _Answer(current, pieces, doubts))]
    edits, flags = list[Edit](), list[Flag]()
    for span, answer in answers:
        own = yield from _offered(job, span, answer, is_shown=not (answer.doubts or inherited))
        flags += _flags(job, own, [*inherited, *answer.doubts]) if answer.doubts or inherited else []
        edits += [] if answer.doubts or inherited else map(job.source.original_edit, own)
        whole = shifted(_changes(job, text[slice(*span)], answer.whole), span[0]) if answer.whole else ()
        extras = [it for it in whole if it.text.strip() and all(it.end < o.start or o.end < it.start for o in own)]
        flags += _flags(job, extras, [Doubt("you did not ask for this")])
    if why := " and ".join(dict.fromkeys(it.reason for it in doubts)):
        job.notes.append(f"The answer was not applied, because {why}; check the flagged changes, or try other words.")
    if current != before and not (edits or flags):
        job.notes = ["That is your original text again, so the draft is withdrawn."]
    yield replace(job.reply(edits), flags=tuple(flags) or None)


def _step(
    job: JobContext, told: Sequence[str], whole: Span, current: str
) -> Generator[Frame, None, list[tuple[Span, _Answer]]]:
    """The answers to the last instruction, each with its place in the text that has `current` for the selection."""
    head, is_prose = job.source.text[: whole[0]], job.language.is_prose
    text, original = head + current + job.source.text[whole[1] :], job.source.text[slice(*whole)]
    is_drafted = current != original
    span = without_margins(text, (len(head), len(head + current)), keeps_indent=not is_prose)
    task = _task(job, text, span, told)
    job.keeps = job.keeps if task.target is job.language else None
    if ruled := by_rule(task):
        return [(span, _Answer(ruled))]
    task, answers = replace(task, purposes=purposes_of(job, told[-1])), []
    # What is added or replaced may belong anywhere, so the model has to see all.
    is_whole = not is_prose or (task.may("add", "replace") and len(current) <= 2 * _PROSE_AT_ONCE)
    spans = [span] if is_whole else passages_in(text, job.language, span, _PROSE_AT_ONCE, job.model.interrupt)
    most = _MOST_SERVED_TOKENS if job.model.served else _MOST_TOKENS
    if any(job.model.count_tokens(text[start:end][:40_000]) > most for start, end in spans):
        raise InputError(f"That is more than a model can write again at once, {most} tokens; select less.")
    for start, end in job.each(spans) if len(spans) > 1 else spans:
        sides = (text[len(head) : start], text[end : len(head + current)]) if is_drafted else ("", "")
        own = replace(_task(job, text, (start, end), told), purposes=task.purposes, original=original * is_drafted)
        answer = yield from _best_answer(job, whole if is_drafted else (start, end), sides, own)
        answers.append(((start, end), answer))
    if all(it.text == text[slice(*span)] for span, it in answers):
        job.notes.append(f"The answer to “{told[-1][:60]}” holds nothing new; try other words or another seed.")
    return answers


def _task(job: JobContext, text: str, span: Span, told: Sequence[str]) -> Instructed:
    """Shown more than the rest of its sentence or its function, a small model writes that again too."""
    start, end = sentence_around(text, span, _CONTEXT_CHARACTERS) if job.language.is_prose else span
    if not job.language.is_prose and (scope := outline_of(text, job.language).scope_at(start)) and not scope.is_type:
        start, end = scope.span if start - scope.span[0] + scope.span[1] - end < 2 * _CONTEXT_CHARACTERS else span
    language = reduce(lambda own, it: Instructed(it, "", own).target, told[:-1], job.language)
    return Instructed(told[-1], text[slice(*span)], language, text[start : span[0]], text[span[1] : end], told[:-1])


def _best_answer(
    job: JobContext, span: Span, sides: tuple[str, str], task: Instructed
) -> Generator[Frame, None, _Answer]:
    """A copy or a doubted answer is followed by another, for which the model is told what was wrong."""

    def states(gaps: Sequence[Pieces]) -> list[GapState]:
        restored = (attributed(task.restored(text_of(it)), it) if task.stand_ins else it for it in gaps)
        return [job.state(span, fixed(sides[0]) + it + fixed(sides[1])) for it in restored]

    best, params, advice, insists = _Answer(task.old), job.params, "", False
    for _ in range(_TRIES):
        (ranked,) = yield from write(job, [task.task(advice, insists=insists)], states, params)
        if not ranked and job.model.served and job.model.served.troubles:
            raise job.model.served.troubles[-1]
        pieces = ranked[0].pieces if ranked and ranked[0].draft.is_whole else ()
        job.notes += ["An answer ran out of room, or far beyond the text."] * bool(ranked and not pieces)
        if insists and task.purposes[0] == "add" and any(it.by for it in pieces):
            # Made to go on, a model says something even if it has nothing to say.
            is_apt = content_words(text_of(pieces)) & content_words(task.instruction)
            pieces = fixed(task.shown) + pieces * bool(is_apt)
        whole = task.fitted(text_of(pieces)) or task.old
        new = apply_edits(task.old, _changes(job, task.old, _picked(job, task, whole)))
        doubts = list(doubts_about(job, span, task, new)) if new != task.old else []
        if new != task.old and (not best.doubts or len(doubts) < len(best.doubts)):
            best = _Answer(new, pieces, doubts, whole * bool(words_in(whole) - words_in(new)))
        elif best.text == task.old and whole != task.old:
            best = _Answer(task.old, whole=whole)
        # What is drawn at random after two copies is seldom what was asked for.
        if (best.text != task.old and not best.doubts) or (insists and best.text == task.old):
            break
        advice = "".join(dict.fromkeys(f" {it.advice}" for it in doubts if it.advice)) if pieces else " Be brief."
        insists = not insists and bool(pieces) and (new == task.old or task.purposes[0] == "add")
        temperature = job.params.temperature if insists else max(job.params.temperature, _RETRY_TEMPERATURE)
        params = replace(params, seed=params.seed + 1, temperature=temperature)
    extras = (it.strip() for line in best.whole.split("\n") for it in sentences_in(line))
    if left := " … ".join(it for it in extras if words_in(it) - words_in(best.text)):
        job.notes.append(f"The model also wrote “{left[:200]}”, which you did not ask for.")
    return best


def _picked(job: JobContext, task: Instructed, new: str) -> str:
    """What the instruction is about. Models chat on, drop comments, and lay code out in their own way."""
    old, language = task.old, task.language
    if new == old or not old or task.target is not language or task.may("add", "translate"):
        return new
    if language.is_prose:
        rest, last = "".join(sentences_in(new)[:-1]), sentences_in(new)[-1]
        is_apart = len(rest) > 0.8 * len(old) and not content_words(last) & content_words(f"{old} {task.instruction}")
        return _picked(job, task, rest) if is_apart and any(unsupported(job, last, by=old)) else new
    known = {it for it in job.outline.texts("import") if it not in old and f"\n{it}" in f"\n{job.source.text}"}
    new = "\n".join(line for line in new.split("\n") if line.strip() not in known).strip("\n")
    old_end, new_end = (max((it.span[1] for it in Outline(code, language).scopes), default=0) for code in (old, new))
    if old_end and new_end and "\n" not in old[old_end:] and not task.may("use"):
        new = new[: line_at(new, new_end)[1]]
    if task.purposes == ("types",):
        return with_annotations(old, with_wording(new, [old], language), language)
    if task.may("comments"):
        code = old if task.purposes == ("comments",) else new
        versions = (with_wording(code, [new, old], language), with_wording(code, [new], language))
        return next((it for it in versions if it != old), new)
    edits, meaning = separate_lines(old, new := with_wording(new, [old], language)), meaning_of(old, language)
    needed = [it for it in edits if task.may("layout") or meaning_of(apply_edits(old, [it]), language) != meaning]
    indents = [it for it in edits if needed and not (old[it.start : it.end] + it.text).strip()]
    return apply_edits(old, [it for it in edits if it in needed + indents])


def _changes(job: JobContext, old: str, new: str) -> list[Edit]:
    if not (old and job.keeps):
        return [Edit(0, len(old), new, 0.0)] * (new != old)
    # Line breaks are only how prose is typed, unless the answer lays it out anew.
    by_lines = not job.language.is_prose or new.count("\n") > old.count("\n")
    return separate_lines(old, new) if by_lines else changed_words(old, new, least_apart=2)


def _offered(job: JobContext, span: Span, answer: _Answer, *, is_shown: bool) -> Generator[Frame, None, list[Edit]]:
    """Its edits, with who wrote them."""
    old, pieces = job.source.text[slice(*span)], answer.pieces
    if job.keeps and is_shown and job.breaks_code(span, answer.text):
        job.notes.append("The new code has an undefined or unused name that the old did not; check it.")
    score = round(math.exp(sum(math.log(max(it.p, 1e-6)) for it in pieces) / max(1, len(pieces))), 6)
    changes = _changes(job, old, answer.text)
    edits, shares = shifted(changes, span[0]), edit_pieces(old, changes, pieces)
    job.tokens += len(pieces)
    yield job.frame("done", map(job.state, ((it.start, it.end) for it in edits), shares) if is_shown else ())
    authors = map(Proposed.of, shares)
    return [replace(it, score=score, origin=by.origin, proposed=by) for it, by in zip(edits, authors, strict=True)]


def _flags(job: JobContext, edits: Sequence[Edit], doubts: Sequence[Doubt]) -> Iterator[Flag]:
    """Each doubt is on the edits that hold its words, or else on all."""
    words = [words_in(f"{job.source.text[it.start : it.end]} {it.text}") for it in edits]
    for edit, own in zip(map(job.source.original_edit, edits), words, strict=True):
        near = (it for it in doubts if own.intersection(it.words) or all(each.isdisjoint(it.words) for each in words))
        reason = "; ".join(dict.fromkeys(it.reason for it in near)) or "part of the same answer"
        yield Flag(edit.start, edit.end, edit.text, edit.score, "wording", reason)
