"""Edits that are offered, but not made unless the user takes each by itself."""

from collections.abc import Sequence
from dataclasses import replace

from lacuna.events import Edit, Reply
from lacuna.text.document import apply_edits
from lacuna.verify.names import MissingName

LEAST_SCORE = 0.05
_MOST_NAMED = 3
_UNLIKELY = "is very unlikely to be right."


def reason_to_hold(line: int, missing: Sequence[MissingName], chance: float) -> str | None:
    if clauses := list(dict.fromkeys(each.clause for each in missing))[:_MOST_NAMED]:
        return f"The fill at line {line} uses {', and '.join(clauses)}."
    return f"The fill at line {line} {_UNLIKELY}" if chance < LEAST_SCORE else None


def as_checked(edit: Edit) -> Edit:
    """Passing the user's checks outweighs a model's doubt, but they need not have reached a name."""
    return replace(edit, held=None) if edit.held and edit.held.endswith(_UNLIKELY) else edit


def with_edits(reply: Reply, text: str, edits: Sequence[Edit]) -> Reply:
    """Its notes say why each is held, and no longer why others were."""
    stale = {edit.held for edit in reply.edits}
    notes = [*(it for it in reply.notes or () if it not in stale), *(edit.held for edit in edits if edit.held)]
    return replace(reply, text=apply_edits(text, edits), edits=tuple(edits), notes=tuple(dict.fromkeys(notes)) or None)
