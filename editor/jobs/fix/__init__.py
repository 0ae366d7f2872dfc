"""Ranks repairs, and applies one only if it mends the syntax or makes the user's checks pass."""

import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from pydantic import Field

from lacuna.errors import InputError, LacunaError, NoneFoundError, NothingToDoError
from lacuna.events import Events, Finding, Frame, Heat, Proposed, Reply, Stats
from lacuna.jobs.checking import frames_before_reply, with_note, with_verdict
from lacuna.jobs.context import JobContext, Request
from lacuna.jobs.fix.checked import CheckedSearch
from lacuna.jobs.fix.clues import Clues, clues_in_report, clues_in_run
from lacuna.jobs.fix.crash import Crash, crash_in
from lacuna.jobs.fix.culprits import culprits_of
from lacuna.jobs.fix.diagnosis import about_crash, about_repair
from lacuna.jobs.fix.rewrites import is_served
from lacuna.jobs.fix.search import is_long, places_besides, places_for
from lacuna.jobs.fix.syntax import SURE, syntax_repairs
from lacuna.jobs.fix.traced import plain_cures, traced_repairs
from lacuna.jobs.fix.unchecked import count_offered, ranked_repairs
from lacuna.jobs.options import Instruction, SelectionOptions
from lacuna.jobs.scoring import Proposal, Scorer
from lacuna.jobs.spec import job_spec
from lacuna.languages import Language
from lacuna.text.changes import changed_lines
from lacuna.text.document import Spans
from lacuna.text.whitespace import line_at, normalized
from lacuna.verify.checks import check_spans
from lacuna.verify.remedies import remedies
from lacuna.verify.verifier import Verdict, Verifier

_SUGGESTIONS = 5
_SYNTAX_TRIALS = 30
_FRESH_STARTS = 2  # from an attempt that only came nearer
_PATIENCE_SECONDS = 600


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
    options = request.options
    assert isinstance(options, FixOptions)
    if (before := verifier.check(request.text)).blames_code:
        yield from run(replace(request, run=partial(_fix_until_passing, verifier=verifier, before=before)))
        return
    first, last = (
        normalized(request.text[:edge]).count("\n") + 1 for edge in (request.selection[0], request.selection[1] - 1)
    )
    if options.selection and before.knows_lines and before.lines.isdisjoint(range(first, last + 1)):
        before = Verdict.not_checked(before.obstacle or "no check runs the selection")
    elif not (before.omission or before.obstacle or options.complaint or options.traceback):
        passes = "The test passes" if verifier.is_required else before.account().removesuffix(".")
        note = f"{passes} already, so nothing was changed." if before.passes else f"{passes}. Nothing was changed."
        notes = (note, "If something is wrong all the same, say what.")
        yield Reply(request.text, (), Stats(0, 0, 0.0), notes, (), checks=before.since(before))
        return
    # Checks that do not fail can rule a repair out, but cannot show that it mends anything.
    reply = yield from frames_before_reply(run(request))
    if not before.obstacle:
        ideas = reply.suggestions or ()
        verdicts = verifier.screen([request.text[: it.start] + it.text + request.text[it.end :] for it in ideas])
        ideas = tuple(idea for idea, verdict in zip(ideas, verdicts, strict=True) if verdict.mends(before))
        if reply.finding and not options.traceback and ideas[:1] != (reply.suggestions or ())[:1]:
            finding = Finding("possible" if ideas else "none", "No clear bug was found.")
            reply = replace(reply, finding=finding, notes=(finding.reason, *(reply.notes or ())[2:]))
        reply = replace(reply, text=request.text, edits=(), suggestions=ideas)
    yield with_verdict(reply, before, before, verifier)


@job_spec("Fix bugs", "Find and repair bugs", shortcut="Alt+Shift+B", is_random=False, suits="code", checked=_checked)
def fix(job: JobContext, options: FixOptions) -> Events:
    job.require_scores("fix")
    if (mends := (yield from syntax_repairs(job))) and mends[0].score >= SURE:
        yield (yield from _reply(job, mends[0], mends))
        return
    unparsed, clues = job.notes[:1], _reported(job, options)
    if crash := _crash(job, options.traceback or ""):
        ranked = yield from traced_repairs(job, crash, options.complaint)
    else:
        ranked = yield from ranked_repairs(job, clues, options.complaint)
    offered = [*mends[:2], *ranked[: count_offered([it.score for it in ranked])]]
    finding = _finding(job, crash, offered, bool(clues or options.complaint))
    finding = Finding("possible", *unparsed) if unparsed and not crash else finding
    job.notes.insert(0, finding.reason)
    if offered:
        job.notes.insert(1, "Nothing was changed, since only a failing test can show that a repair works.")
    elif crash:
        job.notes.insert(1, "No repair is likely enough to offer; with a failing test, Fix can try many.")
    if not (crash or job.guide or is_served(job)):
        job.notes.append("With no guide, Fix misses most bugs; give it a failing test or a traceback.")
    reply = yield from _reply(job, None, offered, heated=offered or ranked)
    yield replace(reply, finding=finding)


def _finding(job: JobContext, crash: Crash | None, offered: Sequence[Proposal], is_told: bool) -> Finding:
    if crash:
        return Finding("likely", about_crash(crash, culprits_of(crash)))
    if not offered:
        return Finding("none", "The cause was not found." if is_told else "No bug was found.")
    change = about_repair(job.source.text, offered[0])
    if Scorer((job.guide or job.model).calibration.fix).is_sure(offered[0].score):
        return Finding("likely", f"Likely a bug on {change}.")
    return Finding("possible", f"No clear bug was found. The best guess is on {change}.")


def _crash(job: JobContext, report: str) -> Crash | None:
    """A check that fails in the code itself is no crash, and one outside the selection is not asked about."""
    crash, (start, end) = crash_in(report, job.outline, job.filename), job.selection
    is_check = crash and Spans(check_spans(job.outline)).cover(crash.marked[0])
    return crash if crash and not is_check and any(start < b and a < end for a, b in crash.lines) else None


def _fix_until_passing(job: JobContext, options: FixOptions, verifier: Verifier, before: Verdict) -> Events:
    job.require_scores("fix")
    mends = yield from syntax_repairs(job)
    sure = mends[0] if mends and mends[0].score >= SURE else None
    found = CheckedSearch(job, verifier, before, time.monotonic() + _PATIENCE_SECONDS)
    yield from _search(found, options, mends, _FRESH_STARTS)
    if best := next(iter(found.passing or found.doubtful), None):
        yield job.frame("verify")
        if not verifier.confirms(job.original, before, found.text_with(best)):
            raise LacunaError(
                "The checks pass at one time and fail at another with the same code, so they cannot show that a repair "
                f"mends it, and nothing was changed. At first, {before.failure}."
            )
    if found.passing:
        job.notes = [] if mends else job.notes  # code whose checks pass parses, whatever the grammar says
        reply = yield from _reply(job, found.passing[0], found.passing, heated=found.passing[:1])
        yield with_verdict(reply, found.verdict, before, verifier)
        return
    if best:
        note = f"The repair with {_quoted(job, best)} passes, but {found.doubtful[best]}, so nothing was changed."
        if not verifier.takes_suggestions:
            raise NoneFoundError(note)
        reply = yield from _reply(job, None, list(found.doubtful))
        yield with_note(replace(reply, checks=before.since(before)), note)
        return
    outcome = f"None of {found.trials} repairs passes every check"
    if near := found.nearest:
        nearest = f"The nearest has {_quoted(job, near)}, but {found.verdict.failure}."
    else:
        nearest = f"None came nearer than the code, where {before.failure}."
    if verifier.is_required:
        raise NoneFoundError(f"{outcome}, so nothing was changed. {nearest}")
    job.notes += [f"{outcome}. {nearest}"] * bool(found.verdict.having("failed"))
    reply = yield from _reply(job, sure, [*filter(None, [near]), *sorted(found.weighed, key=lambda it: -it.score)])
    yield with_verdict(reply, verifier.check(reply.text) if sure else before, before, verifier)


def _quoted(job: JobContext, repair: Proposal) -> str:
    code, (start, end) = job.source.text, line_at(job.source.text, repair.edits[0].end)
    line = " ".join(Proposal(repair.edits[:1], "").applied_to(code, (min(start, repair.span[0]), end)).split())
    return f"`{line}` on line {code.count(chr(10), 0, end) + 1}"


def _search(search: CheckedSearch, options: FixOptions, mends: Sequence[Proposal], starts: int) -> Iterator[Frame]:
    """What is nearest to passing is where the search starts again, from the new failure, up to `starts` times."""
    job, verifier, before = search.job, search.verifier, search.before
    (start, end), failed = job.selection, before.having("failed")[:1]
    # Among the mends of a check that does not parse, the one that passes may be the one that checks nothing.
    checks = Spans((first, last + 1) for first, last in check_spans(job.outline))
    trials = [*mends[:1], *(mend for mend in mends[1:_SYNTAX_TRIALS] if not checks.cover(mend.span[0]))]
    changes = (change for check in failed for change in remedies(job.outline, check) if not checks.cover(change[0]))
    trials += [replace(Proposal.of("addition", it), score=SURE) for it in changes if start <= it[0] <= it[1] <= end]
    if (yield from search.try_in_turn(trials)):
        return
    if mends and mends[0].score >= SURE:
        search.nearest, search.verdict = mends[0], verifier.check(search.text_with(mends[0]))
    else:
        clues = _reported(job, options) or clues_in_run(before, job.outline)
        hints = clues or clues_in_report("".join(check.output for check in failed), job.outline, job.filename)
        narrows = bool(options.traceback or clues) or is_long(job)
        lots = places_for(job, hints, are_lines_run=bool(clues) and not options.traceback) if narrows else []
        # A test command's lines are known only in part.
        if lots and not (options.traceback or verifier.is_quick or is_long(job)):
            lots += filter(None, [places_besides(job, chain(*lots))])
        crash = _crash(job, options.traceback or "".join(check.output for check in failed))
        cures = plain_cures(job, crash) if crash else []
        yield from search.run(hints, lots or [[]], options.complaint, cures)
    first, starts = search.nearest, starts + search.has_mended_function
    if not (first and starts and search.verdict.having("failed")) or search.is_out_of_time:
        return
    text = search.text_with(first)
    selection = (job.original_selection[0], job.original_selection[1] + len(text) - len(job.original))
    inner = JobContext(Request(fix.run, options, text, job.language, selection, job.params, job.filename), job.model)
    later = CheckedSearch(inner, verifier, search.verdict, search.deadline)
    for frame in _search(later, options.model_copy(update={"traceback": None}), (), starts - 1):
        yield job.frame(frame.phase)  # their places are those of a text that the user does not have

    def whole(repair: Proposal) -> Proposal:
        changes = changed_lines(job.source.text, repair.applied_to(inner.source.text))
        return Proposal(tuple(changes), "rewrite", score=first.score)

    search.passing, search.nearest = list(map(whole, later.passing)), whole(later.nearest) if later.nearest else first
    search.doubtful |= {whole(repair): doubt for repair, doubt in later.doubtful.items()}
    search.verdict, search.trials = later.verdict, search.trials + later.trials


def _reported(job: JobContext, options: FixOptions) -> Clues:
    if not (report := (options.traceback or "").strip()):
        return {}
    if not (clues := clues_in_report(report, job.outline, job.filename)):
        raise InputError("The traceback names no line of this code; give the code that it came from, or leave it out.")
    return clues


def _reply(
    job: JobContext, applied: Proposal | None, ranked: Sequence[Proposal], heated: Sequence[Proposal] | None = None
) -> Generator[Frame, None, Reply]:
    """After a frame that shows what was chosen."""
    code, restored = job.source.text, job.source.original_edit
    edits, states = [], []
    for repair, edit in ((applied, edit) for edit in applied.edits) if applied else ():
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
