"""Ranks repairs, and applies those that are convincing or that pass the user's checks."""

import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial

from pydantic import Field

from lacuna.errors import InputError, NoneFoundError, NothingToDoError
from lacuna.events import Events, Frame, Heat, Proposed, Reply, Stats
from lacuna.jobs.checking import frames_before_reply, with_verdict
from lacuna.jobs.context import JobContext, Request
from lacuna.jobs.fix.checked import CheckedSearch
from lacuna.jobs.fix.clues import Clues, clues_in_report, clues_in_run
from lacuna.jobs.fix.rewrites import hunks
from lacuna.jobs.fix.search import find_suspects, is_long
from lacuna.jobs.fix.syntax import SURE, syntax_repairs
from lacuna.jobs.fix.unchecked import convincing, ranked_repairs
from lacuna.jobs.options import Instruction, SelectionOptions
from lacuna.jobs.scoring import Proposal, Scorer
from lacuna.jobs.spec import job_spec
from lacuna.languages import Language
from lacuna.text.whitespace import normalized
from lacuna.verify.syntax import first_error
from lacuna.verify.verifier import Verdict, Verifier

_SUGGESTIONS = 5
_SYNTAX_TRIALS = 30


class FixOptions(SelectionOptions):
    traceback: str | None = Field(default=None, max_length=100_000, description="An error report about the text.")
    instruction: Instruction | None = Field(default=None, description="What is wrong, in your own words.")

    def check(self, text: str, language: Language) -> None:
        super().check(text, language)
        if language.is_prose:
            raise NothingToDoError("This reads as prose, not code; proofread it instead, or name its language.")

    @property
    def complaint(self) -> str:
        return " ".join((self.instruction or "").split())


def _checked(request: Request, verifier: Verifier, run: Callable[[Request], Events]) -> Events:
    assert isinstance(request.options, FixOptions)
    before = verifier.check(request.text)
    if before.obstacle:
        yield with_verdict((yield from frames_before_reply(run(request))), before, before, verifier)
    elif before.passes and not request.options.complaint:
        passes = "The test passes" if verifier.is_required else f"Passes {(n := len(before.passed))} of {n} checks"
        notes = (f"{passes} already, so nothing was changed.", "If something is wrong all the same, say what.")
        yield Reply(request.text, (), Stats(0, 0, 0.0), notes, (), checks=before.since(before))
    else:
        yield from run(replace(request, run=partial(_fix_until_passing, verifier=verifier, before=before)))


@job_spec("Fix bugs", "Find and repair bugs", shortcut="Alt+Shift+B", is_random=False, suits="code", checked=_checked)
def fix(job: JobContext, options: FixOptions) -> Events:
    job.require_scores("fix")
    if (mends := (yield from syntax_repairs(job))) and mends[0].score >= SURE:
        yield (yield from _reply(job, mends[:1], mends))
        return
    suspects = yield from find_suspects(job, _reported(job, options))
    ranked = yield from ranked_repairs(job, suspects, options.complaint)
    applied = convincing(job.outline, ranked, Scorer((job.guide or job.model).calibration.fix))
    # The threshold is for code that may well be right.
    if not (applied := applied or ranked[: bool(options.complaint)]):
        job.notes.append("Nothing looks convincingly wrong, so nothing was changed.")
        job.notes += ["Without a guide, Fix can seldom tell; read its suggestions, or give it checks."] * (
            not job.guide
        )
    yield (yield from _reply(job, applied, [*ranked, *mends] if applied else [*mends[:2], *ranked]))


def _fix_until_passing(job: JobContext, options: FixOptions, verifier: Verifier, before: Verdict) -> Events:
    job.require_scores("fix")
    search = CheckedSearch(job, verifier, before)
    mends = yield from syntax_repairs(job)
    is_sure = bool(mends) and mends[0].score >= SURE
    # Code whose checks pass parses, whatever the grammar says.
    if found := (yield from search.first_passing(mends[: _SYNTAX_TRIALS * (not before.passes)])):
        job.notes.clear()
    elif is_sure and not before.passes:
        yield from _after_mending(job, options, verifier, before, mends)
        return
    elif before.passes:
        suspects = yield from find_suspects(job, _reported(job, options))
        found = yield from search.first_passing((yield from ranked_repairs(job, suspects, options.complaint)))
    else:
        clues = _reported(job, options) or clues_in_run(before, job.outline)
        hints = clues or clues_in_report(before.failure, job.outline, job.filename)
        suspects = yield from find_suspects(job, hints, narrows=bool(clues) or is_long(job))
        found = yield from search.run(suspects, options.complaint)
    if not found and verifier.is_required:
        raise NoneFoundError(
            f"None of {search.trials} suggestions made the test pass, so nothing was changed; "
            "narrow the search to some lines, or say what is wrong."
        )
    if not found:
        job.notes.append(f"None of {search.trials} repairs passes every check.")
    ideas = found or search.kept or sorted(search.weighed, key=lambda repair: -repair.score)
    reply = yield from _reply(job, found[:1] or search.kept, ideas, heated=found[:1] or ideas)
    yield with_verdict(reply, search.verdict, before, verifier)


def _after_mending(
    job: JobContext, options: FixOptions, verifier: Verifier, before: Verdict, mends: Sequence[Proposal]
) -> Events:
    """The syntax was not all that is wrong, so the search goes on in the mended code."""
    reply = yield from _reply(job, mends[:1], mends)
    verdict, growth = verifier.check(reply.text), len(reply.text) - len(job.original)
    if verdict.passed and first_error(mends[0].applied_to(job.source.text), job.language) is None:
        selection = (job.original_selection[0], job.original_selection[1] + growth)
        run = partial(_fix_until_passing, verifier=verifier, before=verdict)
        events = Request(run, options, reply.text, job.language, selection, job.params, job.filename).events(job.model)
        # Their places are those of a text that the user does not have.
        while isinstance(event := next(events), Frame):
            yield job.frame(event.phase)
        code = job.source.text
        whole = Proposal(hunks(0, code, normalized(event.text)), "rewrite", score=mends[0].score)
        yield replace((yield from _reply(job, [whole], [whole])), notes=event.notes, checks=event.checks)
    elif verifier.is_required:
        raise NoneFoundError(
            "No repair of the syntax made the test pass, so nothing was changed; mend the syntax first."
        )
    else:
        yield with_verdict(reply, verdict, before, verifier)


def _reported(job: JobContext, options: FixOptions) -> Clues:
    if not (report := (options.traceback or "").strip()):
        return {}
    if not (clues := clues_in_report(report, job.outline, job.filename)):
        raise InputError("The traceback names no line of this code; give the code that it came from, or leave it out.")
    return clues


def _reply(
    job: JobContext, applied: Sequence[Proposal], ranked: Sequence[Proposal], heated: Sequence[Proposal] | None = None
) -> Generator[Frame, None, Reply]:
    """After a frame that shows what was chosen."""
    code, restored = job.source.text, job.source.original_edit
    edits, states = [], []
    for repair, edit in sorted(((each, own) for each in applied for own in each.edits), key=lambda pair: pair[1].start):
        proposed = Proposed.of(pieces := repair.pieces_of(code, edit))
        edits.append(restored(replace(edit, score=round(repair.score, 6), origin=proposed.origin, proposed=proposed)))
        states.append(job.state((edit.start, edit.end), pieces))
    yield job.frame("done", states)
    suggestions = [restored(repair.as_one_edit(code)) for repair in ranked[:_SUGGESTIONS]]
    heat: dict[tuple[int, int], float] = {}
    for repair in (ranked if heated is None else heated)[:_SUGGESTIONS]:
        for edit in repair.edits:
            heat.setdefault(_marked(code, edit.start, edit.end), round(math.sqrt(repair.score), 3))
    return job.reply(edits, suggestions, [Heat(*span, value) for span, value in sorted(heat.items())])


def _marked(code: str, start: int, end: int) -> tuple[int, int]:
    """Something missing is marked on the character before it."""
    if (text := code[start:end]).strip():
        return end - len(text.lstrip()), start + len(text.rstrip())
    last = len(code[:start].rstrip())
    return max(0, last - 1), last
