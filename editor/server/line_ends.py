"""The page's editor holds only LF. This gives an edited text its file's own line ends back."""

from collections.abc import Iterable, Sequence

from lacuna.text.diff import with_line_ends_of
from lacuna.text.whitespace import LINE_END


def with_own_line_ends(original: str, edited: str, kept: Iterable[Sequence[int]]) -> str:
    """`kept` has each run of breaks that no edit touched: its number in the original, its number now, and its length.

    Comparing the texts cannot tell those from the breaks of a fill beside them, so it settles only the others.
    """
    old_ends, guess = LINE_END.findall(original), with_line_ends_of(original, edited)
    known = {now + n: end for old, now, count in kept for n, end in enumerate(old_ends[old : old + count])}
    *lines, last = edited.split("\n")
    parts, position, end = [], 0, ""
    for number, line in enumerate(lines):
        found = LINE_END.match(guess, position := position + len(line))
        position = found.end() if found else position
        follows_cr, end = end == "\r" and not line, known.get(number) or (found[0] if found else "\n")
        # A CR and then an LF would read as one break.
        end = "\r\n" if follows_cr and end == "\n" else end
        parts += [line, end]
    return "".join(parts) + last
