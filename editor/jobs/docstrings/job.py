"""Writes each definition's summary first, and then its other descriptions a few at a time."""

import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace

from lacuna.events import Frame, GapState, Pieces, fixed, text_of
from lacuna.jobs.context import Events, JobContext
from lacuna.jobs.docstrings.definitions import Definition, undocumented
from lacuna.jobs.docstrings.styles import Blank, style_of, template
from lacuna.model.types import MaskSpec, Outcome, Part, Piece, Unwritten
from lacuna.text.document import Alternative, Edit

_BEFORE_CHARACTERS, _AFTER_CHARACTERS = 500, 1100
_BLANKS_AT_ONCE = 4
_DANGLING = re.compile(r"(?i)\b(the|an?|of|to|for|and|or|in|with|from|if|that|is|by|as)\Z")

# No quote, backslash, star or slash, so no description can end its string or comment.
_INNER = r"(?! (?:The|This|It|If|Returns?)\Z) ?[A-Za-z0-9]+|[_,-]|'s"
_LAST = r" ?[A-Za-z0-9]+"
_HOLES = {
    "summary": MaskSpec((3, 4, 5, 6, 7, 8, 10), r"[A-Z][a-z]*", _INNER, _LAST, avoids_copies=True, length_weight=1.5),
    "predicate": MaskSpec((3, 4, 5, 6, 7, 8, 10), r"[a-z]+", _INNER, _LAST, avoids_copies=True, length_weight=1.5),
    "detail": MaskSpec((2, 3, 4, 5, 6), r"[A-Z][a-z]*", _INNER, _LAST),
    "phrase": MaskSpec((2, 3, 4, 5, 6), r"[a-z]+", _INNER, _LAST),
    "type": MaskSpec((1,), r"[A-Za-z]+", _INNER, _LAST),
}

Template = Sequence[str | Blank]


def add_docstrings(run: JobContext) -> Events:
    code = run.source.text
    definitions = _selected(run, undocumented(code, run.request.language))
    style = run.request.style or style_of(code)
    edits = []
    for number, definition in enumerate(definitions):
        run.progress = round(number / len(definitions), 3)
        edits.append(run.source.original_edit((yield from _document(run, definition, style))))
    if not edits:
        run.notes.append("There is no undocumented function, method or class here.")
    yield run.reply(edits)


def _selected(run: JobContext, definitions: Sequence[Definition]) -> list[Definition]:
    """Those whose header is selected or, with none, the innermost one around the selection."""
    start, end = run.selection
    touched = [found for found in definitions if found.span[0] < end and start < found.span[1]]
    return [found for found in touched if start < found.header_end] or touched[-1:]


def _document(run: JobContext, definition: Definition, style: str) -> Generator[Frame, None, Edit]:
    short = template(definition, run.request.language, style, summary_only=True)
    summaries = yield from _written(run, definition, short, {}, _blanks(short))
    whole = template(definition, run.request.language, style)
    first, *others = _blanks(whole)
    written = {first: summaries[0].holes[0]}
    for start in range(0, len(others), _BLANKS_AT_ONCE):
        blanks = others[start : start + _BLANKS_AT_ONCE]
        best, *_ = yield from _written(run, definition, whole, written, blanks)
        written |= zip(blanks, best.holes, strict=True)
    yield run.frame("done", [_state(run, definition, whole, written)])
    chosen, *alternatives = (
        Alternative(text_of(_pieces(whole, written | {first: summary.holes[0]})), round(summary.scores[0], 6))
        for summary in summaries
    )
    return Edit(*definition.place, chosen.text, chosen.score, tuple(alternatives))


def _written(
    run: JobContext, definition: Definition, items: Template, written: Mapping[int, Pieces], blanks: Sequence[int]
) -> Generator[Frame, None, list[Outcome]]:
    before, after = run.around(definition.place)
    header = definition.place[0] - definition.span[0]
    parts: list[Part] = [before[-_BEFORE_CHARACTERS - header :]]
    for index, item in enumerate(items):
        if isinstance(item, str) or index in written:
            parts.append(item if isinstance(item, str) else text_of(written[index]))
        else:
            parts.append(_HOLES[item.kind] if index in blanks else Unwritten(3))
    parts.append(after[:_AFTER_CHARACTERS])

    def states(holes: Sequence[Pieces]) -> list[GapState]:
        return [_state(run, definition, items, {**written, **dict(zip(blanks, holes, strict=True))})]

    def penalty(texts: tuple[str, ...]) -> float:
        return sum(bool(_DANGLING.search(text)) for text in texts) + len(texts) - len(set(texts))

    # The other descriptions are short and many, so they get half the steps.
    settings = run.request.settings
    settings = replace(settings, steps=-(-settings.steps // 2)) if written else settings
    outcomes = yield from run.denoise(parts, penalty, states, settings)
    run.tokens += sum(map(len, outcomes[0].holes))
    return outcomes


def _blanks(items: Template) -> list[int]:
    return [index for index, item in enumerate(items) if isinstance(item, Blank)]


def _pieces(items: Template, written: Mapping[int, Pieces]) -> Pieces:
    unwritten = (Piece("", "noise", 0.0),) * 3
    shares = (
        fixed(item) if isinstance(item, str) else written.get(index, unwritten) for index, item in enumerate(items)
    )
    return tuple(piece for share in shares for piece in share)


def _state(run: JobContext, definition: Definition, items: Template, written: Mapping[int, Pieces]) -> GapState:
    return run.source.original_state(GapState(*definition.place, _pieces(items, written)))
