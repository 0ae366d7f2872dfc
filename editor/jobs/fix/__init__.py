"""Ranks the repairs, and applies the first if it is convincing or if it passes the caller's test."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pydantic import Field

from lacuna.errors import LacunaError, NothingToDoError
from lacuna.events import Edit, Events, Frame, Reply, Stats
from lacuna.jobs.context import JobContext, Request
from lacuna.jobs.fix.scan import heat_of
from lacuna.jobs.fix.search import find_repairs
from lacuna.jobs.options import SelectionOptions
from lacuna.jobs.spec import Test, job_spec
from lacuna.languages import Language
from lacuna.text.document import apply_edits, smallest_edit

MOST_TRIALS = 30


class FixOptions(SelectionOptions):
    traceback: str | None = Field(default=None, max_length=100_000, description="An error report about the text.")

    def check(self, text: str, language: Language) -> None:
        super().check(text, language)
        if language.is_prose:
            raise NothingToDoError("This reads as prose, not code; proofread it instead, or name its language.")


def _fix_until_passing(request: Request, test: Test, run: Callable[[Request], Events]) -> Events:
    if test(request.text):
        yield Reply(request.text, (), Stats(0, 0, 0.0), ("The test passes already, so nothing was changed.",), ())
        return
    events = run(replace(request, run=partial(request.run, most_suggestions=MOST_TRIALS)))
    while isinstance(reply := next(events), Frame):
        yield reply
    for found in reply.suggestions or ():
        edit = Edit(found.start, found.end, found.text, found.score)
        if test(text := apply_edits(request.text, [edit])):
            yield replace(reply, text=text, edits=(edit,), suggestions=(found,), notes=("The test passes with this.",))
            return
    raise LacunaError(
        f"None of {len(reply.suggestions or ())} suggestions made the test pass, so nothing was changed; "
        "narrow the search to some lines, or with a traceback."
    )


@job_spec(
    "Fix bugs",
    "Find and repair a bug",
    shortcut="Alt+Shift+B",
    is_random=False,
    is_guided=False,
    tested=_fix_until_passing,
)
def fix(job: JobContext, options: FixOptions, most_suggestions: int = 5) -> Events:
    job.require_scores("fix")
    repairs, doubts = yield from find_repairs(job, options.traceback or "")
    weights = job.model.calibration.fix
    ranked = sorted(repairs, key=lambda repair: -repair.score(weights))[:most_suggestions]
    edits = (smallest_edit(repair.start, repair.old, repair.new, round(repair.score(weights), 6)) for repair in ranked)
    suggestions = list(map(job.source.original_edit, edits))
    is_convincing = bool(ranked) and ranked[0].score(weights) >= weights["threshold"]
    if not is_convincing:
        job.notes.append("Nothing looks convincingly wrong, so nothing was changed.")
    yield job.reply(suggestions[:is_convincing], suggestions, heat_of(doubts, job.source.text))
