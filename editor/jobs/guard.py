"""The last guard: an edit that would damage the code is dropped."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

from lacuna.events import Edit, Reply
from lacuna.jobs.holding import with_edits
from lacuna.languages import Language
from lacuna.model.types import Interrupt
from lacuna.text.document import apply_edits
from lacuna.text.whitespace import normalized
from lacuna.verify.syntax import first_error, skeleton_of

# Code that parsed must still parse. Past "parsing", the lines that its language freezes stay too. With "tree", nothing
# but its comments and docstrings may differ.
Keeps = Literal["parsing", "syntax", "tree"]


def guarded(reply: Reply, text: str, language: Language, keeps: Keeps, interrupt: Interrupt) -> Reply:
    if not reply.edits or language.is_prose or language.name == "html":
        return reply
    code = normalized(text)
    frozen = [line[0] for line in language.frozen_lines(code)]
    parses = first_error(code, language) is None
    skeleton = skeleton_of(code, language, with_shape=parses) if keeps == "tree" else None

    def is_sound(edits: Sequence[Edit]) -> bool:
        interrupt()
        new = normalized(apply_edits(text, edits))
        if parses and first_error(new, language) is not None:
            return False
        if keeps != "parsing" and frozen != [line[0] for line in language.frozen_lines(new)]:
            return False
        return skeleton is None or skeleton_of(new, language, with_shape=parses) == skeleton

    kept = tuple(_sound([], reply.edits, is_sound))
    if kept == reply.edits:
        return reply
    count = len(set(reply.edits) - set(kept))
    note = f"Dropped {count} edit{'s' * (count != 1)} that would have broken the code."
    return with_edits(replace(reply, notes=(*(reply.notes or ()), note)), text, kept)


def _sound(kept: list[Edit], edits: Sequence[Edit], is_sound: Callable[[Sequence[Edit]], bool]) -> list[Edit]:
    """By halves, since a check reads the whole file. An edit that fails gives way to an alternative that does not."""
    if is_sound([*kept, *edits]):
        return [*kept, *edits]
    if half := len(edits) // 2:
        return _sound(_sound(kept, edits[:half], is_sound), edits[half:], is_sound)
    (edit,) = edits
    for at, other in enumerate(edit.alternatives, 1):
        instead = Edit.offering(edit.start, edit.end, other, edit.alternatives[at:])
        if is_sound([*kept, instead]):
            return [*kept, instead]
    return kept
