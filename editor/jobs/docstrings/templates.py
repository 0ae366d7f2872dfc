"""A docstring's fixed text, with a blank for each description."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lacuna.events import Piece, Pieces, fixed
from lacuna.languages.record import Definition, DocstringForm
from lacuna.model.types import MaskSpec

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

Template = Sequence[str | MaskSpec]


def template_of(definition: Definition, form: DocstringForm, style: str) -> Template:
    """What replaces `definition.place`."""
    indent = definition.indent
    text = "\n".join(indent + line if line else "" for line in form.lines(definition, style))
    if not form.is_inside:
        text = f"{text.removeprefix(indent)}\n{indent}"
    else:
        text = f"\n{text}\n{indent}" if definition.is_one_line else f"{text}\n"
    return [_SPECS[part] if number % 2 else part for number, part in enumerate(text.split("\0"))]


def blanks_in(items: Template) -> list[int]:
    return [index for index, item in enumerate(items) if isinstance(item, MaskSpec)]


def pieces_of(items: Template, written: Mapping[int, Pieces]) -> Pieces:
    unwritten = (Piece("", "noise", 0.0),) * 3
    shares = (fixed(item) if isinstance(item, str) else written.get(at, unwritten) for at, item in enumerate(items))
    return tuple(piece for share in shares for piece in share)


def bare(definition: Definition) -> Definition:
    """With nothing to describe but itself."""
    return replace(definition, parameters=(), gives="", result_type="", raises=())
