"""Documents what is undocumented. The parser says what to describe, and the models write the words."""

from typing import Literal

from pydantic import Field

from lacuna.errors import NothingToDoError
from lacuna.events import Events
from lacuna.jobs.context import JobContext
from lacuna.jobs.docstrings.writing import Docstring
from lacuna.jobs.options import SelectionOptions
from lacuna.jobs.spec import job_spec
from lacuna.languages import LANGUAGES, Language
from lacuna.languages.definitions import habits_of, undocumented
from lacuna.languages.outline import Outline
from lacuna.languages.python import style_of
from lacuna.languages.record import Definition
from lacuna.model.types import Interrupt
from lacuna.text.document import Span

_MOST_NAMED = 5


class DocstringsOptions(SelectionOptions):
    style: Literal["google", "numpy", "sphinx"] | None = Field(default=None, description="The file's own by default.")

    def check(self, text: str, language: Language) -> None:
        super().check(text, language)
        if not language.docstring:
            *others, last = (known.label for known in LANGUAGES if known.docstring and known.label)
            raise NothingToDoError(
                f"Docstrings need {', '.join(others)} or {last}, and this reads as {language.name}; "
                "name its language if that is wrong."
            )


@job_spec(
    "Add docstrings", "Document what is undocumented", shortcut="Alt+Shift+D", command="doc", suits="code", keeps="tree"
)
def docstrings(job: JobContext, options: DocstringsOptions) -> Events:
    code, form = job.source.text, job.language.docstring
    assert form
    definitions = undocumented_in(job.outline, job.selection, job.model.interrupt)
    style = options.style or style_of(code)
    habits = habits_of(job.outline)
    habits = habits._replace(lists_entries=habits.lists_entries or bool(options.style))
    edits, short = [], []
    for definition in job.each(definitions):
        if edit := (yield from (docstring := Docstring(job, definition, form, style, habits)).write()):
            edits.append(job.source.original_edit(edit))
        short += [f"{docstring.lacking} in {definition.name}"] * bool(docstring.lacking)
    if short:
        more = f" and {len(short) - _MOST_NAMED} more" * (len(short) > _MOST_NAMED)
        named = ", ".join(short[:_MOST_NAMED]) + more
        job.notes.append(f"Nothing sure could be said of {named}, so the summary stands alone.")
    if not definitions:
        job.notes.append("There is no undocumented function, method or class here.")
    yield job.reply(edits)


def undocumented_in(outline: Outline, selection: Span, interrupt: Interrupt = lambda: None) -> list[Definition]:
    """Those whose header is selected or, with none, the innermost one around the selection."""
    assert outline.language.docstring
    (start, end), definitions = selection, undocumented(outline, outline.language.docstring, interrupt)
    touched = [found for found in definitions if found.span[0] < end and start < found.span[1]]
    return [found for found in touched if start < found.header_end] or touched[-1:]
