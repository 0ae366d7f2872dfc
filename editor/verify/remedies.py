"""The changes that a Python error itself asks for."""

import ast
import re
import sys
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from lacuna.languages.outline import Outline
from lacuna.languages.python import PYTHON
from lacuna.text.document import words_of
from lacuna.text.whitespace import line_at, lines_in
from lacuna.verify.syntax import python_tree
from lacuna.verify.verifier import Check

_ERROR = re.compile(r"\b([A-Z]\w*(?:Error|Exception)|StopIteration)\b")
_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")
_MISSING_KEY = re.compile(r"KeyError: '(\w+)'")
_Change = tuple[int, int, str]


def remedies(outline: Outline, failed: Check) -> Iterator[_Change]:
    try:
        tree = python_tree(outline.code) if outline.language is PYTHON else None
    except (SyntaxError, ValueError, RecursionError):
        return
    if tree:
        yield from _imports(outline, tree, failed)
        yield from _nearer_keys(outline, failed)
        yield from _wider_handlers(outline, tree, failed)


def _imports(outline: Outline, tree: ast.Module, failed: Check) -> Iterator[_Change]:
    """A module of the standard library that is used, and not imported."""
    has_docstring, lines = ast.get_docstring(tree) is not None, list(lines_in(outline.code))
    body = (
        it for it in tree.body[has_docstring:] if not (isinstance(it, ast.ImportFrom) and it.module == "__future__")
    )
    if not (first := next(body, None)):
        return
    start = lines[min(node.lineno for node in (first, *getattr(first, "decorator_list", ()))) - 1][0]
    spacing = "\n" if isinstance(first, ast.Import | ast.ImportFrom) else "\n\n\n"
    for name in sorted(set(_UNDEFINED.findall(failed.output)) & sys.stdlib_module_names):
        yield start, start, f"import {name}{spacing}"


def _nearer_keys(outline: Outline, failed: Check) -> Iterator[_Change]:
    """For a key that is missing, each word of the code or of the failure that is a slip or two away."""
    words = dict.fromkeys(words_of(f"{failed.label} {failed.said} {failed.output} {outline.code}"))
    for key in dict.fromkeys(_MISSING_KEY.findall(failed.said)):
        near = [word for word in words if word.isidentifier() and 0 < OSA.distance(key, word) <= 1 + len(key) // 8]
        for start, end in outline.spans("string"):
            if outline.code[start + 1 : end - 1] == key and outline.code.count("\n", 0, start) + 1 in failed.raised_at:
                yield from ((start + 1, end - 1, word) for word in near)


def _wider_handlers(outline: Outline, tree: ast.Module, failed: Check) -> Iterator[_Change]:
    """Each `except` that the error went past takes it too, and keeps what it took."""
    code, lines = outline.code, list(lines_in(outline.code))
    errors = [name for name in dict.fromkeys(_ERROR.findall(failed.said)) if name != "AssertionError"]

    def offset(line: int, byte: int) -> int:
        start, end = line_at(code, lines[line - 1][0])
        return start + len(code[start:end].encode()[:byte].decode())

    for node in (node for node in ast.walk(tree) if isinstance(node, ast.Try)):
        if any(node.body[0].lineno <= line <= (node.body[-1].end_lineno or 0) for line in failed.raised_at):
            for kind in (handler.type for handler in node.handlers if handler.type):
                taken = [ast.unparse(each) for each in (kind.elts if isinstance(kind, ast.Tuple) else [kind])]
                span = offset(kind.lineno, kind.col_offset), offset(kind.end_lineno or 0, kind.end_col_offset or 0)
                yield from ((*span, f"({', '.join([*taken, error])})") for error in errors if error not in taken)
