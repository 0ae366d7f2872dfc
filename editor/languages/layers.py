"""Takes one layer of a piece of code from another version of it: its comments, or its type annotations."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from lacuna.languages.nodes import walk
from lacuna.languages.outline import Outline
from lacuna.languages.record import Language
from lacuna.text.document import Span, Spans
from lacuna.text.whitespace import indent_width, lines_in

_ALIKE = 50  # percent, from which one line may be a version of another


class _Row(NamedTuple):
    """A line of code. The last row has none, and holds what follows the last line."""

    code: str
    above: Sequence[str] = ()  # blank lines, comments and docstrings
    beside: str = ""  # a comment, with the space before it
    docstring_end: int = 0  # among the lines above
    opens_body: bool = False


def with_wording(code: str, sources: Sequence[str], language: Language) -> str:
    """The code with the comments and docstrings of the first source that has any for each line, and none of its own."""
    rows = _rows(code, language)
    offers = [_moved(_rows(source, language), rows) for source in sources]
    lines: list[str] = []
    for row, *own in zip(rows, *offers, strict=True):
        lines += next((it.above for it in own if any(it.above)), own[-1].above)
        lines.append(row.code + next((it.beside for it in own if it.beside), ""))
    return "\n".join(lines[:-1])


def with_annotations(code: str, source: str, language: Language) -> str:
    """The code with the types that the source adds to it, and their imports. With none, the source."""
    outline, before, after = Outline(source, language), code.split("\n"), source.split("\n")
    nodes = walk(outline.root) if outline.root else ()
    types = [it for node in nodes for field in ("type", "return_type") if (it := node.child_by_field_name(field))]
    typed = {it.start_point.row for it in types}
    if not typed:
        return source
    for old, new in _paired(before, after).items():
        own, theirs = (re.findall(r"\w+|\S", line.replace("'", '"')) for line in (before[old], after[new]))
        if new in typed and LCSseq.similarity(own, theirs) == len(own):
            before[old] = after[new]
    # A header that either version wraps is taken whole.
    typed_code = "\n".join(before)
    theirs_by_name = {it.name: source[it.span[0] : it.header_end] for it in outline.scopes}
    for scope in reversed(Outline(typed_code, language).scopes):
        header = typed_code[scope.span[0] : scope.header_end].rstrip()
        if "\n" in header + (other := theirs_by_name.get(scope.name, header).rstrip()):
            typed_code = typed_code[: scope.span[0]] + other + typed_code[scope.span[0] + len(header) :]
    margin = " " * indent_width(code)
    imports = "".join(f"{margin}{it}\n" for it in outline.texts("import") if it not in code)
    return f"{imports}\n{typed_code}" if imports else typed_code


def _rows(code: str, language: Language) -> list[_Row]:
    outline, rows, above = Outline(code, language), list[_Row](), list[str]()
    docstrings, docstring_end = Spans(map(outline.span_of, outline.docstrings)), 0
    bodies = [scope.header_end for scope in outline.scopes]
    for start, end in _lines(code, Spans([*outline.spans("string"), *outline.wording])):
        last = start + len(code[start:end].rstrip())
        cut = next((a for a, b in outline.wording if start <= a < last <= b), end)
        if code[start:cut].strip():
            own = code[start:cut].rstrip() if cut < end else code[start:end]
            # A body opens on the line after its brace, or with its first statement.
            opens = [at for at in bodies if at < start + len(own) and not (at >= start and code[at] == "{")]
            rows.append(_Row(own, above, code[start + len(own) : end], docstring_end, bool(opens)))
            above, docstring_end, bodies = [], 0, [at for at in bodies if at not in opens]
        else:
            above += code[start:end].split("\n") if cut < end else [""]
            docstring_end = len(above) if docstrings.cover(cut) else docstring_end
    return [*rows, _Row("", above, "", docstring_end)]


def _lines(code: str, unbroken: Spans) -> Iterator[Span]:
    """Those that a string or a comment runs over are one."""
    start = 0
    for _, end in lines_in(code):
        if not unbroken.cover(end):
            yield start, end
            start = end + 1


def _moved(source: Sequence[_Row], rows: Sequence[_Row]) -> list[_Row]:
    """For each row, the source's wording that belongs there. That of a line that has gone stands in its place."""
    pairs = _paired([it.code for it in source[:-1]], [it.code for it in rows[:-1]]) | {len(source) - 1: len(rows) - 1}
    moved, following = [_Row("")] * len(rows), 0
    for number, row in enumerate(source):
        at, bodies = pairs.get(number, following), (n for n, it in enumerate(rows) if it.opens_body and number)
        body = min(bodies, key=lambda n: abs(n - following), default=following)
        comments = list(row.above[row.docstring_end :])
        if number in pairs:
            moved[at], following = moved[at]._replace(beside=row.beside), at + 1
        elif row.beside:
            comments.append(" " * indent_width(row.code) + row.beside.lstrip())
        for place, lines in ((body, row.above[: row.docstring_end]), (at, comments)):
            shift = indent_width(rows[place].code) - indent_width(row.code) if row.code and rows[place].code else 0
            own = (line and " " * max(0, indent_width(line) + shift) + line.lstrip(" ") for line in lines)
            moved[place] = moved[place]._replace(above=[*moved[place].above, *own])
    # New lines keep the blank lines around them.
    old = set(pairs.values())
    for at, row in enumerate(rows):
        if at and not moved[at].above and not {at - 1, at} <= old and not any(row.above):
            moved[at] = moved[at]._replace(above=row.above)
    return moved


def _paired(before: Sequence[str], after: Sequence[str]) -> dict[int, int]:
    """Which line became which, in order, with the most likeness in all."""
    best: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())] * (len(after) + 1)
    for old, own in enumerate(before):
        earlier, best = best, best[:1]
        for new, theirs in enumerate(after):
            total, pairs = earlier[new]
            total += max(fuzz.ratio(own.strip(), theirs.strip()), _ALIKE * 1.5 * _opens_alike(own, theirs)) - _ALIKE
            best.append(max(earlier[new + 1], best[new], (total, (*pairs, (old, new))), key=lambda it: it[0]))
    return dict(best[-1][1])


def _opens_alike(line: str, other: str) -> bool:
    """A header with annotations may be three times as long as it was."""
    return "(" in line and line.strip().partition("(")[0] == other.strip().partition("(")[0]
