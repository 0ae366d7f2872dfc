"""A docstring's fixed text, with a blank for each description."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from lacuna.events import Piece, Pieces, fixed
from lacuna.languages.record import Definition, DocstringForm
from lacuna.model.types import TextKind


class Blank(NamedTuple):
    kind: TextKind


Template = Sequence[str | Blank]


def template_of(definition: Definition, form: DocstringForm, style: str) -> Template:
    """What replaces `definition.place`."""
    indent = definition.indent
    text = "\n".join(indent + line if line else "" for line in form.lines(definition, style))
    if not form.is_inside:
        text = f"{text.removeprefix(indent)}\n{indent}"
    else:
        text = f"\n{text}\n{indent}" if definition.is_one_line else f"{text}\n"
    return [Blank(cast(TextKind, part)) if number % 2 else part for number, part in enumerate(text.split("\0"))]


def blanks_in(items: Template) -> list[int]:
    return [index for index, item in enumerate(items) if isinstance(item, Blank)]


def pieces_of(items: Template, written: Mapping[int, Pieces]) -> Pieces:
    unwritten = (Piece("", "noise", 0.0),) * 3
    shares = (fixed(item) if isinstance(item, str) else written.get(at, unwritten) for at, item in enumerate(items))
    return tuple(piece for share in shares for piece in share)


def bare(definition: Definition) -> Definition:
    """With nothing to describe but itself."""
    return replace(definition, parameters=(), gives="", result_type="", raises=())
