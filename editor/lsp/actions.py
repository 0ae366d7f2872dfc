"""The code actions: where each applies, and the job that it runs there."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lacuna.languages.outline import outline_of
from lacuna.lsp.buffer import Buffer
from lacuna.text.document import Span
from lacuna.text.markers import MARKER
from lacuna.text.normalized import NormalizedText
from lacuna.text.whitespace import line_at

Options = dict[str, Any]


@dataclass(frozen=True)
class Action:
    command: str
    title: str
    job: str
    options: Callable[[Buffer, Span], Options | None]  # None where it does not apply


def _range(span: Span) -> dict[str, int]:
    return {"start": span[0], "end": span[1]}


def _on(buffer: Buffer, span: Span) -> Options | None:
    return {"selection": _range(span)} if buffer.text[slice(*span)].strip() else None


def _on_selection(buffer: Buffer, span: Span) -> Options | None:
    """Helix's cursor is a selection of one character."""
    return _on(buffer, span) if span[1] - span[0] > 1 else None


def _markers(buffer: Buffer, _: Span) -> Options | None:
    return {} if MARKER.search(buffer.text) else None


def _refill(buffer: Buffer, span: Span) -> Options | None:
    return _on(buffer, span) and {"gaps": [_range(span)]}


def _cursor(buffer: Buffer, span: Span) -> Options | None:
    is_cursor = span[1] - span[0] <= 1 and buffer.text[: span[0]].strip()
    # A cursor that stands on a line's last character, as in Vim and Helix, cannot get past it.
    end = buffer.line_at(span[0])[1]
    place = end if end - span[0] <= 1 else span[0]
    return {"gaps": [{**_range((place, place)), "shape": "continue"}]} if is_cursor else None


def _function(buffer: Buffer, span: Span) -> Options | None:
    if buffer.language.is_prose:
        return None
    source = NormalizedText(buffer.text, prefers_tabs=False)
    lines = (line_at(source.text, edge) for edge in source.span_of((span[0], max(span[0], span[1] - 1))))
    first, last = map(outline_of(source.text, buffer.language).function_around, lines)
    return _on(buffer, source.original_span((first[0], max(first[1], last[1]))))


def _definition(buffer: Buffer, span: Span) -> Options | None:
    return _selection_or_line(buffer, span) if buffer.language.docstring else None


def _selection_or_all(buffer: Buffer, span: Span) -> Options | None:
    return _on_selection(buffer, span) or ({} if buffer.text.strip() else None)


def _selection_or_line(buffer: Buffer, span: Span) -> Options | None:
    return _on_selection(buffer, span) or _on(buffer, buffer.line_at(span[0]))


INSTRUCT = Action("lacuna.instruct", "Edit by instruction", "rewrite", _selection_or_line)
ACTIONS = (
    Action("lacuna.fill", "Fill the markers", "fill", _markers),
    Action("lacuna.refill", "Refill the selection", "fill", _refill),
    Action("lacuna.continue", "Continue from here", "fill", _cursor),
    Action("lacuna.fix", "Fix this function", "fix", _function),
    Action("lacuna.docstring", "Add a docstring", "docstrings", _definition),
    Action("lacuna.proofread", "Proofread", "proofread", _selection_or_all),
    INSTRUCT,
)
ADD_INSTRUCTION = "lacuna.addInstruction"
# The protocol has no box to type in, so a client that passes no instruction gets these to choose from.
USUAL_INSTRUCTIONS = {
    True: ("Fix the grammar", "Make it shorter", "Make it more formal", "Make it simpler"),
    False: ("Add type hints", "Use clearer names", "Simplify it"),
}
