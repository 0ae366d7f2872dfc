"""How sound a piece of code is."""

import ast
import importlib
import re
import textwrap
import warnings
from dataclasses import dataclass
from functools import cache

import pyflakes.checker
import pyflakes.messages
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String, is_token_subtype
from tree_sitter import Language, Parser

from editor.layout import indent_width

_GRAMMARS = {
    "python": ("tree_sitter_python", "language"),
    "javascript": ("tree_sitter_javascript", "language"),
    "jsx": ("tree_sitter_javascript", "language"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
    "go": ("tree_sitter_go", "language"),
    "rust": ("tree_sitter_rust", "language"),
    "java": ("tree_sitter_java", "language"),
}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_NAME_PROBLEMS = (pyflakes.messages.UndefinedName, pyflakes.messages.UndefinedLocal, pyflakes.messages.UnusedVariable)


@dataclass(frozen=True)
class Problems:
    """Counts that mean something only beside those of a near-identical text."""

    syntax: int
    names: int = 0  # undefined or never used; known only for Python


def problems_in(code: str, language: str) -> Problems:
    if language == "python":
        return _python_problems(textwrap.dedent(code))
    if language in _GRAMMARS:
        return Problems(_grammar_errors(code, language))
    tokens = get_lexer_by_name(language).get_tokens(code)
    bare = (text for kind, text in tokens if not any(is_token_subtype(kind, other) for other in (String, Comment)))
    return Problems(unmatched_brackets("".join(bare)))


def unmatched_brackets(text: str) -> int:
    expected: list[str] = []
    stray = 0
    for bracket in re.findall(r"[()\[\]{}]", text):
        if bracket in _CLOSERS:
            expected.append(_CLOSERS[bracket])
        elif expected and expected[-1] == bracket:
            expected.pop()
        else:
            stray += 1
    return stray + len(expected)


def whole_statements(before: str, after: str, *, cut_before: bool, cut_after: bool) -> tuple[str, str]:
    """Trims an excerpt's cut ends back to its outermost statements, so that it can parse on its own."""
    head, tail = before.split("\n"), after.split("\n")
    openings = [index for index in range(1, len(head)) if _opens_statement(head[index])]
    depth = 0
    if cut_before and openings:
        first = min(openings, key=lambda index: (indent_width(head[index]), not _is_definition(head[index])))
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


def _opens_statement(line: str) -> bool:
    return bool(re.match(r" *(?!(else|elif|except|finally|catch)\b)[\w@]", line))


def _is_definition(line: str) -> bool:
    return bool(re.match(r" *(async |pub |export )?(def|class|function|func|fn)\b", line))


def _python_problems(code: str) -> Problems:
    # The compiler is stricter than the grammar, but stops at the first error.
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
            flaws = pyflakes.checker.Checker(tree).messages
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Problems(2 + _grammar_errors(code, "python"))
    misplaced = any("outside" in flaw.message or "not properly in loop" in flaw.message for flaw in flaws)
    return Problems(int(misplaced), len({flaw.message_args for flaw in flaws if isinstance(flaw, _NAME_PROBLEMS)}))


def _grammar_errors(code: str, language: str) -> int:
    errors = 0
    nodes = [Parser(_grammar(language)).parse(code.encode()).root_node]
    while nodes:
        node = nodes.pop()
        damaged = [child for child in node.children if child.has_error]
        errors += node.is_error or (node.has_error and not damaged)
        nodes += damaged
    return errors


@cache
def _grammar(language: str) -> Language:
    module, function = _GRAMMARS[language]
    return Language(getattr(importlib.import_module(module), function)())
