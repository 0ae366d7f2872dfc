"""What the text on both sides of a gap says about it, in any language. Free of torch."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import mode
from typing import Self

_AFTER_SENTENCE = re.compile(r"[.!?…。！？][\"'”’)]*\s+[\"“]?\Z|[a-z]{2}[.!?]\Z")


@dataclass(frozen=True)
class Surroundings:
    """With LF line ends, and spaces for tabs."""

    before: str
    after: str

    def after_writing(self, text: str) -> Self:
        return replace(self, before=self.before + text)

    @property
    def line_before(self) -> str:
        return self.before.rpartition("\n")[2]

    @property
    def line_after(self) -> str:
        return self.after.partition("\n")[0]

    @cached_property
    def indent_unit(self) -> int:
        """The usual step into a body, or 0 where the text has none."""
        sides = (self.before.split("\n"), self.after.split("\n")[1:])
        pairs = (pair for lines in sides for pair in pairwise(filter(str.strip, lines)))
        steps = (indent_width(below) - indent_width(above) for above, below in pairs if above.endswith((":", "{")))
        return mode([step for step in steps if step > 0] or [0])

    @property
    def starts_sentence(self) -> bool:
        """Also true at the start of a list item, a heading, a comment or a quotation."""
        in_new_line = not re.search(r"\w", self.line_before) and not re.search(r"[a-z,] *\n *\Z", self.before[-200:])
        return in_new_line or bool(_AFTER_SENTENCE.search(self.before[-40:]))

    @property
    def ends_sentence(self) -> bool:
        """Whether what follows can stand after a full stop."""
        return bool(re.match(r" *(\Z|\n(?! *[a-z])|[\"“]?(?!I\b)[A-Z])", self.after))


def indent_width(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
