"""What it means to go on from the cursor."""

import re
from typing import NamedTuple

from lacuna.languages import Language
from lacuna.model.surroundings import Surroundings
from lacuna.model.types import TextKind
from lacuna.text.sentences import sentence_ends
from lacuna.verify.syntax import problems_in

_SENTENCES = 3
_NEAR_CHARACTERS = 400
_HEADING = re.compile(r"#{1,6} ")
_LIST_ITEM = re.compile(r" *(?:[-*+•]|\d+[.)]) ")


class Continuation(NamedTuple):
    kind: TextKind
    sentences: int | None = None
    lead: str = ""  # line breaks before it


def continuation_at(place: Surroundings, language: Language) -> Continuation:
    return _in_prose(place) if language.is_prose else _in_code(place, language)


def _in_code(place: Surroundings, language: Language) -> Continuation:
    if place.line_after.strip():
        return Continuation("span")
    line = place.line_before[-_NEAR_CHARACTERS:].lstrip()
    is_typed = not line or line[-1].isspace() or line.isidentifier()
    is_whole = not is_typed and (line.endswith((";", "}")) or not problems_in(f"{line}\n", language).syntax)
    return Continuation("line", lead="\n" * is_whole)


def _in_prose(place: Surroundings) -> Continuation:
    line = place.line_before[-_NEAR_CHARACTERS:].rstrip()
    is_between = place.starts_sentence or len(line) in sentence_ends(f"{line}\n")
    if place.line_after.strip() or re.match(r" *\n *[a-z]", place.after):
        return Continuation("sentence" if is_between else "span")
    if _HEADING.match(place.line_before):
        return Continuation("paragraph", _SENTENCES, "\n\n")
    if _LIST_ITEM.match(place.line_before) or re.match(r" *\n *\S", place.after):
        return Continuation("sentence")
    return Continuation("paragraph", _SENTENCES if is_between else 2)
