"""The values and variables on a line of code."""

from collections.abc import Iterator, Sequence

from lacuna.languages.outline import Lexeme

_CLOSERS = {"(": ")", "[": "]", "{": "}"}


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


def trailers_in(line: Sequence[Lexeme]) -> Iterator[tuple[int, int, int]]:
    """Each attribute, subscript and call: the index at which its value starts, and its own first and last."""
    for first, last in operands_in(line):
        at = closer_of(line, first) or first
        while at < last:
            yield first, at + 1, (at := at + 2 if line[at + 1].text == "." else closer_of(line, at + 1) or last)
