"""Puts a hint where a masked model will read it: in a comment above a gap's line, or at the head of its paragraph."""

import re
from collections.abc import Sequence
from itertools import takewhile

from lacuna.languages import Language
from lacuna.model.types import Part


def with_hint(parts: Sequence[Part], hint: str | None, language: Language) -> Sequence[Part]:
    """Only the model reads these parts, so the hint cannot reach the document."""
    if not (hint and hint.strip()):
        return parts
    texts = [str(part) for part in takewhile(lambda part: isinstance(part, str), parts)]
    before, hint = "".join(texts), " ".join(hint.split())
    if language.is_prose:
        start = before.rfind("\n\n") + 2 if "\n\n" in before else 0
        lead_in = f"({hint})\n"
    else:
        start = before.rfind("\n") + 1
        indents = re.findall(r"(?m)^( *)\S", before)
        lead_in = f"{indents[-1] if indents else ''}{language.comment} {hint}\n"
    return [before[:start] + lead_in + before[start:], *parts[len(texts) :]]
