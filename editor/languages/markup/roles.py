"""What each character of a document is to a reader of its prose."""

import re
from collections.abc import Iterator
from enum import IntEnum

from lacuna.text.document import Span


class Role(IntEnum):
    OUTSIDE = 0  # code, or the edge of a paragraph
    PROSE = 1
    LITERAL = 2  # read with its sentence, and never changed
    MARK = 3  # neither read nor changed, and its sentence goes on


class Roles:
    def __init__(self, length: int) -> None:
        self.of = bytearray(length)
        # Spans whose length the markup depends on, with the characters that each may gain.
        self.rigid: dict[Span, range] = {}
        self.headings: list[Span] = []

    def set(self, start: int, end: int, role: Role) -> None:
        self.of[start:end] = bytes([role]) * len(self.of[start:end])

    def runs(self, *roles: Role, within: Span | None = None) -> Iterator[Span]:
        pattern = re.compile(b"[%s]+" % bytes(roles))
        return (found.span() for found in pattern.finditer(self.of, *(within or (0, len(self.of)))))


def line_starts(text: str) -> list[int]:
    """With the end of the text last."""
    return [0, *(found.end() for found in re.finditer("\n", text)), len(text)]
