"""The values and variables on a line of code, and how two lines differ."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from lacuna.events import Edit
from lacuna.languages import Language
from lacuna.languages.outline import Lexeme, Outline
from lacuna.text.document import Span

_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def changed_lexemes(old: str, new: str, language: Language) -> list[Edit]:
    """Of one line. The old one keeps its spacing, its kind of quotes and its comment."""
    before, after = (Outline(line, language).lexemes() for line in (old, new))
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
