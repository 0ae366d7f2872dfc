"""The rough parts of code in any language: statements, functions and comments. It need not parse."""

import re
from collections.abc import Iterator

from lacuna.languages.record import Language
from lacuna.text.document import Span
from lacuna.text.whitespace import indent_width

_DEFINITION = (
    r" *(async |pub |export |default )*(def|class|function|func|fn)\b| *(public|private|protected) [^=]*\("
    r"|(export )?(const|let) \w+ = (async )?(function|\(.*\) =>)"
)


def whole_statements(before: str, after: str, *, cut_before: bool, cut_after: bool) -> tuple[str, str]:
    """Trims an excerpt's cut ends back to its outermost statements, so that it can parse on its own."""
    head, tail = before.split("\n"), after.split("\n")
    openings = [index for index in range(1, len(head)) if _opens_statement(head[index])]
    depth = 0
    if cut_before and openings:
        first = min(openings, key=lambda index: (indent_width(head[index]), not is_definition(head[index])))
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


def function_around(code: str, line: Span) -> Span:
    """By indentation, so that it serves any language. A line in no function is alone."""
    start, depth = line[0], indent_width(code[slice(*line)])
    for text in [] if is_definition(code[slice(*line)]) else reversed(code[: line[0]].split("\n")[:-1]):
        start -= len(text) + 1
        if _opens_statement(text) and indent_width(text) < depth:
            depth = indent_width(text)
            if is_definition(text):
                break
        if depth == 0:
            return line
    following = re.compile(rf"\n {{0,{depth}}}[\w@]").search(code, line[1])
    return start, following.start() if following else len(code)


def is_definition(line: str) -> bool:
    return bool(re.match(_DEFINITION, line))


def wording_in(code: str, language: Language, until: int, *, with_messages: bool = False) -> Iterator[Span]:
    """Comments and docstrings and, if asked, the strings that hold several words."""
    for start, kind, text in language.tokens(code):
        if start >= until:
            return
        is_message = with_messages and is_kind(kind, "String") and re.search(r"\w \w+ \w", text)
        if is_wording(kind) or is_message:
            yield start, start + len(text.rstrip("\n"))


def is_kind(kind: tuple[str, ...], name: str) -> bool:
    """Pygments counts preprocessor lines among comments, but they are code."""
    return name in list(kind) and not kind[-1].startswith("Preproc")


def is_wording(kind: tuple[str, ...]) -> bool:
    return is_kind(kind, "Doc") or (is_kind(kind, "Comment") and not is_kind(kind, "Hashbang"))


def _opens_statement(line: str) -> bool:
    return bool(re.match(r" *(?!(else|elif|except|finally|catch)\b)[\w@]", line))
