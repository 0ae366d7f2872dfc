"""Documents what is undocumented: each summary first, and then the other descriptions a few at a time."""

import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

from lacuna.errors import NothingToDoError
from lacuna.events import Alternative, Edit, Events, Frame, GapState, Piece, Pieces, fixed, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.docstrings.definitions import undocumented
from lacuna.jobs.options import SelectionOptions
from lacuna.jobs.spec import job_spec
from lacuna.languages import LANGUAGES, Language
from lacuna.languages.python import style_of
from lacuna.languages.record import Definition, DocstringForm
from lacuna.model.types import MaskSpec, Outcome, Part, Unwritten

_BEFORE_CHARACTERS, _AFTER_CHARACTERS = 500, 1100
_BLANKS_AT_ONCE = 4
_DANGLING = re.compile(r"(?i)\b(the|an?|of|to|for|and|or|in|with|from|if|that|is|by|as)\Z")

# No quote, backslash, star or slash, so no description can end its string or comment.
_INNER = r"(?! (?:The|This|It|If|Returns?)\Z) ?[A-Za-z0-9]+|[_,-]|'s"
_LAST = r" ?[A-Za-z0-9]+"
_SPECS = {
    "summary": MaskSpec((3, 4, 5, 6, 7, 8, 10), r"[A-Z][a-z]*", _INNER, _LAST, avoids_copies=True, kind="summary"),
    "predicate": MaskSpec((3, 4, 5, 6, 7, 8, 10), r"[a-z]+", _INNER, _LAST, avoids_copies=True, kind="summary"),
    "detail": MaskSpec((2, 3, 4, 5, 6), r"[A-Z][a-z]*", _INNER, _LAST),
    "phrase": MaskSpec((2, 3, 4, 5, 6), r"[a-z]+", _INNER, _LAST),
    "type": MaskSpec((1,), r"[A-Za-z]+", _INNER, _LAST),
}

# Fixed text, with a blank for each description.
Template = Sequence[str | MaskSpec]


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


@job_spec("Add docstrings", "Document what is undocumented", shortcut="Alt+Shift+D", command="doc")
def docstrings(job: JobContext, options: DocstringsOptions) -> Events:
    code, form = job.source.text, job.language.docstring
    assert form
    definitions = _selected(job, undocumented(code, job.language, form))
    style = options.style or style_of(code)
    edits = []
    for definition in job.each(definitions):
        edits.append(job.source.original_edit((yield from _document(job, definition, form, style))))
    if not edits:
        job.notes.append("There is no undocumented function, method or class here.")
    yield job.reply(edits)


def _template(definition: Definition, form: DocstringForm, style: str) -> Template:
    """What replaces `definition.place`."""
    indent = definition.indent
    text = "\n".join(indent + line if line else "" for line in form.lines(definition, style))
    if not form.is_inside:
        text = f"{text.removeprefix(indent)}\n{indent}"
    else:
        text = f"\n{text}\n{indent}" if definition.is_one_line else f"{text}\n"
    return [_SPECS[part] if number % 2 else part for number, part in enumerate(text.split("\0"))]


def _selected(job: JobContext, definitions: Sequence[Definition]) -> list[Definition]:
    """Those whose header is selected or, with none, the innermost one around the selection."""
    start, end = job.selection
    touched = [found for found in definitions if found.span[0] < end and start < found.span[1]]
    return [found for found in touched if start < found.header_end] or touched[-1:]


def _document(job: JobContext, definition: Definition, form: DocstringForm, style: str) -> Generator[Frame, None, Edit]:
    short = _template(replace(definition, parameters=(), gives="", result_type="", raises=()), form, style)
    summaries = yield from _written(job, definition, short, {}, _blanks(short))
    whole = _template(definition, form, style)
    first, *others = _blanks(whole)
    written = {first: summaries[0].gaps[0]}
    for start in range(0, len(others), _BLANKS_AT_ONCE):
        blanks = others[start : start + _BLANKS_AT_ONCE]
        best, *_ = yield from _written(job, definition, whole, written, blanks)
        written |= zip(blanks, best.gaps, strict=True)
    yield job.frame("done", [job.state(definition.place, _pieces(whole, written))])
    chosen, *alternatives = (
        Alternative(text_of(_pieces(whole, written | {first: summary.gaps[0]})), round(summary.scores[0], 6))
        for summary in summaries
    )
    return Edit(*definition.place, chosen.text, chosen.score, tuple(alternatives))


def _written(
    job: JobContext, definition: Definition, items: Template, written: Mapping[int, Pieces], blanks: Sequence[int]
) -> Generator[Frame, None, list[Outcome]]:
    before, after = job.around(definition.place)
    header = definition.place[0] - definition.span[0]
    parts: list[Part] = [before[-_BEFORE_CHARACTERS - header :]]
    for index, item in enumerate(items):
        is_later = isinstance(item, MaskSpec) and index not in blanks
        parts.append(text_of(written[index]) if index in written else Unwritten(3) if is_later else item)
    parts.append(after[:_AFTER_CHARACTERS])

    def states(gaps: Sequence[Pieces]) -> list[GapState]:
        return [job.state(definition.place, _pieces(items, {**written, **dict(zip(blanks, gaps, strict=True))}))]

    def penalty(texts: tuple[str, ...]) -> float:
        return sum(bool(_DANGLING.search(text)) for text in texts) + len(texts) - len(set(texts))

    # The other descriptions are short and many, so they get half the steps.
    params = replace(job.params, steps=-(-job.params.steps // 2)) if written else job.params
    outcomes = yield from job.shown(job.model.infill(parts, params, penalty), states)
    job.tokens += sum(map(len, outcomes[0].gaps))
    return outcomes


def _blanks(items: Template) -> list[int]:
    return [index for index, item in enumerate(items) if isinstance(item, MaskSpec)]


def _pieces(items: Template, written: Mapping[int, Pieces]) -> Pieces:
    unwritten = (Piece("", "noise", 0.0),) * 3
    shares = (fixed(item) if isinstance(item, str) else written.get(at, unwritten) for at, item in enumerate(items))
    return tuple(piece for share in shares for piece in share)
