"""Carries a change to a definition through the rest of its text. Other files are for `lacuna.project`."""

import time
from dataclasses import replace
from pathlib import Path

from lacuna.events import Events, Reply, Stats
from lacuna.jobs.context import JobContext, Request
from lacuna.languages.callers import following
from lacuna.languages.renaming import renaming, request_in
from lacuna.languages.symbols.change import Change
from lacuna.languages.symbols.project import Project
from lacuna.text.changes import separate_lines
from lacuna.text.document import apply_edits
from lacuna.text.whitespace import normalized

_PATH = Path("/document")


def renamed_at_once(request: Request, instruction: str) -> Reply | None:
    """As `renamed`, for a text with no draft, and before any model is waited for."""
    if not (wanted := request_in(instruction)):
        return None
    started, project = time.perf_counter(), Project(_PATH, request.text, request.language)
    if not (change := renaming(project, request.selection, wanted, is_alone=True)):
        return None
    return _with_change(Reply(request.text, (), Stats(0, 0, round(time.perf_counter() - started, 3))), project, change)


def renamed(job: JobContext, instruction: str, draft: str | None) -> Events | None:
    """Where the instruction spells out a renaming, which then needs no model."""
    if not (request := request_in(instruction)):
        return None
    text, (start, end) = job.original, job.original_selection
    if draft:
        text, (start, end) = job.source.text, job.selection
        text, end = text[:start] + normalized(draft) + text[end:], start + len(normalized(draft))
    project = Project(_PATH, text, job.language, interrupt=job.model.interrupt)
    if not (change := renaming(project, (start, end), request, is_alone=True)):
        return None
    edits = change.edits[_PATH]
    if not draft:
        return iter([_with_change(job.reply([]), project, change)])
    changes = separate_lines(job.source.text, apply_edits(text, edits))
    job.notes += (
        change.account(project) if changes else ["That is your original text again, so the draft is withdrawn."]
    )
    return followed(job, iter([job.reply(job.source.original_edit(replace(it, score=1.0)) for it in changes)]))


def followed(job: JobContext, events: Events) -> Events:
    """The rest of the text follows what a model has renamed, and calls that no longer suit are flagged."""
    for event in events:
        # A translation has no callers in its own language.
        if isinstance(event, Reply) and job.keeps and _touches_header(job, event):
            project = Project(_PATH, job.original, job.language, interrupt=job.model.interrupt)
            event = _with_change(event, project, following(project, event.edits))
        yield event


def _touches_header(job: JobContext, reply: Reply) -> bool:
    spans = [job.source.span_of((edit.start, edit.end)) for edit in reply.edits]
    return any(start <= it.header_end and it.span[0] <= end for it in job.outline.scopes for start, end in spans)


def _with_change(reply: Reply, project: Project, change: Change) -> Reply:
    reply = change.added_to(reply, project.path, project.texts[project.path])
    return replace(reply, notes=(*(reply.notes or ()), *change.account(project)) or None)
