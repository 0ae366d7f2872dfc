"""Cuts a window of code so that it can parse. A tree is no help here, since the window starts at any character."""

import math
import re
from collections.abc import Iterator

from lacuna.text.whitespace import indent_width


def whole_statements(before: str, after: str, *, cut_before: bool, cut_after: bool) -> tuple[str, str]:
    """Trims an excerpt's cut ends back to its outermost statements, so that it can parse on its own."""
    head, tail = before.split("\n"), after.split("\n")
    openings = [index for index in range(1, len(head)) if _opens_statement(head[index])]
    depth = 0
    if cut_before and openings:
        first = min(openings, key=lambda index: (indent_width(head[index]), not head[index].endswith((":", "{"))))
        head, depth = head[first:], indent_width(head[first])
    if cut_after or depth:
        openings = [index for index in range(1, len(tail)) if _opens_statement(tail[index])]
        outside = [index for index in openings if indent_width(tail[index]) < depth]
        level = [index for index in openings if cut_after and indent_width(tail[index]) == depth]
        if not (outside or level) and cut_after and openings:
            level = [min(reversed(openings), key=lambda index: indent_width(tail[index]))]
        if outside or level:
            tail = tail[: outside[0] if outside else level[-1]]
            while len(tail) > 1 and tail[-1].lstrip().startswith("@"):
                tail.pop()
    return "\n".join(head), "\n".join(tail)


def enclosing_blocks(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Each statement that is open between the two, by its indentation, the outermost first."""
    head, tail, starts, depth = before.split("\n"), after.split("\n"), [], math.inf
    for index in reversed(range(len(head) - 1)):
        if _opens_statement(head[index]) and indent_width(head[index]) < depth:
            starts.append((index, depth := indent_width(head[index])))
    for first, depth in reversed(starts):
        outside = (
            index
            for index, line in enumerate(tail)
            if index and line.strip() and indent_width(line) < depth + _opens_statement(line)
        )
        yield "\n".join(head[first:]), "\n".join(tail[: next(outside, None)]) + "\n"


def _opens_statement(line: str) -> bool:
    return bool(re.match(r" *(?!(else|elif|except|finally|catch)\b)[\w@]", line))
