"""Fills the gaps that the user chose, group by group."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from lacuna.events import Edit, Events
from lacuna.jobs import writing
from lacuna.jobs.checking import checked_edits
from lacuna.jobs.context import JobContext
from lacuna.jobs.fill.filling import Filling, Window
from lacuna.jobs.fill.options import FillOptions
from lacuna.jobs.fill.references import LONGEST_FILE, References
from lacuna.jobs.fill.shapes import with_guidance
from lacuna.jobs.holding import with_edits
from lacuna.jobs.spec import job_spec
from lacuna.jobs.writing.naming import Beyond, idle_imports
from lacuna.model.types import Task
from lacuna.text.document import words_of
from lacuna.text.whitespace import LINE_END, normalized
from lacuna.verify.names import ProjectFile

_NEAR_CHARACTERS = 300
_LARGEST_GROUP = 4


@job_spec("Fill", "Fill every gap", keeps="parsing", checked=checked_edits)
def fill(job: JobContext, options: FillOptions) -> Events:
    fillings = [Filling(gap, job.original) for gap in options.gaps_in(job.original)]
    if job.language.is_prose:
        job.note_if_foreign(fillings[0].gap.start)
    files = _files_of(options)
    for beyond, group, tasks in _tasks(job, options, fillings):
        results = yield from writing.write(job, tasks, partial(map, Filling.state, group), beyond=beyond)
        for filling, ranked in zip(group, results, strict=True):
            filling.take(ranked)
            job.tokens += len(filling.pieces)
        yield job.frame("done", (filling.state() for filling in group))
    edits = list(filter(None, (_edit(job, fillings, filling, files) for filling in fillings)))
    yield with_edits(job.reply([]), job.original, edits)


def _edit(job: JobContext, fillings: Sequence[Filling], own: Filling, files: tuple[ProjectFile, ...]) -> Edit | None:
    """Its names are checked once all gaps are filled, since a later one may define them."""
    job.model.interrupt()
    names, line = None, len(LINE_END.findall(job.original, 0, own.gap.start)) + 1
    if not (job.language.is_prose or own.is_given or own.is_passage):
        window = Window(job.original, job.language, fillings, [own])
        names = window.beyond(files, job.filename).names_for(window.around(own), job.language)
    return own.edit(names, line, has_origin=bool(job.model.guides_used))


def read_ahead(job: JobContext, options: FillOptions) -> Events:
    """Has the models read what Fill would read first, and writes nothing."""
    fillings = [Filling(gap, job.original) for gap in options.gaps_in(job.original)]
    for _, _, tasks in islice(_tasks(job, options, fillings), 1):
        yield from writing.read_ahead(job, tasks)
    yield job.reply([])


def _tasks(
    job: JobContext, options: FillOptions, fillings: Sequence[Filling]
) -> Iterator[tuple[Beyond | None, list[Filling], list[Task]]]:
    """Each group, once those before it are written."""
    groups = _groups([filling for filling in fillings if not filling.is_given])
    wishes = " ".join(f"{options.notes or ''} {options.instruction or ''}".split())
    references = References(options.context or (), job.original, job.language)
    files, project = _files_of(options), cache(partial(References, options.project or (), job.original, job.language))
    names = Counter(() if job.language.is_prose else words_of(job.original))
    for group in job.each(groups) if len(groups) > 1 else groups:
        first, *others = (window := Window(job.original, job.language, fillings, group)).tasks()
        beyond = None if job.language.is_prose else window.beyond(files, job.filename)
        read = references.for_gap(first, job.model.count_tokens)
        # Nothing of a file that the user did not give to be read goes to a model's server.
        if beyond and options.project and not (options.context or job.model.served):
            idle = idle_imports(beyond.names_for(first, job.language))
            read = project().for_imports(idle, first, job.model.count_tokens) if idle else ""
        tasks = [replace(first, before=job.with_hint(first.before, wishes)), *others]
        tasks = [
            with_guidance(replace(it, references=read, names=names, notes=wishes), job.language, wishes) for it in tasks
        ]
        yield beyond, group, tasks


def _files_of(options: FillOptions) -> tuple[ProjectFile, ...]:
    """A file that may have been cut short would seem to lack names."""
    given = options.context if options.project is None else options.project
    files = (file for file in given or () if len(file["text"]) < LONGEST_FILE)
    return tuple(ProjectFile(file.get("filename") or "", normalized(file["text"])) for file in files)


def _groups(fillings: Sequence[Filling]) -> list[list[Filling]]:
    """Gaps near each other share a canvas, so that they agree. Later groups see the earlier ones' fills."""
    groups: list[list[Filling]] = []
    for filling in fillings:
        is_near = groups and filling.gap.start - groups[-1][-1].gap.end <= _NEAR_CHARACTERS
        if is_near and len(groups[-1]) < _LARGEST_GROUP:
            groups[-1].append(filling)
        else:
            groups.append([filling])
    return groups
