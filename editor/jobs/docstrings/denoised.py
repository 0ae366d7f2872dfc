"""A docstring by the denoiser alone: the summary first, and then the other descriptions a few at a time."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace

from lacuna.events import Alternative, Edit, Frame, GapState, Pieces, Proposed, text_of
from lacuna.jobs.context import JobContext
from lacuna.jobs.docstrings.claims import dangles
from lacuna.jobs.docstrings.templates import Template, bare, blanks_in, pieces_of, template_of
from lacuna.languages.record import Definition, DocstringForm
from lacuna.model.types import Blank, Outcome, Part, Unwritten

_BEFORE_CHARACTERS, _AFTER_CHARACTERS = 500, 1100
_BLANKS_AT_ONCE = 4


def denoised(job: JobContext, definition: Definition, form: DocstringForm, style: str) -> Generator[Frame, None, Edit]:
    short = template_of(bare(definition), form, style)
    summaries = yield from _written(job, definition, short, {}, blanks_in(short))
    whole = template_of(definition, form, style)
    first, *others = blanks_in(whole)
    written = {first: summaries[0].gaps[0]}
    for start in range(0, len(others), _BLANKS_AT_ONCE):
        blanks = others[start : start + _BLANKS_AT_ONCE]
        best, *_ = yield from _written(job, definition, whole, written, blanks)
        written |= zip(blanks, best.gaps, strict=True)
    yield job.frame("done", [job.state(definition.place, pieces_of(whole, written))])
    versions = ((pieces_of(whole, written | {first: summary.gaps[0]}), summary.scores[0]) for summary in summaries)
    chosen, *rest = (Alternative(text_of(own), round(score, 6), None, Proposed.of(own)) for own, score in versions)
    return Edit.offering(*definition.place, chosen, rest)


def _written(
    job: JobContext, definition: Definition, items: Template, written: Mapping[int, Pieces], blanks: Sequence[int]
) -> Generator[Frame, None, list[Outcome]]:
    before, after = job.around(definition.place)
    parts: list[Part] = [before[-_BEFORE_CHARACTERS - (definition.place[0] - definition.span[0]) :]]
    for index, item in enumerate(items):
        is_later = isinstance(item, Blank) and index not in blanks
        parts.append(text_of(written[index]) if index in written else Unwritten(3) if is_later else item)
    parts.append(after[:_AFTER_CHARACTERS])

    def states(gaps: Sequence[Pieces]) -> list[GapState]:
        return [job.state(definition.place, pieces_of(items, {**written, **dict(zip(blanks, gaps, strict=True))}))]

    def penalty(texts: tuple[str, ...]) -> float:
        return sum(map(dangles, texts)) + len(texts) - len(set(texts))

    # The other descriptions are short and many, so they get half the steps.
    params = replace(job.params, steps=-(-job.params.steps // 2)) if written else job.params
    outcomes = yield from job.shown(job.model.infill(parts, params, penalty), states)
    job.tokens += sum(map(len, outcomes[0].gaps))
    return outcomes
