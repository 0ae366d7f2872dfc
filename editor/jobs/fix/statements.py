"""Statements that are spare, in the wrong place, or lack their `return`, each mended by rule."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from lacuna.jobs.fix.scan import line_at
from lacuna.jobs.scoring import Proposal
from lacuna.languages import Language
from lacuna.languages.outline import is_definition
from lacuna.languages.python import PYTHON
from lacuna.text.document import Span
from lacuna.text.whitespace import indent_width

_ASSIGNED = re.compile(r"(?m)^ *(?:let |const |var )?((?:self\.|this\.)?\w+) *[-+*]?=(?!=)")
_MOST_LINES = 8  # of a statement that is deleted or moved
_MOST_RESULTS = 4


def statement_changes(code: str, lines: Sequence[Span], function: Span, language: Language) -> Iterator[Proposal]:
    """`lines` are those that may change."""
    statements = [_with_its_block(code, line, function[1]) for line in lines if not is_definition(code[slice(*line)])]
    semicolon = ";" * bool(re.search(r"(?m);$", code[slice(*function)]))
    for number, (start, end) in enumerate(statements):
        text, depth = code[start:end], indent_width(code[start:end])
        if text.count("\n") >= _MOST_LINES or not start:
            continue
        # With the line break before it, since the last line may have none after it.
        removal = (start - 1, end, "")
        yield Proposal.of("statement", removal)
        outer = [other for other in statements[:number] if other[1] >= end]
        earlier = [other for other in statements[:number] if other[1] < start and _depth(code, other) == depth]
        for other in [*earlier[-2:], *outer[-2:]]:
            yield Proposal.of("statement", (other[0], other[0], _indented(text, _depth(code, other)) + "\n"), removal)
        for other in outer[-2:]:
            moved = "\n" + _indented(text, _depth(code, other))
            yield Proposal.of("statement", removal, (other[1], other[1], moved))
        # Into the block above it, or to the top of the one below it.
        for other in [other for other in statements[:number] if other[1] == start - 1 and _depth(code, other) > depth]:
            yield Proposal.of("statement", (start, end, _indented(text, _depth(code, other))))
        following = [other for other in statements[number:] if other[0] > end][:2]
        if len(following) == 2 and following[1][0] < following[0][1]:
            inside = following[1][0]
            yield Proposal.of(
                "statement", removal, (inside, inside, _indented(text, _depth(code, following[1])) + "\n")
            )
        is_last_of_block = not following or _depth(code, following[0]) < depth
        if "\n" not in text and is_last_of_block:
            value = re.sub(r"^\w+ = ", "", text.lstrip())
            yield Proposal.of("statement", (start + depth, end, f"return {value}"))
            yield from [Proposal.of("statement", (end, end, f"\n{' ' * depth}break{semicolon}"))] if outer else []
    if statements:
        end, indent = max(end for _, end in statements), " " * min(_depth(code, each) for each in statements)
        words = ("True", "False") if language is PYTHON else ("true", "false")
        for result in [*list(dict.fromkeys(_ASSIGNED.findall(code, *function)))[:_MOST_RESULTS], *words]:
            yield Proposal.of("statement", (end, end, f"\n{indent}return {result}{semicolon}"))


def _with_its_block(code: str, line: Span, limit: int) -> Span:
    """The lines that are deeper than this one belong to it, as does the bracket that closes them."""
    depth, end = _depth(code, line), line[1]
    while (following := re.compile(r"\S").search(code, end, limit)) is not None:
        start, stop = line_at(code, following.start())
        is_closer = following[0] in ")]}" and following.start() - start == depth
        if following.start() - start <= depth and not is_closer:
            break
        end = stop
    return line[0], end


def _depth(code: str, span: Span) -> int:
    return indent_width(code[slice(*span)])


def _indented(text: str, depth: int) -> str:
    return textwrap.indent(textwrap.dedent(text), " " * depth)
