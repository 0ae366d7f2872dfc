"""A line of code as words, numbers, strings and operators, in any language."""

import keyword
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from lacuna.events import Edit
from lacuna.text.document import Span

_LEXEME = re.compile(
    r"""\b[a-z]{1,2}(?=["'])"?(?<=")(?:\\.|[^"\\\n])*"|\b[a-z]{1,2}'(?:\\.|[^'\\\n])*'"""
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`\n]*`|\d+(?:\.\d+)?(?:e-?\d+)?(?!\w)|[\w$]+"""
    r"|[=!]==|=>|->|\+\+|--|&&|\|\||(?:\*\*|//|<<|>>|[-+*/%<>=!&|^])=?|\S"
)
_OTHER_KEYWORDS = (
    "const let var function new of typeof instanceof true false null undefined this self func fn mut void switch case "
    "do catch throw public private static final nil"
)
_KEYWORDS = frozenset([*keyword.kwlist, *_OTHER_KEYWORDS.split()])
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Lexeme(NamedTuple):
    start: int
    end: int
    text: str

    @property
    def is_word(self) -> bool:
        return self.text.replace("$", "_").isidentifier() and self.text not in _KEYWORDS

    @property
    def is_number(self) -> bool:
        return bool(re.fullmatch(r"\d+(\.\d+)?", self.text, re.ASCII))

    @property
    def is_string(self) -> bool:
        return len(self.text) > 1 and self.text[-1] in "'\"`"


def lexemes_in(code: str, span: Span) -> list[Lexeme]:
    return [Lexeme(*found.span(), found[0]) for found in _LEXEME.finditer(code, *span)]


def changed_lexemes(old: str, new: str, comment: str) -> list[Edit]:
    """Of one line. The old one keeps its spacing, its kind of quotes and its comment."""
    before, after = (lexemes_in(line, (0, len(line))) for line in (old, new))
    before = list(takewhile(lambda lexeme: lexeme.text != comment, before))
    if not (before and after):
        return []
    edits = [Edit(0, before[0].start, new[: after[0].start], 0.0)] * (before[0].start != after[0].start)
    sides = [[each.text.replace("'", '"') for each in line] for line in (before, after)]
    matcher = SequenceMatcher(None, sides[0], sides[1], False)
    for tag, first, last, new_first, new_last in matcher.get_opcodes():
        if tag != "equal":
            (start, end), theirs = _with_margins(before, first, last), _with_margins(after, new_first, new_last)
            edits.append(Edit(start, end, new[slice(*theirs)], 0.0))
            if (
                tag == "replace"
                and before[first].is_word == after[new_first].is_word
                and last - first == 1 == new_last - new_first
            ):
                edits[-1] = Edit(before[first].start, before[first].end, after[new_first].text, 0.0)
    return edits


def _with_margins(line: Sequence[Lexeme], first: int, last: int) -> Span:
    return line[first - 1].end if first else line[0].start, line[last].start if last < len(line) else line[-1].end


def variables_in(line: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """The words that are neither called nor attributes, apart from those of the object itself."""
    texts = ["", "", *(lexeme.text for lexeme in line), ""]
    for at, lexeme in enumerate(line, 2):
        if lexeme.is_word and texts[at + 1] != "(" and (texts[at - 1] != "." or texts[at - 2] in ("self", "this")):
            yield lexeme


def closer_of(line: Sequence[Lexeme], index: int) -> int | None:
    """The index of the bracket that closes the one at `index`."""
    depth = 0
    for at in range(index, len(line) if line[index].text in _CLOSERS else index):
        depth += (line[at].text in _CLOSERS) - (line[at].text in _CLOSERS.values())
        if depth == 0:
            return at
    return None


def operands_in(line: Sequence[Lexeme]) -> Iterator[tuple[int, int]]:
    """The first and last index of each value, with all its calls, subscripts and attributes."""
    for first, lexeme in enumerate(line):
        before = line[first - 1] if first else Lexeme(0, 0, "")
        is_trailer = before.text in (".", ")", "]") or before.is_word or before.is_string
        is_value = lexeme.is_word or lexeme.is_number or lexeme.is_string or lexeme.text in ("self", "this")
        last = first if is_value else closer_of(line, first) if lexeme.text in ("(", "[") else None
        if last is None or is_trailer:
            continue
        while last + 2 < len(line) and line[last + 1].text in (".", "(", "["):
            if (further := last + 2 if line[last + 1].text == "." else closer_of(line, last + 1)) is None:
                break
            last = further
        yield first, last
