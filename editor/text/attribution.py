"""Who proposed each part of a text that was taken, perhaps with changes, from a model's draft."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel

from lacuna.events import Edit, Pieces, fixed, pieces_between, text_of
from lacuna.text.document import apply_edits


def edit_pieces(old: str, edits: Sequence[Edit], drafted: Pieces) -> list[Pieces]:
    """Those of each edit, where the draft is of all the old text with the edits made."""
    whole, growth, found = attributed(apply_edits(old, edits), drafted), 0, []
    for edit in edits:
        found.append(pieces_between(whole, edit.start + growth, edit.start + growth + len(edit.text)))
        growth += len(edit.text) - (edit.end - edit.start)
    return found


def attributed(text: str, drafted: Pieces) -> Pieces:
    """Pieces that spell the text. What the draft does not hold, such as an indentation, is no model's."""
    pieces: Pieces = ()
    for step in Indel.opcodes(text_of(drafted), text):
        own = text[step.dest_start : step.dest_end]
        pieces += pieces_between(drafted, step.src_start, step.src_end) if step.tag == "equal" else fixed(own)
    return pieces
