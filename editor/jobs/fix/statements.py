"""Statements that are spare, in the wrong place, or lack their `return`, each mended by rule."""

import textwrap
from collections.abc import Iterator, Sequence

from lacuna.jobs.scoring import Proposal
from lacuna.languages.outline import Outline
from lacuna.languages.python import PYTHON
from lacuna.text.document import Span
from lacuna.text.whitespace import indent_width

_MOST_LINES = 8  # of a statement that is deleted or moved
_MOST_RESULTS = 4


def statement_changes(outline: Outline, lines: Sequence[Span], function: Span) -> Iterator[Proposal]:
    """`lines` are those that may change."""
    code, statements = outline.code, [outline.statement_on(line) for line in lines if not outline.is_header(line)]
    semicolon = ";" * (";\n" in code[slice(*function)] + "\n")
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
        for other in [other for other in statements[:number] if other[1] == start - 1 and _depth(code, other) > depth]:
            yield Proposal.of("statement", (start, end, _indented(text, _depth(code, other))))
        if "\n" not in text and next((_depth(code, other) for other in statements if other[0] > end), -1) < depth:
            name, _, value = text.lstrip().partition(" = ")
            value = value if value and name.isidentifier() else text.lstrip()
            yield Proposal.of("statement", (start + depth, end, f"return {value}"))
    end = max((end for _, end in statements), default=0)
    if statements and not any(it.text not in ")]};" for it in outline.lexemes((end, function[1]))[:_MOST_LINES]):
        indent = " " * min(_depth(code, each) for each in statements)
        words = ("True", "False") if outline.language is PYTHON else ("true", "false")
        assigned = (code[a:b] for a, b in outline.spans("assigned") if function[0] <= a < end and "[" not in code[a:b])
        for result in [*list(dict.fromkeys(assigned))[:_MOST_RESULTS], *words]:
            yield Proposal.of("statement", (end, end, f"\n{indent}return {result}{semicolon}"))


def _depth(code: str, span: Span) -> int:
    return indent_width(code[slice(*span)])


def _indented(text: str, depth: int) -> str:
    return textwrap.indent(textwrap.dedent(text), " " * depth)
